package dev.dynaferry.sandbox.simulation.scene;

import dev.dynaferry.engine.run.Run;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.engine.run.RunRequest;
import dev.dynaferry.sandbox.simulation.cloud.Checker;
import dev.dynaferry.sandbox.simulation.cloud.Cloud;
import dev.dynaferry.sandbox.simulation.cloud.Items;
import dev.dynaferry.sandbox.simulation.cloud.SimulatedStack;
import dev.dynaferry.sandbox.simulation.cloud.Worker;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;

/** Checks that runs take turns, that they fail only for a fault's sake, and what is logged. */
public final class RunChecker implements Checker {
  /** What an outcome's error says when a fault, or the scenario, is its cause. */
  private static final Pattern EXPLAINED =
      Pattern.compile(
          "failed on every try|access is denied|someone else|a later run has started|was still active|tolerates none|never announced|every record|was deleted during the run|created again since the plan was made|table Replica: it does not exist|has not created the table|Its migrate ended before|began to change this table, and did not finish|Cannot follow table Orders: the (table has another stream|stream keeps)");

  /** An exception in the log that is neither a Failure nor one that the simulation threw. */
  private static final Pattern STRAY_EXCEPTION =
      Pattern.compile("\"error\":\"(java|com|org)\\.[^\"]*");

  private final Cloud cloud;
  private final Map<String, Worker.Task> active = new HashMap<>();
  private final Map<String, String> lanes = new HashMap<>();

  public RunChecker(Cloud cloud) {
    this.cloud = cloud;
  }

  @Override
  public void reaching(String table) {
    noteActivity();
  }

  private void noteActivity() {
    Worker.Task task = cloud.scheduler.worker().task();
    if (task != null && !isOver(task)) {
      Worker.Task last = active.put(laneOf(task), task);
      cloud.verdict.require(
          last == null || last.run().equals(task.run()) || isOver(last),
          () -> "two runs are active: " + last + " and " + task);
    }
  }

  @Override
  public void writing(String table) {
    requireTurnToChange("writes to " + table);
  }

  @Override
  public void consumed(String table, boolean scan, double units) {
    if (scan) {
      requireTurn("scans " + table);
    }
  }

  @Override
  public void dropping(String table) {
    requireTurnToChange("drops " + table);
  }

  @Override
  public void sending(String queue) {
    if (queue.endsWith(SimulatedStack.records(""))) {
      requireTurnToChange("sends records");
    }
  }

  @Override
  public void stored(String path) {
    if (path.contains("/working/")) {
      noteActivity(); // Its run may be cancelled before it first reaches a table.
    } else if (path.endsWith("/latest.json")) {
      requireTurnToChange("publishes");
    } else if (path.contains("/outcome-")) {
      String error = cloud.bucket.readJson(path, RunReport.class).orElseThrow().error();
      cloud.verdict.require(
          error == null
              || error.contains("--accept undone")
              || (EXPLAINED.matcher(error).find()
                  && (cloud.faults.total() > 0
                      || error.contains("tolerates none")
                      || error.contains("every record"))),
          () -> "a run fails for no fault's sake: " + error);
    }
  }

  @Override
  public void finish() {
    String published = cloud.logged() + String.join("\n", cloud.events);
    if (published.contains(Items.MARKER)) {
      published
          .lines()
          .forEach(
              line ->
                  cloud.verdict.require(
                      !line.contains(Items.MARKER),
                      () -> "an item's contents are logged: " + line));
    }
    STRAY_EXCEPTION
        .matcher(published)
        .results()
        .forEach(found -> cloud.verdict.require(false, () -> "a function threw " + found.group()));
  }

  private void requireTurnToChange(String deed) {
    Worker.Task task = cloud.scheduler.worker().task();
    cloud.verdict.require(task == null || !isPreview(task), () -> "a preview " + deed);
    requireTurn(deed);
  }

  /** Previews change nothing, so they take turns only with each other. */
  private String laneOf(Worker.Task task) {
    return isPreview(task) ? RunRequest.PREVIEW_LANE : Operator.laneOf(task.owner());
  }

  private boolean isPreview(Worker.Task task) {
    return lanes
        .computeIfAbsent(
            task.runPath(), path -> cloud.bucket.readJson(path, Run.class).orElseThrow().lane())
        .equals(RunRequest.PREVIEW_LANE);
  }

  private void requireTurn(String deed) {
    noteActivity();
    Worker.Task task = cloud.scheduler.worker().task();
    Worker.Task last = task == null ? null : active.get(laneOf(task));
    if (task != null && last != null) {
      cloud.verdict.require(
          last.run().equals(task.run()),
          () -> "run " + task.run() + " " + deed + " after run " + last.run() + " began");
    }
  }

  private boolean isOver(Worker.Task task) {
    return cloud.bucket.stat(task.outcomePath()).isPresent();
  }
}
