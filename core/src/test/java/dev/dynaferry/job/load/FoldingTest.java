package dev.dynaferry.job.load;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.engine.Tuning;
import dev.dynaferry.item.Change;
import dev.dynaferry.item.InvalidRecord;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.ItemLimits;
import dev.dynaferry.item.Operation;
import dev.dynaferry.item.Value;
import dev.dynaferry.job.JobsOnFakes;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A load that creates its table folds each key's records into one item. */
class FoldingTest extends JobsOnFakes {
  private static final String SETTINGS =
      "partition_key: 'id:S', operation: fme_db_operation, max_rejects: 1000000";

  @BeforeEach
  void useOrdinarySizes() {
    tuning = Tuning.inProcess(2, 256 << 20);
  }

  /** Copying or measuring the item for each record would visit billions of attributes. */
  @Test
  void aRecordCostsItsOwnSizeAndNotTheItems() throws IOException {
    Map<String, Value> expected = new HashMap<>(Map.of("id", new Value.Text("k")));
    List<Change> records = new ArrayList<>();
    for (int i = 0; i < 100_000; i++) {
      Map<String, Value> attribute = Map.of("a" + i % 50_000, new Value.Bool(i % 3 == 0));
      expected.putAll(attribute);
      records.add(Change.of(Operation.UPSERT, item("k", attribute)));
    }

    succeeded(load(SETTINGS, fileOf(records)));

    assertThat(stored()).containsExactly(Item.of(expected));
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void itemsAndRejectsAreThoseOfOneRecordAtATime(long seed) throws IOException {
    Random random = new Random(seed);
    Map<String, Item> items = new HashMap<>();
    List<Change> records = new ArrayList<>();
    List<String> rejects = new ArrayList<>();
    for (int line = 1; line <= 150; line++) {
      String id = "k" + random.nextInt(3);
      Change record = randomRecord(id, items.get(id), random);
      records.add(record);
      try {
        items.compute(id, (unused, stored) -> applied(record, stored));
      } catch (InvalidRecord e) {
        rejects.add("records.jsonl line " + line + ": " + e.getMessage());
      }
    }

    succeeded(load(SETTINGS, fileOf(records)));

    assertThat(stored()).containsExactlyInAnyOrderElementsOf(items.values());
    assertThat(rejects).anyMatch(reject -> reject.contains("but DynamoDB allows"));
    assertThat(rejects())
        .map(reject -> reject.get("position").asText() + ": " + reject.get("reason").asText())
        .containsExactlyInAnyOrderElementsOf(rejects);
  }

  private static Change randomRecord(String id, Item stored, Random random) {
    Operation operation =
        random.nextInt(3) > 0
            ? Operation.UPSERT
            : List.of(Operation.values()).get(random.nextInt(5));
    if (operation == Operation.INSERT && stored != null && random.nextBoolean()) {
      return Change.of(operation, stored);
    }
    int set = random.nextInt(6);
    Value text = new Value.Text("é".repeat(random.nextInt(100_000)));
    Value value = random.nextBoolean() ? text : new Value.ListOf(List.of(text, Value.NULL));
    List<String> remove =
        operation.merges() && random.nextInt(3) == 0
            ? List.of("a" + (set + 1 + random.nextInt(5)) % 6, "absent")
            : List.of();
    return new Change(operation, item(id, Map.of("a" + set, value)), remove);
  }

  private static Item applied(Change record, Item stored) {
    Operation operation = record.operation();
    if (operation == Operation.UPDATE && stored == null) {
      throw new InvalidRecord("UPDATE found no item with this key");
    }
    if (operation == Operation.INSERT && stored != null && !stored.equals(record.item())) {
      throw new InvalidRecord("INSERT found a different item with this key");
    }
    if (operation == Operation.DELETE) {
      return null;
    }
    Item result =
        operation.merges() && stored != null
            ? stored.without(record.remove()).with(record.item())
            : record.item();
    ItemLimits.check(result);
    return result;
  }

  private static Item item(String id, Map<String, Value> attributes) {
    return Item.of(attributes).with(Item.of(Map.of("id", new Value.Text(id))));
  }

  private String fileOf(List<Change> records) throws IOException {
    return Files.write(folder.resolve("records.jsonl"), records.stream().map(Change::json).toList())
        .toString();
  }
}
