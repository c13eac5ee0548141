package dev.dynaferry.expression;

import static java.util.Objects.requireNonNullElse;

import dev.dynaferry.item.Value;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The functions that take text apart. They count in Unicode characters, and from 1. */
final class TextFunctions {
  /** One piece of a regex: a counted repeat, quoted text, flags, an escape, a class or a sign. */
  private static final Pattern PIECE =
      Pattern.compile(
          "(?s)\\{(?:\\d+,)?(?<copies>\\d{1,9}),?}|\\\\Q(?<quoted>.*?)(?:\\\\E|\\z)|(?<flags>\\(\\?[a-zA-Z-]*\\))"
              + "|\\\\[pPx]\\{[^}]*}|\\\\.|\\[\\^?+]?+(?:\\[:\\^?\\w+:]|\\\\.|[^]])*+]|.");

  /** Counted repeats are compiled as copies, and matching can recurse once for each piece. */
  private static final int MOST_PIECES = 4096;

  private static final String LIKE_FLAGS = "(?s)";

  private TextFunctions() {}

  /** Throws {@link IllegalArgumentException}, with the reason, if the pattern cannot be used. */
  static com.google.re2j.Pattern regex(String pattern) {
    if (isTooLarge(pattern)) {
      throw new IllegalArgumentException("the pattern's counted repeats make it too large");
    }
    try {
      return com.google.re2j.Pattern.compile(pattern);
    } catch (com.google.re2j.PatternSyntaxException e) {
      throw new IllegalArgumentException("this is no RE2 pattern: " + e.getDescription(), e);
    }
  }

  /** Whether a pattern has too many pieces once its counted repeats are written out. */
  private static boolean isTooLarge(String pattern) {
    Deque<Long> groupStarts = new ArrayDeque<>();
    long size = 0;
    long repeatable = 0;
    for (Matcher piece = PIECE.matcher(pattern); size <= MOST_PIECES && piece.find(); ) {
      if (piece.group("copies") != null) {
        long more = repeatable * Math.max(0, Long.parseLong(piece.group("copies")) - 1);
        size += more;
        repeatable += more;
      } else if (piece.group("quoted") != null) {
        size += piece.group("quoted").length();
        repeatable = piece.group("quoted").isEmpty() ? repeatable : 1;
      } else if (piece.group("flags") == null) {
        if (piece.group().equals("(")) {
          groupStarts.push(size);
        }
        size++;
        if (piece.group().equals(")") && !groupStarts.isEmpty()) {
          repeatable = size - groupStarts.pop();
        } else {
          repeatable = "*+?".contains(piece.group()) ? repeatable + 1 : 1;
        }
      }
    }
    return size > MOST_PIECES;
  }

  /**
   * The regex for a pattern of LIKE. {@code escape} is one character, or empty.
   *
   * @throws IllegalArgumentException with the reason, if the pattern cannot be used
   */
  static com.google.re2j.Pattern like(String pattern, String escape) {
    StringBuilder regex = new StringBuilder(LIKE_FLAGS);
    boolean escaped = false;
    for (int character : pattern.codePoints().toArray()) {
      String sign = Character.toString(character);
      if (!escaped && sign.equals(escape)) {
        escaped = true;
        continue;
      }
      regex.append(
          !escaped && sign.equals("%")
              ? ".*"
              : !escaped && sign.equals("_") ? "." : com.google.re2j.Pattern.quote(sign));
      escaped = false;
    }
    if (escaped) {
      throw new IllegalArgumentException("the pattern ends with its ESCAPE character");
    }
    return com.google.re2j.Pattern.compile(regex.toString());
  }

  /** The text before the first wildcard in a regex that {@link #like} has made. */
  static String startOfLike(com.google.re2j.Pattern like) {
    String regex = like.pattern();
    StringBuilder start = new StringBuilder();
    for (int at = LIKE_FLAGS.length(); at < regex.length() && regex.charAt(at) != '.'; at++) {
      at += regex.charAt(at) == '\\' ? 1 : 0;
      start.append(regex.charAt(at));
    }
    return start.toString();
  }

  static Value substring(Operands all) {
    int[] characters = all.text(0).codePoints().toArray();
    long start = all.whole(1) - 1L;
    long length = all.count() == 3 ? all.whole(2) : characters.length;
    if (start < 0 || length < 0) {
      throw all.invalid("needs a start of at least 1, and a length of at least 0");
    }
    int from = (int) Math.min(start, characters.length);
    return new Value.Text(
        new String(characters, from, (int) Math.min(length, characters.length - from)));
  }

  static Value splitPart(Operands all) {
    List<String> parts = parts(all);
    int number = all.whole(2);
    if (number == 0) {
      throw all.invalid("counts parts from 1, or from -1 at the end");
    }
    int index = number > 0 ? number - 1 : parts.size() + number;
    return new Value.Text(index >= 0 && index < parts.size() ? parts.get(index) : "");
  }

  static Value replace(Operands all) {
    List<String> parts = parts(all);
    all.requireRoom(
        (parts.size() - 1L) * (all.text(2).length() - all.text(1).length()) + all.text(0).length());
    return new Value.Text(String.join(all.text(2), parts));
  }

  private static List<String> parts(Operands all) {
    return all.text(1).isEmpty()
        ? List.of(all.text(0))
        : List.of(all.text(0).split(Pattern.quote(all.text(1)), -1));
  }

  /** In the replacement, $0 to $9 stand for the match and its groups, and $$ for a dollar sign. */
  static Value replaceMatches(Operands all) {
    String text = all.text(0);
    String replacement = all.text(2);
    StringBuilder result = new StringBuilder();
    int end = 0;
    com.google.re2j.Matcher match = all.regex().matcher(text);
    for (int from = 0; from <= text.length() && match.find(from); ) {
      result.append(text, end, match.start());
      end = match.end();
      // After an empty match, the matcher by itself would go on in the middle of a surrogate pair.
      int width = end < text.length() ? Character.charCount(text.codePointAt(end)) : 1;
      from = match.start() == end ? end + width : end;
      for (int i = 0; i < replacement.length(); i++) {
        char next =
            replacement.charAt(i) == '$' && i + 1 < replacement.length()
                ? replacement.charAt(i + 1)
                : ' ';
        if (next >= '0' && next <= '9') {
          if (next - '0' > match.groupCount()) {
            throw all.invalid("has no group " + next);
          }
          result.append(requireNonNullElse(match.group(next - '0'), ""));
          i++;
        } else {
          result.append(replacement.charAt(i));
          i += next == '$' ? 1 : 0;
        }
        all.requireRoom(result.length());
      }
    }
    return new Value.Text(result.append(text, end, text.length()).toString());
  }
}
