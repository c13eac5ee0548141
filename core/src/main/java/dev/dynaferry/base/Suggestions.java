package dev.dynaferry.base;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Finds what a misspelt word probably meant. */
public final class Suggestions {
  private static final int LONGEST_WORD = 300;

  private Suggestions() {}

  /** Advice for a word that is not among the known ones: the nearest, or else all of them. */
  public static String advice(String word, Collection<String> known) {
    if (known.isEmpty()) {
      return "there are none";
    }
    return nearest(word, known)
        .map(nearest -> "did you mean " + nearest + "?")
        .orElseGet(() -> "choose from " + String.join(", ", known));
  }

  /** A word without its case, spaces, dashes and underscores. */
  public static String fold(String word) {
    return word.replaceAll("[\\s_-]", "").toLowerCase(Locale.ROOT);
  }

  public static Optional<String> nearest(String word, Collection<String> known) {
    String folded = fold(word);
    if (folded.length() > LONGEST_WORD) {
      return Optional.empty();
    }
    Comparator<String> byDistance = Comparator.comparingInt(other -> distance(folded, fold(other)));
    return known.stream()
        .filter(other -> distance(folded, fold(other)) <= Math.max(2, folded.length() / 3))
        .min(byDistance)
        .or(
            () ->
                known.stream()
                    .filter(other -> folded.length() > 3 && fold(other).contains(folded))
                    .min(byDistance));
  }

  private static int distance(String left, String right) {
    return LevenshteinDistance.getDefaultInstance().apply(left, right);
  }
}
