package dev.dynaferry.plan.stage;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.base.Failure;
import dev.dynaferry.engine.RunView;
import dev.dynaferry.engine.Stage;
import dev.dynaferry.engine.StageResult;
import dev.dynaferry.engine.Step;
import dev.dynaferry.engine.sort.RangeSlice;
import dev.dynaferry.engine.sort.SortEntry;
import dev.dynaferry.engine.sort.SortedFile;
import dev.dynaferry.engine.sort.SortedSequence;
import dev.dynaferry.engine.sort.Sorter;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.Operation;
import dev.dynaferry.plan.KeyPlanner;
import dev.dynaferry.plan.KeyRules;
import dev.dynaferry.plan.PlanSummary;
import dev.dynaferry.plan.PlanTally;
import dev.dynaferry.plan.PlannedKey;
import dev.dynaferry.sink.table.Write;
import java.util.List;

/**
 * Stages the item that each key's records make, so that an input can take the place of a table.
 *
 * @param typesFrom the items whose types the records' cells take
 * @param strict whether a record that is rejected stops the run. Otherwise it is left out.
 */
public record FoldStage(
    StageResult<List<SortedSequence>> records,
    StageResult<List<SortedSequence>> typesFrom,
    KeyRules rules,
    boolean ofOneTable,
    boolean strict)
    implements Stage<FoldStage.Task> {
  record Task(RangeSlice slice, PlanSummary found, List<SortedFile> files) {}

  public StageResult<List<SortedFile>> items() {
    return gather(Task::files);
  }

  public PlanSummary summary(RunView view) {
    return view.results(this).stream().map(Task::found).reduce(PlanSummary.NONE, PlanSummary::plus);
  }

  @Override
  public List<Task> plan(RunView view) {
    return RangeSlice.split(List.of(records.of(view), typesFrom.of(view)), view.tuning()).stream()
        .map(slice -> new Task(slice, PlanSummary.NONE, List.of()))
        .toList();
  }

  @Override
  public Next<Task> step(Task task, Step step) {
    KeyPlanner planner = new KeyPlanner(task.slice(), rules, step.view());
    Sorter sorter = new Sorter(step.view(), task.files(), 2);
    PlanTally found =
        new PlanTally(
            rules,
            ofOneTable,
            false,
            reject -> {
              if (strict) {
                throw Failure.badInput(
                    "Cannot compare with %s: %s", reject.position(), reject.reason());
              }
            });
    SortEntry place = null;
    while (!planner.isFinished() && (place == null || !step.timeIsUp())) {
      PlannedKey key = planner.next(found);
      Write record = key.record();
      if (record != null && record.operation() != Operation.DELETE) {
        Item item = key.line() == null ? record.item() : key.line().after();
        sorter.add(SortEntry.of(record.key(), 0, requireNonNull(item).json()));
      }
      place = key.place();
    }
    return new Next<>(
        new Task(
            task.slice().resumedAfter(place), task.found().plus(found.summary()), sorter.finish()),
        planner.isFinished());
  }
}
