package dev.dynaferry.load;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.input.InputRecord;
import dev.dynaferry.input.ReadOptions;
import dev.dynaferry.item.Change;
import dev.dynaferry.item.InvalidRecord;
import dev.dynaferry.item.Item;
import dev.dynaferry.run.RunView;
import dev.dynaferry.run.Stage;
import dev.dynaferry.run.Step;
import dev.dynaferry.scan.Scan;
import dev.dynaferry.scan.Segments;
import dev.dynaferry.table.ScanOptions;
import dev.dynaferry.table.Table;
import dev.dynaferry.table.TableState;
import java.util.List;

/** Scans a copy's source table into the {@link Intake}. */
final class TableReading extends Stage<TableReading.Task> {
  record Task(Segments segments, Intake.Result intake) {}

  private final Load load;

  TableReading(Load load) {
    super("read-table", Task.class);
    this.load = load;
  }

  @Override
  protected boolean scans() {
    return true;
  }

  @Override
  protected List<Task> plan(RunView view) {
    TableState source = load.survey(view).source();
    if (source == null) {
      return List.of();
    }
    return Segments.plan(source.sizeBytes(), load.readBudget(source), null, view.tuning()).stream()
        .map(segments -> new Task(segments, Intake.Result.NONE))
        .toList();
  }

  @Override
  protected Next<Task> step(Task task, Step step) {
    Survey survey = load.survey(step.view());
    TableState source = requireNonNull(survey.source());
    LoadSpec.SourceTable named = requireNonNull(load.spec.source());
    ReadOptions options = load.readOptions(survey);
    Table table = load.tables.open(named.connection(), named.name());
    Scan scan =
        new Scan(
            table, ScanOptions.CONSISTENT, Scan.PAGE_ITEMS, step.pacer(load.readBudget(source)));
    try (Intake intake = new Intake(load, survey, step, task.intake())) {
      Segments left =
          scan.advance(
              task.segments(),
              step,
              item -> {
                String position = named.name() + " item " + source.definition().key().keyOf(item);
                intake.add(reshaped(item, position, options));
              });
      return new Next<>(new Task(left, intake.finish()), left.isFinished() || intake.isHopeless());
    }
  }

  private static InputRecord reshaped(Item item, String position, ReadOptions options) {
    try {
      return new InputRecord.Parsed(Change.of(null, options.reshape(item)), position);
    } catch (InvalidRecord e) {
      return new InputRecord.Invalid(e.getMessage(), position, Change.of(null, item).json());
    }
  }
}
