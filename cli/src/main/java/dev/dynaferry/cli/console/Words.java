package dev.dynaferry.cli.console;

import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Numbers and tables, for people. */
public final class Words {
  private static final int LONGEST_LINE = 400;

  private Words() {}

  public static String number(long number) {
    return String.format(Locale.ROOT, "%,d", number);
  }

  /** As in "1 item" and "2,000 items". */
  public static String count(long number, String noun) {
    return number(number) + " " + noun + (number == 1 ? "" : "s");
  }

  public static String size(long bytes) {
    return bytes < 1L << 30
        ? String.format(Locale.ROOT, "%,.1f MB", bytes / 1048576.0)
        : String.format(Locale.ROOT, "%,.1f GB", bytes / 1073741824.0);
  }

  /** As {@link #size}, for what may be as small as one item. */
  public static String bytes(long bytes) {
    return bytes < 1 << 10
        ? bytes + " B"
        : bytes < 1 << 20 ? String.format(Locale.ROOT, "%,.1f KB", bytes / 1024.0) : size(bytes);
  }

  public static String dollars(double amount) {
    return amount > 0 && amount < 0.01
        ? "under $0.01"
        : String.format(Locale.ROOT, "$%,.2f", amount);
  }

  public static String duration(Duration time) {
    if (time.toMinutes() == 0) {
      return String.format(Locale.ROOT, "%.1f s", time.toMillis() / 1000.0);
    }
    if (time.toDays() > 1) {
      return time.toDays() + " days " + time.toHoursPart() + " h";
    }
    return time.toHours() == 0
        ? time.toMinutes() + " min " + time.toSecondsPart() + " s"
        : time.toHours() + " h " + time.toMinutesPart() + " min";
  }

  /** As in "5 min 3 s ago". */
  public static String ago(Instant time, Instant now) {
    return duration(Duration.between(time, now).abs()) + " ago";
  }

  /** An error as one line of a list. Its end is cut off if it is long. */
  public static String inOneLine(String text) {
    String line = text.strip().replaceAll("\\s+", " ");
    return line.codePointCount(0, line.length()) <= LONGEST_LINE
        ? line
        : line.substring(0, line.offsetByCodePoints(0, LONGEST_LINE)) + "...";
  }

  /** For a guess, whose last figure would only flicker. */
  static String roughly(Duration time) {
    return time.toMinutes() == 0
        ? time.toSeconds() + " s"
        : time.toHours() == 0 ? time.toMinutes() + " min" : duration(time);
  }

  /** Lines up rows of equal length. */
  public static String columns(List<List<String>> rows) {
    int[] widths = new int[rows.isEmpty() ? 0 : rows.get(0).size()];
    rows.forEach(row -> Arrays.setAll(widths, i -> Math.max(widths[i], row.get(i).length())));
    return rows.stream()
        .map(
            row ->
                IntStream.range(0, widths.length)
                    .mapToObj(i -> row.get(i) + " ".repeat(widths[i] - row.get(i).length()))
                    .collect(Collectors.joining("  "))
                    .stripTrailing())
        .collect(Collectors.joining("\n"));
  }
}
