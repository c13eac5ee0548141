package dev.dynaferry.base;

import java.security.SecureRandom;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** The real clock and real threads. */
public final class SystemHost implements Host {
  public static final Host INSTANCE = new SystemHost(Clock.systemUTC());

  private final SecureRandom random = new SecureRandom();
  private final ExecutorService threads =
      Executors.newCachedThreadPool(
          job -> {
            Thread thread = new Thread(job, "dynaferry-call");
            thread.setDaemon(true);
            return thread;
          });

  private final Clock clock;

  private SystemHost(Clock clock) {
    this.clock = clock;
  }

  /** Real threads and real waits, with the time of another clock. */
  public static Host on(Clock clock) {
    return clock.equals(Clock.systemUTC()) ? INSTANCE : new SystemHost(clock);
  }

  @Override
  public Instant now() {
    return clock.instant();
  }

  @Override
  public void sleep(Duration duration) {
    try {
      TimeUnit.NANOSECONDS.sleep(duration.toNanos());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new Failure(Failure.Kind.UNAVAILABLE, "Cannot go on: interrupted", e);
    }
  }

  @Override
  public long randomLong() {
    return random.nextLong();
  }

  @Override
  public void runAll(List<? extends Runnable> jobs, int width) {
    AtomicInteger next = new AtomicInteger();
    AtomicReference<@Nullable Throwable> firstError = new AtomicReference<>();
    Runnable worker =
        () -> {
          try {
            for (int job;
                firstError.get() == null && (job = next.getAndIncrement()) < jobs.size(); ) {
              jobs.get(job).run();
            }
          } catch (RuntimeException | Error e) {
            firstError.compareAndSet(null, e);
          }
        };
    List<CompletableFuture<Void>> others = new ArrayList<>();
    for (int i = 1; i < Math.min(width, jobs.size()); i++) {
      others.add(CompletableFuture.runAsync(worker, threads));
    }
    worker.run();
    others.forEach(CompletableFuture::join);
    Throwable error = firstError.get();
    if (error instanceof Error fatal) {
      throw fatal;
    }
    if (error != null) {
      throw (RuntimeException) error;
    }
  }
}
