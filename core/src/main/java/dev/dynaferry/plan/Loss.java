package dev.dynaferry.plan;

import dev.dynaferry.base.Amount;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How many of a table's items a plan removes.
 *
 * @param items how many it has; null if that is known to be too many to pass any share at stake
 */
public record Loss(long removed, @Nullable Long items) {
  /** How many items a table must have, for this many to pass none of the limits that are shares. */
  public static long itemsToClear(long removed, List<Amount> limits) {
    return limits.stream()
        .filter(
            limit ->
                limit.kind() == Amount.Kind.PERCENT && limit.value() > 0 && limit.value() < 100)
        .mapToLong(limit -> (long) Math.ceil(removed * 100 / limit.value()))
        .max()
        .orElse(0);
  }

  public boolean passes(Amount limit) {
    return removed > limit.of(items == null ? Long.MAX_VALUE : items.doubleValue());
  }

  @Override
  public String toString() {
    return removed + " of its " + (items == null ? "" : items + " ") + "items";
  }
}
