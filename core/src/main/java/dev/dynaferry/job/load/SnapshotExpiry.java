package dev.dynaferry.job.load;

import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.engine.run.Tally;
import dev.dynaferry.format.Provenance;
import dev.dynaferry.report.Report;
import dev.dynaferry.report.TimeToLiveFate;
import dev.dynaferry.source.file.InputFiles;
import dev.dynaferry.source.file.common.SnapshotOrigin;
import dev.dynaferry.table.AwsCliCommands;
import dev.dynaferry.table.Table;
import dev.dynaferry.table.TableState;
import dev.dynaferry.transform.Transform;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What to tell of time to live when a snapshot fills a new table that has none. A load never turns
 * it on, because an old snapshot's items could expire as soon as they are back.
 */
record SnapshotExpiry(InputFiles input, TargetConfig target, Table table) {

  /**
   * The part of the report.
   *
   * @param replaces whether the table takes the place and the settings of an older one
   * @param created the table; null in a dry run
   */
  Tally report(boolean replaces, @Nullable TableState created) {
    List<SnapshotOrigin> origins = input.origins();
    String off =
        (created == null ? "would be off in " : "is off in ")
            + target.table()
            + ", so nothing there expires.";
    Optional<String> attribute =
        origins.stream()
            .flatMap(origin -> Stream.ofNullable(origin.timeToLive()))
            .map(Provenance.TimeToLive::attribute)
            .flatMap(Stream::ofNullable)
            .findFirst()
            .map(Transform.of(target.transform())::renamed);
    if (attribute.isPresent()) {
      String name = attribute.get();
      return warning(
              "The snapshot's table had a time to live on " + name + ". It " + off,
              " To turn it on, which deletes the items that have expired since: ",
              name,
              created)
          .with(Report.TIME_TO_LIVE, new TimeToLiveFate(name, TimeToLiveFate.State.LEFT_OFF));
    }
    // DynamoDB's own exports have no origin, and do not tell either.
    boolean untold =
        origins.isEmpty()
            ? input.oneTable()
            : origins.stream().anyMatch(origin -> origin.timeToLive() == null);
    return untold && !replaces
        ? warning(
            "The snapshot does not tell whether its table had a time to live. It " + off,
            " To turn it on, put the attribute into: ",
            "ATTRIBUTE",
            created)
        : Tally.NONE;
  }

  private Tally warning(
      String finding, String advice, String attribute, @Nullable TableState created) {
    return Tally.NONE.with(
        Report.WARNINGS,
        List.of(
            created == null
                ? finding
                : finding
                    + advice
                    + AwsCliCommands.of(table, created).switchTimeToLive(attribute, true)));
  }
}
