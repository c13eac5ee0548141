package dev.dynaferry.apply;

import dev.dynaferry.engine.RunView;
import dev.dynaferry.engine.Stage;
import dev.dynaferry.engine.StageResult;
import dev.dynaferry.engine.Step;
import dev.dynaferry.engine.Tuning;
import dev.dynaferry.engine.sort.RangeSlice;
import dev.dynaferry.engine.sort.SortEntry;
import dev.dynaferry.engine.sort.SortedSequence;
import dev.dynaferry.plan.KeyRules;
import dev.dynaferry.plan.PlanSummary;
import dev.dynaferry.plan.PlannedKey;
import dev.dynaferry.table.Table;
import java.util.List;

/**
 * Applies a plan, each task a hash range and a window at a time. A task's windows are the same on
 * every try, so a retry passes over those that are finished, and finds the lines and rejects of the
 * one that it repeats.
 *
 * @param portion which of its lines; one with none skips the stage
 * @param readsBack whether some of them will be read back, and so are held to the read budget too
 */
public record WriteStage(
    Destination destination,
    StageResult<KeyRules> rules,
    StageResult<List<SortedSequence>> input,
    StageResult<List<SortedSequence>> storedItems,
    StageResult<Portion> portion,
    StageResult<Boolean> readsBack)
    implements Stage<WriteStage.Task> {
  /** A worker that would get less than this many units a second is not worth having. */
  private static final double SMALLEST_SHARE = Table.MAX_BATCH_ITEMS;

  /**
   * A range's progress.
   *
   * @param surplus see {@link Portion}
   * @param expected how many writes the whole stage has, for showing its progress
   * @param window the number of its next window
   * @param repeated whether an earlier try may have got further than this
   * @param begun what is finished of the next window
   * @param found what the plan of its finished windows came to
   * @param unread those of them that have yet to be read back
   * @param quota what they have applied
   */
  record Task(
      boolean surplus,
      long expected,
      RangeSlice slice,
      long window,
      WriteWindows.Size size,
      boolean repeated,
      BegunWindow begun,
      PlanSummary found,
      List<ReadBack.Window> unread,
      Quota quota) {
    Task after(SortEntry end, PlanSummary more) {
      return new Task(
          surplus,
          expected,
          slice.resumedAfter(end),
          window + 1,
          size,
          repeated,
          BegunWindow.NONE,
          found.plus(more),
          unread,
          quota);
    }

    Task with(Quota used) {
      return inSameWindow(size, repeated, begun, unread, used);
    }

    Task withRepeated(boolean value) {
      return inSameWindow(size, value, begun, unread, quota);
    }

    Task stoppedIn(BegunWindow next) {
      return inSameWindow(size, true, next, unread, quota);
    }

    /** The state for a checkpoint. Windows that no try has reached can be cut anew. */
    Task atEndOfStep(WriteWindows.Size fitting, List<ReadBack.Window> windows) {
      return inSameWindow(repeated ? size : fitting, repeated, begun, windows, quota);
    }

    private Task inSameWindow(
        WriteWindows.Size cut,
        boolean again,
        BegunWindow done,
        List<ReadBack.Window> toRead,
        Quota used) {
      return new Task(surplus, expected, slice, window, cut, again, done, found, toRead, used);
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
    Portion lines = portion.of(view);
    if (lines.writes() == 0) {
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
                / WriteWindows.Size.MOST_RECORDS);
    PreparedTable table = destination.prepared().of(view);
    double budget =
        Math.min(
            destination.budget(table).most(),
            readsBack.of(view)
                ? destination.reads().unitsPerSecond(table.state())
                : Double.POSITIVE_INFINITY);
    Long canary = lines.canary();
    Quota quota = canary == null ? Quota.UNLIMITED : Quota.of(canary);
    long writes = Math.min(lines.writes(), quota.lines());
    // Tasks share no counter, so only one alone can stop at an exact number.
    int tasks =
        canary != null
            ? 1
            : (int)
                Math.max(
                    1,
                    Math.min(
                        (double) Math.max(tuning.tasksFor(bytes), toKeepBusy),
                        budget / SMALLEST_SHARE));
    WriteWindows.Size size =
        WriteWindows.Size.at(budget / Math.min(tasks, tuning.concurrency()), tuning);
    return RangeSlice.split(List.of(records, stored), Math.min(tasks, Tuning.MAX_TASKS)).stream()
        .flatMap(slice -> slice.beyond(lines.after()).stream())
        .map(
            slice ->
                new Task(
                    lines.surplus(),
                    writes,
                    slice,
                    0,
                    size,
                    false,
                    BegunWindow.NONE,
                    PlanSummary.NONE,
                    List.of(),
                    quota))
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
    return new WriteStep(destination, prepared, planRules, task, step)
        .take(
            key ->
                (key.line() != null || !planRules.readsItems())
                    && task.surplus() == (key.origin() == PlannedKey.Origin.SURPLUS));
  }
}
