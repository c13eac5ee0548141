package dev.dynaferry.sink.snapshot;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.base.Digests;
import dev.dynaferry.engine.RunView;
import dev.dynaferry.engine.Tuning;
import dev.dynaferry.engine.sort.SortEntry;
import dev.dynaferry.engine.sort.SortedFile;
import dev.dynaferry.engine.sort.SortedFiles;
import dev.dynaferry.format.DataFile;
import dev.dynaferry.format.schema.Schema;
import dev.dynaferry.item.Change;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.Operation;
import dev.dynaferry.source.RejectedKeys;
import java.security.MessageDigest;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Writes the files of one hash range: its data, and its index and changes where wanted. */
public final class RangeFiles implements AutoCloseable {
  private static final String INDEX = "index/";

  /** The files of a range, and how its rows differ from the previous snapshot's. */
  public record Result(
      @Nullable DataFile data,
      List<DataFile> changes,
      @Nullable SortedFile index,
      long added,
      long changed,
      long removed) {}

  /**
   * What the files of all ranges have in common.
   *
   * @param schema null for a snapshot in parts, whose data files a {@link SplitStage} writes
   */
  public record Layout(
      OutputFolder output,
      SnapshotContents contents,
      @Nullable Schema schema,
      RowIdentity identity) {}

  private final SnapshotContents contents;
  private final OutputFolder output;
  private final Tuning tuning;
  private final @Nullable Schema schema;
  private final RowIdentity identity;
  private final RejectedKeys rejected;
  private final int range;
  private final int ranges;
  private final MessageDigest sha256 = Digests.sha256();
  private final Map<Integer, DataFileWriter> changes = new TreeMap<>();
  private final SortedFiles privateFiles;
  private @Nullable DataFileWriter data;
  private long added;
  private long changed;
  private long removed;

  RangeFiles(Layout layout, RejectedKeys rejected, RunView view, int range, int ranges) {
    this.rejected = rejected;
    this.contents = layout.contents();
    this.output = layout.output();
    this.tuning = view.tuning();
    this.schema = layout.schema();
    this.identity = layout.identity();
    this.range = range;
    this.ranges = ranges;
    this.privateFiles =
        new SortedFiles(
            output.store(),
            output.path(ChangeIndex.FOLDER),
            range + "-" + view.host().uniqueName());
  }

  /** Takes a row that has an item now, or had an index entry before, or both. */
  void add(SortEntry row, @Nullable Item item, @Nullable SortEntry indexed) {
    IndexEntry before = indexed == null ? null : IndexEntry.of(indexed);
    if (item != null && schema != null) {
      data().write(item);
    }
    if (before != null && before.isOfRejectedItem(rejected, item, identity.key())) {
      privateFiles.add(INDEX, row, IndexEntry.outOfDate(before.remembered()).value(row));
      return;
    }
    if (item == null) {
      removed++;
      change(Operation.DELETE, identity.remembered(requireNonNull(before).remembered()));
      return;
    }
    if (!contents.changes()) {
      return;
    }
    IndexEntry now =
        IndexEntry.of(
            item, identity.isPrimaryKey() ? row.keyItem() : identity.remembered(item), sha256);
    privateFiles.add(INDEX, row, now.value(row));
    if (before == null) {
      added++;
    } else if (before.hasDigestOf(now)) {
      return;
    } else {
      changed++;
      Item old = identity.remembered(before.remembered());
      if (!old.equals(now.remembered())) {
        change(Operation.DELETE, old); // The row has moved to another key.
      }
    }
    change(Operation.PUT, item);
  }

  Result finish() {
    // Even an empty table has one file, which shows its columns.
    DataFile dataFile = data != null || (range == 0 && schema != null) ? data().finish() : null;
    return new Result(
        dataFile,
        changes.values().stream().map(DataFileWriter::finish).toList(),
        privateFiles.finish(INDEX),
        added,
        changed,
        removed);
  }

  private void change(Operation operation, Item item) {
    // Where a key can pass from one row to another, all DELETEs are in earlier files than all PUTs.
    int number = identity.isPrimaryKey() || operation == Operation.DELETE ? range : ranges + range;
    changes.computeIfAbsent(number, output::changes).write(Change.of(operation, item));
  }

  private DataFileWriter data() {
    if (data == null) {
      data = output.data(range, contents.format(), requireNonNull(schema), tuning);
    }
    return data;
  }

  @Override
  public void close() {
    if (data != null) {
      data.close();
    }
    changes.values().forEach(DataFileWriter::close);
    privateFiles.close();
  }
}
