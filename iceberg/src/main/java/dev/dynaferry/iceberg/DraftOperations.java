package dev.dynaferry.iceberg;

import java.util.function.Supplier;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/**
 * What the library needs of a table to work out one commit, which a {@link FolderTable} then
 * stores.
 */
record DraftOperations(
    TableMetadata current, FileIO io, long newSnapshotId, Supplier<String> newLocations)
    implements TableOperations {
  @Override
  public TableMetadata refresh() {
    return current;
  }

  @Override
  public String metadataFileLocation(String suggestedName) {
    return newLocations.get();
  }

  @Override
  public void commit(TableMetadata base, TableMetadata metadata) {
    throw new UnsupportedOperationException("A draft is not stored by the library");
  }

  @Override
  public LocationProvider locationProvider() {
    throw new UnsupportedOperationException("The library writes no data files");
  }
}
