package dev.dynaferry.sandbox.bench;

import dev.dynaferry.sandbox.bench.Job.Program;
import java.util.Collections;
import java.util.Locale;
import java.util.Map;

/** The comparisons of CPU time as an SVG. Each group of bars is scaled to its longest. */
final class Chart {
  private static final int WIDTH = 760;
  private static final int TOP = 52;
  private static final int LINE_HEIGHT = 22;
  private static final int BAR_START = 100;
  private static final int LONGEST_BAR = 580;

  private Chart() {}

  static String of(Results results, Sizes sizes) {
    StringBuilder groups = new StringBuilder();
    int top = TOP;
    for (Comparison comparison : Comparison.ALL) {
      Map<Program, Double> seconds = comparison.seconds(results, sizes);
      if (comparison.delayed() || seconds.isEmpty()) {
        continue;
      }
      groups.append(
          String.format(
              Locale.ROOT,
              "<text x=\"20\" y=\"%d\" font-weight=\"bold\">%s, %,d orders</text>\n",
              top + 14,
              comparison.label(),
              comparison.orders(sizes)));
      double longest = Collections.max(seconds.values());
      for (Map.Entry<Program, Double> each : seconds.entrySet()) {
        top += LINE_HEIGHT;
        groups.append(bar(top, each.getKey(), each.getValue(), longest));
      }
      top += LINE_HEIGHT + 14;
    }
    return String.format(
        Locale.ROOT,
        """
        <svg xmlns="http://www.w3.org/2000/svg" width="%1$d" height="%2$d" viewBox="0 0 %1$d %2$d" font-family="Helvetica, Arial, sans-serif" font-size="14" fill="#1f2328">
        <rect width="%1$d" height="%2$d" fill="#ffffff"/>
        <text x="20" y="30" font-size="17">CPU seconds of the whole process, against a local DynamoDB emulator (shorter is better)</text>
        %3$s</svg>
        """,
        WIDTH,
        top + 4,
        groups);
  }

  private static String bar(int top, Program program, double seconds, double longest) {
    long length = Math.round(LONGEST_BAR * seconds / longest);
    return String.format(
        Locale.ROOT,
        """
        <text x="20" y="%d">%s</text>
        <rect x="%d" y="%d" width="%d" height="18" fill="%s"/>
        <text x="%d" y="%d">%.1f s</text>
        """,
        top + 14,
        program.label,
        BAR_START,
        top,
        length,
        program == Program.DYNAFERRY ? "#1a6fc4" : "#a8b0b8",
        BAR_START + length + 8,
        top + 14,
        seconds);
  }
}
