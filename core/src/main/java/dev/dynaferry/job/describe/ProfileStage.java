package dev.dynaferry.job.describe;

import dev.dynaferry.engine.RunView;
import dev.dynaferry.engine.Stage;
import dev.dynaferry.engine.StageResult;
import dev.dynaferry.engine.Step;
import dev.dynaferry.source.table.Segments;
import dev.dynaferry.source.table.TableSource;
import java.util.List;

/**
 * Goes on with a scan from where its sample has ended. A task's state only shows that it advances.
 *
 * @param shares one for each task, or none to leave it at the sample
 */
record ProfileStage(TableSource source, List<Share> shares, StageResult<Lens> lens)
    implements Stage<Segments> {
  @Override
  public boolean scans() {
    return true;
  }

  @Override
  public List<Segments> plan(RunView run) {
    return shares.stream().map(Share::left).toList();
  }

  @Override
  public Next<Segments> step(Segments stored, Step step) {
    return shares.get(step.task()).readOn(source, lens.of(step.view()), step);
  }
}
