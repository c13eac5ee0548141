package dev.dynaferry.engine;

import dev.dynaferry.engine.budget.Pacer;
import dev.dynaferry.engine.run.Counts;
import dev.dynaferry.engine.run.Tally;
import dev.dynaferry.engine.run.TaskMessage;
import dev.dynaferry.report.ReportField;
import dev.dynaferry.table.TableWait;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;

/** One step of a task: its time, its share of the budget, and what it has to report. */
public final class Step {
  /** Kept back from the deadline to finish a call in flight, and to checkpoint. */
  private static final Duration RESERVE = Duration.ofSeconds(90);

  private final RunView view;

  private final TaskMessage.StepId id;
  private final int tasks;
  private final boolean repeat;
  private final boolean resumed;
  private final Instant stopAt;
  private final Instant giveUpAt;
  private final List<Pacer> pacers = new ArrayList<>();
  private final Runnable beforeChange;
  private Counts counts = Counts.NONE;
  private Tally details = Tally.NONE;
  private Tally provisional = Tally.NONE;

  Step(
      RunView view,
      TaskMessage.StepId id,
      int tasks,
      boolean repeat,
      boolean resumed,
      Instant deadline,
      Runnable beforeChange) {
    this.beforeChange = beforeChange;
    this.view = view;

    this.id = id;
    this.tasks = tasks;
    this.repeat = repeat;
    this.resumed = resumed;
    Instant now = view.host().now();
    Duration left = Duration.between(now, deadline);
    this.stopAt = now.plus(shorter(view.tuning().stepTime(), left.dividedBy(3)));
    this.giveUpAt = deadline.minus(shorter(RESERVE, left.dividedBy(4)));
  }

  private static Duration shorter(Duration a, Duration b) {
    return a.compareTo(b) < 0 ? a : b;
  }

  public RunView view() {
    return view;
  }

  public String stage() {
    return id.stage();
  }

  /** The task's number in its stage. */
  public int task() {
    return id.task();
  }

  /** Whether an earlier try at this step may have had effects. */
  public boolean isRepeat() {
    return repeat;
  }

  /** Whether the run has stood still, so that what it found earlier may be days old. */
  public boolean isResumed() {
    return resumed;
  }

  /** Whether the step should stop at the next point from which it can resume. */
  public boolean timeIsUp() {
    return view.host().isPausing() || !view.host().now().isBefore(stopAt);
  }

  /** Waits for a table until the step's time is up. */
  public TableWait tableWait() {
    return new TableWait(view.host(), this::timeIsUp);
  }

  /** Whether work that cannot be resumed must be given up. */
  public boolean isOverdue() {
    return !view.tuning().stepsCanOverrun() && view.host().now().isAfter(giveUpAt);
  }

  /**
   * Paces this step to its share of a budget, in units a second. The budget is split among the
   * workers that can still be busy, whose number only falls, so the shares never add up to more.
   */
  public Pacer pacer(double budget) {
    return pacer(budget, () -> false);
  }

  /** As {@link #pacer(double)}, for writes: none begins once the run is being paused. */
  public Pacer writePacer(double budget) {
    return pacer(budget, view.host()::isPausing);
  }

  private Pacer pacer(double budget, BooleanSupplier stopped) {
    int workers = 1;
    if (tasks > 1 && Double.isFinite(budget)) {
      int unfinished = tasks - view.finishedTasks(id.folder());
      workers = Math.max(1, Math.min(view.tuning().concurrency(), unfinished));
    }
    Pacer pacer = new Pacer(view.host(), budget / workers, giveUpAt, stopped);
    pacers.add(pacer);
    return pacer;
  }

  /**
   * Must come before a step changes a table, a queue or a snapshot. From then on, a failure of the
   * run no longer claims that nothing changed.
   */
  public void beforeChange() {
    beforeChange.run();
  }

  public void count(Counts more) {
    counts = counts.plus(more);
  }

  public void add(Tally more) {
    count(more.counts());
    details = details.plus(more.withCounts(Counts.NONE));
  }

  /**
   * Reports work that the task's next step will go over, and count, again. It shows in the run's
   * report only until then.
   */
  public void addProvisionally(Tally more) {
    provisional = provisional.plus(more);
  }

  /** Adds a detail to the run's report. */
  public <T> void report(ReportField<T> field, T value) {
    details = details.with(field, value);
  }

  /** Adds to the warnings of earlier steps. */
  public void warn(List<String> warnings) {
    details = details.warning(warnings);
  }

  /** Shows progress. Unlike counts, this is not stored. */
  public void progress(long records) {
    view.observer().progressed(view.run(), id.stage(), records);
  }

  /** Says how many records the whole stage is likely to handle, for showing its progress. */
  public void expect(long records) {
    view.observer().expected(view.run(), id.stage(), records);
  }

  /** Shows how far behind its source a follower is. */
  public void lag(Duration lag) {
    view.observer().lagging(view.run(), lag);
  }

  Tally provisional() {
    return provisional;
  }

  Tally tally() {
    return details.withCounts(counts);
  }

  /** Waits until all capacity used is paid for, so that the worker's next step starts even. */
  void settle() {
    pacers.forEach(Pacer::settle);
  }
}
