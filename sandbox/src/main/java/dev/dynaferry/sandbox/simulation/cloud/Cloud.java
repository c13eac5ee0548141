package dev.dynaferry.sandbox.simulation.cloud;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.dynaferry.fake.FakeCatalog;
import dev.dynaferry.fake.FakeStores;
import dev.dynaferry.fake.FakeTables;
import dev.dynaferry.store.FileStore;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One trial's account. Its fakes are here bare, for checkers and for setting a scene. */
public final class Cloud {
  public static final String BUCKET = "bucket";

  private static final Duration TABLE_TRANSITION = Duration.ofMillis(400);

  public final Verdict verdict = new Verdict();
  public final Scheduler scheduler;
  public final FakeStores stores;
  public final FileStore bucket;
  public final List<String> events = new ArrayList<>();
  public final Random random;
  public final Conditions conditions;
  public final Faults faults;

  public final Network network;
  public final FakeTables tables;
  public final FakeCatalog catalog = new FakeCatalog();
  final PrintStream log;

  private final ByteArrayOutputStream logged = new ByteArrayOutputStream();
  private final Map<String, SimulatedQueue> queues = new LinkedHashMap<>();
  private final List<Checker> checkers = new ArrayList<>();
  private final Set<Worker> running = new LinkedHashSet<>();
  private long hired;
  private Duration billed = Duration.ZERO;
  private int promised;

  private @Nullable BooleanSupplier awaited;

  /** An empty account. If there is a {@code trace}, it gets a line for each call. */
  public Cloud(
      Random random, Conditions conditions, Faults faults, @Nullable Consumer<String> trace) {
    this.random = random;
    this.conditions = conditions;
    this.faults = faults;
    this.log = new PrintStream(logged, false, UTF_8);
    this.scheduler = new Scheduler(random, conditions.parallelCalls(), verdict);
    this.stores = new FakeStores(scheduler::now);
    this.bucket = stores.open("s3://" + BUCKET);
    this.tables = new FakeTables(scheduler, TABLE_TRANSITION);
    Scheduler clock = scheduler;
    this.network =
        new Network(
            clock,
            faults,
            random,
            conditions.slowCalls(),
            call -> {
              if (trace != null) {
                trace.accept(clock.now() + " worker " + clock.worker().number() + ": " + call);
              }
            });
  }

  public <T extends Checker> T watchedBy(T checker) {
    checkers.add(checker);
    return checker;
  }

  public void tell(Consumer<Checker> news) {
    try {
      checkers.forEach(news);
    } catch (RuntimeException e) {
      verdict.broke(e); // The product must not take it for a fault of its own.
    }
  }

  SimulatedQueue addQueue(String url, SimulatedQueue queue) {
    queues.put(url, queue);
    return queue;
  }

  public SimulatedQueue queue(String url) {
    return requireNonNull(queues.get(url));
  }

  public Worker hire(Duration time, Worker.@Nullable Task task) {
    Worker worker = new Worker(++hired, scheduler.now().plus(time), task);
    running.add(worker);
    return worker;
  }

  void dismiss(Worker worker, Duration time) {
    billed = billed.plus(time);
    running.remove(worker);
    wakeScript();
  }

  public Set<Worker> running() {
    return running;
  }

  /** The time of all invocations that have ended. */
  public Duration billed() {
    return billed;
  }

  /** How many invocations have begun. */
  public long hired() {
    return hired;
  }

  /** Runs an action later, and is not quiet until then. */
  public void later(Duration delay, Runnable action) {
    promised++;
    scheduler.after(
        delay,
        () -> {
          promised--;
          action.run();
        });
  }

  /** Runs a command on someone's machine, which meets faults and can crash as a function can. */
  public void runCommand(Duration delay, Runnable command) {
    Worker machine = hire(Duration.ofDays(2), null);
    scheduler.start(
        machine,
        () -> {
          try {
            scheduler.sleep(delay);
            command.run();
          } catch (Network.Surprise e) {
            // The command ends with a stack trace.
          } finally {
            dismiss(machine, Duration.ZERO);
          }
        });
  }

  /** Has a person do something, at the same time as all else. */
  public void meanwhile(Runnable errand) {
    promised++;
    scheduler.start(
        Worker.person(),
        () -> {
          try {
            errand.run();
          } finally {
            promised--;
          }
        });
  }

  public boolean isQuiet() {
    return running.isEmpty()
        && promised == 0
        && queues.values().stream().noneMatch(SimulatedQueue::hasWork);
  }

  /** Holds the script until this is true when an invocation ends. */
  public void await(BooleanSupplier condition) {
    awaited = condition;
    scheduler.suspendScript();
  }

  private void wakeScript() {
    if (awaited != null && awaited.getAsBoolean()) {
      awaited = null;
      scheduler.resumeScript();
    }
  }

  public String logged() {
    return logged.toString(UTF_8);
  }
}
