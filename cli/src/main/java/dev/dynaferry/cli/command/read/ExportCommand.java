package dev.dynaferry.cli.command.read;

import static java.util.Objects.requireNonNullElse;

import dev.dynaferry.base.Failure;
import dev.dynaferry.cli.command.Session;
import dev.dynaferry.cli.command.SettingFlags;
import dev.dynaferry.cli.command.TransformHelp;
import dev.dynaferry.cli.command.WorkCommand;
import dev.dynaferry.cli.command.past.ExportOption;
import dev.dynaferry.cli.console.CommandResult;
import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.config.Settings;
import dev.dynaferry.config.TransformSettings;
import dev.dynaferry.source.past.PointInTime;
import dev.dynaferry.source.table.SourceTables;
import dev.dynaferry.table.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    header = "Exports tables as snapshots, or one table as a file.",
    customSynopsis = "dynaferry export TABLE... --to DEST [options]",
    description =
        "A snapshot is published whole, under DEST/TABLE/, with a manifest; `load` gives back the very same items from parquet and dynamodb-json. Of several tables, one that fails does not stop the rest.",
    footer = {
      "  dynaferry export Orders --to snapshots",
      "  dynaferry export 'prod-*' --to s3://my-bucket/tables --format dynamodb-json",
      "  dynaferry export Orders --to orders.csv",
      "  dynaferry export Orders --at 2026-03-01T00:00Z --to s3://my-bucket/snapshots",
      "  dynaferry export Orders --to - | jq .total"
    })
public final class ExportCommand extends WorkCommand {
  @Parameters(paramLabel = "TABLE", arity = "1..*", description = "A name, or a glob with * and ?.")
  List<String> tables = new ArrayList<>();

  @Option(
      names = "--to",
      required = true,
      paramLabel = "DEST",
      description =
          "One .csv, .jsonl, .parquet or .json.gz file; a folder or s3:// prefix for snapshots; or - for stdout, as jsonl unless --format says otherwise.")
  String to = "";

  @Option(
      names = "--dry-run",
      description = "Estimates what would be read, and the cost. Writes nothing.")
  boolean dryRun;

  @Option(
      names = "--at",
      paramLabel = "TIME",
      description =
          "The table as it was at one time, or now, from DynamoDB's own export in place of a scan: 14:00, 2026-03-01T00:00Z or 2h. It needs point-in-time recovery.")
  @Nullable String at;

  @Mixin ExportOption nativeExport = new ExportOption();

  public ExportCommand() {
    settings.offerAllBut(Settings.dataset(), "table", "tables", "send_to", "follow", "max_deletes");
    describeExporting(settings);
  }

  /** Words a dataset's flags for a command that publishes a snapshot. */
  static void describeExporting(SettingFlags settings) {
    TransformHelp.ofReading(settings, "Exports");
    settings.describe(
        "--infer-schema-sample-size",
        "Items sampled to check --unique-keys before the scan. The schema always covers every item. Default: 100.");
  }

  @Override
  public int run(Session session) {
    if (session.isDeployed()) {
      throw Failure.badInput(
          "Cannot export with --stack: its functions read only the tables of its datasets. "
              + "Use `dynaferry run DATASET --stack %s`, or leave out --stack",
          stack);
    }
    Connection connection = Settings.connection(settings.given());
    Destination destination = TableExporter.destination(to, settings, session);
    if (at == null && nativeExport.isGiven()) {
      throw Failure.badInput("Cannot use --export-to without --at: a scan needs no export");
    }
    TableExporter exporter = new TableExporter(session, dryRun, pointInTime(destination, session));
    boolean several = tables.size() > 1 || SourceTables.isGlob(tables.get(0));
    if (several && destination.file() != null) {
      throw Failure.badInput("Cannot export several tables to one file: give --to a folder");
    }
    Function<String, CommandResult> export =
        table -> {
          // Several tables under one --name each get a folder in it.
          Map<String, List<String>> flags =
              settings.standalone(
                  several && settings.has("--name") ? "--tables" : "--table", table);
          if (destination.format() != null) {
            flags.put("--format", List.of(destination.format().label()));
          }
          DatasetConfig dataset = DatasetConfig.fromFlags(flags);
          return exporter.export(dataset, requireNonNullElse(dataset.table(), table), destination);
        };
    return session.report(
        several
            ? TableExporter.each(SourceTables.matching(tables, connection, session.aws()), export)
            : export.apply(tables.get(0)));
  }

  /** Whoever reads snapshots that leave something out may not be meant to see the whole table. */
  private @Nullable PointInTime pointInTime(Destination destination, Session session) {
    if (at == null) {
      return null;
    }
    return settings.givenFor(TransformSettings.KEYS).isEmpty()
        ? nativeExport.pointInTime(at, session, destination.root())
        : nativeExport.pointInTime(at, session);
  }
}
