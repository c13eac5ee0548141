package dev.dynaferry.source.past;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Json;
import dev.dynaferry.engine.run.Run;
import dev.dynaferry.engine.run.RunPaths;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.engine.run.Runs;
import dev.dynaferry.store.FileInfo;
import dev.dynaferry.store.FileStore;
import dev.dynaferry.store.Stores;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * The files that DynamoDB has exported for the runs of one dataset or target. They hold unmasked
 * items, so they are kept only while their run can go on. A note in the owner's state leads to each
 * run's folder, which may be in any bucket.
 */
public record KeptExports(Runs runs, Stores stores) {
  /** An export cannot be stopped, so files may still come for this long after its run has ended. */
  private static final Duration LONGEST_EXPORT = Duration.ofDays(1);

  /** Must come before anything is written to a run's folder. */
  static void note(FileStore state, Run run, String folder) {
    state.put(notesOf(new RunPaths(run.owner())) + run.id(), Json.bytes(folder));
  }

  /**
   * Cancels a run. One that has exports yet to read loses them, and so is ended for good.
   *
   * @param forGood whether any other run is too
   */
  public RunReport cancel(Run run, boolean forGood) {
    RunReport outcome = runs.cancel(run, forGood || hasUnreadExports(run));
    deleteAbandoned();
    return outcome;
  }

  /** Not if their folder is out of reach, which must not keep a run from being cancelled. */
  private boolean hasUnreadExports(Run run) {
    RunReport report = runs.report(run);
    try {
      return state()
          .readJson(notes() + run.id(), String.class)
          .filter(
              folder ->
                  NativeExports.isWrittenIn(report.stage())
                      || !stores.open(folder).list("", "", 1).isEmpty())
          .isPresent();
    } catch (Failure e) {
      return false;
    }
  }

  /**
   * Deletes the files of runs that cannot be resumed. It fails no run: what is out of reach is left
   * to the next call, or to a prune.
   */
  public void deleteAbandoned() {
    ifInReach(
        () -> state().list(notes()).forEach(note -> ifInReach(() -> deleteIfAbandoned(note))));
  }

  private void deleteIfAbandoned(FileInfo note) {
    String id = note.path().substring(notes().length());
    Optional<Run> run = runs.find(id); // Empty once it is pruned.
    Optional<RunReport> report = run.map(runs::report);
    if (report
        .filter(last -> !last.status().isOver() || runs.canResume(run.orElseThrow(), last))
        .isPresent()) {
      return;
    }
    state()
        .readJson(note.path(), String.class)
        .filter(
            folder -> Runs.isId(id) && folder.contains("/" + id)) // A damaged note could name any.
        .ifPresent(folder -> stores.open(folder).deleteFolder(""));
    if (report.filter(this::mayGetMoreFiles).isEmpty()) {
      state().delete(List.of(note.path()));
    }
  }

  private boolean mayGetMoreFiles(RunReport ended) {
    return NativeExports.isWrittenIn(ended.stage())
        && requireNonNull(ended.finished())
            .plus(LONGEST_EXPORT)
            .isAfter(runs.journal().host().now());
  }

  private static void ifInReach(Runnable work) {
    try {
      work.run();
    } catch (Failure ignored) {
      // The note stays.
    }
  }

  private FileStore state() {
    return runs.journal().store();
  }

  private String notes() {
    return notesOf(runs.journal().paths());
  }

  private static String notesOf(RunPaths paths) {
    return paths.state("native-exports/");
  }
}
