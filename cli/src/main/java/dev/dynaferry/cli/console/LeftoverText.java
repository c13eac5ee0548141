package dev.dynaferry.cli.console;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.plan.PlanSummary;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** What a run has left for a person to decide: conflicts, and lines overwritten or in doubt. */
final class LeftoverText {
  private LeftoverText() {}

  static List<List<String>> rows(JsonNode report) {
    List<List<String>> rows = new ArrayList<>();
    long overwritten = report.path("overwritten").asLong();
    if (overwritten > 0) {
      rows.add(
          List.of(
              "overwritten",
              "A moment after the write, %s as before. The application may have put back a stale item, or may have meant it."
                  .formatted(
                      Words.count(overwritten, "item") + (overwritten == 1 ? " was" : " were"))));
    }
    long inDoubt = report.path("in_doubt").asLong();
    if (inDoubt > 0) {
      rows.add(
          List.of(
              "in doubt",
              Words.count(inDoubt, "line")
                  + (isReplay(report) && report.has("rejects")
                      ? " left alone, and stored with the rejects. Their run stopped while sending them, or found them overwritten, so what their items show may be the application's own change."
                      : " had no reply, and may have been applied.")));
    }
    if (isReplay(report) && report.path("rejected").asLong() > 0) {
      String which =
          report
              .path(PlanSummary.CONTESTED)
              .valueStream()
              .map(JsonNode::asText)
              .collect(Collectors.joining(", "));
      rows.add(
          List.of(
              "conflicts",
              "Each reject shows what is stored now. Repeating the command with --force would overwrite what others have since written to those items%s. Add --dry-run to see the values."
                  .formatted(which.isEmpty() ? "" : ": " + which)));
    }
    return rows;
  }

  /** Each on a line of its own. */
  static String commands(JsonNode report, String runFlags) {
    StringBuilder text = new StringBuilder();
    if (report.has(CommandResult.SEND_AGAIN)) {
      text.append("To send them again: ")
          .append(report.get(CommandResult.SEND_AGAIN).asText())
          .append('\n');
    }
    if (report.has("in_doubt") && report.has("rejects") && isReplay(report)) {
      text.append(
          report.has(CommandResult.UNDOES)
              ? "To take them back too: dynaferry undo %s --in-doubt%s\n"
                  .formatted(report.get(CommandResult.UNDOES).asText(), runFlags)
              : "To apply them too, repeat the command with --in-doubt.\n");
    }
    return text.toString();
  }

  private static boolean isReplay(JsonNode report) {
    return Set.of("apply", "undo").contains(report.path("action").asText());
  }
}
