package dev.dynaferry.plan.survey;

import dev.dynaferry.base.Json;
import dev.dynaferry.engine.run.RunPaths;
import dev.dynaferry.store.FileStore;
import dev.dynaferry.table.TableDefinition;
import dev.dynaferry.table.TableSettings;
import java.util.List;
import java.util.Optional;

/**
 * What a table is to get again after its drop. This is stored in the table's lane before the drop,
 * so a later load can build the table if the one that dropped it never does.
 */
public record DroppedTable(TableDefinition definition, TableSettings settings) {
  public static Optional<DroppedTable> find(FileStore store, String tableLane) {
    return store.readJson(path(tableLane), DroppedTable.class);
  }

  /** For when the table is whole again. */
  public static void forget(FileStore store, String tableLane) {
    store.delete(List.of(path(tableLane)));
  }

  public void store(FileStore store, String tableLane) {
    store.put(path(tableLane), Json.bytes(this));
  }

  /** A table's settings, with those that it would have got once it was created. */
  public TableSettings completing(TableSettings now) {
    return new TableSettings(
        now.timeToLiveAttribute() != null
            ? now.timeToLiveAttribute()
            : settings.timeToLiveAttribute(),
        now.recoveryDays() != null ? now.recoveryDays() : settings.recoveryDays(),
        now.tags(),
        now.kmsKey(),
        now.tableClass(),
        now.resourcePolicy(),
        now.maxReadUnits(),
        now.maxWriteUnits());
  }

  private static String path(String tableLane) {
    return RunPaths.unfinished(tableLane) + "dropped.json";
  }
}
