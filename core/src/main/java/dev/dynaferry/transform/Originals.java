package dev.dynaferry.transform;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dynaferry.item.Value;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Values that masks hide, to be recognised in others: whole or between characters that are no
 * letters or digits, and in any case. A phone number or the like is also known by its digits alone.
 * A search takes time in step with the length of its text, however many originals there are.
 */
final class Originals {
  /** A shorter text turns up by chance. */
  static final int SHORTEST = 6;

  /** Of a longer text only this much is looked for, which bounds the work at each word. */
  private static final int LONGEST = 256;

  private static final int LONGEST_NUMBER = 60;
  private static final String IN_NUMBERS = "0123456789 +-./()";
  private static final Pattern NO_DIGIT = Pattern.compile("\\D+");
  private static final int FILTER_BITS = 1024;

  private final Set<String> texts = new HashSet<>();
  private final Set<Integer> hashes = new HashSet<>();

  /** A bit for the first characters of each, at which most words are passed over. */
  private final BitSet starts = new BitSet(FILTER_BITS);

  private int longest;

  /** Takes in the texts and numbers of a value, at any depth. */
  void add(Value value) {
    if (value instanceof Value.Text text) {
      add(text.text());
      String digits = digitsOf(text.text());
      add(digits);
      add(withoutZerosInFront(digits));
    } else if (value instanceof Value.Num number) {
      add(number.digits());
    } else {
      within(value).forEach(this::add);
    }
  }

  private void add(String text) {
    int length = Math.min(text.length(), LONGEST);
    if (text.codePointCount(0, length) >= SHORTEST) {
      String folded = folded(text, 0, length);
      texts.add(folded);
      hashes.add(folded.hashCode());
      starts.set(startOf(text, 0));
      longest = Math.max(longest, length);
    }
  }

  /** Those of a text like {@code +1 (555) 010-1234}; none for a text with anything else in it. */
  private static String digitsOf(String text) {
    return text.length() <= LONGEST_NUMBER
            && text.chars().allMatch(sign -> IN_NUMBERS.indexOf(sign) >= 0)
        ? NO_DIGIT.matcher(text).replaceAll("")
        : "";
  }

  private static String withoutZerosInFront(String digits) {
    return digits.startsWith("0") ? withoutZerosInFront(digits.substring(1)) : digits;
  }

  boolean isEmpty() {
    return texts.isEmpty();
  }

  /** Whether one is in a text, a number's digits, binary that holds text, or a set of those. */
  boolean areIn(Value value) {
    if (isEmpty()) {
      return false;
    }
    if (value instanceof Value.Text text) {
      String digits = digitsOf(text.text());
      return areIn(text.text())
          || texts.contains(digits)
          || texts.contains(withoutZerosInFront(digits));
    }
    if (value instanceof Value.Num number) {
      return areIn(number.digits());
    }
    if (value instanceof Value.Binary binary) {
      return areIn(new String(binary.bytes(), UTF_8));
    }
    return within(value).stream().anyMatch(this::areIn);
  }

  boolean areIn(String text) {
    for (int start = 0; start + SHORTEST <= text.length() && !isEmpty(); start++) {
      if ((start == 0 || !Character.isLetterOrDigit(text.codePointBefore(start)))
          && starts.get(startOf(text, start))
          && beginsAt(text, start)) {
        return true;
      }
    }
    return false;
  }

  private boolean beginsAt(String text, int start) {
    int hash = 0;
    for (int end = start + 1; end <= Math.min(text.length(), start + longest); end++) {
      hash = 31 * hash + Character.toLowerCase(text.charAt(end - 1)); // As String.hashCode is.
      boolean mayEnd =
          end == text.length()
              || end - start == LONGEST
              || !Character.isLetterOrDigit(text.codePointAt(end));
      if (mayEnd && hashes.contains(hash) && texts.contains(folded(text, start, end))) {
        return true;
      }
    }
    return false;
  }

  private static int startOf(String text, int start) {
    int hash = 0;
    for (int i = start; i < start + SHORTEST; i++) {
      hash = 31 * hash + Character.toLowerCase(text.charAt(i));
    }
    return Math.floorMod(hash, FILTER_BITS);
  }

  /** Unlike {@link String#toLowerCase}, this keeps the length. */
  private static String folded(String text, int start, int end) {
    char[] signs = new char[end - start];
    for (int i = start; i < end; i++) {
      signs[i - start] = Character.toLowerCase(text.charAt(i));
    }
    return new String(signs);
  }

  private static Collection<Value> within(Value value) {
    if (value instanceof Value.MapOf map) {
      return map.entries().values();
    }
    if (value instanceof Value.ListOf list) {
      return list.elements();
    }
    return value instanceof Value.SetOf set ? set.members() : List.of();
  }
}
