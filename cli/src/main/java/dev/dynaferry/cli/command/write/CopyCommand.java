package dev.dynaferry.cli.command.write;

import dev.dynaferry.base.Ages;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Lists;
import dev.dynaferry.cli.command.Session;
import dev.dynaferry.cli.command.TransformHelp;
import dev.dynaferry.config.ReadSettings;
import dev.dynaferry.config.Settings;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.item.InvalidRecord;
import dev.dynaferry.job.SourceTable;
import dev.dynaferry.job.load.LoadSpec;
import dev.dynaferry.job.load.input.FollowedCopy;
import dev.dynaferry.job.load.input.TableInput;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    header = "Loads one table from another, in any Region or account.",
    customSynopsis = "dynaferry copy SOURCE_TABLE (TABLE | --target NAME) [options]",
    description =
        "A missing table is created with the source's keys and indexes, and gets its time to live once the items are in. One that has items needs --operation or --table-handling: nothing is overwritten by default.",
    footer = {
      "  dynaferry copy Orders OrdersCopy",
      "  dynaferry copy Orders Orders --source-profile old-account --follow",
      "  dynaferry copy Orders Orders --source-profile production --table-handling TRUNCATE_EXISTING"
    })
public final class CopyCommand extends TargetCommand {
  @Parameters(index = "0", paramLabel = "SOURCE_TABLE", description = "The table to read.")
  String sourceTable = "";

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "TABLE",
      description = "The table to write.")
  @Nullable String table;

  @Mixin SourceOptions source = new SourceOptions();
  @Mixin WriteOptions options = new WriteOptions();
  @Mixin LookupOption lookups = new LookupOption();

  @Option(
      names = "--follow",
      order = 25,
      description = "After the copy, applies the source's changes from its stream until Ctrl-C.")
  boolean follow;

  @Option(
      names = "--until-idle",
      paramLabel = "TIME",
      order = 26,
      description = "Stops following when the stream has been silent for this long: 30s.")
  @Nullable String untilIdle;

  public CopyCommand() {
    settings.offerAllBut(
        Settings.target(),
        Lists.join(List.of("table"), ReadSettings.FILE_KEYS).toArray(String[]::new));
    offerReadBudget();
    TransformHelp.ofBringing(settings, "Copies", "item");
    settings.describe(
        "--no-undo",
        "Stores no plan, does not look for what it overwrites, and writes in batches, unguarded: for speed.");
    settings.describe(
        "--max-rejects",
        "How many items to tolerate that cannot be copied, as rejects. A drop or truncate tolerates none. Default: 0.");
  }

  @Override
  public int run(Session session) {
    SourceTable from = source.table(sourceTable, session);
    TargetConfig target = target(session, table);
    Long idleSeconds = idleSeconds();
    if (follow) {
      FollowedCopy.check(target);
    }
    LoadSpec spec =
        LoadSpec.of(
            target, new TableInput(from, follow ? new FollowedCopy(idleSeconds, null) : null));
    try (InputSources input = new InputSources(session)) {
      return write(session, lookups.addTo(spec, input, session), options);
    }
  }

  private @Nullable Long idleSeconds() {
    String time = untilIdle;
    if (time == null) {
      return null;
    }
    if (!follow) {
      throw Failure.badInput("Cannot use --until-idle without --follow");
    }
    return Ages.parse(time)
        .orElseThrow(
            () ->
                Failure.badInput(
                    "Cannot use --until-idle %s: give a time like 30s or 5m",
                    InvalidRecord.quote(time)))
        .toSeconds();
  }
}
