package dev.dynaferry.sink.snapshot;

import dev.dynaferry.base.Failure;
import dev.dynaferry.engine.RunView;
import dev.dynaferry.engine.Stage;
import dev.dynaferry.engine.StageResult;
import dev.dynaferry.engine.Step;
import dev.dynaferry.engine.sort.Merge;
import dev.dynaferry.engine.sort.RangeSlice;
import dev.dynaferry.engine.sort.SortEntry;
import dev.dynaferry.engine.sort.SortedSequence;
import java.util.List;

/** Refuses a snapshot in which rows that have different unique keys have one primary key. */
public record DistinctKeysStage(StageResult<List<SortedSequence>> keys)
    implements Stage<RangeSlice> {

  /** The key is the one that would be published, so it shows nothing that a mask hides. */
  static Failure collision(RunView run, SortEntry key) {
    return Failure.badInput(
        "Cannot publish %s: the transform gives several items the key %s, and a table can hold only one of them. "
            + "Make their keys differ, as hash() does. To keep only one, name the key in unique_keys",
        run.run().name(), key.keyItem());
  }

  @Override
  public List<RangeSlice> plan(RunView view) {
    List<SortedSequence> all = keys.of(view);
    return all.isEmpty() ? List.of() : RangeSlice.split(List.of(all), view.tuning());
  }

  @Override
  public Next<RangeSlice> step(RangeSlice slice, Step step) {
    RunView view = step.view();
    Merge sorted = slice.open(view).input(0);
    for (SortEntry key; (key = sorted.next()) != null; ) {
      if (key.hasKeyOf(sorted.peek())) {
        throw collision(view, key);
      }
      if (step.timeIsUp()) {
        return unfinished(slice.resumedAfter(key.endOfKey()));
      }
    }
    return finished(slice);
  }
}
