package dev.dynaferry.fake;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.dynaferry.fake.StreamError.Reason;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.KeySchema;
import dev.dynaferry.table.CapacityUnits;
import dev.dynaferry.table.ChangeStream;
import dev.dynaferry.table.ChangeStream.Event;
import dev.dynaferry.table.ChangeStream.View;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One DynamoDB stream in memory, behind both the fake table and the sandbox's gateway. Its state
 * follows from its clock and its controls, with no chance in it. It throws {@link StreamError}s.
 */
public final class StreamModel implements StreamControls {
  public static final int MAX_PAGE_RECORDS = 1_000;
  private static final int MAX_PAGE_BYTES = 1024 * 1024;
  private static final Duration ITERATOR_LIFE = Duration.ofMinutes(15);

  /** Sequence numbers are too long for a long, and differ in length, so text order misleads. */
  private static final String SEQUENCE_TAIL = "0".repeat(20);

  /** A shard as DescribeStream shows it. Only a closed one has a last sequence number. */
  public record ListedShard(
      String id, @Nullable String parent, String first, @Nullable String last) {}

  /** A record, with its name: INSERT, MODIFY or REMOVE. */
  public record Entry(String name, Event event, long bytes) {}

  /** A page of records. There is no next iterator at the end of a closed shard. */
  public record Entries(List<Entry> entries, @Nullable String next) {}

  private final InstantSource clock;
  private final String label;
  private final KeySchema key;
  private final View view;
  private final ShardTree shards;
  private Duration aged = Duration.ZERO;
  private Duration ahead = Duration.ZERO;
  private Duration blur = Duration.ZERO;
  private boolean limited = true;
  private Instant enabledAt = Instant.MIN;
  private @Nullable Instant goneAt;
  private int leastEmptyPages;
  private int mostEmptyPages;
  private int pageRecords = MAX_PAGE_RECORDS;
  private long iterators;
  private long expiredIterators;

  StreamModel(InstantSource clock, String label, KeySchema key, View view, int firstShards) {
    this.clock = clock;
    this.label = label;
    this.key = key;
    this.view = view;
    shards = new ShardTree(label, firstShards, clock.instant());
  }

  /** The last part of its ARN. */
  public String label() {
    return label;
  }

  public KeySchema key() {
    return key;
  }

  public View view() {
    return view;
  }

  public synchronized boolean isOn() {
    return goneAt == null;
  }

  public synchronized boolean isEnabling() {
    return isOn() && advance().isBefore(enabledAt);
  }

  synchronized boolean isGone() {
    return goneAt != null && !advance().isBefore(goneAt);
  }

  /** Closes its shards for good. They stay readable for 24 hours. */
  public synchronized void turnOff() {
    Instant now = advance();
    shards.open().forEach(shard -> shards.close(shard, 0, now));
    goneAt = requireNonNullElse(goneAt, now.plus(ChangeStream.RETENTION));
  }

  /** Records a write to one item, if it has changed the item and the stream is on. */
  public void record(@Nullable Item before, @Nullable Item after) {
    record(before, after, false);
  }

  synchronized void record(@Nullable Item before, @Nullable Item after, boolean expired) {
    if (!Objects.equals(before, after)) {
      Item written = key.keyOf(after == null ? requireNonNull(before) : after);
      Instant now = advance();
      long early = shards.newest() * 7919 % (blur.toSeconds() + 1);
      Instant second = shown(now).minusSeconds(early).truncatedTo(ChronoUnit.SECONDS);
      shards.add(new ShardLog.Write(own(second), written, before, after, expired));
    }
  }

  /** What the Date header of a reply says. */
  public synchronized Instant date() {
    return shown(advance()).truncatedTo(ChronoUnit.SECONDS);
  }

  /** Sets its clock ahead of its readers', as if theirs were slow, or behind if it is negative. */
  public synchronized void setClockAhead(Duration time) {
    ahead = time;
  }

  /** One of the stream's own times, as its readers are told it. */
  private Instant shown(Instant own) {
    return own.minus(aged).plus(ahead);
  }

  private Instant own(Instant shown) {
    return shown.plus(aged).minus(ahead);
  }

  /** The shards that are listed now, in the order of their ids. */
  public synchronized List<ListedShard> list() {
    Instant now = advance();
    if (isEnabling()) {
      return List.of();
    }
    return shards.all.values().stream()
        .filter(shard -> !shard.listedAt.isAfter(now))
        .map(
            shard ->
                new ListedShard(
                    shard.id,
                    shard.parent,
                    shard.first + SEQUENCE_TAIL,
                    shard.isOpen() ? null : shard.last + SEQUENCE_TAIL))
        .toList();
  }

  public synchronized String iteratorAtOldest(String shardId) {
    return iterator(shardId, shard(shardId).numberBefore(Instant.MIN), 0);
  }

  public synchronized String iteratorAtEnd(String shardId) {
    return iterator(shard(shardId).id, shards.newest(), 0);
  }

  /** A time that has been trimmed gives the oldest record, with no error. */
  public synchronized String iteratorAtTime(String shardId, Instant time) {
    if (own(time).isAfter(advance())) {
      throw new StreamError(Reason.INVALID, "the timestamp is in the future");
    }
    return iterator(shardId, shard(shardId).numberBefore(own(time)), 0);
  }

  /** An iterator at or after a sequence number, whose own record must not have been trimmed. */
  public synchronized String iteratorAtSequence(String shardId, String sequence, boolean after) {
    ShardLog shard = shard(shardId);
    long number =
        sequence.matches("\\d{1,18}" + SEQUENCE_TAIL)
            ? Long.parseLong(sequence.substring(0, sequence.length() - SEQUENCE_TAIL.length()))
            : -1;
    if (number < shard.first || number > Math.min(shard.last, shards.newest())) {
      throw new StreamError(Reason.INVALID, "the sequence number is not one of this shard");
    }
    if (number <= shard.trimmed) {
      throw trimmed();
    }
    return iterator(shardId, after ? number : number - 1, 0);
  }

  /** Its parts: the shard, the last number read, the empty pages since, a serial and the time. */
  private String iterator(String shardId, long after, int emptyPages) {
    return Stream.of(shardId, after, emptyPages, ++iterators, advance().toEpochMilli())
        .map(String::valueOf)
        .collect(Collectors.joining("/"));
  }

  public synchronized Entries read(String iterator, int limit) {
    if (!iterator.matches("[^/]+/\\d{1,18}/\\d{1,9}/\\d{1,18}/\\d{1,18}")) {
      throw new StreamError(Reason.INVALID, "the iterator is not valid");
    }
    String[] parts = iterator.split("/", -1);
    long after = Long.parseLong(parts[1]);
    int emptyPages = Integer.parseInt(parts[2]);
    Instant expires = Instant.ofEpochMilli(Long.parseLong(parts[4])).plus(ITERATOR_LIFE);
    if (Long.parseLong(parts[3]) <= expiredIterators || !advance().isBefore(expires)) {
      throw new StreamError(Reason.EXPIRED, "the iterator has expired");
    }
    ShardLog shard = shard(parts[0]);
    if (after < shard.trimmed) {
      throw trimmed();
    }
    Long waiting = shard.writes.higherKey(after);
    Entries page =
        waiting != null && emptyPages < emptyPagesBefore(waiting)
            ? new Entries(List.of(), iterator(shard.id, after, emptyPages + 1))
            : page(shard, after, Math.min(limit, pageRecords));
    if (limited) {
      shard.limit.admit(advance(), page.entries().stream().mapToLong(Entry::bytes).sum());
    }
    return page;
  }

  private Entries page(ShardLog shard, long after, int limit) {
    List<Entry> entries = new ArrayList<>();
    long reached = after;
    long bytes = 0;
    for (Map.Entry<Long, ShardLog.Write> write : shard.writes.tailMap(after, false).entrySet()) {
      Entry entry = entry(write.getKey(), write.getValue());
      bytes += entry.bytes();
      if (entries.size() == limit || bytes > MAX_PAGE_BYTES) {
        return new Entries(entries, iterator(shard.id, reached, 0));
      }
      entries.add(entry);
      reached = write.getKey();
    }
    // The end of a closed shard shows with its last records, or only on the page after them.
    boolean ended = !shard.isOpen() && (entries.isEmpty() || emptyPagesBefore(shard.last) == 0);
    return new Entries(entries, ended ? null : iterator(shard.id, reached, 0));
  }

  private long emptyPagesBefore(long number) {
    return leastEmptyPages + number % (mostEmptyPages - leastEmptyPages + 1);
  }

  private Entry entry(long number, ShardLog.Write write) {
    Item before = view == View.OLD_IMAGE || view == View.NEW_AND_OLD_IMAGES ? write.before() : null;
    Item after = view == View.NEW_IMAGE || view == View.NEW_AND_OLD_IMAGES ? write.after() : null;
    boolean removal = write.after() == null;
    Instant time = shown(write.time()).truncatedTo(ChronoUnit.SECONDS);
    return new Entry(
        removal ? "REMOVE" : write.before() == null ? "INSERT" : "MODIFY",
        new Event(
            number + SEQUENCE_TAIL, time, write.key(), removal, before, after, write.expired()),
        CapacityUnits.size(write.key()) + CapacityUnits.size(before) + CapacityUnits.size(after));
  }

  private ShardLog shard(String id) {
    advance();
    ShardLog shard = shards.all.get(id);
    if (shard == null) {
      throw new StreamError(Reason.NOT_FOUND, "the shard does not exist");
    }
    return shard;
  }

  private static StreamError trimmed() {
    return new StreamError(Reason.TRIMMED, "the records have been trimmed");
  }

  /** Brings the shards up to the stream's own time, which {@link #age} puts ahead, and gives it. */
  private Instant advance() {
    Instant now = clock.instant().plus(aged);
    shards.advanceTo(now);
    return now;
  }

  @Override
  public synchronized void rollOver() {
    Instant now = advance();
    shards.open().forEach(shard -> shards.close(shard, 1, now));
  }

  @Override
  public synchronized void split() {
    Instant now = advance();
    shards.open().stream()
        .max(Comparator.comparingLong(shard -> shard.toHash - shard.fromHash))
        .ifPresent(shard -> shards.close(shard, 2, now));
  }

  @Override
  public synchronized void delayChildren(Duration delay) {
    advance();
    shards.listingDelay = delay;
  }

  /** From now on, the second child of a split is listed this much later than the first. */
  public synchronized void delaySiblings(Duration delay) {
    shards.siblingDelay = delay;
  }

  @Override
  public synchronized void listChildren() {
    advance();
    shards.all.values().forEach(shard -> shard.listedAt = Instant.MIN);
  }

  @Override
  public synchronized void emptyPages(int least, int most) {
    leastEmptyPages = least;
    mostEmptyPages = most;
  }

  @Override
  public synchronized void shortPages(int records) {
    pageRecords = records;
  }

  @Override
  public synchronized void expireIterators() {
    expiredIterators = iterators;
  }

  @Override
  public synchronized void trim() {
    shards.trimRecords(advance());
  }

  @Override
  public synchronized void trimShards() {
    trim();
    shards.trimShards(advance());
  }

  @Override
  public synchronized void age(Duration time) {
    aged = aged.plus(time);
  }

  @Override
  public synchronized void stayEnabling(Duration time) {
    enabledAt = advance().plus(time);
  }

  @Override
  public synchronized void limitReads(boolean limited) {
    this.limited = limited;
  }

  @Override
  public synchronized void blurTimes(Duration most) {
    blur = most;
  }
}
