package dev.dynaferry.cli.command.write;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Lists;
import dev.dynaferry.cli.backend.local.ThrowawayRun;
import dev.dynaferry.cli.command.Session;
import dev.dynaferry.cli.command.SettingFlags;
import dev.dynaferry.cli.console.CommandResult;
import dev.dynaferry.config.Settings;
import dev.dynaferry.config.TableHandling;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.engine.StageList;
import dev.dynaferry.job.load.DiffJob;
import dev.dynaferry.job.load.LoadIntent;
import dev.dynaferry.job.load.LoadSpec;
import dev.dynaferry.job.load.input.TableInput;
import dev.dynaferry.report.Action;
import dev.dynaferry.report.Report;
import dev.dynaferry.source.file.InputFiles;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    header = "Shows the differences between two tables, two sets of files, or one of each.",
    customSynopsis =
        "dynaferry diff SOURCE... (--table TABLE | --target NAME | --with OTHER) [options]",
    description =
        "Counts the keys that only one side has and those whose items differ, and shows the first. Its plan makes the table equal the source. Of two tables, it reads each differing key again, and lists the settings that differ. Changes nothing. Exits 0 if the items are equal, and 3 if not.",
    footer = {
      "  dynaferry diff snapshots/Orders --table Orders --plan repair.jsonl",
      "  dynaferry diff dynamodb:Orders --source-region us-east-2 --table OrdersReplica",
      "  dynaferry diff today.csv --with yesterday.csv --partition-key sku:S"
    })
public final class DiffCommand extends TargetCommand {
  static final String TABLE_PREFIX = "dynamodb:";
  private static final List<String> WRITING_KEYS =
      List.of(
          "operation",
          "indexes",
          "read_capacity",
          "write_capacity",
          "match_columns",
          "max_write_units");

  /** Stands for the table in the settings of a comparison that has none. */
  private static final String NO_TABLE = "other";

  @Parameters(
      paramLabel = "SOURCE",
      arity = "1..*",
      description = "What `load` takes, or dynamodb:NAME for a table.")
  List<String> sources = new ArrayList<>();

  @Option(names = "--table", paramLabel = "TABLE", description = "The table to compare with.")
  @Nullable String table;

  @Option(
      names = "--with",
      paramLabel = "OTHER",
      description = "Another source to compare with, in place of a table.")
  @Nullable String other;

  @Mixin PlanOption plan = new PlanOption();
  @Mixin LookupOption lookups = new LookupOption();
  @Mixin SourceOptions source = new SourceOptions();

  public DiffCommand() {
    settings.offerOnly(
        Settings.target(),
        Lists.join(
            SettingFlags.TABLE_ACCESS,
            List.of(
                "concurrency",
                "partition_key",
                "sort_key",
                "columns",
                "rename",
                "where",
                "set",
                "remove",
                "only_columns",
                "encoding",
                "decimal_separator",
                "quoting",
                "sheet",
                "header",
                "missing",
                "max_rejects",
                "hold_on_alarm",
                "accept")));
    offerReadBudget();
    settings.describe(
        "--where", "Compares only the keys of which this is true on either side: status = 'PAID'.");
    settings.describe(
        "--set",
        "A new value for an attribute of the source, before it is compared: \"total = price * count\".");
    settings.describe("--remove", "Attributes or paths to leave out of the comparison: updatedAt.");
    settings.describe("--only-columns", "The attributes or paths to compare. Default: all.");
    settings.describe(
        "--max-rejects",
        "How many invalid records to tolerate in the source, as rejects. Default: 0.");
  }

  @Override
  public int run(Session session) {
    if (other != null && (table != null || targetName != null)) {
      throw Failure.badInput(
          "Cannot compare with two things at once: give --with, --table or --target");
    }
    try (InputSources input = new InputSources(session)) {
      if (other != null && !other.startsWith(TABLE_PREFIX)) {
        return session.report(compareWithFiles(other, input, session));
      }
      LoadSpec spec =
          spec(other == null ? table : other.substring(TABLE_PREFIX.length()), input, session);
      return session.report(
          plan.deliver(session.backend().submit(spec), session.backend().root(), session));
    }
  }

  private CommandResult compareWithFiles(String location, InputSources input, Session session) {
    if (session.isDeployed() || settings.has("--max-rejects")) {
      throw Failure.badInput(
          "Cannot use --stack or --max-rejects with --with: the comparison runs here, and leaves no run or rejects behind");
    }
    LoadSpec spec = spec(NO_TABLE, input, session);
    InputFiles files = input.discover(List.of(location));
    plan.refuseToOverwrite(files, session);
    StageList stages =
        new DiffJob(spec, files, session.aws(), session.aws(), session.maskKey()).stages();
    return ThrowawayRun.of(
            Action.DIFF,
            NO_TABLE,
            stages,
            spec.target().workers().concurrency(),
            session.console(),
            (result, store) -> {
              result.json().remove(Report.REJECTS.key());
              return plan.deliver(result, store, session);
            })
        .with(Report.NAME, location);
  }

  private LoadSpec spec(@Nullable String compared, InputSources input, Session session) {
    boolean readsTable = sources.stream().anyMatch(each -> each.startsWith(TABLE_PREFIX));
    if (readsTable ? sources.size() > 1 : source.isUsed()) {
      throw Failure.badInput(
          readsTable
              ? "Cannot compare a table and other sources at once: give dynamodb:NAME alone"
              : "Cannot use the --source- options with files: write a source table as dynamodb:NAME");
    }
    TargetConfig target = asItems(target(session, compared));
    LoadSpec spec =
        readsTable
            ? LoadSpec.of(
                target,
                new TableInput(
                    source.table(sources.get(0).substring(TABLE_PREFIX.length()), session), null))
            : LoadSpec.ofFiles(target, input.discover(sources));
    return plan.checked(
        lookups
            .addTo(spec, input, session)
            .with(new LoadIntent.Diff(plan.isWanted()))
            .withMaxReadUnits(readBudget()),
        session);
  }

  /** Drops the settings for writing, so that each record is compared as a whole item. */
  private static TargetConfig asItems(TargetConfig target) {
    Map<String, @Nullable Object> keys = new HashMap<>();
    keys.put("table_handling", TableHandling.USE_EXISTING);
    WRITING_KEYS.forEach(key -> keys.put(key, null));
    return target.with(keys);
  }
}
