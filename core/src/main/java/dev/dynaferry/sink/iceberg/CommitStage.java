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
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Brings the Iceberg tables up to {@code latest.json}. It goes back from there to the last snapshot
 * that they have, and commits all since. So the run's own snapshot, one whose commit was lost, and
 * those from before the dataset had Iceberg tables are all one case. It steps over a snapshot of
 * another format. The way back ends at one that has been deleted, since only that named the one
 * before.
 */
public record CommitStage(IcebergFolder tables) implements Stage<CommitStage.Task> {
  /**
   * A metadata file lists all of a table's commits, so a long history is not written once for each.
   */
  private static final int SNAPSHOTS_AT_ONCE = 16;

  /** Each commit to each table stores up to three files, and no step ends within a batch. */
  private static final int COMMITS_AT_ONCE = 100;

  /** The columns, fields and files of a batch's manifests, which are all in memory. */
  private static final int ENTRIES_AT_ONCE = 10_000;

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
    long committed = IcebergMark.read(snapshots).sequence();
    List<String> pending = new ArrayList<>(task.pending());
    for (String earlier = task.earlier(); earlier != null; ) {
      Manifest manifest =
          snapshots
              .ownManifestOf(earlier)
              .filter(found -> found.sequence() > committed)
              .orElse(null);
      if (manifest == null) {
        break;
      }
      if (IcebergFolder.takes(manifest)) {
        pending.add(0, earlier);
      }
      earlier = manifest.sequence() > committed + 1 ? manifest.previous() : null;
      if (step.timeIsUp()) {
        return unfinished(new Task(earlier, pending));
      }
    }
    while (!pending.isEmpty()) {
      List<Manifest> manifests = takeBatch(pending);
      if (!manifests.isEmpty()) {
        tables.commit(manifests, step.view().host());
      }
      if (step.timeIsUp()) {
        return unfinished(new Task(null, pending));
      }
    }
    snapshots.latest().ifPresent(latest -> tables.show(latest, step.view().host()));
    step.report(Report.ICEBERG, tables.location());
    return finished(new Task(null, List.of()));
  }

  /** Removes runs from the front, until their manifests reach one of the limits. */
  private List<Manifest> takeBatch(List<String> pending) {
    List<Manifest> batch = new ArrayList<>();
    Set<String> names = tables.tables();
    int entries = 0;
    while (!pending.isEmpty()
        && batch.size() < SNAPSHOTS_AT_ONCE
        && batch.size() * names.size() < COMMITS_AT_ONCE
        && entries < ENTRIES_AT_ONCE) {
      Manifest manifest = tables.snapshots().ownManifestOf(pending.remove(0)).orElse(null);
      if (manifest != null) {
        batch.add(manifest);
        for (Manifest.Part table : manifest.tables()) {
          names.add(table.name());
          entries += table.schema().findValues("id").size() + table.files().size();
        }
      }
    }
    return batch;
  }
}
