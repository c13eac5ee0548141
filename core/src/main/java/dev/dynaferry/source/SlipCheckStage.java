package dev.dynaferry.source;

import dev.dynaferry.engine.RunView;
import dev.dynaferry.engine.Stage;
import dev.dynaferry.engine.StageResult;
import dev.dynaferry.engine.Step;
import dev.dynaferry.transform.SlipSearch;
import dev.dynaferry.transform.Slips;
import java.util.List;
import java.util.function.BiFunction;

/**
 * Judges the slips of a transform whose records have been read. A read of a few keys shows too few
 * items to tell a slip by, so a name or a type that is in doubt is also sought in their neighbours.
 *
 * @param judge gives the warnings, or fails the run
 */
record SlipCheckStage(
    Source<?> source,
    StageResult<RecordTransform> transforms,
    StageResult<SlipSearch.Findings> findings,
    BiFunction<Slips, RunView, List<String>> judge)
    implements Stage<Boolean> {
  @Override
  public List<Boolean> plan(RunView run) {
    SlipSearch search = transforms.of(run).search(findings.of(run));
    return needsNeighbours(search, run) || !judge.apply(search.slips(), run).isEmpty()
        ? List.of(true)
        : List.of();
  }

  @Override
  public Next<Boolean> step(Boolean task, Step step) {
    RunView run = step.view();
    SlipSearch search = transforms.of(run).search(findings.of(run));
    if (needsNeighbours(search, run)) {
      RecordTransform transform = transforms.of(run);
      source
          .neighbours(run)
          .orElseThrow()
          .sample(step, item -> transform.noteNeighbour(item, search));
    }
    step.warn(judge.apply(search.slips(), run));
    return finished(task);
  }

  private boolean needsNeighbours(SlipSearch search, RunView run) {
    Slips slips = search.slips();
    return search.findings().names().any()
        && !(slips.names().isEmpty() && slips.types().isEmpty())
        && source.neighbours(run).isPresent();
  }
}
