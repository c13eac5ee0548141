package dev.dynaferry.engine.budget;

import dev.dynaferry.base.Backoff;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Host;
import java.time.Duration;
import java.time.Instant;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;

/** Holds one worker's DynamoDB calls to a rate, and backs off when they meet a passing fault. */
public final class Pacer {
  private static final Backoff BACKOFF =
      new Backoff(Duration.ofMillis(50), 2, Duration.ofSeconds(3));
  private static final int TRIES_WHEN_UNAVAILABLE = 6;

  /** The longest that a waiting call goes without looking whether it is still wanted. */
  private static final Duration LONGEST_NAP = Duration.ofSeconds(1);

  /** How long a worker goes on when nothing at all gets through. Its queue then tries again. */
  private static final Duration PATIENCE = Duration.ofSeconds(45);

  private final Host host;
  private final double rate;
  private final Instant giveUpAt;
  private final BooleanSupplier stopped;
  private Instant paidAt;
  private Instant progressedAt;

  /** By how much replies have moved {@code paidAt} from what was estimated, in all. */
  private Duration corrections = Duration.ZERO;

  /** Allows {@code rate} units a second, or any if infinite, until {@code giveUpAt}. */
  public Pacer(Host host, double rate, Instant giveUpAt) {
    this(host, rate, giveUpAt, () -> false);
  }

  /** The same, but once it is {@code stopped}, each call that has not begun fails at once. */
  public Pacer(Host host, double rate, Instant giveUpAt, BooleanSupplier stopped) {
    this.stopped = stopped;
    this.host = host;
    this.rate = rate;
    this.giveUpAt = giveUpAt;
    this.paidAt = host.now();
    this.progressedAt = paidAt;
  }

  public double rate() {
    return rate;
  }

  /**
   * Makes a call once earlier ones are paid for, and again while it meets passing faults.
   *
   * @param estimate the units to hold for it until {@code units} tells what it consumed
   */
  public <T> T call(double estimate, Supplier<T> request, ToDoubleFunction<T> units) {
    int unavailable = 0;
    for (int tries = 1; ; tries++) {
      awaitTurn(estimate);
      try {
        T result = request.get();
        correct(units.applyAsDouble(result) - estimate);
        return result;
      } catch (Failure e) {
        if (!e.kind().leavesDoubt()) {
          correct(-estimate); // One that may have been applied stays charged.
        }
        unavailable += e.kind().isContention() ? 0 : 1;
        if (!e.kind().isRetryable() || unavailable == TRIES_WHEN_UNAVAILABLE) {
          throw e;
        }
        backOff(tries, e);
      }
    }
  }

  /** Notes that work got through, which renews the patience of all of this worker's calls. */
  public synchronized void progressed() {
    progressedAt = later(host.now(), paidAt);
  }

  /** Waits longer for each try; or throws the fault, if nothing has got through for too long. */
  public void backOff(int tries, Failure fault) {
    Duration delay = BACKOFF.jitteredAfter(tries, host);
    Instant retryAt = host.now().plus(delay);
    if (retryAt.isAfter(giveUpAt) || retryAt.isAfter(patienceEnds())) {
      throw fault;
    }
    host.sleep(delay);
  }

  /** Waits until all units used are paid for, or for as long as time allows. */
  public void settle() {
    Instant until;
    synchronized (this) {
      until = paidAt.isBefore(giveUpAt) ? paidAt : giveUpAt;
    }
    while (until.isAfter(host.now()) && !host.isPausing()) {
      napTowards(until);
    }
  }

  private synchronized Instant patienceEnds() {
    return progressedAt.plus(PATIENCE);
  }

  /** A call that is waiting moves back when earlier ones turn out to have cost more. */
  private void awaitTurn(double estimate) {
    Instant place = reserve(estimate);
    for (Instant turn = turnOf(place); turn.isAfter(host.now()); turn = turnOf(place)) {
      requireTime(turn);
      napTowards(turn);
    }
    requireWanted();
  }

  /** Takes the next place in line: a time from which corrections are left out. */
  private synchronized Instant reserve(double units) {
    Instant start = later(paidAt, host.now());
    requireTime(start);
    paidAt = start.plus(timeFor(units));
    return start.minus(corrections);
  }

  private synchronized Instant turnOf(Instant place) {
    return place.plus(corrections);
  }

  private void requireWanted() {
    if (stopped.getAsBoolean()) {
      throw new Failure(Failure.Kind.UNREACHED, "Cannot go on: the run is being paused");
    }
  }

  private void requireTime(Instant start) {
    requireWanted();
    if (start.isAfter(giveUpAt)) {
      throw new Failure(Failure.Kind.THROTTLED, "Cannot finish in time within the capacity budget");
    }
  }

  private synchronized void correct(double units) {
    paidAt = paidAt.plus(timeFor(units));
    corrections = corrections.plus(timeFor(units));
  }

  private Duration timeFor(double units) {
    return Duration.ofNanos((long) (units / rate * 1e9));
  }

  private void napTowards(Instant until) {
    Duration wait = Duration.between(host.now(), until);
    if (wait.compareTo(Duration.ZERO) > 0) {
      host.sleep(wait.compareTo(LONGEST_NAP) < 0 ? wait : LONGEST_NAP);
    }
  }

  private static Instant later(Instant a, Instant b) {
    return a.isAfter(b) ? a : b;
  }
}
