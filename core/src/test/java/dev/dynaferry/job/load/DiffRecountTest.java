package dev.dynaferry.job.load;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.base.Json;
import dev.dynaferry.config.Config;
import dev.dynaferry.contract.TableContract;
import dev.dynaferry.engine.Engine;
import dev.dynaferry.engine.EngineServices;
import dev.dynaferry.engine.LocalQueue;
import dev.dynaferry.engine.RunObserver;
import dev.dynaferry.engine.Tuning;
import dev.dynaferry.engine.run.Run;
import dev.dynaferry.engine.run.Runs;
import dev.dynaferry.fake.FakeHost;
import dev.dynaferry.fake.FakeStores;
import dev.dynaferry.fake.FakeTable;
import dev.dynaferry.fake.FakeTables;
import dev.dynaferry.fake.MaskKeys;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.KeyAttribute;
import dev.dynaferry.item.KeySchema;
import dev.dynaferry.item.Type;
import dev.dynaferry.job.JobServices;
import dev.dynaferry.job.SourceTable;
import dev.dynaferry.job.all.Jobs;
import dev.dynaferry.job.load.input.TableInput;
import dev.dynaferry.store.FileStore;
import dev.dynaferry.table.Connection;
import dev.dynaferry.table.TableDefinition;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A diff of two tables, whose source is written between its scan and the second reading. */
class DiffRecountTest {
  private static final TableDefinition DEFINITION =
      new TableDefinition(new KeySchema(new KeyAttribute("id", Type.S), null), List.of(), null);

  private final FakeHost host = new FakeHost(1);
  private final FakeStores stores = new FakeStores(host::now);
  private final FakeTables tables = new FakeTables(host);
  private final FileStore bucket = stores.open("s3://bucket");

  private static List<Item> items(String ids) {
    return ids.chars().mapToObj(id -> TableContract.item("{'id':'" + (char) id + "'}")).toList();
  }

  @ParameterizedTest
  @CsvSource({"x, b, 3, 2", "'', bc, 1, 2", "xy, '', 5, 2", "x, bc, 2, 1"})
  void countsTheSourceAsItWasLastSeenAndStoresNoNegativeCount(
      String added, String deleted, long read, long differences) {
    FakeTable source = tables.table("Source").seed(DEFINITION, items("abc"));
    tables.table("Replica").seed(DEFINITION, items("axy"));

    JsonNode report = diff(() -> source.writeBatch(items(added), items(deleted)));

    assertThat(report.path("read").asLong()).as("%s", report).isEqualTo(read);
    assertThat(report.path("differences").asLong()).as("%s", report).isEqualTo(differences);
    assertThat(storedReadCounts()).isNotEmpty().allMatch(count -> count >= 0);
  }

  private List<Long> storedReadCounts() {
    return bucket.list("").stream()
        .filter(file -> file.path().contains("/read-again/finished/"))
        .map(file -> bucket.read(file.path()).orElseThrow().bytes())
        .flatMap(
            bytes -> Json.read(bytes, JsonNode.class, "a checkpoint").findValues("counts").stream())
        .map(counts -> counts.path("read").asLong())
        .toList();
  }

  private JsonNode diff(Runnable application) {
    RunObserver observer =
        new RunObserver() {
          @Override
          public void stageStarted(Run run, String stage, int tasks) {
            if (stage.equals("read-again")) {
              application.run();
            }
          }
        };
    LoadSpec spec =
        LoadSpec.of(
                Config.parse("targets: [{table: Replica}]", "test").targets().get(0),
                new TableInput(new SourceTable(Connection.OWN, "Source"), null))
            .with(LoadIntent.Diff.PLAIN);
    Runs runs = new Runs(bucket, "Replica", host);
    Run run = runs.submit(spec.commandRequest(host.uniqueName(), host.now(), "tester"));
    LocalQueue queue = new LocalQueue();
    Engine engine =
        new Engine(
            "Replica",
            new EngineServices(bucket, queue, host, Tuning.inProcess(1, 1 << 28), observer),
            Jobs.stages(new JobServices(tables, stores, MaskKeys.FIXED)));
    runs.wake(run, queue);
    queue.drain(engine, host, 1);
    return runs.report(run).toJson();
  }
}
