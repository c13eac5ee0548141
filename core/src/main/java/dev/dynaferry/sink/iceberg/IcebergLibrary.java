package dev.dynaferry.sink.iceberg;

import dev.dynaferry.base.Host;
import dev.dynaferry.store.FileStore;

/** Iceberg's own code, which is kept out of this module. */
@FunctionalInterface
public interface IcebergLibrary {
  /** For work that meets no Iceberg table. */
  IcebergLibrary ABSENT =
      (store, folder, host) -> {
        throw new IllegalStateException("Iceberg's library was not given");
      };

  /** The table in a folder, given without its slash. It need not exist yet. */
  IcebergTable open(FileStore store, String folder, Host host);
}
