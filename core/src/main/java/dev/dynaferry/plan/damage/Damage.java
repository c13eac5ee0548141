package dev.dynaferry.plan.damage;

import dev.dynaferry.format.text.TextGuards;
import dev.dynaferry.item.PlainJson;
import dev.dynaferry.item.Type;
import dev.dynaferry.item.Value;
import dev.dynaferry.plan.damage.Spelling.Kind;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Recognises what spreadsheets and dataframes make of values that nobody has edited. */
public final class Damage {
  /**
   * A spreadsheet writes a number of more digits than this with an exponent, or rounds its
   * fraction.
   */
  private static final int SHOWN_DIGITS = 11;

  /**
   * Those of the format {@code 0.00E+00}. With fewer, a shorter number has been rounded by hand.
   */
  private static final int SCIENTIFIC_DIGITS = 3;

  /** Those of a long number in the general format, which leaves out zeros at their end. */
  private static final int GENERAL_DIGITS = 6;

  private static final int DOUBLE_DIGITS = 17;
  private static final Pattern NUMBER =
      Pattern.compile("[-+]?(\\d{1,60}(\\.\\d{0,60})?|\\.\\d{1,60})([eE][-+]?\\d{1,3})?");
  private static final Pattern THOUSANDS = Pattern.compile("-?[1-9]\\d{0,2},\\d{3}");
  private static final Pattern WHOLE_FLOAT = Pattern.compile("\\d+[.,]0");

  /** The serial of a recent date, or of a time of day. */
  private static final Pattern LIKELY_SERIAL = Pattern.compile("\\d{5}([.,]\\d+)?|0[.,]\\d+");

  /** How a cell is the stored value. */
  public enum Match {
    PLAINLY,
    IF_DAY_FIRST,
    IF_MONTH_FIRST
  }

  /** How a cell differs from all stored values of its attribute. */
  public enum Sign {
    EXPONENT("is rounded to an exponent, as a spreadsheet writes a long number"),
    FLOAT("ends in .0, as a dataframe writes a whole number"),
    LOST_ZEROS("lacks the zeros in front that stored values have, as after a spreadsheet"),
    ZEROED_DIGITS("has only zeros after its 15th digit, as after a spreadsheet"),
    UNGUARDED("lacks the mark of text that stored values have, which is removed from a cell"),
    CODE_AS_DATE("is a date, as a spreadsheet makes of stored values like 1-2"),
    OTHER_DATE("is a date in another spelling than the stored ones, as after a spreadsheet");

    /** Completes a sentence about the cell. */
    public final String description;

    Sign(String description) {
      this.description = description;
    }
  }

  private Damage() {}

  /**
   * Null unless a cell is only another spelling of the stored value, or that value cut short.
   *
   * @param markedAsText whether its file says that it is text, which no spreadsheet respells as a
   *     number
   */
  public static @Nullable Match match(String written, boolean markedAsText, Value stored) {
    if (stored.type() != Type.S && stored.type() != Type.N) {
      return null;
    }
    String cell = written.strip();
    String old = PlainJson.display(stored);
    if (cell.equals(old) || WrittenDate.areBothPlainIso(cell, old)) {
      return null;
    }
    boolean isBoolean = old.equalsIgnoreCase("true") || old.equalsIgnoreCase("false");
    // Text such as 4.00638E+12 was a number when it was damaged.
    boolean wasNumber = !markedAsText || cell.contains("E+");
    if ((isBoolean && cell.equalsIgnoreCase(old))
        || (TextGuards.looksGuarded(old) && TextGuards.remove(old, false).equals(written))
        || MonthAndNumber.isShownFor(cell, old)
        || (wasNumber && isSameNumber(withPoint(cell), old))) {
      return Match.PLAINLY;
    }
    WrittenDate oldDate = stored.type() == Type.S ? WrittenDate.parse(old) : null;
    WrittenDate date = oldDate == null ? null : dateOrSerial(cell);
    if (oldDate == null || date == null) {
      return null;
    }
    List<WrittenDate.Reading> readings = date.readingsThatAre(oldDate);
    if (readings.isEmpty()) {
      return null;
    }
    return readings.stream().allMatch(reading -> reading.order() == WrittenDate.Habit.DAY_FIRST)
        ? Match.IF_DAY_FIRST
        : readings.stream().allMatch(reading -> reading.order() == WrittenDate.Habit.MONTH_FIRST)
            ? Match.IF_MONTH_FIRST
            : Match.PLAINLY;
  }

  /** The comma in {@code 1,234} may separate thousands. */
  private static String withPoint(String cell) {
    return !cell.contains(",") || THOUSANDS.matcher(cell).matches() ? cell : cell.replace(',', '.');
  }

  private static @Nullable WrittenDate dateOrSerial(String cell) {
    WrittenDate date = WrittenDate.parse(cell);
    return date != null ? date : WrittenDate.ofSerial(cell);
  }

  private static boolean isSameNumber(String cell, String stored) {
    if (!NUMBER.matcher(cell).matches() || !NUMBER.matcher(stored).matches()) {
      return false;
    }
    BigDecimal number = new BigDecimal(cell).stripTrailingZeros();
    BigDecimal old = new BigDecimal(stored).stripTrailingZeros();
    boolean exponent = cell.contains("E") || cell.contains("e");
    String plain = number.toPlainString();
    if (!exponent && !cell.equals(plain) && !cell.equals(plain + ".0")) {
      return false; // No program puts zeros in front, or more than one behind.
    }
    if (!exponent && cell.length() < SHOWN_DIGITS && stored.length() < SHOWN_DIGITS) {
      return number.compareTo(old) == 0; // Nothing so short is rounded.
    }
    int wholeDigits = Math.max(1, old.precision() - old.scale());
    Predicate<BigDecimal> isCell = other -> other.compareTo(number) == 0;
    if (Stream.of(
            old,
            rounded(old, Spelling.KEPT_DIGITS),
            old.round(new MathContext(Spelling.KEPT_DIGITS, RoundingMode.DOWN)))
        .anyMatch(isCell)) {
      return true;
    }
    // A whole number that is written out may well be the stored one's neighbour.
    if ((exponent || cell.contains("."))
        && number.precision() <= DOUBLE_DIGITS
        && number.doubleValue() == old.doubleValue()) {
      return true;
    }
    if (exponent) {
      int written = new BigDecimal(cell).precision();
      int unwritten = wholeDigits > SHOWN_DIGITS ? GENERAL_DIGITS : SCIENTIFIC_DIGITS;
      return isCell.test(rounded(old, written >= SCIENTIFIC_DIGITS ? written : unwritten));
    }
    // The decimal point takes the place of one digit.
    return number.signum() != 0
        && wholeDigits < SHOWN_DIGITS - 1
        && isCell.test(old.setScale(SHOWN_DIGITS - 1 - wholeDigits, RoundingMode.HALF_UP));
  }

  private static BigDecimal rounded(BigDecimal number, int digits) {
    return number.round(new MathContext(digits));
  }

  /**
   * The sign of damage in a cell that is not its stored value; null if it has none, or if stored
   * values are written in that way too.
   *
   * @param type the one that the cell is read as
   * @param stored its item's value, if it has one
   */
  public static @Nullable Sign sign(
      String written, Type type, @Nullable Value stored, Collection<Spelling> sample) {
    boolean mayHaveOne =
        type == Type.N
            ? written.length() > Spelling.KEPT_DIGITS || written.contains("+")
            : type == Type.S
                && !(stored instanceof Value.Text text
                    && WrittenDate.areBothPlainIso(written, text.text()));
    if (!mayHaveOne) {
      return null;
    }
    Spelling own = Spelling.of(written.strip());
    if (own.kind() == Kind.OTHER) {
      return null;
    }
    String cell = Spelling.lastPart(written.strip());
    Spelling old = stored == null ? null : Spelling.of(PlainJson.display(stored));
    List<Spelling> peers =
        Stream.concat(sample.stream(), Stream.ofNullable(old))
            .filter(peer -> peer.family() == own.family())
            .toList();
    List<WrittenDate.Style> dates =
        peers.stream().map(Spelling::date).filter(Objects::nonNull).toList();
    boolean mustBeDate = dates.size() == peers.size() || (old != null && old.kind() == Kind.DATE);
    boolean isOtherDate =
        own.date() != null
            ? !own.date().isAmong(dates)
            : own.kind() == Kind.DAY_AND_MONTH
                ? !peers.contains(own)
                : mustBeDate && LIKELY_SERIAL.matcher(cell).matches();
    if (type == Type.S && isOtherDate && !dates.isEmpty()) {
      return Sign.OTHER_DATE;
    }
    boolean wasCode =
        (own.kind() == Kind.DATE || own.kind() == Kind.DAY_AND_MONTH)
            && peers.stream().anyMatch(peer -> peer.kind() == Kind.CODE);
    return type == Type.S && isOtherDate && wasCode
        ? Sign.CODE_AS_DATE
        : signOfNumber(cell, own, type == Type.S, peers);
  }

  private static @Nullable Sign signOfNumber(
      String cell, Spelling own, boolean isText, List<Spelling> peers) {
    Predicate<Predicate<Spelling>> any = test -> peers.stream().anyMatch(test);
    boolean isNewKind = !any.test(peer -> peer.kind() == own.kind());
    if (own.kind() == Kind.EXPONENT) {
      BigDecimal number = new BigDecimal(cell.replace(',', '.'));
      int digits = number.precision() - number.scale();
      boolean losesDigits = isText || (digits > SHOWN_DIGITS && number.scale() < 0);
      return isNewKind
              && losesDigits
              && any.test(peer -> peer.digits() >= Math.min(digits, SHOWN_DIGITS + 1))
          ? Sign.EXPONENT
          : null;
    }
    if (own.kind() == Kind.FRACTION) {
      return isText
              && isNewKind
              && WHOLE_FLOAT.matcher(cell).matches()
              && any.test(peer -> peer.digits() > 0)
          ? Sign.FLOAT
          : null;
    }
    if (own.digits() > 0
        && any.test(peer -> peer.kind() == Kind.GUARDED)
        && !any.test(peer -> peer.digits() > 0)) {
      return Sign.UNGUARDED;
    }
    if (own.kind() != Kind.WHOLE) {
      return null;
    }
    if (own.digits() > Spelling.KEPT_DIGITS && any.test(peer -> peer.kind() == Kind.LONG)) {
      return Sign.ZEROED_DIGITS;
    }
    return isText
            && any.test(peer -> peer.kind() == Kind.PADDED && peer.digits() > own.digits())
            && !any.test(peer -> peer.kind() == Kind.WHOLE && peer.digits() <= own.digits())
        ? Sign.LOST_ZEROS
        : null;
  }

  /** How many digits a cell with {@link Sign#ZEROED_DIGITS} would have lost. */
  public static int zeroedDigits(String cell) {
    return Spelling.lastPart(cell.strip()).length() - Spelling.KEPT_DIGITS;
  }

  /** Whether a cell has more digits than a spreadsheet would have left it. */
  public static boolean isLong(String cell) {
    return cell.length() > Spelling.KEPT_DIGITS && Spelling.of(cell.strip()).kind() == Kind.LONG;
  }
}
