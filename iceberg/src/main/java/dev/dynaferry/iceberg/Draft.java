package dev.dynaferry.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Host;
import dev.dynaferry.base.Json;
import dev.dynaferry.sink.iceberg.IcebergTable;
import dev.dynaferry.sink.iceberg.IcebergTable.Commit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.relocated.com.google.common.util.concurrent.MoreExecutors;
import org.jspecify.annotations.Nullable;

/**
 * The next version of a table, which the library works out in memory and in the caller's thread.
 */
final class Draft {
  private static final int FORMAT_VERSION = 2;

  /**
   * A commit's id is this and its sequence. Trino takes a number for an id only if no int can hold
   * it.
   */
  static final long FIRST_ID = 10_000_000_000L;

  /** In a commit's summary. */
  private static final String RUN = "dynaferry.run";

  /** The table's property that holds the greatest sequence committed, which may have expired. */
  private static final String SEQUENCE = "dynaferry.sequence";

  private static final Map<String, String> PROPERTIES =
      Map.of(
          // They list a few files, and not every reader has every codec.
          TableProperties.MANIFEST_COMPRESSION, "uncompressed",
          TableProperties.METADATA_PREVIOUS_VERSIONS_MAX,
              Integer.toString(MetadataFolder.VERSIONS_KEPT - 1),
          // The data files are the snapshots', so no engine may delete them.
          TableProperties.GC_ENABLED, "false");

  private final MetadataFolder folder;
  private final Host host;
  private final DraftFiles files;
  private @Nullable TableMetadata metadata;
  private boolean changed;

  /** Goes on from the newest version, if the table has one. */
  Draft(MetadataFolder folder, @Nullable TableMetadata newest, Host host) {
    this.folder = folder;
    this.host = host;
    this.files = new DraftFiles(folder);
    this.metadata = newest;
  }

  /** Empty if there was nothing to do. */
  Optional<TableMetadata> changed() {
    return changed ? Optional.ofNullable(metadata) : Optional.empty();
  }

  /** What must be stored before the version is, by name. */
  Map<String, byte[]> newFiles() {
    return files.written();
  }

  void commit(Commit commit) {
    if (metadata == null
        ? commit.schema() == null
        : commit.sequence() <= metadata.propertyAsLong(SEQUENCE, 0)) {
      return;
    }
    TableMetadata base = withSchemaOf(commit);
    become(
        TableMetadata.buildFrom(base)
            .setBranchSnapshot(
                dated(overwrite(base, commit), commit, base), SnapshotRef.MAIN_BRANCH)
            .setProperties(Map.of(SEQUENCE, Long.toString(commit.sequence()))));
  }

  void expire(Set<String> runs) {
    if (metadata == null) {
      return;
    }
    List<Snapshot> expired =
        metadata.snapshots().stream()
            .filter(snapshot -> runs.contains(snapshot.summary().getOrDefault(RUN, "")))
            .toList();
    if (!expired.isEmpty()) {
      become(TableMetadata.buildFrom(metadata).removeSnapshots(expired));
    }
  }

  /**
   * Without its list of changes, or the library would leave all but the last commit out of the
   * table's history.
   */
  private void become(TableMetadata.Builder next) {
    metadata = next.discardChanges().build();
    changed = true;
  }

  /**
   * The library's own ways to create a table or change a schema would choose other field ids than
   * the files have.
   */
  private TableMetadata withSchemaOf(Commit commit) {
    String location = folder.uriOf(folder.table());
    if (metadata != null && !metadata.location().equals(location)) {
      throw Failure.failed(
          "Cannot commit to %s: its metadata is for files in %s, from where it was moved or copied. %s",
          location, metadata.location(), folder.howToRebuild());
    }
    TableMetadata.Builder next =
        metadata == null
            ? TableMetadata.buildFromEmpty(FORMAT_VERSION)
            : TableMetadata.buildFrom(metadata);
    if (commit.schema() != null) {
      next.setCurrentSchema(IcebergSchemas.of(commit.schema()), commit.lastFieldId());
    }
    if (metadata == null) {
      next.setDefaultPartitionSpec(PartitionSpec.unpartitioned())
          .setDefaultSortOrder(SortOrder.unsorted())
          .setLocation(location)
          .setProperties(PROPERTIES);
    }
    return next.build();
  }

  private Snapshot overwrite(TableMetadata base, Commit commit) {
    ExecutorService thisThread = MoreExecutors.newDirectExecutorService();
    DraftOperations operations =
        new DraftOperations(
            base,
            files,
            FIRST_ID + commit.sequence(),
            () -> folder.locate(MetadataFolder.nameOfNew(commit.run(), host)));
    OverwriteFiles overwrite =
        new BaseTable(operations, folder.table())
            .newOverwrite()
            .scanManifestsWith(thisThread)
            .writeManifestsWith(thisThread, 1)
            .overwriteByRowFilter(Expressions.alwaysTrue())
            .set(RUN, commit.run());
    for (IcebergTable.File file : commit.files()) {
      overwrite.addFile(
          DataFiles.builder(base.spec())
              .withPath(folder.uriOf(file.path()))
              .withFormat(FileFormat.PARQUET)
              .withRecordCount(file.rows())
              .withFileSizeInBytes(file.bytes())
              .build());
    }
    return overwrite.apply();
  }

  /**
   * Gives a commit the time of its snapshot in place of the clock's, so that one which is made late
   * is still found by that time. Iceberg takes no time from the future, or from before the
   * parent's.
   */
  private static Snapshot dated(Snapshot made, Commit commit, TableMetadata base) {
    Snapshot parent = base.currentSnapshot();
    long time =
        Math.max(
            Math.min(commit.time().toEpochMilli(), made.timestampMillis()),
            parent == null ? 0 : parent.timestampMillis() + 1);
    ObjectNode fields =
        Json.read(SnapshotParser.toJson(made).getBytes(UTF_8), ObjectNode.class, "a commit");
    return SnapshotParser.fromJson(fields.put("timestamp-ms", time).toString());
  }
}
