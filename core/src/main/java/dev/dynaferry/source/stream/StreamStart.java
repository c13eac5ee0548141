package dev.dynaferry.source.stream;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Host;
import dev.dynaferry.table.ChangeStream;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;

/** Finds the place from which a stream is followed, without reading its way there. */
final class StreamStart {
  /** A record's time is approximate, and so may be before that of its write. */
  static final Duration MARGIN = Duration.ofMinutes(1);

  private StreamStart() {}

  /**
   * A position before every write that is still to come. Each open shard gets an iterator at its
   * end and, for when that has expired, a time just before it. That time is DynamoDB's own, so this
   * machine's clock need not be right.
   */
  static StreamPosition find(ChangeStream stream, String arn, Host host) {
    Instant now = host.now();
    ChangeStream.Listing listing = stream.list();
    ShardLineage lineage = ShardLineage.startingAt(arn, listing, listing.time().minus(MARGIN), now);
    Map<String, String> ends = new ConcurrentSkipListMap<>();
    host.runAll(
        lineage.readable().stream()
            .<Runnable>map(
                shard -> () -> attempt(() -> ends.put(shard, stream.iteratorAtEnd(shard))))
            .toList(),
        StreamReader.SHARDS_AT_ONCE);
    ends.forEach((shard, end) -> lineage.move(shard, lineage.at(shard).goingOnWith(end, 0)));
    // So that a caller who may not read records hears of it before the scan.
    ends.values().stream().findFirst().ifPresent(end -> attempt(() -> stream.read(end)));
    return lineage.position();
  }

  /** Makes a call that the position can do without if it is throttled. */
  private static void attempt(Runnable call) {
    try {
      call.run();
    } catch (Failure e) {
      if (e.kind() == Failure.Kind.MISSING) {
        throw new Failure(
            Failure.Kind.UNAVAILABLE,
            "Cannot find a place in the stream: a shard has just gone",
            e);
      }
      if (e.kind() != Failure.Kind.THROTTLED) {
        throw e;
      }
    }
  }
}
