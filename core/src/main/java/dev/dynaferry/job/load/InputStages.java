package dev.dynaferry.job.load;

import static java.util.Objects.requireNonNullElse;

import dev.dynaferry.base.Failure;
import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.config.ReadSettings;
import dev.dynaferry.config.Stop;
import dev.dynaferry.config.TableHandling;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.engine.CheckStage;
import dev.dynaferry.engine.StageList;
import dev.dynaferry.engine.StageResult;
import dev.dynaferry.engine.run.Tally;
import dev.dynaferry.engine.sort.CompactStage;
import dev.dynaferry.engine.sort.SortedFile;
import dev.dynaferry.engine.sort.SortedSequence;
import dev.dynaferry.item.InvalidRecord;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.Operation;
import dev.dynaferry.job.load.input.TableInput;
import dev.dynaferry.plan.PlanSummary;
import dev.dynaferry.plan.stage.KeepRejectsStage;
import dev.dynaferry.plan.stage.LoadChecks;
import dev.dynaferry.plan.stage.PlanStage;
import dev.dynaferry.plan.stage.RecordIntake;
import dev.dynaferry.plan.survey.TargetSurvey;
import dev.dynaferry.sink.table.PlanLineRules;
import dev.dynaferry.sink.table.RecordCheck;
import dev.dynaferry.sink.table.RecordRules;
import dev.dynaferry.sink.table.Write;
import dev.dynaferry.source.Connector;
import dev.dynaferry.source.MaskKeyStage;
import dev.dynaferry.source.ReadStage;
import dev.dynaferry.source.RecordTransform;
import dev.dynaferry.source.RejectedKeys;
import dev.dynaferry.source.file.InputFiles;
import dev.dynaferry.transform.LeakRule;
import dev.dynaferry.transform.NameRule;
import dev.dynaferry.transform.Transform;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The stages that read and check a load's records. Each method adds some, and gives their result.
 *
 * @param standsIn whether the input takes the place of a table, in a comparison of two inputs
 */
record InputStages(
    StageList stages,
    LoadSpec spec,
    Connector input,
    LoadChecks checks,
    MaskKeyStage masks,
    boolean standsIn) {
  /** Reads records that are to be applied to the items that the table has. */
  StageResult<RecordIntake.Result> additions(StageResult<TargetSurvey> survey) {
    TargetConfig target = spec.target();
    return read(
        survey,
        found ->
            new RecordRules(
                target,
                found.definition(),
                found.unlessKey(target.matchColumns()),
                () -> putIntoEmpty(found)),
        tolerance());
  }

  /** Reads records that stand for items to compare with others. */
  StageResult<RecordIntake.Result> items(StageResult<TargetSurvey> survey) {
    return read(survey, this::puttingRules, tolerance());
  }

  /** Reads records that stand for items, and whose types no other items decide. */
  StageResult<RecordIntake.Result> itemsAsTyped(StageResult<TargetSurvey> survey) {
    return read(survey, this::puttingRules, tolerance(), false);
  }

  StageResult<RecordIntake.Result> planLines(StageResult<TargetSurvey> survey) {
    // An old value that no longer fits must not keep all others from being put back.
    boolean takesBack = spec.input().lineRules().undoes();
    return read(
        survey,
        found ->
            new PlanLineRules(
                found.definition().key(), takesBack ? List.of() : found.definition().indexes()),
        spec.input().goesOnPastInvalidRecords()
            ? tolerance()
            : new Tolerance(0, "a plan must be sound as a whole"));
  }

  /** Reads records that are to replace the table's items, and so must all be sound. */
  StageResult<RecordIntake.Result> replacements(StageResult<TargetSurvey> survey) {
    TableHandling handling = spec.target().tableHandling();
    var read = read(survey, this::replacingRules, tolerance());
    if (spec.input().content().mustHaveRecords()) {
      stages.check("require-records", run -> checks.requireRecords(read.of(run), handling));
    }
    return read;
  }

  /**
   * Tells the stored items that must stay although no record is for them, since theirs were
   * rejected.
   */
  StageResult<Predicate<Item>> spared(
      StageResult<TargetSurvey> survey, StageResult<RecordIntake.Result> read) {
    return repairs()
        ? RejectedKeys.gather(
                stages,
                read.map(RecordIntake.Result::rejectedKeys),
                survey.map(found -> found.definition().key()))
            .map(keys -> keys::mayInclude)
        : run -> key -> false;
  }

  /**
   * Stops an update, a delete or a move whose transform uses a name or a type that no scanned item
   * has.
   */
  void checkNames(ReadStage<?, ?> scan, StageResult<PlanSummary> plan) {
    stages.add(
        "check-edited-names",
        scan.slipCheck(
            (slips, run) ->
                slips.judgeEdit(spec.target().accept(), plan.of(run).lines() > 0, isDryRun())));
  }

  StageResult<List<SortedSequence>> sort(StageResult<List<SortedFile>> records) {
    return CompactStage.addRounds(stages, "compact-input", records);
  }

  /**
   * Holds the records that only their stored items show to be invalid to the same limit as the
   * others.
   */
  void validateTypes(StageResult<RecordIntake.Result> read, PlanStage plan) {
    Tolerance tolerance = tolerance();
    StageResult<RecordIntake.Result> all = run -> read.of(run).after(plan.summary(run));
    stages.add(
        "keep-mistyped",
        new KeepRejectsStage(
            "conflicts",
            run ->
                LoadChecks.hasTooManyInvalid(all.of(run), tolerance.records())
                    ? plan.rejectFiles().of(run)
                    : List.of()));
    stages.check(
        "validate-types",
        run -> checks.limitInvalid(all.of(run), tolerance.records(), tolerance.rule()));
  }

  /** How many records may be invalid, and the rule that says so. */
  private record Tolerance(long records, String rule) {}

  private Tolerance tolerance() {
    TargetConfig target = spec.target();
    if (repairs()) {
      return new Tolerance(
          DatasetConfig.MOST_REJECTS, "a repair goes on past " + DatasetConfig.MOST_REJECTS);
    }
    if (spec.input().goesOnPastInvalidRecords()) {
      return new Tolerance(Long.MAX_VALUE, "it goes on past any number");
    }
    if (!removesWhatItLacks()) {
      return new Tolerance(target.maxRejects(), "max_rejects is " + target.maxRejects());
    }
    return new Tolerance(
        0,
        spec.compares()
            ? "a plan would remove their items"
            : target.tableHandling() + " tolerates none");
  }

  /**
   * Whether it makes up for a follower's gap, and so goes on past what the follower would reject.
   */
  private boolean repairs() {
    return spec.input() instanceof TableInput copy
        && copy.follow() != null
        && copy.follow().repairs() != null;
  }

  private boolean removesWhatItLacks() {
    return spec.compares()
        ? spec.intent().savesPlan()
        : spec.target().tableHandling().replacesItems();
  }

  /** After a drop the records meet no items, and without undo only a truncate reads them. */
  private boolean followsStoredItems() {
    return spec.compares()
        || switch (spec.target().tableHandling()) {
          case TRUNCATE_EXISTING -> true;
          case DROP_AND_CREATE -> false;
          case USE_EXISTING, CREATE_IF_NEEDED -> spec.target().undo();
        };
  }

  private StageResult<RecordIntake.Result> read(
      StageResult<TargetSurvey> survey,
      Function<TargetSurvey, RecordCheck> check,
      Tolerance tolerance) {
    return read(survey, check, tolerance, followsStoredItems());
  }

  private StageResult<RecordIntake.Result> read(
      StageResult<TargetSurvey> survey,
      Function<TargetSurvey, RecordCheck> check,
      Tolerance tolerance,
      boolean planned) {
    boolean compares = spec.compares();

    ReadSettings settings = spec.readSettings();
    InputFiles files = spec.input().inputFiles().orElse(null);
    if (files != null && (removesWhatItLacks() || putsPartsOfItems(files))) {
      stages.add("check-snapshot", new CheckStage(survey.map(found -> checkWhole(files, found))));
    }
    boolean mustNotLeak = spec.input().content().mustNotLeak() && !compares;
    if (mustNotLeak) {
      stages.check(
          "refuse-leaks",
          run ->
              LeakRule.checkSettings(
                  new Transform(
                      settings.transform(),
                      spec.target().identifying(survey.of(run).definition().key())),
                  spec.target().accept()));
    }
    StageResult<RecordTransform> transforms =
        run ->
            survey
                .of(run)
                .transformFor(
                    spec.target(),
                    settings.transform(),
                    compares ? RecordTransform.Use.COMPARE : RecordTransform.Use.WRITE,
                    masks.scope(run));
    LeakRule leaks =
        new LeakRule(
            spec.target().accept(), repairs() ? LeakRule.Action.REJECT : LeakRule.Action.STOP);
    var read =
        RecordIntake.read(
            stages,
            input,
            new RecordIntake.Reading(
                settings.keeping(spec.target().versionAttribute()),
                spec.target().matchColumns(),
                mustNotLeak ? transforms.map(each -> each.guardedBy(leaks)) : transforms,
                nameRule(),
                planned,
                removesWhatItLacks(),
                standsIn),
            survey,
            survey.map(check),
            tolerance.records());
    stages.add(
        "keep-invalid",
        new KeepRejectsStage("invalid", read.map(RecordIntake.Result::rejectFiles)));
    stages.check(
        "validate",
        run -> checks.limitInvalid(read.of(run), tolerance.records(), tolerance.rule()));
    return read;
  }

  /** Whether an index has left out attributes of items that are to replace the stored ones. */
  private boolean putsPartsOfItems(InputFiles files) {
    return !spec.compares()
        && requireNonNullElse(spec.target().operation(), Operation.PUT) == Operation.PUT
        && files.origins().stream()
            .flatMap(origin -> Stream.ofNullable(origin.provenance()))
            .anyMatch(snapshot -> snapshot.index() != null && snapshot.projected());
  }

  /** Stops a load that would replace a table's items with a partial snapshot of them. */
  private Tally checkWhole(InputFiles files, TargetSurvey survey) {
    List<Stop> stops =
        files.origins().stream()
            .flatMap(origin -> Stream.ofNullable(origin.provenance()))
            .filter(snapshot -> !snapshot.isWhole() && survey.hasArn(snapshot.tableArn()))
            .map(
                snapshot ->
                    new Stop(
                        Stop.PARTIAL_SNAPSHOT,
                        "The input is a partial snapshot (%s) of table %s itself, which would lose whatever the snapshot leaves out or masks."
                            .formatted(snapshot.differences(), spec.target().table())))
            .toList();
    if (!isDryRun()) {
      Stop.refuse(stops, spec.target().accept());
    }
    return Tally.NONE.warning(Stop.foretell(stops, spec.target().accept()));
  }

  private NameRule nameRule() {
    if (spec.compares()) {
      return NameRule.WARNS;
    }
    List<String> accepted = spec.target().accept();
    return (spec.input().content().mustNotLeak()
            ? NameRule.forTable(accepted)
            : NameRule.forFiles(accepted))
        .previewing(isDryRun());
  }

  private boolean isDryRun() {
    return spec.intent() instanceof LoadIntent.DryRun;
  }

  private RecordRules puttingRules(TargetSurvey survey) {
    return new RecordRules(spec.target(), survey.definition(), List.of(), () -> Operation.PUT);
  }

  private RecordCheck replacingRules(TargetSurvey survey) {
    RecordRules rules = puttingRules(survey);
    return (change, position) -> {
      Operation operation = rules.operationOf(change);
      if (Write.needsItem(operation) && change.line() == null) {
        throw new InvalidRecord(
            "%s needs an existing item, but %s starts from none",
            operation, spec.target().tableHandling());
      }
      return rules.check(change, position);
    };
  }

  /** The operation of a record that names none. */
  private Operation putIntoEmpty(TargetSurvey survey) {
    if (!survey.sampled().isEmpty()) {
      throw Failure.badSetup(
          """
          Cannot load table %s: it already has items, and nothing is overwritten by default. Choose one:
            operation INSERT                   add new items, and reject records for existing ones
            operation UPDATE                   set the given attributes of existing items only
            operation UPSERT                   set the given attributes, and add new items
            operation PUT                      replace existing items whole, and add new ones
            operation DELETE                   remove the items with these keys
            table_handling TRUNCATE_EXISTING   make the table hold exactly the input
          As flags, these are --operation and --table-handling."""
              .formatted(spec.target().table()));
    }
    return Operation.PUT;
  }
}
