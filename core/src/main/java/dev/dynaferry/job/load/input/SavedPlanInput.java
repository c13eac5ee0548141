package dev.dynaferry.job.load.input;

import com.fasterxml.jackson.annotation.JsonTypeName;
import dev.dynaferry.plan.LineRules;
import dev.dynaferry.report.Action;
import dev.dynaferry.source.file.InputFiles;
import java.util.function.UnaryOperator;

/** A plan in files, to be applied as it stands. */
@JsonTypeName("saved-plan")
public record SavedPlanInput(InputFiles files, boolean force, boolean takesDoubts)
    implements InputInFiles {
  @Override
  public Content content() {
    return Content.PLAN_LINES;
  }

  @Override
  public Action command() {
    return Action.APPLY;
  }

  @Override
  public LoadInput withFilesMoved(UnaryOperator<InputFiles> move) {
    return new SavedPlanInput(move.apply(files), force, takesDoubts);
  }

  @Override
  public LineRules lineRules() {
    return new LineRules(force, takesDoubts, false, false);
  }
}
