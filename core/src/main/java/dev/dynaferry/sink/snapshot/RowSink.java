package dev.dynaferry.sink.snapshot;

import dev.dynaferry.base.Failure;
import dev.dynaferry.engine.StageResult;
import dev.dynaferry.engine.Step;
import dev.dynaferry.engine.run.Counts;
import dev.dynaferry.engine.sort.ItemSpool;
import dev.dynaferry.engine.sort.SortEntry;
import dev.dynaferry.engine.sort.SortedFile;
import dev.dynaferry.engine.sort.Sorter;
import dev.dynaferry.format.schema.Shape;
import dev.dynaferry.item.Item;
import dev.dynaferry.source.InputRecord;
import dev.dynaferry.source.Sink;
import java.util.List;
import java.util.Set;

/**
 * Stages every item, and notes the shapes of all for the schema.
 *
 * @param merging whether the items will be merged, and so must be sorted by their rows' identities
 * @param shaped whether a projection or a transform may have left out what tells the items apart
 */
public record RowSink(
    String table, StageResult<RowIdentity> identities, StageResult<Boolean> merging, boolean shaped)
    implements Sink<RowSink.Staged> {
  public record Staged(List<SortedFile> files, Shape shape) {}

  public static List<SortedFile> files(List<Staged> tasks) {
    return tasks.stream().flatMap(task -> task.files().stream()).toList();
  }

  @Override
  public Staged empty() {
    return new Staged(List.of(), new Shape());
  }

  @Override
  public Receiver<Staged> open(Staged earlier, Step step) {
    RowIdentity identity = identities.of(step.view());
    boolean merges = merging.of(step.view());
    Sorter sorter = new Sorter(step.view(), earlier.files(), 1);
    ItemSpool spool = new ItemSpool(step.view(), earlier.files());
    Shape shape = earlier.shape();
    long itemsBefore = shape.items();
    return new Receiver<>() {
      @Override
      public void add(InputRecord record) {
        Item item = record.item();
        if (merges && shaped) {
          requireKey(item, identity);
        }
        shape.add(item);
        if (merges) {
          sorter.add(SortEntry.of(identity.of(item), 0, item.json()));
        } else {
          spool.add(item);
        }
      }

      @Override
      public Staged finish() {
        step.count(Counts.ofRead(shape.items() - itemsBefore));
        return new Staged(merges ? sorter.finish() : spool.finish(), shape);
      }

      @Override
      public void close() {
        spool.close();
      }
    };
  }

  private void requireKey(Item item, RowIdentity identity) {
    Set<String> found = identity.of(item).attributes().keySet();
    boolean byUniqueKeys =
        !identity.uniqueKeys().isEmpty() && found.containsAll(identity.uniqueKeys());
    if (!byUniqueKeys && !found.containsAll(identity.key().names())) {
      throw Failure.badInput(
          "Cannot tell the items of table %s apart: keep its key %s in the "
              + "ProjectionExpression of scan_kwargs, and through set and remove",
          table, identity.key().names());
    }
  }
}
