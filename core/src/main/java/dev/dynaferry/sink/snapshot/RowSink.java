package dev.dynaferry.sink.snapshot;

import dev.dynaferry.base.Failure;
import dev.dynaferry.engine.StageResult;
import dev.dynaferry.engine.Step;
import dev.dynaferry.engine.run.Counts;
import dev.dynaferry.engine.sort.ItemSpool;
import dev.dynaferry.engine.sort.SortEntry;
import dev.dynaferry.engine.sort.SortedFile;
import dev.dynaferry.engine.sort.Sorter;
import dev.dynaferry.item.InvalidRecord;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.Type;
import dev.dynaferry.source.InputRecord;
import dev.dynaferry.source.Sink;
import dev.dynaferry.transform.SplitBy;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Stages every item, and notes the shapes of all for the schema.
 *
 * @param merging whether the items will be merged, and so must be sorted by their rows' identities
 * @param shaped whether a projection or a transform may have left out what tells the items apart
 * @param split null for a snapshot that is not in parts
 * @param pins the types of some columns
 */
public record RowSink(
    String table,
    StageResult<RowIdentity> identities,
    StageResult<Boolean> merging,
    boolean shaped,
    @Nullable SplitBy split,
    Map<String, Type> pins)
    implements Sink<RowSink.Staged> {
  private static final int ITEMS_BETWEEN_CHECKS = 256;

  /** A key is kept for each type in each place, so a long one is cut. */
  private static final int MAX_KEY_LENGTH = 300;

  public record Staged(List<SortedFile> files, PartShapes shapes) {}

  public static List<SortedFile> files(List<Staged> tasks) {
    return tasks.stream().flatMap(task -> task.files().stream()).toList();
  }

  @Override
  public Staged empty() {
    return new Staged(List.of(), PartShapes.none());
  }

  @Override
  public Receiver<Staged> open(Staged earlier, Step step) {
    RowIdentity identity = identities.of(step.view());
    boolean merges = merging.of(step.view());
    Sorter sorter = new Sorter(step.view(), earlier.files(), 1);
    ItemSpool spool = new ItemSpool(step.view(), earlier.files());
    PartShapes shapes = earlier.shapes();
    return new Receiver<>() {
      private long items;

      /**
       * Throws {@link InvalidRecord} for an item that has no part, and then keeps nothing of it.
       */
      @Override
      public void add(InputRecord record) {
        Item item = record.item();
        if (merges && shaped) {
          requireKey(item, identity);
        }
        // Its shape needs all attributes, so they are parsed once for both.
        String value =
            split == null || item.attributes().isEmpty() ? SplitBy.NO_VALUE : split.valueOf(item);
        shapes.of(value).add(item, pins, () -> nameOf(item, identity));
        if (++items % ITEMS_BETWEEN_CHECKS == 0) {
          shapes.checkWidth();
        }
        if (merges) {
          sorter.add(SortEntry.of(identity.of(item), 0, item.json()));
        } else if (split != null) {
          sorter.add(SplitStage.entry(value, item));
        } else {
          spool.add(item);
        }
      }

      @Override
      public Staged finish() {
        step.count(Counts.ofRead(items));
        return new Staged(merges || split != null ? sorter.finish() : spool.finish(), shapes);
      }

      @Override
      public void close() {
        spool.close();
      }
    };
  }

  private static String nameOf(Item item, RowIdentity identity) {
    return StringUtils.abbreviate(item.only(identity.key().names()).toString(), MAX_KEY_LENGTH);
  }

  private void requireKey(Item item, RowIdentity identity) {
    Set<String> found = identity.of(item).attributes().keySet();
    boolean byUniqueKeys =
        !identity.uniqueKeys().isEmpty() && found.containsAll(identity.uniqueKeys());
    if (!byUniqueKeys && !found.containsAll(identity.key().names())) {
      throw Failure.badSetup(
          "Cannot tell the items of table %s apart: keep its key %s in the "
              + "ProjectionExpression of scan_kwargs, and through set and remove",
          table, identity.key().names());
    }
  }
}
