package dev.dynaferry.job.export;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.base.Failure;
import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.engine.DeleteFilesStage;
import dev.dynaferry.engine.RunView;
import dev.dynaferry.engine.StageList;
import dev.dynaferry.engine.StageResult;
import dev.dynaferry.engine.run.Admission;
import dev.dynaferry.engine.run.Run;
import dev.dynaferry.engine.run.RunRequest;
import dev.dynaferry.engine.run.Runs;
import dev.dynaferry.engine.sort.CompactStage;
import dev.dynaferry.engine.sort.SortedFile;
import dev.dynaferry.engine.sort.SortedSequence;
import dev.dynaferry.format.Manifest;
import dev.dynaferry.job.JobServices;
import dev.dynaferry.job.load.LoadIntent;
import dev.dynaferry.job.load.LoadSpec;
import dev.dynaferry.job.load.Starter;
import dev.dynaferry.plan.stage.KeepRejectsStage;
import dev.dynaferry.report.Report;
import dev.dynaferry.sink.iceberg.CommitStage;
import dev.dynaferry.sink.iceberg.ExpireStage;
import dev.dynaferry.sink.iceberg.IcebergFolder;
import dev.dynaferry.sink.replica.Replica;
import dev.dynaferry.sink.replica.SendTarget;
import dev.dynaferry.sink.snapshot.Catalog;
import dev.dynaferry.sink.snapshot.ChangeIndex;
import dev.dynaferry.sink.snapshot.ConvertStage;
import dev.dynaferry.sink.snapshot.DistinctKeysStage;
import dev.dynaferry.sink.snapshot.ExportSurvey;
import dev.dynaferry.sink.snapshot.MergeStage;
import dev.dynaferry.sink.snapshot.PublishStage;
import dev.dynaferry.sink.snapshot.RangeFiles;
import dev.dynaferry.sink.snapshot.Retention;
import dev.dynaferry.sink.snapshot.RowIdentity;
import dev.dynaferry.sink.snapshot.RowSink;
import dev.dynaferry.sink.snapshot.SchemaChoice;
import dev.dynaferry.sink.snapshot.SnapshotContents;
import dev.dynaferry.sink.snapshot.SnapshotFolder;
import dev.dynaferry.sink.snapshot.SplitStage;
import dev.dynaferry.source.Connector;
import dev.dynaferry.source.MaskKeyStage;
import dev.dynaferry.source.ReadStage;
import dev.dynaferry.source.RecordTransform;
import dev.dynaferry.source.RejectedKeys;
import dev.dynaferry.source.Source;
import dev.dynaferry.source.file.Inputs;
import dev.dynaferry.source.table.TableScan;
import dev.dynaferry.store.Stores;
import dev.dynaferry.table.Tables;
import dev.dynaferry.transform.LeakRule;
import dev.dynaferry.transform.NameRule;
import dev.dynaferry.transform.SplitBy;
import dev.dynaferry.transform.Transform;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Scans a table into a snapshot and sends it on: {@code export}, {@code run} and schedules. */
public final class ExportJob {

  private final StageList stages = new StageList();
  private final ExportSpec spec;
  private final DatasetConfig dataset;
  private final TableScan source;
  private final Connector input;
  private final SnapshotFolder snapshots;
  private final IcebergFolder iceberg;
  private final MaskKeyStage masks;

  private ExportJob(Run run, Tables tables, Stores stores, JobServices services) {
    this.spec = run.specAs(ExportSpec.class);
    this.dataset = spec.dataset();
    this.source = spec.scan(tables);
    this.input = spec.connector(tables, stores);
    this.snapshots = new SnapshotFolder(stores.open(spec.root()), run.name(), spec.file());
    this.iceberg = new IcebergFolder(snapshots, services.iceberg(), services::catalog);
    this.masks =
        MaskKeyStage.add(stages, Replica.needsMaskKey(dataset, spec.target()), services.keys());
  }

  public static StageList stages(Run run, JobServices services) {
    Tables tables = services.tables();
    Stores stores = services.stores();
    SendTarget route = services.route();
    ExportJob job = new ExportJob(run, tables, stores, services);
    TargetConfig target = job.spec.target();
    if (target == null) {
      job.export(services.catalog(), () -> Retention.Readers.NONE);
    } else if (route == null) {
      throw Failure.failed(
          "Cannot send to " + target.name() + ": the dataset no longer has a send_to");
    } else if (target.hasQueue()) {
      job.replicate(
          services.catalog(),
          new Replica(
              target,
              route,
              tables.open(target.connection(), target.table()),
              stores,
              job.spec.root(),
              run.name()));
    } else {
      job.export(services.catalog(), () -> job.startLoad(target, route, stores));
    }
    return job.stages;
  }

  /** Publishes a snapshot or one file, and then adds whatever follows from that. */
  private void export(Catalog catalog, Supplier<Retention.Readers> afterPublishing) {
    var found = inspect();
    var written = write(found, false, run -> false).snapshot();
    stages.add("publish", new PublishStage(spec.table(), snapshots, found, written, catalog));
    tidy(found, false, afterPublishing.get());
  }

  /** Publishes a snapshot, and sends its changes to a queue, after any that the last run left. */
  private void replicate(Catalog catalog, Replica replica) {
    var found = inspect();
    ReplicaStages sending = new ReplicaStages(stages, spec, replica, source.table(), found, masks);
    Output written = write(found, true, sending.repairs());
    var compared = sending.compare(written.rows(), written.rejected());
    stages.add(
        "publish", new PublishStage(spec.table(), snapshots, found, written.snapshot(), catalog));
    sending.send(compared);
    tidy(found, true, Retention.Readers.NONE);
  }

  /** A snapshot's files, and the scanned items in the order of their rows, if they were merged. */
  private record Output(
      StageResult<PublishStage.Written> snapshot,
      StageResult<List<SortedSequence>> rows,
      StageResult<RejectedKeys> rejected) {}

  /** What a scan has staged, and what it has rejected. */
  private record Scanned(
      StageResult<List<RowSink.Staged>> rows,
      StageResult<RejectedKeys> rejected,
      StageResult<Boolean> isWhole) {}

  private StageResult<ExportSurvey> inspect() {
    return stages.act(
        "inspect",
        ExportSurvey.class,
        step ->
            ExportSurvey.take(input, source, dataset, snapshots, step)
                .asOf(spec.past() == null ? null : spec.past().at()));
  }

  /**
   * Scans the table into data files. They are merged only where rows, keys or changes call for
   * that.
   */
  private Output write(
      StageResult<ExportSurvey> found, boolean sends, StageResult<Boolean> repairs) {
    var contents =
        new SnapshotContents(
            dataset.format(),
            dataset.latestBy(),
            dataset.changes() && spec.file() == null,
            dataset.iceberg());
    StageResult<MergeStage.KeyCheck> keyCheck = found.map(this::keyCheck);
    StageResult<Boolean> merges =
        run ->
            contents.changes()
                || sends
                || !dataset.uniqueKeys().isEmpty()
                || keyCheck.of(run) != MergeStage.KeyCheck.NONE
                || (spec.file() == null && found.of(run).mayRepeatKeys(dataset));
    StageResult<RowIdentity> rows =
        found.map(seen -> RowIdentity.of(seen.definition().key(), dataset.uniqueKeys()));
    SplitBy split = snapshots.splitOf(dataset);
    RowSink sink =
        new RowSink(
            spec.table(),
            rows,
            merges,
            dataset.scan().projectionExpression() != null || !dataset.transform().isEmpty(),
            split,
            dataset.pins());
    Scanned scan = scan(found, sink, repairs);
    var scanned = scan.rows();
    var schema =
        stages.act(
            "schema",
            SchemaChoice.class,
            step ->
                SchemaChoice.of(
                    dataset, found.of(step.view()), scanned.of(step.view()), snapshots, step));
    StageResult<RangeFiles.Layout> layout =
        run ->
            new RangeFiles.Layout(
                snapshots.of(run), contents, schema.of(run).schema(), rows.of(run));
    StageResult<List<SortedFile>> staged = scanned.map(RowSink::files);
    var convert =
        new ConvertStage(
            run -> merges.of(run) || split != null ? Optional.empty() : Optional.of(staged.of(run)),
            snapshots::of,
            dataset.format(),
            schema.map(choice -> requireNonNull(choice.schema())));
    var whole = stages.add("convert", convert).files();
    StageResult<Optional<ChangeIndex>> previous =
        run ->
            Optional.ofNullable(found.of(run).previousRun())
                .filter(last -> contents.changes())
                .flatMap(last -> ChangeIndex.read(snapshots.of(last)))
                .filter(index -> index.identity().equals(rows.of(run)));
    var sorted =
        CompactStage.addRounds(
            stages, "compact", run -> merges.of(run) ? staged.of(run) : List.of());
    var merge =
        stages.add(
            "merge",
            new MergeStage(
                run -> merges.of(run) ? Optional.of(sorted.of(run)) : Optional.empty(),
                layout,
                previous,
                keyCheck,
                scan.rejected(),
                split));
    stages.add(
        "check-keys",
        new DistinctKeysStage(CompactStage.addRounds(stages, "compact-keys", merge.keys())));
    StageResult<List<SortedFile>> byPart =
        run -> merges.of(run) ? merge.rows().of(run) : staged.of(run);
    var data =
        split == null
            ? whole
            : stages
                .add("split", new SplitStage(byPart, snapshots::of, dataset.format(), schema))
                .files();
    return new Output(
        run ->
            new PublishStage.Written(
                data.of(run),
                merge.ranges().of(run),
                layout.of(run),
                schema.of(run),
                previous.of(run).isPresent() ? found.of(run).previousRun() : null,
                scan.isWhole().of(run)),
        sorted,
        scan.rejected());
  }

  private Scanned scan(
      StageResult<ExportSurvey> found, RowSink rows, StageResult<Boolean> repairs) {
    var tolerance = repairs.map(each -> new RejectingSink.Tolerance(dataset.maxRejects(), each));
    Source<?> items =
        input.open(stages, found.map(seen -> Connector.Context.ofWholeTable(seen.table())));
    StageResult<RecordTransform> transforms =
        run ->
            RecordTransform.forOutput(
                    dataset.transform(), found.of(run).table().definition().key(), masks.scope(run))
                .usedTo(RecordTransform.Use.PUBLISH)
                .guardedBy(new LeakRule(dataset.accept(), tolerance.of(run).onLeak()));
    StageResult<List<RejectingSink.Staged>> tasks =
        new ReadStage<>(items, transforms, new RejectingSink(rows, tolerance))
            .addWithNameCheck(stages, "scan", NameRule.forTable(dataset.accept()))
            .states();
    stages.add(
        "keep-invalid",
        new KeepRejectsStage(
            "invalid",
            tasks.map(all -> all.stream().flatMap(task -> task.rejectFiles().stream()).toList())));
    stages.check("validate", run -> tolerance.of(run).check(tasks.of(run)));
    return new Scanned(
        tasks.map(all -> all.stream().map(RejectingSink.Staged::rows).toList()),
        RejectedKeys.gather(
            stages,
            tasks.map(all -> all.stream().flatMap(task -> task.keyFiles().stream()).toList()),
            found.map(seen -> seen.definition().key())),
        tasks.map(all -> all.stream().allMatch(task -> task.errors().count() == 0)));
  }

  private MergeStage.KeyCheck keyCheck(ExportSurvey found) {
    if (!Transform.of(dataset.transform()).recomputes(found.table().definition().key())) {
      return MergeStage.KeyCheck.NONE;
    }
    if (dataset.uniqueKeys().isEmpty()) {
      return MergeStage.KeyCheck.WITHIN_ROWS;
    }
    return found.definition().key().names().containsAll(dataset.uniqueKeys())
        ? MergeStage.KeyCheck.NONE
        : MergeStage.KeyCheck.BETWEEN_ROWS;
  }

  /**
   * Starts a load of the whole snapshot into a target that truncates or drops. Earlier snapshots
   * may still be waiting for theirs.
   */
  private Retention.Readers startLoad(TargetConfig target, SendTarget route, Stores stores) {
    stages.act(
        "hand-over",
        String.class,
        step -> {
          RunView run = step.view();
          String manifest = snapshots.store().locate(snapshots.of(run).path(Manifest.FILE));
          String caller = requireNonNull(run.run().invocation()).caller();
          boolean scheduled = run.run().admission() == Admission.SKIP_IF_BUSY;
          LoadSpec load =
              LoadSpec.ofFiles(target, Inputs.discover(List.of(manifest), stores))
                  .with(LoadIntent.Write.unasked(spec.deleteLimits()))
                  .with(scheduled ? new Starter.Schedule() : new Starter.Command())
                  .at(route.place());
          Runs runs = new Runs(route.store(), target.name(), run.host());
          String trigger = triggerOfLoad(run.run().id());
          Admission admission = scheduled ? Admission.WAIT_EVEN_FOR_PAUSED : load.admission();
          Run started = runs.submit(load.request(trigger, run.host().now(), admission, caller));
          runs.wake(started, route.queue());
          step.report(Report.LOAD, started.id());
          return started.id();
        });
    String lane = RunRequest.tableLane(route.place(), target.table());
    return (run, snapshot) ->
        new Runs(route.store(), target.name(), run.host())
            .hasYetToEnd(lane, triggerOfLoad(snapshot));
  }

  private String triggerOfLoad(String snapshot) {
    return snapshots.name() + "/" + snapshot;
  }

  private void tidy(StageResult<ExportSurvey> found, boolean sends, Retention.Readers readers) {
    if (spec.file() == null) {
      Retention retention =
          new Retention(snapshots, found, dataset.keepSnapshots(), sends, readers);
      if (dataset.iceberg()) {
        stages.add("commit", new CommitStage(iceberg));
      }
      var expiry = stages.add("expire", new ExpireStage(iceberg, retention::obsolete));
      stages.add("prune", new DeleteFilesStage(run -> snapshots.store(), expiry.released()));
    }
    stages.add("clean", DeleteFilesStage.ofStagedFiles());
  }
}
