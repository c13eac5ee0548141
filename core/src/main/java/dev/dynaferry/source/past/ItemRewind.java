package dev.dynaferry.source.past;

import static java.util.Objects.requireNonNullElse;

import dev.dynaferry.item.Change;
import dev.dynaferry.item.InvalidRecord;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.ItemLimits;
import dev.dynaferry.item.LineMarks;
import dev.dynaferry.item.Lock;
import dev.dynaferry.item.PlanLine;
import dev.dynaferry.item.Value;
import dev.dynaferry.source.InputRecord;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Folds one item's changes, in their order, into the line that takes the chosen ones back. Each
 * attribute that they touched gets its value from before the first of them, if it still has that
 * from after the last.
 */
final class ItemRewind {
  /** Ten times what an item can hold. Only attributes that come and go could add up to more. */
  private static final long MOST_BYTES = 10L * 400 * 1024;

  private static final int BYTES_PER_ATTRIBUTE = 100;

  /** An attribute that a chosen change has touched. A null value means that it is absent. */
  private static final class Touched {
    final @Nullable Value first;
    @Nullable Value last;

    /** The time of the first write to it since, of those that are not chosen. */
    @Nullable Instant otherWrite;

    Touched(@Nullable Value first) {
      this.first = first;
      this.last = first;
    }
  }

  private final Item key;
  private final ChangeChoice choice;
  private final Lock lock;
  private final SortedMap<String, Touched> attributes = new TreeMap<>();
  private long bytes;
  private boolean existed;
  private @Nullable PastChange lastChosen;

  /** The times of the first writes that were not chosen, after one that was. */
  private @Nullable Instant otherWrite;

  private @Nullable Instant otherCreationOrRemoval;

  /** The last number that the lock is known to have had. */
  private @Nullable Value lastLock;

  ItemRewind(Item key, ChangeChoice choice, Lock lock) {
    this.key = key;
    this.choice = choice;
    this.lock = lock;
  }

  void add(StagedChange staged) {
    if (staged.chosen()) {
      staged.change().asLine().whileParsed((old, next) -> take(staged.change(), old, next));
    } else if (lastChosen != null) {
      spare(staged.change());
    }
  }

  private boolean take(PastChange change, Item old, Item next) {
    existed = lastChosen == null ? change.before() != null : existed;
    lastChosen = change;
    lastLock = lock.isOn(next) ? lock.valueIn(next) : lock.isOn(old) ? lock.valueIn(old) : lastLock;
    for (String name : change.asLine().differing()) {
      if (choice.covers(name) && !name.equals(lock.name()) && bytes <= MOST_BYTES) {
        Touched attribute = attributes.computeIfAbsent(name, any -> begin(name, old.get(name)));
        if (attribute.otherWrite == null && !Objects.equals(attribute.last, old.get(name))) {
          attribute.otherWrite = change.time(); // A write that its source does not show.
        }
        bytes += sizeOf(next.get(name)) - sizeOf(attribute.last);
        attribute.last = next.get(name);
      }
    }
    return true;
  }

  private Touched begin(String name, @Nullable Value first) {
    bytes += BYTES_PER_ATTRIBUTE + name.length() + 2 * sizeOf(first);
    return new Touched(first);
  }

  private static long sizeOf(@Nullable Value value) {
    return value == null ? 0 : ItemLimits.size(value);
  }

  private void spare(PastChange change) {
    if (change.createsOrRemoves()) {
      otherCreationOrRemoval = requireNonNullElse(otherCreationOrRemoval, change.time());
    }
    for (String name : change.touched()) {
      Touched attribute = attributes.get(name);
      if (attribute != null) {
        attribute.otherWrite = requireNonNullElse(attribute.otherWrite, change.time());
      }
      if (!name.equals(lock.name())) {
        otherWrite = requireNonNullElse(otherWrite, change.time());
      }
    }
  }

  /** Null if the chosen changes have left nothing to take back. */
  @Nullable InputRecord result() {
    if (lastChosen == null) {
      return null;
    }
    String position = "item " + key;
    if (bytes > MOST_BYTES) {
      return new InputRecord.Invalid(
          "its changes touch more attributes than ten items could hold. Name some with --only-columns",
          position,
          Change.of(null, key).json());
    }
    Item latest = lock.with(lastLock, requireNonNullElse(lastChosen.after(), key));
    PlanLine line =
        PlanLine.between(
            key,
            lastChosen.after() == null ? null : with(latest, attribute -> attribute.last),
            existed ? with(latest, attribute -> attribute.first) : null,
            List.of());
    return line == null
        ? null
        : new InputRecord.Parsed(
            Change.ofLine(line.with(LineMarks.NONE.withConflict(conflict(line)))), position);
  }

  private Item with(Item item, Function<Touched, @Nullable Value> values) {
    SortedMap<String, Value> all = item.whileParsed(parsed -> new TreeMap<>(parsed.attributes()));
    attributes.forEach(
        (name, attribute) -> all.compute(name, (any, old) -> values.apply(attribute)));
    return Item.wrap(all).compact();
  }

  /** Which write the line would take back too, although it was not chosen; null for none. */
  private @Nullable String conflict(PlanLine line) {
    if (otherCreationOrRemoval != null) {
      return conflict("the item was created or removed", otherCreationOrRemoval);
    }
    if (line.after() == null && otherWrite != null) {
      return conflict("the item was changed", otherWrite);
    }
    for (String name : line.differing()) {
      Touched attribute = attributes.get(name);
      if (attribute != null && attribute.otherWrite != null) {
        return conflict(InvalidRecord.quote(name) + " was changed", attribute.otherWrite);
      }
    }
    return null;
  }

  private static String conflict(String what, Instant time) {
    return "%s at %s by a write that was not chosen, and that would be taken back too"
        .formatted(what, time);
  }
}
