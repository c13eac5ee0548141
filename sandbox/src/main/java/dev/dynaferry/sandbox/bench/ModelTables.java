package dev.dynaferry.sandbox.bench;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.base.Host;
import dev.dynaferry.fake.FakeTables;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.ItemLimits;
import dev.dynaferry.item.KeySchema;
import dev.dynaferry.item.PlainJson;
import dev.dynaferry.item.Value;
import dev.dynaferry.table.CapacityUnits;
import dev.dynaferry.table.ChangeStream;
import dev.dynaferry.table.Condition;
import dev.dynaferry.table.Connection;
import dev.dynaferry.table.Direction;
import dev.dynaferry.table.Index;
import dev.dynaferry.table.KeyCondition;
import dev.dynaferry.table.Recovery;
import dev.dynaferry.table.ScanOptions;
import dev.dynaferry.table.Table;
import dev.dynaferry.table.TableDefinition;
import dev.dynaferry.table.TableSettings;
import dev.dynaferry.table.TableState;
import dev.dynaferry.table.Tables;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Two tables that store nothing: one that makes up its items, and a new one that counts its writes.
 */
final class ModelTables implements Tables {
  static final String SOURCE = "Source";

  private final FakeTables definitions;
  private final Item order;
  private final long items;
  private long written;

  /** The source has this many copies of an order, under different keys. */
  ModelTables(Host host, Item order, long items) {
    this.definitions = new FakeTables(host);
    this.order = order;
    this.items = items;
    definitions
        .table(SOURCE)
        .create(new TableDefinition(Deployed.KEY, List.of(), null), TableSettings.NONE);
    host.sleep(Duration.ofHours(1));
  }

  long written() {
    return written;
  }

  @Override
  public Table open(Connection connection, String name) {
    return new Model(definitions.table(name));
  }

  @Override
  public List<String> list(Connection connection) {
    return definitions.list(connection);
  }

  @Override
  public Map<String, Boolean> alarms(Connection connection, List<String> names) {
    return definitions.alarms(connection, names);
  }

  private final class Model implements Table {
    private final Table definition;

    Model(Table definition) {
      this.definition = definition;
    }

    @Override
    public String name() {
      return definition.name();
    }

    @Override
    public Optional<TableState> describe() {
      long count = name().equals(SOURCE) ? items : 0;
      return definition
          .describe()
          .map(
              state ->
                  new TableState(
                      state.id(),
                      state.arn(),
                      state.status(),
                      state.definition(),
                      count,
                      count * CapacityUnits.size(order),
                      state.indexSizes(),
                      state.capacity(),
                      state.indexCapacities(),
                      state.limits(),
                      false,
                      List.of(),
                      null,
                      TableState.Replicas.NONE));
    }

    /** Returns one item for each page, since in the model one item represents many. */
    @Override
    public Page scan(
        ScanOptions options, int segment, int totalSegments, @Nullable Item start, int limit) {
      long number =
          start == null
              ? segment
              : Long.parseLong(PlainJson.display(requireNonNull(start.get("sk")))) + totalSegments;
      if (number >= items) {
        return new Page(List.of(), null, 0, 0);
      }
      int length = (int) ItemLimits.size(requireNonNull(order.get("sk")));
      String digits = Long.toString(number);
      Item key =
          Item.of(Map.of("sk", new Value.Text("0".repeat(length - digits.length()) + digits)));
      return new Page(List.of(order.with(key)), key, 1, 1);
    }

    @Override
    public BatchResult writeBatch(List<Item> puts, List<Item> deletes) {
      written += puts.size();
      return new BatchResult(List.of(), List.of(), puts.size(), Map.of());
    }

    @Override
    public Map<Instant, Double> consumed(
        String part, Direction direction, Instant from, Instant to) {
      return definition.consumed(part, direction, from, to);
    }

    @Override
    public Page query(ScanOptions options, KeyCondition keys, @Nullable Item start, int limit) {
      return definition.query(options, keys, start, limit);
    }

    @Override
    public Lookup get(Item key) {
      return definition.get(key);
    }

    @Override
    public Lookups getBatch(List<Item> keys) {
      return definition.getBatch(keys);
    }

    @Override
    public WriteResult put(KeySchema key, Item item, Condition condition) {
      return definition.put(key, item, condition);
    }

    @Override
    public WriteResult update(
        KeySchema key, Item record, List<String> remove, Condition condition) {
      return definition.update(key, record, remove, condition);
    }

    @Override
    public WriteResult delete(KeySchema key, Item record, Condition condition) {
      return definition.delete(key, record, condition);
    }

    @Override
    public MoveResult move(
        KeySchema key, String token, Item oldKey, Item item, Condition condition) {
      return definition.move(key, token, oldKey, item, condition);
    }

    @Override
    public boolean create(TableDefinition wanted, TableSettings settings) {
      return definition.create(wanted, settings);
    }

    @Override
    public void finishSettings(TableSettings settings) {
      definition.finishSettings(settings);
    }

    @Override
    public TableSettings settings() {
      return definition.settings();
    }

    @Override
    public Optional<String> timeToLive() {
      return definition.timeToLive();
    }

    @Override
    public Recovery recovery() {
      return definition.recovery();
    }

    @Override
    public ChangeStream stream(String arn) {
      return definition.stream(arn);
    }

    @Override
    public boolean addIndex(TableDefinition table, Index index) {
      return definition.addIndex(table, index);
    }

    @Override
    public boolean drop() {
      return definition.drop();
    }
  }
}
