package dev.dynaferry.expression;

import dev.dynaferry.item.Value;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Some values of one key type, in DynamoDB's order. A null end is open.
 *
 * <p>A list of ranges is always in order, and no two in it touch. So they can take in their own
 * ends and still share no value.
 */
public record Range(@Nullable End low, @Nullable End high) {
  static final Range ALL = new Range(null, null);

  /** Lower ends, from the one that lets in most. */
  private static final Comparator<End> LOWS =
      Comparator.comparing(End::value, Value::compare).thenComparing(end -> !end.included());

  /** Upper ends, from the one that lets in least. */
  private static final Comparator<End> HIGHS =
      Comparator.comparing(End::value, Value::compare).thenComparing(End::included);

  private static final Comparator<Range> BY_LOW =
      Comparator.comparing(Range::low, Comparator.nullsFirst(LOWS));
  private static final Comparator<Range> BY_HIGH =
      Comparator.comparing(Range::high, Comparator.nullsLast(HIGHS));

  /** Where a range starts or ends. */
  public record End(Value value, boolean included) {}

  static Range of(Value only) {
    return new Range(new End(only, true), new End(only, true));
  }

  /** The texts that start with one. The order of UTF-8 is that of code points. */
  static Range startingWith(String prefix) {
    End low = new End(new Value.Text(prefix), true);
    int[] signs = prefix.codePoints().toArray();
    for (int last = signs.length - 1; last >= 0; last--) {
      if (signs[last] < Character.MAX_CODE_POINT) {
        signs[last] =
            signs[last] + 1 == Character.MIN_SURROGATE
                ? Character.MAX_SURROGATE + 1
                : signs[last] + 1;
        return new Range(low, new End(new Value.Text(new String(signs, 0, last + 1)), false));
      }
    }
    return new Range(low, null);
  }

  /** Its value, if it has just one. */
  public Optional<Value> onlyValue() {
    return low != null && low.equals(high) ? Optional.of(low.value()) : Optional.empty();
  }

  /** Whether it is exactly the texts that start with its lower end. */
  public boolean isPrefix() {
    return low != null
        && low.value() instanceof Value.Text start
        && equals(startingWith(start.text()));
  }

  private boolean isEmpty() {
    if (low == null || high == null) {
      return false;
    }
    int order = Value.compare(low.value(), high.value());
    return order > 0 || (order == 0 && !(low.included() && high.included()));
  }

  /** Negative if it lies wholly below a value, and positive if wholly above. */
  private int relativeTo(Value value) {
    End point = new End(value, true);
    if (high != null && HIGHS.compare(high, point) < 0) {
      return -1;
    }
    return low != null && LOWS.compare(low, point) > 0 ? 1 : 0;
  }

  static boolean anyHas(List<Range> ranges, Value value) {
    int from = 0;
    int to = ranges.size();
    while (from < to) {
      int middle = (from + to) >>> 1;
      int side = ranges.get(middle).relativeTo(value);
      if (side == 0) {
        return true;
      }
      from = side < 0 ? middle + 1 : from;
      to = side < 0 ? to : middle;
    }
    return false;
  }

  /** A list of the values of some ranges in any order, and of the single values that part two. */
  static List<Range> union(List<Range> ranges) {
    List<Range> joined = new ArrayList<>();
    for (Range next : ranges.stream().filter(range -> !range.isEmpty()).sorted(BY_LOW).toList()) {
      Range last = joined.isEmpty() ? null : joined.get(joined.size() - 1);
      if (last == null
          || (last.high != null
              && next.low != null
              && Value.compare(last.high.value(), next.low.value()) < 0)) {
        joined.add(next);
      } else if (BY_HIGH.compare(next, last) > 0) {
        joined.set(joined.size() - 1, new Range(last.low, next.high));
      }
    }
    return joined;
  }

  static List<Range> intersection(List<Range> left, List<Range> right) {
    List<Range> common = new ArrayList<>();
    for (int i = 0, j = 0; i < left.size() && j < right.size(); ) {
      Range one = left.get(i);
      Range other = right.get(j);
      boolean endsFirst = BY_HIGH.compare(one, other) < 0;
      common.add(
          new Range(
              BY_LOW.compare(one, other) > 0 ? one.low : other.low,
              endsFirst ? one.high : other.high));
      i += endsFirst ? 1 : 0;
      j += endsFirst ? 0 : 1;
    }
    return union(common);
  }
}
