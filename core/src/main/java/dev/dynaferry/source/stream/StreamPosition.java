package dev.dynaferry.source.stream;

import dev.dynaferry.table.ChangeStream;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/**
 * A place in a stream, from which every later record can be read.
 *
 * @param caughtUp the time up to which the stream seems to have been read, by the reader's clock
 * @param childless the finished shards whose children have yet to be listed
 */
public record StreamPosition(
    String arn, Instant caughtUp, Map<String, ShardPosition> shards, List<String> childless) {
  /** Leaves an hour for a slow reader and a stale listing. */
  public static final Duration TRUSTED = ChangeStream.RETENTION.minusHours(1);

  /**
   * Whether unread records may have been trimmed. That must be told by their age: reading a shard
   * from its start, or from a time, passes over trimmed records in silence. A reader asks with
   * DynamoDB's time. By any other clock the answer is a forecast.
   */
  public boolean hasExpired(Instant now) {
    return oldestUnread().plus(TRUSTED).isBefore(now);
  }

  public Duration lag(Instant now) {
    return Duration.between(caughtUp, ShardPosition.later(caughtUp, now));
  }

  Instant oldestUnread() {
    return shards.entrySet().stream()
        .filter(shard -> !shard.getValue().finished() || childless.contains(shard.getKey()))
        .map(shard -> shard.getValue().since())
        .min(Comparator.naturalOrder())
        .orElse(caughtUp);
  }
}
