package dev.dynaferry.source.file;

import dev.dynaferry.engine.RunView;
import dev.dynaferry.engine.Stage;
import dev.dynaferry.engine.StageResult;
import dev.dynaferry.engine.Step;
import dev.dynaferry.source.Connector;
import dev.dynaferry.source.Source;
import dev.dynaferry.source.file.tabular.ColumnTypes;
import dev.dynaferry.store.Stores;
import java.util.List;

/**
 * A table's items in files that an earlier stage of the run has found.
 *
 * @param addingCleanUp adds the stages that follow the reading
 */
public record LaterFiles(
    StageResult<InputFiles> files,
    Stores stores,
    StageResult<Connector.Context> context,
    Runnable addingCleanUp)
    implements Source<FileSource.Task> {

  private FileSource source(RunView run) {
    return new FileSource(files.of(run), stores, context, any -> ColumnTypes.NONE, false);
  }

  @Override
  public List<FileSource.Task> split(RunView run) {
    return source(run).split(run);
  }

  @Override
  public Stage.Next<FileSource.Task> read(FileSource.Task task, Step step, Source.Reader receiver) {
    return source(step.view()).read(task, step, receiver);
  }

  @Override
  public void addStagesAfterReading() {
    addingCleanUp.run();
  }
}
