package dev.dynaferry.item;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The number on which an application locks: it reads an item, and puts it back only if the number
 * is still the same. So each change of ours adds 1, and the application's stale put fails.
 *
 * <p>The number is the application's own. It is never lowered, compared, or taken from a record
 * over a stored item, and an item that has none gets none.
 *
 * @param name null if there is no lock, in which case these methods change nothing
 */
public record Lock(@Nullable String name) {
  public static final Lock NONE = new Lock(null);

  private static final Set<String> USUAL_NAMES =
      Set.of("version", "revision", "rev", "lockversion", "rowversion", "recordversion");

  /** The name, or nothing. */
  public List<String> names() {
    return name == null ? List.of() : List.of(name);
  }

  public boolean isSet() {
    return name != null;
  }

  /** Whether an item has a number to raise. */
  public boolean isOn(@Nullable Item item) {
    return valueIn(item) instanceof Value.Num;
  }

  /** Whether a line changes a stored item whose lock it raises. */
  public boolean isRaisedBy(PlanLine line) {
    return line.after() != null && isOn(line.before());
  }

  /** Whether a line changes a stored item that has no number to raise. */
  public boolean isMissedBy(PlanLine line) {
    return isSet() && line.before() != null && line.after() != null && !isOn(line.before());
  }

  public @Nullable Value valueIn(@Nullable Item item) {
    return name == null || item == null ? null : item.get(name);
  }

  /** An item with this value in the lock's place, or with nothing there. */
  public Item with(@Nullable Value value, Item item) {
    String attribute = name;
    if (attribute == null || Objects.equals(value, item.get(attribute))) {
      return item;
    }
    return item.whileParsed(
        parsed ->
            (value == null
                    ? parsed.without(names())
                    : parsed.with(Item.of(Map.of(attribute, value))))
                .compact());
  }

  /** What to store in place of an item: another, with the stored lock and 1 more. */
  public Item raisedOver(Item stored, Item item) {
    Value old = valueIn(stored);
    return with(old instanceof Value.Num number ? next(number.decimal()) : old, item);
  }

  /** As {@link PlanLine#between}, but the new image of a stored item has its lock raised. */
  public @Nullable PlanLine lineBetween(
      Item key, @Nullable Item before, @Nullable Item after, List<String> deciding) {
    if (name == null || before == null || after == null) {
      return PlanLine.between(key, before, after, deciding);
    }
    PlanLine line = PlanLine.between(key, before, with(valueIn(before), after), deciding);
    return line == null ? null : line.withImages(before, raisedOver(before, after));
  }

  /** A line with a stored item's lock in its images, so that comparing them leaves the lock out. */
  public PlanLine levelled(PlanLine line, @Nullable Item stored) {
    if (name == null || stored == null) {
      return line;
    }
    Value value = valueIn(stored);
    return line.withImages(
        line.before() == null ? null : with(value, line.before()),
        line.after() == null ? null : with(value, line.after()));
  }

  /**
   * False if an item's lock has been raised twice or more since a line was planned, which leaves
   * room for the line and for a write that has reversed it.
   */
  public boolean rulesOutReversal(PlanLine line, @Nullable Item stored) {
    return !(valueIn(line.before()) instanceof Value.Num planned
        && valueIn(stored) instanceof Value.Num now
        && Value.compare(now, next(planned.decimal())) > 0);
  }

  /** An item that comes back by a line, with 1 more than any lock that the line knows of. */
  public Item broughtBack(PlanLine line, Item item) {
    return Stream.of(line.before(), line.after())
        .filter(this::isOn)
        .map(image -> ((Value.Num) requireNonNull(valueIn(image))).decimal())
        .max(Comparator.naturalOrder())
        .filter(any -> isOn(item))
        .map(last -> with(next(last), item))
        .orElse(item);
  }

  private static Value next(BigDecimal number) {
    return new Value.Num(number.add(BigDecimal.ONE).toPlainString());
  }

  /**
   * The attributes that look like a lock, in a stored item that a line changes and leaves them as
   * low.
   */
  public static List<String> lookalikesNotRaisedBy(PlanLine line) {
    Item before = line.before();
    Item after = line.after();
    if (before == null || after == null) {
      return List.of();
    }
    return before.names().stream()
        .filter(
            name ->
                hasUsualName(name)
                    && line.key().get(name) == null
                    && before.get(name) instanceof Value.Num old
                    && looksLikeOne(name, old)
                    && !(after.get(name) instanceof Value.Num now && Value.compare(now, old) > 0))
        .toList();
  }

  /** Whether a top-level attribute is a whole number with a name that locks usually have. */
  public static boolean looksLikeOne(String name, Value value) {
    return value instanceof Value.Num number
        && !number.digits().contains(".")
        && hasUsualName(name);
  }

  private static boolean hasUsualName(String name) {
    return name.equals("__v")
        || USUAL_NAMES.contains(name.replace("_", "").toLowerCase(Locale.ROOT));
  }
}
