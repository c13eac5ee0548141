package dev.dynaferry.cli.command.write;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Lists;
import dev.dynaferry.cli.backend.local.ThrowawayRun;
import dev.dynaferry.cli.command.Session;
import dev.dynaferry.cli.command.TransformHelp;
import dev.dynaferry.cli.command.WorkCommand;
import dev.dynaferry.config.ReadSettings;
import dev.dynaferry.config.Settings;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.config.TransformSettings;
import dev.dynaferry.config.deploy.Deployment;
import dev.dynaferry.job.send.SendJob;
import dev.dynaferry.queue.MessageQueue;
import dev.dynaferry.report.Action;
import dev.dynaferry.source.file.FileConnector;
import dev.dynaferry.source.file.InputFiles;
import dev.dynaferry.table.Table;
import dev.dynaferry.transform.Transform;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    header = "Puts files' records on a deployed target's queue, in order per key.",
    customSynopsis = "dynaferry send TARGET FILE... [options]",
    description =
        "All input is read before any is sent. Invalid records become rejects, and the others are sent. It does not wait for the Writer.",
    footer = {
      "  dynaferry send orders-in changes.jsonl",
      "  dynaferry send orders-in prices.csv --operation UPDATE"
    })
public final class SendCommand extends WorkCommand {
  @Parameters(
      index = "0",
      paramLabel = "TARGET",
      description = "The target's name. Its stack is by default " + Session.DEFAULT_STACK + ".")
  String name = "";

  @Parameters(
      index = "1..*",
      arity = "1..*",
      paramLabel = "FILE",
      description = "What `load` takes.")
  List<String> sources = new ArrayList<>();

  @Option(
      names = {"-y", "--yes"},
      description = "Agrees in advance to sending rejects again.")
  boolean yes;

  public SendCommand() {
    settings.offerOnly(
        Settings.target(),
        Lists.join(
            List.of("operation", "accept"),
            Lists.join(ReadSettings.FILE_KEYS, TransformSettings.KEYS)));
    TransformHelp.ofBringing(settings, "Sends", "record");
  }

  @Override
  public int run(Session session) {
    Deployment deployed = session.stack().target(name);
    MessageQueue queue = session.aws().queue(session.stack().queueOf(deployed));
    TargetConfig own = requireNonNull(deployed.target());
    TargetConfig target = own.withFlags(settings.givenBut(TransformSettings.KEYS));
    TransformSettings first =
        own.forWholeItems().withFlags(settings.givenFor(TransformSettings.KEYS)).transform();
    if (own.operation() != null && own.operation() != target.operation()) {
      throw Failure.badInput(
          "Cannot use --operation: %s is deployed with %s for all records", name, own.operation());
    }
    try (InputSources input = new InputSources(session)) {
      InputFiles files = input.discover(sources);
      if (files.holdsRejects() && !Transform.of(target.transform()).onlyNarrows()) {
        throw Failure.badInput(
            "Cannot send rejects to %1$s: its Writer would transform them a second time. Use `dynaferry load --target %1$s --stack %2$s`",
            name, session.stack().name());
      }
      if (!yes && files.holdsRejects()) {
        session
            .console()
            .confirm(
                "The input holds rejects. They would be applied to table "
                    + target.table()
                    + " over any newer writes to the same keys.");
      }
      Table table = session.aws().open(target.connection(), target.table());
      SendJob job =
          new SendJob(
              target,
              first,
              new FileConnector(files, session.aws()),
              table,
              session.stack().bucket(),
              queue,
              session.maskKey());
      return session.report(
          ThrowawayRun.of(
              Action.SEND,
              target.name(),
              job.stages(),
              1,
              session.console(),
              (result, store) -> result));
    }
  }
}
