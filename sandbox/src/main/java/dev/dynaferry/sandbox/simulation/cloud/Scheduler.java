package dev.dynaferry.sandbox.simulation.cloud;

import dev.dynaferry.base.Host;
import dev.dynaferry.fake.FakeHost;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Virtual time, and threads that pass a baton. One runs at a time and gives way only when it waits,
 * so the seed alone decides the order of everything.
 */
public final class Scheduler implements Host {
  private static final ExecutorService THREADS =
      Executors.newCachedThreadPool(
          job -> {
            Thread thread = new Thread(job, "simulated-worker");
            thread.setDaemon(true);
            return thread;
          });

  /** A line of execution: a worker's main one, or one of its parallel calls. */
  private static final class Fiber {
    final Semaphore baton = new Semaphore(0);
    final Worker worker;
    final Runnable body;
    boolean started;

    Fiber(Worker worker, Runnable body) {
      this.worker = worker;
      this.body = body;
    }
  }

  /** The turn of a fiber, or else an action that never waits. */
  private record Event(long at, long order, @Nullable Fiber fiber, Runnable action) {}

  private final PriorityQueue<Event> events =
      new PriorityQueue<>(Comparator.comparingLong(Event::at).thenComparingLong(Event::order));
  private final Random random;
  private final boolean parallelCalls;
  private final Verdict verdict;
  private final Fiber script = new Fiber(Worker.person(), () -> {});
  private Fiber current = script;
  private long nanos;
  private long order;
  private boolean stopped;

  /** The calling thread holds the baton first, and runs the script. */
  Scheduler(Random random, boolean parallelCalls, Verdict verdict) {
    this.random = random;
    this.parallelCalls = parallelCalls;
    this.verdict = verdict;
    script.started = true;
  }

  public Worker worker() {
    return current.worker;
  }

  @Override
  public Instant now() {
    return FakeHost.START.plusNanos(nanos);
  }

  @Override
  public long randomLong() {
    return random.nextLong();
  }

  /** Lets others run meanwhile. A worker that has crashed, or meets its deadline, never returns. */
  @Override
  public void sleep(Duration duration) {
    Worker worker = worker();
    if (worker.isAlive(now()) && duration.compareTo(Duration.ZERO) > 0) {
      Duration left = Duration.between(now(), worker.deadline());
      schedule(duration.compareTo(left) < 0 ? duration : left, current, () -> {});
      giveWay();
    }
    if (stopped || !worker.isAlive(now())) {
      throw worker.crash();
    }
  }

  @Override
  public void runAll(List<? extends Runnable> jobs, int width) {
    List<Runnable> shuffled = new ArrayList<>(jobs);
    Collections.shuffle(shuffled, random);
    int atOnce = parallelCalls ? Math.min(width, jobs.size()) : 1;
    if (atOnce <= 1) {
      shuffled.forEach(Runnable::run);
      return;
    }
    Iterator<Runnable> waiting = shuffled.iterator();
    List<Throwable> errors = new ArrayList<>();
    AtomicInteger open = new AtomicInteger(atOnce);
    Fiber parent = current;
    Runnable caller =
        () -> {
          try {
            while (errors.isEmpty() && waiting.hasNext()) {
              waiting.next().run();
            }
          } catch (RuntimeException | Error e) {
            errors.add(e);
          }
          if (open.decrementAndGet() == 0) {
            schedule(Duration.ZERO, parent, () -> {});
          }
        };
    for (int i = 0; i < atOnce; i++) {
      start(parent.worker, caller);
    }
    giveWay();
    sleep(Duration.ZERO);
    if (!errors.isEmpty()) {
      if (errors.get(0) instanceof Error fatal) {
        throw fatal;
      }
      throw (RuntimeException) errors.get(0);
    }
  }

  public void start(Worker worker, Runnable body) {
    schedule(Duration.ZERO, new Fiber(worker, body), () -> {});
  }

  /** Runs an action later. It must not wait. */
  void after(Duration delay, Runnable action) {
    schedule(delay, null, action);
  }

  /** Holds the script until {@link #resumeScript}. */
  void suspendScript() {
    giveWay();
  }

  void resumeScript() {
    schedule(Duration.ZERO, script, () -> {});
  }

  /** For the script's end: every worker that is left dies at its next call. */
  public void stop() {
    stopped = true;
    giveWay();
  }

  private void schedule(Duration delay, @Nullable Fiber fiber, Runnable action) {
    events.add(new Event(nanos + delay.toNanos(), order++, fiber, action));
  }

  @SuppressWarnings("ReferenceEquality")
  private void giveWay() {
    Fiber self = current;
    Fiber next = nextFiber();
    if (next == self) {
      return;
    }
    if (next.started) {
      next.baton.release();
    } else {
      THREADS.execute(() -> carry(next));
    }
    self.baton.acquireUninterruptibly();
  }

  /** Runs new fibers on this thread for as long as one follows another, which saves a switch. */
  private void carry(Fiber first) {
    Fiber fiber = first;
    do {
      fiber.started = true;
      guarded(fiber.body);
      fiber = nextFiber();
    } while (!fiber.started);
    fiber.baton.release();
  }

  private Fiber nextFiber() {
    for (Event event; (event = events.poll()) != null; ) {
      nanos = event.at;
      if (event.fiber != null) {
        current = event.fiber;
        return current;
      }
      if (!stopped) {
        guarded(event.action);
      }
    }
    current = script;
    return script;
  }

  private void guarded(Runnable body) {
    try {
      body.run();
    } catch (Worker.Crash e) {
      // The worker is gone, and nobody is told.
    } catch (RuntimeException | Error e) {
      verdict.broke(e);
    }
  }
}
