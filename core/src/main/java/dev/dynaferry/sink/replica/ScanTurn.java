package dev.dynaferry.sink.replica;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Host;
import dev.dynaferry.engine.Step;
import dev.dynaferry.report.Report;
import dev.dynaferry.source.stream.StreamNeeds;
import dev.dynaferry.source.stream.StreamPosition;
import dev.dynaferry.table.TableState;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A scan's part in following. It notes a position before it reads, stops the follower before it
 * sends, and then has it go on from that position. So whatever the scan sent that was out of date
 * is followed by the item's later changes.
 *
 * @param needs null unless the dataset is followed. What an earlier follower logged counts even
 *     then.
 */
public record ScanTurn(FollowLease lease, @Nullable StreamNeeds needs) {
  /** A position of this age leaves a scan 17 hours until the stream may lose records. */
  private static final Duration MOST_USABLE_LAG = Duration.ofHours(6);

  /**
   * Where the stream and the log stood before the scan.
   *
   * @param generation the log's first that the scan does not make up for; 0 if there is no log
   * @param followerWaits whether there is a follower, and it has no position to go on from
   */
  public record Start(long generation, @Nullable StreamPosition position, boolean followerWaits) {}

  /**
   * Takes the follower's own position where it can, since the keys that it sends during the scan
   * are not in the part of the log that the scan reads. A follower that is of no more use is
   * stopped.
   */
  public Start begin(TableState source, Step step) {
    if (needs == null && lease.find().isEmpty()) {
      return new Start(0, null, false);
    }
    String arn = needs == null ? null : needs.check(source);
    Host host = lease.host();
    FollowState state =
        lease.change(
            old -> {
              FollowState.HandOver current = old.handOver();
              boolean usable =
                  current != null
                      && current.position().arn().equals(arn)
                      && old.lag(host.now()).compareTo(MOST_USABLE_LAG) < 0
                      && !current.position().hasExpired(host.now());
              return (usable || current == null
                      ? old
                      : old.with(
                          null,
                          needs == null ? null : "it was too far behind, or on an earlier stream"))
                  .inNextGeneration();
            });
    FollowState.HandOver current = state.handOver();
    if (needs == null || current != null) {
      return new Start(state.generation(), current == null ? null : current.position(), false);
    }
    if (state.problem() != null) {
      step.report(Report.GAP, state.problem());
    }
    return new Start(state.generation(), needs.findPresent(source, host), true);
  }

  /** Stops the follower, unless it is already too late to hand over to it. */
  public void takeOver(Start start) {
    if (start.position() != null) {
      requireUnexpired(start.position());
      lease.change(old -> old.with(null, null));
    }
  }

  /** Has the follower go on from where the stream stood before the scan. */
  public void handOver(Start start, SentRecord sent, String settings) {
    StreamPosition position = start.position();
    if (position != null) {
      requireUnexpired(position);
      lease.change(
          old ->
              old.with(
                  new FollowState.HandOver(
                      position, requireNonNull(sent.key()), sent.tableId(), settings),
                  null));
    }
  }

  private void requireUnexpired(StreamPosition position) {
    Instant now = lease.host().now();
    if (position.hasExpired(now)) {
      throw Failure.failed(
          "Cannot follow on from this run of %s: it has taken %s hours, and the stream keeps a change for 24, so some may be lost. To scan and send faster, raise max_read_units, concurrency or the target's max_write_units",
          lease.dataset(), position.lag(now).toHours());
    }
  }
}
