package dev.dynaferry.source.table;

import static java.util.Objects.requireNonNullElse;

import dev.dynaferry.base.Failure;
import dev.dynaferry.engine.Step;
import dev.dynaferry.engine.budget.Cost;
import dev.dynaferry.engine.budget.Pacer;
import dev.dynaferry.engine.run.Counts;
import dev.dynaferry.item.Item;
import dev.dynaferry.table.KeyCondition;
import dev.dynaferry.table.ScanOptions;
import dev.dynaferry.table.Table;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads pages of one table, each small enough for a moment of the worker's budget.
 *
 * @param queries if set, segment number N stands for the Nth of these
 */
record TableScanner(TableScan scan, Pacer pacer, @Nullable List<KeyCondition> queries) {

  private static final int SAMPLE_SEGMENTS = 4;

  /**
   * Small pages leave gaps for the application, and a worker that makes more calls learns sooner of
   * throttling.
   */
  private static final int PAGES_A_SECOND = 4;

  /** Each page is rounded up, so a smaller one would waste much of what it costs. */
  private static final int FEW_UNITS = 4;

  /**
   * Hands items to {@code sink} while they are wanted and the step has time, and counts the read
   * units.
   *
   * @return what is left of the segments
   */
  Segments advance(Segments segments, Step step, BooleanSupplier wanted, Consumer<Item> sink) {
    Segments left = segments;
    do {
      Table.Page page;
      try {
        page = read(left, pageItems());
      } catch (Failure e) {
        if (left.equals(segments) || !e.kind().isRetryable()) {
          throw e;
        }
        break; // What has been read gets its checkpoint, and the next step tries again.
      }
      left = left.after(handOut(page, step, sink));
    } while (!left.isFinished() && wanted.getAsBoolean() && !step.timeIsUp());
    return left;
  }

  /** Gives a page's items to {@code sink}, and counts them in a step. */
  static Table.Page handOut(Table.Page page, Step step, Consumer<Item> sink) {
    page.items().forEach(item -> item.lendParsed(sink));
    step.count(Counts.ofReadUnits(page.units()));
    step.progress(page.items().size());
    return page;
  }

  /**
   * Examines up to {@code size} items from across the table, and gives each to {@code sink}.
   * Without a filter, it gives none only if the table is empty.
   *
   * @return the read units
   */
  double sample(int size, Consumer<Item> sink) {
    Deque<Segments> open = partsToSample();
    double units = 0;
    for (int wanted = size; wanted > 0 && !open.isEmpty(); ) {
      int share = Math.min(wanted, (size + SAMPLE_SEGMENTS - 1) / SAMPLE_SEGMENTS);
      Segments segment = open.removeFirst();
      Table.Page page = read(segment, Math.min(share, pageItems()));
      page.items().forEach(item -> item.lendParsed(sink));
      units += page.units();
      wanted -= page.examined();
      if (page.next() != null) {
        open.addLast(segment.after(page));
      }
    }
    return units;
  }

  /**
   * Reads across the table until {@code takes} has said yes to {@code size} items. Pages grow with
   * what has been passed over, so a rare kind of item costs no more calls than a scan.
   */
  void samplePassing(int size, Predicate<Item> takes) {
    Deque<Segments> open = partsToSample();
    long examined = 0;
    for (int taken = 0; taken < size && !open.isEmpty(); ) {
      long share = Math.min(size - taken, (size + SAMPLE_SEGMENTS - 1) / SAMPLE_SEGMENTS);
      Segments segment = open.removeFirst();
      Table.Page page =
          read(segment, (int) Math.min(Math.max(share, examined - taken), pageItems()));
      for (Item item : page.items()) {
        if (taken < size && item.whileParsed(takes::test)) {
          taken++;
        }
      }
      examined += page.examined();
      if (page.next() != null) {
        open.addLast(segment.after(page));
      }
    }
  }

  private Deque<Segments> partsToSample() {
    Deque<Segments> open = new ArrayDeque<>();
    int parts = queries == null ? SAMPLE_SEGMENTS : queries.size();
    for (int i = 0; i < parts; i++) {
      open.add(Segments.of(i, i + 1, parts));
    }
    return open;
  }

  Table.Page read(Segments at, int most) {
    try {
      return scan.advised(() -> readWithinBudget(at, most));
    } catch (Failure e) {
      throw e.kind() != Failure.Kind.REFUSED || scan.options().equals(ScanOptions.CONSISTENT)
          ? e
          : Failure.badInput(
              "Cannot scan table %s with %sthese scan_kwargs; correct them. %s",
              new Failure.Loggable(scan.table().name()),
              new Failure.Loggable(scan.options().indexName() == null ? "" : "this index and "),
              e.getMessage());
    }
  }

  private Table.Page readWithinBudget(Segments at, int most) {
    double rate = pacer.rate();
    double units = Math.max(rate / PAGES_A_SECOND, Math.min(rate, FEW_UNITS));
    int limit = (int) Math.max(1, Math.min(most, units / at.unitsPerItem()));
    Table.Page page =
        pacer.call(
            Math.min(limit * at.unitsPerItem(), 128),
            queries == null
                ? Stream.ofNullable(at.start()).toList()
                : List.of(queries.get(at.next()).equal()),
            () ->
                queries == null
                    ? scan.table().scan(scan.options(), at.next(), at.total(), at.start(), limit)
                    : scan.table().query(scan.options(), queries.get(at.next()), at.start(), limit),
            read -> Cost.of(read.units()));
    pacer.progressed();
    return page;
  }

  private int pageItems() {
    return requireNonNullElse(scan.options().limit(), scan.pageItems());
  }
}
