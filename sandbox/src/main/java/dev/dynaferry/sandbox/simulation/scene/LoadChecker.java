package dev.dynaferry.sandbox.simulation.scene;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.config.TableHandling;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.engine.run.Counts;
import dev.dynaferry.engine.run.Run;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.engine.run.Runs;
import dev.dynaferry.fake.FakeTable;
import dev.dynaferry.format.Manifest;
import dev.dynaferry.item.Change;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.Operation;
import dev.dynaferry.job.load.LoadSpec;
import dev.dynaferry.report.RunStatus;
import dev.dynaferry.sandbox.simulation.cloud.Checker;
import dev.dynaferry.sandbox.simulation.cloud.Cloud;
import dev.dynaferry.sandbox.simulation.cloud.Fault;
import dev.dynaferry.sandbox.simulation.cloud.Items;
import dev.dynaferry.sandbox.simulation.cloud.Worker;
import dev.dynaferry.table.TableState;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Checks each load of a table against the table as that load found it. It also plays the someone
 * else who replaces the table.
 */
public final class LoadChecker implements Checker {
  /** What is known of one load. */
  private static final class Watched {
    final String tableId;
    final List<Item> before;
    final List<Change> records;
    final int applicationWrites;
    boolean wrote;
    int drops;

    /** What its table held when someone else replaced it. */
    @Nullable List<Item> replaced;

    long workersBeforeReplacement = Long.MAX_VALUE;

    Watched(String tableId, List<Item> before, List<Change> records, int applicationWrites) {
      this.applicationWrites = applicationWrites;
      this.tableId = tableId;
      this.before = before;
      this.records = records;
    }
  }

  private final Cloud cloud;
  private final TargetConfig target;
  private final FakeTable table;
  private final Application application;
  private final Set<String> undos = new HashSet<>();
  private final Function<LoadSpec, List<Change>> recordsOf;
  private final Map<String, Watched> loads = new HashMap<>();

  /** Watches a target, given the records that a run's spec stands for. */
  LoadChecker(
      Cloud cloud,
      TargetConfig target,
      Application application,
      Function<LoadSpec, List<Change>> recordsOf) {
    this.cloud = cloud;
    this.application = application;
    this.target = target;
    this.table = cloud.tables.table(target.table());
    this.recordsOf = recordsOf;
  }

  /** From now on, the table may be replaced in the middle of a load. */
  public void replaceSometimes(Items items) {
    cloud.network.meddle(
        () -> {
          Worker.Task task = cloud.scheduler.worker().task();
          Watched load = task == null ? null : loads.get(task.run());
          if (task != null
              && load != null
              && cloud.faults.allows(Fault.REPLACED_TABLE)
              && canBeNoticed(task, load)
              && cloud.faults.strikes(Fault.REPLACED_TABLE, load.wrote ? 5 : 1)) {
            // An earlier load that has written may yet be resumed.
            for (Watched each : loads.values()) {
              if (each.equals(load) || (each.wrote && each.replaced == null)) {
                each.replaced = table.items();
                each.workersBeforeReplacement = cloud.hired();
              }
            }
            table.seed(Items.DEFINITION, items.some());
          }
        });
  }

  /**
   * DynamoDB has no call that is conditional on a table's id. So nobody can notice a replacement
   * between DescribeTable and DeleteTable, or tell a table just created from someone else's.
   */
  private boolean canBeNoticed(Worker.Task task, Watched load) {
    return !Set.of("", "survey").contains(task.stage())
        && cloud.bucket.stat(task.outcomePath()).isEmpty()
        && table.describe().filter(state -> state.status().isUsable()).isPresent()
        && (load.wrote || tableId().equals(load.tableId))
        && cloud.running().stream()
            .map(Worker::task)
            .noneMatch(other -> other != null && other.stage().equals("prepare"));
  }

  @Override
  public void reaching(String name) {
    Worker.Task task = cloud.scheduler.worker().task();
    if (task != null
        && name.equals(table.name())
        && !loads.containsKey(task.run())
        && !undos.contains(task.run())) {
      Run run =
          new Runs(cloud.bucket, task.owner(), cloud.scheduler).find(task.run()).orElseThrow();
      if (LoadSpec.of(run).input().undoneRun().isPresent()) {
        undos.add(run.id());
      } else {
        loads.put(
            task.run(),
            new Watched(
                tableId(),
                lastingItems(),
                recordsOf.apply(LoadSpec.of(run)),
                application.writes()));
      }
    }
  }

  @Override
  public void writing(String name) {
    Worker worker = cloud.scheduler.worker();
    String run = requireNonNull(worker.task()).run();
    if (undos.contains(run)) {
      return;
    }
    Watched load = requireNonNull(loads.get(run));
    cloud.verdict.require(
        worker.number() <= load.workersBeforeReplacement,
        () -> "run " + run + " writes to a table that someone else made");
    if (!load.wrote && target.tableHandling() == TableHandling.TRUNCATE_EXISTING) {
      requireSafety(run, load, load.before);
    }
    load.wrote = true;
  }

  /** Only a DELETE of a later version makes room for an earlier one. */
  @Override
  public void wrote(String name, Way way, @Nullable Item before, @Nullable Item after) {
    String run = requireNonNull(cloud.scheduler.worker().task()).run();
    Watched load = loads.get(run);
    if (load == null || target.versionAttribute() == null || before == null || after == null) {
      return;
    }
    cloud.verdict.require(
        Model.version(after) > Model.version(before)
            || load.records.stream()
                .anyMatch(
                    record ->
                        record.operation() == Operation.DELETE
                            && Items.idOf(record.item()).equals(Items.idOf(before))
                            && Model.version(record.item()) > Model.version(before)),
        () -> "run " + run + " replaces " + before + " with the older " + after);
  }

  @Override
  public void dropping(String name) {
    String run = requireNonNull(cloud.scheduler.worker().task()).run();
    Watched load = requireNonNull(loads.get(run));
    cloud.verdict.require(++load.drops == 1, () -> "run " + run + " drops the table twice");
    cloud.verdict.require(
        target.tableHandling() == TableHandling.DROP_AND_CREATE && tableId().equals(load.tableId),
        () -> "run " + run + " drops a table that is not its to drop");
    requireSafety(run, load, table.items());
  }

  private void requireSafety(String run, Watched load, List<Item> doomed) {
    cloud.verdict.require(
        load.records.stream().allMatch(record -> record.item().get(Items.ID) != null),
        () -> "run " + run + " replaces items with invalid input");
    String folder =
        requireNonNull(cloud.scheduler.worker().task()).owner() + "/backups/" + run + "/";
    Optional<Manifest> backup = Manifest.find(cloud.bucket, folder + Manifest.FILE);
    cloud.verdict.require(
        backup.isPresent(), () -> "run " + run + " replaces items before it has saved them");
    backup.ifPresent(
        manifest ->
            cloud.verdict.compare(
                "the backup of " + run,
                leftAlone(doomed, load),
                leftAlone(ManifestFiles.items(cloud, folder, manifest), load),
                Items::idOf));
  }

  @Override
  public void deleted(String path) {
    cloud.verdict.require(
        !path.contains("/backups/") && !path.contains("/rejects/"), () -> path + " is deleted");
  }

  @Override
  public void stored(String path) {
    if (!path.startsWith("_state/" + Scene.DATASET + "/") && path.contains("/outcome-")) {
      RunReport report = cloud.bucket.readJson(path, RunReport.class).orElseThrow();
      if (report.status() == RunStatus.SUCCEEDED && !undos.contains(report.run())) {
        checkSuccess(report, requireNonNull(loads.get(report.run())));
      }
    }
  }

  private void checkSuccess(RunReport report, Watched load) {
    Model model =
        new Model(
            target.tableHandling().replacesItems() ? List.of() : load.before,
            target.versionAttribute() != null,
            target.lock().names());
    load.records.forEach(model::apply);
    boolean truncates = target.tableHandling() == TableHandling.TRUNCATE_EXISTING;
    model.keepNewer(truncates ? load.before : List.of());
    Set<String> touched = application.keysSince(load.applicationWrites);
    // Any write of the application's can change which item a record matches.
    boolean predictable = touched.isEmpty() || target.matchColumns().isEmpty();
    if (predictable) {
      List<Item> after = load.replaced != null ? load.replaced : table.items();
      cloud.verdict.compare(
          "the table after " + report.run(),
          Items.apartFromLock(leftAlone(model.items(), load), target),
          Items.apartFromLock(leftAlone(after, load), target),
          Items::idOf);
    }
    Set<String> foreseen =
        load.records.stream()
            .filter(record -> !touched.contains(Items.idOf(record.item())))
            .map(Model::label)
            .collect(Collectors.toSet());
    int rejects =
        Rejects.check(
            cloud,
            report.name() + "/rejects/" + report.run() + "/",
            model.rejects(),
            label -> !predictable || (!touched.isEmpty() && !foreseen.contains(label)),
            cloud.faults.total() > 0);
    Set<String> kept = model.items().stream().map(Items::idOf).collect(Collectors.toSet());
    long surplus =
        target.tableHandling().replacesItems()
            ? leftAlone(load.before, load).stream()
                .filter(item -> !kept.contains(Items.idOf(item)))
                .count()
            : 0;
    Counts counts = report.counts();
    long accounted =
        counts.written()
            + counts.deleted()
            + counts.unchanged()
            + counts.rejected()
            + counts.duplicates();
    cloud.verdict.require(
        counts.read() == load.records.size()
            && counts.rejected() == rejects
            && accounted >= counts.read() + surplus
            && accounted
                <= counts.read()
                    + surplus
                    + (target.tableHandling().replacesItems() ? touched.size() : 0),
        () ->
            "the report of "
                + report.run()
                + " is miscounted: "
                + counts
                + ", for "
                + load.records.size()
                + " records, "
                + rejects
                + " rejects and "
                + surplus
                + " surplus items");
  }

  /** Those of some items that the application has not written since a load began. */
  private List<Item> leftAlone(Collection<Item> items, Watched load) {
    Set<String> touched = application.keysSince(load.applicationWrites);
    return items.stream().filter(item -> !touched.contains(Items.idOf(item))).toList();
  }

  /** None, if an earlier run's drop is still under way. */
  private List<Item> lastingItems() {
    return table
            .describe()
            .filter(state -> state.status() != TableState.Status.DELETING)
            .isPresent()
        ? table.items()
        : List.of();
  }

  private String tableId() {
    return table.describe().map(TableState::id).orElse("");
  }
}
