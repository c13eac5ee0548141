package dev.dynaferry.source.stream;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Host;
import dev.dynaferry.table.ChangeStream;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;

/**
 * Reads a stream from a position up to about the time when it began, with each item's events in
 * order, and each shard at its own pace.
 */
public final class StreamReader {
  /** The time to leave between one reader and the next, which knows nothing of its calls. */
  public static final Duration REST = ShardPace.USUAL;

  static final int SHARDS_AT_ONCE = 8;

  private static final int WINDOW_EVENTS = 4000;
  private static final int WINDOW_BYTES = 8 << 20;

  /** So that the empty pages of a quiet shard do not hold back another's events. */
  private static final Duration WINDOW_TIME = Duration.ofSeconds(5);

  /** A follower that keeps up is a minute behind when it begins. */
  private static final Duration LAG_TO_HURRY = Duration.ofSeconds(90);

  private final ChangeStream stream;
  private final Host host;
  private final Instant began;

  /** When it began, by DynamoDB's clock. */
  private final Instant goal;

  /** How far that clock is ahead of this machine's, at most. */
  private final Duration ahead;

  private final boolean hurried;
  private final ShardLineage lineage;
  private final Map<String, ShardReader> started = new TreeMap<>();
  private final DueShards waiting;
  private final Set<String> closed = new HashSet<>();
  private final Set<String> drained = new HashSet<>();
  private boolean mustList;

  /** Lists the shards. Throws {@link StreamGap} if the stream is gone. */
  public StreamReader(ChangeStream stream, StreamPosition from, Host host) {
    this.stream = stream;
    this.host = host;
    this.waiting = new DueShards(host);
    this.began = host.now();
    ChangeStream.Listing listing = list(stream);
    this.goal = listing.time();
    this.ahead = Duration.between(began, goal.plusSeconds(1));
    this.hurried = from.lag(began).compareTo(LAG_TO_HURRY) > 0;
    this.lineage = new ShardLineage(from);
    learn(listing);
  }

  /**
   * The next events, which may be none. Throws {@link StreamGap} if some may be lost. After any
   * error, the reader is of no more use.
   */
  public List<ChangeStream.Event> next(BooleanSupplier timeIsUp) {
    StreamPosition from = position();
    requireUnexpired(from);
    Instant windowEnds = host.now().plus(WINDOW_TIME);
    List<ChangeStream.Event> events = new ArrayList<>();
    long bytes = 0;
    do {
      if (mustList && waiting.size() < SHARDS_AT_ONCE) {
        learn(list(stream));
      }
      List<ShardReader> due = waiting.await();
      host.runAll(due.stream().<Runnable>map(reader -> reader::read).toList(), SHARDS_AT_ONCE);
      for (ShardReader reader : due) {
        events.addAll(reader.events());
        bytes += reader.bytes();
        settle(reader);
      }
    } while (!isDone()
        && events.size() < WINDOW_EVENTS
        && bytes < WINDOW_BYTES
        && (events.isEmpty() || host.now().isBefore(windowEnds))
        && !timeIsUp.getAsBoolean());
    requireUnexpired(from); // The machine may have slept for hours in between.
    lineage.noteCaughtUp(drained, began, ahead);
    return events;
  }

  private void requireUnexpired(StreamPosition position) {
    if (position.hasExpired(host.now().plus(ahead))) {
      throw new StreamGap(
          "the stream keeps its records for 24 hours, and those to read next may be older");
    }
  }

  static ChangeStream.Listing list(ChangeStream stream) {
    try {
      return stream.list();
    } catch (Failure e) {
      if (e.kind() == Failure.Kind.MISSING) {
        throw new StreamGap("the stream is gone", e);
      }
      throw e;
    }
  }

  private void learn(ChangeStream.Listing listing) {
    lineage.learn(listing);
    listing.shards().stream()
        .filter(ChangeStream.Shard::closed)
        .forEach(shard -> closed.add(shard.id()));
    for (String shard : lineage.readable()) {
      if (!started.containsKey(shard)) {
        ShardPosition left = lineage.at(shard);
        int emptyPages = Math.max(ShardReader.EMPTY_PAGES, left.emptyPagesLeft());
        ShardReader reader =
            new ShardReader(
                stream, shard, left.goingOnWith(left.iterator(), emptyPages), goal, hurried, host);
        started.put(shard, reader);
        waiting.add(reader);
      }
    }
    mustList = false;
  }

  private void settle(ShardReader reader) {
    lineage.move(reader.shard, reader.position());
    if (reader.position().finished()) {
      mustList = true;
    } else if (reader.isDrained() && !closed.contains(reader.shard)) {
      drained.add(reader.shard);
    } else if (!reader.hasGivenUp()) {
      waiting.add(reader);
    }
  }

  /** Whether this reader has no more to give. */
  public boolean isDone() {
    return waiting.isEmpty() && !mustList;
  }

  /** Whether it has found the end of every shard. */
  public boolean isCaughtUp() {
    StreamPosition position = position();
    return isDone()
        && position.childless().isEmpty()
        && position.shards().entrySet().stream()
            .allMatch(shard -> shard.getValue().finished() || drained.contains(shard.getKey()));
  }

  /** The passing fault, if any, that keeps it from reading a shard. */
  public Optional<Failure> setback() {
    return started.values().stream().flatMap(reader -> reader.setback().stream()).findFirst();
  }

  /** The place after all events that it has given. */
  public StreamPosition position() {
    return lineage.position();
  }
}
