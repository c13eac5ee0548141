package dev.dynaferry.sandbox.simulation.cloud;

import dev.dynaferry.item.Item;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;

/** What the checkers hold against one trial. */
public final class Verdict {
  private final Set<String> violations = new LinkedHashSet<>();
  private long lost;
  private long duplicated;
  private long unexpected;
  private long altered;

  public void require(boolean holds, Supplier<String> violation) {
    if (!holds) {
      violations.add(violation.get());
    }
  }

  public void broke(Throwable error) {
    violations.add(
        "the simulation broke: "
            + error
            + " at "
            + Arrays.stream(error.getStackTrace()).limit(6).toList());
  }

  /** Counts how items differ from those expected. Two are the same row if their identity is. */
  public void compare(
      String what,
      Collection<Item> expected,
      Collection<Item> found,
      Function<Item, String> identity) {
    Map<String, Item> wanted = new TreeMap<>();
    expected.forEach(item -> wanted.put(identity.apply(item), item));
    Set<String> seen = new HashSet<>();
    for (Item item : found) {
      String row = identity.apply(item);
      Item match = wanted.remove(row);
      if (!seen.add(row)) {
        duplicated++;
        violations.add(what + " holds twice: " + item);
      } else if (match == null) {
        unexpected++;
        violations.add(what + " holds the unexpected " + item);
      } else if (!match.equals(item)) {
        altered++;
        violations.add(what + " holds " + item + " in place of " + match);
      }
    }
    lost += wanted.size();
    wanted.values().forEach(item -> violations.add(what + " has lost " + item));
  }

  public boolean isClean() {
    return violations.isEmpty();
  }

  public List<String> violations() {
    return List.copyOf(violations);
  }

  public String itemCounts() {
    return lost
        + " lost, "
        + duplicated
        + " duplicated, "
        + unexpected
        + " unexpected, "
        + altered
        + " altered";
  }
}
