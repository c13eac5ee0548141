package dev.dynaferry.job.load;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Host;
import dev.dynaferry.config.Stop;
import dev.dynaferry.config.TableHandling;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.engine.run.Run;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.engine.run.RunStatus;
import dev.dynaferry.engine.run.Runs;
import dev.dynaferry.source.file.Inputs;
import dev.dynaferry.store.FileStore;
import dev.dynaferry.store.StorageLayout;
import dev.dynaferry.store.Stores;
import dev.dynaferry.table.Tables;
import java.util.List;
import java.util.Map;

/**
 * Plans the load that takes a run's changes back.
 *
 * @param store where the run keeps its state
 */
public record UndoPlanner(FileStore store, Tables tables, Stores stores, Host host) {
  /**
   * What the user has asked for.
   *
   * @param flags those for {@code accept}, which add to the run's, and for {@code lock_attribute}
   */
  public record Request(boolean force, boolean takesDoubts, Map<String, List<String>> flags) {
    public static final Request PLAIN = new Request(false, false, Map.of());
  }

  /**
   * A load of the run's stored plan, backwards. After an undo that left some lines, it is a load of
   * those. Where no plan covers what the run did, as after a drop, it is a load of its backup.
   */
  public LoadSpec plan(Run run, Request request) {
    Runs runs = new Runs(store, run.owner(), host);
    RunReport report = runs.report(run);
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
      LoadSpec restore = RestorePlanner.plan(run, store, false, tables, stores);
      return restore
          .withTarget(restore.target().withSafeguards(request.flags()))
          .withRestore(
              new LoadSpec.Restore(requireNonNull(restore.restore()).settings(), false, run.id()));
    }
    StorageLayout layout = new StorageLayout(run.owner());
    if (hasFiles(layout.plan(run.id()))) {
      boolean whole = request.flags().getOrDefault("--accept", List.of()).contains(Stop.UNDONE);
      String earlier =
          new UndoHistory(run, runs)
              .standingUndo()
              .filter(
                  undo ->
                      !whole && undo.status() == RunStatus.SUCCEEDED && !UndoHistory.isWhole(undo))
              .map(RunReport::run)
              .filter(undo -> hasFiles(layout.rejects() + undo + "/"))
              .orElse(null);
      // The earlier undo has the run's safeguards, and any that it was given.
      TargetConfig inherited =
          earlier == null
              ? target
              : runs.find(earlier).orElseThrow().specAs(LoadSpec.class).target();
      TargetConfig own = inherited.forWholeItems().withSafeguards(request.flags());
      boolean endsInDoubt = report.isStopped() && run.incompatibility().isPresent();
      return LoadSpec.ofNothing(own)
          .withFiles(
              earlier == null
                  ? null
                  : Inputs.discover(List.of(store.locate(layout.rejects() + earlier)), stores))
          .withMaxReadUnits(was.maxReadUnits())
          .withReplay(
              new LoadSpec.Replay(
                  run.id(), earlier, request.force(), request.takesDoubts(), endsInDoubt));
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

  private boolean hasFiles(String folder) {
    return !store.list(folder, "", 1).isEmpty();
  }

  private static Failure refusal(Run run, String reason) {
    return Failure.badInput("Cannot undo run %s: %s", run.id(), reason);
  }
}
