package dev.dynaferry.sink.snapshot;

import dev.dynaferry.base.Failure;
import dev.dynaferry.engine.RunView;
import dev.dynaferry.engine.Stage;
import dev.dynaferry.engine.StageResult;
import dev.dynaferry.engine.Step;
import dev.dynaferry.engine.sort.HashRange;
import dev.dynaferry.engine.sort.Merge;
import dev.dynaferry.engine.sort.SortEntry;
import dev.dynaferry.engine.sort.SortedSequence;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Refuses a snapshot in which rows that have different unique keys have one primary key. */
public record DistinctKeysStage(StageResult<List<SortedSequence>> keys)
    implements Stage<DistinctKeysStage.Task> {

  /** A range of the keys, to be resumed {@code after} a place. */
  record Task(List<SortedSequence> keys, HashRange range, @Nullable SortEntry after) {}

  /** The key is the one that would be published, so it shows nothing that a mask hides. */
  static Failure collision(RunView run, SortEntry key) {
    return Failure.badInput(
        "Cannot publish %s: the transform gives several items the key %s, and a table can hold only one of them. "
            + "Make their keys differ, as hash() does. To keep only one, name the key in unique_keys",
        run.run().name(), key.keyItem());
  }

  @Override
  public List<Task> plan(RunView view) {
    List<SortedSequence> all = keys.of(view);
    int tasks = all.isEmpty() ? 0 : view.tuning().tasksFor(SortedSequence.rawBytes(all));
    return IntStream.range(0, tasks)
        .mapToObj(task -> HashRange.parts(task, task + 1, tasks))
        .map(range -> new Task(SortedSequence.within(all, range), range, null))
        .toList();
  }

  @Override
  public Next<Task> step(Task task, Step step) {
    RunView view = step.view();
    Merge sorted = new Merge(view.store(), view.tuning(), task.keys(), task.range(), task.after());
    for (SortEntry key; (key = sorted.next()) != null; ) {
      if (key.hasKeyOf(sorted.peek())) {
        throw collision(view, key);
      }
      if (step.timeIsUp()) {
        return unfinished(new Task(task.keys(), task.range(), key.endOfKey()));
      }
    }
    return finished(task);
  }
}
