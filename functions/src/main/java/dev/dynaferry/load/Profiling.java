package dev.dynaferry.load;

import dev.dynaferry.input.ColumnTypes;
import dev.dynaferry.input.CsvProfile;
import dev.dynaferry.input.CsvProfiler;
import dev.dynaferry.input.Cursor;
import dev.dynaferry.input.InputFile;
import dev.dynaferry.input.ReadOptions;
import dev.dynaferry.run.RunView;
import dev.dynaferry.run.Stage;
import dev.dynaferry.run.Step;
import java.util.List;

/** The first pass over CSV files, since a cell's type depends on its whole column. */
final class Profiling extends Stage<Profiling.Task> {
  record Task(FileShare files, CsvProfile profile) {}

  private final Load load;

  Profiling(Load load) {
    super("profile", Task.class);
    this.load = load;
  }

  ColumnTypes types(RunView view) {
    CsvProfile profile =
        view.results(this).stream().map(Task::profile).reduce(CsvProfile.EMPTY, CsvProfile::merge);
    return ColumnTypes.decide(profile, load.readOptions(load.survey(view)));
  }

  @Override
  protected List<Task> plan(RunView view) {
    return FileShare.plan(csvFiles(), view.tuning()).stream()
        .map(share -> new Task(share, CsvProfile.EMPTY))
        .toList();
  }

  @Override
  protected Next<Task> step(Task task, Step step) {
    ReadOptions options = load.readOptions(load.survey(step.view()));
    List<InputFile> files = csvFiles();
    FileShare left = task.files();
    CsvProfile profile = task.profile();
    do {
      InputFile file = files.get(left.next());
      try (CsvProfiler profiler = CsvProfiler.open(file, options, left.cursor(), load.stores)) {
        Cursor stoppedAt = null;
        while (stoppedAt == null && profiler.advance()) {
          step.progress(1);
          stoppedAt =
              FileShare.shouldPause(step, profiler.resumable(), file) ? profiler.cursor() : null;
        }
        profile = profile.merge(profiler.profile());
        left = left.after(stoppedAt);
      }
    } while (!left.isFinished() && !step.timeIsUp());
    return new Next<>(new Task(left, profile), left.isFinished());
  }

  private List<InputFile> csvFiles() {
    return load.spec.inputFiles().stream()
        .filter(file -> file.kind() == InputFile.Kind.CSV)
        .toList();
  }
}
