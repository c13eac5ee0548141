package dev.dynaferry.plan.survey;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.base.Failure;
import dev.dynaferry.engine.RunView;
import dev.dynaferry.engine.Stage;
import dev.dynaferry.engine.StageResult;
import dev.dynaferry.engine.Step;
import dev.dynaferry.plan.damage.Spelling;
import dev.dynaferry.report.Report;
import dev.dynaferry.source.Connector;
import dev.dynaferry.source.table.TableLookup;
import dev.dynaferry.source.table.TableScan;
import dev.dynaferry.table.TableState;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A load's first stage: looks at the table and the input, and refuses what cannot be carried
 * through.
 *
 * @param sampleSize how many of the table's items to sample, which may be none
 */
public record SurveyStage(
    TableScan target, String tableLane, Connector input, DefinitionChoice choice, int sampleSize)
    implements Stage<SurveyStage.Task> {
  public record Task(@Nullable TargetSurvey survey) {}

  public StageResult<TargetSurvey> survey() {
    return result().map(task -> requireNonNull(task.survey()));
  }

  @Override
  public boolean scans() {
    return true;
  }

  @Override
  public List<Task> plan(RunView view) {
    return List.of(new Task(null));
  }

  @Override
  public Next<Task> step(Task task, Step step) {
    step.view()
        .unfinishedIn(tableLane)
        .ifPresent(earlier -> step.report(Report.UNFINISHED_RUN, earlier.run()));
    return step.tableWait()
        .until(() -> surveyIfSettled(step))
        .map(survey -> finished(new Task(survey)))
        .orElse(unfinished(task));
  }

  /** Empty while the table is being created or deleted. */
  private Optional<TargetSurvey> surveyIfSettled(Step step) {
    TableState existing = TableLookup.findInAnyState(target.table()).orElse(null);
    if (existing == null || existing.status().isUsable()) {
      return Optional.of(survey(existing, step));
    }
    if (existing.status() == TableState.Status.UNUSABLE) {
      throw Failure.badSetup(
          "Cannot load table %s: it is archived, or its encryption key is out of reach",
          target.table().name());
    }
    return Optional.empty();
  }

  private TargetSurvey survey(@Nullable TableState existing, Step step) {
    Connector.Facts facts = input.inspect();
    DroppedTable dropped = DroppedTable.find(step.view().store(), tableLane).orElse(null);
    Map<String, Set<Spelling>> spellings = new TreeMap<>();
    return new TargetSurvey(
        existing,
        choice.choose(existing, dropped == null ? null : dropped.definition(), facts.definition()),
        dropped,
        facts,
        existing == null
            ? Map.of()
            : target.sampleTypes(
                existing, sampleSize, step, item -> Spelling.note(item, spellings)),
        spellings);
  }
}
