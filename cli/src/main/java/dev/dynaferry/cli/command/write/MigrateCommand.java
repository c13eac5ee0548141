package dev.dynaferry.cli.command.write;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Lists;
import dev.dynaferry.cli.command.Session;
import dev.dynaferry.cli.command.SettingFlags;
import dev.dynaferry.config.Settings;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.item.InvalidRecord;
import dev.dynaferry.migration.Migrator;
import dev.dynaferry.migration.Wishes;
import dev.dynaferry.migration.file.Migration;
import dev.dynaferry.migration.file.MigrationFolder;
import dev.dynaferry.migration.history.HistoryTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    header = "Applies a folder of numbered changes to a table, each once.",
    customSynopsis = "dynaferry migrate (TABLE | --target NAME) [options]",
    description =
        "Applies the pending files in order. Each step is an ordinary run: it shows its plan, asks, and can be undone. What has been applied is recorded in DynamoDB, beside the table.",
    footer = {
      "  dynaferry migrate App --dry-run",
      "  dynaferry migrate App --yes",
      "  dynaferry migrate App --status",
      "  dynaferry migrate App --undo"
    })
public final class MigrateCommand extends TargetCommand {
  private static final Set<String> OWN_REASONS = Set.of(Wishes.REJECTS, Wishes.LOST_RUN);

  @Parameters(arity = "0..1", paramLabel = "TABLE", description = "The table to migrate.")
  @Nullable String table;

  @Option(
      names = "--dir",
      paramLabel = "DIR",
      description = "The folder of migrations. Default: migrations.")
  String dir = MigrationFolder.DEFAULT_NAME;

  @Option(names = "--to", paramLabel = "NUMBER", description = "Stops after this migration.")
  @Nullable String to;

  @Option(
      names = "--status",
      description = "Lists each migration's state. Exits 3 unless all are applied.")
  boolean status;

  @Option(names = "--undo", description = "Undoes the last migration, which is then pending again.")
  boolean undo;

  @Option(
      names = "--baseline",
      paramLabel = "NUMBER",
      description =
          "Records the migrations up to this one as applied, without running them; 0 for none. A table that has items needs this first.")
  @Nullable String baseline;

  @Option(
      names = "--dry-run",
      description = "Plans the pending steps against the table as it is, and changes nothing.")
  boolean dryRun;

  @Option(
      names = "--summary",
      paramLabel = "FILE",
      description =
          "With --dry-run, also writes the counts as Markdown, with no keys or values, for a pull request.")
  @Nullable String summary;

  @Option(
      names = "--canary",
      paramLabel = "N",
      description =
          "Pauses the first step that changes more than N items, after N of them. The next migrate does the rest.")
  @Nullable Long canary;

  @Option(
      names = {"-y", "--yes"},
      description = "Goes ahead without asking.")
  boolean yes;

  @Option(
      names = "--accept",
      paramLabel = "REASON",
      description =
          "Lifts one stop. rejects goes on past a step's rejects, and lost-run gives up on a step that cannot be finished.")
  List<String> accept = new ArrayList<>();

  @Option(
      names = "--history-table",
      paramLabel = "TABLE",
      description =
          "The table that records migrations. Default: "
              + HistoryTable.DEFAULT_NAME
              + ", which is created on first use.")
  String historyTable = HistoryTable.DEFAULT_NAME;

  public MigrateCommand() {
    settings.offerOnly(
        Settings.target(),
        Lists.join(
            SettingFlags.TABLE_ACCESS,
            List.of("concurrency", "max_write_units", "hold_on_alarm", "lock_attribute")));
    offerReadBudget();
  }

  @Override
  public int run(Session session) {
    checkFlags();
    List<Migration> files =
        undo ? List.of() : MigrationFolder.read(session.shell().resolve(dir), session.aws());
    long upTo = to == null ? Long.MAX_VALUE : numberOf("--to", to, files);
    Long baselineAt = baseline == null ? null : numberOf("--baseline", baseline, files);
    Wishes wishes =
        new Wishes(
            !yes,
            canary,
            accept.stream().filter(OWN_REASONS::contains).collect(Collectors.toSet()),
            settings.pacing());
    TargetConfig target =
        target(session, table)
            .forWholeItems()
            .withFlags(
                Map.of(
                    "--accept",
                    accept.stream().filter(reason -> !OWN_REASONS.contains(reason)).toList()));
    if (yes) {
      session.console().agreeInAdvance();
    }
    BackendSteps steps = new BackendSteps(session, session.backend(), target);
    Migrator migrator = steps.migrator(historyTable);
    MigrationReport report = new MigrationReport(session, steps);
    if (status) {
      return report.status(migrator.status(files));
    }
    if (dryRun) {
      migrator.preview(files, upTo, wishes, report::add);
      return report.previews(target.table(), summary);
    }
    return report.ending(
        () ->
            undo
                ? migrator.undo(wishes)
                : baselineAt != null
                    ? migrator.baseline(files, baselineAt, wishes)
                    : migrator.apply(files, upTo, wishes));
  }

  private void checkFlags() {
    boolean applies = !status && !undo && baseline == null;
    if (Stream.of(status, undo, baseline != null, dryRun).filter(given -> given).count() > 1) {
      throw Failure.badInput(
          "Cannot do two things at once: give one of --status, --dry-run, --undo and --baseline");
    }
    if (to != null && !applies) {
      throw Failure.badInput("Cannot use --to with --status, --undo or --baseline");
    }
    if (canary != null && (!applies || dryRun || canary < 1)) {
      throw Failure.badInput(
          "Cannot use --canary: it takes a number above 0, and is only for applying migrations");
    }
    if (summary != null && !dryRun) {
      throw Failure.badInput("Cannot use --summary without --dry-run");
    }
  }

  private static long numberOf(String flag, String text, List<Migration> files) {
    long number = text.matches("\\d{1,18}") ? Long.parseLong(text) : -1;
    if (number != 0 && files.stream().noneMatch(file -> file.number() == number)) {
      throw Failure.badInput(
          "Cannot use %s %s: the folder has no migration of that number",
          flag, InvalidRecord.quote(text));
    }
    return number;
  }
}
