package dev.dynaferry.cli.command.past;

import static java.util.Objects.requireNonNullElse;

import dev.dynaferry.base.Ages;
import dev.dynaferry.base.Failure;
import dev.dynaferry.cli.command.runs.Since;
import dev.dynaferry.cli.console.Words;
import dev.dynaferry.source.past.ChangeWindow;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A time as users type it: as for {@code --since}, or {@code now}, or a time of day.
 *
 * @param offset the one that was typed, if any
 * @param assumesUtc whether it is a date or a time of day without one
 */
record Moment(Instant time, @Nullable ZoneOffset offset, boolean assumesUtc) {
  private static final Pattern TIME_OF_DAY =
      Pattern.compile("(\\d{1,2}):(\\d\\d)(?::(\\d\\d))?\\s*(Z|UTC|[+-]\\d\\d(?::?\\d\\d)?)?");
  private static final Pattern ENDS_IN_OFFSET =
      Pattern.compile(".*:\\d\\d[.\\d]*(Z|[+-]\\d\\d(:\\d\\d)?)");

  /** A time of day is today's. */
  static Moment parse(String flag, String typed, Instant now) {
    return parse(flag, typed, now, now);
  }

  /** Reads the end of a window that starts here. A time of day is on this day. */
  Moment until(String typed, Instant now) {
    Moment end = parse("--to", typed, now, time);
    ZoneOffset other = assumesUtc ? end.offset : end.assumesUtc ? offset : null;
    if (other != null && !other.equals(ZoneOffset.UTC)) {
      throw Failure.badInput(
          "Cannot use %s: it would be in UTC, but the other time has an offset. End it in %s, or in Z",
          assumesUtc ? "--from" : "--to", other);
    }
    return end;
  }

  private static Moment parse(String flag, String typed, Instant now, Instant onDayOf) {
    String text = typed.strip();
    if (text.equalsIgnoreCase("now")) {
      return new Moment(ChangeWindow.endOfSecond(now), null, false);
    }
    Matcher clock = TIME_OF_DAY.matcher(text.toUpperCase(Locale.ROOT));
    if (!clock.matches()) {
      Instant time = Since.parse(flag, text, now);
      Matcher offset = ENDS_IN_OFFSET.matcher(text.toUpperCase(Locale.ROOT));
      return offset.matches()
          ? new Moment(time, ZoneOffset.of(offset.group(1)), false)
          : new Moment(time, null, Ages.parse(text).isEmpty());
    }
    String zone = clock.group(4);
    try {
      ZoneOffset offset = zone == null ? ZoneOffset.UTC : ZoneOffset.of(zone.replace("UTC", "Z"));
      LocalTime time =
          LocalTime.of(
              Integer.parseInt(clock.group(1)),
              Integer.parseInt(clock.group(2)),
              Integer.parseInt(requireNonNullElse(clock.group(3), "0")));
      LocalDate day = LocalDate.ofInstant(onDayOf, offset);
      return new Moment(
          day.atTime(time).toInstant(offset), zone == null ? null : offset, zone == null);
    } catch (DateTimeException e) {
      throw new Failure(
          Failure.Kind.BAD_INPUT,
          "Cannot use %s %s: there is no such time of day".formatted(flag, text),
          e);
    }
  }

  /** A time in UTC, with how long ago it was. */
  static String echo(Instant time, Instant now) {
    Duration age = Duration.between(time, now).truncatedTo(ChronoUnit.SECONDS);
    String ago = age.toMinutes() == 0 ? age.toSeconds() + " s" : Words.duration(age);
    return time + " (" + (age.toSeconds() < 1 ? "now" : ago + " ago") + ")";
  }
}
