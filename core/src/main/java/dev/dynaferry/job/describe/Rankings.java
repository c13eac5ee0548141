package dev.dynaferry.job.describe;

import dev.dynaferry.job.describe.Description.Sized;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Orders what has been counted, so that ties always come out the same way. */
final class Rankings {
  private static final int LARGEST_KEPT = 5;

  private static final Comparator<Sized> LARGEST_FIRST =
      Comparator.comparingLong((Sized each) -> -each.bytes())
          .thenComparing(each -> each.key().toString());

  private Rankings() {}

  static <T extends Comparable<T>> Map<T, Long> commonestFirst(Map<T, Long> counts) {
    Map<T, Long> ordered = new LinkedHashMap<>();
    counts.entrySet().stream()
        .sorted(
            Map.Entry.<T, Long>comparingByValue()
                .reversed()
                .thenComparing(Map.Entry.comparingByKey()))
        .forEach(each -> ordered.put(each.getKey(), each.getValue()));
    return ordered;
  }

  /** Whether something of this size would displace one of the largest, or has a free place. */
  static boolean isAmong(List<Sized> largest, long bytes) {
    return largest.size() < LARGEST_KEPT || bytes > largest.get(LARGEST_KEPT - 1).bytes();
  }

  /** Puts one more in its place in a list of the largest few. */
  static void insert(List<Sized> largest, Sized more) {
    largest.add(more);
    largest.sort(LARGEST_FIRST);
    largest.subList(Math.min(largest.size(), LARGEST_KEPT), largest.size()).clear();
  }
}
