package dev.dynaferry.sandbox.simulation;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.base.TimeSpan;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.engine.run.Run;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.fake.FakeTable;
import dev.dynaferry.fake.RecoveryModel;
import dev.dynaferry.fake.StreamModel;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.Lock;
import dev.dynaferry.item.Value;
import dev.dynaferry.job.load.LoadSpec;
import dev.dynaferry.job.load.input.RewindInput;
import dev.dynaferry.report.Report;
import dev.dynaferry.sandbox.simulation.cloud.Checker;
import dev.dynaferry.sandbox.simulation.cloud.Cloud;
import dev.dynaferry.sandbox.simulation.cloud.Conditions;
import dev.dynaferry.sandbox.simulation.cloud.Fault;
import dev.dynaferry.sandbox.simulation.cloud.Items;
import dev.dynaferry.sandbox.simulation.cloud.Worker;
import dev.dynaferry.sandbox.simulation.scene.CanaryChecker;
import dev.dynaferry.sandbox.simulation.scene.Rejects;
import dev.dynaferry.sandbox.simulation.scene.Scene;
import dev.dynaferry.source.past.ChangeWindow;
import dev.dynaferry.store.StorageLayout;
import dev.dynaferry.table.ChangeStream;
import dev.dynaferry.table.Recovery;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A bad release zeroes totals, removes items and creates others, while an application counts visits
 * and sets totals of its own. A {@code rewind} then takes that back, from the stream or from an
 * export, beside the same application. Sometimes it is undone.
 */
final class RewindScript implements Checker {
  private static final String TOTAL = "total";
  private static final String VISITS = "visits";
  private static final Duration BLUR = Duration.ofSeconds(45);
  private static final Duration MOST_BILLED_FOR_WAITING = Duration.ofSeconds(30);

  private final Scene scene;
  private final Cloud cloud;
  private final Random random;
  private final FakeTable table;
  private final @Nullable RecoveryModel recovery;
  private final boolean locks;
  private final boolean onlyTotals;

  /** For each item that the rewind is to change, the total that it is to get. */
  private final Map<String, Long> dueTotals = new HashMap<>();

  private final Map<String, Item> dueBack = new HashMap<>();
  private final Set<String> dueToGo = new HashSet<>();

  /** The items that the release has touched, and then the application, in what is taken back. */
  private final Set<String> contested = new HashSet<>();

  private final Map<String, Long> visits = new HashMap<>();
  private final Set<String> rewound = new HashSet<>();
  private long totals;

  /** Whether the incident is. */
  private boolean isOver;

  private boolean undoing;
  private boolean hasReadExport;

  RewindScript(Scene scene) {
    this.scene = scene;
    this.cloud = scene.cloud;
    this.random = scene.random;
    this.table = cloud.tables.table(Scene.TABLE);
    this.locks = random.nextBoolean();
    table.seed(
        Items.DEFINITION,
        IntStream.range(0, scene.items.keys())
            .mapToObj(number -> fresh(id(number), ++totals))
            .toList());
    this.recovery = random.nextInt(3) == 0 ? table.turnRecoveryOn(cloud.stores) : null;
    // An export's net change has the visits too.
    this.onlyTotals = recovery != null || random.nextInt(3) == 0;
  }

  void run() {
    if (recovery == null) {
      turnStreamOn();
    }
    TimeSpan incident = playIncident();
    Map<String, Object> settings = new HashMap<>();
    settings.put("where", "new.total = 0 OR new IS MISSING");
    settings.put("only_columns", onlyTotals ? List.of(TOTAL) : List.of());
    settings.put("lock_attribute", locks ? Items.LOCK : TargetConfig.NO_LOCK);
    TargetConfig target = scene.deployTarget(settings, 120);
    cloud.watchedBy(this);
    cloud.network.meddle(this::meddle);
    ChangeWindow window = new ChangeWindow(incident, null, cloud.bucket.locate(""));
    RunReport report =
        scene.operator.seeThroughOnce(
            CanaryChecker.sometimesAddedTo(
                LoadSpec.of(target, new RewindInput(window, false)), scene));
    Run run = scene.operator.runOf(report);
    if (report.get(Report.CANARY).isPresent()) {
      report = scene.operator.resumeToItsEnd(run);
    }
    check(report);
    if (random.nextInt(3) == 0) {
      undoing = true;
      scene.operator.undo(run);
      checkVisits();
    }
  }

  private void turnStreamOn() {
    table.turnStreamOn(ChangeStream.View.NEW_AND_OLD_IMAGES, 1 + random.nextInt(2));
    if (!scene.small) {
      StreamModel stream = table.streamControls();
      stream.setClockAhead(Duration.ofMinutes(Conditions.oneOf(random, 0, 0, 4)));
      stream.blurTimes(Conditions.oneOf(random, Duration.ZERO, BLUR));
      stream.emptyPages(0, Conditions.oneOf(random, 0, 2));
      stream.shortPages(Conditions.oneOf(random, 1, 3, 1000));
      stream.delayChildren(Duration.ofSeconds(Conditions.oneOf(random, 0, 0, 5, 150)));
    }
  }

  private TimeSpan playIncident() {
    serve(random.nextInt(10));
    Instant from = edge();
    Map<String, Item> before = itemsById();
    for (int writes = scene.small ? 3 : 1 + random.nextInt(3 * scene.items.keys());
        writes > 0;
        writes--) {
      misbehave();
      serve(random.nextInt(3));
    }
    cloud.scheduler.sleep(recovery == null ? Duration.ZERO : Recovery.SHORTEST_INCREMENT);
    Instant to = edge();
    isOver = true;
    if (recovery != null) {
      expectNetChanges(before);
    }
    serve(random.nextInt(5));
    return new TimeSpan(from, to);
  }

  /** A time, by DynamoDB's clock, across which no write is dated. */
  private Instant edge() {
    cloud.scheduler.sleep(Duration.ofSeconds(2));
    Instant edge =
        recovery == null
            ? table.streamControls().date()
            : cloud.scheduler.now().truncatedTo(ChronoUnit.SECONDS);
    cloud.scheduler.sleep(scene.small ? Duration.ZERO : BLUR);
    return edge;
  }

  private void expectNetChanges(Map<String, Item> before) {
    dueTotals.clear();
    contested.clear();
    itemsById()
        .forEach(
            (id, item) -> {
              if (number(item, TOTAL) == 0 && before.containsKey(id)) {
                dueTotals.put(id, number(before.get(id), TOTAL));
              }
            });
  }

  private void misbehave() {
    Item item = anyItem();
    String id = item == null ? "" : Items.idOf(item);
    int deed = random.nextInt(8);
    if (deed == 0 || item == null) {
      Item junk = fresh(Items.MARKER + "-junk-" + ++totals, 0);
      table.writeBatch(List.of(junk), List.of());
      if (!onlyTotals) {
        dueToGo.add(Items.idOf(junk));
      }
    } else if (deed == 1 && !id.contains("junk")) {
      table.writeBatch(List.of(), List.of(Items.DEFINITION.key().keyOf(item)));
      if (onlyTotals) {
        contested.add(id);
      } else {
        dueTotals.putIfAbsent(id, number(item, TOTAL));
        dueBack.put(id, item);
      }
    } else if (number(item, TOTAL) != 0) {
      dueTotals.putIfAbsent(id, number(item, TOTAL));
      put(item, TOTAL, 0);
    }
  }

  private void serve(int requests) {
    for (int i = 0; i < requests; i++) {
      Item item = anyItem();
      if (item != null) {
        serve(item);
      }
      switch (recovery == null && !scene.small ? cloud.random.nextInt(24) : -1) {
        case 0 -> table.streamControls().split();
        case 1 -> table.streamControls().rollOver();
        case 2 -> table.streamControls().expireIterators();
        default -> {}
      }
    }
  }

  private void serve(Item item) {
    String id = Items.idOf(item);
    // A visit to an item whose total is zero would be among the changes that are chosen.
    boolean visit =
        cloud.random.nextInt(4) > 0 && (onlyTotals || number(item, TOTAL) != 0 || isOver);
    if (dueToGo.contains(id) || (!visit && dueTotals.containsKey(id))) {
      contested.add(id);
    }
    if (visit) {
      put(item, VISITS, visits.merge(id, 1L, Long::sum));
    } else {
      put(item, TOTAL, ++totals);
    }
  }

  private void meddle() {
    Worker.Task task = cloud.scheduler.worker().task();
    String stage = task == null ? "" : task.stage();
    // The fault's few strikes are kept for where they matter most.
    if (stage.startsWith("write")
        ? cloud.faults.strikes(Fault.LIVE_APPLICATION, 12)
        : task != null && cloud.random.nextInt(400) == 0) {
      serve(1);
    }
    if (stage.equals("read-increments") && !hasReadExport) {
      hasReadExport = true;
      cloud.verdict.require(
          cloud.faults.total() > 0 || cloud.billed().compareTo(MOST_BILLED_FOR_WAITING) < 0,
          () -> "waiting for the export has been billed " + cloud.billed());
    }
  }

  @Override
  public void wrote(String name, Way way, @Nullable Item before, @Nullable Item after) {
    String id = Items.idOf(before == null ? requireNonNull(after) : before);
    boolean isRight;
    if (undoing) {
      isRight =
          rewound.remove(id)
              && (after == null
                  ? before != null
                      && number(before, VISITS) == number(requireNonNull(dueBack.get(id)), VISITS)
                  : number(after, TOTAL) == 0);
    } else if (after == null) {
      isRight = dueToGo.contains(id) && !contested.contains(id);
    } else {
      isRight =
          Long.valueOf(number(after, TOTAL)).equals(dueTotals.get(id))
              && !contested.contains(id)
              && (before == null) == dueBack.containsKey(id);
    }
    cloud.verdict.require(
        isRight && (undoing || rewound.add(id)), () -> before + " is not due to become " + after);
  }

  private void check(RunReport report) {
    checkVisits();
    Set<String> rejected = new HashSet<>();
    for (String line : Rejects.lines(cloud, Scene.TARGET + "/rejects/" + report.run() + "/")) {
      String id = Rejects.keyOf(line);
      cloud.verdict.require(rejected.add(id), () -> "an item is rejected twice: " + line);
      cloud.verdict.require(
          contested.contains(id) || line.contains("\"may_have_applied\":true"),
          () -> "a sound line is rejected, and not marked: " + line);
    }
    Stream.concat(dueTotals.keySet().stream(), dueToGo.stream())
        .forEach(
            id ->
                cloud.verdict.require(
                    rewound.contains(id) || rejected.contains(id),
                    () -> id + " is neither rewound nor rejected"));
    cloud.verdict.require(
        recovery == null || recovery.exports() == 1, () -> "the run has not had just one export");
    cloud.verdict.require(
        cloud.bucket.list(new StorageLayout(Scene.TARGET).nativeExports()).isEmpty(),
        () -> "the export's files are left");
  }

  private void checkVisits() {
    itemsById()
        .forEach(
            (id, item) ->
                cloud.verdict.require(
                    number(item, VISITS) == visits.getOrDefault(id, 0L),
                    () -> "a visit to " + item + " is lost"));
  }

  private Map<String, Item> itemsById() {
    return table.items().stream().collect(Collectors.toMap(Items::idOf, item -> item));
  }

  private @Nullable Item anyItem() {
    List<Item> items = table.items();
    return items.isEmpty() ? null : items.get(cloud.random.nextInt(items.size()));
  }

  private void put(Item item, String name, long value) {
    Item next = item.with(Item.of(Map.of(name, Value.Num.of(value))));
    table.writeBatch(List.of(new Lock(Items.LOCK).raisedOver(item, next)), List.of());
  }

  private Item fresh(String id, long total) {
    Item item =
        Items.of(Items.ID, id)
            .with(Item.of(Map.of(TOTAL, Value.Num.of(total), VISITS, Value.Num.of(0))));
    return locks ? item.with(Item.of(Map.of(Items.LOCK, Value.Num.of(1)))) : item;
  }

  private static String id(int number) {
    return Items.MARKER + "-" + number;
  }

  private static long number(Item item, String name) {
    return requireNonNull(Items.number(item, name));
  }
}
