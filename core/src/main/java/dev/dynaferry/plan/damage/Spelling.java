package dev.dynaferry.plan.damage;

import dev.dynaferry.format.text.TextGuards;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.PlainJson;
import dev.dynaferry.item.Type;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * How a text or a number is written. It holds nothing of the value, so that a run can store those
 * of a sample. Of a composite key such as {@code ORDER#0042}, it describes the last part.
 *
 * @param family tells apart most keys that start with different parts; 0 where there is only one
 * @param digits of a whole number
 */
public record Spelling(int family, Kind kind, int digits, WrittenDate.@Nullable Style date) {
  /** The digits that a spreadsheet keeps of a number. */
  static final int KEPT_DIGITS = 15;

  private static final Pattern WHOLE = Pattern.compile("\\d+");
  private static final Pattern FRACTION = Pattern.compile("\\d+[.,]\\d+");
  private static final Pattern EXPONENT = Pattern.compile("\\d([.,]\\d+)?[eE]\\+\\d\\d");

  enum Kind {
    WHOLE,
    /** A whole number with a zero in front. */
    PADDED,
    /** A whole number with more digits than a spreadsheet keeps, not counting zeros at its end. */
    LONG,
    FRACTION,
    EXPONENT,
    /** Text that has what marks a cell as text, such as the apostrophe of {@code '0012}. */
    GUARDED,
    DATE,
    /** What a spreadsheet would take for a date, such as {@code 1-2}. */
    CODE,
    /** A date without its year, as a spreadsheet shows it: {@code 2-Jan}. */
    DAY_AND_MONTH,
    OTHER
  }

  /** Adds those of an item's texts and numbers to the ones seen so far. */
  public static void note(Item item, Map<String, Set<Spelling>> seen) {
    item.attributes()
        .forEach(
            (name, value) -> {
              if (value.type() == Type.S || value.type() == Type.N) {
                seen.computeIfAbsent(name, any -> new LinkedHashSet<>())
                    .add(of(PlainJson.display(value)));
              }
            });
  }

  static String lastPart(String text) {
    return text.substring(text.lastIndexOf('#') + 1);
  }

  static Spelling of(String text) {
    int family =
        text.contains("#") ? 1 + (text.substring(0, text.indexOf('#')).hashCode() & 0xff) : 0;
    if (TextGuards.looksGuarded(text)) {
      return new Spelling(family, Kind.GUARDED, 0, null);
    }
    String part = lastPart(text);
    boolean numeric = !part.isEmpty() && Character.isDigit(part.charAt(0));
    if (numeric && WHOLE.matcher(part).matches()) {
      boolean isLong =
          part.length() > KEPT_DIGITS
              && part.chars().skip(KEPT_DIGITS).anyMatch(digit -> digit != '0');
      Kind kind =
          part.length() > 1 && part.startsWith("0") ? Kind.PADDED : isLong ? Kind.LONG : Kind.WHOLE;
      return new Spelling(family, kind, part.length(), null);
    }
    WrittenDate date = WrittenDate.parse(part);
    if (date != null) {
      return new Spelling(family, Kind.DATE, 0, date.style());
    }
    if (!MonthAndNumber.readings(part).isEmpty()) {
      return new Spelling(
          family, MonthAndNumber.isShown(part) ? Kind.DAY_AND_MONTH : Kind.CODE, 0, null);
    }
    Kind kind =
        numeric && FRACTION.matcher(part).matches()
            ? Kind.FRACTION
            : numeric && EXPONENT.matcher(part).matches() ? Kind.EXPONENT : Kind.OTHER;
    return new Spelling(family, kind, 0, null);
  }
}
