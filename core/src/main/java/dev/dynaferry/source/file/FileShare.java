package dev.dynaferry.source.file;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Lists;
import dev.dynaferry.engine.Step;
import dev.dynaferry.engine.Tuning;
import dev.dynaferry.source.file.common.Cursor;
import dev.dynaferry.source.file.common.InputFile;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A task's files: from {@code next}, at its cursor, up to {@code end}. */
record FileShare(int next, int end, @Nullable Cursor cursor) {
  static List<FileShare> plan(List<InputFile> files, Tuning tuning) {
    long bytes = files.stream().mapToLong(file -> file.file().size()).sum();
    int tasks = Math.min(files.size(), tuning.tasksFor(bytes));
    return IntStream.range(0, tasks)
        .mapToObj(
            task ->
                new FileShare(
                    Lists.start(task, tasks, files.size()),
                    Lists.start(task + 1, tasks, files.size()),
                    null))
        .toList();
  }

  boolean isFinished() {
    return next == end;
  }

  /**
   * Reads on in the next file until it ends or the step's time is up, and gives what is left. A
   * compressed file or a workbook cannot be resumed cheaply, so it is read to its end.
   *
   * @param advance handles one record of the file; false if there is none
   * @param position the place after the last record handled
   */
  FileShare readNext(
      InputFile file, Step step, BooleanSupplier advance, Supplier<Cursor> position) {
    boolean resumable = file.canResume();
    while (advance.getAsBoolean()) {
      step.progress(1);
      if (resumable && step.timeIsUp()) {
        return new FileShare(next, end, position.get());
      }
      if (!resumable && step.isOverdue()) {
        throw Failure.badSetup(
            "Cannot load %s: it is too large to read in one step, and reading it cannot be "
                + "resumed. Upload it as plain UTF-8 or in smaller files, or use `dynaferry load` "
                + "without --stack",
            file.name());
      }
    }
    return new FileShare(next + 1, end, null);
  }
}
