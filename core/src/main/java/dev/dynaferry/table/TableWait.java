package dev.dynaferry.table;

import dev.dynaferry.base.Backoff;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Host;
import java.time.Duration;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Waits for a table to change. Each wait tries often at first, and then less often. It makes its
 * first try even if the time is already up.
 */
public record TableWait(Host host, BooleanSupplier timeIsUp) {
  private static final Backoff POLLING =
      new Backoff(Duration.ofMillis(50), 1.5, Duration.ofSeconds(5));

  /** Looks until there is a result. Empty if the time is up first. */
  public <T> Optional<T> until(Supplier<Optional<T>> look) {
    Runnable pause = POLLING.pauses(host);
    do {
      Optional<T> result = look.get();
      if (result.isPresent()) {
        return result;
      }
      pause.run();
    } while (!timeIsUp.getAsBoolean());
    return Optional.empty();
  }

  /** Tries again while a result came too early and there is time, and gives the last result. */
  public <T> T repeatWhile(Predicate<T> tooEarly, T first, Supplier<T> again) {
    Runnable pause = POLLING.pauses(host);
    T result = first;
    while (tooEarly.test(result) && !timeIsUp.getAsBoolean()) {
      pause.run();
      result = again.get();
    }
    return result;
  }

  /**
   * Changes a new table's settings. For some seconds after a table turns ACTIVE, such calls find it
   * busy or missing, so they are repeated. If the time is up first, the last failure is thrown.
   *
   * @param check runs before each try, and ends the wait if it throws
   * @return the change's failure, if it is one that trying again would not help
   */
  public Optional<Failure> changeSettings(Runnable check, Runnable change) {
    Supplier<Optional<Failure>> attempt =
        () -> {
          check.run();
          try {
            change.run();
            return Optional.empty();
          } catch (Failure e) {
            return Optional.of(e);
          }
        };
    Optional<Failure> failure = repeatWhile(TableWait::isBusyOrMissing, attempt.get(), attempt);
    if (isBusyOrMissing(failure)) {
      throw failure.orElseThrow();
    }
    return failure;
  }

  private static boolean isBusyOrMissing(Optional<Failure> failure) {
    return failure
        .map(Failure::kind)
        .filter(kind -> kind.isRetryable() || kind == Failure.Kind.MISSING)
        .isPresent();
  }
}
