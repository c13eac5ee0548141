package dev.dynaferry.base;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Divides work among tasks. */
public final class Lists {
  private Lists() {}

  /** Cuts a list into at most {@code count} consecutive, nearly equal parts, none of them empty. */
  public static <T> List<List<T>> split(List<T> all, int count) {
    int parts = Math.min(count, all.size());
    return IntStream.range(0, parts)
        .mapToObj(i -> all.subList(start(i, parts, all.size()), start(i + 1, parts, all.size())))
        .toList();
  }

  /** Cuts a list into consecutive parts of one size, of which the last may be shorter. */
  public static <T> List<List<T>> inGroups(List<T> all, int size) {
    return IntStream.iterate(0, from -> from < all.size(), from -> from + size)
        .mapToObj(from -> all.subList(from, Math.min(all.size(), from + size)))
        .toList();
  }

  /** Where a part starts, when {@code size} things are cut into {@code parts}. */
  public static int start(int part, int parts, int size) {
    return (int) ((long) size * part / parts);
  }

  /** One list after another. */
  public static <T> List<T> join(List<? extends T> first, List<? extends T> second) {
    List<T> all = new ArrayList<>(first);
    all.addAll(second);
    return all;
  }
}
