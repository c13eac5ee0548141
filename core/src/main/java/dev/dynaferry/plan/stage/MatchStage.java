package dev.dynaferry.plan.stage;

import dev.dynaferry.engine.RunView;
import dev.dynaferry.engine.Stage;
import dev.dynaferry.engine.StageResult;
import dev.dynaferry.engine.Step;
import dev.dynaferry.engine.run.Counts;
import dev.dynaferry.engine.sort.Merge;
import dev.dynaferry.engine.sort.RangeSlice;
import dev.dynaferry.engine.sort.RangeWalk;
import dev.dynaferry.engine.sort.SortEntry;
import dev.dynaferry.engine.sort.SortedFile;
import dev.dynaferry.engine.sort.SortedSequence;
import dev.dynaferry.engine.sort.Sorter;
import dev.dynaferry.item.InvalidRecord;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.ItemLimits;
import dev.dynaferry.item.Operation;
import dev.dynaferry.plan.StagedWrite;
import dev.dynaferry.plan.ValueChecks;
import dev.dynaferry.sink.table.Write;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Gives each UPDATE and DELETE the primary key of the one item that has its match columns' values.
 *
 * @param unmatched the records, staged under the values of {@code columns}
 * @param storedKeys the table's keys, staged likewise
 */
public record MatchStage(
    List<String> columns,
    StageResult<List<SortedSequence>> unmatched,
    StageResult<List<SortedSequence>> storedKeys,
    StageResult<Optional<ValueChecks>> checks)
    implements Stage<MatchStage.Task> {
  record Task(
      RangeSlice slice, List<SortedFile> files, List<String> rejectFiles, List<String> reasons) {}

  /** The records that found their item, staged under its key. */
  public StageResult<List<SortedFile>> files() {
    return gather(Task::files);
  }

  public StageResult<List<String>> rejectFiles() {
    return gather(Task::rejectFiles);
  }

  /** The first few rejects of each task, with their positions. */
  public StageResult<List<String>> reasons() {
    return gather(Task::reasons);
  }

  @Override
  public List<Task> plan(RunView view) {
    List<SortedSequence> records = unmatched.of(view);
    if (records.isEmpty()) {
      return List.of();
    }
    return RangeSlice.split(List.of(records, storedKeys.of(view)), view.tuning()).stream()
        .map(slice -> new Task(slice, List.of(), List.of(), List.of()))
        .toList();
  }

  @Override
  public Next<Task> step(Task task, Step step) {
    RunView view = step.view();
    RangeWalk walk = task.slice().open(view);
    Optional<ValueChecks> judge = checks.of(view);
    Merge records = walk.input(0);
    Merge candidates = walk.input(1);
    Sorter sorter = new Sorter(view, task.files(), 2);
    try (RejectSpool rejects = new RejectSpool(view, task.rejectFiles(), task.reasons())) {

      SortEntry values;
      do {
        values = walk.nextKey();
        if (values != null) {
          matchAll(values, judge, records, candidates, sorter, rejects, step);
        }
      } while (values != null && !step.timeIsUp());
      step.count(Counts.ofRejected(rejects.count()));
      RangeSlice left = task.slice().resumedAfter(values == null ? null : values.endOfKey());
      return new Next<>(
          new Task(left, sorter.finish(), rejects.finish(), rejects.reasons()),
          records.peek() == null);
    }
  }

  /** Matches the records with these values. */
  private void matchAll(
      SortEntry values,
      Optional<ValueChecks> judge,
      Merge records,
      Merge candidates,
      Sorter sorter,
      RejectSpool rejects,
      Step step) {
    Item key = null;
    long matches = 0;
    for (SortEntry candidate; (candidate = candidates.nextOf(values)) != null; matches++) {
      key = candidate.item();
    }

    for (SortEntry record; (record = records.nextOf(values)) != null; step.progress(1)) {
      Write write = StagedWrite.decode(record);

      String damage =
          key == null ? judge.flatMap(all -> all.damageInMatchColumns(write)).orElse(null) : null;
      if (damage != null) {
        rejects.add(
            write.reject(
                "no item has these values of %s, and %s".formatted(columns, damage),
                step.view().host().now()));
        continue;
      }
      if (key == null && write.operation() == Operation.DELETE) {
        step.count(Counts.ofUnchanged(1));
        continue;
      }
      try {
        sorter.add(StagedWrite.encode(keyed(write, key, matches), record.order()));
      } catch (InvalidRecord e) {
        rejects.add(write.reject(e.getMessage(), step.view().host().now()));
      }
    }
  }

  private Write keyed(Write write, @Nullable Item key, long matches) {
    if (key == null || matches > 1) {
      throw new InvalidRecord(
          (key == null ? "no item has" : matches + " items have") + " these values of " + columns);
    }
    return write
        .item()
        .whileParsed(
            attributes -> {
              Item item = key.with(attributes);
              if (!item.only(key.attributes().keySet()).equals(key)) {
                throw new InvalidRecord(
                    "it matches the item with the key " + key + ", and a key cannot be changed");
              }
              int size = ItemLimits.check(item);
              Item unparsed = item.compact();
              return new Write(
                      write.operation(), unparsed, write.remove(), key, size, write.position())
                  .with(write.openTypes());
            });
  }
}
