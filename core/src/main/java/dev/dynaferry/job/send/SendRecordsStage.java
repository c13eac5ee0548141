package dev.dynaferry.job.send;

import dev.dynaferry.base.Failure;
import dev.dynaferry.engine.RunView;
import dev.dynaferry.engine.Stage;
import dev.dynaferry.engine.StageResult;
import dev.dynaferry.engine.Step;
import dev.dynaferry.engine.sort.HashRange;
import dev.dynaferry.engine.sort.Merge;
import dev.dynaferry.engine.sort.SortEntry;
import dev.dynaferry.engine.sort.SortedSequence;
import dev.dynaferry.plan.StagedWrite;
import dev.dynaferry.queue.MessageQueue;
import dev.dynaferry.report.Report;
import dev.dynaferry.sink.queue.RecordPacker;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Sends staged records in order. The queue drops those that a repeated step sends again. */
record SendRecordsStage(
    StageResult<List<SortedSequence>> records,
    StageResult<RecordPacker> packers,
    MessageQueue queue)
    implements Stage<SendRecordsStage.Task> {
  /** How many records have gone out, and the place of the last. */
  record Task(long sent, @Nullable SortEntry after) {}

  @Override
  public List<Task> plan(RunView run) {
    return List.of(new Task(0, null));
  }

  @Override
  public Next<Task> step(Task task, Step step) {
    RunView run = step.view();
    Merge staged =
        new Merge(run.store(), run.tuning(), records.of(run), HashRange.ALL, task.after());
    RecordPacker packer = packers.of(run);
    Task done = task;
    step.beforeChange();
    step.report(Report.SENT, done.sent());
    do {
      RecordPacker.Window window =
          RecordPacker.take(staged, entry -> StagedWrite.decode(entry).change());
      try {
        queue.send(packer.pack(window.records(), run.run().id() + " " + done.sent()));
      } catch (Failure e) {
        throw Failure.failed(
            "%s\nThe first %,d valid records went out, and some later ones may have.",
            e.getMessage(), done.sent());
      }
      done = new Task(done.sent() + window.records().size(), window.end());
      step.report(Report.SENT, done.sent());
      step.progress(window.records().size());
    } while (staged.peek() != null && !step.timeIsUp());
    return new Next<>(done, staged.peek() == null);
  }
}
