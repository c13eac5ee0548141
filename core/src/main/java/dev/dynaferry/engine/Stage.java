package dev.dynaferry.engine;

import dev.dynaferry.engine.run.Counts;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;

/**
 * One stage of a run: a record of its inputs, which a job adds to its {@link StageList}.
 *
 * @param <T> a task's state, which is stored as JSON between steps. The last one is its result.
 */
public interface Stage<T> {
  /** A task's state after a step. */
  record Next<T>(T state, boolean finished) {}

  /**
   * The first state of each task, at most {@link Tuning#MAX_TASKS} of them; none skips the stage.
   * It must have no side effect, since several workers may plan at once.
   */
  List<T> plan(RunView run);

  /**
   * Advances a task until {@link Step#timeIsUp}. A step can be cut off anywhere and run again from
   * the same state, and only what the state names afterwards counts.
   */
  Next<T> step(T state, Step step);

  /**
   * Whether its next step must wait for something that takes minutes. No worker waits with it: the
   * run is set aside as a held one is, and this is asked again later.
   */
  default boolean isWaiting(RunView run) {
    return false;
  }

  /** Whether its steps change what a later run relies on, so that the later run must wait. */
  default boolean writes() {
    return false;
  }

  /** Whether its steps use a table's read budget, which a later run must not use meanwhile. */
  default boolean scans() {
    return false;
  }

  /** How long steps may leave a task's state as it was before the run fails. */
  default Duration patience() {
    return Duration.ofMinutes(15);
  }

  /**
   * The run's counts once this stage has finished, given their sum so far. A stage that reads
   * records a second time gives the newer count here, since a step can only add to a count.
   */
  default Counts recount(Counts sum, RunView run) {
    return sum;
  }

  /** The result of a stage that always has one task. */
  default StageResult<T> result() {
    return run -> run.results(this).get(0);
  }

  /** A part of each task's result, in the order of the plan; nothing if the stage was skipped. */
  default <U> StageResult<List<U>> gather(Function<T, List<U>> part) {
    return run -> run.results(this).stream().flatMap(task -> part.apply(task).stream()).toList();
  }

  default Next<T> finished(T result) {
    return new Next<>(result, true);
  }

  default Next<T> unfinished(T state) {
    return new Next<>(state, false);
  }
}
