package dev.dynaferry.source.stream;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.base.Host;
import dev.dynaferry.base.TimeSpan;
import dev.dynaferry.table.ChangeStream;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a stream's records of some span of time, with each item's in order. It also gives records
 * from just before and after, since their times are approximate.
 *
 * <p>A shard is read from a time only while none of its ancestors has had a record, and otherwise
 * from its oldest one. So no change of an item is passed over after an earlier one was given.
 */
public final class SpanReader {
  /** Reading from a time passes over trimmed records in silence, so their age must tell. */
  private static final Duration SURELY_KEPT = ChangeStream.RETENTION.minusMinutes(10);

  /**
   * How far it has come.
   *
   * @param start where to begin in the shards that have no parent
   * @param goal the time, by DynamoDB's clock, after which no record is needed
   * @param settled the time from which a shard with one listed child is taken to have no other
   * @param shards those that are being read, or have been to their end
   * @param enough those that have been read up to the goal, whose children are not needed
   * @param outlasting those that were still open at the time {@code settled}, nor are theirs
   */
  public record Position(
      Instant start,
      Instant goal,
      Instant settled,
      Map<String, ShardPosition> shards,
      Set<String> enough,
      Set<String> outlasting) {}

  private final ChangeStream stream;
  private final Host host;
  private final Instant start;
  private final Instant goal;
  private final Instant settled;
  private final Map<String, ShardPosition> shards;
  private final Set<String> enough;
  private final Set<String> outlasting;
  private final DueShards waiting;
  private final Map<String, ChangeStream.Shard> listed = new TreeMap<>();
  private Duration clockAhead = Duration.ZERO;

  /** Where to begin; empty until the span is over by DynamoDB's clock. */
  public static Optional<Position> begin(ChangeStream stream, TimeSpan span) {
    Instant now = StreamReader.list(stream).time();
    return now.isBefore(span.to())
        ? Optional.empty()
        : Optional.of(
            new Position(
                span.from().minus(StreamStart.MARGIN),
                Collections.min(List.of(now, span.to().plus(StreamStart.MARGIN))),
                span.to().plus(StreamStart.MARGIN),
                Map.of(),
                Set.of(),
                Set.of()));
  }

  /** Lists the shards. Like {@link #next}, it throws {@link StreamGap} if records may be lost. */
  public SpanReader(ChangeStream stream, Position from, Host host) {
    this.stream = stream;
    this.host = host;
    this.start = from.start();
    this.goal = from.goal();
    this.settled = from.settled();
    this.shards = new TreeMap<>(from.shards());
    this.enough = new TreeSet<>(from.enough());
    this.outlasting = new TreeSet<>(from.outlasting());
    this.waiting = new DueShards(host);
    shards.forEach(
        (shard, position) -> {
          if (!position.finished()) {
            read(shard, position);
          }
        });
    list();
  }

  /** The next events, which may be none. After any error, the reader is of no more use. */
  public List<ChangeStream.Event> next() {
    if (waiting.isEmpty()) {
      host.sleep(StreamReader.REST);
      list();
      return List.of();
    }
    List<ShardReader> due = waiting.await();
    Map<String, StreamGap> gaps = new ConcurrentHashMap<>();
    host.runAll(
        due.stream().<Runnable>map(reader -> () -> readOnce(reader, gaps)).toList(),
        StreamReader.SHARDS_AT_ONCE);
    requireKept(due);
    List<ChangeStream.Event> events = new ArrayList<>();
    for (ShardReader reader : due) {
      StreamGap gap = gaps.get(reader.shard);
      if (gap == null) {
        events.addAll(reader.events());
        settle(reader);
      } else {
        passOverIfTrimmedWhole(reader.shard, gap);
      }
    }
    return events;
  }

  private static void readOnce(ShardReader reader, Map<String, StreamGap> gaps) {
    try {
      reader.read();
    } catch (StreamGap gap) {
      gaps.put(reader.shard, gap);
    }
  }

  private void requireKept(List<ShardReader> read) {
    Instant oldestKept = host.now().plus(clockAhead).minus(SURELY_KEPT);
    if (read.stream().anyMatch(reader -> at(reader.shard).since().isBefore(oldestKept))) {
      throw new StreamGap("it keeps its records for 24 hours, and those to read next may be older");
    }
  }

  /** The oldest shard may go at any moment. All of its records were then too old to be needed. */
  private void passOverIfTrimmedWhole(String shard, StreamGap gap) {
    list();
    if (listed.containsKey(shard) || at(shard).start() == null) {
      throw gap;
    }
    finish(shard, at(shard).start(), at(shard).since());
  }

  private void settle(ShardReader reader) {
    String shard = reader.shard;
    boolean hadRecords = !reader.events().isEmpty();
    reader.allowForEmptyPagesAgain(start);
    boolean isOpen = listed.containsKey(shard) && !listed.get(shard).closed();
    boolean hasEnded = reader.position().finished();
    if (reader.hasGivenUp()) {
      throw reader.setback().orElseThrow();
    } else if (hasEnded && !reader.hasPassedGoal() && !outlasting.contains(shard)) {
      finish(shard, hadRecords ? null : at(shard).start(), reader.position().since());
    } else if (hasEnded || reader.hasPassedGoal() || (isOpen && reader.isDrained())) {
      shards.remove(shard);
      enough.add(shard);
    } else {
      shards.put(shard, reader.position());
      waiting.add(reader);
    }
  }

  private void finish(String shard, @Nullable Instant startOfChildren, Instant since) {
    shards.put(shard, new ShardPosition(null, true, null, startOfChildren, null, 0, since, since));
    readWhatIsFree();
  }

  private void list() {
    ChangeStream.Listing listing = StreamReader.list(stream);
    clockAhead = Duration.between(host.now(), listing.time());
    listed.clear();
    for (ChangeStream.Shard shard : listing.shards()) {
      listed.put(shard.id(), shard);
      if (!shard.closed() && !listing.time().isBefore(settled)) {
        outlasting.add(shard.id());
      }
    }
    readWhatIsFree();
  }

  /** Begins the listed shards whose parents are finished, or have been trimmed. */
  private void readWhatIsFree() {
    for (ChangeStream.Shard shard : listed.values()) {
      String parent = shard.parent();
      if (isKnown(shard.id())) {
        continue;
      }
      if (parent == null || !(isKnown(parent) || listed.containsKey(parent))) {
        read(shard.id(), unread(start, start.plus(StreamStart.MARGIN)));
      } else if (shards.containsKey(parent) && at(parent).finished()) {
        read(shard.id(), unread(at(parent).start(), at(parent).since()));
      }
    }
  }

  private static ShardPosition unread(@Nullable Instant start, Instant since) {
    return new ShardPosition(null, false, null, start, null, ShardReader.EMPTY_PAGES, since, since);
  }

  private void read(String shard, ShardPosition from) {
    shards.put(shard, from);
    waiting.add(new ShardReader(stream, shard, from, goal, true, host));
  }

  private boolean isKnown(String shard) {
    return shards.containsKey(shard) || enough.contains(shard);
  }

  private ShardPosition at(String shard) {
    return requireNonNull(shards.get(shard));
  }

  /**
   * Whether all is read. A finished shard's children may be missing from listings for a while, so
   * the shards are listed once more at the end.
   */
  public boolean isDone() {
    if (!waiting.isEmpty() || !hasAllChildren()) {
      return false;
    }
    list();
    return waiting.isEmpty();
  }

  private boolean hasAllChildren() {
    Map<String, Integer> children = new HashMap<>();
    for (ChangeStream.Shard shard : listed.values()) {
      Stream.ofNullable(shard.parent()).forEach(parent -> children.merge(parent, 1, Integer::sum));
    }
    // One that has just split may be listed with one of its two.
    int least = host.now().plus(clockAhead).isBefore(settled) ? 2 : 1;
    return !listed.isEmpty()
        && shards.keySet().stream()
            .filter(listed::containsKey)
            .allMatch(shard -> children.getOrDefault(shard, 0) >= least);
  }

  public Position position() {
    return new Position(
        start,
        goal,
        settled,
        new TreeMap<>(shards),
        new TreeSet<>(enough),
        new TreeSet<>(outlasting));
  }
}
