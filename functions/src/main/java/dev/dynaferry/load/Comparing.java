package dev.dynaferry.load;

import dev.dynaferry.run.Counts;
import dev.dynaferry.run.RunView;
import dev.dynaferry.run.Stage;
import dev.dynaferry.run.Step;
import dev.dynaferry.staging.Entry;
import java.util.List;

/**
 * Folds the input and compares it with the table, to learn what writing would do before any is
 * done.
 */
final class Comparing extends Stage<Comparing.Task> {
  record Task(Slice slice, Comparison found, List<String> rejectFiles) {}

  private final Load load;

  Comparing(Load load) {
    super("compare", Task.class);
    this.load = load;
  }

  Comparison found(RunView view) {
    return view.results(this).stream().map(Task::found).reduce(Comparison.NONE, Comparison::plus);
  }

  List<String> rejectFiles(RunView view) {
    return view.results(this).stream().flatMap(task -> task.rejectFiles().stream()).toList();
  }

  @Override
  protected List<Task> plan(RunView view) {
    Intake.Result input = load.intake(view);
    boolean mayReject =
        input.puts() + input.deletes() < input.valid() || load.target.versionAttribute() != null;
    boolean needed =
        load.targetScan.hasRun(view)
            || (load.folds(load.survey(view))
                && (mayReject || load.spec.mode() != LoadSpec.Mode.WRITE));
    if (!needed) {
      return List.of();
    }
    return Slice.plan(load.input.piles(view), load.stored.piles(view), view.tuning()).stream()
        .map(slice -> new Task(slice, Comparison.NONE, List.of()))
        .toList();
  }

  @Override
  protected Next<Task> step(Task task, Step step) {
    // A load that adds to a table only wants its deletes counted here: DynamoDB will judge its
    // records.
    boolean folds = load.folds(load.survey(step.view()));
    Folding folding = new Folding(task.slice(), load.spec.semantics(), step.view());
    Comparison found = task.found();
    Entry place = null;
    try (RejectSpool rejects = new RejectSpool(step.view(), task.rejectFiles())) {
      while (!folding.isFinished() && (place == null || !step.timeIsUp())) {
        Folding.Key key = folding.next(folds ? rejects::add : reject -> {});
        if (folds || key.deleted()) {
          found = found.with(key, load.spec.mode() == LoadSpec.Mode.DIFF);
        }
        place = key.place();
        step.progress(1);
      }
      step.count(Counts.ofRejected(rejects.count()));
      return new Next<>(
          new Task(task.slice().resumedAfter(place), found, rejects.finish()),
          folding.isFinished());
    }
  }
}
