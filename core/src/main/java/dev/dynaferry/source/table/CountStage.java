package dev.dynaferry.source.table;

import dev.dynaferry.base.Failure;
import dev.dynaferry.engine.RunView;
import dev.dynaferry.engine.Stage;
import dev.dynaferry.engine.StageResult;
import dev.dynaferry.engine.Step;
import dev.dynaferry.engine.run.Counts;
import dev.dynaferry.table.Table;
import dev.dynaferry.table.TableState;
import java.util.List;
import java.util.Optional;

/**
 * Counts a table's items, and stops once it has seen enough.
 *
 * @param enough the count at which to stop; 0 to skip the stage
 * @param mayNotRead whether to settle for the table's own stale count, if it may not be scanned
 */
public record CountStage(
    TableScan scan,
    StageResult<Optional<TableState>> table,
    StageResult<Long> enough,
    boolean mayNotRead)
    implements Stage<CountStage.Task> {
  record Task(Segments left, long items) {}

  /** The table's count, if that is less than enough. */
  public Optional<Long> total(RunView run) {
    return run.results(this).stream()
        .filter(task -> task.left().isFinished())
        .map(Task::items)
        .findFirst();
  }

  @Override
  public boolean scans() {
    return true;
  }

  @Override
  public List<Task> plan(RunView run) {
    return enough.of(run) == 0 ? List.of() : List.of(new Task(Segments.of(0, 1, 1), 0));
  }

  @Override
  public Next<Task> step(Task task, Step step) {
    TableState state = table.of(step.view()).orElseThrow();
    try {
      return count(task, scan.scanner(state, step), step);
    } catch (Failure e) {
      if (e.kind() == Failure.Kind.DENIED && mayNotRead) {
        return finished(new Task(Segments.of(1, 1, 1), state.itemCount()));
      }
      throw e;
    }
  }

  private Next<Task> count(Task task, TableScanner scanner, Step step) {
    long wanted = enough.of(step.view());
    Task now = task;
    boolean finished;
    do {
      Table.Page page =
          scanner.read(now.left(), (int) Math.min(scan.pageItems(), wanted - now.items()));
      step.count(Counts.ofReadUnits(page.units()));
      now = new Task(now.left().after(page), now.items() + page.examined());
      finished = now.left().isFinished() || now.items() >= wanted;
    } while (!finished && !step.timeIsUp());
    return new Next<>(now, finished);
  }
}
