package dev.dynaferry.job.export;

import dev.dynaferry.base.Amount;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Lists;
import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.config.Pacing;
import dev.dynaferry.config.Stop;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.config.TransformSettings;
import dev.dynaferry.config.Workers;
import dev.dynaferry.engine.run.Admission;
import dev.dynaferry.engine.run.Invocation;
import dev.dynaferry.engine.run.RunRequest;
import dev.dynaferry.job.JobSpec;
import dev.dynaferry.job.SourceTable;
import dev.dynaferry.job.WorkAhead;
import dev.dynaferry.report.Action;
import dev.dynaferry.sink.snapshot.Provenances;
import dev.dynaferry.sink.snapshot.SnapshotFolder;
import dev.dynaferry.source.Connector;
import dev.dynaferry.source.past.PointInTime;
import dev.dynaferry.source.past.PointInTimeConnector;
import dev.dynaferry.source.table.TableConnector;
import dev.dynaferry.source.table.TableLookup;
import dev.dynaferry.source.table.TableScan;
import dev.dynaferry.store.Stores;
import dev.dynaferry.table.Alarms;
import dev.dynaferry.table.ScanOptions;
import dev.dynaferry.table.TableState;
import dev.dynaferry.table.Tables;
import dev.dynaferry.transform.Transform;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What to export.
 *
 * @param root the store that gets the snapshot
 * @param file if set, the one file in {@code root} to write in place of a snapshot
 * @param target the one that {@code send_to} names
 * @param full whether to send every item, and not only the changes
 * @param confirmed whether someone has lifted {@code max_deletes}
 * @param past set if the items come from an export by DynamoDB, in place of a scan
 */
public record ExportSpec(
    DatasetConfig dataset,
    String table,
    String root,
    @Nullable String file,
    @Nullable TargetConfig target,
    boolean full,
    boolean confirmed,
    @Nullable PointInTime past)
    implements JobSpec {
  public static final String KIND = "export";

  /** One that scans. */
  public ExportSpec(
      DatasetConfig dataset,
      String table,
      String root,
      @Nullable String file,
      @Nullable TargetConfig target,
      boolean full,
      boolean confirmed) {
    this(dataset, table, root, file, target, full, confirmed, null);
  }

  /** The same, of the table as it was. BAD_INPUT for settings that only a scan can honour. */
  public ExportSpec asOf(PointInTime time) {
    if (Transform.of(dataset.transform()).masks() || !dataset.transform().remove().isEmpty()) {
      throw Failure.badSetup(
          "Cannot use --at with a mask or --remove: DynamoDB's own export would put the items in S3 as they are. Leave out --at, to scan the table");
    }
    if (!dataset.scan().equals(ScanOptions.EVERYTHING)) {
      throw Failure.badSetup(
          "Cannot use --at with --index or --scan-kwargs: nothing is scanned. Use --where and --only-columns");
    }
    return new ExportSpec(dataset, table, root, file, target, full, confirmed, time);
  }

  @Override
  public Optional<String> nativeExportRoot() {
    return Optional.ofNullable(past).map(PointInTime::exportRoot);
  }

  @Override
  public String kind() {
    return KIND;
  }

  @Override
  public String owner() {
    return dataset.name();
  }

  /** Each of a dataset's several tables has a lane of its own. */
  @Override
  public String lane() {
    return dataset.table() == null ? table : RunRequest.MAIN_LANE;
  }

  @Override
  public Action command() {
    return Action.EXPORT;
  }

  @Override
  public TransformSettings transform() {
    return dataset.transform();
  }

  @Override
  public Workers workers() {
    return dataset.workers();
  }

  @Override
  public Admission admission() {
    return Admission.WAIT;
  }

  @Override
  public Optional<TargetConfig> ownTarget() {
    return Optional.empty();
  }

  @Override
  public Optional<TargetConfig> recipient() {
    return Optional.ofNullable(target);
  }

  @Override
  public Optional<SourceTable> sourceTable() {
    return Optional.of(new SourceTable(dataset.connection(), table));
  }

  /**
   * It reads a replica too. A target without a queue gets a load, which has that target's alarms.
   */
  @Override
  public List<Alarms> alarms() {
    return target != null && target.hasQueue()
        ? List.of(dataset.alarms(), target.alarms())
        : List.of(dataset.alarms());
  }

  @Override
  public ExportSpec with(Pacing pacing) {
    if (pacing.maxWriteUnits() != null && target == null) {
      throw Failure.badSetup("Cannot use --max-write-units: the run writes no table");
    }
    return new ExportSpec(
        pacing.applyTo(dataset),
        table,
        root,
        file,
        target == null ? null : pacing.applyTo(target),
        full,
        confirmed,
        past);
  }

  @Override
  public WorkAhead workAhead(Tables tables, Stores stores) {
    return new WorkAhead(past == null ? List.of(scan(tables)) : List.of(), null);
  }

  /** A schedule's request, which is skipped while another run is active. */
  public RunRequest scheduledRequest(String trigger, Instant time) {
    return request(trigger, time, Admission.SKIP_IF_BUSY, Invocation.SCHEDULE);
  }

  /** The table, for its settings, its stream and samples of it. */
  TableScan scan(Tables tables) {
    return TableScan.of(tables.open(dataset.connection(), table), dataset);
  }

  /** Where the items come from. */
  Connector connector(Tables tables, Stores stores) {
    return past == null
        ? new TableConnector(scan(tables), false)
        : new PointInTimeConnector(scan(tables).table(), stores, past);
  }

  /** What should stop a person's export. A configured dataset is not held to it. */
  public List<Stop> stops(Tables tables, Stores stores) {
    if (file != null) {
      return List.of();
    }
    SnapshotFolder snapshots = snapshots(stores);
    // A plain export is spared the calls.
    boolean takesAll =
        dataset.transform().isEmpty()
            && dataset.uniqueKeys().isEmpty()
            && dataset.scan().equals(ScanOptions.EVERYTHING);
    return Lists.join(
        past == null ? List.of() : Provenances.stopsFor(past.at(), snapshots),
        takesAll
            ? List.of()
            : Provenances.stopsFor(
                dataset,
                TableLookup.describe(tables.open(dataset.connection(), table), "table"),
                snapshots));
  }

  /** What its run would stop for in an index, for a dry run to foretell. */
  public List<Stop> stopsForIndex(TableState state, Stores stores) {
    return Provenances.stopsForIndex(
        dataset, state, () -> file == null ? snapshots(stores).latest() : Optional.empty());
  }

  private SnapshotFolder snapshots(Stores stores) {
    String folder = dataset.table() == null ? dataset.name() + "/" + table : dataset.name();
    return new SnapshotFolder(stores.open(root), folder, null);
  }

  List<Amount> deleteLimits() {
    return confirmed || target == null
        ? List.of()
        : Amount.deleteLimits(dataset.maxDeletes(), target.maxDeletes());
  }
}
