package dev.dynaferry.sandbox.engine;

import dev.dynaferry.base.Host;
import dev.dynaferry.base.SystemHost;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** Real threads, on a clock that jumps over most of each wait. */
final class HurriedHost implements Host {
  private static final Duration LONGEST_WAIT = Duration.ofMillis(10);

  private final AtomicLong skippedNanos = new AtomicLong();

  @Override
  public Instant now() {
    return Instant.now().plusNanos(skippedNanos.get());
  }

  @Override
  public void sleep(Duration duration) {
    Duration skipped = duration.minus(LONGEST_WAIT);
    SystemHost.INSTANCE.sleep(skipped.isNegative() ? duration : LONGEST_WAIT);
    skippedNanos.addAndGet(Math.max(0, skipped.toNanos()));
  }

  @Override
  public long randomLong() {
    return SystemHost.INSTANCE.randomLong();
  }

  @Override
  public void runAll(List<? extends Runnable> jobs, int width) {
    SystemHost.INSTANCE.runAll(jobs, width);
  }
}
