package dev.dynaferry.apply;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.base.Failure;
import dev.dynaferry.engine.RunView;
import dev.dynaferry.engine.Stage;
import dev.dynaferry.engine.StageResult;
import dev.dynaferry.engine.Step;
import dev.dynaferry.plan.survey.DroppedTable;
import dev.dynaferry.plan.survey.TargetSurvey;
import dev.dynaferry.report.Report;
import dev.dynaferry.report.TableFate;
import dev.dynaferry.sink.table.TargetDefinitions;
import dev.dynaferry.table.Index;
import dev.dynaferry.table.Table;
import dev.dynaferry.table.TableSettings;
import dev.dynaferry.table.TableState;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Makes the table ready to be written: drops it, creates it, or adds indexes. Each phase is
 * checkpointed before the next, and only the table with the surveyed id is ever dropped.
 *
 * @param newTable the settings of the table to create, in place of any that there is; or empty to
 *     keep the table that there is
 */
public record PrepareTableStage(
    Table table, StageResult<TargetSurvey> surveyed, StageResult<Optional<TableSettings>> newTable)
    implements Stage<PrepareTableStage.Task> {
  enum Phase {
    CLEAR,
    CREATE,
    INDEX,
    READY
  }

  /** The phase to work on, and the table once it is ready. */
  record Task(Phase phase, @Nullable PreparedTable prepared) {}

  public StageResult<PreparedTable> prepared() {
    return result().map(task -> requireNonNull(task.prepared()));
  }

  /** Whether the table that the load found is still there, and has not been readied for writing. */
  public boolean isStillToCome(RunView view) {
    return view.results(this).isEmpty() && surveyed.of(view).isStillThere(table);
  }

  @Override
  public boolean writes() {
    return true;
  }

  /** Filling an index of a large table takes hours. */
  @Override
  public Duration patience() {
    return Duration.ofHours(24);
  }

  @Override
  public List<Task> plan(RunView view) {
    return List.of(new Task(newTable.of(view).isPresent() ? Phase.CLEAR : Phase.INDEX, null));
  }

  @Override
  public Next<Task> step(Task task, Step step) {
    TargetSurvey survey = surveyed.of(step.view());
    return step.tableWait()
        .until(() -> advance(task.phase(), survey, step))
        .orElse(unfinished(task));
  }

  /** Looks at the table once, and does what its phase calls for. Empty if the phase goes on. */
  private Optional<Next<Task>> advance(Phase phase, TargetSurvey survey, Step step) {
    TableState seen = table.describe().orElse(null);
    Phase next =
        switch (phase) {
          case CLEAR -> clear(seen, survey, step);
          case CREATE -> create(seen, survey, step);
          case INDEX, READY -> addIndexes(seen, survey, step);
        };
    if (next == Phase.READY) {
      boolean created = newTable.of(step.view()).isPresent();
      Optional<String> dropped = survey.table().filter(old -> created).map(TableState::id);
      if (created) {
        step.report(
            Report.TABLE, dropped.isPresent() ? TableFate.DROPPED_AND_CREATED : TableFate.CREATED);
      }
      PreparedTable prepared =
          new PreparedTable(requireNonNull(seen), created, dropped.orElse(null));
      return Optional.of(finished(new Task(next, prepared)));
    }
    return next == phase ? Optional.empty() : Optional.of(unfinished(new Task(next, null)));
  }

  private Phase clear(@Nullable TableState seen, TargetSurvey survey, Step step) {
    if (seen == null) {
      return Phase.CREATE;
    }
    if (seen.status() == TableState.Status.DELETING) {
      return Phase.CLEAR;
    }
    if (!survey.saw(seen)) {
      throw PreparedTable.changedMeanwhile(table);
    }
    if (!indexNames(requireNonNull(survey.existing())).containsAll(indexNames(seen))) {
      throw Failure.failed(
          "Cannot drop table %s: someone has added an index since the load began; start a new load",
          table.name());
    }
    TargetDefinitions.checkDroppable(seen, Failure.Kind.FAILED);
    step.beforeChange();
    new DroppedTable(survey.definition(), newTable.of(step.view()).orElseThrow())
        .store(step.view().store(), step.view().run().lane());
    table.drop();
    return Phase.CLEAR;
  }

  private static Set<String> indexNames(TableState seen) {
    return seen.definition().indexes().stream().map(Index::name).collect(Collectors.toSet());
  }

  private Phase create(@Nullable TableState seen, TargetSurvey survey, Step step) {
    TableSettings settings = newTable.of(step.view()).orElseThrow();
    step.beforeChange();
    if (seen == null) {
      table.create(survey.definition(), settings);
      return Phase.CREATE;
    }
    if (survey.saw(seen)) {
      // DescribeTable is eventually consistent: this reply lags, or the one that missed it did.
      return seen.status() == TableState.Status.DELETING ? Phase.CREATE : Phase.CLEAR;
    }
    if (seen.status() == TableState.Status.DELETING
        || !seen.definition().key().equals(survey.definition().key())) {
      throw PreparedTable.changedMeanwhile(table);
    }
    if (seen.status() != TableState.Status.ACTIVE) {
      return Phase.CREATE;
    }
    Optional<Failure> refusal =
        step.tableWait().changeSettings(() -> {}, () -> table.finishSettings(settings));
    if (refusal.isPresent()) {
      throw refusal.get();
    }
    DroppedTable.forget(step.view().store(), step.view().run().lane());
    return Phase.READY;
  }

  private Phase addIndexes(@Nullable TableState seen, TargetSurvey survey, Step step) {
    if (seen == null || !survey.saw(seen) || !seen.status().isUsable()) {
      throw PreparedTable.changedMeanwhile(table);
    }
    if (survey.definition().equals(requireNonNull(survey.existing()).definition())) {
      return Phase.READY;
    }
    if (seen.indexesBusy() || seen.status() != TableState.Status.ACTIVE) {
      return Phase.INDEX;
    }
    Set<String> present = indexNames(seen);
    Optional<Index> missing =
        survey.definition().indexes().stream()
            .filter(index -> !present.contains(index.name()))
            .findFirst();
    if (missing.isEmpty()) {
      return Phase.READY;
    }
    step.beforeChange();
    table.addIndex(survey.definition(), missing.get());
    return Phase.INDEX;
  }
}
