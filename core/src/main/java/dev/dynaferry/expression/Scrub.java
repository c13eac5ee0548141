package dev.dynaferry.expression;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import dev.dynaferry.item.Value;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The entries of {@code scrub}: what to find within a text, and what takes its place. */
public final class Scrub {
  /** The entry that stands for email addresses. Any other is a pattern. */
  public static final String EMAIL = "email";

  /** What a part of a text becomes. Of two parts in one place, the earlier kind stands. */
  private enum Kind {
    MASKED_ALREADY,
    ADDRESS,
    MATCH
  }

  private record Part(int start, int end, Kind kind) {
    static final Comparator<Part> OUTERMOST_FIRST =
        Comparator.comparingInt(Part::start)
            .thenComparingInt(part -> -part.end)
            .thenComparing(Part::kind);
  }

  private final boolean addresses;
  private final List<Pattern> patterns;

  private Scrub(boolean addresses, List<Pattern> patterns) {
    this.addresses = addresses;
    this.patterns = patterns;
  }

  /** Throws {@link IllegalArgumentException}, with the reason, if a pattern cannot be used. */
  public static Scrub of(List<String> entries) {
    return new Scrub(
        entries.contains(EMAIL),
        entries.stream().filter(entry -> !entry.equals(EMAIL)).map(TextFunctions::regex).toList());
  }

  public boolean isEmpty() {
    return !addresses && patterns.isEmpty();
  }

  /** Whether it has a pattern, which may match again in what it has made. */
  public boolean hasPatterns() {
    return !patterns.isEmpty();
  }

  public Scrub withoutPatterns() {
    return new Scrub(addresses, List.of());
  }

  public boolean matchesWhole(String text) {
    return patterns.stream().anyMatch(pattern -> pattern.matcher(text).matches());
  }

  /** Whether it would change a text in which no hash stands. */
  public boolean findsIn(String text) {
    return parts(text, Set.of()).stream().anyMatch(part -> part.kind != Kind.MASKED_ALREADY);
  }

  /**
   * A text with each address replaced by its {@code fake_email}, and each match by its {@code
   * hash}.
   *
   * @param masks what masks have made, of which hashes are to stay as they are
   * @param replaced hears of each address and match
   */
  public String apply(
      String text, Supplier<MaskKey> key, Set<String> masks, Consumer<String> replaced) {
    List<Part> parts = parts(text, masks);
    if (parts.isEmpty()) {
      return text;
    }
    StringBuilder result = new StringBuilder();
    int done = 0;
    for (Part part : parts) {
      String found = text.substring(part.start, part.end);
      if (part.kind != Kind.MASKED_ALREADY) {
        replaced.accept(found);
      }
      result
          .append(text, done, part.start)
          .append(
              switch (part.kind) {
                case MASKED_ALREADY -> found;
                case ADDRESS -> key.get().fakeEmail(found);
                case MATCH -> key.get().hash(new Value.Text(found));
              });
      done = part.end;
    }
    return result.append(text, done, text.length()).toString();
  }

  /** All entries search the text as it was, so their order makes no difference. */
  private List<Part> parts(String text, Set<String> masks) {
    List<Part> parts = new ArrayList<>();
    for (Pattern pattern : patterns) {
      for (Matcher match = pattern.matcher(text); match.find(); ) {
        if (match.end() > match.start()) {
          parts.add(new Part(match.start(), match.end(), Kind.MATCH));
        }
      }
    }
    if (!parts.isEmpty()) {
      addHashes(text, masks, parts);
    }
    if (addresses || !parts.isEmpty()) {
      Addresses.find(
          text,
          (start, end, isFake) -> {
            if (isFake || addresses) {
              parts.add(new Part(start, end, isFake ? Kind.MASKED_ALREADY : Kind.ADDRESS));
            }
          });
    }
    return parts.size() < 2 ? parts : joined(parts);
  }

  private static void addHashes(String text, Set<String> masks, List<Part> parts) {
    int digits = 0;
    for (int end = 1; end <= text.length() && !masks.isEmpty(); end++) {
      digits = isHexDigit(text.charAt(end - 1)) ? digits + 1 : 0;
      if (digits >= MaskKey.HASH_DIGITS
          && masks.contains(text.substring(end - MaskKey.HASH_DIGITS, end))) {
        parts.add(new Part(end - MaskKey.HASH_DIGITS, end, Kind.MASKED_ALREADY));
      }
    }
  }

  /** A part within another goes with that, and two that overlap become one match. */
  private static List<Part> joined(List<Part> parts) {
    parts.sort(Part.OUTERMOST_FIRST);
    List<Part> joined = new ArrayList<>();
    for (Part part : parts) {
      Part last = joined.isEmpty() ? null : joined.get(joined.size() - 1);
      if (last == null || part.start >= last.end) {
        joined.add(part);
      } else if (part.end > last.end) {
        joined.set(joined.size() - 1, new Part(last.start, part.end, Kind.MATCH));
      }
    }
    return joined;
  }

  static boolean isHexDigit(char sign) {
    return (sign >= '0' && sign <= '9') || (sign >= 'a' && sign <= 'f');
  }
}
