package dev.dynaferry.source;

import dev.dynaferry.engine.RunView;
import dev.dynaferry.engine.Stage;
import dev.dynaferry.engine.Step;
import java.util.List;

/** The input of a job that reads nothing but the table that it changes. */
public enum NoRecords implements Connector.Direct<Void> {
  INSTANCE;

  @Override
  public List<Void> split(RunView run) {
    return List.of();
  }

  @Override
  public Stage.Next<Void> read(Void cursor, Step step, Source.Reader receiver) {
    throw new IllegalStateException("No task has a share of no records");
  }
}
