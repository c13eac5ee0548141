package dev.dynaferry.job.load.input;

import com.fasterxml.jackson.annotation.JsonTypeName;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.plan.LineRules;
import dev.dynaferry.report.Action;
import dev.dynaferry.source.Connector;
import dev.dynaferry.source.past.ChangeWindow;
import dev.dynaferry.source.past.PastChanges;
import dev.dynaferry.source.past.RewindConnector;
import java.util.Optional;

/** The table's own changes of some window, backwards. The target's transform chooses among them. */
@JsonTypeName("rewind")
public record RewindInput(ChangeWindow window, boolean force) implements LoadInput {

  @Override
  public Content content() {
    return Content.PLAN_LINES;
  }

  @Override
  public Action command() {
    return Action.REWIND;
  }

  @Override
  public Connector connector(Reading reading) {
    TargetConfig target = reading.target();
    return new RewindConnector(
        new PastChanges(
            reading.tables().open(target.connection(), target.table()),
            reading.stores(),
            window,
            target.transform()),
        target.lock(),
        target.accept());
  }

  @Override
  public LineRules lineRules() {
    return new LineRules(force, false, true, true);
  }

  @Override
  public Optional<String> nativeExportRoot() {
    return Optional.ofNullable(window.exportRoot());
  }

  /** One item that cannot be taken back must not keep all others as they are. */
  @Override
  public boolean goesOnPastInvalidRecords() {
    return true;
  }

  @Override
  public boolean mayFindNothing() {
    return true;
  }
}
