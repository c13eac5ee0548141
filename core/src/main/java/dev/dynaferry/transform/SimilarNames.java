package dev.dynaferry.transform;

import static dev.dynaferry.base.Suggestions.fold;

import dev.dynaferry.expression.AttributePath;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Finds the name that an unknown one is a misspelling of. A find can stop a run, so it is wary. */
final class SimilarNames {
  /** Two edits turn a name of this length into many an unrelated one. */
  private static final int SHORT_NAME = 4;

  private SimilarNames() {}

  /**
   * The name that is nearest to all of a path, or else the path with its start put right.
   *
   * @param name the path as it was written
   */
  static Optional<String> nearest(String name, AttributePath path, Collection<String> known) {
    List<String> others = known.stream().filter(other -> !other.equals(name)).toList();
    Optional<String> nearest = nearest(name, others);
    for (int depth = path.steps().size() - 1; nearest.isEmpty() && depth > 0; depth--) {
      String start = path.first(depth).toString();
      if (others.contains(start)) {
        break;
      }
      String rest = path.toString().substring(start.length());
      nearest = nearest(start, others).map(other -> other + rest);
    }
    return nearest;
  }

  private static Optional<String> nearest(String name, List<String> others) {
    return others.stream()
        .filter(other -> mayBeMeant(name, other))
        .min(Comparator.comparingInt(other -> edits(fold(name), fold(other))));
  }

  /** Two paths are not alike merely because they start alike, so each step is judged alone. */
  private static boolean mayBeMeant(String name, String other) {
    if (name.startsWith(other + ".") || name.startsWith(other + "[")) {
      return false;
    }
    String[] steps = name.split("\\.", -1);
    String[] otherSteps = other.split("\\.", -1);
    return steps.length == otherSteps.length
        ? IntStream.range(0, steps.length).allMatch(i -> areAlike(steps[i], otherSteps[i]))
        : areAlike(name, other);
  }

  private static boolean areAlike(String word, String other) {
    String folded = fold(word);
    int length = folded.length();
    int allowed = length > SHORT_NAME ? Math.max(2, length / 3) : Math.min(1, length / 2);
    return edits(folded, fold(other)) <= allowed
        || (length >= SHORT_NAME && fold(other).contains(folded));
  }

  /** How many letters must be added, dropped, changed, or swapped with the next. */
  private static int edits(String from, String to) {
    int[][] cost = new int[from.length() + 1][to.length() + 1];
    for (int i = 0; i <= from.length(); i++) {
      for (int j = 0; j <= to.length(); j++) {
        if (i == 0 || j == 0) {
          cost[i][j] = i + j;
          continue;
        }
        int changed = cost[i - 1][j - 1] + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
        cost[i][j] = Math.min(changed, 1 + Math.min(cost[i - 1][j], cost[i][j - 1]));
        if (i > 1
            && j > 1
            && from.charAt(i - 1) == to.charAt(j - 2)
            && from.charAt(i - 2) == to.charAt(j - 1)) {
          cost[i][j] = Math.min(cost[i][j], cost[i - 2][j - 2] + 1);
        }
      }
    }
    return cost[from.length()][to.length()];
  }
}
