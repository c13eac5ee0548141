package dev.dynaferry.config;

import static java.util.Objects.requireNonNullElse;

import dev.dynaferry.base.Ages;
import dev.dynaferry.base.Amount;
import dev.dynaferry.config.schedule.Crontab;
import dev.dynaferry.config.syntax.SettingRecords;
import dev.dynaferry.item.Type;
import dev.dynaferry.table.Alarms;
import dev.dynaferry.table.Connection;
import dev.dynaferry.table.ScanOptions;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A table, or several, to read. The components are the keys of docs/configuration.md.
 *
 * @param table null exactly when {@code tables} is not empty
 * @param maxDeletes null where it is not set
 * @param uniqueKeys empty for the primary key
 * @param columns the types to which some columns are pinned
 * @param keepSnapshots null to keep all
 */
public record DatasetConfig(
    String name,
    @Nullable String table,
    List<String> tables,
    Connection connection,
    Workers workers,
    @Nullable Amount maxDeletes,
    int inferSchemaSampleSize,
    ScanOptions scan,
    int batchSize,
    List<String> uniqueKeys,
    @Nullable String latestBy,
    String scheduleInterval,
    String timezone,
    Format format,
    @Nullable String splitBy,
    Map<String, Type> columns,
    boolean iceberg,
    boolean changes,
    @Nullable String sendTo,
    boolean follow,
    String maxLag,
    Amount maxReadUnits,
    List<String> holdOnAlarm,
    @Nullable Integer keepSnapshots,
    long maxRejects,
    TransformSettings transform,
    List<String> accept) {
  public static final String ONCE = "@once";

  static final String DEFAULT_MAX_LAG = "15m";

  /** The greatest {@code max_rejects}. A worker holds a digest of each rejected item's key. */
  public static final long MOST_REJECTS = 100_000;

  public DatasetConfig {
    // Earlier releases' runs have none of these.
    transform = requireNonNullElse(transform, TransformSettings.NONE);
    holdOnAlarm = requireNonNullElse(holdOnAlarm, List.of());
    columns = requireNonNullElse(columns, Map.of());
    accept = requireNonNullElse(accept, List.of());
    maxLag = requireNonNullElse(maxLag, DEFAULT_MAX_LAG);
  }

  /** Reads the keys of a config's entry. All problems come as one BAD_INPUT failure. */
  public static DatasetConfig of(Map<String, ?> keys) {
    return Settings.readDataset(Settings.keys(keys), null);
  }

  /** Reads the values given for each {@link Flag}, by its name: {@code --unique-keys}. */
  public static DatasetConfig fromFlags(Map<String, List<String>> flags) {
    return Settings.readDataset(Map.of(), flags);
  }

  /** The schedule as EventBridge Scheduler expressions: none for {@code @once}, else one or two. */
  public List<String> scheduleExpressions() {
    return scheduleInterval.equals(ONCE) ? List.of() : Crontab.expressions(scheduleInterval);
  }

  /** Those of {@code columns} that hold: no other format than Parquet has typed columns. */
  public Map<String, Type> pins() {
    return format == Format.PARQUET ? columns : Map.of();
  }

  /** When its schedule next fires after a time. Empty for {@code @once}. */
  public Optional<Instant> nextRunAfter(Instant time) {
    return scheduleInterval.equals(ONCE)
        ? Optional.empty()
        : Optional.of(Crontab.next(scheduleInterval, ZoneId.of(timezone), time));
  }

  /** Its {@code max_lag}. */
  public Duration lagLimit() {
    return Ages.parse(maxLag).orElseThrow();
  }

  public Alarms alarms() {
    return new Alarms(connection, holdOnAlarm);
  }

  /** The same settings for one table, whose name is not checked. */
  public DatasetConfig withTable(String other) {
    return SettingRecords.copy(
        DatasetConfig.class, this, Map.of("table", () -> other, "tables", List::of));
  }
}
