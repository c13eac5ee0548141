package dev.dynaferry.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.base.Host;
import dev.dynaferry.config.TableHandling;
import dev.dynaferry.engine.run.Counts;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.engine.run.Runs;
import dev.dynaferry.item.Change;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.Operation;
import dev.dynaferry.item.RandomItems;
import dev.dynaferry.item.Type;
import dev.dynaferry.item.Value;
import dev.dynaferry.job.load.LoadIntent;
import dev.dynaferry.job.load.LoadSpec;
import dev.dynaferry.job.load.UndoPlanner;
import dev.dynaferry.store.Stores;
import dev.dynaferry.table.Tables;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Random records of every type, which put a table's conditions to the test as guards. */
public abstract class PlanContract extends JobRig {
  private static final int KEYS = 40;

  protected PlanContract(Host host, Tables tables, Stores stores) {
    super(host, tables, stores);
  }

  @ParameterizedTest
  @CsvSource({
    "1, USE_EXISTING",
    "2, USE_EXISTING",
    "3, USE_EXISTING",
    "4, USE_EXISTING",
    "5, TRUNCATE_EXISTING",
    "6, TRUNCATE_EXISTING",
    "7, DROP_AND_CREATE"
  })
  void aDryRunCountsAsTheRunDoesAndUndoGoesBackAndForth(long seed, TableHandling handling)
      throws IOException {
    Random random = new Random(seed);
    RandomItems values = new RandomItems(seed);
    List<Item> first =
        IntStream.range(0, KEYS)
            .filter(key -> random.nextInt(4) > 0)
            .mapToObj(key -> item(key, random, values))
            .toList();
    assertThat(
            first.stream()
                .flatMap(item -> item.attributes().values().stream())
                .map(Value::type)
                .distinct())
        .containsExactlyInAnyOrder(Type.values());
    create("partition_key: 'id:S'", first);
    List<Operation> operations =
        handling.replacesItems()
            ? List.of(Operation.PUT, Operation.UPSERT, Operation.INSERT)
            : List.of(Operation.values());
    List<String> lines = new ArrayList<>();
    for (int i = 0; i < KEYS; i++) {
      Item record =
          random.nextInt(5) == 0
              ? first.get(random.nextInt(first.size()))
              : item(random.nextInt(KEYS), random, values);
      String spare = "a" + random.nextInt(8);
      Operation operation = operations.get(random.nextInt(operations.size()));
      lines.add(
          new Change(
                  operation,
                  record,
                  operation.merges() && record.get(spare) == null ? List.of(spare) : List.of())
              .json());
    }
    LoadSpec load =
        spec(
            "lock_attribute: none, table_handling: "
                + handling
                + (seed % 2 == 0 ? ", version_attribute: version" : ""),
            Files.write(folder.resolve("records.jsonl"), lines).toString());

    RunReport loaded = runAsForeseen(load);
    Set<Item> second = stored();
    assertThat(second).isNotEqualTo(Set.copyOf(first));
    assertThat(loaded.counts().added() + loaded.counts().changed())
        .isEqualTo(loaded.counts().written());

    RunReport undone = runAsForeseen(undoOf(loaded));
    assertThat(stored()).isEqualTo(Set.copyOf(first));
    runAsForeseen(undoOf(undone));
    assertThat(stored()).isEqualTo(second);
  }

  /** Too many differences for one expression, and lists and maps too large to compare by parts. */
  @Test
  void wideAndDeepItemsAreChangedAndPutBack() throws IOException {
    IntFunction<List<Item>> version =
        n ->
            List.of(
                item(
                    "{'id':'wide',"
                        + IntStream.range(0, 700)
                            .mapToObj(i -> "'a" + (i + n * 100) + "':[" + n + "]")
                            .collect(Collectors.joining(","))
                        + "}"),
                item(
                    "{'id':'long','list':"
                        + IntStream.range(n, 500).mapToObj(i -> "{'n':" + i + "}").toList()
                        + "}"),
                item(
                    "{'id':'gone"
                        + n
                        + "','list':"
                        + IntStream.range(0, 500).boxed().toList()
                        + "}"));
    create("partition_key: 'id:S'", version.apply(0));

    RunReport loaded =
        runAsForeseen(spec("table_handling: TRUNCATE_EXISTING", file(version.apply(1))));
    assertThat(stored()).isEqualTo(Set.copyOf(version.apply(1)));
    runAsForeseen(undoOf(loaded));
    assertThat(stored()).isEqualTo(Set.copyOf(version.apply(0)));
  }

  private static Item item(int key, Random random, RandomItems values) {
    Map<String, Value> attributes =
        new HashMap<>(
            Map.of("id", new Value.Text("k" + key), "version", Value.Num.of(random.nextInt(5))));
    for (int i = 0; i < 6; i++) {
      attributes.put("a" + random.nextInt(8), values.value());
    }
    return Item.of(attributes);
  }

  private RunReport runAsForeseen(LoadSpec load) {
    Set<Item> before = stored();
    Counts foreseen = succeeded(run(load.with(LoadIntent.DryRun.PLAIN))).counts();
    assertThat(stored()).isEqualTo(before);
    RunReport report = succeeded(run(load));
    assertThat(report.counts().withUnitsOf(Counts.NONE))
        .isEqualTo(foreseen.withUnitsOf(Counts.NONE));
    return report;
  }

  private LoadSpec undoOf(RunReport report) {
    return new UndoPlanner(store, tables, stores, host)
        .plan(
            new Runs(store, "sink", host).find(report.run()).orElseThrow(),
            UndoPlanner.Request.PLAIN);
  }
}
