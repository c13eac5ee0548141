package dev.dynaferry.job.load;

import static dev.dynaferry.contract.JobRig.item;
import static dev.dynaferry.job.JobsOnFakes.items;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.base.Host;
import dev.dynaferry.base.Json;
import dev.dynaferry.config.Config;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.engine.Engine;
import dev.dynaferry.engine.EngineServices;
import dev.dynaferry.engine.LocalQueue;
import dev.dynaferry.engine.RunObserver;
import dev.dynaferry.engine.Tuning;
import dev.dynaferry.engine.run.Run;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.engine.run.Runs;
import dev.dynaferry.fake.FakeHost;
import dev.dynaferry.fake.FakeStores;
import dev.dynaferry.fake.FakeTable;
import dev.dynaferry.fake.FakeTables;
import dev.dynaferry.fake.MaskKeys;
import dev.dynaferry.fake.Proxies;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.KeyAttribute;
import dev.dynaferry.item.KeySchema;
import dev.dynaferry.item.PlanLine;
import dev.dynaferry.item.Type;
import dev.dynaferry.job.JobServices;
import dev.dynaferry.job.all.Jobs;
import dev.dynaferry.job.load.input.OwnItems;
import dev.dynaferry.job.load.input.SavedPlanInput;
import dev.dynaferry.plan.stored.PlanFiles;
import dev.dynaferry.source.file.Inputs;
import dev.dynaferry.store.FileStore;
import dev.dynaferry.store.StorageLayout;
import dev.dynaferry.table.Table;
import dev.dynaferry.table.TableDefinition;
import dev.dynaferry.table.TableState;
import dev.dynaferry.table.Tables;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Runs loads of one fake table as the command line does, for tests that act at a chosen write,
 * crash, pause, resume or undo. Other tests of jobs extend {@code JobsOnFakes}.
 */
abstract class OnFakes {
  static final String TABLE = "Orders";
  static final TableDefinition DEFINITION =
      new TableDefinition(new KeySchema(new KeyAttribute("id", Type.S), null), List.of(), null);

  /** Stands in for the single writes, which are numbered from 1. */
  interface Writes {
    Object call(int number, Supplier<Object> proceed);
  }

  /** Ends the process, with no chance to store anything more. */
  static final class Crash extends Error {
    private static final long serialVersionUID = 1L;
  }

  final FakeHost clock = new FakeHost(1);
  final FakeStores stores = new FakeStores(clock::now);
  final FakeTables fakes = new FakeTables(clock);
  final FileStore bucket = stores.open("s3://bucket");
  final FakeTable table = fakes.table(TABLE);
  final Runs runs = new Runs(bucket, TABLE, clock);
  final List<String> calls = new ArrayList<>();
  final Host host =
      Proxies.around(
          Host.class,
          clock,
          any -> true,
          (name, arguments, proceed) -> name.equals("isPausing") ? this.pausing : proceed.get());
  final Tables tables =
      Proxies.aroundEach(
          fakes, opened -> Proxies.around(Table.class, opened, any -> true, this::onTable));

  /** Comes after each file that a worker stores. */
  Runnable afterStoring = () -> {};

  boolean pausing;
  TableState.Replicas replicas = TableState.Replicas.NONE;
  Tuning tuning = Tuning.inProcess(1, 1 << 28);
  private Writes writes = (number, proceed) -> proceed.get();
  private int written;

  private Object onTable(String name, Object[] arguments, Supplier<Object> proceed) {
    calls.add(name);
    if (name.equals("describe") && replicas != TableState.Replicas.NONE) {
      return table
          .describe()
          .map(
              state ->
                  Json.fromTree(
                      ((ObjectNode) Json.tree(state)).set("replicas", Json.tree(replicas)),
                      TableState.class));
    }
    return List.of("put", "update", "delete", "move").contains(name)
        ? writes.call(++written, proceed)
        : proceed.get();
  }

  private FileStore watchedBucket() {
    return Proxies.after(
        FileStore.class,
        bucket,
        Set.of("put", "create", "createOrRead")::contains,
        () -> afterStoring.run());
  }

  /** From now on, with the numbers starting again. */
  void onWrites(Writes others) {
    writes = others;
    written = 0;
  }

  /** Has the application act just before the next write. */
  void beforeFirstWrite(Runnable application) {
    onWrites(
        (number, proceed) -> {
          if (number == 1) {
            application.run();
          }
          return proceed.get();
        });
  }

  /** Has something happen once a write has been applied, before its caller hears of that. */
  void afterWrite(int which, Runnable event) {
    onWrites(
        (number, proceed) -> {
          Object result = proceed.get();
          if (number == which) {
            event.run();
          }
          return result;
        });
  }

  void seed(String... json) {
    table.seed(DEFINITION, items(json));
  }

  /** Fills the table with items that have these attributes. */
  void seed(int count, String attributes) {
    seed(
        IntStream.range(0, count)
            .mapToObj(i -> "{'id':'k" + i + "'," + attributes + "}")
            .toArray(String[]::new));
  }

  /** Writes as the application. */
  void put(String... json) {
    table.writeBatch(items(json), List.of());
  }

  void assertHolds(String... json) {
    assertThat(table.items()).containsExactlyInAnyOrderElementsOf(items(json));
  }

  /** The items that have these attributes. */
  List<Item> having(String attributes) {
    Item wanted = item("{" + attributes + "}");
    return table.items().stream().filter(item -> item.with(wanted).equals(item)).toList();
  }

  /** The table as a target, with settings in YAML's flow style. */
  static TargetConfig target(String settings) {
    return Config.parse("targets: [{table: " + TABLE + ", " + settings + "}]", "test")
        .targets()
        .get(0);
  }

  static LoadSpec update(String settings) {
    return LoadSpec.of(target(settings), OwnItems.TO_UPDATE);
  }

  static LoadSpec delete(String settings) {
    return LoadSpec.of(target(settings), OwnItems.TO_DELETE);
  }

  static LoadSpec move(String settings) {
    return LoadSpec.of(target(settings), OwnItems.TO_MOVE);
  }

  LoadSpec load(String settings, String... records) {
    String path = host.uniqueName() + ".jsonl";
    bucket.put(path, String.join("\n", records).replace('\'', '"').getBytes(UTF_8));
    return LoadSpec.ofFiles(
        target(settings), Inputs.discover(List.of(bucket.locate(path)), stores));
  }

  LoadSpec apply(String settings, String location, boolean force) {
    return LoadSpec.of(
        target(settings),
        new SavedPlanInput(Inputs.discover(List.of(location), stores), force, false));
  }

  /** Previews a load, and gives the location of its plan as a file. */
  String savePlan(LoadSpec spec) {
    RunReport preview = run(spec.with(new LoadIntent.DryRun(List.of(), true)));
    List<PlanLine> lines = new ArrayList<>();
    PlanFiles.readPreviewed(
        bucket, new StorageLayout(TABLE).previewedPlan(preview.run()), lines::add);
    String path = preview.run() + PlanFiles.EXTENSION;
    bucket.put(path, PlanFiles.bytes(lines));
    return bucket.locate(path);
  }

  RunReport undo(RunReport report) {
    return undo(report, UndoPlanner.Request.PLAIN);
  }

  RunReport undo(RunReport report, String flag, String value) {
    return undo(report, new UndoPlanner.Request(false, false, Map.of(flag, List.of(value))));
  }

  RunReport undo(RunReport report, UndoPlanner.Request request) {
    return run(
        new UndoPlanner(bucket, tables, stores, host)
            .plan(runs.find(report.run()).orElseThrow(), request));
  }

  RunReport run(LoadSpec spec) {
    clock.sleep(Duration.ofSeconds(1));
    return work(runs.submit(spec.commandRequest(host.uniqueName(), host.now(), "tester")));
  }

  RunReport resume(RunReport report) {
    Run run = runs.find(report.run()).orElseThrow();
    runs.resume(run);
    return work(run);
  }

  /** Works as the command line does, until the run ends, is paused or crashes. */
  RunReport work(Run run) {
    LocalQueue queue = new LocalQueue();
    Engine engine =
        new Engine(
            TABLE,
            new EngineServices(watchedBucket(), queue, host, tuning, RunObserver.NONE),
            Jobs.stages(new JobServices(tables, stores, MaskKeys.FIXED)));
    runs.wake(run, queue);
    try {
      queue.drain(engine, host, 1);
    } catch (Crash e) {
      engine.recover(run.lane());
    }
    if (pausing) {
      engine.pause(run);
    }
    pausing = false;
    onWrites((number, proceed) -> proceed.get());
    return runs.report(run);
  }

  static RunReport exits(int code, RunReport report) {
    assertThat(report.exitCode()).as("%s", report.toJson()).isEqualTo(code);
    return report;
  }

  /** The lines of a run's rejects. */
  List<String> rejects(RunReport report) {
    return bucket.list(TABLE + "/rejects/" + report.run() + "/").stream()
        .flatMap(file -> new String(bucket.read(file.path()).orElseThrow().bytes(), UTF_8).lines())
        .toList();
  }
}
