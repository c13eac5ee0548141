package dev.dynaferry.load;

import dev.dynaferry.base.Failure;
import dev.dynaferry.input.Cursor;
import dev.dynaferry.input.InputFile;
import dev.dynaferry.run.Shares;
import dev.dynaferry.run.Step;
import dev.dynaferry.run.Tuning;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A task's share of the input files: those from {@code next} up to {@code end}, the first from a
 * cursor.
 */
record FileShare(int next, int end, @Nullable Cursor cursor) {
  static List<FileShare> plan(List<InputFile> files, Tuning tuning) {
    long bytes = files.stream().mapToLong(file -> file.file().size()).sum();
    int tasks = Math.min(files.size(), tuning.tasksFor(bytes));
    return IntStream.range(0, tasks)
        .mapToObj(
            task ->
                new FileShare(
                    Shares.start(task, tasks, files.size()),
                    Shares.start(task + 1, tasks, files.size()),
                    null))
        .toList();
  }

  boolean isFinished() {
    return next == end;
  }

  /** What is left, given where reading stopped in the first file: null if it reached the end. */
  FileShare after(@Nullable Cursor stoppedAt) {
    return new FileShare(stoppedAt == null ? next + 1 : next, end, stoppedAt);
  }

  /**
   * Whether to stop reading a file after this record. One that cannot resume is read to its end.
   */
  static boolean shouldPause(Step step, boolean resumable, InputFile file) {
    if (!resumable && step.isOverdue()) {
      throw Failure.badInput(
          "Cannot load "
              + file.name()
              + ": it is too large to read in one step, and reading it cannot be resumed."
              + " Upload it as plain UTF-8 or in smaller files, or use `dynaferry load` without --stack");
    }
    return resumable && step.timeIsUp();
  }
}
