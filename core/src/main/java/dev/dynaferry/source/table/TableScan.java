package dev.dynaferry.source.table;

import dev.dynaferry.base.Amount;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Host;
import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.config.TransformSettings;
import dev.dynaferry.engine.Step;
import dev.dynaferry.engine.budget.Budget;
import dev.dynaferry.engine.budget.Pace;
import dev.dynaferry.engine.budget.Pacer;
import dev.dynaferry.engine.run.Counts;
import dev.dynaferry.item.Change;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.KeySchema;
import dev.dynaferry.item.Type;
import dev.dynaferry.source.InputRecord;
import dev.dynaferry.source.Source;
import dev.dynaferry.table.Index;
import dev.dynaferry.table.KeyCondition;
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
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How to read one table: with which options, how many items a page, and within which budget.
 *
 * @param ifDenied advice for a caller who may not read it; empty for none
 * @param transform what the items will go through, which must find its attributes in an index
 */
public record TableScan(
    Table table,
    ScanOptions options,
    int pageItems,
    Amount budget,
    String ifDenied,
    Selection selection,
    Transform transform) {
  public static final int PAGE_ITEMS = 1000;

  public TableScan(Table table, ScanOptions options, int pageItems, Amount budget) {
    this(
        table, options, pageItems, budget, "", Selection.ALL, Transform.of(TransformSettings.NONE));
  }

  /** Reads every item as it is now. */
  public static TableScan consistent(Table table, Amount budget) {
    return new TableScan(table, ScanOptions.CONSISTENT, PAGE_ITEMS, budget);
  }

  public static TableScan of(Table table, DatasetConfig dataset) {
    Transform transform = Transform.of(dataset.transform());
    return new TableScan(
        table,
        dataset.follow() ? dataset.scan().consistent() : dataset.scan(),
        dataset.batchSize(),
        dataset.maxReadUnits(),
        "",
        Selection.ofRenamed(transform),
        transform);
  }

  public TableScan advising(String advice) {
    return new TableScan(table, options, pageItems, budget, advice, selection, transform);
  }

  /** Reads only around the wanted items, where their keys allow that. */
  public TableScan narrowedTo(Selection wanted) {
    return new TableScan(table, options, pageItems, budget, ifDenied, wanted, transform);
  }

  /** Empty if it reads the table itself. Throws BAD_INPUT if the index cannot serve it. */
  public Optional<IndexRules> index(TableState state) {
    Optional<IndexRules> rules = IndexRules.of(table.name(), state, options);
    rules.ifPresent(index -> index.requireWhatIsRead(transform));
    return rules;
  }

  /** What the reader of an index may not expect. */
  public List<String> warnings(TableState state) {
    return index(state).map(index -> index.warnings(selection)).orElse(List.of());
  }

  /** The queries of each partition to read; empty to scan. A query's filter may not name a key. */
  public Optional<List<List<KeyCondition>>> partitions(TableState state) {
    Index index = index(state).map(IndexRules::index).orElse(null);
    if (options.filterExpression() != null) {
      return Optional.empty();
    }
    KeySchema key = state.definition().key();
    return index == null
        ? selection.queries(List.of(key.partitionKey()), Stream.ofNullable(key.sortKey()).toList())
        : selection.queries(index.partitionKey(), index.sortKey());
  }

  private @Nullable List<KeyCondition> queries(TableState state) {
    return partitions(state).map(all -> all.stream().flatMap(List::stream).toList()).orElse(null);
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
    return new TableScanner(this, step.pacer(budgetFor(Budget.Work.SCAN, state)), queries(state));
  }

  private TableScanner scanner(TableState state, Host host) {
    Pacer.Worker alone = Pacer.Worker.oneOf(1, host, host.now().plus(Duration.ofDays(1)));
    return new TableScanner(
        this, new Pacer(budgetFor(Budget.Work.SCAN, state), alone, Pace.FRESH), queries(state));
  }

  /**
   * Reads from the start for as long as more is wanted, outside any run, and gives the read units.
   *
   * @param firstPage how many items to ask for at first. Each later page is larger.
   */
  public double readWhileWanted(TableState state, int firstPage, Host host, Source.Reader reader) {
    TableScanner scanner = scanner(state, host);
    int parts = scanner.queries() == null ? 1 : scanner.queries().size();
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
