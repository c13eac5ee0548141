package dev.dynaferry.transform;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dynaferry.expression.Scrub;
import dev.dynaferry.item.Value;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What {@code scrub} has replaced in one item's texts. It can replace nothing in a number or in
 * binary, so there the same would be a leak.
 */
final class ScrubMatches {
  private final List<String> matches = new ArrayList<>();
  private @Nullable Originals originals;

  void add(String match) {
    matches.add(match);
  }

  /** Whether a number, binary or a set of those holds a match, or would itself be one as text. */
  boolean remainIn(Value value, Scrub scrub) {
    if (value instanceof Value.Num number && scrub.hasPatterns()) {
      String digits = number.digits();
      return digits.length() >= Originals.SHORTEST
          && (scrub.matchesWhole(digits) || originals().areIn(value));
    }
    if (value instanceof Value.Binary binary && !scrub.isEmpty()) {
      String text = new String(binary.bytes(), UTF_8);
      boolean isText = text.indexOf('\uFFFD') < 0; // Other bytes match by chance.
      return originals().areIn(text) || (isText && scrub.findsIn(text));
    }
    return value instanceof Value.SetOf set
        && set.members().stream().anyMatch(member -> remainIn(member, scrub));
  }

  private Originals originals() {
    if (originals == null) {
      originals = new Originals();
      matches.stream().map(Value.Text::new).forEach(originals::add);
    }
    return originals;
  }
}
