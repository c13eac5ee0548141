package dev.dynaferry.run;

import java.time.Duration;
import java.time.Instant;

/** The right to a lane. It ends when its holder has an outcome, which expiry brings about. */
record Lease(long number, Attempt holder, Instant expires) {
  /** Far longer than a step, because a healthy run's tasks may wait behind other tables'. */
  static final Duration TERM = Duration.ofHours(6);
}
