package dev.dynaferry.cli.command.read;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.base.Failure;
import dev.dynaferry.cli.backend.stack.DeployedFollowers;
import dev.dynaferry.cli.command.Confirmation;
import dev.dynaferry.cli.command.NotDeployedOption;
import dev.dynaferry.cli.command.Session;
import dev.dynaferry.cli.command.SettingFlags;
import dev.dynaferry.cli.command.WorkCommand;
import dev.dynaferry.cli.console.CommandResult;
import dev.dynaferry.config.Config;
import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.config.Settings;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.config.deploy.Deployment;
import dev.dynaferry.job.export.ExportSpec;
import dev.dynaferry.source.table.SourceTables;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    header = "Runs a dataset of the config now.",
    customSynopsis = "dynaferry run DATASET [options]",
    description =
        "Publishes a snapshot and, with send_to, brings the target up to date. It asks first if that target drops or truncates.",
    footer = {
      "  dynaferry run orders --to snapshots",
      "  dynaferry run orders --stack Dynaferry --full"
    })
public final class RunCommand extends WorkCommand {
  @Parameters(paramLabel = "DATASET", description = "The dataset's name.")
  String name = "";

  @Option(
      names = "--config",
      paramLabel = "FILE",
      description = "The config to read. Default: " + Session.DEFAULT_CONFIG + ".")
  @Nullable String config;

  @Option(
      names = "--to",
      paramLabel = "DEST",
      description = "As for `export`. Default: the work folder.")
  @Nullable String to;

  @Option(
      names = "--full",
      description = "Sends every item to the target, and not only the changes.")
  boolean full;

  @Mixin NotDeployedOption notDeployed = new NotDeployedOption();

  @Option(
      names = "--dry-run",
      description = "Estimates what would be read, and the cost. Writes nothing.")
  boolean dryRun;

  @Option(
      names = {"-y", "--yes"},
      description = "Goes ahead without asking, and lifts the config's max_deletes.")
  boolean yes;

  public RunCommand() {
    settings.offerAllBut(Settings.dataset(), "name", "follow");
    ExportCommand.describeExporting(settings);
    settings.describe("--table", "A table to read in place of the dataset's.");
    settings.describe(
        "--tables",
        "Several tables to read: names, or globs with * and ?. Each gets its own snapshots, and one failing does not stop the rest.");
    settings.describe(
        "--max-deletes",
        "The most items that it may remove from the target, even with --yes: a number, or a share such as 10%.");
    settings.describeDefault(SettingFlags.CONCURRENCY, "the dataset's");
  }

  @Override
  public int run(Session session) {
    if (yes) {
      session.console().agreeInAdvance();
    }
    boolean unfollowed = notDeployed.isGiven(session);
    return session.report(
        session.isDeployed() ? runDeployed(session) : runHere(session, unfollowed));
  }

  private CommandResult runDeployed(Session session) {
    if (config != null || to != null || !settings.given().isEmpty()) {
      throw Failure.badInput(
          "Cannot use --config, --to or settings with --stack: the dataset runs as it is deployed. Change the config and deploy, or leave out --stack");
    }
    Deployment deployed = session.stack().dataset(name);
    return snapshots(
        requireNonNull(deployed.dataset()),
        deployed.target(),
        session.backend().root().locate(""),
        session);
  }

  private CommandResult runHere(Session session, boolean unfollowed) {
    Config all = Config.read(session.configFile(config));
    Map<String, List<String>> flags = settings.given();
    DatasetConfig dataset = all.dataset(name, flags);
    Destination destination =
        to == null
            ? new Destination(session.backend().root().locate(""), null, null)
            : TableExporter.destination(to, settings, session);
    if (destination.format() == null) {
      TargetConfig target = dataset.sendTo() == null ? null : all.target(dataset.sendTo());
      if (!dryRun && !unfollowed) {
        new DeployedFollowers(session.aws()).requireNone(dataset, target);
      }
      return snapshots(dataset, target, destination.root(), session);
    }
    if (dataset.table() == null || dataset.sendTo() != null) {
      throw Failure.badInput(
          "Cannot run %s into one file: tables and send_to need snapshots. Give --to a folder",
          name);
    }
    flags.put("--format", List.of(destination.format().label()));
    flags.put("--iceberg", List.of("false"));
    return new TableExporter(session, dryRun, null)
        .export(all.dataset(name, flags), dataset.table(), destination);
  }

  private CommandResult snapshots(
      DatasetConfig dataset, @Nullable TargetConfig target, String root, Session session) {
    if (full && target == null) {
      throw Failure.badInput(
          "Cannot use --full: " + name + " has no send_to, and a snapshot always holds every item");
    }
    if (target != null && !dryRun) {
      session.backend().requireNoUnfinishedRun(target, null);
    }
    boolean agreed =
        yes
            || (target != null
                && !target.hasQueue()
                && !dryRun
                && Confirmation.toReplace(target, session));
    boolean confirmed = agreed && !settings.has("--max-deletes");
    Function<String, CommandResult> export =
        table ->
            new TableExporter(session, dryRun, null)
                .export(new ExportSpec(dataset, table, root, null, target, full, confirmed));
    return dataset.table() != null
        ? export.apply(dataset.table())
        : TableExporter.each(SourceTables.of(dataset, session.aws()), export);
  }
}
