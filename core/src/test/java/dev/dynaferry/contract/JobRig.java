package dev.dynaferry.contract;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.base.Host;
import dev.dynaferry.base.Json;
import dev.dynaferry.base.Lists;
import dev.dynaferry.config.Config;
import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.config.Pacing;
import dev.dynaferry.config.ReadSettings;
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
import dev.dynaferry.fake.MaskKeys;
import dev.dynaferry.format.Manifest;
import dev.dynaferry.item.Change;
import dev.dynaferry.item.Item;
import dev.dynaferry.job.JobServices;
import dev.dynaferry.job.all.Jobs;
import dev.dynaferry.job.export.ExportSpec;
import dev.dynaferry.job.load.LoadSpec;
import dev.dynaferry.job.load.RestorePlanner;
import dev.dynaferry.report.RunStatus;
import dev.dynaferry.sink.iceberg.IcebergLibrary;
import dev.dynaferry.sink.queue.QueueWriter;
import dev.dynaferry.sink.replica.SendTarget;
import dev.dynaferry.sink.snapshot.Catalog;
import dev.dynaferry.source.InputRecord;
import dev.dynaferry.source.ReadOptions;
import dev.dynaferry.source.file.Inputs;
import dev.dynaferry.source.file.RecordReaders;
import dev.dynaferry.source.file.common.InputFile;
import dev.dynaferry.source.file.common.RecordReader;
import dev.dynaferry.source.file.tabular.ColumnTypes;
import dev.dynaferry.store.FileStore;
import dev.dynaferry.store.Stores;
import dev.dynaferry.table.Connection;
import dev.dynaferry.table.ScanOptions;
import dev.dynaferry.table.Table;
import dev.dynaferry.table.TableDefinition;
import dev.dynaferry.table.TableSettings;
import dev.dynaferry.table.TableState;
import dev.dynaferry.table.Tables;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Runs jobs on a folder and on any tables, with a table of its own for each test. */
public abstract class JobRig {
  @TempDir protected Path folder;

  protected final Host host;
  protected final Tables tables;
  protected final Stores stores;
  protected final String name;
  protected final Table table;

  /** Small enough that a few hundred items take several files, ranges and compactions. */
  protected Tuning tuning = new Tuning(2, Duration.ofSeconds(20), 32 << 10, 64 << 10, 3, 4, true);

  protected FileStore store;
  protected IcebergLibrary iceberg = IcebergLibrary.ABSENT;
  protected Catalog catalog = Catalog.NONE;

  protected JobRig(Host host, Tables tables, Stores stores) {
    this.host = host;
    this.tables = tables;
    this.stores = stores;
    this.name = "t" + host.uniqueName();
    this.table = tables.open(Connection.OWN, name);
  }

  @BeforeEach
  protected void openStore() {
    store = stores.open(folder.resolve("root").toString());
  }

  /** An item from plain JSON, with single quotes for double ones. */
  public static Item item(String json) {
    return TableContract.item(json);
  }

  protected static List<Item> items(int count, IntFunction<String> json) {
    return IntStream.range(0, count).mapToObj(json).map(JobRig::item).toList();
  }

  /** This test's target, with further settings in YAML's flow style. */
  protected TargetConfig target(String settings) {
    return Config.parse("targets: [{name: sink, table: " + name + ", " + settings + "}]", "test")
        .targets()
        .get(0);
  }

  protected DatasetConfig dataset(String settings) {
    return Config.parse("datasets: [{name: data, table: " + name + ", " + settings + "}]", "test")
        .datasets()
        .get(0);
  }

  protected void create(String settings, List<Item> items) {
    create(target(settings).definition(null), TableSettings.NONE, items);
  }

  protected void create(TableDefinition definition, TableSettings settings, List<Item> items) {
    table.create(definition, settings);
    while (table.describe().orElseThrow().status() != TableState.Status.ACTIVE) {
      host.sleep(Duration.ofSeconds(1));
    }
    table.finishSettings(settings);
    put(items);
  }

  /** Writes behind the engine's back. */
  protected void put(List<Item> items) {
    Lists.split(items, (items.size() + 24) / 25)
        .forEach(batch -> table.writeBatch(batch, List.of()));
  }

  protected Set<Item> stored() {
    return stored(name);
  }

  protected Set<Item> stored(String tableName) {
    Set<Item> items = new HashSet<>();
    Item start = null;
    do {
      Table.Page page =
          tables.open(Connection.OWN, tableName).scan(ScanOptions.CONSISTENT, 0, 1, start, 10_000);
      items.addAll(page.items());
      start = page.next();
    } while (start != null);
    return items;
  }

  protected String file(String fileName, String... lines) {
    try {
      return Files.write(
              folder.resolve(fileName),
              Arrays.stream(lines).map(line -> line.replace('\'', '"')).toList())
          .toString();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  protected String file(List<Item> items) throws IOException {
    return Files.write(
            folder.resolve("items.jsonl"),
            items.stream().map(item -> Change.of(null, item).json()).toList())
        .toString();
  }

  protected LoadSpec spec(String settings, String... sources) {
    return LoadSpec.ofFiles(target(settings), Inputs.discover(List.of(sources), stores));
  }

  protected RunReport load(String settings, String... sources) {
    return run(spec(settings, sources));
  }

  protected RunReport run(LoadSpec spec) {
    return run(
        spec.target().name(),
        Jobs.stages(new JobServices(tables, stores, MaskKeys.FIXED)),
        spec.request(host.uniqueName(), host.now(), Admission.WAIT, "tester"));
  }

  protected RunReport restore(RunReport load, boolean missingOnly) {
    return run(
        RestorePlanner.plan(
            new Runs(store, "sink", host).find(load.run()).orElseThrow(),
            store,
            missingOnly,
            tables,
            stores));
  }

  protected RunReport export(String settings) {
    return export(
        new ExportSpec(dataset(settings), name, store.locate(""), null, null, false, false), null);
  }

  protected RunReport export(ExportSpec spec, SendTarget recipient) {
    return run(
        "data",
        Jobs.stages(new JobServices(tables, stores, MaskKeys.FIXED, catalog, recipient, iceberg)),
        spec.scheduledRequest(host.uniqueName(), host.now()));
  }

  protected RunReport run(String owner, Function<Run, StageList> stages, RunRequest request) {
    return work(new Runs(store, owner, host).submit(request), stages);
  }

  /** Goes on with a load that has stopped. */
  protected RunReport resume(RunReport stopped, Pacing pacing) {
    Runs runs = new Runs(store, "sink", host);
    Run run = runs.find(stopped.run()).orElseThrow();
    runs.resume(run.withSpec(Jobs.specOf(run).with(pacing)));
    return work(run, Jobs.stages(new JobServices(tables, stores, MaskKeys.FIXED)));
  }

  private RunReport work(Run run, Function<Run, StageList> stages) {
    LocalQueue queue = new LocalQueue();
    Engine engine =
        new Engine(
            run.owner(), new EngineServices(store, queue, host, tuning, RunObserver.NONE), stages);
    engine.runs().wake(run, queue);
    queue.drain(engine, host, tuning.concurrency());
    host.sleep(Duration.ofMillis(1)); // Runs are ordered by their time.
    return engine.runs().report(run);
  }

  public static RunReport succeeded(RunReport report) {
    assertThat(report.status()).as(report.toJson().toString()).isEqualTo(RunStatus.SUCCEEDED);
    return report;
  }

  /** Hands messages of one group to the Writer. */
  protected QueueWriter.Handled write(String settings, String... bodies) {
    List<QueueWriter.Delivery> messages =
        Arrays.stream(bodies)
            .map(
                body ->
                    new QueueWriter.Delivery(
                        host.uniqueName(), "group", body.replace('\'', '"'), 1, host.now()))
            .toList();
    return new QueueWriter(target(settings), 1, tables, store, host, MaskKeys.FIXED)
        .write(messages, host.now().plusSeconds(900));
  }

  protected List<JsonNode> rejects() {
    return store.list("sink/rejects/").stream()
        .flatMap(file -> new String(store.read(file.path()).orElseThrow().bytes(), UTF_8).lines())
        .map(line -> Json.read(line.getBytes(UTF_8), JsonNode.class, "a reject"))
        .toList();
  }

  protected Manifest latest() {
    return Manifest.find(store, "data/latest.json").orElseThrow();
  }

  /** The records of a snapshot, or of a folder of changes, in order. */
  protected List<Change> records(String path) {
    ReadOptions options =
        new ReadOptions(ReadSettings.NONE, latest().table().key(), List.of(), Map.of());
    List<Change> records = new ArrayList<>();
    for (InputFile file : Inputs.discover(List.of(store.locate(path)), stores).files()) {
      try (RecordReader reader =
          RecordReaders.open(file, options, ColumnTypes.NONE, null, stores, Long.MAX_VALUE)) {
        for (InputRecord record; (record = reader.next()) != null; ) {
          records.add(((InputRecord.Parsed) record).change());
        }
      }
    }
    return records;
  }

  protected List<Item> snapshot() {
    return records("data/latest.json").stream().map(Change::item).toList();
  }

  protected List<Change> changes() {
    return records("data/runs/" + latest().run() + "/changes");
  }
}
