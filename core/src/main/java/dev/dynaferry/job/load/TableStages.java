package dev.dynaferry.job.load;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.apply.Canary;
import dev.dynaferry.apply.Destination;
import dev.dynaferry.apply.Portion;
import dev.dynaferry.apply.PrepareTableStage;
import dev.dynaferry.apply.SealBackupStage;
import dev.dynaferry.apply.WriteStage;
import dev.dynaferry.base.Amount;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Lists;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.engine.CheckStage;
import dev.dynaferry.engine.RunView;
import dev.dynaferry.engine.StageList;
import dev.dynaferry.engine.StageResult;
import dev.dynaferry.engine.run.Tally;
import dev.dynaferry.engine.sort.CompactStage;
import dev.dynaferry.engine.sort.SortedSequence;
import dev.dynaferry.item.InvalidRecord;
import dev.dynaferry.item.KeySchema;
import dev.dynaferry.job.load.input.OwnItems;
import dev.dynaferry.plan.KeyRules;
import dev.dynaferry.plan.Loss;
import dev.dynaferry.plan.PlanSummary;
import dev.dynaferry.plan.stage.ItemSink;
import dev.dynaferry.plan.stage.LookUpStage;
import dev.dynaferry.plan.stage.MatchStage;
import dev.dynaferry.plan.stage.RecordIntake;
import dev.dynaferry.plan.stage.SeenNames;
import dev.dynaferry.plan.survey.DefinitionChoice;
import dev.dynaferry.plan.survey.SurveyStage;
import dev.dynaferry.plan.survey.TargetSurvey;
import dev.dynaferry.source.Connector;
import dev.dynaferry.source.ReadStage;
import dev.dynaferry.source.RecordTransform;
import dev.dynaferry.source.Source;
import dev.dynaferry.source.table.CountStage;
import dev.dynaferry.source.table.Selection;
import dev.dynaferry.source.table.TableScan;
import dev.dynaferry.source.table.TableSource;
import dev.dynaferry.table.Table;
import dev.dynaferry.table.TableSettings;
import dev.dynaferry.table.TableState;
import dev.dynaferry.transform.Transform;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The stages that reach a load's table. Each method adds some, and gives their result. */
final class TableStages {
  /** The table's items, as they were staged and in few enough sequences to merge. */
  record StoredItems(ReadStage<?, ItemSink.Staged> scan, StageResult<List<SortedSequence>> sorted) {
    /** How many items the table has, if all were read. */
    Optional<Long> total(RunView run) {
      return run.results(scan).isEmpty()
          ? Optional.empty()
          : Optional.of(SortedSequence.entries(sorted.of(run)));
    }
  }

  private final StageList stages;
  private final LoadSpec spec;
  private final TargetConfig target;
  private final Table table;
  private final TableScan reads;

  TableStages(StageList stages, LoadSpec spec, Table table) {
    this.stages = stages;
    this.spec = spec;
    this.target = spec.target();
    this.table = table;
    boolean needNotRead =
        target.undo()
            && !target.tableHandling().replacesItems()
            && target.matchColumns().isEmpty()
            && !spec.compares()
            && spec.input().content().takesLoadSettings();
    this.reads =
        TableScan.consistent(table, spec.maxReadUnits())
            .advising(
                needNotRead
                    ? "To write without reading, and with no way back, name an operation and pass --no-undo (undo: false)"
                    : "");
  }

  TableScan reads() {
    return reads;
  }

  StageResult<TargetSurvey> survey(Connector input, DefinitionChoice choice, int sampleSize) {
    StageResult<TargetSurvey> survey =
        stages
            .add("survey", new SurveyStage(reads, spec.tableLane(), input, choice, sampleSize))
            .survey();
    stages.check("check-lock", run -> checkLock(survey.of(run).definition().key()));
    return survey;
  }

  /** What the settings alone do not show: a load may rename a column to the lock, for new items. */
  private void checkLock(KeySchema key) {
    Map<String, String> rename =
        spec.input() instanceof OwnItems ? target.transform().rename() : Map.of();
    for (String lock : target.lock().names()) {
      if (key.names().contains(lock) || rename.containsKey(lock) || rename.containsValue(lock)) {
        throw Failure.badInput(
            "Cannot use %s as the lock_attribute: %s",
            InvalidRecord.quote(lock),
            key.names().contains(lock)
                ? "it is part of the key, which never changes"
                : "the update renames it");
      }
    }
  }

  /** Finds the items of the records that name them by match columns, if there are such records. */
  MatchStage match(StageResult<TargetSurvey> survey, StageResult<RecordIntake.Result> read) {
    TableSource items =
        new TableSource(
            reads,
            run -> survey.of(run).table().filter(found -> !read.of(run).toMatch().isEmpty()));
    var scan =
        stages.add(
            "scan-for-matches",
            new ReadStage<>(items, ItemSink.keysBy(target.matchColumns(), keyOf(survey))));
    var keys =
        CompactStage.addRounds(stages, "compact-candidates", scan.states().map(ItemSink::files));
    var records =
        CompactStage.addRounds(stages, "compact-unmatched", read.map(RecordIntake.Result::toMatch));
    return stages.add(
        "match",
        new MatchStage(
            target.matchColumns(),
            records,
            keys,
            survey.map(found -> Optional.ofNullable(spec.valueChecks(found)))));
  }

  /** Reads every item, unless {@code wanted} is empty. */
  StoredItems scan(StageResult<TargetSurvey> survey, StageResult<Optional<TableState>> wanted) {
    return sorted(addScan("scan-target", survey, wanted));
  }

  /**
   * Reads the items of those partitions that {@code where} leaves, and of them the ones that {@code
   * selection} does.
   */
  StoredItems scanPartitions(
      StageResult<TargetSurvey> survey, @Nullable StageResult<RecordTransform> selection) {
    Transform transform = Transform.of(target.transform());
    Selection wanted =
        Selection.of(
            transform,
            name ->
                Optional.of(name)
                    .filter(any -> !spec.compares() || transform.isTestedAsItEnds(name)));
    // A move's guards name the attributes of the items around it too.
    boolean moves = spec.input().equals(OwnItems.TO_MOVE);
    Source<?> items =
        spec.input() instanceof OwnItems own && own.only() != null
            ? new LeftoverItems(own.only(), reads, survey, target.lock())
            : new TableSource(
                reads.narrowedTo(moves ? wanted.inWholePartitions() : wanted),
                survey.map(TargetSurvey::table));
    return sorted(
        stages.add(
            "scan-target",
            new ReadStage<>(items, selection, ItemSink.byKey(keyOf(survey)).notingNames(moves))));
  }

  /**
   * The names that a move's guards require to be absent. A few leftover items would show too few.
   */
  StageResult<List<String>> attributeNames(StageResult<TargetSurvey> survey, StoredItems scanned) {
    ReadStage<?, ItemSink.Staged> scan =
        spec.input().equals(OwnItems.TO_MOVE)
            ? scanned.scan()
            : stages.add(
                "scan-names",
                new ReadStage<>(
                    new TableSource(reads, survey.map(TargetSurvey::table)),
                    null,
                    new ItemSink(run -> item -> Optional.empty(), true)));
    return scan.states()
        .map(tasks -> SeenNames.of(tasks.stream().map(ItemSink.Staged::names).toList()));
  }

  private StoredItems sorted(ReadStage<?, ItemSink.Staged> scan) {
    return new StoredItems(
        scan, CompactStage.addRounds(stages, "compact-target", scan.states().map(ItemSink::files)));
  }

  /** Reads the records' items, by key or by a scan, unless {@code wanted} is empty. */
  StoredItems readItemsOf(
      StageResult<List<SortedSequence>> records,
      StageResult<TargetSurvey> survey,
      StageResult<Optional<TableState>> wanted) {
    Function<Boolean, StageResult<Optional<TableState>>> ifScanIsCheaper =
        expected ->
            run ->
                wanted
                    .of(run)
                    .filter(
                        state ->
                            LookUpStage.scanIsCheaper(
                                    state, SortedSequence.entries(records.of(run)))
                                == expected);
    var scan = addScan("scan-target", survey, ifScanIsCheaper.apply(true));
    var lookUp =
        stages.add("look-up", new LookUpStage(reads, ifScanIsCheaper.apply(false), records));
    return new StoredItems(
        scan,
        CompactStage.addRounds(
            stages,
            "compact-target",
            run -> Lists.join(ItemSink.files(scan.states().of(run)), lookUp.files().of(run))));
  }

  private ReadStage<?, ItemSink.Staged> addScan(
      String name, StageResult<TargetSurvey> survey, StageResult<Optional<TableState>> wanted) {
    return stages.add(
        name, new ReadStage<>(new TableSource(reads, wanted), ItemSink.byKey(keyOf(survey))));
  }

  /**
   * Finds out what share of the table some removals are, as far as the limits need that. The
   * table's own count is stale, so it can clear a load but never stop one.
   */
  StageResult<Loss> loss(
      StageResult<TargetSurvey> survey,
      StageResult<Optional<Long>> known,
      StageResult<Long> removed,
      List<Amount> limits) {

    CountStage count =
        stages.add(
            "count-target",
            new CountStage(
                reads,
                survey.map(TargetSurvey::table),
                run -> {
                  long enough = Loss.itemsToClear(removed.of(run), limits);
                  return known.of(run).isPresent()
                          || survey
                              .of(run)
                              .table()
                              .filter(state -> state.itemCount() < enough)
                              .isEmpty()
                      ? 0
                      : enough;
                },
                !target.undo()));
    return run -> new Loss(removed.of(run), known.of(run).or(() -> count.total(run)).orElse(null));
  }

  void checkDroppable(StageResult<TargetSurvey> survey) {
    stages.check(
        "check-droppable", run -> survey.of(run).table().ifPresent(old -> table.checkDroppable()));
  }

  /**
   * Saves the scanned items.
   *
   * @param isStale whether to scan them again: they are as old as a question, and no guard will
   *     protect newer ones
   */
  StageResult<Optional<TableSettings>> backUp(
      StageResult<TargetSurvey> survey, StoredItems stored, StageResult<Boolean> isStale) {
    var again =
        addScan(
            "scan-for-backup",
            survey,
            run -> survey.of(run).table().filter(any -> isStale.of(run)));
    return SealBackupStage.backUp(
        stages,
        table,
        survey,
        run -> ItemSink.files((isStale.of(run) ? again : stored.scan()).states().of(run)));
  }

  PrepareTableStage prepare(
      StageResult<TargetSurvey> survey, StageResult<Optional<TableSettings>> newTable) {
    return stages.add("prepare", new PrepareTableStage(table, survey, newTable));
  }

  /**
   * Applies a plan. Items that the input lacks go last, so the table is never empty meanwhile.
   *
   * @param planned whether the plan has been worked out and counted before
   */
  void write(
      PrepareTableStage prepare,
      StageResult<KeyRules> rules,
      StageResult<List<SortedSequence>> records,
      StageResult<List<SortedSequence>> stored,
      StageResult<PlanSummary> plan,
      StageResult<Boolean> planned) {
    Long canary = spec.intent().canary();
    Destination destination = new Destination(reads, prepare.prepared(), target, canary != null);
    StageResult<Boolean> readsBack = plan.map(summary -> summary.writes().readUnits() > 0);
    Function<StageResult<Portion>, WriteStage> writing =
        portion -> new WriteStage(destination, rules, records, stored, portion, readsBack);
    StageResult<Portion> changes =
        run ->
            Portion.changes(
                planned.of(run)
                    ? plan.of(run).lines() - plan.of(run).surplus()
                    : SortedSequence.entries(records.of(run)));
    StageResult<Portion> removals = plan.map(summary -> Portion.removals(summary.surplus()));
    if (canary != null) {
      Canary rest = Canary.add(stages, canary, plan, changes, removals, writing);
      changes = rest.changes();
      removals = rest.removals();
    }
    WriteStage write = stages.add("write", writing.apply(changes));
    stages.add("delete", writing.apply(removals));
    stages.add(
        "count-repeats",
        new CheckStage(run -> planned.of(run) ? Tally.NONE : write.summary(run).beforeWriting()));
  }

  /** The key of the table that there is, which a drop may be about to change. */
  private static StageResult<KeySchema> keyOf(StageResult<TargetSurvey> survey) {
    return survey.map(found -> requireNonNull(found.existing()).definition().key());
  }
}
