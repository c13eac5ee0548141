package dev.dynaferry.config;

import dev.dynaferry.item.KeySchema;
import dev.dynaferry.item.Operation;
import dev.dynaferry.table.Capacity;
import dev.dynaferry.table.Connection;
import dev.dynaferry.table.Index;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A table to write. The components are the keys of docs/configuration.md.
 *
 * @param operation the one operation of all records, if that is fixed
 * @param operationPerRecord whether {@code operation} was set to {@code fme_db_operation}
 * @param key null for the existing or source table's
 * @param indexes null for the existing or source table's. A local one that names no partition key
 *     has the table's.
 * @param matchColumns empty for the primary key
 * @param maxWriteUnits null for the default: 50%, or no limit on a table that the run created
 */
public record TargetConfig(
    String name,
    String table,
    Connection connection,
    Workers workers,
    Amount maxDeletes,
    @Nullable Operation operation,
    boolean operationPerRecord,
    TableHandling tableHandling,
    @Nullable KeySchema key,
    @Nullable List<Index> indexes,
    @Nullable Capacity capacity,
    int batchSize,
    List<String> matchColumns,
    @Nullable String versionAttribute,
    ReadSettings read,
    long maxRejects,
    @Nullable Amount maxWriteUnits) {
  public boolean hasQueue() {
    return !tableHandling.replacesItems();
  }
}
