package dev.dynaferry.cli.console;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.engine.AskStage;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.job.load.FollowedCopy;
import dev.dynaferry.job.load.SettingsReport;
import dev.dynaferry.plan.PlanSummary;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;

/** A report, for people. */
final class ResultText {
  /** What other lines show, or what only scripts want. */
  private static final Set<String> NOT_LISTED =
      Set.of(
          "run",
          "status",
          "name",
          "kind",
          "action",
          "created",
          "finished",
          "stage",
          "error",
          "dry_run",
          "read_units",
          "write_units",
          "samples",
          "plan_lines",
          "reject_samples",
          "repeat_samples",
          "repeated_rows",
          RunReport.WARNINGS,
          SettingsReport.TIME_TO_LIVE,
          SettingsReport.DIFFERING,
          SettingsReport.UNCHECKED,
          "added",
          "changed",
          "target",
          "load",
          "overwritten",
          "in_doubt",
          "without_lock",
          RunReport.OVERWRITTEN_LINES,
          RunReport.ENDED_FOR_GOOD,
          PlanSummary.CONTESTED,
          CommandResult.SEND_AGAIN,
          CommandResult.UNDOES,
          CommandResult.FOLLOWS,
          RunReport.MAY_HAVE_CHANGED,
          RunReport.LOWER_BOUNDS,
          RunReport.DIFFERENCES);

  private ResultText() {}

  static String of(JsonNode report, String runFlags) {
    if (report.has("runs")) {
      return report
          .get("runs")
          .valueStream()
          .map(run -> of(run, runFlags))
          .filter(text -> !text.isEmpty())
          .collect(Collectors.joining("\n\n"));
    }
    if (!report.has("kind")) {
      return "";
    }
    return (headline(report)
            + "\n"
            + details(report)
            + LeftoverText.commands(report, runFlags)
            + undo(report.path("target").isObject() ? report.path("target") : report, runFlags))
        .stripTrailing();
  }

  /** All that stands under the headline. */
  static String details(JsonNode report) {
    List<List<String>> rows = new ArrayList<>();
    if (report.hasNonNull("run")) {
      rows.add(List.of("run", report.get("run").asText()));
    }
    rows.add(
        List.of(
            "records",
            (report.path(RunReport.LOWER_BOUNDS).asBoolean() ? "at least " : "") + counts(report)));
    if (report.path("read_units").asDouble() + report.path("write_units").asDouble() > 0) {
      rows.add(List.of("capacity", units(report, "read") + ", " + units(report, "write")));
    }
    report.forEachEntry(
        (key, value) -> {
          if (!NOT_LISTED.contains(key)
              && !CommandResult.COUNTS.contains(key)
              && !(value.isContainerNode() && value.isEmpty())) {
            rows.add(
                key.equals("estimated_cost_usd")
                    ? List.of(
                        "cost",
                        Words.dollars(value.asDouble())
                            + " of DynamoDB requests, at on-demand list prices")
                    : List.of(key.replace('_', ' '), value(value)));
          }
        });
    JsonNode target = report.path("target");
    if (target.isObject()) {
      rows.add(List.of("target", target.path("name").asText() + ": " + counts(target)));
    }
    if (report.has("repeated_rows")) {
      long repeats = report.get("repeated_rows").asLong();
      rows.add(
          List.of(
              "repeats",
              Words.count(repeats, "row")
                  + (repeats == 1 ? " has" : " have")
                  + " the key of an earlier row, with other values"));
      report.path("repeat_samples").forEach(sample -> rows.add(List.of("", sample.asText())));
    }
    rows.addAll(SettingsText.rows(report));
    report
        .path(RunReport.WARNINGS)
        .forEach(warning -> rows.add(List.of("warning", warning.asText())));
    report.path("reject_samples").forEach(sample -> rows.add(List.of("reject", sample.asText())));
    rows.addAll(LeftoverText.rows(report));
    return changes(report) + Words.columns(rows).indent(2);
  }

  private static String changes(JsonNode report) {
    JsonNode samples = report.path("samples");
    long all = report.path(RunReport.DIFFERENCES).asLong(report.path("plan_lines").asLong());
    long more = all - samples.size();
    return samples.isEmpty()
        ? ""
        : PlanText.of(samples)
            + (more > 0
                ? "  ... and " + Words.number(more) + " more; --plan FILE writes them all\n"
                : "")
            + "\n";
  }

  private static String undo(JsonNode report, String runFlags) {
    if (report.has(FollowedCopy.LAG)) {
      return ""; // No plan holds what it wrote from the stream.
    }
    boolean preview = report.has("dry_run") || report.has(RunReport.DIFFERENCES);
    boolean changed =
        report.has("table")
            || report.path("written").asLong() + report.path("deleted").asLong() > 0
            || report.path(RunReport.MAY_HAVE_CHANGED).asBoolean();
    if (!preview && (report.has("plan") || report.has("backup")) && changed) {
      return "To undo it: dynaferry undo " + report.path("run").asText() + runFlags;
    }
    return report.path("table").asText().equals("created")
        ? "To undo it, delete the table, which this run created."
        : "";
  }

  private static String headline(JsonNode report) {
    String name = report.path("name").asText();
    if (report.has(RunReport.DIFFERENCES)) {
      long differences = report.get(RunReport.DIFFERENCES).asLong();
      return name
          + (differences == 0
              ? SettingsText.ofEqualItems(report)
              : " differs from the source in "
                  + Words.count(differences, "key")
                  + ". To equal it, it would change like this:");
    }
    if (report.has("dry_run")) {
      return "Dry run for " + name + ". Nothing was changed; this is what would happen:";
    }
    String status = report.path("status").asText();
    String ending =
        switch (status) {
          case "waiting", "running" -> "is " + status;
          case "cancelled" ->
              report.has(RunReport.ENDED_FOR_GOOD) ? "was ended for good" : "was cancelled";
          case "paused", "skipped" -> "was " + status;
          default -> status;
        };
    if (status.equals("succeeded") && report.has("finished")) {
      ending +=
          " in "
              + Words.duration(
                  Duration.between(
                      Instant.parse(report.get("created").asText()),
                      Instant.parse(report.get("finished").asText())));
    }
    if (status.equals("succeeded") && report.path("rejected").asLong() > 0) {
      ending += ", with " + Words.count(report.get("rejected").asLong(), "reject");
    }
    if (status.equals("succeeded") && report.has("overwritten")) {
      ending += ", but not all of its changes stand";
    }
    if (status.equals("succeeded") && rejectedAll(report)) {
      ending = "rejected every record";
    }
    String current = report.path("stage").asText();
    String stage =
        current.equals(AskStage.NAME) && !status.equals("running") ? null : StageNames.of(current);
    String action = report.path("action").asText();
    return "The "
        + action
        + (Set.of("send", "copy").contains(action)
            ? " to "
            : Set.of("apply", "undo", "delete").contains(action) ? " on " : " of ")
        + name
        + " "
        + ending
        + (stage == null ? "" : " (" + stage.toLowerCase(Locale.ROOT) + ")")
        + ".";
  }

  private static boolean rejectedAll(JsonNode report) {
    long rejected = report.path("rejected").asLong();
    return rejected > 0 && rejected == report.path("read").asLong() && !report.has("target");
  }

  private static String counts(JsonNode report) {
    return CommandResult.COUNTS.stream()
        .filter(key -> key.equals("read") || report.path(key).asLong() > 0)
        .map(
            key ->
                count(report, key)
                    + (key.equals("written") && report.has("added")
                        ? " (" + count(report, "added") + ", " + count(report, "changed") + ")"
                        : ""))
        .collect(Collectors.joining(", "));
  }

  private static String count(JsonNode report, String key) {
    return Words.number(report.path(key).asLong()) + " " + key;
  }

  private static String units(JsonNode report, String kind) {
    return Words.count((long) Math.ceil(report.path(kind + "_units").asDouble()), kind + " unit");
  }

  private static String value(JsonNode value) {
    if (value.isObject()) {
      return value
          .propertyStream()
          .map(entry -> entry.getKey() + ": " + value(entry.getValue()))
          .collect(Collectors.joining(", "));
    }
    if (value.isArray()) {
      return value.valueStream().map(ResultText::value).collect(Collectors.joining(", "));
    }
    return value.isIntegralNumber() ? Words.number(value.asLong()) : value.asText();
  }
}
