package dev.dynaferry.cli.backend;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.SystemHost;
import dev.dynaferry.cli.console.CommandResult;
import dev.dynaferry.config.Pacing;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.engine.run.RunRequest;
import dev.dynaferry.engine.run.Runs;
import dev.dynaferry.job.JobSpec;
import dev.dynaferry.sink.snapshot.Catalog;
import dev.dynaferry.sink.snapshot.SnapshotFolder;
import dev.dynaferry.store.FileStore;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where runs happen. Those that start or resume one return when it has ended. */
public interface RunBackend {
  default CommandResult submit(JobSpec job) {
    return submit(job, StoredRun.newTrigger());
  }

  /** {@code trigger} is as in {@link RunRequest}. */
  CommandResult submit(JobSpec job, String trigger);

  /** Makes its root ready to hold the state of a target's runs. */
  default void prepareFor(TargetConfig target) {}

  /** Refuses a dataset or target whose files in its root are another stack's. */
  default void requireOwnFiles(String owner) {}

  /** Where its runs' state is, for someone on another machine. */
  String whereabouts();

  /** {@code unfollowed} is the user's word that no stack follows the run's dataset. */
  CommandResult resume(StoredRun run, Pacing pacing, boolean unfollowed);

  /** Has a run's workers stop, wherever they are, and returns when they have. */
  CommandResult pause(StoredRun run);

  CommandResult cancel(StoredRun run);

  /** The account or endpoint, and the Region, of a target's table. */
  String placeOf(TargetConfig target);

  /** The table's lane for a target's loads. */
  default String laneOf(TargetConfig target) {
    return RunRequest.tableLane(placeOf(target), target.table());
  }

  /**
   * Stops a command whose table an earlier run has left half changed, before it asks anything.
   *
   * @param toSettle the run that the command is there to settle, if any
   */
  default void requireNoUnfinishedRun(TargetConfig target, @Nullable String toSettle) {
    new Runs(root(), target.name(), SystemHost.INSTANCE)
        .unfinishedIn(laneOf(target))
        .filter(earlier -> !earlier.run().equals(toSettle))
        .filter(
            earlier ->
                StoredRun.find(root(), earlier.owner(), earlier.run())
                    .filter(run -> status(run).isStopped())
                    .isPresent())
        .ifPresent(
            earlier -> {
              throw earlier.refusal(flags());
            });
  }

  /** Waits until a run that goes on elsewhere has ended. */
  default CommandResult await(StoredRun run) {
    CommandResult result = status(run);
    for (; !result.isOver(); result = status(run)) {
      SystemHost.INSTANCE.sleep(Duration.ofMillis(500));
    }
    return result;
  }

  /** How a run stands now. */
  CommandResult status(StoredRun run);

  /** This backend, sure to reach the very table that a load wrote. */
  RunBackend returningTo(StoredRun load);

  AwsContext context();

  /** The root of rejects and backups, and by default of snapshots. */
  FileStore root();

  /** All stores that hold runs. */
  List<FileStore> stores();

  /** What a later command needs to come back here, starting with a space unless it is empty. */
  String flags();

  default StoredRun find(String id) {
    return StoredRun.find(stores(), id)
        .orElseThrow(
            () ->
                Failure.badInput(
                    "Cannot find run %s in %s. `dynaferry runs` lists the runs there; "
                        + "--work-dir and --stack look elsewhere",
                    id, root().locate("")));
  }

  /** The catalog that points to the tables of some snapshots, whoever has made those. */
  Catalog catalogOf(SnapshotFolder snapshots);
}
