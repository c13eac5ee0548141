package dev.dynaferry.job.load;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.dynaferry.base.Amount;
import dev.dynaferry.base.Failure;
import dev.dynaferry.config.Pacing;
import dev.dynaferry.config.ReadSettings;
import dev.dynaferry.config.TableHandling;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.config.TransformSettings;
import dev.dynaferry.config.Workers;
import dev.dynaferry.engine.run.Admission;
import dev.dynaferry.engine.run.Run;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.engine.run.RunRequest;
import dev.dynaferry.job.JobSpec;
import dev.dynaferry.job.SourceTable;
import dev.dynaferry.job.WorkAhead;
import dev.dynaferry.job.load.input.BackupInput;
import dev.dynaferry.job.load.input.FileInput;
import dev.dynaferry.job.load.input.FollowedCopy;
import dev.dynaferry.job.load.input.LoadInput;
import dev.dynaferry.job.load.input.OwnItems;
import dev.dynaferry.job.load.input.TableInput;
import dev.dynaferry.job.load.input.UndoInput;
import dev.dynaferry.plan.PlanRules;
import dev.dynaferry.plan.ValueChecks;
import dev.dynaferry.plan.survey.TargetSurvey;
import dev.dynaferry.report.Action;
import dev.dynaferry.report.Report;
import dev.dynaferry.report.RunStatus;
import dev.dynaferry.sink.table.OperationRules;
import dev.dynaferry.source.Connector;
import dev.dynaferry.source.ReadOptions;
import dev.dynaferry.source.file.InputFiles;
import dev.dynaferry.source.table.Selection;
import dev.dynaferry.source.table.TableConnector;
import dev.dynaferry.source.table.TableScan;
import dev.dynaferry.store.Stores;
import dev.dynaferry.table.Alarms;
import dev.dynaferry.table.Tables;
import dev.dynaferry.transform.Transform;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What to load, and how.
 *
 * @param maxReadUnits the budget of each scan
 * @param place tells the target's table from its namesakes: an account or endpoint, and a Region
 * @param lookups what {@code lookup()} can read in the target's transform
 */
public record LoadSpec(
    TargetConfig target,
    LoadInput input,
    LoadIntent intent,
    Amount maxReadUnits,
    Starter starter,
    String place,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<LookupSource> lookups)
    implements JobSpec {
  public static final String KIND = "load";

  /** The place of every table, for a caller who reaches only one account and Region. */
  public static final String HERE = "here";

  public LoadSpec {
    if (intent instanceof LoadIntent.Write write && write.canary() != null) {
      checkCanary(target, input);
    }
    lookups = requireNonNullElse(lookups, List.of());
  }

  /** BAD_INPUT if a canary could not be taken back, or left standing. */
  private static void checkCanary(TargetConfig target, LoadInput input) {
    String obstacle = null;
    if (target.tableHandling() == TableHandling.DROP_AND_CREATE) {
      obstacle =
          "a drop: all of the table's items would be gone before its first write. Use TRUNCATE_EXISTING, or leave the canary out";
    } else if (!target.undo()) {
      obstacle = "--no-undo (undo: false): there would be no plan by which to take it back";
    } else if (input instanceof TableInput copy && copy.follow() != null) {
      obstacle =
          "--follow: the source's stream keeps its changes for only a day, and a canary may stand for longer";
    }
    if (obstacle != null) {
      throw Failure.badInput("Cannot use a canary with %s", obstacle);
    }
  }

  /** A command's load that asks nobody, and has no limits. */
  public static LoadSpec of(TargetConfig target, LoadInput input) {
    return new LoadSpec(
        target,
        input,
        LoadIntent.Write.AGREED,
        Amount.AUTO,
        new Starter.Command(),
        HERE,
        List.of());
  }

  public static LoadSpec ofFiles(TargetConfig target, InputFiles files) {
    return of(target, new FileInput(files));
  }

  /** That of a run which must be a load. */
  public static LoadSpec of(Run run) {
    return in(run)
        .orElseThrow(() -> Failure.badInput("Cannot use run %s: it is not a load", run.id()));
  }

  /** That of a load which any release has stored; empty for another kind of run. */
  public static Optional<LoadSpec> in(Run run) {
    if (!run.kind().equals(KIND)) {
      return Optional.empty();
    }
    return Optional.of(
        run.spec().has("input")
            ? run.specAs(LoadSpec.class)
            : run.specAs(FlatLoadSpec.class).toSpec());
  }

  public LoadSpec with(TargetConfig other) {
    return new LoadSpec(other, input, intent, maxReadUnits, starter, place, lookups);
  }

  public LoadSpec with(LoadInput other) {
    return new LoadSpec(target, other, intent, maxReadUnits, starter, place, lookups);
  }

  public LoadSpec with(LoadIntent other) {
    return new LoadSpec(target, input, other, maxReadUnits, starter, place, lookups);
  }

  public LoadSpec with(Starter other) {
    return new LoadSpec(target, input, intent, maxReadUnits, other, place, lookups);
  }

  public LoadSpec withMaxReadUnits(Amount units) {
    return new LoadSpec(target, input, intent, units, starter, place, lookups);
  }

  public LoadSpec withLookups(List<LookupSource> others) {
    return new LoadSpec(target, input, intent, maxReadUnits, starter, place, others);
  }

  @Override
  public List<Alarms> alarms() {
    return List.of(target.alarms());
  }

  @Override
  public LoadSpec with(Pacing pacing) {
    return with(pacing.applyTo(target))
        .withMaxReadUnits(requireNonNullElse(pacing.maxReadUnits(), maxReadUnits));
  }

  @Override
  public WorkAhead workAhead(Tables tables, Stores stores) {
    List<TableScan> scans = new ArrayList<>();
    TableScan own =
        TableScan.consistent(tables.open(target.connection(), target.table()), maxReadUnits);
    WorkAhead.Copy copy = null;
    if (connector(tables, stores) instanceof TableConnector source) {
      scans.add(source.scan());
      copy =
          writes() ? new WorkAhead.Copy(source.scan(), own.table(), target.maxWriteUnits()) : null;
    }
    if ((input instanceof OwnItems items && items.only() == null) || compares()) {
      scans.add(own.narrowedTo(Selection.of(Transform.of(target.transform()), Optional::of)));
    } else if (target.tableHandling().replacesItems()) {
      scans.add(own);
    }
    LookupSource.usedBy(this).forEach(lookup -> lookup.scan(this, tables).ifPresent(scans::add));
    return new WorkAhead(scans, copy);
  }

  @Override
  public LoadSpec at(String where) {
    return new LoadSpec(target, input, intent, maxReadUnits, starter, where, lookups);
  }

  @Override
  public LoadSpec withFilesMoved(UnaryOperator<InputFiles> move) {
    return with(input.withFilesMoved(move))
        .withLookups(lookups.stream().map(lookup -> lookup.withFilesMoved(move)).toList());
  }

  /** The files that its lookups come from. */
  public List<InputFiles> lookupFiles() {
    return lookups.stream().flatMap(lookup -> lookup.from().inputFiles().stream()).toList();
  }

  @Override
  public String kind() {
    return KIND;
  }

  @Override
  public String owner() {
    return target.name();
  }

  @Override
  public String lane() {
    return writes() ? tableLane() : RunRequest.PREVIEW_LANE;
  }

  String tableLane() {
    return RunRequest.tableLane(place, target.table());
  }

  @Override
  public Action command() {
    return writes() ? input.command() : compares() ? Action.DIFF : Action.DRY_RUN;
  }

  @Override
  public TransformSettings transform() {
    return target.transform();
  }

  @Override
  public Workers workers() {
    return target.workers();
  }

  /** Only a restore or an undo may go on over another run's half-done work. */
  @Override
  public Admission admission() {
    return input instanceof BackupInput || input instanceof UndoInput
        ? Admission.WAIT
        : Admission.STOP_IF_UNFINISHED;
  }

  @Override
  public Optional<String> undoneRun() {
    return input.undoneRun();
  }

  @Override
  public Optional<TargetConfig> ownTarget() {
    return Optional.of(target);
  }

  @Override
  public Optional<SourceTable> sourceTable() {
    return input.sourceTable();
  }

  @Override
  public Optional<String> nativeExportRoot() {
    return input.nativeExportRoot();
  }

  /** Whoever deletes with no way back may be erasing a person, whom its condition names. */
  @Override
  public boolean leavesNoTrace() {
    return command() == Action.DELETE && !target.undo();
  }

  @Override
  public boolean follows() {
    return input instanceof TableInput copy && copy.follow() != null;
  }

  /**
   * The copy that makes up for the gap at which a follower has stopped: it writes what differs,
   * deletes included, and follows on. {@code max_deletes} binds it.
   */
  @Override
  public Optional<LoadSpec> sequel(RunReport ended, boolean asks) {
    String gap = ended.get(Report.GAP).orElse(null);
    if (!(input instanceof TableInput copy)
        || copy.follow() == null
        || gap == null
        || ended.status() != RunStatus.FAILED) {
      return Optional.empty();
    }
    return Optional.of(
        with(target.with(Map.of("table_handling", TableHandling.TRUNCATE_EXISTING)))
            .with(new TableInput(copy.table(), new FollowedCopy(copy.follow().idleSeconds(), gap)))
            .with(
                new LoadIntent.Write(
                    Amount.deleteLimits(target.maxDeletes()),
                    asks ? LoadIntent.Asks.ALWAYS : LoadIntent.Asks.NEVER,
                    null)));
  }

  public boolean writes() {
    return intent instanceof LoadIntent.Write;
  }

  public boolean compares() {
    return intent instanceof LoadIntent.Diff;
  }

  /** The file in the inbox that has started it. */
  public Optional<Starter.Upload> upload() {
    return starter instanceof Starter.Upload upload ? Optional.of(upload) : Optional.empty();
  }

  Connector connector(Tables tables, Stores stores) {
    return input.connector(new LoadInput.Reading(target, compares(), maxReadUnits, tables, stores));
  }

  /** How the load's records make a plan, given what the stored items mean for them. */
  PlanRules rules(PlanRules.Basis basis, List<String> matchColumns) {
    boolean keepsExisting = input instanceof BackupInput backup && backup.missingOnly();
    return new PlanRules(
        basis,
        new OperationRules(target.versionAttribute(), target.lock(), keepsExisting, !target.undo()),
        matchColumns,
        input.lineRules(),
        key -> false,
        null);
  }

  /** What holds a file's values against those of the surveyed table; null if there is none. */
  @Nullable ValueChecks valueChecks(TargetSurvey survey) {
    ReadOptions options =
        new ReadOptions(
            readSettings(),
            survey.definition().key(),
            survey.unlessKey(target.matchColumns()),
            Map.of());
    return survey.existing() == null
        ? null
        : new ValueChecks(options, survey.spellings(), target.accept());
  }

  /**
   * A diff reads whole items, since {@code remove} and {@code only_columns} limit what it compares
   * on both sides.
   */
  ReadSettings readSettings() {
    return compares() ? target.read().with(target.transform().keepingAll()) : target.read();
  }
}
