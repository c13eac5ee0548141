package dev.dynaferry.sink.snapshot;

import dev.dynaferry.base.Json;
import dev.dynaferry.format.Manifest;
import dev.dynaferry.format.schema.Schema;
import java.time.Instant;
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
        public void empty(Name name, String location, Instant time) {}

        @Override
        public void follow(Name name, String metadata) {}
      };

  /**
   * Whose table it is.
   *
   * @param dataset its name, or {@code DATASET/TABLE} for one of several tables
   * @param part empty for snapshots that are not in parts
   */
  record Name(String dataset, String part) {}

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
   * Points a table at a folder that has no files, if there is such a table and it is not an Iceberg
   * table.
   */
  void empty(Name name, String location, Instant time);

  /**
   * Points a table at another metadata file, if there is such a table and it is an Iceberg table.
   */
  void follow(Name name, String metadata);

  /** Shows a snapshot as plain folders of files. */
  default void show(Manifest manifest, OutputFolder folder) {
    for (Manifest.Part table : manifest.tables()) {
      point(
          new Name(folder.name(), table.name()),
          Content.of(manifest, table, folder.locate(OutputFolder.dataOf(table.name())), null));
    }
    emptyFormerTables(manifest, folder);
  }

  /** Empties the tables of earlier snapshots that this one lacks, so that no item is in two. */
  default void emptyFormerTables(Manifest manifest, OutputFolder folder) {
    for (String part : manifest.formerTables()) {
      empty(new Name(folder.name(), part), folder.locate("none"), manifest.time());
    }
  }
}
