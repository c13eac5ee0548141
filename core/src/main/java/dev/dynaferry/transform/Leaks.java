package dev.dynaferry.transform;

import dev.dynaferry.config.Stop;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * The items that would have kept the original of a masked value, none of which was passed on.
 *
 * @param paths the first few places at which they have one
 */
public record Leaks(List<String> paths, ItemErrors items) {
  public static final Leaks NONE = new Leaks(List.of(), ItemErrors.NONE);
  static final int PATHS_SHOWN = 10;
  static final String ADVICE =
      "Mask or remove that too, or use scrub: --scrub email masks addresses wherever they are, and --scrub PATTERN any other text, but neither changes a number or binary";

  /** Those of one item, given what a message calls it. */
  static Leaks of(String item, Collection<String> paths) {
    return new Leaks(List.copyOf(paths), ItemErrors.NONE.and("pass on", () -> item));
  }

  public boolean any() {
    return items.count() > 0;
  }

  /** Whether reading on would tell little more. */
  public boolean areEnough() {
    return items.count() >= ItemErrors.READ_PAST;
  }

  Leaks plus(Leaks later) {
    return new Leaks(
        Stream.concat(paths.stream(), later.paths.stream()).distinct().limit(PATHS_SHOWN).toList(),
        items.plus(later.items));
  }

  /** Throws BAD_INPUT if there are any. */
  public void refuse() {
    if (!any()) {
      return;
    }
    String start = "The original of a masked value is still in " + String.join(", ", paths);
    String explanation =
        items.count() == 1
            ? "%s of the %s. %s.".formatted(start, items.examples().get(0), ADVICE)
            : String.format(
                    Locale.ROOT,
                    "%s of %s%,d items%s\n%s.",
                    start,
                    areEnough() ? "at least " : "",
                    items.count(),
                    items.listed(),
                    ADVICE)
                .replace("\n", "\n  ");
    Stop.refuse(
        paths.stream().map(path -> new Stop(Stop.leak(path), explanation)).toList(), List.of());
  }
}
