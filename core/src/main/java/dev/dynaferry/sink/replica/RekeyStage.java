package dev.dynaferry.sink.replica;

import dev.dynaferry.engine.RunView;
import dev.dynaferry.engine.Stage;
import dev.dynaferry.engine.StageResult;
import dev.dynaferry.engine.Step;
import dev.dynaferry.engine.sort.Merge;
import dev.dynaferry.engine.sort.RangeWalk;
import dev.dynaferry.engine.sort.SortEntry;
import dev.dynaferry.engine.sort.SortedFile;
import dev.dynaferry.engine.sort.SortedSequence;
import dev.dynaferry.engine.sort.Sorter;
import dev.dynaferry.store.FileStore;
import java.util.List;
import java.util.function.BiFunction;

/**
 * Sorts entries again, under other keys. It is skipped if there are none.
 *
 * @param store holds the entries
 * @param rekey takes all of a key's entries from a merge, and gives the one that stands for them
 */
public record RekeyStage(
    StageResult<FileStore> store,
    StageResult<List<SortedSequence>> entries,
    StageResult<BiFunction<SortEntry, Merge, SortEntry>> rekey)
    implements Stage<ChunkedTask<List<SortedFile>>> {
  public StageResult<List<SortedFile>> files() {
    return gather(task -> task.results().stream().flatMap(List::stream).toList());
  }

  @Override
  public List<ChunkedTask<List<SortedFile>>> plan(RunView view) {
    List<SortedSequence> all = entries.of(view);
    return all.isEmpty() ? List.of() : ChunkedTask.plan(List.of(all), view.tuning());
  }

  @Override
  public Next<ChunkedTask<List<SortedFile>>> step(ChunkedTask<List<SortedFile>> task, Step step) {
    BiFunction<SortEntry, Merge, SortEntry> next = rekey.of(step.view());
    return task.step(
        store.of(step.view()),
        step,
        () ->
            new ChunkedTask.Chunk<>() {
              private final Sorter sorter = new Sorter(step.view(), List.of(), 1);

              @Override
              public long add(SortEntry key, RangeWalk walk) {
                SortEntry entry = next.apply(key, walk.input(0));
                sorter.add(entry);
                return Sorter.memoryOf(entry);
              }

              @Override
              public List<SortedFile> finish() {
                return sorter.finish();
              }
            });
  }
}
