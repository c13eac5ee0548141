package dev.dynaferry.cli.backend.local;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Host;
import dev.dynaferry.base.Json;
import dev.dynaferry.store.FileStore;
import dev.dynaferry.store.SharedFile;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A lock in a bucket, which lapses unless its holder renews it. The holder's workers stop half a
 * term before others may take it, which leaves room for calls in flight and for clocks that differ.
 */
public final class BucketLock implements LaneLock {
  private static final Duration TERM = Duration.ofSeconds(60);
  private static final Duration RENEWAL = Duration.ofSeconds(5);

  private record Claim(String holder, Instant expires) {}

  private final SharedFile<Claim> file;
  private final Host clock;
  private final String name;
  private volatile Instant safeUntil = Instant.MIN;
  private @Nullable ScheduledExecutorService renewer;

  private BucketLock(FileStore store, String path, Host clock) {
    this.file =
        new SharedFile<>(
            store, path, bytes -> Json.read(bytes, Claim.class, store.locate(path)), Json::bytes);
    this.clock = clock;
    this.name = clock.uniqueName();
  }

  public static Optional<BucketLock> tryToTake(FileStore store, String path, Host clock) {
    BucketLock lock = new BucketLock(store, path, clock);
    return lock.claim(TERM, claim -> !claim.expires().isAfter(clock.now()))
        ? Optional.of(lock)
        : Optional.empty();
  }

  /** Renews the lock in the background until it is closed. */
  LaneLock keptAlive() {
    renewer = Executors.newSingleThreadScheduledExecutor();
    Future<?> unused =
        renewer.scheduleWithFixedDelay(
            this::renew, RENEWAL.toMillis(), RENEWAL.toMillis(), TimeUnit.MILLISECONDS);
    return this;
  }

  public void renew() {
    extend(TERM);
  }

  @Override
  public void close() {
    if (renewer != null) {
      renewer.shutdown();
    }
    extend(Duration.ZERO);
  }

  private void extend(Duration term) {
    try {
      claim(term, this::isOwn);
    } catch (Failure e) {
      // The next renewal tries again. If none gets through, the lock lapses and the workers stop.
    }
  }

  /** Stores this holder's claim in place of one that may be replaced. False if another's stands. */
  private synchronized boolean claim(Duration term, Predicate<Claim> replaceable) {
    Instant now = clock.now();
    SharedFile.Seen<Claim> seen = file.read();
    boolean held =
        seen.value().map(replaceable::test).orElse(true)
            && file.swapAndConfirm(seen, new Claim(name, now.plus(term)), this::isOwn);
    if (held) {
      safeUntil = now.plus(term.dividedBy(2));
    }
    return held;
  }

  private boolean isOwn(Claim claim) {
    return claim.holder().equals(name);
  }

  private void requireHeld() {
    if (clock.now().isAfter(safeUntil)) {
      throw Failure.failed(
          "Cannot go on: the lock %s could not be renewed, so another process may take it",
          file.store().locate(file.path()));
    }
  }

  /** Every write to a table is a job of the host, or follows a pause. */
  @Override
  public Host host() {
    return new Host() {
      @Override
      public Instant now() {
        return clock.now();
      }

      @Override
      public void sleep(Duration duration) {
        clock.sleep(duration);
        requireHeld();
      }

      @Override
      public long randomLong() {
        return clock.randomLong();
      }

      @Override
      public void runAll(List<? extends Runnable> jobs, int width) {
        clock.runAll(
            jobs.stream()
                .<Runnable>map(
                    job ->
                        () -> {
                          requireHeld();
                          job.run();
                        })
                .toList(),
            width);
      }
    };
  }
}
