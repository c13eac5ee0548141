package dev.dynaferry.cli.command.setup;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Json;
import dev.dynaferry.cli.backend.stack.StackClient;
import dev.dynaferry.cli.command.AwsCommand;
import dev.dynaferry.cli.command.Session;
import dev.dynaferry.cli.console.Console;
import dev.dynaferry.cli.console.Words;
import dev.dynaferry.cli.health.Finding;
import dev.dynaferry.config.Config;
import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.config.deploy.Deployment;
import dev.dynaferry.migration.file.MigrationFolder;
import dev.dynaferry.migration.history.HistoryTable;
import dev.dynaferry.report.RunStatus;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    header = "Checks a config, the access to its tables, and the account's limits.",
    customSynopsis = "dynaferry check [options]",
    description =
        "Changes nothing, and reads one item of each dataset's table. Exits 2 if it finds a problem, and 0 if there are only warnings.",
    footer = {"  dynaferry check", "  dynaferry check --config staging.yaml --profile staging"})
public final class CheckCommand extends AwsCommand {
  @Option(
      names = "--config",
      paramLabel = "FILE",
      description = "The config to check. Default: " + Session.DEFAULT_CONFIG + ".")
  @Nullable String config;

  @Option(
      names = "--stack",
      paramLabel = "NAME",
      description =
          "Checks what this stack is deployed with, in place of a config, and all that `status --stack` shows, such as a dataset whose last run has failed.")
  @Nullable String stackName;

  @Option(
      names = "--dir",
      paramLabel = "DIR",
      description =
          "A folder of migrations to check, with the access to their history. Default: "
              + MigrationFolder.DEFAULT_NAME
              + ", if it exists.")
  @Nullable String dir;

  @Option(
      names = "--history-table",
      paramLabel = "TABLE",
      description =
          "The table that records migrations. Default: " + HistoryTable.DEFAULT_NAME + ".")
  String historyTable = HistoryTable.DEFAULT_NAME;

  @Override
  public Session session(Console console) {
    return session(console, null, stackName);
  }

  @Override
  public int run(Session session) {
    Path folder = session.shell().resolve(requireNonNullElse(dir, MigrationFolder.DEFAULT_NAME));
    boolean migrates = dir != null || Files.isDirectory(folder);
    if (migrates
        && config == null
        && stackName == null
        && !Files.exists(session.shell().resolve(Session.DEFAULT_CONFIG))) {
      return show(
          new MigrationChecks(folder, historyTable, List.of(), session.aws()).findings(), session);
    }
    List<DatasetConfig> datasets = new ArrayList<>();
    List<TargetConfig> targets = new ArrayList<>();
    List<Finding> ofStack = List.of();
    if (stackName == null) {
      Config read = Config.readDeployable(session.configFile(config));
      datasets.addAll(read.datasets());
      targets.addAll(read.targets());
    } else if (config != null) {
      throw Failure.badInput("Cannot use --config with --stack: check one or the other");
    } else {
      StackClient stack = session.stack();
      ofStack = session.health().findings();
      for (Deployment deployment : stack.deployments()) {
        if (deployment.dataset() != null) {
          datasets.add(deployment.dataset());
        } else {
          targets.add(requireNonNull(deployment.target()));
        }
      }
    }
    List<Finding> findings =
        new ArrayList<>(
            List.of(
                Finding.ok(
                    "config",
                    Words.count(datasets.size(), "dataset")
                        + " and "
                        + Words.count(targets.size(), "target"))));
    findings.addAll(ofStack);
    try {
      findings.addAll(new TableChecks(datasets, targets, session.aws()).findings());
      findings.addAll(new CapacityChecks(datasets, targets, session.aws()).findings());
    } catch (Failure e) {
      if (stackName == null) {
        throw e;
      }
      findings.add(Finding.problem("tables", e.getMessage())); // The stack's findings still stand.
    }
    if (migrates) {
      findings.addAll(new MigrationChecks(folder, historyTable, targets, session.aws()).findings());
    }
    findings.addAll(new LimitChecks(datasets, targets).findings(session.aws()));
    return show(findings, session);
  }

  private static int show(List<Finding> findings, Session session) {
    long problems =
        findings.stream().filter(finding -> finding.level() == Finding.Level.PROBLEM).count();
    ObjectNode json =
        Json.object()
            .put("status", (problems == 0 ? RunStatus.SUCCEEDED : RunStatus.FAILED).label());
    session
        .console()
        .result(json.set("findings", Json.tree(findings)), Finding.inColumns(findings));
    if (problems > 0) {
      session.console().tell("Found " + Words.count(problems, "problem") + ".");
    }
    return problems == 0 ? 0 : 2;
  }
}
