package dev.dynaferry.fake;

import dev.dynaferry.table.ChangeStream;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The shards of one stream, as they roll over, split and go. Its times are the stream's own. */
final class ShardTree {
  private static final long HASHES = 1L << 32;

  /** All that are left, by id. */
  final NavigableMap<String, ShardLog> all = new TreeMap<>();

  Duration listingDelay = Duration.ZERO;

  /** How much later the second child of a split is listed than the first. */
  Duration siblingDelay = Duration.ZERO;

  private final List<ShardLog> open = new ArrayList<>();
  private final int idPrefix;
  private long numbers;

  ShardTree(String stream, int shards, Instant now) {
    idPrefix = stream.hashCode() << 16;
    for (int i = 0; i < shards; i++) {
      begin(null, HASHES * i / shards, HASHES * (i + 1) / shards, now);
    }
  }

  List<ShardLog> open() {
    return List.copyOf(open);
  }

  /** The highest number that a record or a shard has been given. */
  long newest() {
    return numbers;
  }

  void add(ShardLog.Write write) {
    open.stream()
        .filter(shard -> shard.takes(write.key()))
        .forEach(shard -> shard.writes.put(++numbers, write));
  }

  /** Closes a shard, and shares its keys among this many children. */
  void close(ShardLog shard, int children, Instant at) {
    open.remove(shard);
    shard.closedAt = at;
    shard.last = ++numbers;
    long width = shard.toHash - shard.fromHash;
    for (int i = 0; i < children; i++) {
      ShardLog child =
          begin(
              shard.id,
              shard.fromHash + width * i / children,
              shard.fromHash + width * (i + 1) / children,
              at);
      child.listedAt =
          Collections.max(
              List.of(shard.listedAt, at.plus(listingDelay).plus(siblingDelay.multipliedBy(i))));
    }
  }

  private ShardLog begin(@Nullable String parent, long fromHash, long toHash, Instant at) {
    long first = ++numbers;
    String id =
        String.format(Locale.ROOT, "shardId-%020d-%08x", at.toEpochMilli(), idPrefix + (int) first);
    ShardLog shard = new ShardLog(id, parent, fromHash, toHash, first, at);
    all.put(id, shard);
    open.add(shard);
    return shard;
  }

  /** Does what has fallen due by now. */
  void advanceTo(Instant now) {
    while (!open.isEmpty()) {
      ShardLog due = Collections.min(open, Comparator.comparing(shard -> shard.rollsOverAt));
      if (due.rollsOverAt.isAfter(now)) {
        break;
      }
      close(due, 1, due.rollsOverAt);
    }
    trimRecords(now.minus(ChangeStream.RETENTION));
    trimShards(now.minus(ChangeStream.RETENTION));
  }

  void trimRecords(Instant through) {
    all.values().forEach(shard -> shard.trimThrough(through));
  }

  void trimShards(Instant closedBy) {
    all.values().removeIf(shard -> !shard.closedAt.isAfter(closedBy));
  }
}
