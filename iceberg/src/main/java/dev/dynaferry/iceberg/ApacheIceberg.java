package dev.dynaferry.iceberg;

import dev.dynaferry.base.Host;
import dev.dynaferry.sink.iceberg.IcebergLibrary;
import dev.dynaferry.sink.iceberg.IcebergTable;
import dev.dynaferry.store.FileStore;

/** The way into this module. None of the library's classes is loaded until a table is opened. */
public final class ApacheIceberg implements IcebergLibrary {
  @Override
  public IcebergTable open(FileStore store, String folder, Host host) {
    return new FolderTable(new MetadataFolder(store, folder), host);
  }
}
