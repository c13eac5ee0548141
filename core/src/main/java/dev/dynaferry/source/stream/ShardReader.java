package dev.dynaferry.source.stream;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Host;
import dev.dynaferry.table.ChangeStream;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads one shard a page at a time. Only one thread has it at once. */
final class ShardReader {
  /**
   * Nothing tells that an open shard has been read to its end, so a reader stops after this many
   * empty pages. The next one goes on with its iterator, and so gets past any number of them.
   */
  static final int EMPTY_PAGES = 3;

  /**
   * A new iterator has to pass again all the empty pages since the last record. It is given one
   * more for each such stretch of time since then.
   */
  private static final Duration TIME_PER_EMPTY_PAGE = Duration.ofSeconds(4);

  private static final int MOST_EMPTY_PAGES = 250;

  /** Fewer failures in a row are the usual cost of sharing a shard. */
  private static final int FAILURES_TO_REPORT = 3;

  /** These take about 20 seconds. */
  private static final int FAILURES_TO_GIVE_UP = 10;

  final String shard;
  private final ChangeStream stream;
  private final ShardPace pace;
  private final Host host;
  private final Instant goal;
  private ShardPosition position;
  private List<ChangeStream.Event> events = List.of();
  private long bytes;
  private boolean wentBack;
  private @Nullable Failure lastFailure;

  /** Its {@code goal} is the time, by DynamoDB's clock, up to which it is to read. */
  ShardReader(
      ChangeStream stream,
      String shard,
      ShardPosition from,
      Instant goal,
      boolean hurried,
      Host host) {
    this.stream = stream;
    this.shard = shard;
    this.position = from;
    this.goal = goal;
    this.pace = new ShardPace(host, hurried);
    this.host = host;
  }

  /**
   * Asks for one page. After a passing fault, or with an iterator that has expired, it has no
   * events.
   */
  void read() {
    events = List.of();
    bytes = 0;
    wentBack = false;
    try {
      String kept = position.iterator();
      String iterator = kept == null ? seek() : kept;
      Instant began = host.now();
      ChangeStream.Page page = stream.read(iterator).orElse(null);
      if (page != null) {
        take(page, kept == null);
      } else if (kept != null) {
        position = position.goingOnWith(null, EMPTY_PAGES);
      } else {
        throw new Failure(
            Failure.Kind.UNAVAILABLE, "Cannot read the stream: a new iterator has expired");
      }
      pace.served(began, bytes);
    } catch (Failure e) {
      if (e.kind() == Failure.Kind.MISSING) {
        throw new StreamGap("the stream no longer has the next records of its shard " + shard, e);
      }
      if (!e.kind().isRetryable()) {
        throw e;
      }
      lastFailure = e;
      pace.failed();
    }
  }

  private String seek() {
    Instant start = position.start();
    if (start == null) {
      return stream.iteratorAfter(shard, position.sequence());
    }
    try {
      return stream.iteratorAtTime(shard, start);
    } catch (Failure e) {
      if (e.kind() != Failure.Kind.REFUSED) {
        throw e;
      }
      // Not every server can seek a time. The oldest record is further back, and as safe.
      wentBack = true;
      return stream.iteratorAfter(shard, null);
    }
  }

  private void take(ChangeStream.Page page, boolean isFirstOfItsIterator) {
    events = page.events();
    bytes = events.stream().mapToLong(ShardReader::size).sum();
    if (isFirstOfItsIterator) {
      position = position.goingOnWith(null, emptyPagesAhead());
    }
    position = position.after(page);
    if (!events.isEmpty()) {
      int left = Math.min(position.emptyPagesLeft(), emptyPagesAhead());
      position = position.goingOnWith(position.iterator(), Math.max(EMPTY_PAGES, left));
    }
  }

  /**
   * Allows anew for the empty pages after each record, for a reader whom no other follows. Before
   * the time {@code start}, where only a failed seek leads, nothing tells how many there are.
   */
  void allowForEmptyPagesAgain(Instant start) {
    boolean isEarly =
        events.isEmpty() ? wentBack : events.get(events.size() - 1).time().isBefore(start);
    if (!position.finished() && (isEarly || !events.isEmpty())) {
      position =
          position.goingOnWith(position.iterator(), isEarly ? MOST_EMPTY_PAGES : emptyPagesAhead());
    }
  }

  /** How many empty pages may follow the last record that has been read. */
  private int emptyPagesAhead() {
    long more = Duration.between(position.since(), goal).dividedBy(TIME_PER_EMPTY_PAGE);
    return (int) Math.min(MOST_EMPTY_PAGES, EMPTY_PAGES + Math.max(0, more));
  }

  private static long size(ChangeStream.Event event) {
    return Stream.of(event.key(), event.before(), event.after())
        .mapToLong(item -> item == null ? 0 : item.json().length)
        .sum();
  }

  /** When it may be read again. */
  Instant due() {
    return pace.due();
  }

  /** Those of the last read. */
  List<ChangeStream.Event> events() {
    return events;
  }

  /** Their size as JSON. */
  long bytes() {
    return bytes;
  }

  ShardPosition position() {
    return position;
  }

  /** Whether a shard that is open seems to be read up to the goal. A busy one has no empty page. */
  boolean isDrained() {
    return position.emptyPagesLeft() == 0 || hasPassedGoal();
  }

  boolean hasPassedGoal() {
    return !events.isEmpty() && events.get(events.size() - 1).time().isAfter(goal);
  }

  /** The passing fault, if any, that its reads keep meeting. */
  Optional<Failure> setback() {
    return Optional.ofNullable(lastFailure)
        .filter(any -> pace.failuresInARow() >= FAILURES_TO_REPORT);
  }

  boolean hasGivenUp() {
    return pace.failuresInARow() >= FAILURES_TO_GIVE_UP;
  }
}
