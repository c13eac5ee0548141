package dev.dynaferry.sink.replica;

import dev.dynaferry.source.stream.StreamPosition;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Where a dataset's follower stands. It goes on only while it has a {@code handOver}, which a scan
 * takes away before it sends, and gives back afterwards.
 *
 * @param generation that of the {@link KeyLog} which it writes
 * @param logged the weight of that generation: its keys, or more for small files
 * @param caughtUp the time up to which the replica has last been known to be sent the source's
 *     changes
 * @param problem why it last could not go on, with no item contents
 * @param heldUntil while a follower is at work, when that is sure to have stopped
 * @param stamp tells each write of this file from any other
 */
public record FollowState(
    int formatVersion,
    long generation,
    long logged,
    @Nullable HandOver handOver,
    Instant caughtUp,
    @Nullable String problem,
    @Nullable Instant heldUntil,
    String stamp) {
  static final int FORMAT_VERSION = 1;

  public static final String LAG_METRIC = "FollowLag";

  /**
   * What a scan leaves for the follower.
   *
   * @param tableId the replica's, unless it was out of sight
   * @param settings the fingerprint of all that decides which items the replica gets
   */
  public record HandOver(
      StreamPosition position, ReplicaKey key, @Nullable String tableId, String settings) {
    HandOver at(StreamPosition later) {
      return new HandOver(later, key, tableId, settings);
    }
  }

  public Duration lag(Instant now) {
    return now.isAfter(caughtUp) ? Duration.between(caughtUp, now) : Duration.ZERO;
  }

  /** Whether it waits for a scan, or its log has grown so large that one has to clear it. */
  public boolean needsScan() {
    return handOver == null || logged > KeyLog.MOST_WEIGHT;
  }

  FollowState havingLogged(long weight) {
    return new FollowState(
        formatVersion, generation, logged + weight, handOver, caughtUp, problem, heldUntil, stamp);
  }

  boolean isHeld(Instant now) {
    return heldUntil != null && heldUntil.isAfter(now);
  }

  FollowState with(@Nullable HandOver other, @Nullable String otherProblem) {
    return new FollowState(
        formatVersion,
        generation,
        logged,
        other,
        other == null ? caughtUp : other.position().caughtUp(),
        otherProblem,
        heldUntil,
        stamp);
  }

  FollowState inNextGeneration() {
    return new FollowState(
        formatVersion, generation + 1, 0, handOver, caughtUp, problem, heldUntil, stamp);
  }

  FollowState held(@Nullable Instant until, String newStamp) {
    return new FollowState(
        formatVersion, generation, logged, handOver, caughtUp, problem, until, newStamp);
  }
}
