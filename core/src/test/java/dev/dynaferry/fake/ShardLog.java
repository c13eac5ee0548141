package dev.dynaferry.fake;

import dev.dynaferry.item.Item;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One shard: the records, by their number in the stream, of the keys in one range of hashes. */
final class ShardLog {
  /** A write with both its images, whatever the view. The time is the stream's own. */
  record Write(
      Instant time, Item key, @Nullable Item before, @Nullable Item after, boolean expired) {}

  final String id;
  final @Nullable String parent;
  final long fromHash;
  final long toHash;

  /** The number before those of its records. */
  final long first;

  final Instant rollsOverAt;
  final NavigableMap<Long, Write> writes = new TreeMap<>();
  final ReadLimit limit = new ReadLimit();
  Instant listedAt;
  Instant closedAt = Instant.MAX;

  /** Once it is closed, the number after those of its records. */
  long last = Long.MAX_VALUE;

  /** The number of the newest record that has been trimmed. */
  long trimmed = -1;

  ShardLog(String id, @Nullable String parent, long fromHash, long toHash, long first, Instant at) {
    this.id = id;
    this.parent = parent;
    this.fromHash = fromHash;
    this.toHash = toHash;
    this.first = first;
    rollsOverAt = at.plus(Duration.ofMinutes(230 + first * 7 % 21));
    listedAt = at;
  }

  boolean isOpen() {
    return last == Long.MAX_VALUE;
  }

  boolean takes(Item key) {
    int mixed = key.hashCode() * 0x9E3779B9;
    long hash = Integer.toUnsignedLong((mixed ^ (mixed >>> 15)) * 0x85EBCA6B);
    return fromHash <= hash && hash < toHash;
  }

  void trimThrough(Instant time) {
    while (!writes.isEmpty() && !writes.firstEntry().getValue().time().isAfter(time)) {
      trimmed = writes.pollFirstEntry().getKey();
    }
  }

  /** The number of the record before the first that is left from this time on. */
  long numberBefore(Instant time) {
    long before = Math.max(first, trimmed);
    for (Map.Entry<Long, Write> write : writes.entrySet()) {
      if (!write.getValue().time().isBefore(time)) {
        break;
      }
      before = write.getKey();
    }
    return before;
  }
}
