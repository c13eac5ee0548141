package dev.dynaferry.cli.command.write;

import dev.dynaferry.base.Lists;
import dev.dynaferry.cli.command.Session;
import dev.dynaferry.cli.command.SettingFlags;
import dev.dynaferry.config.Settings;
import dev.dynaferry.config.TableHandling;
import dev.dynaferry.item.Operation;
import dev.dynaferry.job.load.LoadSpec;
import dev.dynaferry.job.load.input.EmptyTheTable;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    header = "Empties a table, and keeps its settings.",
    customSynopsis = "dynaferry truncate (TABLE | --target NAME) [options]",
    description =
        "Asks first, and backs the items up before it deletes them. `undo` puts them back.",
    footer = {"  dynaferry truncate Staging", "  dynaferry truncate Staging --dry-run"})
public final class TruncateCommand extends TargetCommand {
  @Parameters(arity = "0..1", paramLabel = "TABLE", description = "The table to empty.")
  @Nullable String table;

  @Mixin WriteOptions options = new WriteOptions();

  public TruncateCommand() {
    settings.offerOnly(
        Settings.target(),
        Lists.join(
            SettingFlags.TABLE_ACCESS,
            List.of("concurrency", "batch_size", "max_write_units", "hold_on_alarm", "undo")));
    settings.offerOnly(Settings.target(), SettingFlags.SAFEGUARDS);
    offerReadBudget();
    settings.describe(
        "--no-undo",
        "Stores no plan, and deletes in batches, unguarded: for speed. The backup is still made.");
  }

  @Override
  public int run(Session session) {
    settings.set("--table-handling", TableHandling.TRUNCATE_EXISTING.name());
    settings.set("--operation", Operation.PUT.name());
    return write(session, LoadSpec.of(target(session, table), new EmptyTheTable()), options);
  }
}
