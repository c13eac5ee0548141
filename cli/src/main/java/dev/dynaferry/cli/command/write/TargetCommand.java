package dev.dynaferry.cli.command.write;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.base.Amount;
import dev.dynaferry.base.Failure;
import dev.dynaferry.cli.command.Session;
import dev.dynaferry.cli.command.SettingFlags;
import dev.dynaferry.cli.command.WorkCommand;
import dev.dynaferry.config.Config;
import dev.dynaferry.config.Settings;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.config.deploy.Deployment;
import dev.dynaferry.job.load.LoadIntent;
import dev.dynaferry.job.load.LoadSpec;
import dev.dynaferry.source.file.InputFiles;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A command whose run is a load: it has a target, from flags, a config or a stack. */
abstract class TargetCommand extends WorkCommand {
  private static final String READ_UNITS = "--max-read-units";
  private static final List<String> FIXED_BY_DEPLOYMENT =
      List.of(
          "--name", SettingFlags.CONCURRENCY, "--aws-region", "--aws-role-arn", "--external-id");

  @Option(
      names = "--target",
      paramLabel = "NAME",
      order = 10,
      description =
          "Takes the table, and the defaults of other options, from this target of the config or of the stack.")
  @Nullable String targetName;

  @Option(
      names = "--config",
      paramLabel = "FILE",
      order = 11,
      description = "The config that has --target. Default: " + Session.DEFAULT_CONFIG + ".")
  @Nullable String config;

  /** Offers the dataset setting {@code --max-read-units}, which limits a load's scans. */
  void offerReadBudget() {
    settings.offerOnly(Settings.dataset(), List.of("max_read_units"));
  }

  /** The target that the arguments describe. */
  TargetConfig target(Session session, @Nullable String table) {
    return target(session, table, List.of());
  }

  /** The same, without the flags for some keys. */
  TargetConfig target(Session session, @Nullable String table, List<String> leftOut) {
    if (table == null && targetName == null) {
      throw Failure.badInput(
          "Cannot tell which table is meant: name it, or take it from a config with --target. See --help");
    }
    if (config != null && (targetName == null || session.isDeployed())) {
      throw Failure.badInput(
          session.isDeployed()
              ? "Cannot use --config with --stack: the stack's own settings apply"
              : "Cannot use --config without --target: name the target whose settings apply");
    }
    boolean standalone = targetName == null && !session.isDeployed();
    Map<String, List<String>> flags =
        standalone ? settings.standalone("--table", requireNonNull(table)) : settings.given();
    flags.remove(READ_UNITS);
    flags.keySet().removeAll(settings.givenFor(leftOut).keySet());
    if (table != null) {
      flags.put("--table", List.of(table));
    }
    if (session.isDeployed()) {
      Deployment deployed =
          targetName != null
              ? session.stack().target(targetName)
              : session.stack().targetOfTable(requireNonNull(table));
      refuseFlagsFixedByDeployment();
      TargetConfig target = requireNonNull(deployed.target()).withFlags(flags);
      session.stack().checkAllowed(target);
      return target;
    }
    return targetName == null
        ? TargetConfig.fromFlags(flags)
        : Config.read(session.configFile(config)).target(targetName, flags);
  }

  private void refuseFlagsFixedByDeployment() {
    for (String flag : FIXED_BY_DEPLOYMENT) {
      if (settings.has(flag)) {
        throw Failure.badInput(
            "Cannot use %s with --stack: the deployment fixes it. Change the config and "
                + "deploy, or leave out --stack",
            flag);
      }
    }
  }

  Amount readBudget() {
    Map<String, List<String>> flags = settings.given();
    flags.keySet().retainAll(List.of(READ_UNITS));
    return Settings.maxReadUnits(flags);
  }

  /** Runs a load. Agreeing to its plan lifts a config's {@code max_deletes}, but not the flag's. */
  int write(Session session, LoadSpec spec, WriteOptions options) {
    TargetConfig target = spec.target();
    if (options.writes()) {
      session.backend().requireNoUnfinishedRun(target, null);
    }
    Amount limit = Amount.deleteLimits(target.maxDeletes()).get(0);
    boolean binding = settings.has("--max-deletes");
    // Only a load or a copy may go ahead unasked, and not of rejects, which may be out of date.
    boolean asks =
        !spec.input().content().takesLoadSettings()
            || spec.input().inputFiles().filter(InputFiles::holdsRejects).isPresent();
    boolean asksAnyway = asks || target.tableHandling().replacesItems();
    return options.run(
        spec.withMaxReadUnits(readBudget()),
        new LoadIntent.Write(
            binding ? List.of(limit) : List.of(),
            asks ? LoadIntent.Asks.ALWAYS : LoadIntent.Asks.IF_DESTRUCTIVE,
            binding || asksAnyway ? null : limit),
        session.backend(),
        session);
  }
}
