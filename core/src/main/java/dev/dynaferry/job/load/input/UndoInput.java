package dev.dynaferry.job.load.input;

import com.fasterxml.jackson.annotation.JsonTypeName;
import dev.dynaferry.plan.LineRules;
import dev.dynaferry.plan.stored.UndoConnector;
import dev.dynaferry.report.Action;
import dev.dynaferry.source.Connector;
import dev.dynaferry.source.file.FileConnector;
import dev.dynaferry.source.file.InputFiles;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The stored plan of one of the target's runs, backwards.
 *
 * @param leftovers set if only those lines are to be applied that an earlier undo has left
 * @param endsInDoubt see {@link UndoConnector}
 */
@JsonTypeName("undo")
public record UndoInput(
    String run,
    @Nullable Leftovers leftovers,
    boolean force,
    boolean takesDoubts,
    boolean endsInDoubt)
    implements LoadInput {
  /** An earlier undo, and its rejects. */
  public record Leftovers(String undo, InputFiles rejects) {}

  @Override
  public Content content() {
    return Content.PLAN_LINES;
  }

  @Override
  public Action command() {
    return Action.UNDO;
  }

  @Override
  public Connector connector(Reading reading) {
    return leftovers == null
        ? new UndoConnector(reading.target().name(), run, endsInDoubt)
        : new FileConnector(leftovers.rejects(), reading.stores());
  }

  @Override
  public Optional<String> undoneRun() {
    return Optional.of(run);
  }

  @Override
  public LineRules lineRules() {
    return new LineRules(force, takesDoubts, true, false);
  }
}
