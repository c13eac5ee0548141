package dev.dynaferry.sandbox.simulation;

import dev.dynaferry.base.Json;
import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.config.TableHandling;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.item.Change;
import dev.dynaferry.item.Operation;
import dev.dynaferry.job.load.LoadSpec;
import dev.dynaferry.report.Report;
import dev.dynaferry.report.RunStatus;
import dev.dynaferry.sandbox.simulation.cloud.Cloud;
import dev.dynaferry.sandbox.simulation.cloud.Conditions;
import dev.dynaferry.sandbox.simulation.cloud.Fault;
import dev.dynaferry.sandbox.simulation.cloud.Items;
import dev.dynaferry.sandbox.simulation.cloud.Worker;
import dev.dynaferry.sandbox.simulation.scene.BudgetChecker;
import dev.dynaferry.sandbox.simulation.scene.Scene;
import dev.dynaferry.sandbox.simulation.scene.SnapshotChecker;
import dev.dynaferry.sandbox.simulation.scene.TablesChecker;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Exports a source that changes between runs, and follows it to a target if there is one. */
final class ExportScript {
  private static final Pattern SNAPSHOT = Pattern.compile(Scene.DATASET + "/runs/([^/\"]+)");

  private final Scene scene;
  private final Cloud cloud;
  private final Random random;
  private final @Nullable TargetConfig target;
  private final SnapshotChecker snapshots;

  /** Deploys a dataset that sends to a target with this handling, or to none. */
  ExportScript(Scene scene, @Nullable TableHandling handling) {
    this.scene = scene;
    this.cloud = scene.cloud;
    this.random = scene.random;
    this.target = handling == null ? null : deployTarget(scene, handling);
    DatasetConfig dataset = dataset(scene, target);
    scene.seed(Scene.SOURCE);
    scene.stack.deploy(dataset, target);
    cloud.watchedBy(new BudgetChecker(cloud, Scene.SOURCE, true, dataset.maxReadUnits().value()));
    cloud.watchedBy(new TablesChecker(cloud, dataset));
    this.snapshots = cloud.watchedBy(new SnapshotChecker(cloud, dataset));
  }

  private static TargetConfig deployTarget(Scene scene, TableHandling handling) {
    Map<String, Object> settings = new HashMap<>(Map.of("table_handling", handling.name()));
    if (handling.replacesItems()) {
      scene.seed(Scene.TABLE);
    } else {
      settings.put("operation", "fme_db_operation");
    }
    if (scene.random.nextBoolean()) {
      settings.put("partition_key", "id:S");
    }
    return scene.deployTarget(settings, 120);
  }

  private static DatasetConfig dataset(Scene scene, @Nullable TargetConfig target) {
    Random random = scene.random;
    Map<String, Object> keys = new HashMap<>();
    keys.put("name", Scene.DATASET);
    keys.put("table", Scene.SOURCE);
    keys.put("schedule_interval", "@hourly");
    keys.put("concurrency", scene.stack.concurrency());
    keys.put("batch_size", Conditions.oneOf(random, 2, 5, 1000));
    keys.put("max_read_units", scene.small ? 20 : Conditions.oneOf(random, 5, 25, 400));
    keys.put("max_deletes", "100%");
    keys.put("changes", random.nextInt(3) == 0);
    boolean loaded = target != null && !target.hasQueue();
    keys.put(
        "format",
        Conditions.oneOf(
            random,
            "dynamodb-json",
            "parquet",
            loaded ? "dynamodb-json" : "jsonl",
            loaded ? "parquet" : "csv"));
    if (random.nextInt(3) == 0) {
      keys.put("unique_keys", List.of(Items.EMAIL));
      keys.put("latest_by", Items.VERSION);
    }
    if (!loaded && random.nextInt(3) == 0) {
      keys.put("keep_snapshots", 1 + random.nextInt(2));
    }
    if (target != null) {
      keys.put("send_to", target.name());
    }
    if (!scene.small) {
      if (random.nextBoolean()) {
        keys.put("split_by", TablesChecker.SPLIT_BY);
      }
      if (random.nextInt(3) == 0) {
        keys.put("format", "parquet");
        keys.put("iceberg", true);
      }
    }
    return DatasetConfig.of(keys);
  }

  void run() {
    if (target != null && !target.hasQueue()) {
      scene.watchLoads(target, this::snapshotRecords);
    }
    scene.operator.cancelSometimes(this::fire);
    cloud.network.meddle(
        () -> {
          Worker.Task task = cloud.scheduler.worker().task();
          if (task != null
              && task.stage().equals("scan")
              && cloud.faults.strikes(Fault.CHANGING_SOURCE)) {
            changeSource();
          }
          if (cloud.faults.strikes(Fault.OVERLAPPING_SCHEDULE)) {
            fire();
          }
        });
    boolean sendsChanges = target != null && target.hasQueue();
    for (int rounds = (sendsChanges ? 2 : 1) + (scene.small ? 0 : random.nextInt(2));
        rounds > 0;
        rounds--) {
      if (rounds > 1 && random.nextBoolean()) {
        fire();
        scene.operator.settle(); // If it fails, the next run has to make up for it.
      } else {
        exportToTheEnd();
      }
      for (int changes = 2 + random.nextInt(scene.items.keys()); changes > 0; changes--) {
        changeSource();
      }
    }
  }

  private void exportToTheEnd() {
    Optional<String> earlier = scene.operator.latest(Scene.DATASET).map(RunReport::run);
    scene.operator.seeThrough(
        this::fire,
        () ->
            scene
                .operator
                .latest(Scene.DATASET)
                .filter(report -> !earlier.equals(Optional.of(report.run())) && hasArrived(report))
                .isPresent());
    // Beside an application, the checkers of each load say what the table must hold.
    if (target != null && scene.application.writes() == 0) {
      cloud.verdict.compare(
          "the replica", snapshots.latest(), cloud.tables.table(Scene.TABLE).items(), Items::idOf);
    }
  }

  private boolean hasArrived(RunReport export) {
    if (export.status() != RunStatus.SUCCEEDED || target == null || target.hasQueue()) {
      return export.status() == RunStatus.SUCCEEDED;
    }
    String load = export.get(Report.LOAD).orElseThrow();
    return scene.operator.reports(Scene.TARGET).stream()
        .anyMatch(report -> report.run().equals(load) && report.status() == RunStatus.SUCCEEDED);
  }

  private List<Change> snapshotRecords(LoadSpec spec) {
    String run = SNAPSHOT.matcher(Json.text(spec)).results().findFirst().orElseThrow().group(1);
    return snapshots.rowsOf(run).stream().map(row -> Change.of(Operation.PUT, row)).toList();
  }

  /** The first key stays, and so in every snapshot: a load refuses an empty one. */
  private void changeSource() {
    snapshots.change(
        scene.items.withKey(1 + random.nextInt(scene.items.keys())), random.nextInt(3) == 0);
  }

  private void fire() {
    scene.stack.fire(Scene.DATASET);
  }
}
