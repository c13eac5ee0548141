package dev.dynaferry.fake;

import static dev.dynaferry.fake.TableRules.require;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Host;
import dev.dynaferry.base.Lists;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.ItemLimits;
import dev.dynaferry.item.KeySchema;
import dev.dynaferry.item.Value;
import dev.dynaferry.store.Stores;
import dev.dynaferry.table.Capacity;
import dev.dynaferry.table.CapacityUnits;
import dev.dynaferry.table.ChangeStream;
import dev.dynaferry.table.Condition;
import dev.dynaferry.table.Direction;
import dev.dynaferry.table.Guard;
import dev.dynaferry.table.Index;
import dev.dynaferry.table.KeyCondition;
import dev.dynaferry.table.Recovery;
import dev.dynaferry.table.ScanOptions;
import dev.dynaferry.table.Table;
import dev.dynaferry.table.TableDefinition;
import dev.dynaferry.table.TableSettings;
import dev.dynaferry.table.TableState;
import dev.dynaferry.table.ThrottlingReason;
import dev.dynaferry.table.UpdateExpression;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A DynamoDB table in memory. As on AWS, it is missing to item calls while it is being created,
 * takes writes that then vanish while it is being deleted, and reports sizes up to six hours old.
 */
public final class FakeTable implements Table {
  /** How long creating or deleting a table, or adding an index, takes on the host's clock. */
  public static final Duration TRANSITION = Duration.ofSeconds(5);

  private final Host host;
  private final String name;
  private final Duration transition;
  private final Map<String, Predicate<Item>> filters = new HashMap<>();
  private final StreamHistory streams;
  private final CapacityModel capacity;
  private final RequestTokens tokens = new RequestTokens();
  private @Nullable TableLife life;
  private RecoveryModel.@Nullable Destination exportFiles;
  private int lives;
  private volatile boolean metricsDenied;

  /** A handle on a table that does not exist yet. */
  public FakeTable(Host host, String name) {
    this(host, name, TRANSITION);
  }

  FakeTable(Host host, String name, Duration transition) {
    this.transition = transition;
    this.host = host;
    this.name = name;
    streams = new StreamHistory(host::now);
    capacity = new CapacityModel(host::now, () -> describe().orElseThrow());
  }

  /** Sets a scene: the table is ACTIVE at once, with these items, which its size hints miss. */
  public synchronized FakeTable seed(TableDefinition definition, List<Item> items) {
    TableLife seeded = begin(definition, TableSettings.NONE, host.now());
    items.forEach(item -> TableRules.checkItem(definition, item));
    items.forEach(seeded.items::put);
    return this;
  }

  /** Every item, in scan order; none if there is no table. */
  public synchronized List<Item> items() {
    return current().map(table -> table.items.all()).orElse(List.of());
  }

  /** The item with a key, if any. Looking takes no capacity. */
  public synchronized @Nullable Item peek(Item key) {
    TableLife table = open();
    TableRules.checkKey(table.definition.key(), key);
    return table.items.get(key);
  }

  /** Measures every call on items, and throttles them once it is told to. */
  public CapacityModel capacity() {
    return capacity;
  }

  public void denyMetrics() {
    metricsDenied = true;
  }

  /** Gives a provisioned table other units, as auto scaling does. */
  public synchronized void provision(Capacity units) {
    TableLife table = existing();
    table.definition =
        new TableDefinition(table.definition.key(), table.definition.indexes(), units);
  }

  /** Brings the reported item count and size up to date. */
  public synchronized void refreshHints() {
    existing().refreshHints(host.now());
  }

  public synchronized void setDropObstacles(List<String> obstacles) {
    existing().dropObstacles = List.copyOf(obstacles);
  }

  /** Says what a filter expression means, since a fake parses none. */
  public synchronized void defineFilter(String expression, Predicate<Item> meaning) {
    filters.put(expression, meaning);
  }

  /** Turns a stream of two shards on, and gives its ARN. */
  public String turnStreamOn(ChangeStream.View view) {
    return turnStreamOn(view, StreamHistory.FIRST_SHARDS);
  }

  public synchronized String turnStreamOn(ChangeStream.View view, int shards) {
    TableLife table = existing();
    require(table.stream == null && table.goneAt == null, "it has a stream, or is being deleted");
    table.stream = streams.begin(table.definition.key(), view, shards);
    return TableLife.streamArnPrefix(name) + table.stream.label();
  }

  public synchronized void turnStreamOff() {
    existing().turnStreamOff();
  }

  /** Removes an item as time to live does. */
  public synchronized void expire(Item key) {
    existing().write(key, null, true);
  }

  /** Turns point-in-time recovery on. Its exports go to these stores. */
  public synchronized RecoveryModel turnRecoveryOn(Stores stores) {
    TableLife table = existing();
    RecoveryModel recovery =
        new RecoveryModel(host::now, table.definition.key(), RecoveryModel.Delays.OF_DYNAMODB);
    table.recovery = recovery;
    exportFiles = (folder, path, bytes) -> stores.open(folder).put(path, bytes);
    return recovery;
  }

  @Override
  public Recovery recovery() {
    return new Recovery() {
      @Override
      public Optional<Recovery.Reach> reach() {
        return Optional.ofNullable(existing().recovery).map(RecoveryModel::reach);
      }

      @Override
      public String start(Recovery.Request request) {
        return model().start(request, items(), requireNonNull(exportFiles));
      }

      @Override
      public Recovery.Progress progress(String tableArn, String export) {
        return model().progress(export).orElseThrow(FakeTable.this::missing);
      }

      private RecoveryModel model() {
        return Optional.ofNullable(existing().recovery)
            .orElseThrow(() -> Failure.badInput("Cannot export table %s: recovery is off", name));
      }
    };
  }

  /** The controls of the newest stream, whether it is still on or not. */
  public StreamModel streamControls() {
    return streams.latest();
  }

  @Override
  public ChangeStream stream(String arn) {
    return new FakeStream(streams, TableLife.streamArnPrefix(name), arn);
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public synchronized Optional<TableState> describe() {
    return current().map(table -> table.state(name, host.now()));
  }

  @Override
  public synchronized Page scan(
      ScanOptions options, int segment, int totalSegments, @Nullable Item start, int limit) {
    TableLife table = open();
    String expression = options.filterExpression();
    Predicate<Item> filter = expression == null ? item -> true : filters.get(expression);
    if (filter == null) {
      throw new IllegalArgumentException("Call defineFilter for " + expression);
    }
    ScanView view = new ScanView(table.definition, options, filter);
    StoredItems items =
        options.indexName() == null ? table.items : table.items.through(view, item -> true);
    return served(table, options, items.scan(view, segment, totalSegments, start, limit));
  }

  @Override
  public synchronized Page query(
      ScanOptions options, KeyCondition keys, @Nullable Item start, int limit) {
    TableLife table = open();
    require(options.filterExpression() == null, "a fake's query takes no filter");
    ScanView view = new ScanView(table.definition, options, item -> true);
    Predicate<Item> matches = view.matcherOf(keys);
    require(start == null || matches.test(start), "the start key is outside the key condition");
    return served(
        table, options, table.items.through(view, matches).scan(view, 0, 1, start, limit));
  }

  private Page served(TableLife table, ScanOptions options, Page page) {
    take(Demand.ofPage(table.definition, options.indexName(), page.items(), page.units()));
    return page;
  }

  private Demand take(Demand demand) {
    List<ThrottlingReason> reasons = capacity.take(demand);
    if (!reasons.isEmpty()) {
      throw Failure.throttled(
          "Cannot use table " + name + ": it is throttled",
          ThrottlingReason.inWords(reasons),
          null);
    }
    return demand;
  }

  /**
   * Serves what it can of a batch, and gives the rest. If that is all of it, the call is throttled.
   */
  private List<Item> serveEach(List<Item> batch, Consumer<Item> serve) {
    List<Item> left = new ArrayList<>();
    for (Item item : batch) {
      try {
        serve.accept(item);
      } catch (Failure e) {
        left.add(item);
        if (e.kind() != Failure.Kind.THROTTLED || left.size() == batch.size()) {
          throw e;
        }
      }
    }
    return left;
  }

  @Override
  public synchronized Lookup get(Item key) {
    Item item = peek(key);
    double units = CapacityUnits.toRead(CapacityUnits.size(item), true);
    take(Demand.of(Direction.READ, open().definition, key, units));
    return new Lookup(item, units);
  }

  @Override
  public synchronized Lookups getBatch(List<Item> keys) {
    require(!keys.isEmpty() && keys.size() <= MAX_BATCH_KEYS, "a batch holds 1 to 100 keys");
    require(Set.copyOf(keys).size() == keys.size(), "the batch repeats a key");
    List<Lookup> found = new ArrayList<>();
    List<Item> left = serveEach(keys, key -> found.add(get(key)));
    return new Lookups(
        found.stream().flatMap(each -> Stream.ofNullable(each.item())).toList(),
        left,
        found.stream().mapToDouble(Lookup::units).sum());
  }

  @Override
  public synchronized BatchResult writeBatch(List<Item> puts, List<Item> deletes) {
    TableLife table = open();
    KeySchema key = table.definition.key();
    List<Item> all = Stream.concat(puts.stream(), deletes.stream()).toList();
    require(!all.isEmpty() && all.size() <= MAX_BATCH_ITEMS, "a batch holds 1 to 25 items");
    require(
        all.stream().mapToLong(item -> item.json().length).sum() <= MAX_BATCH_BYTES,
        "a batch holds 16 MB");
    puts.forEach(item -> TableRules.checkItem(table.definition, item));
    deletes.forEach(deleted -> TableRules.checkKey(key, deleted));
    require(
        all.stream().map(key::keyOf).distinct().count() == all.size(), "the batch repeats a key");
    List<Demand> served = new ArrayList<>();
    List<Item> left =
        serveEach(
            all, item -> served.add(change(table, item, deletes.contains(item) ? null : item)));
    Demand total = Demand.together(Direction.WRITE, served);
    return new BatchResult(
        puts.stream().filter(left::contains).toList(),
        deletes.stream().filter(left::contains).toList(),
        total.units(),
        total.indexUnits());
  }

  /** Gives a record's key this item, or none. */
  private Demand change(TableLife table, Item record, @Nullable Item item) {
    Demand demand = take(Demand.ofWrite(table.definition, record, table.items.get(record), item));
    table.write(record, item);
    return demand;
  }

  @Override
  public synchronized WriteResult put(KeySchema key, Item item, Condition condition) {
    TableRules.checkItem(open().definition, item);
    return write(key, item, condition, table -> change(table, item, item));
  }

  @Override
  public synchronized WriteResult update(
      KeySchema key, Item record, List<String> remove, Condition condition) {
    String raises = condition.raises();
    UpdateExpression.of(record.without(key.names()), remove, raises);
    require(
        raises == null || (record.get(raises) == null && !remove.contains(raises)),
        "two paths overlap");
    TableRules.refuseInvalid(() -> remove.forEach(ItemLimits::checkName));
    require(
        record.only(remove).attributes().isEmpty(), "a key or a set attribute cannot be removed");
    TableRules.checkItem(open().definition, record);
    WriteResult result =
        write(
            key,
            record,
            condition,
            table -> {
              Item old = requireNonNullElse(table.items.get(record), record);
              Item merged = raised(old, raises).with(record).without(remove);
              TableRules.refuseInvalid(() -> ItemLimits.check(merged));
              return change(table, record, merged);
            });
    Guard guard = condition.guard();
    return !result.applied() || (guard != null && guard.approximate())
        ? result
        : new WriteResult(true, result.units(), result.indexUnits(), null);
  }

  private static Item raised(Item item, @Nullable String name) {
    return name != null && item.get(name) instanceof Value.Num number
        ? item.with(
            Item.of(Map.of(name, new Value.Num(number.decimal().add(BigDecimal.ONE).toString()))))
        : item;
  }

  @Override
  public synchronized WriteResult delete(KeySchema key, Item record, Condition condition) {
    return write(key, record, condition, table -> change(table, record, null));
  }

  @Override
  public synchronized MoveResult move(
      KeySchema key, String token, Item oldKey, Item item, Condition condition) {
    TableLife table = open();
    TableDefinition definition = table.definition;
    TableRules.checkKey(definition.key(), oldKey);
    TableRules.checkItem(definition, item);
    require(!key.keyOf(item).equals(oldKey), "a transaction has two actions on one item");
    require(token.length() <= RequestTokens.MAX_LENGTH, "the token is too long");
    String request = oldKey + " " + item + " " + condition;
    RequestTokens.Standing standing = tokens.of(token, request, host.now());
    if (standing == RequestTokens.Standing.MISMATCHED) {
      throw Failure.failed("Cannot write to table %s: another request had this token", name);
    }
    if (standing == RequestTokens.Standing.REPEATED) {
      Demand read = take(Demand.of(Direction.READ, definition, item, 4));
      return new MoveResult(new WriteResult(true, read.units(), Map.of(), null), false);
    }
    Item old = table.items.get(oldKey);
    Item other = table.items.get(item);
    boolean holds = holds(condition, oldKey, old);
    boolean applies = holds && other == null;
    Demand demand =
        take(
            Demand.together(
                    Direction.WRITE,
                    List.of(
                        Demand.ofWrite(definition, item, other, applies ? item : other),
                        Demand.ofWrite(definition, oldKey, old, applies ? null : old)))
                .inTransaction());
    if (applies) {
      table.write(item, item);
      table.write(oldKey, null);
      tokens.applied(token, request, host.now());
    }
    return new MoveResult(
        new WriteResult(applies, demand.units(), demand.indexUnits(), holds ? null : old),
        other != null);
  }

  private static boolean holds(Condition condition, Item record, @Nullable Item stored) {
    return isNewer(record, stored, condition.versionAttribute())
        && passes(stored, condition.guard())
        && (condition.unless() == null || !passes(stored, condition.unless()))
        && (condition.raises() == null
            || (stored != null && stored.get(condition.raises()) instanceof Value.Num))
        && condition.presence()
            != (stored == null ? Condition.Presence.PRESENT : Condition.Presence.ABSENT);
  }

  private WriteResult write(
      KeySchema key, Item record, Condition condition, Function<TableLife, Demand> change) {
    TableLife table = open();
    TableRules.checkKey(table.definition.key(), key.keyOf(record));
    Item stored = table.items.get(record);
    boolean holds = holds(condition, record, stored);
    Demand demand =
        holds
            ? change.apply(table)
            : take(
                Demand.of(
                    Direction.WRITE,
                    table.definition,
                    record,
                    CapacityUnits.toWrite(CapacityUnits.size(stored))));
    return new WriteResult(
        holds,
        demand.units(),
        demand.indexUnits(),
        !holds || condition.guard() != null ? stored : null);
  }

  private static boolean passes(@Nullable Item stored, @Nullable Guard guard) {
    if (guard == null) {
      return true;
    }
    List<String> names =
        Lists.join(guard.absent(), List.copyOf(guard.values().attributes().keySet()));
    require(names.size() <= Guard.MAX_ATTRIBUTES, "the condition is too long");
    return stored != null && stored.only(names).equals(guard.values());
  }

  private static boolean isNewer(Item record, @Nullable Item stored, @Nullable String attribute) {
    if (attribute == null) {
      return true;
    }
    Value version = requireNonNullElse(record.get(attribute), Value.NULL);
    require(version.type().isScalarKey(), "a version is a number, a string or binary");
    Value old = stored == null ? null : stored.get(attribute);
    return old == null || (old.type() == version.type() && Value.compare(old, version) < 0);
  }

  @Override
  public synchronized boolean create(TableDefinition definition, TableSettings settings) {
    TableRules.checkDefinition(definition);
    if (current().isPresent()) {
      return false;
    }
    begin(definition, with(settings, null, null, settings.tags()), host.now().plus(transition));
    return true;
  }

  private TableLife begin(TableDefinition definition, TableSettings settings, Instant activeAt) {
    if (life != null) {
      life.turnStreamOff();
    }
    lives++;
    life = new TableLife(name + "-" + lives, definition, settings, activeAt);
    return life;
  }

  @Override
  public synchronized void finishSettings(TableSettings settings) {
    TableLife table = open();
    TableSettings has = table.settings;
    Map<String, String> tags = new TreeMap<>(has.tags());
    tags.putAll(settings.tags());
    table.settings =
        with(
            has,
            settings.timeToLiveAttribute() != null
                ? settings.timeToLiveAttribute()
                : has.timeToLiveAttribute(),
            settings.recoveryDays() != null ? settings.recoveryDays() : has.recoveryDays(),
            tags);
  }

  private static TableSettings with(
      TableSettings rest,
      @Nullable String timeToLive,
      @Nullable Integer recoveryDays,
      Map<String, String> tags) {
    return new TableSettings(
        timeToLive,
        recoveryDays,
        tags,
        rest.kmsKey(),
        rest.tableClass(),
        rest.resourcePolicy(),
        rest.maxReadUnits(),
        rest.maxWriteUnits());
  }

  @Override
  public synchronized TableSettings settings() {
    return existing().settings;
  }

  @Override
  public Optional<String> timeToLive() {
    return Optional.ofNullable(settings().timeToLiveAttribute());
  }

  @Override
  public Map<Instant, Double> consumed(String part, Direction direction, Instant from, Instant to) {
    if (metricsDenied) {
      throw new Failure(
          Failure.Kind.DENIED, "Cannot read the metrics of " + name + ": access is denied");
    }
    return capacity.consumed(part, direction, from, to);
  }

  @Override
  public synchronized boolean addIndex(TableDefinition definition, Index index) {
    TableLife table = existing();
    List<Index> indexes = new ArrayList<>(table.definition.indexes());
    if (table.isBusy(host.now())
        || table.goneAt != null
        || indexes.stream().anyMatch(has -> has.name().equals(index.name()))) {
      return false;
    }
    require(index.type() == Index.Scope.GLOBAL, "only a global index can be added");
    indexes.add(index);
    TableDefinition changed =
        new TableDefinition(table.definition.key(), indexes, table.definition.capacity());
    TableRules.checkDefinition(changed);
    table.definition = TableLife.described(changed);
    table.indexesBusyUntil = host.now().plus(transition);
    return true;
  }

  @Override
  public synchronized boolean drop() {
    TableLife table = current().orElse(null);
    if (table == null || table.isBusy(host.now())) {
      return false;
    }
    require(
        !table.dropObstacles.contains("deletion protection"), "the table has deletion protection");
    table.turnStreamOff();
    table.goneAt = requireNonNullElse(table.goneAt, host.now().plus(transition));
    return true;
  }

  private Optional<TableLife> current() {
    return Optional.ofNullable(life)
        .filter(table -> table.goneAt == null || host.now().isBefore(table.goneAt));
  }

  private TableLife existing() {
    return current().orElseThrow(this::missing);
  }

  /** The table as calls on items find it. */
  private TableLife open() {
    return current()
        .filter(table -> table.status(host.now()) != TableState.Status.CREATING)
        .orElseThrow(this::missing);
  }

  private Failure missing() {
    return new Failure(Failure.Kind.MISSING, "Cannot use table " + name + ": it does not exist");
  }
}
