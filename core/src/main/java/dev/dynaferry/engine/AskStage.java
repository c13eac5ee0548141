package dev.dynaferry.engine;

import dev.dynaferry.base.Backoff;
import dev.dynaferry.base.Failure;
import dev.dynaferry.engine.run.Findings;
import dev.dynaferry.engine.run.Question;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * Waits until a person agrees to what the run has found. The run keeps its turn meanwhile, and
 * fails if nobody answers within the stage's patience.
 *
 * @param findings what to show; empty if there is nothing to ask
 */
public record AskStage(StageResult<Optional<Findings>> findings) implements Stage<Findings> {
  private static final Backoff POLLING =
      new Backoff(Duration.ofMillis(100), 1.25, Duration.ofSeconds(1));

  public boolean wasAsked(RunView run) {
    return !run.results(this).isEmpty();
  }

  @Override
  public List<Findings> plan(RunView run) {
    return findings.of(run).stream().toList();
  }

  @Override
  public Next<Findings> step(Findings found, Step step) {
    RunView view = step.view();
    Question question = Question.of(view.store(), view.run(), view.round());
    question.ask(found);
    view.observer().asked(view.run());
    Runnable pause = POLLING.pauses(view.host());
    do {
      Optional<Boolean> agreed = question.answer();
      if (agreed.isPresent() && !agreed.get()) {
        throw Failure.badSetup("Stopped. Nothing was changed.");
      }
      if (agreed.isPresent()) {
        return finished(found);
      }
      pause.run();
    } while (!step.timeIsUp());
    return unfinished(found);
  }
}
