package dev.dynaferry.sink.snapshot;

import dev.dynaferry.base.Json;
import dev.dynaferry.format.Manifest;
import java.time.Instant;
import java.util.Optional;

/**
 * The newest snapshot that all of a dataset's Iceberg tables have taken in. Should {@code
 * latest.json} be deleted or go back, sequences and field ids go on from here, since those tables
 * have used them.
 *
 * @param time that of its commits
 */
public record IcebergMark(
    int formatVersion, String run, long sequence, int lastFieldId, Instant time) {
  /** Holds the tables, within the dataset's folder. */
  public static final String FOLDER = "iceberg";

  private static final int FORMAT_VERSION = 1;

  public static Optional<IcebergMark> read(SnapshotFolder snapshots) {
    return snapshots.file() != null
        ? Optional.empty()
        : snapshots.store().readJson(path(snapshots), IcebergMark.class, FORMAT_VERSION);
  }

  public static void store(SnapshotFolder snapshots, Manifest committed, Instant time) {
    snapshots
        .store()
        .put(
            path(snapshots),
            Json.bytes(
                new IcebergMark(
                    FORMAT_VERSION,
                    committed.run(),
                    committed.sequence(),
                    committed.lastFieldId(),
                    time)));
  }

  private static String path(SnapshotFolder snapshots) {
    return snapshots.name() + "/" + FOLDER + "/_committed.json";
  }
}
