package dev.dynaferry.cli.command.read;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.SystemHost;
import dev.dynaferry.cli.command.Session;
import dev.dynaferry.cli.console.CommandResult;
import dev.dynaferry.cli.console.Listing;
import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.engine.run.Tally;
import dev.dynaferry.item.PlainJson;
import dev.dynaferry.item.Value;
import dev.dynaferry.job.look.HeadJob;
import dev.dynaferry.report.Action;
import dev.dynaferry.report.Report;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    header = "Prints a table's first items, and reads no further.",
    customSynopsis = "dynaferry head TABLE [-n COUNT] [options]",
    description =
        "Prints one line of JSON for each item. A --where that fixes the partition key reads only that partition.",
    footer = {"  dynaferry head App -n 5", "  dynaferry head App --where \"PK = 'USER#7'\""})
public final class HeadCommand extends LookCommand {
  @Option(
      names = {"-n", "--limit"},
      paramLabel = "COUNT",
      description = "How many items. Default: 10.")
  int count = 10;

  @Option(
      names = "--typed",
      description = "Prints DynamoDB JSON, which tells sets from lists and binary from text.")
  boolean typed;

  public HeadCommand() {
    super("Prints");
  }

  @Override
  public int run(Session session) {
    if (count < 1) {
      throw Failure.badInput("Cannot print " + count + " items: give -n 1 or more");
    }
    DatasetConfig dataset = dataset();
    Listing items = session.console().listing(Report.ITEMS.key());
    Tally tally =
        new HeadJob(scan(dataset, session), dataset.transform(), session.scope())
            .run(
                count,
                SystemHost.INSTANCE,
                item -> {
                  String json =
                      typed ? item.toString() : PlainJson.text(new Value.MapOf(item.attributes()));
                  items.add(json, json);
                });
    ObjectNode report =
        CommandResult.done(Action.HEAD, name, tally.counts()).json().setAll(tally.details());
    session.console().tellWarnings(report);
    return session.console().endListing(new CommandResult(report, 0, null), "");
  }
}
