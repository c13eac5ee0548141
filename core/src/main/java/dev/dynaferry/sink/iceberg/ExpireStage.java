package dev.dynaferry.sink.iceberg;

import dev.dynaferry.engine.RunView;
import dev.dynaferry.engine.Stage;
import dev.dynaferry.engine.StageResult;
import dev.dynaferry.engine.Step;
import java.util.List;
import java.util.Set;

/**
 * Takes the snapshots that are about to be deleted out of any Iceberg tables, also if the dataset
 * no longer commits to those.
 *
 * @param obsolete the paths to delete
 */
public record ExpireStage(IcebergFolder tables, StageResult<List<String>> obsolete)
    implements Stage<ExpireStage.Task> {
  record Task(List<String> paths) {}

  /**
   * The paths that can now be deleted. If they were worked out again, they might include another
   * snapshot.
   */
  public StageResult<List<String>> released() {
    return run ->
        run.results(this).stream().findAny().map(Task::paths).orElseGet(() -> obsolete.of(run));
  }

  @Override
  public boolean writes() {
    return true;
  }

  @Override
  public List<Task> plan(RunView view) {
    return tables.tables().isEmpty() ? List.of() : List.of(new Task(obsolete.of(view)));
  }

  @Override
  public Next<Task> step(Task task, Step step) {
    Set<String> runs = tables.snapshots().runsOfManifests(task.paths());
    if (!runs.isEmpty()) {
      tables.expire(runs, step.view().host());
    }
    return finished(task);
  }
}
