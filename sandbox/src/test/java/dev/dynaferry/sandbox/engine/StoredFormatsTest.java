package dev.dynaferry.sandbox.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.dataset.Export;
import dev.dynaferry.dataset.ExportSpec;
import dev.dynaferry.dataset.Recipient;
import dev.dynaferry.input.Inputs;
import dev.dynaferry.item.Item;
import dev.dynaferry.load.Load;
import dev.dynaferry.load.LoadSpec;
import dev.dynaferry.load.Restoring;
import dev.dynaferry.run.Engine;
import dev.dynaferry.run.LocalQueue;
import dev.dynaferry.run.Report;
import dev.dynaferry.run.Request;
import dev.dynaferry.run.Run;
import dev.dynaferry.run.RunObserver;
import dev.dynaferry.run.Runs;
import dev.dynaferry.run.Services;
import dev.dynaferry.run.Shares;
import dev.dynaferry.run.Stage;
import dev.dynaferry.run.Tuning;
import dev.dynaferry.sandbox.fake.FakeHost;
import dev.dynaferry.sandbox.fake.FakeStores;
import dev.dynaferry.sandbox.fake.FakeTable;
import dev.dynaferry.sandbox.fake.FakeTables;
import dev.dynaferry.sandbox.server.Checkout;
import dev.dynaferry.snapshot.Catalog;
import dev.dynaferry.snapshot.Manifest;
import dev.dynaferry.store.FileStore;
import dev.dynaferry.write.DirectQueue;
import dev.dynaferry.write.QueueWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * Opens a bucket and a record queue as format version 1 left them. Those files are never rewritten:
 * a change that fails here needs a migration.
 *
 * <p>The dataset "data" has published {@link #ITEMS} and failed before sending them to "replica".
 * The target "sink" has truncated a table of the same items, and rejected one record.
 */
class StoredFormatsTest {
  private static final Path GOLDEN = Checkout.root().resolve("sandbox/src/test/resources/format-1");
  private static final List<Item> ITEMS =
      Rig.items(5, i -> "{'id':" + i + ",'mail':'m" + i + "','n':[0.1,{'x':null}]}");
  private static final TargetConfig REPLICA =
      TargetConfig.of(
          Map.of(
              "name",
              "replica",
              "table",
              "Replica",
              "operation",
              "fme_db_operation",
              "partition_key",
              "id:N"));

  private final FakeHost host = new FakeHost(1);
  private final FakeStores stores = new FakeStores();
  private final FakeTables tables = new FakeTables(host);
  private final FileStore bucket = stores.open("s3://bucket");

  @BeforeEach
  void fillBucket() throws IOException {
    host.sleep(Duration.ofDays(1));
    Path root = GOLDEN.resolve("bucket");
    try (Stream<Path> paths = Files.walk(root)) {
      for (Path file : paths.filter(Files::isRegularFile).toList()) {
        bucket.put(root.relativize(file).toString().replace('\\', '/'), Files.readAllBytes(file));
      }
    }
  }

  private Report run(String owner, Function<Run, List<Stage<?>>> stages, Request request) {
    LocalQueue queue = new LocalQueue();
    Engine engine =
        new Engine(
            owner,
            new Services(bucket, queue, host, Tuning.inProcess(1, 1 << 28), RunObserver.NONE),
            stages);
    Run run = engine.start(request);
    queue.drain(engine, host, 1);
    return Rig.succeeded(engine.runs().report(run));
  }

  private void load(LoadSpec spec) {
    run(
        spec.target().name(),
        Load.stages(tables, stores),
        spec.request(host.uniqueName(), host.now()));
  }

  private void load(String path) {
    load(
        LoadSpec.ofFiles(
            TargetConfig.of(Map.of("table", "Loaded", "partition_key", "id:N")),
            Inputs.discover(List.of(bucket.locate(path)), stores)));
  }

  @Test
  void aSnapshotLoads() {
    load("data");

    assertThat(tables.table("Loaded").items()).containsExactlyInAnyOrderElementsOf(ITEMS);
  }

  @Test
  void itsChangesLoad() {
    load("data/runs/" + Manifest.find(bucket, "data/latest.json").orElseThrow().run() + "/changes");

    assertThat(tables.table("Loaded").items()).containsExactlyInAnyOrderElementsOf(ITEMS);
  }

  @Test
  void theNextRunSendsItsOutboxAndComparesWithItsIndex() {
    List<Item> now = Shares.join(ITEMS.subList(1, 5), List.of(Rig.item("{'id':9,'mail':'new'}")));
    FakeTable source = tables.table("Source");
    source.seed(REPLICA.definition(null), now);
    DatasetConfig dataset =
        DatasetConfig.of(
            Map.of(
                "name",
                "data",
                "table",
                "Source",
                "changes",
                true,
                "unique_keys",
                List.of("mail")));
    DirectQueue queue = new DirectQueue(new QueueWriter(REPLICA, 1, tables, bucket, host), host);

    Report report =
        run(
            "data",
            Export.stages(tables, stores, Catalog.NONE, new Recipient(bucket, queue)),
            new ExportSpec(dataset, "Source", "s3://bucket", null, REPLICA, false, false)
                .request("next", host.now(), true));

    assertThat(report.detail("changes").orElseThrow().toString())
        .isEqualTo("{\"added\":1,\"changed\":0,\"removed\":1}");
    assertThat(queue.counts().read()).isEqualTo(7);
    assertThat(tables.table("Replica").items()).containsExactlyInAnyOrderElementsOf(now);
  }

  @Test
  void aRunIsReportedAndItsBackupRestored() {
    Runs runs = new Runs(bucket, "sink", host);
    Run truncation = runs.find(runs.ids().get(0)).orElseThrow();
    assertThat(runs.report(truncation).counts().deleted()).isEqualTo(5);

    load(Restoring.plan(truncation, bucket, false, tables, stores));

    assertThat(tables.table("Sink").items()).containsExactlyInAnyOrderElementsOf(ITEMS);
  }

  @Test
  void aRejectLoads() {
    load("sink/rejects");

    assertThat(tables.table("Loaded").items()).containsExactly(Rig.item("{'id':7,'v':2}"));
  }

  @Test
  void queuedMessagesApply() throws IOException {
    List<QueueWriter.Delivery> messages =
        Files.readAllLines(GOLDEN.resolve("record-queue.txt")).stream()
            .map(body -> new QueueWriter.Delivery(host.uniqueName(), "group", body, 1, host.now()))
            .toList();

    new QueueWriter(REPLICA, 1, tables, bucket, host).write(messages, host.now().plusSeconds(900));

    assertThat(tables.table("Replica").items())
        .containsExactlyInAnyOrderElementsOf(ITEMS.subList(1, 5));
  }
}
