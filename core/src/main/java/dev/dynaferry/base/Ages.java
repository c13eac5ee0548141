package dev.dynaferry.base;

import java.time.Duration;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads a length of time as users type it: {@code 30s}, {@code 5m}, {@code 2h}, {@code 7d} or
 * {@code 1w}.
 */
public final class Ages {
  private static final Pattern AGE = Pattern.compile("(\\d{1,9})([smhdw])");

  private Ages() {}

  /** Empty if the text is none. */
  public static Optional<Duration> parse(String text) {
    Matcher age = AGE.matcher(text);
    return age.matches()
        ? Optional.of(unit(age.group(2)).multipliedBy(Long.parseLong(age.group(1))))
        : Optional.empty();
  }

  private static Duration unit(String letter) {
    return switch (letter) {
      case "s" -> Duration.ofSeconds(1);
      case "m" -> Duration.ofMinutes(1);
      case "h" -> Duration.ofHours(1);
      case "d" -> Duration.ofDays(1);
      default -> Duration.ofDays(7);
    };
  }
}
