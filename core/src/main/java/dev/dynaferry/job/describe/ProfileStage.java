package dev.dynaferry.job.describe;

import dev.dynaferry.engine.RunView;
import dev.dynaferry.engine.Stage;
import dev.dynaferry.engine.StageResult;
import dev.dynaferry.engine.Step;
import dev.dynaferry.engine.run.Counts;
import dev.dynaferry.source.table.Segments;
import dev.dynaferry.source.table.TableSource;
import java.util.List;

/**
 * Goes on with a scan from where its sample has ended, and adds each item to its task's profile.
 *
 * @param start the tasks, or none to leave it at the sample
 */
record ProfileStage(TableSource source, StageResult<List<Task>> start, StageResult<Lens> lens)
    implements Stage<ProfileStage.Task> {
  record Task(Segments left, Profile profile) {}

  @Override
  public boolean scans() {
    return true;
  }

  @Override
  public List<Task> plan(RunView run) {
    return start.of(run);
  }

  @Override
  public Next<Task> step(Task task, Step step) {
    if (task.left().isFinished()) {
      return finished(task);
    }
    Lens through = lens.of(step.view());
    Next<Segments> next =
        source.read(
            task.left(),
            step,
            record -> {
              task.profile().add(record.item(), through);
              step.count(Counts.ofRead(1));
            });
    return new Next<>(new Task(next.state(), task.profile()), next.finished());
  }
}
