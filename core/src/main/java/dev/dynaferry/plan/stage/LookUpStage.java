package dev.dynaferry.plan.stage;

import dev.dynaferry.base.Failure;
import dev.dynaferry.engine.RunView;
import dev.dynaferry.engine.Stage;
import dev.dynaferry.engine.StageResult;
import dev.dynaferry.engine.Step;
import dev.dynaferry.engine.sort.Merge;
import dev.dynaferry.engine.sort.RangeSlice;
import dev.dynaferry.engine.sort.SortEntry;
import dev.dynaferry.engine.sort.SortedFile;
import dev.dynaferry.engine.sort.SortedSequence;
import dev.dynaferry.engine.sort.Sorter;
import dev.dynaferry.item.Item;
import dev.dynaferry.source.table.KeyReader;
import dev.dynaferry.source.table.TableScan;
import dev.dynaferry.table.TableState;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Reads the stored item of each record's key, and stages those that there are as a scan would.
 *
 * @param table as an earlier stage saw it; empty to skip the stage
 */
public record LookUpStage(
    TableScan reads,
    StageResult<Optional<TableState>> table,
    StageResult<List<SortedSequence>> records)
    implements Stage<LookUpStage.Task> {
  private static final int KEYS_PER_TASK = 1000;

  /** A worker that would get less than this many units a second is not worth having. */
  private static final double SMALLEST_SHARE = 10;

  /** What a consistent scan reads for one unit. */
  private static final int UNIT_BYTES = 4096;

  record Task(RangeSlice slice, List<SortedFile> files) {}

  /**
   * Whether a scan should cost less than reading this many keys, at a unit or more each. The
   * table's size is hours old, so a scan must win by a margin, and a size of 0 says nothing.
   */
  public static boolean scanIsCheaper(TableState table, long keys) {
    return table.sizeBytes() > 0
        && keys >= KEYS_PER_TASK
        && 2 * table.sizeBytes() / UNIT_BYTES < keys;
  }

  public StageResult<List<SortedFile>> files() {
    return gather(Task::files);
  }

  @Override
  public boolean scans() {
    return true;
  }

  @Override
  public List<Task> plan(RunView view) {
    TableState state = table.of(view).orElse(null);
    List<SortedSequence> input = records.of(view);
    if (state == null || input.isEmpty()) {
      return List.of();
    }
    long toKeepBusy =
        Math.min(view.tuning().concurrency(), SortedSequence.entries(input) / KEYS_PER_TASK);
    long wanted = Math.max(toKeepBusy, view.tuning().tasksFor(SortedSequence.rawBytes(input)));
    int tasks =
        (int) Math.max(1, Math.min((double) wanted, reads.unitsPerSecond(state) / SMALLEST_SHARE));
    return RangeSlice.split(List.of(input), tasks).stream()
        .map(slice -> new Task(slice, List.of()))
        .toList();
  }

  @Override
  public Next<Task> step(Task task, Step step) {
    RunView view = step.view();
    TableState state = table.of(view).orElseThrow();
    step.expect(SortedSequence.entries(records.of(view)));
    Merge input = task.slice().open(view).input(0);
    KeyReader reader = new KeyReader(reads, state, step);
    Sorter sorter = new Sorter(view, task.files(), 2);
    SortEntry done = null;
    while (input.peek() != null && (done == null || !step.timeIsUp())) {
      List<SortEntry> keys = nextKeys(input, reader.batchSize());
      List<Item> items;
      try {
        items = reader.read(keys.stream().map(SortEntry::keyItem).toList());
      } catch (Failure e) {
        if (done == null || !e.kind().isRetryable()) {
          throw e;
        }
        // What has been read gets its checkpoint, and the next step tries again.
        return unfinished(new Task(task.slice().resumedAfter(done), sorter.finish()));
      }
      items.forEach(
          item -> sorter.add(SortEntry.of(state.definition().key().keyOf(item), 0, item.json())));
      done = keys.get(keys.size() - 1);
      step.progress(keys.size());
    }
    return new Next<>(
        new Task(task.slice().resumedAfter(done), sorter.finish()), input.peek() == null);
  }

  private static List<SortEntry> nextKeys(Merge input, int most) {
    List<SortEntry> keys = new ArrayList<>();
    for (SortEntry key; keys.size() < most && (key = input.peek()) != null; ) {
      keys.add(key.endOfKey());
      while (key.hasKeyOf(input.peek())) {
        input.next();
      }
    }
    return keys;
  }
}
