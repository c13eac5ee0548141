package dev.dynaferry.job.load;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.engine.RunView;
import dev.dynaferry.engine.StageList;
import dev.dynaferry.engine.StageResult;
import dev.dynaferry.engine.Step;
import dev.dynaferry.engine.sort.CompactStage;
import dev.dynaferry.engine.sort.SortedSequence;
import dev.dynaferry.item.Operation;
import dev.dynaferry.plan.stage.PlanStage;
import dev.dynaferry.plan.stage.ReadAgainStage;
import dev.dynaferry.plan.stage.SourceLookUp;
import dev.dynaferry.plan.survey.TargetSurvey;
import dev.dynaferry.report.Report;
import dev.dynaferry.sink.table.RecordRules;
import dev.dynaferry.source.RecordTransform;
import dev.dynaferry.source.table.TableConnector;
import dev.dynaferry.source.table.TableScan;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** The stages with which a diff of two tables confirms what their scans found, and then reports. */
record ReadAgainStages(ReviewStages review, TableConnector source, TableScan reads) {
  void diff(
      StageResult<TargetSurvey> survey,
      StageResult<List<SortedSequence>> records,
      StageResult<List<SortedSequence>> stored) {
    StageList stages = review.stages();
    StageResult<Optional<SourceLookUp>> lookUp = run -> lookUp(survey.of(run), run);
    ReadAgainStage again =
        stages.add(
            "read-again",
            new ReadAgainStage(
                lookUp,
                reads,
                survey.map(found -> found.table().orElseThrow()),
                records,
                stored,
                review.diffRules(survey)));
    var newRecords = CompactStage.addRounds(stages, "compact-input-again", again.newRecords());
    var newItems = CompactStage.addRounds(stages, "compact-target-again", again.newItems());
    PlanStage plan =
        review.diff(
            survey,
            run -> (lookUp.of(run).isPresent() ? newRecords : records).of(run),
            run -> (lookUp.of(run).isPresent() ? newItems : stored).of(run),
            unchecked -> {});
    stages.act(
        "count-read-again",
        ReadAgainStage.Outcome.class,
        step -> {
          RunView run = step.view();
          ReadAgainStage.Outcome outcome =
              lookUp.of(run).isPresent()
                  ? again.outcome(run)
                  : new ReadAgainStage.Outcome(
                      0,
                      0,
                      plan.summary(run).lines(),
                      "The source's key cannot be worked back from the table's");
          report(outcome, step);
          return outcome;
        });
  }

  /** Empty if the table's keys do not lead back to the source's. */
  private Optional<SourceLookUp> lookUp(TargetSurvey survey, RunView run) {
    TargetConfig target = review.spec().target();
    return Optional.of(
            new SourceLookUp(
                source,
                requireNonNull(survey.input().table()),
                survey.transformFor(
                    target,
                    review.spec().readSettings().transform(),
                    RecordTransform.Use.COMPARE,
                    review.masks().scope(run)),
                new RecordRules(target, survey.definition(), List.of(), () -> Operation.PUT)))
        .filter(found -> found.canWorkBackFrom(survey.definition().key()));
  }

  private static void report(ReadAgainStage.Outcome outcome, Step step) {
    List<String> warnings = new ArrayList<>();
    if (outcome.unread() > 0) {
      warnings.add(warning(outcome.unread(), requireNonNull(outcome.refusal())));
    }
    if (outcome.invalid() > 0) {
      warnings.add(
          warning(outcome.invalid(), "What the source holds there is invalid as a record"));
    }
    if (outcome.read() > 0) {
      step.report(Report.READ_AGAIN, outcome.read());
    }
    if (!warnings.isEmpty()) {
      step.report(Report.NOT_READ_AGAIN, outcome.unread() + outcome.invalid());
    }
    step.warn(warnings);
  }

  private static String warning(long keys, String reason) {
    return String.format(
        Locale.ROOT,
        "%,d differing %s not read again, so writes during the scans may show as differences. %s",
        keys,
        keys == 1 ? "key was" : "keys were",
        reason);
  }
}
