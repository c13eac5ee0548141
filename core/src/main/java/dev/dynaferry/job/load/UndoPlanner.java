package dev.dynaferry.job.load;

import dev.dynaferry.base.Failure;
import dev.dynaferry.config.TableHandling;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.engine.run.Run;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.engine.run.RunStatus;
import dev.dynaferry.store.FileStore;
import dev.dynaferry.store.StorageLayout;
import dev.dynaferry.store.Stores;
import dev.dynaferry.table.Tables;

/** Plans the load that takes a run's changes back. */
public final class UndoPlanner {
  private UndoPlanner() {}

  /**
   * A load of the run's stored plan, backwards. Where no plan covers what the run did, as after a
   * drop, it is a load of its backup.
   *
   * @param store where the run keeps its state
   */
  public static LoadSpec plan(
      Run run, RunReport report, FileStore store, boolean force, Tables tables, Stores stores) {
    LoadSpec was = run.specAs(LoadSpec.class);
    TargetConfig target = was.target();
    if (!report.status().isOver()) {
      throw refusal(run, "it is still " + report.status().label() + ". Wait for it, or cancel it");
    }
    if (was.mode() != LoadSpec.Mode.WRITE
        || (report.status() != RunStatus.SUCCEEDED && !report.mayHaveChanged())) {
      throw refusal(run, "it changed nothing");
    }
    boolean planned = target.undo() && target.tableHandling() != TableHandling.DROP_AND_CREATE;
    if (!planned && report.detail("backup").isPresent()) {
      return RestorePlanner.plan(run, store, false, tables, stores);
    }
    if (!store.list(new StorageLayout(run.owner()).plan(run.id()), "", 1).isEmpty()) {
      return LoadSpec.ofNothing(target.forWholeItems())
          .withMaxReadUnits(was.maxReadUnits())
          .withReplay(new LoadSpec.Replay(run.id(), force));
    }
    String otherwise =
        report.isStopped() ? ". `cancel` settles the run, and leaves the table as it is" : "";
    if (report.detail("table").isPresent()) {
      throw refusal(
          run,
          "it created table " + target.table() + ", which is left to you to delete" + otherwise);
    }
    if (!target.undo()) {
      throw refusal(
          run,
          "it stored no plan, since it ran with --no-undo or under an earlier release" + otherwise);
    }
    throw refusal(
        run,
        (report.counts().written() + report.counts().deleted() > 0
                ? "its plan is gone"
                : "it changed no item")
            + otherwise);
  }

  private static Failure refusal(Run run, String reason) {
    return Failure.badInput("Cannot undo run %s: %s", run.id(), reason);
  }
}
