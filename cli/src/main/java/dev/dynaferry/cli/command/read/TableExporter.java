package dev.dynaferry.cli.command.read;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Lists;
import dev.dynaferry.base.SystemHost;
import dev.dynaferry.cli.backend.local.Spool;
import dev.dynaferry.cli.command.Session;
import dev.dynaferry.cli.command.SettingFlags;
import dev.dynaferry.cli.console.CommandResult;
import dev.dynaferry.cli.cost.Forecast;
import dev.dynaferry.cli.cost.Prices;
import dev.dynaferry.cli.cost.TableSize;
import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.config.Format;
import dev.dynaferry.config.Settings;
import dev.dynaferry.config.Stop;
import dev.dynaferry.engine.run.Counts;
import dev.dynaferry.job.export.ExportSpec;
import dev.dynaferry.report.Action;
import dev.dynaferry.report.Report;
import dev.dynaferry.source.past.PointInTime;
import dev.dynaferry.source.table.TableLookup;
import dev.dynaferry.source.table.TableScan;
import dev.dynaferry.table.CapacityUnits;
import dev.dynaferry.table.ScanOptions;
import dev.dynaferry.table.Table;
import dev.dynaferry.table.TableState;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Exports each table of a dataset, or says what that would take.
 *
 * @param past set if the tables are wanted as they were at one time
 */
record TableExporter(Session session, boolean dryRun, @Nullable PointInTime past) {

  /** Goes through several tables. One that fails does not stop the rest. */
  static CommandResult each(List<String> tables, Function<String, CommandResult> export) {
    List<CommandResult> outcomes = new ArrayList<>();
    for (String table : tables) {
      try {
        outcomes.add(export.apply(table));
      } catch (Failure e) {
        outcomes.add(CommandResult.failed(e).with(Report.NAME, table));
      }
    }
    return CommandResult.together(outcomes);
  }

  /** Reads {@code --to}, and checks it against the other flags. */
  static Destination destination(String to, SettingFlags flags, Session session) {
    Destination destination =
        Destination.of(
            to, flags.has("--format") ? Settings.format(flags.given()) : null, session.shell());
    if (destination.isStandardOutput()) {
      session.console().reserveOutput();
    }
    for (String flag : List.of("--changes", "--keep-snapshots", "--split-by", "--iceberg")) {
      if (destination.file() != null && flags.has(flag)) {
        throw Failure.badInput(
            "Cannot use %s with one file: it needs snapshots. Give --to a folder", flag);
      }
    }
    return destination;
  }

  CommandResult export(DatasetConfig dataset, String table, Destination to) {
    if (!to.isStandardOutput() || dryRun) {
      return exportUnlessStopped(spec(dataset, table, to.root(), to.file()));
    }
    try (Spool spool = session.workFolder().newSpool()) {
      CommandResult outcome = export(spec(dataset, table, spool.folder().toString(), to.file()));
      if (!outcome.hasFailed()) {
        copyOut(spool.folder().resolve(requireNonNull(to.file())), dataset.format());
      }
      outcome.json().remove(Report.FILE.key());
      return outcome.notResumable();
    }
  }

  private CommandResult exportUnlessStopped(ExportSpec spec) {
    List<Stop> stops = spec.stops(session.aws(), session.aws());
    List<String> accepted = spec.dataset().accept();
    if (!dryRun) {
      Stop.refuse(stops, accepted);
    }
    return foretelling(export(spec), stops, accepted);
  }

  private static CommandResult foretelling(
      CommandResult outcome, List<Stop> stops, List<String> accepted) {
    List<String> warnings = Stop.foretell(stops, accepted);
    return warnings.isEmpty()
        ? outcome
        : outcome.with(
            Report.WARNINGS, Lists.join(warnings, outcome.get(Report.WARNINGS).orElse(List.of())));
  }

  CommandResult export(ExportSpec spec) {
    PointInTime time = spec.past();
    if (time == null) {
      return dryRun ? estimate(spec) : session.backend().submit(spec);
    }
    Table table = session.aws().open(spec.dataset().connection(), spec.table());
    TableState state = TableLookup.describe(table, "table");
    time.requireInReach(table, state);
    TableSize size = TableSize.of(table, state);
    if (dryRun) {
      return CommandResult.done(Action.EXPORT, spec.table(), Counts.ofRead(size.items()))
          .with(Report.DRY_RUN, true)
          .with(Report.AS_OF, time.at())
          .with(Report.BYTES, size.bytes())
          .with(Report.ESTIMATED_COST_USD, Prices.ofExport(size.bytes()))
          .with(Report.NOTE, "These figures are the table's of today, without its local indexes.");
    }
    spec.nativeExportRoot()
        .ifPresent(
            root -> Forecast.tellOfExport(spec.table(), size.bytes(), root, session.console()));
    return session.backend().submit(spec);
  }

  private ExportSpec spec(DatasetConfig dataset, String table, String root, @Nullable String file) {
    ExportSpec spec = new ExportSpec(dataset, table, root, file, null, false, false);
    return past == null ? spec : spec.asOf(past);
  }

  private void copyOut(Path file, Format format) {
    try (InputStream stored = Files.newInputStream(file);
        InputStream data =
            format == Format.DYNAMODB_JSON ? new GZIPInputStream(stored, 1 << 16) : stored) {
      session.console().copyOut(data);
    } catch (IOException e) {
      throw new Failure(Failure.Kind.FAILED, "Cannot read " + file + ": " + e.getMessage(), e);
    }
  }

  private CommandResult estimate(ExportSpec spec) {
    DatasetConfig dataset = spec.dataset();
    Table table = session.aws().open(dataset.connection(), spec.table());
    TableState state = TableLookup.describe(table, "table");
    if (!dataset.scan().equals(ScanOptions.EVERYTHING)) {
      TableScan.of(table, dataset).sample(state, 1, SystemHost.INSTANCE, item -> {});
    }
    TableSize size = TableSize.of(table, state);
    double units = CapacityUnits.toRead(size.bytes(), dataset.scan().consistentRead());
    List<String> notes = new ArrayList<>();
    if (!size.counted()) {
      notes.add(
          size.outgrown()
              ? "DynamoDB's sizes are stale for this table, so these figures are the least."
              : "These figures come from DynamoDB's sizes, which may be six hours stale.");
    }
    if (dataset.scan().filterExpression() != null || dataset.scan().indexName() != null) {
      notes.add("They are for the whole table: a filter saves no read units, but an index may.");
    }
    if (TableScan.of(table, dataset).partitions(state).isPresent()) {
      notes.add("They are for the whole table, of which where leaves only a part to read.");
    }
    if (spec.target() != null) {
      notes.add(
          "The writes to "
              + spec.target().name()
              + " depend on what has changed, and are left out.");
    }
    CommandResult outcome =
        CommandResult.done(
                Action.EXPORT,
                spec.table(),
                Counts.ofRead(size.items()).plus(Counts.ofReadUnits(units)))
            .with(Report.DRY_RUN, true)
            .with(Report.BYTES, size.bytes())
            .with(Report.ESTIMATED_COST_USD, Prices.ofUnits(units, 0));
    return foretelling(
        notes.isEmpty() ? outcome : outcome.with(Report.NOTE, String.join(" ", notes)),
        spec.stopsForIndex(state, session.aws()),
        dataset.accept());
  }
}
