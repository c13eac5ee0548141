package dev.dynaferry.source.table;

import dev.dynaferry.base.Amount;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Host;
import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.engine.Step;
import dev.dynaferry.engine.budget.Pacer;
import dev.dynaferry.engine.run.Counts;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.Type;
import dev.dynaferry.table.ScanOptions;
import dev.dynaferry.table.Table;
import dev.dynaferry.table.TableState;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * How to read one table: with which options, how many items a page, and within which budget.
 *
 * @param ifDenied advice for a caller who may not read it; empty for none
 */
public record TableScan(
    Table table, ScanOptions options, int pageItems, Amount budget, String ifDenied) {
  public static final int PAGE_ITEMS = 1000;

  public TableScan(Table table, ScanOptions options, int pageItems, Amount budget) {
    this(table, options, pageItems, budget, "");
  }

  /** Reads every item as it is now. */
  public static TableScan consistent(Table table, Amount budget) {
    return new TableScan(table, ScanOptions.CONSISTENT, PAGE_ITEMS, budget);
  }

  public static TableScan of(Table table, DatasetConfig dataset) {
    return new TableScan(table, dataset.scan(), dataset.batchSize(), dataset.maxReadUnits());
  }

  public TableScan advising(String advice) {
    return new TableScan(table, options, pageItems, budget, advice);
  }

  /** Makes a read, and adds the advice if that is denied. */
  public <T> T advised(Supplier<T> read) {
    try {
      return read.get();
    } catch (Failure e) {
      throw e.kind() != Failure.Kind.DENIED || ifDenied.isEmpty()
          ? e
          : new Failure(e.kind(), e.getMessage() + ". " + ifDenied, e);
    }
  }

  public double unitsPerSecond(TableState state) {
    return budget.of((double) state.readUnitsFor(options));
  }

  TableScanner scanner(TableState state, Step step) {
    return new TableScanner(this, step.pacer(unitsPerSecond(state)));
  }

  /** Examines up to {@code size} items from across the table, outside any run. */
  public void sample(TableState state, int size, Host host, Consumer<Item> sink) {
    Pacer pacer = new Pacer(host, unitsPerSecond(state), host.now().plus(Duration.ofHours(1)));
    new TableScanner(this, pacer).sample(size, sink);
  }

  /** The types, other than NULL, that each attribute has in up to {@code size} items. */
  public Map<String, Set<Type>> sampleTypes(TableState state, int size, Step step) {
    Map<String, Set<Type>> types = new TreeMap<>();
    step.count(
        Counts.ofReadUnits(scanner(state, step).sample(size, item -> noteTypes(item, types))));
    return types;
  }

  /** Adds an item's attributes to those seen so far, and their types other than NULL. */
  public static void noteTypes(Item item, Map<String, Set<Type>> types) {
    item.attributes()
        .forEach(
            (name, value) -> {
              Set<Type> seen = types.computeIfAbsent(name, any -> new HashSet<>());
              if (value.type() != Type.NULL) {
                seen.add(value.type());
              }
            });
  }
}
