package dev.dynaferry.job.prune;

import dev.dynaferry.engine.run.Run;
import dev.dynaferry.sink.iceberg.IcebergFolder;
import dev.dynaferry.sink.snapshot.SnapshotFolder;
import dev.dynaferry.store.FileStore;
import dev.dynaferry.store.Stores;
import dev.dynaferry.table.Tables;

/** How a prune gets to what lies outside the stores that hold the runs. */
public interface Reach {
  /** The tables, as a run saw them. Throws a {@code Failure} if this caller cannot. */
  Tables tablesOf(FileStore root, Run run);

  /** The same, for buckets. */
  Stores storesOf(FileStore root, Run run);

  /** The Iceberg tables that may list some snapshots, with the catalog that points to them. */
  IcebergFolder icebergOf(SnapshotFolder snapshots);
}
