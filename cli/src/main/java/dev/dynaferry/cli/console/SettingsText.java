package dev.dynaferry.cli.console;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.report.Report;
import dev.dynaferry.table.SettingsReading;
import java.util.ArrayList;
import java.util.List;

/** What a report says of the settings of two tables, for people. */
final class SettingsText {
  private SettingsText() {}

  /** Completes a sentence about a table whose items equal its source's. */
  static String ofEqualItems(JsonNode report) {
    int differing = Report.DIFFERING_SETTINGS.in(report).orElse(List.of()).size();
    boolean unchecked = !Report.UNCHECKED_SETTINGS.in(report).orElse(List.of()).isEmpty();
    if (differing == 0 && !unchecked) {
      return " equals the source.";
    }
    return " has the same items as the source"
        + (differing == 0 ? "." : ", but differs in " + Words.count(differing, "setting") + ".")
        + (unchecked ? " Not all settings could be compared." : "");
  }

  static List<List<String>> rows(JsonNode report) {
    List<List<String>> rows = new ArrayList<>();
    Report.TIME_TO_LIVE
        .in(report)
        .ifPresent(
            life ->
                rows.add(
                    List.of("time to live", life.state().label() + ", for " + life.attribute())));
    for (SettingsReading.Difference each : Report.DIFFERING_SETTINGS.in(report).orElse(List.of())) {
      String setting = each.setting();
      rows.add(
          List.of(
              "differs",
              "%s: %s in the source, %s in %s"
                  .formatted(
                      setting.startsWith("index ") ? setting : setting.replace('_', ' '),
                      each.source(),
                      each.table(),
                      Report.NAME.in(report).orElse(""))));
    }
    return rows;
  }
}
