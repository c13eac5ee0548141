package dev.dynaferry.sandbox.simulation;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.item.Change;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.Operation;
import dev.dynaferry.queue.Message;
import dev.dynaferry.sandbox.simulation.cloud.Cloud;
import dev.dynaferry.sandbox.simulation.cloud.Fault;
import dev.dynaferry.sandbox.simulation.cloud.Items;
import dev.dynaferry.sandbox.simulation.cloud.SimulatedQueue;
import dev.dynaferry.sandbox.simulation.cloud.SimulatedStack;
import dev.dynaferry.sandbox.simulation.scene.Model;
import dev.dynaferry.sandbox.simulation.scene.Rejects;
import dev.dynaferry.sandbox.simulation.scene.Scene;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Sends records of all operations to a target's queue. Each key belongs to one message group. */
final class QueueScript {
  private final Scene scene;
  private final Cloud cloud;
  private final Random random;
  private final Map<String, List<Change>> recordsByMessage = new LinkedHashMap<>();

  QueueScript(Scene scene) {
    this.scene = scene;
    this.cloud = scene.cloud;
    this.random = scene.random;
  }

  void run() {
    boolean versioned = random.nextInt(3) == 0;
    Map<String, Object> settings =
        new HashMap<>(Map.of("operation", "fme_db_operation", "partition_key", "id:S"));
    if (versioned) {
      settings.put("version_attribute", Items.VERSION);
    }
    if (random.nextInt(3) == 0) {
      settings.put("lock_attribute", Items.LOCK);
    }
    TargetConfig target =
        scene.deployTarget(settings, cloud.faults.allows(Fault.DEAD_LETTER) ? 2 : 120);
    Model model =
        new Model(
            random.nextInt(3) == 0 ? List.of() : scene.seed(Scene.TABLE),
            versioned,
            target.lock().names());

    SimulatedQueue queue = cloud.queue(SimulatedStack.records(Scene.TARGET));
    List<Operation> operations =
        scene.small ? List.of(Operation.values()) : scene.records.someOperations();
    int groups = 1 + random.nextInt(4);
    for (int messages = scene.small ? 5 : 1 + random.nextInt(24); messages > 0; messages--) {
      queue.send(List.of(message(random.nextInt(groups), groups, operations)));
      cloud.scheduler.sleep(Duration.ofMillis(random.nextInt(4) == 0 ? random.nextInt(100) : 0));
    }
    scene.operator.settle();

    recordsByMessage.values().forEach(records -> records.forEach(model::apply));
    check(model, target);
  }

  private Message message(int group, int groups, List<Operation> operations) {
    List<Change> records = new ArrayList<>();
    for (int left = 1 + random.nextInt(!scene.small && random.nextInt(6) == 0 ? 40 : 5);
        left > 0;
        left--) {
      int key = group + groups * random.nextInt(1 + scene.items.keys() / groups);
      records.add(
          random.nextInt(25) == 0 ? scene.records.invalid() : scene.records.valid(key, operations));
    }
    String body = records.stream().map(Change::json).collect(Collectors.joining(",", "[", "]"));
    if (random.nextInt(20) == 0) {
      records = List.of(scene.records.invalid());
      body = "not JSON " + Model.label(records.get(0));
    }
    String id = Integer.toString(recordsByMessage.size());
    recordsByMessage.put(id, records);
    return new Message("group-" + group, id, body);
  }

  /** A dead letter may be applied in part, so nothing is known of the keys that it names. */
  private void check(Model model, TargetConfig target) {
    Set<String> open = new HashSet<>();
    Set<String> excused = new HashSet<>();
    for (Message dead :
        cloud.queue(SimulatedStack.deadLetters(SimulatedStack.records(Scene.TARGET))).messages()) {
      requireNonNull(recordsByMessage.get(dead.deduplicationId()))
          .forEach(record -> open.add(Items.idOf(record.item())));
    }
    recordsByMessage.values().stream()
        .flatMap(List::stream)
        .filter(record -> open.contains(Items.idOf(record.item())))
        .forEach(record -> excused.add(Model.label(record)));
    Predicate<Item> known = item -> !open.contains(Items.idOf(item));
    cloud.verdict.compare(
        "the table",
        Items.apartFromLock(model.items().stream().filter(known).toList(), target),
        Items.apartFromLock(
            cloud.tables.table(Scene.TABLE).items().stream().filter(known).toList(), target),
        Items::idOf);
    // On a small budget, a Writer can run out of time and give messages back with no fault.
    boolean repeated =
        cloud.faults.total() > 0
            || cloud.queue(SimulatedStack.records(Scene.TARGET)).hasDeliveredAgain();
    Rejects.check(cloud, Scene.TARGET + "/rejects/", model.rejects(), excused::contains, repeated);
  }
}
