package dev.dynaferry.engine;

import java.util.List;

/** Lets a run pass once something outside it has happened. It is skipped if that is so already. */
public record WaitStage(StageResult<Boolean> hasHappened) implements Stage<Boolean> {

  @Override
  public List<Boolean> plan(RunView run) {
    return isWaiting(run) ? List.of(true) : List.of();
  }

  @Override
  public boolean isWaiting(RunView run) {
    return !hasHappened.of(run);
  }

  @Override
  public Next<Boolean> step(Boolean state, Step step) {
    return finished(state);
  }
}
