package dev.dynaferry.cli.console;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.report.Action;
import dev.dynaferry.report.Report;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** What a run has left for a person to decide: conflicts, and lines overwritten or in doubt. */
final class LeftoverText {
  private LeftoverText() {}

  static List<List<String>> rows(JsonNode report) {
    List<List<String>> rows = new ArrayList<>();
    long overwritten = ResultText.number(Report.OVERWRITTEN, report);
    if (overwritten > 0) {
      rows.add(
          List.of(
              "overwritten",
              "A moment after the write, %s as before. The application may have put back a stale item, or may have meant it."
                  .formatted(
                      Words.count(overwritten, "item") + (overwritten == 1 ? " was" : " were"))));
    }
    long inDoubt = ResultText.number(Report.IN_DOUBT, report);
    if (inDoubt > 0) {
      rows.add(
          List.of(
              "in doubt",
              Words.count(inDoubt, "line")
                  + (isReplay(report) && Report.REJECTS.isIn(report)
                      ? " left alone, and stored with the rejects. Their run stopped while sending them, or found them overwritten, so what their items show may be the application's own change."
                      : " had no reply, and may have been applied.")));
    }
    if (isReplay(report) && ResultText.number(Report.REJECTED, report) > 0) {
      String which = String.join(", ", Report.FORCE_WOULD_OVERWRITE.in(report).orElse(List.of()));
      rows.add(
          List.of(
              "conflicts",
              "Each reject shows what is stored now. Repeating the command with --force would overwrite what others have since written to those items%s. Add --dry-run to see the values."
                  .formatted(which.isEmpty() ? "" : ": " + which)));
    }
    if (Report.MAY_HAVE_CHANGED.in(report).equals(Optional.of(false))) {
      Report.NATIVE_EXPORT
          .in(report)
          .ifPresent(
              folder ->
                  rows.add(
                      List.of(
                          "export",
                          "Any of DynamoDB's files that the run had yet to read are in %s, for as long as it can be resumed. Cancelling it deletes them, and a prune any that DynamoDB writes after that."
                              .formatted(folder))));
    }
    return rows;
  }

  /** Each on a line of its own. */
  static String commands(JsonNode report, String runFlags) {
    StringBuilder text = new StringBuilder();
    if (Report.SEND_AGAIN.isIn(report)) {
      text.append("To send them again: ")
          .append(Report.SEND_AGAIN.in(report).orElseThrow())
          .append('\n');
    }
    if (Report.IN_DOUBT.isIn(report) && Report.REJECTS.isIn(report) && isReplay(report)) {
      text.append(
          Report.UNDOES.isIn(report)
              ? "To take them back too: dynaferry undo %s --in-doubt%s\n"
                  .formatted(Report.UNDOES.in(report).orElseThrow(), runFlags)
              : "To apply them too, repeat the command with --in-doubt.\n");
    }
    return text.toString();
  }

  private static boolean isReplay(JsonNode report) {
    return Report.ACTION.in(report).filter(Action::replays).isPresent();
  }
}
