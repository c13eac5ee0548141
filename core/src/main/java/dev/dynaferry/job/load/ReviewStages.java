package dev.dynaferry.job.load;

import dev.dynaferry.base.Amount;
import dev.dynaferry.base.Lists;
import dev.dynaferry.config.TableHandling;
import dev.dynaferry.engine.AskStage;
import dev.dynaferry.engine.CheckStage;
import dev.dynaferry.engine.RunView;
import dev.dynaferry.engine.StageList;
import dev.dynaferry.engine.StageResult;
import dev.dynaferry.engine.run.Findings;
import dev.dynaferry.engine.run.Question;
import dev.dynaferry.engine.run.Tally;
import dev.dynaferry.engine.sort.SortedSequence;
import dev.dynaferry.item.LineMarks;
import dev.dynaferry.plan.DiffRules;
import dev.dynaferry.plan.KeyRules;
import dev.dynaferry.plan.Loss;
import dev.dynaferry.plan.PlanRules;
import dev.dynaferry.plan.PlanSummary;
import dev.dynaferry.plan.stage.KeepRejectsStage;
import dev.dynaferry.plan.stage.LoadChecks;
import dev.dynaferry.plan.stage.PlanStage;
import dev.dynaferry.plan.stage.RecordIntake;
import dev.dynaferry.plan.survey.TargetSurvey;
import dev.dynaferry.report.Report;
import dev.dynaferry.report.TableFate;
import dev.dynaferry.source.Connector;
import dev.dynaferry.source.MaskKeyStage;
import dev.dynaferry.source.file.InputFiles;
import dev.dynaferry.table.TableDefinition;
import dev.dynaferry.table.TableState;
import dev.dynaferry.transform.Transform;
import dev.dynaferry.transform.Transformer;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** The stages that make a load's plan, check it, and show it. */
record ReviewStages(
    StageList stages, LoadSpec spec, Connector input, LoadChecks checks, MaskKeyStage masks) {

  PlanStage plan(
      StageResult<TargetSurvey> survey,
      StageResult<List<SortedSequence>> records,
      StageResult<List<SortedSequence>> stored,
      StageResult<KeyRules> rules) {
    return plan(survey, records, stored, rules, run -> true);
  }

  PlanStage plan(
      StageResult<TargetSurvey> survey,
      StageResult<List<SortedSequence>> records,
      StageResult<List<SortedSequence>> stored,
      StageResult<KeyRules> rules,
      StageResult<Boolean> needed) {
    PlanStage plan =
        stages.add(
            "plan",
            new PlanStage(
                records,
                stored,
                rules,
                needed,
                input.isOneTable(),
                spec.intent().savesPlan(),
                survey.map(this::origin)));
    if (input.isOneTable()) {
      stages.check("refuse-collisions", run -> checks.refuseCollisions(plan.summary(run)));
    }
    if (spec.intent().savesPlan()) {
      stages.act("index-plan", Integer.class, plan::indexLines);
    }
    return plan;
  }

  /** A comparison of two inputs is for no table, and one that is yet to be made has only a name. */
  private LineMarks origin(TargetSurvey survey) {
    String name = spec.compares() ? null : spec.target().table();
    return survey.table().map(TableState::asOrigin).orElse(LineMarks.of(name, null));
  }

  /**
   * Whether a load's plan could stop it, has rejects to keep, is to be shown, or has a canary. PUTs
   * into a new table need no pass for any of that.
   */
  boolean needsPlanFirst(TargetSurvey survey, RecordIntake.Result records) {
    TableDefinition source = survey.input().definition();
    boolean keepsKeys =
        source != null
            && source.key().equals(survey.definition().key())
            && spec.target().transform().rename().isEmpty()
            && spec.target().transform().set().isEmpty()
            && spec.target().transform().scrub().isEmpty()
            && spec.input().inputFiles().filter(InputFiles::mayRepeatKeys).isEmpty();
    return survey.existing() != null
        || records.puts() < records.valid()
        || spec.target().versionAttribute() != null
        || !(spec.intent() instanceof LoadIntent.Write write)
        || write.asks() == LoadIntent.Asks.ALWAYS
        || write.canary() != null
        || (input.isOneTable() && !keepsKeys);
  }

  /** Reports how records differ from stored items. */
  PlanStage diff(
      StageResult<TargetSurvey> survey,
      StageResult<List<SortedSequence>> records,
      StageResult<List<SortedSequence>> stored,
      Consumer<PlanStage> validate) {
    PlanStage plan = plan(survey, records, stored, diffRules(survey));
    validate.accept(plan);
    keepConflicts(plan.rejectFiles());
    stages.add("preview", new CheckStage(run -> plan.summary(run).asDiff()));
    return plan;
  }

  StageResult<KeyRules> diffRules(StageResult<TargetSurvey> survey) {
    return run ->
        new DiffRules(
            spec.rules(PlanRules.Basis.COMPARED, List.of())
                .checking(spec.valueChecks(survey.of(run))),
            transformer(survey.of(run), run));
  }

  /** The target's whole transform, for the table's own items. */
  Transformer transformer(TargetSurvey survey, RunView run) {
    return new Transformer(
        new Transform(spec.target().transform(), survey.definition().key().names()),
        masks.scope(run));
  }

  /** Those that stop the load, and the one past which it asks. */
  List<Amount> deleteLimits() {
    return Lists.join(spec.intent().deleteLimits(), asksAbove().stream().toList());
  }

  /**
   * Stops a load that seems a mistake, passes {@code max_deletes} or would create an empty table.
   * Then it shows the plan of a dry run, or else asks where that is due.
   *
   * @return empty for a dry run, which ends here
   */
  Optional<AskStage> decide(
      StageResult<TargetSurvey> survey,
      StageResult<PlanSummary> plan,
      StageResult<List<String>> conflicts,
      StageResult<Loss> loss) {
    return decide(survey, plan, conflicts, run -> List.of(), loss);
  }

  /** The same, for a load that has rejected records before its plan, for these {@code reasons}. */
  Optional<AskStage> decide(
      StageResult<TargetSurvey> survey,
      StageResult<PlanSummary> plan,
      StageResult<List<String>> conflicts,
      StageResult<List<String>> reasons,
      StageResult<Loss> loss) {
    StageResult<Tally> preview = run -> preview(survey.of(run), plan.of(run), reasons.of(run));
    // A load that is refused for its rejects alone must still keep them.
    stages.add(
        "keep-refused",
        new KeepRejectsStage(
            "conflicts",
            run ->
                survey.of(run).existing() == null && plan.of(run).lines() == 0
                    ? conflicts.of(run)
                    : List.of()));
    stages.add(
        "check-stops",
        new CheckStage(run -> new PlanStops(spec, survey.of(run), plan.of(run)).check(run)));
    stages.check(
        "limit-losses",
        run -> {
          if (survey.of(run).existing() == null) {
            checks.requireItems(plan.of(run));
          }
          spec.intent().deleteLimits().forEach(limit -> checks.limitDeletes(limit, loss.of(run)));
        });
    if (!spec.writes()) {
      keepConflicts(conflicts);
      stages.add("preview", new CheckStage(preview.map(found -> found.with(Report.DRY_RUN, true))));
      return Optional.empty();
    }
    return Optional.of(
        stages.add(
            Question.STAGE,
            new AskStage(run -> question(run, survey.of(run), plan, preview, loss))));
  }

  /** Adds the plan's summary, and its unchanged and rejected records, to the run's report. */
  void keep(StageResult<PlanSummary> plan, StageResult<List<String>> conflicts) {
    keepConflicts(conflicts);
    stages.add("count-unwritten", new CheckStage(plan.map(PlanSummary::summarised)));
  }

  private void keepConflicts(StageResult<List<String>> files) {
    stages.add("keep-conflicts", new KeepRejectsStage("conflicts", files));
  }

  private Optional<Findings> question(
      RunView run,
      TargetSurvey survey,
      StageResult<PlanSummary> plan,
      StageResult<Tally> preview,
      StageResult<Loss> losses) {
    if (!(spec.intent() instanceof LoadIntent.Write write)
        || write.asks() == LoadIntent.Asks.NEVER) {
      return Optional.empty();
    }
    Loss loss = losses.of(run);
    Optional<Amount> passed = asksAbove().filter(loss::passes);
    boolean replaces = spec.target().tableHandling().replacesItems() && survey.existing() != null;
    boolean asks =
        write.asks() == LoadIntent.Asks.ALWAYS
            && (!spec.input().mayFindNothing() || plan.of(run).lines() > 0);
    if (!asks && !replaces && passed.isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        new Findings(
            preview.of(run), survey.existing() == null ? null : loss.items(), passed.orElse(null)));
  }

  private Optional<Amount> asksAbove() {
    return spec.intent() instanceof LoadIntent.Write write
        ? Optional.ofNullable(write.asksAbove())
        : Optional.empty();
  }

  private Tally preview(TargetSurvey survey, PlanSummary plan, List<String> earlierReasons) {
    Tally preview =
        plan.preview().with(Report.REJECT_SAMPLES, Lists.join(earlierReasons, plan.reasons()));
    if (survey.existing() == null) {
      return preview.with(Report.TABLE, TableFate.WOULD_BE_CREATED);
    }
    return spec.target().tableHandling() == TableHandling.DROP_AND_CREATE
        ? preview.with(Report.TABLE, TableFate.WOULD_BE_DROPPED_AND_CREATED)
        : preview;
  }
}
