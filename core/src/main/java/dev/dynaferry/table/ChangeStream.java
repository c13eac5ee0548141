package dev.dynaferry.table;

import dev.dynaferry.item.Item;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One DynamoDB stream of a table. Each method is safe to call from many threads.
 *
 * <p>Errors are {@code Failure}s: THROTTLED, UNAVAILABLE, DENIED, and MISSING when the stream or
 * the shard is gone, or the place to read from has been trimmed.
 */
public interface ChangeStream {
  /** A record that is older may be gone. */
  Duration RETENTION = Duration.ofHours(24);

  /** Which images of an item a stream's records hold. */
  enum View {
    KEYS_ONLY,
    NEW_IMAGE,
    OLD_IMAGE,
    NEW_AND_OLD_IMAGES
  }

  /** What DescribeTable says of a stream that is on. */
  record Description(String arn, View view) {

    /** When it was turned on. Its ARN ends in its label, which is that time in UTC. */
    public Instant began() {
      return LocalDateTime.parse(arn.substring(arn.lastIndexOf('/') + 1)).toInstant(ZoneOffset.UTC);
    }
  }

  /**
   * A part of the stream. Its parent must be read to the end first, and may no longer be listed.
   *
   * @param closed whether it takes no more records
   */
  record Shard(String id, @Nullable String parent, boolean closed) {}

  /**
   * One write to an item.
   *
   * @param time approximate, and in whole seconds
   * @param before absent for a new item, and where the view lacks it
   * @param after absent for a removal, and where the view lacks it
   * @param expired whether time to live has made the removal
   */
  record Event(
      String sequence,
      Instant time,
      Item key,
      boolean removal,
      @Nullable Item before,
      @Nullable Item after,
      boolean expired) {}

  /** A page of a shard. It may be empty; only a null {@code next} means the end. */
  record Page(List<Event> events, @Nullable String next) {}

  /**
   * All shards that are listed. A closed shard's children may be missing for a while.
   *
   * @param time by DynamoDB's clock, which also dates the records, and in whole seconds
   */
  record Listing(List<Shard> shards, Instant time) {}

  Listing list();

  /** An iterator after a sequence number or, for null, at the oldest record that is left. */
  String iteratorAfter(String shard, @Nullable String sequence);

  /**
   * An iterator at the first record of this time or later. If records of that time have been
   * trimmed, nothing tells. A time in DynamoDB's future is REFUSED.
   */
  String iteratorAtTime(String shard, Instant time);

  /** An iterator after the shard's newest record. */
  String iteratorAtEnd(String shard);

  /**
   * Empty if the iterator has expired, which it does after 15 minutes. A shard's readers share five
   * of these calls and 2 MB a second, and beyond that are THROTTLED.
   */
  Optional<Page> read(String iterator);
}
