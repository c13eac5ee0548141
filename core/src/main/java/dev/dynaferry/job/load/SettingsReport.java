package dev.dynaferry.job.load;

import dev.dynaferry.base.Lists;
import dev.dynaferry.engine.Step;
import dev.dynaferry.report.Report;
import dev.dynaferry.report.TimeToLiveFate;
import dev.dynaferry.table.SettingsReading;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a copy or a diff has to say of its two tables' settings.
 *
 * @param timeToLive what became of the source's, where the table is new
 * @param unchecked the settings that could not be read on one side
 */
record SettingsReport(
    @Nullable TimeToLiveFate timeToLive,
    List<SettingsReading.Difference> differing,
    List<String> unchecked,
    List<String> warnings) {
  static SettingsReport comparing(SettingsReading source, SettingsReading table) {
    return new SettingsReport(
        null,
        source.differencesOf(table),
        Lists.join(source.unread(), table.unread()).stream().distinct().toList(),
        Lists.join(source.warnings(), table.warnings()));
  }

  SettingsReport withTimeToLive(String attribute, TimeToLiveFate.State state) {
    return new SettingsReport(new TimeToLiveFate(attribute, state), differing, unchecked, warnings);
  }

  SettingsReport withWarnings(List<String> more) {
    return new SettingsReport(timeToLive, differing, unchecked, Lists.join(warnings, more));
  }

  void addTo(Step step) {
    if (timeToLive != null) {
      step.report(Report.TIME_TO_LIVE, timeToLive);
    }
    step.report(Report.DIFFERING_SETTINGS, differing);
    step.report(Report.UNCHECKED_SETTINGS, unchecked);
    step.warn(warnings);
  }
}
