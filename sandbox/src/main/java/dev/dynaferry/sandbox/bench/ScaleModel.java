package dev.dynaferry.sandbox.bench;

import static java.util.Objects.requireNonNullElse;

import dev.dynaferry.base.Amount;
import dev.dynaferry.config.Config;
import dev.dynaferry.engine.Engine;
import dev.dynaferry.engine.EngineServices;
import dev.dynaferry.engine.RunObserver;
import dev.dynaferry.engine.Tuning;
import dev.dynaferry.engine.run.Admission;
import dev.dynaferry.engine.run.Run;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.engine.sort.Merge;
import dev.dynaferry.engine.sort.SortEntry;
import dev.dynaferry.engine.sort.Sorter;
import dev.dynaferry.fake.FakeHost;
import dev.dynaferry.fake.MaskKeys;
import dev.dynaferry.item.Item;
import dev.dynaferry.job.JobServices;
import dev.dynaferry.job.SourceTable;
import dev.dynaferry.job.all.Jobs;
import dev.dynaferry.job.export.ExportSpec;
import dev.dynaferry.job.load.LoadSpec;
import dev.dynaferry.job.load.input.TableInput;
import dev.dynaferry.queue.Message;
import dev.dynaferry.queue.MessageQueue;
import dev.dynaferry.sink.snapshot.Catalog;
import dev.dynaferry.source.table.TableScan;
import dev.dynaferry.store.Stores;
import dev.dynaferry.table.CapacityUnits;
import dev.dynaferry.table.Connection;
import dev.dynaferry.table.Table;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Runs the real engine, with a function's tuning, on a table too large to make. Each item stands
 * for thousands, and buffers and files shrink alike, so plans, tasks, files and checkpoints come
 * out as they would at full size. The clock advances by measured rates.
 */
final class ScaleModel implements RunObserver, MessageQueue {
  /** What is run. */
  enum Kind {
    EXPORT("Export", "changes: false"),
    CHANGES("Export with changes", "changes: true"),
    COPY("Copy", "changes: false");

    final String label;
    private final String setting;

    Kind(String label, String setting) {
      this.label = label;
      this.setting = setting;
    }
  }

  /**
   * What was measured on real orders.
   *
   * @param secondsPerPass the CPU time that an item takes in each stage which handles it
   * @param storedBytes an item's size in a staged file
   */
  record Rates(Item order, double secondsPerPass, double storedBytes) {}

  private static final int ITEMS_PER_SORTED_FILE = 4;
  private static final double ROUND_TRIP_SECONDS = MeteredServer.DELAY.toMillis() / 1e3;

  /** DynamoDB's default limit on one table's read units, and on its write units, a second. */
  private static final double TABLE_QUOTA = 40_000;

  private final Kind kind;
  private final long tableBytes;
  private final Rates rates;
  private final Tuning real;
  private final double itemsPerItem;
  private final FakeHost host = new FakeHost(1);
  private final CountingStore store = new CountingStore();
  private final Deque<Message> queue = new ArrayDeque<>();
  private final Set<String> passes = new HashSet<>();

  /** The seconds of each task of the stage that is running. */
  private final Map<String, Double> taskSeconds = new HashMap<>();

  private long tasks;
  private long steps;
  private long sends;
  private double chunkReads;
  private double workerSeconds;
  private double seconds;
  private boolean stageEnded;

  ScaleModel(Kind kind, long tableBytes, int concurrency, Rates rates) {
    this.kind = kind;
    this.tableBytes = tableBytes;
    this.rates = rates;
    this.real = Tuning.onLambda(concurrency, ScaleRow.MEMORY_MB);
    this.itemsPerItem =
        (double) real.sortBytes()
            / (ITEMS_PER_SORTED_FILE
                * Sorter.memoryOf(
                    SortEntry.of(Deployed.KEY.keyOf(rates.order), 0, rates.order.json())));
  }

  ScaleRow run() {
    double realItems = (double) tableBytes / CapacityUnits.size(rates.order);
    long items = Math.round(realItems / itemsPerItem);
    ModelTables tables = new ModelTables(host, rates.order, items);
    RunReport report = work(tables);
    Checks.same("the modelled run's error", "none", requireNonNullElse(report.error(), "none"));
    Checks.same(
        "the items of the modelled run",
        items,
        kind == Kind.COPY ? tables.written() : report.counts().written());
    // A file is started and completed, with a request for each part between.
    double copies = passes.size() - (kind == Kind.COPY ? 1 : 0);
    double uploads =
        2.5 * store.dataFileCount() + copies * realItems * rates.storedBytes / (8 << 20);
    return new ScaleRow(
        kind.label,
        tableBytes,
        real.concurrency(),
        tasks,
        passes.size(),
        steps,
        store.writes + (long) uploads,
        store.reads + (long) chunkReads,
        sends + 2 * steps, // Each message is also received and deleted.
        workerSeconds,
        seconds,
        readUnits(realItems),
        writeUnits(realItems),
        store.stateBytes,
        store.largestStateBytes);
  }

  private RunReport work(ModelTables tables) {
    Config config =
        Config.parse(
            """
        datasets: [{name: source, table: Source, format: dynamodb-json, max_read_units: unlimited, %s}]
        targets: [{name: copy, table: Copy, operation: PUT}]"""
                .formatted(kind.setting),
            "the model's config");
    Tuning small =
        new Tuning(
            real.concurrency(),
            real.stepTime(),
            Math.round(real.sortBytes() / itemsPerItem),
            Math.round(real.fileBytes() / itemsPerItem),
            real.fanIn(),
            real.callsPerWorker(),
            false);
    Stores stores = root -> store;
    Engine engine =
        new Engine(
            "model",
            new EngineServices(store, this, host, small, this),
            kind == Kind.COPY
                ? Jobs.stages(new JobServices(tables, stores, MaskKeys.FIXED))
                : Jobs.stages(new JobServices(tables, stores, MaskKeys.FIXED, Catalog.NONE, null)));
    Run run =
        engine.start(
            kind == Kind.COPY
                ? LoadSpec.of(
                        config.target("copy"),
                        new TableInput(new SourceTable(Connection.OWN, ModelTables.SOURCE), null))
                    .withMaxReadUnits(Amount.UNLIMITED)
                    .request("model", host.now(), Admission.WAIT, "tester")
                : new ExportSpec(
                        config.dataset("source"),
                        ModelTables.SOURCE,
                        store.locate(""),
                        null,
                        null,
                        false,
                        false)
                    .request("model", host.now(), Admission.WAIT, "tester"));
    for (Message message; (message = queue.poll()) != null; steps++) {
      Instant start = host.now();
      long requests = store.reads + store.writes + sends;
      engine.handle(message.body(), 1, start.plus(Duration.ofMinutes(15)));
      requests = store.reads + store.writes + sends - requests;
      taskSeconds.merge(
          message.group(),
          Duration.between(start, host.now()).toNanos() / 1e9 + requests * ROUND_TRIP_SECONDS,
          Double::sum);
      if (stageEnded || queue.isEmpty()) {
        endStage();
      }
    }
    return engine.runs().report(run);
  }

  private void endStage() {
    double total = taskSeconds.values().stream().mapToDouble(each -> each).sum();
    workerSeconds += total;
    seconds += Math.max(total / real.concurrency(), Collections.max(taskSeconds.values()));
    taskSeconds.clear();
    stageEnded = false;
  }

  @Override
  public void stageStarted(Run run, String stage, int count) {
    tasks += count;
    stageEnded = true;
  }

  /**
   * Lets the time pass that so many items take: their CPU time and round trips, or their share of
   * the quota.
   */
  @Override
  public void progressed(Run run, String stage, long records) {
    double items = records * itemsPerItem;
    double stored = items * rates.storedBytes;
    boolean scans = stage.equals("scan") || stage.equals("read-table");
    double reads =
        scans ? 0 : stored / Merge.chunkBytes(real, stage.equals("convert") ? 1 : real.fanIn());
    double calls =
        scans
            ? items / TableScan.PAGE_ITEMS
            : stage.equals("write") ? items / Table.MAX_BATCH_ITEMS / real.callsPerWorker() : 0;
    passes.add(stage);
    chunkReads += reads;
    double units = scans ? readUnits(items) : stage.equals("write") ? writeUnits(items) : 0;
    double working = items * rates.secondsPerPass + (reads + calls) * ROUND_TRIP_SECONDS;
    host.sleep(
        Duration.ofNanos(
            (long) (1e9 * Math.max(working, units * real.concurrency() / TABLE_QUOTA))));
  }

  private double readUnits(double items) {
    return CapacityUnits.toRead(
        (long) (items * CapacityUnits.size(rates.order)), kind == Kind.COPY);
  }

  private double writeUnits(double items) {
    return kind == Kind.COPY ? items * CapacityUnits.toWrite(CapacityUnits.size(rates.order)) : 0;
  }

  @Override
  public void send(List<Message> messages) {
    sends += (messages.size() + 9) / 10;
    queue.addAll(messages);
  }

  @Override
  public long backlog() {
    return queue.size();
  }
}
