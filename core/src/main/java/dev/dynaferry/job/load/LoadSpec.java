package dev.dynaferry.job.load;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.dynaferry.base.Amount;
import dev.dynaferry.config.ReadSettings;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.engine.run.Admission;
import dev.dynaferry.engine.run.RunRequest;
import dev.dynaferry.item.Value;
import dev.dynaferry.plan.KeyRules;
import dev.dynaferry.plan.LineRules;
import dev.dynaferry.plan.PlanRules;
import dev.dynaferry.plan.UndoConnector;
import dev.dynaferry.sink.table.OperationRules;
import dev.dynaferry.source.Connector;
import dev.dynaferry.source.file.FileConnector;
import dev.dynaferry.source.file.InputFiles;
import dev.dynaferry.source.table.TableConnector;
import dev.dynaferry.source.table.TableLookup;
import dev.dynaferry.source.table.TableScan;
import dev.dynaferry.store.Stores;
import dev.dynaferry.table.Connection;
import dev.dynaferry.table.TableSettings;
import dev.dynaferry.table.Tables;
import dev.dynaferry.transform.Transform;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What to load, and how. It has at most one source; with none, it empties its table.
 *
 * @param deleteLimits the {@code max_deletes} that stop it
 * @param maxReadUnits the budget of each scan
 * @param restore set if the input is a backup
 * @param replay set if the input is a plan
 * @param edit set if it has no input, and changes the table's own items
 * @param review what a person gets to see of its own plan; null for nothing
 * @param follow set if it goes on with its source's stream
 * @param upload the path in the inbox that started it
 * @param arrival which version of that path, and how it was heard of
 * @param scheduled whether a scheduled export has handed it its snapshot
 * @param place tells the target's table from its namesakes: an account or endpoint, and a Region
 */
public record LoadSpec(
    TargetConfig target,
    @Nullable InputFiles files,
    @Nullable SourceTable source,
    Mode mode,
    List<Amount> deleteLimits,
    Amount maxReadUnits,
    @Nullable Restore restore,
    @Nullable Replay replay,
    @Nullable Edit edit,
    @Nullable Review review,
    @Nullable FollowedCopy follow,
    @Nullable String upload,
    @Nullable Arrival arrival,
    boolean scheduled,
    String place) {
  public static final String KIND = "load";

  /** The place of every table, for a caller who reaches only one account and Region. */
  public static final String HERE = "here";

  /** Whether a load writes. */
  public enum Mode {
    WRITE,
    /** Counts what would be written. */
    DRY_RUN,
    /** Reports how the input and the table differ. */
    DIFF
  }

  /** What happens to the stored items that pass the target's {@code where}. */
  public enum Edit {
    UPDATE,
    DELETE
  }

  /** A table to copy. */
  public record SourceTable(Connection connection, String name) {}

  /**
   * How to put a backup back.
   *
   * @param settings the backed-up table's, for when it has to be created
   * @param missingOnly whether items that are in the table now stay as they are
   * @param undoes the run that made the backup, if this is its undo
   */
  public record Restore(TableSettings settings, boolean missingOnly, @Nullable String undoes) {}

  /**
   * How to apply a plan.
   *
   * @param undoes the target's run whose stored plan is applied backwards; null for the files' plan
   * @param finishes an earlier undo of that run, if the files are the lines that it has left
   * @param force whether to overwrite conflicts
   * @param takesDoubts whether to apply the lines that are in doubt too
   * @param endsInDoubt see {@link UndoConnector}
   */
  public record Replay(
      @Nullable String undoes,
      @Nullable String finishes,
      boolean force,
      boolean takesDoubts,
      boolean endsInDoubt) {
    /** Of the plan in the load's files. */
    public static Replay ofFiles(boolean force, boolean takesDoubts) {
      return new Replay(null, null, force, takesDoubts, false);
    }
  }

  /**
   * What a person gets to see of a load's plan. One who can be asked is always asked before a
   * table's items are replaced.
   *
   * @param savesPlan whether a load that writes nothing leaves its whole plan to be taken
   * @param alwaysAsks whether any other load waits for agreement too
   * @param asksAbove the {@code max_deletes} past which it does in any case
   */
  public record Review(boolean savesPlan, boolean alwaysAsks, @Nullable Amount asksAbove) {
    public static final Review QUESTION = new Review(false, true, null);
    public static final Review SAVED_PLAN = new Review(true, false, null);
  }

  /**
   * One version of a file in the inbox.
   *
   * @param sequencer orders the versions of one path; known only from an event
   * @param missed whether it has waited for its event for so long that later files may be loaded
   */
  public record Arrival(@Nullable String versionId, @Nullable String sequencer, boolean missed) {
    public Arrival {
      versionId = "null".equals(versionId) ? null : versionId; // S3's word for an unversioned file.
    }
  }

  public static LoadSpec ofFiles(TargetConfig target, InputFiles files) {
    return ofNothing(target).withFiles(files);
  }

  public static LoadSpec ofTable(TargetConfig target, SourceTable source) {
    return ofNothing(target).with(draft -> draft.source = source);
  }

  public static LoadSpec ofEdit(TargetConfig target, Edit edit) {
    return ofNothing(target).with(draft -> draft.edit = edit);
  }

  /** Empties the table of a target that truncates. It asks nobody, and has no limits. */
  public static LoadSpec ofNothing(TargetConfig target) {
    return new LoadSpec(
        target,
        null,
        null,
        Mode.WRITE,
        List.of(),
        Amount.HALF,
        null,
        null,
        null,
        null,
        null,
        null,
        null,
        false,
        HERE);
  }

  public LoadSpec withTarget(TargetConfig other) {
    return with(draft -> draft.target = other);
  }

  public LoadSpec withMode(Mode other) {
    return with(draft -> draft.mode = other);
  }

  public LoadSpec withDeleteLimits(List<Amount> limits) {
    return with(draft -> draft.deleteLimits = limits);
  }

  public LoadSpec withMaxReadUnits(Amount units) {
    return with(draft -> draft.maxReadUnits = units);
  }

  public LoadSpec withRestore(Restore how) {
    return with(draft -> draft.restore = how);
  }

  public LoadSpec withReplay(Replay how) {
    return with(draft -> draft.replay = how);
  }

  public LoadSpec withReview(Review what) {
    return with(draft -> draft.review = what);
  }

  public LoadSpec withFollow(FollowedCopy how) {
    return with(draft -> draft.follow = how);
  }

  public LoadSpec withFiles(@Nullable InputFiles others) {
    return with(draft -> draft.files = others);
  }

  public LoadSpec withScheduled(boolean value) {
    return with(draft -> draft.scheduled = value);
  }

  public LoadSpec at(String where) {
    return with(draft -> draft.place = where);
  }

  /** The parts of a spec that a copy may have otherwise. */
  private final class Draft {
    TargetConfig target = target();
    @Nullable InputFiles files = files();
    @Nullable SourceTable source = source();
    Mode mode = mode();
    List<Amount> deleteLimits = deleteLimits();
    Amount maxReadUnits = maxReadUnits();
    @Nullable Restore restore = restore();
    @Nullable Replay replay = replay();
    @Nullable Edit edit = edit();
    @Nullable Review review = review();
    @Nullable FollowedCopy follow = follow();
    boolean scheduled = scheduled();
    String place = place();
  }

  private LoadSpec with(Consumer<Draft> change) {
    Draft draft = new Draft();
    change.accept(draft);
    return new LoadSpec(
        draft.target,
        draft.files,
        draft.source,
        draft.mode,
        draft.deleteLimits,
        draft.maxReadUnits,
        draft.restore,
        draft.replay,
        draft.edit,
        draft.review,
        draft.follow,
        upload,
        arrival,
        draft.scheduled,
        draft.place);
  }

  /** A request for an unattended load, which waits its turn and then goes on whatever it finds. */
  public RunRequest request(String trigger, Instant time) {
    return new RunRequest(lane(), trigger, time, KIND, Admission.WAIT, this);
  }

  /** A command's request. Only a restore or an undo may go on over another run's half-done work. */
  public RunRequest commandRequest(String trigger, Instant time) {
    boolean settles = restore != null || undoes() != null;
    return new RunRequest(
        lane(), trigger, time, KIND, settles ? Admission.WAIT : Admission.STOP_IF_UNFINISHED, this);
  }

  public String lane() {
    return mode == Mode.WRITE ? tableLane() : RunRequest.PREVIEW_LANE;
  }

  String tableLane() {
    return RunRequest.tableLane(place, target.table());
  }

  /** The run whose plan it applies backwards, if any. */
  public @Nullable String undoes() {
    return replay == null ? null : replay.undoes();
  }

  /** The run that it is the undo of, by a plan or by a backup, if any. */
  @Nullable String takesBack() {
    return restore == null ? undoes() : restore.undoes();
  }

  /** Whether an upload or a schedule started it, so that nobody is there to answer a stop. */
  boolean isUnattended() {
    return upload != null || scheduled;
  }

  /** The one place that knows the kinds of input. */
  Connector connector(Tables tables, Stores stores) {
    String undone = undoes();
    if (undone != null && files == null) {
      return new UndoConnector(target.name(), undone, requireNonNull(replay).endsInDoubt());
    }
    return source == null
        ? new FileConnector(requireNonNullElse(files, InputFiles.NONE), stores)
        : new TableConnector(
            TableScan.consistent(tables.open(source.connection(), source.name()), maxReadUnits)
                .narrowedTo(name -> sourcePartitions(name, tables)));
  }

  /** In a diff, an item may have left its source partition and still have the same key here. */
  private Optional<Set<Value>> sourcePartitions(String sourceName, Tables tables) {
    String name = Transform.of(target.transform()).renamed(sourceName);
    return partitions(name)
        .filter(
            any ->
                mode != Mode.DIFF
                    || TableLookup.find(tables.open(target.connection(), target.table()))
                        .filter(table -> table.definition().key().names().contains(name))
                        .isPresent());
  }

  /**
   * The only values of a partition key that are of use. A diff needs both sides of each key that
   * either passes.
   */
  Optional<Set<Value>> partitions(String name) {
    Transform transform = Transform.of(target.transform());
    return mode == Mode.DIFF && transform.sets(name) ? Optional.empty() : transform.valuesOf(name);
  }

  boolean hasSource() {
    return files != null || source != null;
  }

  boolean savesPlan() {
    return review != null && review.savesPlan();
  }

  /** How the load's records make a plan, given what the stored items mean for them. */
  KeyRules rules(PlanRules.Basis basis, List<String> matchColumns) {
    return new PlanRules(
        basis,
        new OperationRules(
            target.versionAttribute(),
            target.lock(),
            restore != null && restore.missingOnly(),
            !target.undo()),
        matchColumns,
        replay == null
            ? LineRules.STRICT
            : new LineRules(replay.force(), replay.takesDoubts(), replay.undoes() != null));
  }

  /**
   * A diff reads whole items, since {@code remove} and {@code only_columns} limit what it compares
   * on both sides.
   */
  ReadSettings readSettings() {
    return mode == Mode.DIFF ? target.read().with(target.transform().keepingAll()) : target.read();
  }
}
