package dev.dynaferry.sandbox.simulation.scene;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.engine.run.Runs;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.Value;
import dev.dynaferry.job.load.LoadSpec;
import dev.dynaferry.report.RunStatus;
import dev.dynaferry.sandbox.simulation.cloud.Checker;
import dev.dynaferry.sandbox.simulation.cloud.Cloud;
import dev.dynaferry.sandbox.simulation.cloud.Items;
import dev.dynaferry.sandbox.simulation.cloud.Worker;
import dev.dynaferry.table.TableState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Checks that a load changes no value without a stored line that says so, and that its undo puts
 * each such value back or reports a conflict.
 */
final class PlanChecker implements Checker {
  /** What a write did to one attribute. The key's own stands for the item being there. */
  private record Edit(String id, String name, @Nullable Value before, @Nullable Value after) {
    boolean isIn(StoredPlan plan) {
      return plan.of(id)
          .anyMatch(
              line ->
                  Objects.equals(line.before().get(name), before)
                      && Objects.equals(line.after().get(name), after));
    }
  }

  /** An edit that only the reply to its write could tell of, and the mishaps up to then. */
  private record Surprise(Worker.Task task, Edit edit, int mishaps) {}

  private static final Item NO_ITEM = Item.of(Map.of());

  private final Cloud cloud;
  private final TargetConfig target;
  private final Application application;
  private final Map<String, List<Edit>> editsByRun = new HashMap<>();
  private final Map<String, Integer> applicationWritesAtStart = new HashMap<>();
  private final Set<String> creators = new HashSet<>();
  private final List<Surprise> surprises = new ArrayList<>();

  PlanChecker(Cloud cloud, TargetConfig target, Application application) {
    this.cloud = cloud;
    this.target = target;
    this.application = application;
  }

  @Override
  public void reaching(String table) {
    Worker.Task task = cloud.scheduler.worker().task();
    if (task != null && table.equals(target.table())) {
      applicationWritesAtStart.putIfAbsent(task.run(), application.writes());
      // DescribeTable can miss a table that is being created, which the run then takes for its own.
      if (task.stage().equals("prepare")
          && cloud
              .tables
              .table(table)
              .describe()
              .filter(state -> state.status() != TableState.Status.CREATING)
              .isEmpty()) {
        creators.add(task.run());
      }
    }
  }

  @Override
  public void wrote(String table, Way way, @Nullable Item before, @Nullable Item after) {
    Worker.Task task = requireNonNull(cloud.scheduler.worker().task());
    Item old = requireNonNullElse(before, NO_ITEM);
    Item now = requireNonNullElse(after, NO_ITEM);
    String id = Items.idOf(before == null ? now : old);
    StoredPlan plan = StoredPlan.of(cloud, task.owner(), task.run());
    String undone = spec(task.owner(), task.run()).input().undoneRun().orElse(null);

    if (creators.contains(task.run()) && (before == null || way == Way.BATCH)) {
      return;
    }
    if (way == Way.BATCH) {
      cloud.verdict.require(
          plan.of(id).anyMatch(line -> line.before().equals(NO_ITEM) && line.after().equals(after)),
          () ->
              "run " + task.run() + " writes " + id + " in a batch, which is no planned creation");
      if (before != null) {
        return; // A creation in a batch has no guard.
      }
    }
    for (String name : old.with(now).without(target.lock().names()).attributes().keySet()) {
      Edit edit = new Edit(id, name, old.get(name), now.get(name));
      if (!Objects.equals(edit.before(), edit.after())) {
        check(edit, way, plan, task);
        cloud.verdict.require(
            undone == null
                || (way == Way.WHOLE && !edit.isIn(plan))
                || StoredPlan.of(cloud, task.owner(), undone)
                    .of(id)
                    .anyMatch(
                        line -> !Objects.equals(line.before().get(name), line.after().get(name))),
            () ->
                "the undo of "
                    + undone
                    + " makes "
                    + edit
                    + ", in an attribute which that run left alone");
      }
    }
  }

  private void check(Edit edit, Way way, StoredPlan plan, Worker.Task task) {
    editsByRun.computeIfAbsent(task.run(), run -> new ArrayList<>()).add(edit);
    if (!edit.isIn(plan)) {
      boolean addedMeanwhile =
          way == Way.WHOLE
              && plan.of(edit.id())
                  .anyMatch(
                      line ->
                          !line.before().equals(NO_ITEM) && line.before().get(edit.name()) == null);
      cloud.verdict.require(
          addedMeanwhile, () -> "run " + task.run() + " makes " + edit + ", which is in no plan");
      surprises.add(new Surprise(task, edit, mishaps()));
    }
  }

  @Override
  public void stored(String path) {
    if (path.contains("/outcome-") && !path.startsWith("_state/" + Scene.DATASET + "/")) {
      RunReport report = cloud.bucket.readJson(path, RunReport.class).orElseThrow();
      String undone =
          report.status() == RunStatus.SUCCEEDED
              ? spec(report.name(), report.run()).input().undoneRun().orElse(null)
              : null;
      if (undone != null) {
        checkUndo(report, undone);
      }
    }
  }

  private void checkUndo(RunReport undo, String undone) {
    Set<String> open =
        new HashSet<>(
            application.keysSince(requireNonNull(applicationWritesAtStart.get(undo.run()))));
    surprises.stream()
        .filter(each -> each.task().run().equals(undone) && isLost(each))
        .forEach(each -> open.add(each.edit().id()));
    for (String line : Rejects.lines(cloud, undo.name() + "/rejects/" + undo.run() + "/")) {
      open.add(Rejects.keyOf(line));
    }
    Map<String, Item> table = new HashMap<>();
    cloud.tables.table(target.table()).items().forEach(item -> table.put(Items.idOf(item), item));
    Set<List<String>> seen = new HashSet<>();
    for (Edit edit : editsByRun.getOrDefault(undone, List.of())) {
      if (seen.add(List.of(edit.id(), edit.name())) && !open.contains(edit.id())) {
        Value now = table.getOrDefault(edit.id(), NO_ITEM).get(edit.name());
        cloud.verdict.require(
            Objects.equals(now, edit.before()),
            () ->
                "the undo of "
                    + undone
                    + " reports no conflict, and leaves "
                    + now
                    + " after "
                    + edit);
      }
    }
  }

  @Override
  public void finish() {
    for (Surprise surprise : surprises) {
      cloud.verdict.require(
          !isLost(surprise) || mishaps() > surprise.mishaps(),
          () -> surprise.edit() + " is in no plan, though nothing went wrong after it");
    }
    editsByRun.forEach(
        (run, edits) -> {
          StoredPlan plan =
              new StoredPlan(
                  Stream.of(Scene.TARGET, Scene.TWIN)
                      .flatMap(owner -> StoredPlan.of(cloud, owner, run).lines().stream())
                      .toList());
          edits.stream()
              .filter(
                  edit -> surprises.stream().noneMatch(surprise -> surprise.edit().equals(edit)))
              .forEach(
                  edit ->
                      cloud.verdict.require(
                          edit.isIn(plan), () -> "the plan of " + run + " has lost " + edit));
        });
  }

  private boolean isLost(Surprise surprise) {
    return !surprise
        .edit()
        .isIn(StoredPlan.of(cloud, surprise.task().owner(), surprise.task().run()));
  }

  /** The faults so far, other than the application's writes. */
  private int mishaps() {
    return cloud.faults.total() - application.writes();
  }

  private LoadSpec spec(String owner, String run) {
    return LoadSpec.of(new Runs(cloud.bucket, owner, cloud.scheduler).find(run).orElseThrow());
  }
}
