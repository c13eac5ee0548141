package dev.dynaferry.job.describe;

import dev.dynaferry.engine.Step;
import dev.dynaferry.engine.run.Counts;
import dev.dynaferry.item.Item;
import dev.dynaferry.source.table.Segments;
import dev.dynaferry.source.table.TableScan;
import dev.dynaferry.table.TableState;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * The first items of each share of a scan. The scan can go on from where they end, so no item is
 * read twice.
 *
 * @param items those of each share, in the order in which they were read
 * @param left what remains of each share
 */
record Sample(List<List<Item>> items, List<Segments> left) {
  static final int MOST_ITEMS = 5000;
  static final long MOST_BYTES = 16 << 20;
  static final Duration LONGEST_TIME = Duration.ofSeconds(10);
  private static final int PAGE_ITEMS = 250;

  /**
   * Reads a page of each share in turn, so that no large partition can take up the whole sample. It
   * has no item only if the table has none.
   */
  static Sample take(TableScan scan, TableState table, Step step, Consumer<Item> observer) {
    // One share for each worker, whatever the table's size, since each ends as a profile in memory.
    List<Segments> left =
        new ArrayList<>(Segments.plan(0, scan.unitsPerSecond(table), null, step.view().tuning()));
    List<List<Item>> items = left.stream().<List<Item>>map(any -> new ArrayList<>()).toList();
    Instant end = step.view().host().now().plus(LONGEST_TIME);
    int page = Math.max(1, Math.min(PAGE_ITEMS, MOST_ITEMS / left.size()));
    int count = 0;
    long bytes = 0;
    for (int share = 0;
        count < MOST_ITEMS
            && bytes < MOST_BYTES
            && (count == 0 || step.view().host().now().isBefore(end))
            && !left.stream().allMatch(Segments::isFinished);
        share = (share + 1) % left.size()) {
      if (!left.get(share).isFinished()) {
        List<Item> read = new ArrayList<>();
        Consumer<Item> sink = observer.andThen(item -> read.add(item.compact()));
        left.set(
            share,
            scan.readPage(table, left.get(share), Math.min(page, MOST_ITEMS - count), step, sink));
        items.get(share).addAll(read);
        count += read.size();
        bytes += read.stream().mapToLong(item -> item.json().length).sum();
      }
    }
    step.count(Counts.ofRead(count));
    return new Sample(items, left);
  }
}
