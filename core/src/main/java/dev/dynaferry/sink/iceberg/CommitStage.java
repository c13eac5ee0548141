package dev.dynaferry.sink.iceberg;

import dev.dynaferry.engine.RunView;
import dev.dynaferry.engine.Stage;
import dev.dynaferry.engine.Step;
import dev.dynaferry.format.Manifest;
import dev.dynaferry.report.Report;
import dev.dynaferry.sink.snapshot.IcebergMark;
import dev.dynaferry.sink.snapshot.SnapshotFolder;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Brings the Iceberg tables up to {@code latest.json}. It goes back from there to the last snapshot
 * that they have, and commits all since. So the run's own snapshot, one whose commit was lost, and
 * those from before the dataset had Iceberg tables are all one case.
 */
public record CommitStage(IcebergFolder tables) implements Stage<CommitStage.Task> {
  /**
   * A metadata file lists all of a table's commits, so a long history is not written once for each.
   */
  private static final int COMMITS_AT_ONCE = 16;

  /**
   * What is left to do.
   *
   * @param earlier the run to look at next, on the way back; null once that has ended
   * @param pending the runs to commit, oldest first
   */
  record Task(@Nullable String earlier, List<String> pending) {}

  @Override
  public boolean writes() {
    return true;
  }

  @Override
  public List<Task> plan(RunView view) {
    return tables.snapshots().latest().map(latest -> new Task(latest.run(), List.of())).stream()
        .toList();
  }

  @Override
  public Next<Task> step(Task task, Step step) {
    SnapshotFolder snapshots = tables.snapshots();
    long committed = IcebergMark.read(snapshots).map(IcebergMark::sequence).orElse(0L);
    List<String> pending = new ArrayList<>(task.pending());
    for (String earlier = task.earlier(); earlier != null; ) {
      Manifest manifest =
          snapshots
              .ownManifestOf(earlier)
              .filter(found -> found.sequence() > committed && IcebergFolder.takes(found))
              .orElse(null);
      if (manifest == null) {
        break;
      }
      pending.add(0, earlier);
      earlier = manifest.sequence() > committed + 1 ? manifest.previous() : null;
      if (step.timeIsUp()) {
        return unfinished(new Task(earlier, pending));
      }
    }
    while (!pending.isEmpty()) {
      List<String> some = pending.subList(0, Math.min(COMMITS_AT_ONCE, pending.size()));
      List<Manifest> manifests =
          some.stream().flatMap(run -> snapshots.ownManifestOf(run).stream()).toList();
      if (!manifests.isEmpty()) {
        tables.commit(manifests, step.view().host());
      }
      some.clear();
      if (step.timeIsUp()) {
        return unfinished(new Task(null, pending));
      }
    }
    snapshots.latest().ifPresent(latest -> tables.show(latest, step.view().host()));
    step.report(Report.ICEBERG, tables.location());
    return finished(new Task(null, List.of()));
  }
}
