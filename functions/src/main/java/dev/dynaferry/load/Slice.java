package dev.dynaferry.load;

import dev.dynaferry.run.RunView;
import dev.dynaferry.run.Tuning;
import dev.dynaferry.staging.Entry;
import dev.dynaferry.staging.HashRange;
import dev.dynaferry.staging.Merge;
import dev.dynaferry.staging.Pile;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A task's hash range of the staged records and of the table's staged items.
 *
 * @param after where the task resumes
 */
record Slice(HashRange range, List<Pile> records, List<Pile> stored, @Nullable Entry after) {
  static List<Slice> plan(List<Pile> records, List<Pile> stored, int tasks) {
    return IntStream.range(0, tasks)
        .mapToObj(task -> HashRange.parts(task, task + 1, tasks))
        .map(
            range ->
                new Slice(range, Pile.within(records, range), Pile.within(stored, range), null))
        .toList();
  }

  /** As many slices as the data's size calls for. */
  static List<Slice> plan(List<Pile> records, List<Pile> stored, Tuning tuning) {
    return plan(records, stored, tuning.tasksFor(Pile.rawBytes(records) + Pile.rawBytes(stored)));
  }

  Merge openRecords(RunView view) {
    return new Merge(view.store(), view.tuning(), records, range, after);
  }

  Merge openStored(RunView view) {
    return new Merge(view.store(), view.tuning(), stored, range, after);
  }

  /** What is left after a place; all of it if there is none. */
  Slice resumedAfter(@Nullable Entry place) {
    return place == null ? this : new Slice(range, records, stored, place);
  }
}
