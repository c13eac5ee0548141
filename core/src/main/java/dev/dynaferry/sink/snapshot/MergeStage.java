package dev.dynaferry.sink.snapshot;

import dev.dynaferry.base.Lists;
import dev.dynaferry.engine.RunView;
import dev.dynaferry.engine.Stage;
import dev.dynaferry.engine.StageResult;
import dev.dynaferry.engine.Step;
import dev.dynaferry.engine.run.Counts;
import dev.dynaferry.engine.sort.HashRange;
import dev.dynaferry.engine.sort.RangeSlice;
import dev.dynaferry.engine.sort.RangeWalk;
import dev.dynaferry.engine.sort.SortEntry;
import dev.dynaferry.engine.sort.SortedFile;
import dev.dynaferry.engine.sort.SortedSequence;
import dev.dynaferry.engine.sort.Sorter;
import dev.dynaferry.item.Item;
import dev.dynaferry.source.RejectedKeys;
import dev.dynaferry.transform.SplitBy;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Keeps each row's latest item, compares it with the last run's, and writes the files.
 *
 * @param items empty to skip the stage
 * @param split if set, the rows are staged again for a {@link SplitStage}
 */
public record MergeStage(
    StageResult<Optional<List<SortedSequence>>> items,
    StageResult<RangeFiles.Layout> layouts,
    StageResult<Optional<ChangeIndex>> previousIndex,
    StageResult<KeyCheck> keyChecks,
    StageResult<RejectedKeys> rejectedKeys,
    @Nullable SplitBy split)
    implements Stage<MergeStage.Task> {
  private static final int STAGED = 0;
  private static final int PREVIOUS = 1;

  /** How to make sure that no two rows have one primary key. */
  public enum KeyCheck {
    /** The keys are the table's own, or {@code unique_keys} merges the items that share one. */
    NONE,
    /** A row is a key, so two items of one row must not pass for duplicates. */
    WITHIN_ROWS,
    /** Rows are told apart by other attributes, so their keys are staged to be compared. */
    BETWEEN_ROWS
  }

  /**
   * The ranges from {@code next} up to {@code end}, of {@code ranges}.
   *
   * @param left those ranges of the staged items, and of the previous snapshot's index
   * @param keys those of its rows, if they are to be compared
   * @param rows its rows, if they are to be split
   */
  record Task(
      int next,
      int end,
      int ranges,
      RangeSlice left,
      List<RangeFiles.Result> results,
      List<SortedFile> keys,
      List<SortedFile> rows) {}

  public StageResult<List<RangeFiles.Result>> ranges() {
    return gather(Task::results);
  }

  public StageResult<List<SortedFile>> rows() {
    return gather(Task::rows);
  }

  /** For a {@link DistinctKeysStage}. */
  public StageResult<List<SortedFile>> keys() {
    return gather(Task::keys);
  }

  @Override
  public List<Task> plan(RunView view) {
    List<SortedSequence> staged = items.of(view).orElse(null);
    if (staged == null) {
      return List.of();
    }
    List<SortedSequence> previous =
        previousIndex.of(view).map(ChangeIndex::index).stream().toList();

    boolean oneFile = layouts.of(view).output().file() != null;
    long bytes = Math.max(SortedSequence.rawBytes(staged), SortedSequence.rawBytes(previous));
    int taskCount = oneFile ? 1 : view.tuning().tasksFor(bytes);
    int ranges = oneFile ? 1 : (int) Math.max(taskCount, 1 + bytes / view.tuning().fileBytes());
    List<Task> tasks = new ArrayList<>();
    for (int task = 0; task < taskCount; task++) {
      int first = Lists.start(task, taskCount, ranges);
      int end = Lists.start(task + 1, taskCount, ranges);
      HashRange range = HashRange.parts(first, end, ranges);
      tasks.add(
          new Task(
              first,
              end,
              ranges,
              RangeSlice.of(range, List.of(staged, previous)),
              List.of(),
              List.of(),
              List.of()));
    }
    return tasks;
  }

  @Override
  public Next<Task> step(Task task, Step step) {
    RunView view = step.view();
    RangeFiles.Layout layout = layouts.of(view);
    // The merges and the data files need most of the memory.
    Sorter keys = new Sorter(view, task.keys(), 4);
    Sorter rows = new Sorter(view, task.rows(), 2);
    RangeWalk walk =
        task.left()
            .open(view.tuning(), input -> input == STAGED ? view.store() : layout.output().store());
    List<RangeFiles.Result> results = new ArrayList<>(task.results());
    RejectedKeys rejected = rejectedKeys.of(view);
    int next = task.next();
    do {
      try (RangeFiles files = new RangeFiles(layout, rejected, view, next, task.ranges())) {
        long endHash = HashRange.parts(next, next + 1, task.ranges()).to();
        mergeRange(walk, endHash, files, keys, rows, layout, step);
        results.add(files.finish());
      }
    } while (++next < task.end() && !step.timeIsUp());
    RangeSlice left = task.left().from(HashRange.parts(next, task.end(), task.ranges()).from());
    return new Next<>(
        new Task(next, task.end(), task.ranges(), left, results, keys.finish(), rows.finish()),
        next == task.end());
  }

  /** A row that has its unique keys may lack its primary key, and then shares it with no other. */
  private static void stageKey(Item row, List<String> names, Sorter keys) {
    Item key = row.only(names);
    if (key.attributes().size() == names.size()) {
      keys.add(SortEntry.of(key, 0, new byte[0]));
    }
  }

  private void mergeRange(
      RangeWalk walk,
      long endHash,
      RangeFiles files,
      Sorter keys,
      Sorter rows,
      RangeFiles.Layout layout,
      Step step) {
    Comparator<Item> recency = layout.identity().recency(layout.contents().latestBy());
    KeyCheck check = keyChecks.of(step.view());

    long items = 0;
    long duplicates = 0;
    for (SortEntry row; (row = walk.nextKey()) != null && row.hash() < endHash; ) {
      Item latest = null;
      for (SortEntry entry; (entry = walk.input(STAGED).nextOf(row)) != null; items++) {
        Item item = entry.item();
        if (latest != null && check == KeyCheck.WITHIN_ROWS) {
          throw DistinctKeysStage.collision(step.view(), row);
        }
        duplicates += latest == null ? 0 : 1;
        latest = latest == null || recency.compare(item, latest) > 0 ? item : latest;
      }
      if (latest != null && check == KeyCheck.BETWEEN_ROWS) {
        stageKey(latest, layout.identity().key().names(), keys);
      }
      if (latest != null && split != null) {
        rows.add(SplitStage.entry(split.valueOf(latest), latest));
      }
      files.add(row, latest, walk.input(PREVIOUS).nextOf(row));
    }
    step.count(Counts.ofDuplicates(duplicates));
    step.progress(items);
  }
}
