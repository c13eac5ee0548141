package dev.dynaferry.plan.damage;

import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Month;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A date, a time or both, as a text spells it.
 *
 * @param readings each moment that it could mean
 * @param step the least time that its spelling can tell apart
 */
record WrittenDate(
    Style style, List<Reading> readings, @Nullable ZoneOffset offset, Duration step) {
  private static final int MAX_LENGTH = 60;
  private static final Pattern DATE_AND_TIME =
      Pattern.compile(
          "(?i)(?:(?<a>\\d{1,4}|[a-z]{3,9})[-/. ]{1,2}(?<b>\\d{1,4}|[a-z]{3,9})(?:[-/., ]{1,2}(?<c>\\d{1,4}))?)?"
              + "(?:(?<gap>^|T|,? )(?<hour>\\d\\d?):(?<minute>\\d\\d)(?::(?<second>\\d\\d)(?:[.,](?<fraction>\\d{1,9}))?)?"
              + "(?:\\h?(?<half>[ap])m)?(?: ?(?<zone>Z|UTC|[-+]\\d\\d(?::?\\d\\d)?))?)?");

  /** Others, such as 1.2.24 or 1234-05, are more likely versions and codes. */
  private static final Pattern LIKELY_DATE =
      Pattern.compile(
          "(?i).*[a-z].*|(19|20)\\d\\d-\\d\\d|(?!\\d\\.\\d+\\.\\d\\d$|\\d+\\.\\d\\.\\d\\d$)\\d+\\D+\\d+\\D+\\d+");

  private static final Pattern FIELD = Pattern.compile("\\p{Alpha}+|\\d+");
  private static final Map<String, Integer> MONTHS = months();
  private static final Pattern SERIAL = Pattern.compile("\\d{1,7}([.,]\\d{1,20})?");

  /** Serials count from here, so it is also the day of a time that has no date. */
  private static final LocalDate DAY_ZERO = LocalDate.of(1899, 12, 30);

  private static final List<LocalDate> SERIAL_ZEROS = List.of(DAY_ZERO, LocalDate.of(1904, 1, 1));

  /** A choice that some dates show and others do not: 12/11/2024 shows none. */
  enum Habit {
    PADDED,
    UNPADDED,
    DAY_FIRST,
    MONTH_FIRST;

    Habit opposite() {
      return switch (this) {
        case PADDED -> UNPADDED;
        case UNPADDED -> PADDED;
        case DAY_FIRST -> MONTH_FIRST;
        case MONTH_FIRST -> DAY_FIRST;
      };
    }
  }

  /**
   * How a date is spelled, with nothing of which one it is.
   *
   * @param layout such as {@code y-n-nTn:n:nZ}
   */
  record Style(String layout, Set<Habit> habits) {
    /**
     * Whether some of these have its layout, and none of its habits is only contradicted by them.
     */
    boolean isAmong(List<Style> others) {
      List<Style> alike = others.stream().filter(other -> other.layout.equals(layout)).toList();
      List<Habit> seen = alike.stream().flatMap(other -> other.habits.stream()).toList();
      return !alike.isEmpty()
          && habits.stream()
              .allMatch(habit -> seen.contains(habit) || !seen.contains(habit.opposite()));
    }
  }

  /**
   * One meaning, and the order of day and month that it assumes if their spelling leaves that open.
   */
  record Reading(LocalDateTime moment, @Nullable Habit order) {}

  /** Null if the text is none. */
  static @Nullable WrittenDate parse(String text) {
    if (text.length() < 4
        || text.length() > MAX_LENGTH
        || (isWord(text) && !MONTHS.containsKey(text.substring(0, 3)))) {
      return null;
    }
    Matcher parts = DATE_AND_TIME.matcher(text);
    if (!parts.matches()) {
      return null;
    }
    String date = parts.group("gap") == null ? text : text.substring(0, parts.start("gap"));
    try {
      LocalTime time = time(parts);
      List<Reading> readings =
          date.isEmpty()
              ? List.of(new Reading(DAY_ZERO.atTime(time), null))
              : LIKELY_DATE.matcher(date).matches() ? readings(parts, time) : List.of();
      String zone = parts.group("zone");
      return readings.isEmpty()
          ? null
          : new WrittenDate(
              style(date, parts, readings),
              readings,
              zone == null
                  ? null
                  : Character.isLetter(zone.charAt(0)) ? ZoneOffset.UTC : ZoneOffset.of(zone),
              step(parts));
    } catch (DateTimeException e) {
      return null;
    }
  }

  /**
   * Whether two texts are alike but for their digits, and start as ISO 8601 dates with no offset.
   * So neither can be the other respelt, which is far quicker to tell than what they mean.
   */
  static boolean areBothPlainIso(String one, String other) {
    if (one.length() != other.length()
        || one.indexOf('-') != 4
        || one.lastIndexOf('-') != 7
        || one.contains("+")) {
      return false;
    }
    for (int i = 0; i < one.length(); i++) {
      if (one.charAt(i) != other.charAt(i)
          && !(Character.isDigit(one.charAt(i)) && Character.isDigit(other.charAt(i)))) {
        return false;
      }
    }
    return true;
  }

  /**
   * The date for which a spreadsheet has this number, in either of its calendars; null for none.
   */
  static @Nullable WrittenDate ofSerial(String text) {
    if (!SERIAL.matcher(text).matches()) {
      return null;
    }
    Duration since =
        Duration.ofMillis(
            new BigDecimal(text.replace(',', '.'))
                .multiply(BigDecimal.valueOf(86_400_000))
                .longValue());
    return new WrittenDate(
        new Style("serial", Set.of()),
        SERIAL_ZEROS.stream()
            .map(zero -> new Reading(zero.atStartOfDay().plus(since), null))
            .toList(),
        null,
        Duration.ofSeconds(1));
  }

  /** Those of its readings that are another date, cut off or rounded to its own step. */
  List<Reading> readingsThatAre(WrittenDate other) {
    if (other.offset == null && offset != null && !offset.equals(ZoneOffset.UTC)) {
      return List.of(); // A program that adds an offset of its own adds UTC.
    }
    long shift =
        offset == null || other.offset == null
            ? 0
            : offset.getTotalSeconds() - (long) other.offset.getTotalSeconds();
    // Between 02/03/2024 and 03/02/2024, someone has changed the date and not the order.
    boolean sameOrder = hasBothOrders() && other.hasBothOrders();
    List<Reading> matching = new ArrayList<>();
    for (Reading own : readings) {
      for (Reading theirs : other.readings) {
        Duration lost = Duration.between(own.moment, theirs.moment.plusSeconds(shift));
        if ((!sameOrder || own.order == theirs.order)
            && lost.compareTo(step) < 0
            && lost.multipliedBy(-2).compareTo(step) <= 0) {
          matching.add(own);
        }
      }
    }
    return matching;
  }

  private boolean hasBothOrders() {
    return readings.stream().map(Reading::order).distinct().count() > 1;
  }

  private static LocalTime time(Matcher parts) {
    int hour = number(parts.group("hour"));
    String half = parts.group("half");
    String fraction = parts.group("fraction");
    return LocalTime.of(
        half == null ? hour : hour % 12 + (half.equalsIgnoreCase("p") ? 12 : 0),
        number(parts.group("minute")),
        number(parts.group("second")),
        fraction == null ? 0 : number((fraction + "00000000").substring(0, 9)));
  }

  private static int number(@Nullable String digits) {
    return digits == null ? 0 : Integer.parseInt(digits);
  }

  /** A date with no time stands for midnight, and not for its whole day. */
  private static Duration step(Matcher parts) {
    String fraction = parts.group("fraction");
    if (fraction != null) {
      return Duration.ofNanos(BigDecimal.TEN.pow(9 - fraction.length()).longValue());
    }
    return Duration.ofSeconds(
        parts.group("hour") != null && parts.group("second") == null ? 60 : 1);
  }

  private static List<Reading> readings(Matcher parts, LocalTime time) {
    String a = parts.group("a");
    String b = parts.group("b");
    String c = parts.group("c");
    List<Reading> readings = new ArrayList<>();
    if (a.length() == 4 && !isWord(a)) {
      add(a, b, c == null ? "1" : c, time, null, readings);
    } else if (c == null) {
      add(b, a, "1", time, null, readings);
    } else {
      boolean open = !isWord(a) && !isWord(b);
      add(c, b, a, time, open ? Habit.DAY_FIRST : null, readings);
      add(c, a, b, time, open ? Habit.MONTH_FIRST : null, readings);
    }
    return readings;
  }

  /** Adds nothing for a day that does not exist, and both centuries for a year of two digits. */
  private static void add(
      String year,
      String month,
      String day,
      LocalTime time,
      @Nullable Habit order,
      List<Reading> readings) {
    int monthNumber = isWord(month) ? monthNamed(month) : number(month);
    if (isWord(year)
        || isWord(day)
        || year.length() % 2 != 0
        || monthNumber < 1
        || monthNumber > 12) {
      return;
    }
    for (int century : year.length() == 2 ? List.of(1900, 2000) : List.of(0)) {
      YearMonth yearMonth = YearMonth.of(century + number(year), monthNumber);
      if (yearMonth.isValidDay(number(day))) {
        readings.add(new Reading(yearMonth.atDay(number(day)).atTime(time), order));
      }
    }
  }

  /** 0 if the word names none. */
  static int monthNamed(String word) {
    return MONTHS.getOrDefault(word, 0);
  }

  private static boolean isWord(String part) {
    return Character.isLetter(part.charAt(0));
  }

  /** By their English names, in full or cut short. */
  private static Map<String, Integer> months() {
    Map<String, Integer> months = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (Month month : Month.values()) {
      for (int length = 3; length <= month.name().length(); length++) {
        months.put(month.name().substring(0, length), month.getValue());
      }
    }
    return months;
  }

  private static Style style(String date, Matcher parts, List<Reading> readings) {
    Set<Habit> habits = EnumSet.noneOf(Habit.class);
    List<String> fields =
        (date.isEmpty() ? Stream.of("hour") : Stream.of("a", "b", "c"))
            .map(parts::group)
            .filter(Objects::nonNull)
            .toList();
    boolean endsInYear = !date.isEmpty() && (fields.get(0).length() != 4 || isWord(fields.get(0)));
    for (String field : fields.subList(0, fields.size() - (endsInYear ? 1 : 0))) {
      if (field.length() == 1 || (field.length() == 2 && field.startsWith("0"))) {
        habits.add(field.length() == 1 ? Habit.UNPADDED : Habit.PADDED);
      }
    }
    Habit order = readings.get(0).order;
    if (order != null && readings.stream().allMatch(reading -> reading.order == order)) {
      habits.add(order);
    }
    String layout =
        FIELD
            .matcher(date)
            .replaceAll(
                field -> isWord(field.group()) ? "a" : field.group().length() == 4 ? "y" : "n");
    if (parts.group("hour") != null) {
      layout +=
          parts.group("gap")
              + (parts.group("second") == null ? "n:n" : "n:n:n")
              + (parts.group("half") == null ? "" : "a")
              + (parts.group("zone") == null ? "" : "Z");
    }
    return new Style(layout, habits);
  }
}
