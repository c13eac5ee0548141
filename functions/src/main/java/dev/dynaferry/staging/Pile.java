package dev.dynaferry.staging;

import java.util.List;
import java.util.function.Predicate;

/** One ordered sequence of entries, held in files that follow one another. */
public record Pile(List<SortedFile> files) {
  /** The files that a range needs, of each pile that has some. */
  public static List<Pile> within(List<Pile> piles, HashRange range) {
    return piles.stream()
        .map(pile -> pile.within(range))
        .filter(pile -> !pile.files.isEmpty())
        .toList();
  }

  public static long rawBytes(List<Pile> piles) {
    return piles.stream()
        .flatMap(pile -> pile.files.stream())
        .mapToLong(SortedFile::rawBytes)
        .sum();
  }

  public static long entries(List<Pile> piles) {
    return piles.stream().flatMap(pile -> pile.files.stream()).mapToLong(SortedFile::entries).sum();
  }

  /** Each file as a pile of its own. */
  public static List<Pile> each(List<SortedFile> files) {
    return files.stream().map(file -> new Pile(List.of(file))).toList();
  }

  private Pile within(HashRange range) {
    int start = firstWhere(file -> file.lastHash() >= range.from());
    int end = firstWhere(file -> file.firstHash() >= range.to());
    return new Pile(files.subList(start, Math.max(start, end)));
  }

  private int firstWhere(Predicate<SortedFile> reached) {
    int low = 0;
    int high = files.size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (reached.test(files.get(middle))) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }
}
