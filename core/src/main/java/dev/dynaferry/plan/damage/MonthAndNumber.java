package dev.dynaferry.plan.damage;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A short code that a spreadsheet takes for a date, such as {@code 1-2} or {@code SEPT2}, and the
 * {@code 2-Jan} or {@code Jan-45} that it then shows.
 *
 * @param number a day, or the last two digits of a year
 */
record MonthAndNumber(int month, int number) {
  private static final int MAX_LENGTH = 14;
  private static final Pattern TWO_NUMBERS =
      Pattern.compile("(?<a>\\d\\d?)[-/](?<b>\\d\\d?|(?:19|20)\\d\\d)");
  private static final Pattern WORD_FIRST =
      Pattern.compile("(?<word>\\p{Alpha}{3,9})[-/ ]?(?<number>\\d\\d?)");
  private static final Pattern WORD_LAST =
      Pattern.compile("(?<number>\\d\\d?)(?:[-/ ]|\\. )(?<word>\\p{Alpha}{3,9})");
  private static final Pattern SHOWN =
      Pattern.compile("\\d\\d?(-|\\. )\\p{Upper}\\p{Lower}{2}|\\p{Upper}\\p{Lower}{2}-\\d\\d");

  /** What a spreadsheet could take a text for, in any country. */
  static List<MonthAndNumber> readings(String text) {
    if (text.length() > MAX_LENGTH) {
      return List.of();
    }
    Matcher numbers = TWO_NUMBERS.matcher(text);
    if (numbers.matches()) {
      int a = Integer.parseInt(numbers.group("a"));
      int b = Integer.parseInt(numbers.group("b"));
      return Stream.of(new MonthAndNumber(a, b % 100), new MonthAndNumber(b, a))
          .filter(MonthAndNumber::exists)
          .toList();
    }
    return Stream.of(WORD_FIRST, WORD_LAST)
        .map(form -> form.matcher(text))
        .filter(Matcher::matches)
        .map(
            parts ->
                new MonthAndNumber(
                    WrittenDate.monthNamed(parts.group("word")),
                    Integer.parseInt(parts.group("number"))))
        .filter(MonthAndNumber::exists)
        .toList();
  }

  /** Whether a cell is written as a spreadsheet shows one. */
  static boolean isShown(String cell) {
    return SHOWN.matcher(cell).matches() && !readings(cell).isEmpty();
  }

  /** Whether a cell is what a spreadsheet shows for a code. */
  static boolean isShownFor(String cell, String code) {
    return isShown(cell) && readings(code).containsAll(readings(cell));
  }

  private boolean exists() {
    return month >= 1 && month <= 12;
  }
}
