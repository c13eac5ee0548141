package dev.dynaferry.sandbox.simulation.cloud;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.aws.client.AwsErrors;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Lists;
import dev.dynaferry.fake.FakeTable;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.KeySchema;
import dev.dynaferry.sandbox.simulation.cloud.Network.Kind;
import dev.dynaferry.table.ChangeStream;
import dev.dynaferry.table.Condition;
import dev.dynaferry.table.Direction;
import dev.dynaferry.table.Index;
import dev.dynaferry.table.KeyCondition;
import dev.dynaferry.table.Recovery;
import dev.dynaferry.table.ScanOptions;
import dev.dynaferry.table.Table;
import dev.dynaferry.table.TableDefinition;
import dev.dynaferry.table.TableSettings;
import dev.dynaferry.table.TableState;
import java.time.Instant;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A table as workers reach it: over the network, and watched by the checkers. */
public final class SimulatedTable implements Table {
  /** What an eventually consistent page of 1 MB costs, in items of 4 KB. */
  private static final int PAGE_WEIGHT = 256;

  private final FakeTable table;
  private final Cloud cloud;
  private final int weight;

  /** The items of a batch that is refused are sent again singly, and are no more guarded. */
  private final Set<Item> batched = new HashSet<>();

  public SimulatedTable(FakeTable table, Cloud cloud) {
    this.table = table;
    this.cloud = cloud;
    this.weight = cloud.conditions.itemWeight();
  }

  @Override
  public String name() {
    return table.name();
  }

  @Override
  public Optional<TableState> describe() {
    return call(
        Kind.TABLE_READ,
        "describe",
        () ->
            table
                .describe()
                .filter(
                    state ->
                        state.status() != TableState.Status.CREATING
                            || !cloud.faults.strikes(Fault.NOT_FOUND_YET)));
  }

  @Override
  public Page scan(
      ScanOptions options, int segment, int totalSegments, @Nullable Item start, int limit) {
    return call(
        Kind.TABLE_READ,
        "scan",
        () -> {
          Page page =
              table.scan(
                  options,
                  segment,
                  totalSegments,
                  start,
                  weight == 1 ? limit : Math.min(limit, PAGE_WEIGHT / weight));
          double units =
              weight == 1 ? page.units() : Math.max(page.units(), 0.5 * weight * page.examined());
          cloud.tell(checker -> checker.consumed(name(), true, units));
          return new Page(page.items(), page.next(), page.examined(), units);
        });
  }

  @Override
  public Page query(ScanOptions options, KeyCondition keys, @Nullable Item start, int limit) {
    return call(Kind.TABLE_READ, "query", () -> table.query(options, keys, start, limit));
  }

  @Override
  public Lookup get(Item key) {
    return call(Kind.TABLE_READ, "get", () -> table.get(key));
  }

  @Override
  public Lookups getBatch(List<Item> keys) {
    return call(
        Kind.TABLE_READ,
        "get a batch from",
        () -> {
          Map<Boolean, List<Item>> left =
              leaveSome(keys, keys.size() > 1 && cloud.faults.strikes(Fault.UNPROCESSED_ITEMS));
          List<Item> read = requireNonNull(left.get(false));
          cloud.tell(checker -> checker.lookingUp(name(), read));
          Lookups found =
              read.isEmpty() ? new Lookups(List.of(), List.of(), 0) : table.getBatch(read);
          return new Lookups(
              found.items(),
              Lists.join(requireNonNull(left.get(true)), found.unprocessed()),
              found.units());
        });
  }

  @Override
  public BatchResult writeBatch(List<Item> puts, List<Item> deletes) {
    return call(
        Kind.TABLE_WRITE,
        "write a batch to",
        () -> {
          batched.addAll(puts);
          admit(puts);
          boolean partly =
              puts.size() + deletes.size() > 1 && cloud.faults.strikes(Fault.UNPROCESSED_ITEMS);
          Map<Boolean, List<Item>> leftPuts = leaveSome(puts, partly);
          Map<Boolean, List<Item>> leftDeletes = leaveSome(deletes, partly);
          List<Item> put = requireNonNull(leftPuts.get(false));
          List<Item> deleted = requireNonNull(leftDeletes.get(false));
          BatchResult written =
              put.isEmpty() && deleted.isEmpty()
                  ? new BatchResult(List.of(), List.of(), 0, Map.of())
                  : watched(
                      Checker.Way.BATCH,
                      Lists.join(put, deleted),
                      () -> table.writeBatch(put, deleted));
          return new BatchResult(
              Lists.join(requireNonNull(leftPuts.get(true)), written.unprocessedPuts()),
              Lists.join(requireNonNull(leftDeletes.get(true)), written.unprocessedDeletes()),
              charge(written.units()),
              written.indexUnits());
        });
  }

  private Map<Boolean, List<Item>> leaveSome(List<Item> items, boolean partly) {
    return items.stream()
        .collect(Collectors.partitioningBy(item -> partly && cloud.random.nextBoolean()));
  }

  @Override
  public WriteResult put(KeySchema key, Item item, Condition condition) {
    return write(
        "put into",
        batched.contains(item) ? Checker.Way.BATCH : Checker.Way.WHOLE,
        item,
        () -> table.put(key, item, condition));
  }

  @Override
  public WriteResult update(KeySchema key, Item record, List<String> remove, Condition condition) {
    return write(
        "update", Checker.Way.UPDATE, record, () -> table.update(key, record, remove, condition));
  }

  @Override
  public WriteResult delete(KeySchema key, Item record, Condition condition) {
    return write(
        "delete from", Checker.Way.WHOLE, record, () -> table.delete(key, record, condition));
  }

  @Override
  public MoveResult move(KeySchema key, String token, Item oldKey, Item item, Condition condition) {
    return exposed(
        "move in",
        item,
        () -> {
          MoveResult result =
              watched(
                  Checker.Way.MOVE,
                  List.of(item, oldKey),
                  () -> table.move(key, token, oldKey, item, condition));
          return new MoveResult(charged(result.write()), result.taken());
        });
  }

  private WriteResult write(
      String verb, Checker.Way way, Item record, Supplier<WriteResult> write) {
    return exposed(verb, record, () -> charged(watched(way, List.of(record), write)));
  }

  private WriteResult charged(WriteResult result) {
    return new WriteResult(
        result.applied(), charge(result.units()), result.indexUnits(), result.old());
  }

  /** Makes a conditional write, which may meet any fault that such a call can. */
  private <T> T exposed(String verb, Item record, Supplier<T> write) {
    try {
      return call(
          Kind.TABLE_WRITE,
          verb,
          () -> {
            if (cloud.faults.strikes(Fault.TRANSACTION_CONFLICT)) {
              throw AwsErrors.ofEntry(
                  "write", "dynamodb:UpdateItem", "TransactionConflictException", true);
            }
            admit(List.of(record));
            return write.get();
          });
    } catch (Failure e) {
      if (e.getMessage().contains(Network.NO_REPLY)) {
        cloud.tell(checker -> checker.lostReply(name(), record));
      }
      throw e;
    }
  }

  /** Makes a write, and tells the checkers of each item that it has changed. */
  private <T> T watched(Checker.Way way, List<Item> records, Supplier<T> write) {
    Map<Item, Optional<Item>> before = new LinkedHashMap<>();
    KeySchema schema =
        table
            .describe()
            .filter(state -> state.status().isUsable())
            .map(TableState::definition)
            .orElse(Items.DEFINITION)
            .key();
    records.stream()
        .map(schema::keyOf)
        .forEach(key -> before.put(key, Optional.ofNullable(table.peek(key))));
    T result = write.get();
    before.forEach(
        (key, old) -> {
          Item now = table.peek(key);
          if (!Objects.equals(old.orElse(null), now)) {
            cloud.tell(checker -> checker.wrote(name(), way, old.orElse(null), now));
          }
        });
    return result;
  }

  /** Stands for the refusals that only DynamoDB can foresee, whose messages quote the item. */
  private void admit(List<Item> items) {
    for (Item item : items) {
      if (item.get(Items.REFUSED) != null) {
        throw new Failure(Failure.Kind.REFUSED, "Cannot write " + item);
      }
    }
    cloud.tell(checker -> checker.writing(name()));
  }

  private double charge(double units) {
    cloud.tell(checker -> checker.consumed(name(), false, units * weight));
    return units * weight;
  }

  @Override
  public boolean create(TableDefinition definition, TableSettings settings) {
    return call(Kind.WRITE, "create", () -> table.create(definition, settings));
  }

  @Override
  public void finishSettings(TableSettings settings) {
    cloud.network.run(Kind.WRITE, "set up " + name(), () -> table.finishSettings(settings));
  }

  @Override
  public TableSettings settings() {
    return call(Kind.TABLE_READ, "read the settings of", table::settings);
  }

  @Override
  public Optional<String> timeToLive() {
    return call(Kind.TABLE_READ, "read the time to live of", table::timeToLive);
  }

  @Override
  public Map<Instant, Double> consumed(String part, Direction direction, Instant from, Instant to) {
    return cloud.network.call(
        Kind.READ,
        "read the metrics of " + name(),
        () -> table.consumed(part, direction, from, to));
  }

  /** A scenario turns the stream on and controls it through the bare table, in {@link Cloud}. */
  @Override
  public ChangeStream stream(String arn) {
    ChangeStream stream = table.stream(arn);
    return new ChangeStream() {
      @Override
      public ChangeStream.Listing list() {
        return callStream("list the shards", stream::list);
      }

      @Override
      public String iteratorAtTime(String shard, Instant time) {
        return callStream(
            "seek " + time + " in " + shard, () -> stream.iteratorAtTime(shard, time));
      }

      @Override
      public String iteratorAfter(String shard, @Nullable String sequence) {
        return callStream("seek in " + shard, () -> stream.iteratorAfter(shard, sequence));
      }

      @Override
      public String iteratorAtEnd(String shard) {
        return callStream("seek the end of " + shard, () -> stream.iteratorAtEnd(shard));
      }

      @Override
      public Optional<ChangeStream.Page> read(String iterator) {
        return callStream("read " + iterator, () -> stream.read(iterator));
      }
    };
  }

  @Override
  public Recovery recovery() {
    Recovery recovery = table.recovery();
    return new Recovery() {
      @Override
      public Optional<Recovery.Reach> reach() {
        return call(Kind.TABLE_READ, "read the recovery of", recovery::reach);
      }

      @Override
      public String start(Recovery.Request request) {
        return call(Kind.WRITE, "start an export of", () -> recovery.start(request));
      }

      @Override
      public Recovery.Progress progress(String tableArn, String export) {
        return call(
            Kind.TABLE_READ, "describe an export of", () -> recovery.progress(tableArn, export));
      }
    };
  }

  private <T> T callStream(String verb, Supplier<T> call) {
    return call(Kind.TABLE_READ, verb + " of the stream of", call);
  }

  @Override
  public boolean addIndex(TableDefinition definition, Index index) {
    return call(Kind.WRITE, "add an index to", () -> table.addIndex(definition, index));
  }

  @Override
  public boolean drop() {
    return call(
        Kind.TABLE_WRITE,
        "drop",
        () -> {
          if (table.describe().filter(state -> state.status().isUsable()).isPresent()) {
            cloud.tell(checker -> checker.dropping(name()));
          }
          return table.drop();
        });
  }

  private <T> T call(Kind kind, String verb, Supplier<T> call) {
    return cloud.network.call(
        kind,
        verb + " " + name(),
        () -> {
          cloud.tell(checker -> checker.reaching(name()));
          return call.get();
        });
  }
}
