package dev.dynaferry.sink.snapshot;

import dev.dynaferry.base.Json;
import dev.dynaferry.format.Manifest;
import dev.dynaferry.format.schema.Schema;
import dev.dynaferry.store.FileStore;
import java.time.Instant;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Where query engines look for a dataset's tables. Each call is safe to repeat, and none touches a
 * table that is not Dynaferry's, or that already shows a later snapshot.
 */
public interface Catalog {
  /** No catalog, as on a laptop. */
  Catalog NONE =
      new Catalog() {
        @Override
        public void point(Name name, Content content) {}

        @Override
        public void empty(Name name, String location, @Nullable String metadata, Instant time) {}

        @Override
        public void follow(Name name, String metadata) {}
      };

  /**
   * Whose table it is.
   *
   * @param dataset its name, or {@code DATASET/TABLE} for one of several tables
   * @param part empty for snapshots that are not in parts
   * @param folder the location of the dataset's folder, with a slash at its end
   */
  record Name(String dataset, String part, String folder) {
    public static Name of(FileStore store, String dataset, String part) {
      return new Name(dataset, part, store.locate(dataset) + "/");
    }
  }

  /**
   * What a table shows of a Parquet snapshot.
   *
   * @param location the folder that holds exactly the table's data files, or else its Iceberg table
   * @param metadata the current metadata file, of an Iceberg table
   */
  record Content(
      String run, Instant time, Schema schema, String location, @Nullable String metadata) {

    public static Content of(
        Manifest manifest, Manifest.Part table, String location, @Nullable String metadata) {
      return new Content(
          manifest.run(),
          manifest.time(),
          Json.fromTree(table.schema(), Schema.class),
          location,
          metadata);
    }
  }

  /** Creates or updates a table. */
  void point(Name name, Content content);

  /**
   * Leaves a table with its columns and no rows, if there is such a table, of whichever kind.
   *
   * @param location a folder that has no files, or else an Iceberg table
   * @param metadata that Iceberg table's current metadata file
   */
  void empty(Name name, String location, @Nullable String metadata, Instant time);

  /**
   * Points a table at another metadata file, if there is such a table and it is an Iceberg table.
   */
  void follow(Name name, String metadata);

  /** Shows a snapshot as plain folders of files. */
  default void show(Manifest manifest, OutputFolder folder) {
    for (Manifest.Part table : manifest.tables()) {
      point(
          Name.of(folder.store(), folder.name(), table.name()),
          Content.of(manifest, table, folder.locate(OutputFolder.dataOf(table.name())), null));
    }
    emptyFormerTables(manifest, folder, Set.of());
  }

  /**
   * Empties the tables of earlier snapshots that this one lacks, so that no item is in two.
   *
   * @param withHistory those to leave, since a commit has emptied them
   */
  default void emptyFormerTables(Manifest manifest, OutputFolder folder, Set<String> withHistory) {
    for (String part : manifest.formerTables()) {
      if (!withHistory.contains(part)) {
        empty(
            Name.of(folder.store(), folder.name(), part),
            folder.locate("none"),
            null,
            manifest.time());
      }
    }
  }
}
