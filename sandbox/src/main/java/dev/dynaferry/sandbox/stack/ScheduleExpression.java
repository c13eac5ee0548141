package dev.dynaferry.sandbox.stack;

import java.time.Duration;
import java.time.ZonedDateTime;
import java.util.List;

/** Tells when a {@code rate(...)} or {@code cron(...)} schedule of EventBridge fires. */
record ScheduleExpression(String text) {
  private static final List<String> MONTHS =
      List.of("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC");
  private static final List<String> DAYS = List.of("SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT");

  /** Whether it fires in a minute that lies {@code elapsed} after the minute of deployment. */
  boolean firesAt(ZonedDateTime minute, Duration elapsed) {
    String[] fields = text.substring(text.indexOf('(') + 1, text.length() - 1).split(" ");
    if (text.startsWith("rate(")) {
      int unit = fields[1].startsWith("day") ? 1440 : fields[1].startsWith("hour") ? 60 : 1;
      return elapsed.toMinutes() % (Long.parseLong(fields[0]) * unit) == 0;
    }
    return !elapsed.isZero()
        && minute.equals(minute.withEarlierOffsetAtOverlap())
        && holds(fields[0], minute.getMinute(), 0)
        && holds(fields[1], minute.getHour(), 0)
        && holds(fields[2], minute.getDayOfMonth(), 1)
        && holds(fields[3], minute.getMonthValue(), 1)
        && holds(fields[4], minute.getDayOfWeek().getValue() % 7 + 1, 1)
        && holds(fields[5], minute.getYear(), 1970);
  }

  private static boolean holds(String field, int value, int lowest) {
    for (String part : field.split(",")) {
      String[] stepped = part.split("/");
      String[] range = stepped[0].split("-");
      boolean any = range[0].equals("*") || range[0].equals("?");
      int from = any ? lowest : number(range[0]);
      int to =
          range.length == 2
              ? number(range[1])
              : any || stepped.length == 2 ? Integer.MAX_VALUE : from;
      int step = stepped.length == 2 ? number(stepped[1]) : 1;
      if (value >= from && value <= to && (value - from) % step == 0) {
        return true;
      }
    }
    return false;
  }

  private static int number(String text) {
    int named = Math.max(MONTHS.indexOf(text), DAYS.indexOf(text));
    return named >= 0 ? named + 1 : Integer.parseInt(text);
  }
}
