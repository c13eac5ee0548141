package dev.dynaferry.source.table;

import dev.dynaferry.base.Amount;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Host;
import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.engine.Step;
import dev.dynaferry.engine.budget.Budget;
import dev.dynaferry.engine.budget.Pace;
import dev.dynaferry.engine.budget.Pacer;
import dev.dynaferry.engine.run.Counts;
import dev.dynaferry.item.Change;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.ItemLimits;
import dev.dynaferry.item.KeyAttribute;
import dev.dynaferry.item.Type;
import dev.dynaferry.item.Value;
import dev.dynaferry.source.InputRecord;
import dev.dynaferry.source.Source;
import dev.dynaferry.table.ScanOptions;
import dev.dynaferry.table.Table;
import dev.dynaferry.table.TableState;
import dev.dynaferry.transform.Transform;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * How to read one table: with which options, how many items a page, and within which budget.
 *
 * @param ifDenied advice for a caller who may not read it; empty for none
 * @param wanted for the name of the partition key, the only values that are of use; empty for any
 */
public record TableScan(
    Table table,
    ScanOptions options,
    int pageItems,
    Amount budget,
    String ifDenied,
    Function<String, Optional<Set<Value>>> wanted) {
  public static final int PAGE_ITEMS = 1000;

  public TableScan(Table table, ScanOptions options, int pageItems, Amount budget) {
    this(table, options, pageItems, budget, "", name -> Optional.empty());
  }

  /** Reads every item as it is now. */
  public static TableScan consistent(Table table, Amount budget) {
    return new TableScan(table, ScanOptions.CONSISTENT, PAGE_ITEMS, budget);
  }

  public static TableScan of(Table table, DatasetConfig dataset) {
    return new TableScan(
            table,
            dataset.follow() ? dataset.scan().consistent() : dataset.scan(),
            dataset.batchSize(),
            dataset.maxReadUnits())
        .narrowedBy(Transform.of(dataset.transform()));
  }

  public TableScan advising(String advice) {
    return new TableScan(table, options, pageItems, budget, advice, wanted);
  }

  /**
   * Reads only the partitions whose items can pass the transform's {@code where}, if it fixes them.
   */
  public TableScan narrowedBy(Transform transform) {
    return narrowedTo(name -> transform.valuesOf(transform.renamed(name)));
  }

  public TableScan narrowedTo(Function<String, Optional<Set<Value>>> values) {
    return new TableScan(table, options, pageItems, budget, ifDenied, values);
  }

  /**
   * The partition keys to query; empty to scan. A query's filter may not name the key, and an index
   * has another.
   */
  public Optional<List<Item>> partitions(TableState state) {
    KeyAttribute key = state.definition().key().partitionKey();
    return wanted
        .apply(key.name())
        .filter(any -> options.indexName() == null && options.filterExpression() == null)
        .map(
            values ->
                values.stream()
                    .filter(
                        value ->
                            value.type() == key.type()
                                && ItemLimits.size(value) > 0
                                && ItemLimits.size(value) <= ItemLimits.MAX_PARTITION_KEY_BYTES)
                    .map(value -> Item.of(Map.of(key.name(), value)))
                    .toList());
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

  /** The most that its budget can come to. */
  public double unitsPerSecond(TableState state) {
    return budgetFor(Budget.Work.SCAN, state).most();
  }

  public Budget budgetFor(Budget.Work work, TableState state) {
    return new Budget(table, state, work, state.partFor(options), budget);
  }

  TableScanner scanner(TableState state, Step step) {
    return new TableScanner(
        this, step.pacer(budgetFor(Budget.Work.SCAN, state)), partitions(state).orElse(null));
  }

  private TableScanner scanner(TableState state, Host host) {
    Pacer.Worker alone = Pacer.Worker.oneOf(1, host, host.now().plus(Duration.ofDays(1)));
    return new TableScanner(
        this,
        new Pacer(budgetFor(Budget.Work.SCAN, state), alone, Pace.FRESH),
        partitions(state).orElse(null));
  }

  /**
   * Reads from the start for as long as more is wanted, outside any run, and gives the read units.
   *
   * @param firstPage how many items to ask for at first. Each later page is larger.
   */
  public double readWhileWanted(TableState state, int firstPage, Host host, Source.Reader reader) {
    TableScanner scanner = scanner(state, host);
    int parts = partitions(state).map(List::size).orElse(1);
    double units = 0;
    int limit = Math.min(firstPage, pageItems);
    for (Segments left = Segments.of(0, parts, parts);
        !left.isFinished() && reader.wantsMore();
        limit = Math.min(4 * limit, pageItems)) {
      Table.Page page = scanner.read(left, limit);
      page.items().stream()
          .takeWhile(item -> reader.wantsMore())
          .forEach(
              item ->
                  item.lendParsed(
                      parsed -> reader.add(new InputRecord.Parsed(Change.of(null, parsed), ""))));
      units += page.units();
      left = left.after(page);
    }
    return units;
  }

  /** Reads one page of up to {@code most} items, and gives what is left of the segments. */
  public Segments readPage(
      TableState state, Segments at, int most, Step step, Consumer<Item> sink) {
    return at.after(TableScanner.handOut(scanner(state, step).read(at, most), step, sink));
  }

  /** Examines up to {@code size} items from across the table, outside any run. */
  public void sample(TableState state, int size, Host host, Consumer<Item> sink) {
    scanner(state, host).sample(size, sink);
  }

  /** As {@link #sample}, but reads on until {@code takes} has said yes to {@code size} items. */
  public void samplePassing(TableState state, int size, Host host, Predicate<Item> takes) {
    scanner(state, host).samplePassing(size, takes);
  }

  /** The types, other than NULL, that each attribute has in up to {@code size} items. */
  public Map<String, Set<Type>> sampleTypes(TableState state, int size, Step step) {
    return sampleTypes(state, size, step, item -> {});
  }

  /** The same, and {@code observer} sees each of the items. */
  public Map<String, Set<Type>> sampleTypes(
      TableState state, int size, Step step, Consumer<Item> observer) {
    Map<String, Set<Type>> types = new TreeMap<>();
    step.count(
        Counts.ofReadUnits(
            scanner(state, step).sample(size, observer.andThen(item -> noteTypes(item, types)))));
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
