package dev.dynaferry.aws.table;

import dev.dynaferry.base.Host;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;

/** Lets only so many calls start in any one second. */
final class CallRate {
  private final Host host;
  private final int perSecond;
  private final Deque<Instant> starts = new ArrayDeque<>();

  CallRate(Host host, int perSecond) {
    this.host = host;
    this.perSecond = perSecond;
  }

  synchronized void awaitTurn() {
    if (starts.size() == perSecond) {
      // The absolute value keeps a clock that is set back from making the wait long.
      Duration passed = Duration.between(starts.remove(), host.now()).abs();
      host.sleep(Duration.ofSeconds(1).minus(passed));
    }
    starts.add(host.now());
  }
}
