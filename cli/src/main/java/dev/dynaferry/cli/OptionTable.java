package dev.dynaferry.cli;

import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Model.OptionSpec;

/**
 * Options and their descriptions, in two columns. Lines end only at spaces, whereas picocli would
 * also end them within an example such as {@code address.street} or {@code s3://}.
 */
final class OptionTable {
  /** An option that reaches past this has its description on the next line. */
  private static final int LATEST_DESCRIPTION_COLUMN = 38;

  private static final int GAP = 3;

  private OptionTable() {}

  static String render(List<OptionSpec> options, int width) {
    int column =
        options.stream()
            .mapToInt(option -> usageOf(option).length() + GAP)
            .filter(end -> end <= LATEST_DESCRIPTION_COLUMN)
            .max()
            .orElse(LATEST_DESCRIPTION_COLUMN);
    List<String> lines = new ArrayList<>();
    for (OptionSpec option : options) {
      String left = usageOf(option);
      if (left.length() + GAP > column) {
        lines.add(left);
        left = "";
      }
      for (String part : wrapped(String.join(" ", option.description()), width - column)) {
        lines.add(left + " ".repeat(column - left.length()) + part);
        left = "";
      }
    }
    return String.join(System.lineSeparator(), lines);
  }

  /** Such as "-n, --limit=COUNT", indented so that the long names are under each other. */
  private static String usageOf(OptionSpec option) {
    String names = String.join(", ", option.names());
    return (names.startsWith("--") ? "      " : "  ")
        + names
        + (option.arity().max() == 0 ? "" : "=" + option.paramLabel());
  }

  private static List<String> wrapped(String text, int width) {
    List<String> lines = new ArrayList<>();
    StringBuilder line = new StringBuilder();
    for (String word : text.split(" ", -1)) {
      if (!line.isEmpty() && line.length() + 1 + word.length() > width) {
        lines.add(line.toString());
        line.setLength(0);
      }
      line.append(line.isEmpty() ? "" : " ").append(word);
    }
    lines.add(line.toString());
    return lines;
  }
}
