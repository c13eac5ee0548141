package dev.dynaferry.cli.command.read;

import dev.dynaferry.cli.backend.local.ThrowawayRun;
import dev.dynaferry.cli.command.Session;
import dev.dynaferry.cli.console.CommandResult;
import dev.dynaferry.cli.console.Listing;
import dev.dynaferry.cli.cost.Forecast;
import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.item.PlainJson;
import dev.dynaferry.item.Value;
import dev.dynaferry.job.WorkAhead;
import dev.dynaferry.job.look.CountJob;
import dev.dynaferry.job.look.Grouping;
import dev.dynaferry.report.Action;
import dev.dynaferry.report.Report;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    header = "Counts a table's items exactly, in all or by group.",
    customSynopsis = "dynaferry count TABLE [--by VALUE,...] [options]",
    description =
        "Reads the whole table, unless --where fixes the partition key. With --by, prints each group's count and values, separated by tabs, the largest first.",
    footer = {
      "  dynaferry count App --where \"GSI2PK IS MISSING\"",
      "  dynaferry count App --by \"entity, attribute_type(total)\""
    })
public final class CountCommand extends LookCommand {
  @Option(
      names = "--by",
      paramLabel = "VALUE,...",
      description = "The attributes, paths or expressions whose values make a group.")
  List<String> by = new ArrayList<>();

  public CountCommand() {
    super("Counts", "concurrency", "hold_on_alarm");
  }

  @Override
  public int run(Session session) {
    DatasetConfig dataset = dataset();
    List<Grouping> groupings = Grouping.parse(by);
    List<String> names = groupings.stream().map(Grouping::text).toList();
    dataset.alarms().raised(session.aws());
    Forecast.tell(new WorkAhead(List.of(scan(dataset, session)), null), session.console());
    Listing groups = session.console().listing(Report.GROUPS.key());
    CountJob job =
        new CountJob(
            scan(dataset, session),
            dataset.transform(),
            groupings,
            session.maskKey(),
            (group, count) -> {
              if (!names.isEmpty()) {
                groups.add(
                    "{\"count\":"
                        + count
                        + ",\"by\":"
                        + PlainJson.text(new Value.MapOf(group.attributes()))
                        + "}",
                    count
                        + names.stream()
                            .map(group::get)
                            .map(
                                value ->
                                    "\t" + (value == null ? "(absent)" : PlainJson.text(value)))
                            .collect(Collectors.joining()));
              }
            });
    CommandResult result =
        ThrowawayRun.of(
            Action.COUNT,
            dataset.name(),
            job.stages().heldBy(List.of(dataset.alarms()), session.aws()),
            dataset.workers().concurrency(),
            session.console(),
            (counted, store) -> counted);
    long total = result.get(Report.READ).orElse(0L) - result.get(Report.FILTERED).orElse(0L);
    session.console().tellWarnings(result.json());
    return session
        .console()
        .endListing(
            result.hasFailed() ? result : result.with(Report.COUNT, total),
            names.isEmpty() && !result.hasFailed() ? Long.toString(total) : "");
  }
}
