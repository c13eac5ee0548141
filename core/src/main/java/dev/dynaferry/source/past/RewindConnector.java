package dev.dynaferry.source.past;

import dev.dynaferry.engine.RunView;
import dev.dynaferry.engine.Stage;
import dev.dynaferry.engine.StageList;
import dev.dynaferry.engine.StageResult;
import dev.dynaferry.engine.Step;
import dev.dynaferry.engine.run.RunRequest;
import dev.dynaferry.engine.sort.Merge;
import dev.dynaferry.engine.sort.RangeSlice;
import dev.dynaferry.engine.sort.SortEntry;
import dev.dynaferry.engine.sort.SortedSequence;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.Lock;
import dev.dynaferry.report.WindowCounts;
import dev.dynaferry.source.Connector;
import dev.dynaferry.source.Source;
import dev.dynaferry.source.table.TableLookup;
import dev.dynaferry.table.TableState;
import dev.dynaferry.transform.Slips;
import java.util.List;
import java.util.Optional;

/**
 * The lines that take a table's chosen changes back, one for each item.
 *
 * @param accepted the reasons of the stops that are lifted
 */
public record RewindConnector(PastChanges changes, Lock lock, List<String> accepted)
    implements Connector.Plain {

  @Override
  public Source<?> open(StageList stages, StageResult<Context> context) {
    StageResult<TableState> state =
        stages.act(
            "inspect", TableState.class, step -> TableLookup.describe(changes.table(), "table"));
    return new Lines(changes.read(stages, state, PastChanges.Use.TAKE_BACK, this::judge), lock);
  }

  private List<String> judge(Slips slips, WindowCounts counts, RunView run) {
    return slips.judgeEdit(
        accepted, counts.chosen() > 0, run.run().lane().equals(RunRequest.PREVIEW_LANE));
  }

  private record Lines(PastChanges.Staged staged, Lock lock) implements Source<RangeSlice> {

    @Override
    public List<RangeSlice> split(RunView run) {
      List<SortedSequence> sorted = staged.changes().of(run);
      return sorted.isEmpty() ? List.of() : RangeSlice.split(List.of(sorted), run.tuning());
    }

    @Override
    public Stage.Next<RangeSlice> read(RangeSlice slice, Step step, Source.Reader receiver) {
      ChangeChoice choice = staged.choice().of(step.view());
      Merge entries = slice.open(step.view()).input(0);
      SortEntry done = null;
      for (SortEntry place;
          (place = entries.peek()) != null && (done == null || !step.timeIsUp()); ) {
        Item key = place.keyItem();
        ItemRewind item = new ItemRewind(key, choice, lock);
        entries.forEachOf(place, entry -> item.add(StagedChange.decode(key, entry.value())));
        Optional.ofNullable(item.result()).ifPresent(receiver::add);
        done = place.endOfKey();
        step.progress(1);
      }
      return new Stage.Next<>(slice.resumedAfter(done), entries.peek() == null);
    }
  }
}
