package dev.dynaferry.sandbox.simulation;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.base.Json;
import dev.dynaferry.base.Lists;
import dev.dynaferry.config.TableHandling;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.engine.run.Runs;
import dev.dynaferry.item.Change;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.Operation;
import dev.dynaferry.job.load.LoadSpec;
import dev.dynaferry.report.RunStatus;
import dev.dynaferry.sandbox.simulation.cloud.Cloud;
import dev.dynaferry.sandbox.simulation.cloud.Items;
import dev.dynaferry.sandbox.simulation.scene.Scene;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Uploads files at once, to one or two targets of a table, so that loads have to wait their turn.
 */
final class LoadScript {
  private final Scene scene;
  private final Cloud cloud;
  private final Random random;
  private final TableHandling handling;
  private final boolean matches;
  private boolean namesOperations;
  private final List<List<Change>> pending = new ArrayList<>();
  private final List<String> targets = new ArrayList<>();
  private final Map<String, List<Change>> uploads = new HashMap<>();

  /** Loads with this handling, whose UPDATEs and DELETEs may find their items by email. */
  LoadScript(Scene scene, TableHandling handling, boolean matches) {
    this.scene = scene;
    this.cloud = scene.cloud;
    this.random = scene.random;
    this.handling = handling;
    this.matches = matches;
  }

  void run() {
    Map<String, Object> settings = new HashMap<>();
    settings.put("table_handling", handling.name());
    namesOperations = scene.small || !handling.replacesItems() || random.nextInt(3) > 0;
    if (namesOperations) {
      settings.put("operation", "fme_db_operation");
    }
    settings.put("undo", scene.small || random.nextInt(8) > 0);
    settings.put("partition_key", "id:S");
    if (!handling.replacesItems()) {
      settings.put("max_rejects", 1000);
    }
    if (matches) {
      settings.put("match_columns", List.of(Items.EMAIL));
    } else if (random.nextInt(4) == 0) {
      settings.put("version_attribute", Items.VERSION);
    }
    if (random.nextInt(3) == 0) {
      settings.put("lock_attribute", Items.LOCK);
    }
    if (random.nextInt(5) == 0) {
      settings.put(
          "indexes",
          List.of(Map.of("name", "by-email", "type", "GLOBAL", "partition_key", "email:S")));
    }
    TargetConfig target = scene.deployTarget(settings, 120);
    targets.add(Scene.TARGET);
    if (!scene.small && random.nextInt(3) == 0) {
      ObjectNode twin = ((ObjectNode) Json.tree(target)).put("name", Scene.TWIN);
      scene.stack.deploy(Json.fromTree(twin, TargetConfig.class), 120);
      targets.add(Scene.TWIN);
    }
    boolean absent =
        switch (handling) {
          case CREATE_IF_NEEDED -> scene.small || random.nextInt(4) > 0;
          case DROP_AND_CREATE -> !scene.small && random.nextInt(6) == 0;
          default -> false;
        };
    if (!absent) {
      scene.seed(Scene.TABLE);
    }
    scene.watchLoads(target, this::recordsOf).replaceSometimes(scene.items);
    scene.operator.cancelSometimes(() -> upload(input()));

    for (int files = scene.small ? 1 : 1 + random.nextInt(2); files > 0; files--) {
      pending.add(input());
    }
    if (handling.replacesItems() && !scene.small && random.nextInt(5) == 0) {
      upload(Lists.join(input(), List.of(scene.records.invalid())));
    }
    scene.operator.seeThrough(
        () -> {
          undoSometimes(target);
          pending.forEach(this::upload);
        },
        this::allAreLoaded);
    undoSometimes(target);
    undoSometimes(target);
  }

  /** May undo the table's last run: a load, one that failed half way, or an undo. */
  private void undoSometimes(TargetConfig target) {
    if (target.undo()
        && handling != TableHandling.DROP_AND_CREATE
        && !scene.small
        && random.nextInt(3) > 0) {
      for (int i = 0; i < 3; i++) {
        scene.application.writeSometimes(20);
      }
      scene.operator.undoLatest();
    }
  }

  private boolean allAreLoaded() {
    for (RunReport report :
        targets.stream().flatMap(target -> scene.operator.reports(target).stream()).toList()) {
      Runs runs = new Runs(cloud.bucket, report.name(), cloud.scheduler);
      // Another upload of the same records would meet the same refusal.
      LoadSpec spec = LoadSpec.of(runs.find(report.run()).orElseThrow());
      if (spec.upload().isPresent()
          && (report.status() == RunStatus.SUCCEEDED
              || String.valueOf(report.error()).contains("every record"))) {
        pending.remove(recordsOf(spec));
      }
    }
    return pending.isEmpty();
  }

  private List<Change> recordsOf(LoadSpec spec) {
    return requireNonNull(uploads.get(spec.upload().orElseThrow().path()));
  }

  private List<Change> input() {
    List<Operation> operations =
        handling.replacesItems()
            ? List.of(Operation.PUT, Operation.PUT, Operation.UPSERT, Operation.INSERT)
            : scene.small || matches ? List.of(Operation.values()) : scene.records.someOperations();
    Set<Item> deletedEmails = new HashSet<>();
    List<Change> records = new ArrayList<>();
    for (int size = scene.small ? 6 : 1 + random.nextInt(2 * scene.items.keys());
        records.size() < size; ) {
      Change record = scene.records.valid(random.nextInt(scene.items.keys()), operations);
      boolean deletes = record.operation() == Operation.DELETE;
      if (!handling.replacesItems() && random.nextInt(15) == 0) {
        records.add(scene.records.invalid());
      } else if (!matches || (!deletes && record.operation() != Operation.UPDATE)) {
        records.add(namesOperations ? record : Change.of(null, record.item()));
      } else if (!deletes || deletedEmails.add(record.item().only(List.of(Items.EMAIL)))) {
        records.add(
            new Change(
                record.operation(), record.item().without(List.of(Items.ID)), record.remove()));
      }
    }
    return records;
  }

  /** As one file, or as a subfolder of several. */
  private void upload(List<Change> records) {
    String name = "upload-" + uploads.size();
    String target = targets.get(random.nextInt(targets.size()));
    String inbox = "inbox/" + target + "/";
    if (random.nextBoolean()) {
      uploads.put(inbox + name + ".jsonl", records);
      scene.stack.upload(target, name + ".jsonl", lines(records));
      return;
    }
    uploads.put(inbox + name + "/_READY", records);
    List<List<Change>> parts = Lists.split(records, 3);
    for (int i = 0; i < parts.size(); i++) {
      scene.stack.upload(target, name + "/part-" + i + ".jsonl", lines(parts.get(i)));
    }
    scene.stack.upload(target, name + "/_READY", "");
  }

  static String lines(List<Change> records) {
    return records.stream().map(record -> record.json() + "\n").collect(Collectors.joining());
  }
}
