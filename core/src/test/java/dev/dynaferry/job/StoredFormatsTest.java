package dev.dynaferry.job;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.base.Json;
import dev.dynaferry.base.Lists;
import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.engine.Engine;
import dev.dynaferry.engine.EngineServices;
import dev.dynaferry.engine.LocalQueue;
import dev.dynaferry.engine.RunObserver;
import dev.dynaferry.engine.StageList;
import dev.dynaferry.engine.Tuning;
import dev.dynaferry.engine.run.Admission;
import dev.dynaferry.engine.run.Run;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.engine.run.RunRequest;
import dev.dynaferry.engine.run.Runs;
import dev.dynaferry.fake.FakeHost;
import dev.dynaferry.fake.FakeStores;
import dev.dynaferry.fake.FakeTable;
import dev.dynaferry.fake.FakeTables;
import dev.dynaferry.fake.MaskKeys;
import dev.dynaferry.format.Manifest;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.PlainJson;
import dev.dynaferry.item.Value;
import dev.dynaferry.job.all.Jobs;
import dev.dynaferry.job.export.ExportSpec;
import dev.dynaferry.job.load.Inbox;
import dev.dynaferry.job.load.LoadSpec;
import dev.dynaferry.job.load.RestorePlanner;
import dev.dynaferry.report.RunStatus;
import dev.dynaferry.sink.queue.DirectQueue;
import dev.dynaferry.sink.queue.QueueWriter;
import dev.dynaferry.sink.replica.SendTarget;
import dev.dynaferry.sink.snapshot.Catalog;
import dev.dynaferry.source.file.Inputs;
import dev.dynaferry.store.FileStore;
import dev.dynaferry.table.TableState;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Opens a bucket and a record queue as format version 1 left them. Those files are never rewritten:
 * a change that fails here needs a migration.
 *
 * <p>The dataset "data" has published {@link #ITEMS} and failed before sending them to "replica".
 * The target "sink" has truncated a table of the same items, and rejected one record.
 */
class StoredFormatsTest {
  private static final Path GOLDEN = Path.of("src/test/resources/format-1");
  private static final List<Item> ITEMS =
      IntStream.range(0, 5)
          .mapToObj(i -> item("{'id':" + i + ",'mail':'m" + i + "','n':[0.1,{'x':null}]}"))
          .toList();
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
  private final FakeStores stores = new FakeStores(host::now);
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

  private RunReport run(String owner, Function<Run, StageList> stages, RunRequest request) {
    LocalQueue queue = new LocalQueue();
    Engine engine = engine(owner, stages, queue);
    Run run = engine.start(request);
    queue.drain(engine, host, 1);
    RunReport report = engine.runs().report(run);
    assertThat(report.status()).as(report.error()).isEqualTo(RunStatus.SUCCEEDED);
    return report;
  }

  private static Item item(String json) {
    return Item.of(((Value.MapOf) PlainJson.parse(json.replace('\'', '"'))).entries());
  }

  private Engine engine(String owner, Function<Run, StageList> stages, LocalQueue queue) {
    return new Engine(
        owner,
        new EngineServices(bucket, queue, host, Tuning.inProcess(1, 1 << 28), RunObserver.NONE),
        stages);
  }

  private void load(LoadSpec spec) {
    run(
        spec.target().name(),
        Jobs.stages(new JobServices(tables, stores, MaskKeys.FIXED)),
        spec.request(host.uniqueName(), host.now(), Admission.WAIT, "tester"));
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

  /** A replica whose table was never noted may be another one by now, and gets every item. */
  @ParameterizedTest
  @CsvSource({"true, false, 7", "true, true, 7", "false, false, 11"})
  void theNextRunSendsItsOutboxAndComparesWithItsIndex(
      boolean tableWasNoted, boolean afterAnExport, int sent) {
    List<Item> now = Lists.join(ITEMS.subList(1, 5), List.of(item("{'id':9,'mail':'new'}")));
    FakeTable source = tables.table("Source");
    source.seed(REPLICA.definition(null), now);
    TableState replica =
        tables.table("Replica").seed(REPLICA.definition(null), List.of()).describe().orElseThrow();
    if (tableWasNoted) {
      bucket.put(
          "data/_private/replica.json",
          Json.bytes(
              Map.of("table_id", replica.id(), "location", LoadSpec.HERE, "incomplete", false)));
    }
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
    if (afterAnExport) {
      run(
          "data",
          Jobs.stages(new JobServices(tables, stores, MaskKeys.FIXED, Catalog.NONE, null)),
          new ExportSpec(dataset, "Source", "s3://bucket", null, null, false, false)
              .request("plain", host.now().plusSeconds(1), Admission.WAIT, "tester"));
    }
    DirectQueue queue =
        new DirectQueue(
            new QueueWriter(REPLICA, 1, tables, bucket, host, MaskKeys.FIXED),
            bucket,
            "sending.json",
            host);

    RunReport report =
        run(
            "data",
            Jobs.stages(
                new JobServices(
                    tables,
                    stores,
                    MaskKeys.FIXED,
                    Catalog.NONE,
                    new SendTarget(bucket, queue, LoadSpec.HERE, true))),
            new ExportSpec(dataset, "Source", "s3://bucket", null, REPLICA, false, false)
                .request("next", host.now().plusSeconds(2), Admission.WAIT, "tester"));

    assertThat(report.toJson().get("changes").toString())
        .isEqualTo(
            "{\"added\":%1$s,\"changed\":0,\"removed\":%1$s}".formatted(afterAnExport ? 0 : 1));
    assertThat(queue.counts().read()).isEqualTo(sent);
    assertThat(tables.table("Replica").items()).containsExactlyInAnyOrderElementsOf(now);
  }

  @Test
  void aRunIsReportedAndItsBackupRestored() {
    Runs runs = new Runs(bucket, "sink", host);
    Run truncation = runs.find(runs.ids().get(0)).orElseThrow();
    assertThat(runs.report(truncation).counts().deleted()).isEqualTo(5);

    load(RestorePlanner.plan(truncation, bucket, false, tables, stores));

    assertThat(tables.table("Sink").items()).containsExactlyInAnyOrderElementsOf(ITEMS);
  }

  @Test
  void anUnfinishedRunIsRefusedAndCanStillBeRestored() {
    Runs runs = new Runs(bucket, "sink", host);
    Run truncation = runs.find(runs.ids().get(0)).orElseThrow();
    String state = "_state/sink/runs/" + truncation.id();
    bucket.delete(List.of(state + "/outcome-1.json", state + "/announced-1"));
    LocalQueue queue = new LocalQueue();
    Engine engine =
        engine("sink", Jobs.stages(new JobServices(tables, stores, MaskKeys.FIXED)), queue);
    bucket.put(
        "_state/sink/leases/-.json",
        Json.bytes(
            Map.of(
                "number",
                1,
                "holder",
                Map.of("run", truncation.id(), "number", 1),
                "expires",
                host.now().plusSeconds(3600))));

    engine.handle(
        "{\"format_version\":1,\"lane\":\"-\",\"attempt\":{\"run\":\""
            + truncation.id()
            + "\",\"number\":1}}",
        1,
        host.now().plusSeconds(900));

    assertThat(runs.report(truncation).error()).contains("another release", "Start it again");
    assertThatThrownBy(() -> runs.resume(truncation)).hasMessageContaining("another release");
    load(RestorePlanner.plan(truncation, bucket, false, tables, stores));
    assertThat(tables.table("Sink").items()).containsExactlyInAnyOrderElementsOf(ITEMS);
  }

  @Test
  void theSweepDoesNotLoadAnUploadAgain() {
    Runs runs = new Runs(bucket, "sink", host);
    Run earlier = runs.find(runs.ids().get(0)).orElseThrow();
    ObjectNode upload = (ObjectNode) Json.tree(earlier);
    String id = earlier.id().replace("20260101", "20260102");
    upload
        .put("id", id)
        .put("created", host.now().toString())
        .withObjectProperty("spec")
        .put("upload", "inbox/sink/loaded.jsonl");
    bucket.put("_state/sink/runs/" + id + "/run.json", Json.bytes(upload));
    bucket.put("inbox/sink/loaded.jsonl", "{\"id\":1}".getBytes(UTF_8));
    bucket.put("inbox/sink/missed.jsonl", "{\"id\":2}".getBytes(UTF_8));
    host.sleep(Duration.ofHours(1));

    new Inbox(earlier.specAs(LoadSpec.class).target(), LoadSpec.HERE, bucket, stores)
        .sweep(
            engine(
                "sink",
                Jobs.stages(new JobServices(tables, stores, MaskKeys.FIXED)),
                new LocalQueue()),
            host.now());

    assertThat(runs.since(host.now().minus(Duration.ofHours(2))))
        .extracting(run -> LoadSpec.of(run).upload().orElseThrow().path())
        .containsExactlyInAnyOrder("inbox/sink/loaded.jsonl", "inbox/sink/missed.jsonl");
  }

  @Test
  void aRejectLoads() {
    load("sink/rejects");

    assertThat(tables.table("Loaded").items()).containsExactly(item("{'id':7,'v':2}"));
  }

  @Test
  void queuedMessagesApply() throws IOException {
    List<QueueWriter.Delivery> messages =
        Files.readAllLines(GOLDEN.resolve("record-queue.txt")).stream()
            .map(body -> new QueueWriter.Delivery(host.uniqueName(), "group", body, 1, host.now()))
            .toList();

    new QueueWriter(REPLICA, 1, tables, bucket, host, MaskKeys.FIXED)
        .write(messages, host.now().plusSeconds(900));

    assertThat(tables.table("Replica").items())
        .containsExactlyInAnyOrderElementsOf(ITEMS.subList(1, 5));
  }
}
