package dev.dynaferry.sink.snapshot;

import dev.dynaferry.base.Json;
import dev.dynaferry.format.Manifest;
import dev.dynaferry.store.SharedFile;
import java.time.Instant;
import java.util.function.UnaryOperator;

/**
 * How far a dataset's Iceberg tables have come. It never goes back. Should {@code latest.json} do
 * so, or be deleted, sequences and field ids go on from here.
 *
 * @param run that of the newest snapshot that all the tables have taken in; empty if there is none
 * @param sequence that snapshot's
 * @param time that of its commits
 * @param reservedSequence the greatest that any of the tables may have
 * @param lastFieldId the same, of field ids
 */
public record IcebergMark(
    int formatVersion,
    String run,
    long sequence,
    Instant time,
    long reservedSequence,
    int lastFieldId) {
  /** Holds the tables, within the dataset's folder. */
  public static final String FOLDER = "iceberg";

  private static final int FORMAT_VERSION = 1;
  private static final IcebergMark NONE =
      new IcebergMark(FORMAT_VERSION, "", 0, Instant.EPOCH, 0, 0);

  public IcebergMark {
    reservedSequence = Math.max(reservedSequence, sequence); // Older marks lack it.
  }

  public static IcebergMark read(SnapshotFolder snapshots) {
    return snapshots.file() != null ? NONE : fileOf(snapshots).read().value().orElse(NONE);
  }

  /** Must come before any table gets the snapshot, since a crash may leave it in just some. */
  public static void reserve(SnapshotFolder snapshots, Manifest next) {
    change(
        snapshots,
        mark ->
            new IcebergMark(
                FORMAT_VERSION,
                mark.run,
                mark.sequence,
                mark.time,
                Math.max(mark.reservedSequence, next.sequence()),
                Math.max(mark.lastFieldId, next.lastFieldId())));
  }

  /** Notes that all tables have a snapshot that was {@linkplain #reserve reserved}. */
  public static void confirm(SnapshotFolder snapshots, Manifest committed, Instant time) {
    change(
        snapshots,
        mark ->
            committed.sequence() <= mark.sequence
                ? mark
                : new IcebergMark(
                    FORMAT_VERSION,
                    committed.run(),
                    committed.sequence(),
                    time,
                    mark.reservedSequence,
                    mark.lastFieldId));
  }

  private static void change(SnapshotFolder snapshots, UnaryOperator<IcebergMark> change) {
    SharedFile<IcebergMark> file = fileOf(snapshots);
    while (true) {
      SharedFile.Seen<IcebergMark> seen = file.read();
      IcebergMark mark = seen.value().orElse(NONE);
      IcebergMark next = change.apply(mark);
      if (next.equals(mark) || file.swap(seen, next)) {
        return;
      }
    }
  }

  private static SharedFile<IcebergMark> fileOf(SnapshotFolder snapshots) {
    String path = snapshots.name() + "/" + FOLDER + "/_committed.json";
    return new SharedFile<>(
        snapshots.store(),
        path,
        bytes ->
            Json.read(bytes, IcebergMark.class, FORMAT_VERSION, snapshots.store().locate(path)),
        Json::bytes);
  }
}
