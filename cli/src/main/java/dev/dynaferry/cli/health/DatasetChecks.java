package dev.dynaferry.cli.health;

import dev.dynaferry.cli.console.Words;
import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.job.export.ScheduleWatch;
import dev.dynaferry.sink.replica.FollowLease;
import dev.dynaferry.sink.replica.FollowState;
import dev.dynaferry.store.FileStore;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** Gives findings on a deployed dataset's schedule and follower. */
record DatasetChecks(StackHealth health, DatasetConfig dataset) {
  /** A follower that works is a minute behind, and somewhat more after a scan. */
  private static final Duration NOTABLE_LAG = Duration.ofMinutes(5);

  List<Finding> findings() {
    List<Finding> findings = new ArrayList<>();
    FileStore bucket = health.stack().bucket();
    new ScheduleWatch(dataset, bucket, health.host())
        .missedTime()
        .ifPresent(due -> findings.add(overdue(due)));
    if (dataset.follow()) {
      findings.add(
          new FollowLease(bucket, dataset.name(), health.host())
              .find()
              .map(this::ofFollower)
              .orElseGet(() -> Finding.warning(dataset.name(), "its follower has not run yet")));
    }
    return findings;
  }

  private Finding overdue(Instant due) {
    return Finding.problem(
        dataset.name(),
        "its schedule started no run at %s, %s, or since. See that it is enabled in EventBridge Scheduler. To run it now: %s"
            .formatted(due, health.ago(due), health.command("run " + dataset.name())));
  }

  private Finding ofFollower(FollowState state) {
    Duration lag = state.lag(health.host().now());
    boolean isLate = lag.compareTo(dataset.lagLimit()) >= 0;
    boolean hasCause = state.handOver() == null || state.problem() != null;
    String message =
        "its follower is "
            + Words.duration(lag)
            + " behind"
            + (state.handOver() == null ? ", and waits for a scan" : "")
            + (state.problem() == null ? "" : ": " + state.problem());
    if (!isLate) {
      return hasCause || lag.compareTo(NOTABLE_LAG) >= 0
          ? Finding.warning(dataset.name(), message)
          : Finding.ok(dataset.name(), message);
    }
    return Finding.problem(
        dataset.name(),
        hasCause
            ? message
            : message
                + ", with no error: it is catching up, its schedule is off, or the target's queue is full"
                + health.see("status " + dataset.sendTo()));
  }
}
