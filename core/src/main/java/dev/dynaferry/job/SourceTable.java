package dev.dynaferry.job;

import dev.dynaferry.table.Connection;
import dev.dynaferry.table.Table;
import dev.dynaferry.table.Tables;

/** A table that a job reads, and does not write. */
public record SourceTable(Connection connection, String name) {
  public Table openIn(Tables tables) {
    return tables.open(connection, name);
  }
}
