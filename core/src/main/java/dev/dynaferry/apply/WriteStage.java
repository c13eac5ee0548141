package dev.dynaferry.apply;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Host;
import dev.dynaferry.base.Json;
import dev.dynaferry.engine.RunView;
import dev.dynaferry.engine.Stage;
import dev.dynaferry.engine.StageResult;
import dev.dynaferry.engine.Step;
import dev.dynaferry.engine.Tuning;
import dev.dynaferry.engine.run.Counts;
import dev.dynaferry.engine.run.Run;
import dev.dynaferry.engine.run.RunPaths;
import dev.dynaferry.engine.run.Tally;
import dev.dynaferry.engine.sort.SortEntry;
import dev.dynaferry.engine.sort.SortedSequence;
import dev.dynaferry.item.PlanLine;
import dev.dynaferry.plan.KeepRejectsStage;
import dev.dynaferry.plan.KeyPlanner;
import dev.dynaferry.plan.KeyRules;
import dev.dynaferry.plan.PlanFiles;
import dev.dynaferry.plan.PlanSummary;
import dev.dynaferry.plan.PlanTally;
import dev.dynaferry.plan.PlannedKey;
import dev.dynaferry.plan.RangeSlice;
import dev.dynaferry.sink.table.RejectLog;
import dev.dynaferry.store.FileStore;
import dev.dynaferry.store.StorageLayout;
import dev.dynaferry.table.Table;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Applies a plan, each task a hash range and a window at a time. A task's windows are the same on
 * every try, so a retry passes over those that are finished, and finds the lines and rejects of the
 * one that it repeats.
 *
 * @param surplus whether to remove the items that the input lacks, or else to make all other
 *     changes
 * @param expected how many writes that takes; 0 skips the stage
 */
public record WriteStage(
    Destination destination,
    StageResult<KeyRules> rules,
    StageResult<List<SortedSequence>> input,
    StageResult<List<SortedSequence>> storedItems,
    boolean surplus,
    StageResult<Long> expected)
    implements Stage<WriteStage.Task> {
  private static final int WINDOW_RECORDS = 1000;
  private static final int WINDOW_BYTES = 2 << 20;
  private static final int WINDOW_SECONDS = 5;

  /** A worker that would get less than this many units a second is not worth having. */
  private static final double SMALLEST_SHARE = Table.MAX_BATCH_ITEMS;

  /**
   * A range's progress.
   *
   * @param expected how many writes the whole stage has, for showing its progress
   * @param window the number of its next window
   * @param repeated whether an earlier try may have got further than this
   * @param found what the plan of its finished windows came to
   */
  record Task(
      long expected,
      RangeSlice slice,
      long window,
      WriteWindows.Size size,
      boolean repeated,
      PlanSummary found) {
    Task after(SortEntry end, PlanSummary more) {
      return new Task(
          expected, slice.resumedAfter(end), window + 1, size, repeated, found.plus(more));
    }

    Task withRepeated(boolean value) {
      return new Task(expected, slice, window, size, value, found);
    }
  }

  /** What the plan came to, for a job that has not worked it out before. */
  public PlanSummary summary(RunView view) {
    return view.results(this).stream().map(Task::found).reduce(PlanSummary.NONE, PlanSummary::plus);
  }

  @Override
  public boolean writes() {
    return true;
  }

  @Override
  public List<Task> plan(RunView view) {
    long writes = expected.of(view);
    if (writes == 0) {
      return List.of();
    }
    List<SortedSequence> records = input.of(view);
    List<SortedSequence> stored = storedItems.of(view);
    Tuning tuning = view.tuning();
    long bytes = SortedSequence.rawBytes(records) + SortedSequence.rawBytes(stored);
    long toKeepBusy =
        Math.min(
            tuning.concurrency(),
            Math.max(SortedSequence.entries(records), SortedSequence.entries(stored))
                / WINDOW_RECORDS);
    double budget = destination.budget(destination.prepared().of(view));
    int tasks =
        (int)
            Math.max(
                1,
                Math.min(
                    (double) Math.max(tuning.tasksFor(bytes), toKeepBusy),
                    budget / SMALLEST_SHARE));
    double units = budget / Math.min(tasks, tuning.concurrency()) * WINDOW_SECONDS;
    WriteWindows.Size size =
        new WriteWindows.Size(
            (int) Math.max(1, Math.min(WINDOW_RECORDS, units)),
            (long) Math.min((double) Math.min(WINDOW_BYTES, tuning.fileBytes()), units * 1024));
    return RangeSlice.plan(records, stored, Math.min(tasks, Tuning.MAX_TASKS)).stream()
        .map(slice -> new Task(writes, slice, 0, size, false, PlanSummary.NONE))
        .toList();
  }

  @Override
  public Next<Task> step(Task task, Step step) {
    RunView view = step.view();
    PreparedTable prepared = destination.prepared().of(view);
    prepared.checkStillThere(destination.table(), false);
    step.beforeChange();
    step.expect(task.expected());
    KeyRules planRules = rules.of(view);
    KeyPlanner planner = new KeyPlanner(task.slice(), planRules, view);

    WriteWindows windows =
        new WriteWindows(
            task.size(),
            planner::isFinished,
            key ->
                (key.line() != null || !planRules.readsItems())
                    && surplus == (key.origin() == PlannedKey.Origin.SURPLUS));
    WindowWriter writer = destination.writer(planRules, prepared, step);
    Predicate<PlanLine> stored = destination.storedLines(prepared);

    Task done = task.withRepeated(task.repeated() || step.isRepeat());
    while (!windows.isFinished()) {
      // A plan that can have rejects has had a stage of its own, which has stored them.
      PlanTally found = new PlanTally(planRules, false, 0, reject -> {});
      WriteWindows.Window window = windows.next(() -> found.add(planner.next(found)));
      if (!window.keys().isEmpty()) {
        String name =
            "%s-%s/%s"
                .formatted(
                    step.stage(), RunPaths.padded(step.task()), RunPaths.padded(done.window()));
        Optional<Tally> finished =
            done.repeated()
                ? view.store().readJson(view.stagedPath(name), Tally.class)
                : Optional.empty();
        if (finished.isPresent()) {
          add(finished.get(), step);
        } else {
          Outcome attempt = write(window.keys(), name, done.repeated(), writer, prepared, step);
          Failure failure = attempt.failure();
          if (failure != null && failure.kind().isRetryable() && done.window() > task.window()) {
            // The earlier windows get their checkpoint, and the next step repeats this one.
            step.count(Counts.NONE.withUnitsOf(attempt.tally().counts()));
            return unfinished(done.withRepeated(true));
          }
          add(attempt.tally(), step); // If the run ends here, these count too.
          if (failure != null) {
            throw failure;
          }
          // Plain records that are in no stored plan are simply sent again.
          if (window.keys().stream()
              .anyMatch(
                  writer
                      .unguarded()
                      .negate()
                      .or(key -> key.line() != null && stored.test(key.line())))) {
            view.store().put(view.stagedPath(name), Json.bytes(attempt.tally()));
            done = done.withRepeated(false);
          }
        }
      }
      done = done.after(window.end(), found.summary());
      if (step.timeIsUp()) {
        break;
      }
    }
    if (windows.isFinished()) {
      prepared.checkStillThere(destination.table(), true);
    }
    return new Next<>(done, windows.isFinished());
  }

  /** What a window has to report, and why it is not finished, if it is not. */
  private record Outcome(Tally tally, @Nullable Failure failure) {}

  private Outcome write(
      List<PlannedKey> keys,
      String name,
      boolean repeated,
      WindowWriter writer,
      PreparedTable prepared,
      Step step) {
    FileStore store = step.view().store();
    Run run = step.view().run();
    Host host = step.view().host();
    String planFolder = new StorageLayout(run.owner()).plan(run.id());
    WindowPlan plan =
        new WindowPlan(
            store, planFolder + name + PlanFiles.EXTENSION, destination.storedLines(prepared));
    RejectLog rejects =
        new RejectLog(
            store, KeepRejectsStage.folder(run) + "/" + name.replace('/', '-') + "-", host);
    WindowWriter.Result result = writer.write(keys, plan, rejects, repeated);
    for (Runnable pause = Table.POLLING.pauses(host);
        mayBeTooEarly(result.failure(), prepared) && !step.timeIsUp(); ) {
      pause.run();
      prepared.checkStillThere(destination.table(), false);
      result = writer.write(keys, plan, rejects, true);
    }
    Map<String, JsonNode> paths = new TreeMap<>();
    if (plan.hasLines()) {
      paths.put("plan", Json.tree(store.locate(planFolder)));
    }
    if (result.counts().rejected() > 0) {
      paths.put("rejects", Json.tree(store.locate(KeepRejectsStage.folder(run))));
    }
    return new Outcome(new Tally(result.counts(), paths), result.failure());
  }

  /** Writes can still miss a new table that DescribeTable already calls ACTIVE. */
  private static boolean mayBeTooEarly(@Nullable Failure failure, PreparedTable table) {
    return failure != null && failure.kind() == Failure.Kind.MISSING && table.created();
  }

  private static void add(Tally tally, Step step) {
    Counts counts = tally.counts();
    step.add(tally);
    step.progress(
        counts.written()
            + counts.deleted()
            + counts.unchanged()
            + counts.rejected()
            + counts.duplicates());
  }
}
