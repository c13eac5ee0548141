package dev.dynaferry.config;

import dev.dynaferry.table.Connection;
import dev.dynaferry.table.ScanOptions;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A table, or several, to read. The components are the keys of docs/configuration.md.
 *
 * @param table null exactly when {@code tables} is not empty
 * @param uniqueKeys empty for the primary key
 * @param keepSnapshots null to keep all
 */
public record DatasetConfig(
    String name,
    @Nullable String table,
    List<String> tables,
    Connection connection,
    Workers workers,
    Amount maxDeletes,
    int inferSchemaSampleSize,
    ScanOptions scan,
    int batchSize,
    List<String> uniqueKeys,
    @Nullable String latestBy,
    String scheduleInterval,
    String timezone,
    Format format,
    boolean changes,
    @Nullable String sendTo,
    Amount maxReadUnits,
    @Nullable Integer keepSnapshots) {
  public static final String ONCE = "@once";
}
