package dev.dynaferry.cli.command.setup;

import dev.dynaferry.aws.Aws;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.SystemHost;
import dev.dynaferry.cli.console.Words;
import dev.dynaferry.cli.health.Finding;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.config.deploy.Access;
import dev.dynaferry.migration.file.MigrationFolder;
import dev.dynaferry.migration.history.HistoryTable;
import dev.dynaferry.table.Connection;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Checks a folder of migrations, and the access to their history: in each target's account, or in
 * the caller's if there is no target.
 */
record MigrationChecks(Path folder, String historyTable, List<TargetConfig> targets, Aws aws) {
  private static final String NAME = "migrations";

  List<Finding> findings() {
    List<Finding> findings = new ArrayList<>(List.of(files()));
    if (targets.isEmpty()) {
      findings.add(history(NAME, Connection.OWN, historyTable));
    }
    targets.forEach(
        target -> findings.add(history(target.name(), target.connection(), target.table())));
    return findings;
  }

  private Finding files() {
    try {
      return Finding.ok(
          NAME, Words.count(MigrationFolder.read(folder, aws).size(), "file") + " can be read");
    } catch (Failure e) {
      return Finding.problem(NAME, e.getMessage());
    }
  }

  private Finding history(String name, Connection connection, String subject) {
    try {
      return Finding.ok(
          name,
          new HistoryTable(aws.open(connection, historyTable), subject, SystemHost.INSTANCE)
                  .tryAccess()
              ? "the history in table " + historyTable + " can be read and written"
              : "the first migrate will create table " + historyTable + needs());
    } catch (Failure e) {
      if (e.kind().isRetryable()) {
        throw e;
      }
      return Finding.problem(
          name,
          e.getMessage()
              + (e.kind() == Failure.Kind.DENIED
                  ? ". The history is in table " + historyTable + needs()
                  : ""));
    }
  }

  private static String needs() {
    return ", on which migrate needs " + String.join(", ", Access.HISTORY_ACTIONS);
  }
}
