package dev.dynaferry.cli.command.write;

import dev.dynaferry.cli.command.Session;
import dev.dynaferry.cli.command.TransformHelp;
import dev.dynaferry.config.Settings;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.job.load.LoadSpec;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    header = "Loads files into a table.",
    customSynopsis = "dynaferry load SOURCE... (--table TABLE | --target NAME) [options]",
    description =
        "Reads CSV, workbooks, JSON, JSON Lines, DynamoDB JSON, Parquet, native exports, stream records, other tools' dumps, and Dynaferry's snapshots and rejects. All input is checked, and every change is planned, before the table is touched. A table that has items needs --operation or --table-handling: nothing is overwritten by default.",
    footer = {
      "  dynaferry load orders.jsonl --table Orders --partition-key id:S",
      "  dynaferry load prices.csv --table Products --operation UPDATE --dry-run",
      "  dynaferry load snapshots/Orders --table Staging --table-handling TRUNCATE_EXISTING"
    })
public final class LoadCommand extends TargetCommand {
  @Parameters(
      paramLabel = "SOURCE",
      arity = "1..*",
      description = "A file, a folder, a snapshot, an s3:// prefix, or - for stdin.")
  List<String> sources = new ArrayList<>();

  @Option(names = "--table", paramLabel = "TABLE", description = "The table to write.")
  @Nullable String table;

  @Mixin WriteOptions options = new WriteOptions();
  @Mixin LookupOption lookups = new LookupOption();

  public LoadCommand() {
    settings.offerAllBut(Settings.target(), "table");
    offerReadBudget();
    TransformHelp.ofBringing(settings, "Loads", "record");
    settings.describe(
        "--no-undo",
        "Stores no plan, reads no stored item, and sends PUT and DELETE in batches, unguarded: for speed, and for roles that cannot read.");
    settings.describe(
        "--max-rejects",
        "How many invalid records to tolerate, as rejects. A drop or truncate tolerates none. Default: 0.");
  }

  @Override
  public int run(Session session) {
    TargetConfig target = target(session, table);
    try (InputSources input = new InputSources(session)) {
      LoadSpec spec = LoadSpec.ofFiles(target, input.discover(sources));
      return write(session, lookups.addTo(spec, input, session), options);
    }
  }
}
