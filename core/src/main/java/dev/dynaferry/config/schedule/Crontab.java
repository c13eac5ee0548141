package dev.dynaferry.config.schedule;

import dev.dynaferry.config.syntax.BadValue;
import dev.dynaferry.config.syntax.Values;
import java.time.Instant;
import java.time.LocalDate;
import java.time.Month;
import java.time.ZoneId;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Turns a crontab line into the EventBridge Scheduler expressions that fire at the same times. */
public final class Crontab {
  private static final Map<String, String> PRESETS =
      Map.of(
          "@hourly", "0 * * * *",
          "@daily", "0 0 * * *",
          "@midnight", "0 0 * * *",
          "@weekly", "0 0 * * 0",
          "@monthly", "0 0 1 * *",
          "@yearly", "0 0 1 1 *",
          "@annually", "0 0 1 1 *");

  /** Eight years can pass without a 29 February. */
  private static final int LONGEST_WAIT_YEARS = 9;

  private Crontab() {}

  /**
   * One expression, or two for a line that names both days of the month and days of the week:
   * crontab fires when either matches, and an expression can hold only one of them.
   */
  public static List<String> expressions(String line) {
    String[] fields = fieldsOf(line);
    if (fields.length != CronField.values().length) {
      throw Values.mustBe(
          "five crontab fields (minute hour day month weekday, as in \"0 9 * * 1-5\"), @hourly,"
              + " @daily, @weekly, @monthly, @yearly or @once",
          line);
    }
    String time =
        CronField.MINUTE.format(CronField.MINUTE.parse(fields[0]))
            + " "
            + CronField.HOUR.format(CronField.HOUR.parse(fields[1]));
    BitSet days = CronField.DAY.parse(fields[2]);
    BitSet months = CronField.MONTH.parse(fields[3]);
    BitSet weekdays = CronField.WEEKDAY.parse(fields[4]);
    String month = CronField.MONTH.format(months);
    String byDay = "cron(%s %s %s ? *)".formatted(time, CronField.DAY.format(days), month);
    String byWeekday =
        "cron(%s ? %s %s *)".formatted(time, month, CronField.WEEKDAY.format(weekdays));
    boolean dayExists =
        months.stream().anyMatch(each -> days.nextSetBit(0) <= Month.of(each).maxLength());

    if (isWildcard(fields[4]) && CronField.WEEKDAY.isEvery(weekdays)) {
      if (!dayExists) {
        throw new BadValue("would never fire: none of its months has such a day");
      }
      return List.of(byDay);
    }
    if (isWildcard(fields[2]) && CronField.DAY.isEvery(days)) {
      return List.of(byWeekday);
    }
    if (isWildcard(fields[2]) || isWildcard(fields[4])) {
      throw new BadValue(
          "has a step over * in one day field and a choice in the other, which some crons read as"
              + " \"both\" and some as \"either\"; for either, write the step over a range, as in"
              + " 1-31/2");
    }
    return dayExists ? List.of(byDay, byWeekday) : List.of(byWeekday);
  }

  /**
   * The first time after another at which a valid line fires. As in EventBridge Scheduler, a local
   * time that daylight saving skips is missed, and one that it repeats fires once.
   */
  public static Instant next(String line, ZoneId zone, Instant after) {
    String[] fields = fieldsOf(line);
    BitSet minutes = CronField.MINUTE.parse(fields[0]);
    BitSet hours = CronField.HOUR.parse(fields[1]);
    BitSet days = CronField.DAY.parse(fields[2]);
    BitSet months = CronField.MONTH.parse(fields[3]);
    BitSet weekdays = CronField.WEEKDAY.parse(fields[4]);
    boolean needsBoth = isWildcard(fields[2]) || isWildcard(fields[4]);
    LocalDate first = LocalDate.ofInstant(after, zone);
    return first
        .datesUntil(first.plusYears(LONGEST_WAIT_YEARS))
        .filter(
            date -> {
              boolean byDay = days.get(date.getDayOfMonth());
              boolean byWeekday = weekdays.get(date.getDayOfWeek().getValue() % 7);
              return months.get(date.getMonthValue())
                  && (needsBoth ? byDay && byWeekday : byDay || byWeekday);
            })
        .flatMap(
            date ->
                hours.stream()
                    .boxed()
                    .flatMap(
                        hour -> minutes.stream().mapToObj(minute -> date.atTime(hour, minute))))
        .filter(local -> !zone.getRules().getValidOffsets(local).isEmpty())
        .map(local -> local.atZone(zone).toInstant())
        .filter(after::isBefore)
        .findFirst()
        .orElseThrow();
  }

  private static String[] fieldsOf(String line) {
    return PRESETS.getOrDefault(line.toLowerCase(Locale.ROOT), line).split("\\s+");
  }

  private static boolean isWildcard(String field) {
    return field.startsWith("*") || field.startsWith("?");
  }
}
