package dev.dynaferry.item;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class AttributeChangesTest {

  private static final List<String> AWKWARD =
      List.of("a", "a b", "a\"", "a\\", "}", "{\"", "\n", "é", "\uffff", "\ud83d\ude00");

  @Test
  void comparingBytesFindsWhatComparingValuesDoes() {
    RandomItems items = new RandomItems(1);
    Random random = new Random(1);
    for (int round = 0; round < 500; round++) {
      Map<String, Value> before = new HashMap<>();
      Map<String, Value> after = new HashMap<>();
      Map<String, PlanLine.Kind> expected = new TreeMap<>();
      for (String name : AWKWARD.subList(0, round % (AWKWARD.size() + 1))) {
        Value old = random.nextBoolean() ? items.value() : new Value.Text(name);
        Value now = random.nextBoolean() ? items.value() : old;
        boolean was = random.nextInt(4) > 0 && before.put(name, old) == null;
        boolean is = random.nextInt(4) > 0 && after.put(name, now) == null;
        if (!Objects.equals(before.get(name), after.get(name))) {
          expected.put(
              name,
              !was ? PlanLine.Kind.ADDED : is ? PlanLine.Kind.CHANGED : PlanLine.Kind.REMOVED);
        }
      }

      Map<String, PlanLine.Kind> found = new LinkedHashMap<>();
      AttributeChanges.between(Item.of(before), Item.of(after), found::put);

      assertThat(found).as("%s to %s", before, after).containsExactlyEntriesOf(expected);
    }
  }

  @Test
  void choosingAttributesFromBytesGivesWhatChoosingValuesDoes() {
    RandomItems items = new RandomItems(2);
    Random random = new Random(2);
    for (int round = 0; round < 500; round++) {
      Map<String, Value> all = new HashMap<>();
      AWKWARD.stream().filter(any -> random.nextBoolean()).forEach(n -> all.put(n, items.value()));
      List<String> names = AWKWARD.stream().filter(any -> random.nextInt(3) == 0).toList();
      Map<String, Value> expected = new HashMap<>(all);
      expected.keySet().retainAll(names);

      Item chosen = Item.of(all).compact().only(names);

      assertThat(chosen.json()).as("%s of %s", names, all).isEqualTo(Item.of(expected).json());
    }
  }
}
