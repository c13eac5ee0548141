package dev.dynaferry.engine.sort;

import dev.dynaferry.engine.RunView;
import dev.dynaferry.item.Item;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Stages items that no merge will read, in the order in which they come. All have the same place,
 * so their files count as sorted, and no item waits in memory.
 */
public final class ItemSpool implements AutoCloseable {
  private static final byte[] NO_KEY = {};

  private final RunView view;
  private final List<SortedFile> files;
  private @Nullable SortedWriter writer;

  /** Continues a task's files, which it makes about as large as a {@link Sorter}'s. */
  public ItemSpool(RunView view, List<SortedFile> earlier) {
    this.view = view;
    this.files = new ArrayList<>(earlier);
  }

  public void add(Item item) {
    if (writer == null) {
      writer = new SortedWriter(view.store(), view.newStagedPath());
    }
    writer.add(new SortEntry(0, NO_KEY, 0, item.json()));
    if (writer.rawBytes() >= view.tuning().sortBytes()) {
      endFile();
    }
  }

  /** Stores the open file, and gives all of the task's files. */
  public List<SortedFile> finish() {
    endFile();
    return List.copyOf(files);
  }

  private void endFile() {
    if (writer != null) {
      writer.finish().ifPresent(files::add);
      close();
    }
  }

  @Override
  public void close() {
    if (writer != null) {
      writer.close();
      writer = null;
    }
  }
}
