package dev.dynaferry.sink.iceberg;

import dev.dynaferry.format.schema.Schema;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * An Iceberg table over files that snapshots own. Each change is atomic and safe to repeat, also
 * beside another process. One that fails may or may not have been made.
 */
public interface IcebergTable {
  /**
   * A snapshot's files, which take the place of all others.
   *
   * @param sequence the snapshot's, from which its commit's id is made
   * @param schema with field ids; null if the snapshot lacks this table, which then has no rows
   */
  record Commit(
      String run,
      long sequence,
      Instant time,
      @Nullable Schema schema,
      int lastFieldId,
      List<File> files) {}

  /** A Parquet file, by its path in the table's store. */
  record File(String path, long rows, long bytes) {}

  /** Makes those commits, in order, whose sequence is greater than any that the table has had. */
  void commit(List<Commit> commits);

  /** Takes back the commits of some runs. If one is the current, the table is left with no rows. */
  void expire(Set<String> runs);

  /**
   * Tells the folder's readers of the newest metadata file, and gives its location. Empty if there
   * is no table.
   */
  Optional<String> announce();

  /** Deletes old metadata files, and those of some expired runs. No catalog may point to them. */
  void deleteMetadata(Set<String> expiredRuns);
}
