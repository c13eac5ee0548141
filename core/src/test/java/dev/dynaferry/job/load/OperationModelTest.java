package dev.dynaferry.job.load;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.base.Json;
import dev.dynaferry.engine.Tuning;
import dev.dynaferry.engine.run.Counts;
import dev.dynaferry.item.Item;
import dev.dynaferry.job.JobsOnFakes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Random sequences of all five operations, against a model of what each one means. */
class OperationModelTest extends JobsOnFakes {
  private static final String SETTINGS = "partition_key: 'id:N', operation: fme_db_operation";
  private static final int RECORDS = 150;

  private final Map<Integer, Map<String, Integer>> model = new HashMap<>();
  private final List<String> records = new ArrayList<>();
  private final List<Integer> rejected = new ArrayList<>();

  private void generate(long seed) {
    Random random = new Random(seed);
    for (int number = 1; number <= RECORDS; number++) {
      String operation =
          List.of("PUT", "DELETE", "INSERT", "UPDATE", "UPSERT").get(random.nextInt(5));
      int id = random.nextInt(20);
      String attribute = "a" + random.nextInt(3);
      int value = random.nextInt(2);
      String removed = random.nextInt(3) == 0 && !attribute.equals("a0") ? "a0" : null;
      records.add(
          "{'fme_db_operation':'%s','id':%d%s,'%s':%d%s}"
              .formatted(
                  operation,
                  id,
                  random.nextBoolean() ? ".0" : "",
                  attribute,
                  value,
                  removed == null ? "" : ",'dynaferry_remove':['a0']"));
      if (!apply(operation, id, Map.of(attribute, value), removed)) {
        rejected.add(number);
      }
    }
  }

  private boolean apply(String operation, int id, Map<String, Integer> attributes, String removed) {
    Map<String, Integer> old = model.get(id);
    if (operation.equals("INSERT") && old != null) {
      return old.equals(attributes);
    }
    if (operation.equals("UPDATE") && old == null) {
      return false;
    }
    Map<String, Integer> next =
        new HashMap<>(old != null && operation.startsWith("UP") ? old : Map.of());
    next.remove(removed);
    next.putAll(attributes);
    model.put(id, next);
    if (operation.equals("DELETE")) {
      model.remove(id);
    }
    return true;
  }

  private void assertMatchesModel(Counts counts) {
    Set<Item> expected = new HashSet<>();
    model.forEach(
        (id, attributes) ->
            expected.add(item(Json.text(attributes)).with(item("{'id':" + id + "}"))));
    assertThat(stored()).isEqualTo(expected);
    assertThat(rejects())
        .extracting(
            reject -> Integer.parseInt(reject.get("position").asText().replaceAll(".* ", "")))
        .containsExactlyInAnyOrderElementsOf(rejected);
    assertThat(counts.rejected()).isEqualTo(rejected.size());
    assertThat(
            counts.written()
                + counts.deleted()
                + counts.unchanged()
                + counts.rejected()
                + counts.duplicates())
        .isEqualTo(counts.read())
        .isEqualTo(RECORDS);
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4})
  void throughTheQueue(long seed) {
    generate(seed);

    assertMatchesModel(write(SETTINGS, "[" + String.join(",", records) + "]").counts());
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4})
  void throughALoadIntoAnExistingTable(long seed) {
    generate(seed);
    create(SETTINGS, List.of());
    tuning = new Tuning(2, Duration.ofSeconds(20), 2048, 256, 2, 4, true);

    assertMatchesModel(
        succeeded(load(SETTINGS, file("in.jsonl", records.toArray(String[]::new)))).counts());
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4})
  void throughALoadThatCreatesItsTableAndWritesEachKeyOnce(long seed) {
    generate(seed);

    assertMatchesModel(
        succeeded(load(SETTINGS, file("in.jsonl", records.toArray(String[]::new)))).counts());
    assertThat(calls.itemsWritten(name)).isEqualTo(stored().size());
  }
}
