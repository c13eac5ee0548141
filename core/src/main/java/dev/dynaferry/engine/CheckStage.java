package dev.dynaferry.engine;

import dev.dynaferry.engine.run.Tally;
import java.util.List;

/** A stage that only looks at earlier results: it may fail the run, or add to its report. */
public record CheckStage(StageResult<Tally> findings) implements Stage<Tally> {

  @Override
  public List<Tally> plan(RunView run) {
    Tally found = findings.of(run);
    return found.equals(Tally.NONE) ? List.of() : List.of(found);
  }

  @Override
  public Next<Tally> step(Tally found, Step step) {
    step.add(found);
    return finished(found);
  }
}
