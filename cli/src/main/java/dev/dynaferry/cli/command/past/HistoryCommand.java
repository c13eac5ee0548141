package dev.dynaferry.cli.command.past;

import dev.dynaferry.base.Lists;
import dev.dynaferry.cli.backend.local.ThrowawayRun;
import dev.dynaferry.cli.command.AwsCommand;
import dev.dynaferry.cli.command.Session;
import dev.dynaferry.cli.command.SettingFlags;
import dev.dynaferry.cli.console.CommandResult;
import dev.dynaferry.cli.console.Console;
import dev.dynaferry.cli.console.Listing;
import dev.dynaferry.cli.console.PlanText;
import dev.dynaferry.cli.console.Words;
import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.config.Settings;
import dev.dynaferry.job.look.HistoryJob;
import dev.dynaferry.plan.LineSample;
import dev.dynaferry.report.Action;
import dev.dynaferry.report.Report;
import dev.dynaferry.report.WindowCounts;
import dev.dynaferry.source.past.NativeExports;
import dev.dynaferry.source.past.PastChange;
import dev.dynaferry.source.past.PastChanges;
import dev.dynaferry.table.Table;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    header = "Prints a table's changes in a window of time, with their old and new values.",
    customSynopsis = "dynaferry history TABLE --from TIME [--to TIME] [options]",
    description =
        "Reads the table's stream or, where that does not cover the window, DynamoDB's incremental exports. Long values are shortened, but not with --json. `rewind` takes the same changes back.",
    footer = {
      "  dynaferry history Orders --from 14:00 --to 14:20 --where \"new.total = 0 AND old.total <> 0\"",
      "  dynaferry history Orders --from 2h --where \"id = 'o-17'\""
    })
public final class HistoryCommand extends AwsCommand {
  @Parameters(paramLabel = "TABLE", description = "The table's name.")
  String name = "";

  @Option(
      names = "--work-dir",
      paramLabel = "DIR",
      order = 91,
      description = "A work folder in S3, as the default of --export-to.")
  @Nullable String workDir;

  @Mixin WindowOptions window = new WindowOptions();

  public HistoryCommand() {
    settings.offerOnly(
        Settings.dataset(), Lists.join(SettingFlags.TABLE_ACCESS, WindowOptions.CHOOSING));
    WindowOptions.describeChoosing(settings);
  }

  @Override
  public Session session(Console console) {
    return session(console, workDir, null);
  }

  @Override
  public int run(Session session) {
    DatasetConfig dataset = DatasetConfig.fromFlags(settings.standalone("--table", name));
    Table table = session.aws().open(dataset.connection(), name);
    PastChanges changes =
        new PastChanges(
            table, session.aws(), window.window(table, true, session), dataset.transform());
    Console console = session.console();
    Listing listing = console.listing(Report.HISTORY.key());
    CommandResult result =
        ThrowawayRun.of(
            Action.HISTORY,
            dataset.name(),
            new HistoryJob(changes, change -> listing.add(json(change), text(change))).stages(),
            dataset.workers().concurrency(),
            console,
            (read, store) -> read);
    if (result.hasFailed()) {
      result.get(Report.NATIVE_EXPORT).ifPresent(folder -> tidy(folder, result, session));
    }
    console.tellWarnings(result.json());
    result.get(Report.WINDOW_CHANGES).ifPresent(counts -> console.tell(summary(counts, result)));
    return console.endListing(result, "");
  }

  /** Nothing can resume it, and no prune will know of it. */
  private static void tidy(String folder, CommandResult failed, Session session) {
    if (failed.get(Report.STAGE).filter(NativeExports::isWrittenIn).isPresent()) {
      session
          .console()
          .tell(
              "DynamoDB may still be writing the table's items to "
                  + folder
                  + ". Delete that folder once it is done.");
    } else {
      session.aws().open(folder).deleteFolder("");
    }
  }

  private static String json(PastChange change) {
    return "{\"time\":\"%s\",\"kind\":\"%s\",%s\"key\":%s,\"old\":%s,\"new\":%s}"
        .formatted(
            change.time(),
            change.asLine().kind().label(),
            change.expired() ? "\"expired\":true," : "",
            change.key(),
            change.before(),
            change.after());
  }

  private static String text(PastChange change) {
    return change.time()
        + "  "
        + PlanText.line(LineSample.of(change.asLine()))
        + (change.expired() ? "  (by time to live)" : "");
  }

  private static String summary(WindowCounts counts, CommandResult result) {
    return "%s of %s in the window. %s"
        .formatted(
            Words.number(counts.chosen() + counts.expired()),
            Words.count(counts.found(), "change"),
            result.get(Report.NOTE).orElse(""))
        .strip();
  }
}
