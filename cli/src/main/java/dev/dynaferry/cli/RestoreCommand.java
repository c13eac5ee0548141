package dev.dynaferry.cli;

import dev.dynaferry.aws.Aws;
import dev.dynaferry.base.Failure;
import dev.dynaferry.cli.workplace.Reach;
import dev.dynaferry.cli.workplace.StoredRun;
import dev.dynaferry.cli.workplace.Workplace;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.load.LoadSpec;
import dev.dynaferry.load.Restoring;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    header = "Puts back what a run's backup holds.",
    customSynopsis = "dynaferry restore RUN [options]",
    description =
        "Makes the very table that the run dropped or truncated hold its old items again. This is a load of its own: it asks first, and backs up what it replaces.",
    footer = {
      "  dynaferry restore 20260301T120000000Z-1f0c9a7e",
      "  dynaferry restore 20260301T120000000Z-1f0c9a7e --missing-only"
    })
final class RestoreCommand extends WorkCommand {
  @Parameters(paramLabel = "RUN", description = "The run that made the backup. `runs` lists them.")
  String id = "";

  @Option(
      names = "--missing-only",
      description = "Only adds the items that the table lacks, and so keeps newer writes.")
  boolean missingOnly;

  @Mixin WriteOptions options = new WriteOptions();

  @Override
  int run(Session session) {
    StoredRun named = session.workplace().find(id);
    StoredRun load =
        named
            .loadIn(session.workplace().root())
            .orElseThrow(
                () ->
                    Failure.badInput(
                        "Cannot restore run "
                            + id
                            + ": it is an export, and made no backup. To put its snapshot in a table, use `dynaferry load`"));
    Workplace workplace = session.workplace().returningTo(load);
    Aws aws = workplace.reach().aws();
    LoadSpec spec = Restoring.plan(load.run(), load.store(), missingOnly, aws, aws);
    if (session.isDeployed()) {
      session.stack().checkAllowed(spec.target());
    }
    if (!options.yes && !options.dryRun) {
      session.console().confirm(question(spec.target(), workplace.reach(), session));
    }
    return session.report(options.run(spec, workplace));
  }

  private String question(TargetConfig target, Reach reach, Session session) {
    String backup = "the backup of run " + id;
    return Consent.describe(target, reach, session)
        .map(
            table ->
                switch (target.tableHandling()) {
                  case TRUNCATE_EXISTING ->
                      "This will replace all items of "
                          + table
                          + ", with "
                          + backup
                          + ". They are backed up first.";
                  case DROP_AND_CREATE ->
                      "This will drop "
                          + table
                          + ", and create it from "
                          + backup
                          + ". Its items are backed up first.";
                  default ->
                      "This will add what is missing from " + table + ", out of " + backup + ".";
                })
        .orElseGet(
            () ->
                "This will create "
                    + reach.placeOf(target.connection(), target.table())
                    + " from "
                    + backup
                    + ".");
  }
}
