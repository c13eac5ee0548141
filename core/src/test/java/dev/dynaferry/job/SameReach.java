package dev.dynaferry.job;

import dev.dynaferry.engine.run.Run;
import dev.dynaferry.job.prune.Reach;
import dev.dynaferry.sink.iceberg.IcebergFolder;
import dev.dynaferry.sink.iceberg.IcebergLibrary;
import dev.dynaferry.sink.snapshot.Catalog;
import dev.dynaferry.sink.snapshot.SnapshotFolder;
import dev.dynaferry.store.FileStore;
import dev.dynaferry.store.Stores;
import dev.dynaferry.table.Tables;

/** Reaches the same tables and stores for every run. */
public record SameReach(Tables tables, Stores stores, IcebergLibrary iceberg, Catalog catalog)
    implements Reach {
  public SameReach(Tables tables, Stores stores) {
    this(tables, stores, IcebergLibrary.ABSENT, Catalog.NONE);
  }

  @Override
  public Tables tablesOf(FileStore root, Run run) {
    return tables;
  }

  @Override
  public Stores storesOf(FileStore root, Run run) {
    return stores;
  }

  @Override
  public IcebergFolder icebergOf(SnapshotFolder snapshots) {
    return new IcebergFolder(snapshots, iceberg, () -> catalog);
  }
}
