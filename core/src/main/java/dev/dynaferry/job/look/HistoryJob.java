package dev.dynaferry.job.look;

import dev.dynaferry.engine.RunView;
import dev.dynaferry.engine.StageList;
import dev.dynaferry.engine.sort.CompactStage;
import dev.dynaferry.engine.sort.HashRange;
import dev.dynaferry.engine.sort.Merge;
import dev.dynaferry.engine.sort.SortEntry;
import dev.dynaferry.engine.sort.SortedFile;
import dev.dynaferry.engine.sort.SortedSequence;
import dev.dynaferry.engine.sort.Sorter;
import dev.dynaferry.item.Item;
import dev.dynaferry.source.past.ChangeChoice;
import dev.dynaferry.source.past.PastChange;
import dev.dynaferry.source.past.PastChanges;
import dev.dynaferry.source.past.StagedChange;
import dev.dynaferry.source.table.TableLookup;
import dev.dynaferry.table.TableState;
import dev.dynaferry.transform.NameRule;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/**
 * Gives a table's chosen changes in the order of time. They are sorted in files, so there can be
 * any number. It runs in the caller's process, where a step may take any time.
 */
public record HistoryJob(PastChanges changes, Consumer<PastChange> output) {

  private record ByTime(List<SortedFile> files) {}

  public StageList stages() {
    StageList stages = new StageList();
    var table =
        stages.act(
            "inspect", TableState.class, step -> TableLookup.describe(changes.table(), "its name"));
    PastChanges.Staged staged =
        changes.read(
            stages,
            table,
            PastChanges.Use.SHOW,
            (slips, counts, run) -> slips.judge(NameRule.WARNS));
    var byTime =
        stages.act(
            "order", ByTime.class, step -> order(staged.changes().of(step.view()), step.view()));
    var inOrder = CompactStage.addRounds(stages, "compact-times", byTime.map(ByTime::files));
    stages.act(
        "print",
        Boolean.class,
        step -> print(inOrder.of(step.view()), staged.choice().of(step.view()), step.view()));
    return stages;
  }

  /** A stream may date a change before an earlier one of its item. It still comes after that. */
  private static ByTime order(List<SortedSequence> byKey, RunView view) {
    Merge entries = new Merge(view.store(), view.tuning(), byKey, HashRange.ALL, null);
    Sorter sorter = new Sorter(view, List.of(), 2);
    for (SortEntry place; (place = entries.peek()) != null; ) {
      Item key = place.keyItem();
      long second = 0;
      for (SortEntry entry; (entry = entries.nextOf(place)) != null; ) {
        Instant time = StagedChange.decode(key, entry.value()).change().time();
        second = Math.max(second, time.getEpochSecond());
        byte[] timeAndKey =
            ByteBuffer.allocate(Long.BYTES + entry.key().length)
                .putLong(second)
                .put(entry.key())
                .array();
        sorter.add(new SortEntry(0, timeAndKey, entry.order(), entry.value()));
      }
    }
    return new ByTime(sorter.finish());
  }

  private boolean print(List<SortedSequence> byTime, ChangeChoice choice, RunView view) {
    Merge entries = new Merge(view.store(), view.tuning(), byTime, HashRange.ALL, null);
    for (SortEntry entry; (entry = entries.next()) != null; ) {
      Item key =
          Item.fromCanonicalJson(Arrays.copyOfRange(entry.key(), Long.BYTES, entry.key().length));
      output.accept(choice.narrowed(StagedChange.decode(key, entry.value()).change()));
    }
    return true;
  }
}
