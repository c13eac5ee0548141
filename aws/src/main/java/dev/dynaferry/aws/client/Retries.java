package dev.dynaferry.aws.client;

import dev.dynaferry.base.Backoff;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.SystemHost;
import java.time.Duration;
import java.util.function.Supplier;

/**
 * Tries again where no SDK client does: JSON calls, failed entries of a batch, conflicts and
 * cut-off streams.
 */
public final class Retries {
  private static final int MAX_ATTEMPTS = 6;
  private static final Backoff BACKOFF =
      new Backoff(Duration.ofMillis(35), 2, Duration.ofSeconds(1));

  private int failures;

  /** Makes a call, and again while it meets passing faults. */
  public static <T> T of(Supplier<T> call) {
    for (Retries retries = new Retries(); ; ) {
      try {
        return call.get();
      } catch (Failure failure) {
        retries.pauseOrThrow(failure);
      }
    }
  }

  /** Waits before another attempt, or throws the failure if it will not pass or has lasted. */
  public void pauseOrThrow(Failure failure) {
    if (!failure.kind().isRetryable() || ++failures >= MAX_ATTEMPTS) {
      throw failure;
    }
    SystemHost.INSTANCE.sleep(BACKOFF.jitteredAfter(failures, SystemHost.INSTANCE));
  }

  /** Starts the count again, after progress. */
  public void reset() {
    failures = 0;
  }
}
