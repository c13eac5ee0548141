package dev.dynaferry.cli.command.runs;

import dev.dynaferry.base.Ages;
import dev.dynaferry.base.Failure;
import dev.dynaferry.item.InvalidRecord;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.Optional;

/** Reads the value of a flag like {@code --since}: an age, a date or a time. */
public final class Since {

  private Since() {}

  /** A date or time without an offset is in UTC, as the times of rejects are. */
  public static Instant parse(String flag, String text, Instant now) {
    Optional<Duration> age = Ages.parse(text);
    if (age.isPresent()) {
      return age.get().isZero() ? now : now.minus(age.get()).truncatedTo(ChronoUnit.SECONDS);
    }
    String iso = text.replace(' ', 'T');
    try {
      return iso.contains("T")
          ? DateTimeFormatter.ISO_DATE_TIME.withZone(ZoneOffset.UTC).parse(iso, Instant::from)
          : LocalDate.parse(iso).atStartOfDay(ZoneOffset.UTC).toInstant();
    } catch (DateTimeParseException e) {
      throw new Failure(
          Failure.Kind.BAD_INPUT,
          "Cannot use "
              + flag
              + " "
              + InvalidRecord.quote(text)
              + ": give an age like 30m, 2h or 7d, a date like 2026-03-01, or a time like 2026-03-01T12:00:00Z",
          e);
    }
  }
}
