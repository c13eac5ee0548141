package dev.dynaferry.fake;

import static java.util.Objects.requireNonNullElse;

import dev.dynaferry.base.Lists;
import dev.dynaferry.item.Item;
import dev.dynaferry.table.Capacity;
import dev.dynaferry.table.CapacityLimit;
import dev.dynaferry.table.CapacityUnits;
import dev.dynaferry.table.ChangeStream;
import dev.dynaferry.table.Index;
import dev.dynaferry.table.Table;
import dev.dynaferry.table.TableDefinition;
import dev.dynaferry.table.TableSettings;
import dev.dynaferry.table.TableState;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One table from its creation to its deletion. Its state follows from the time. */
final class TableLife {
  private static final String ARN_PREFIX = "arn:aws:dynamodb:us-east-1:123456789012:table/";
  private static final Duration HINT_REFRESH = Duration.ofHours(6);

  final StoredItems items;
  TableDefinition definition;
  TableSettings settings;
  List<String> dropObstacles = List.of();
  Instant indexesBusyUntil = Instant.MIN;
  @Nullable Instant goneAt;

  /** Absent unless a stream is on. */
  @Nullable StreamModel stream;

  /** Absent unless point-in-time recovery is on. */
  @Nullable RecoveryModel recovery;

  private final String id;
  private final Instant activeAt;
  private Instant hintsAt;
  private long itemCountHint;
  private long sizeHint;
  private Map<String, TableState.Size> indexHints = Map.of();

  TableLife(String id, TableDefinition definition, TableSettings settings, Instant activeAt) {
    this.id = id;
    this.settings = settings;
    this.activeAt = activeAt;
    this.definition = described(definition);
    hintsAt = activeAt;
    items = new StoredItems(definition.key());
  }

  /** A definition as DescribeTable gives it back. */
  static TableDefinition described(TableDefinition table) {
    List<Index> indexes = new ArrayList<>();
    for (Index index : table.indexes()) {
      Capacity capacity =
          table.capacity() == null || index.type() == Index.Scope.LOCAL
              ? null
              : requireNonNullElse(index.capacity(), table.capacity());
      indexes.add(
          new Index(
              index.name(),
              index.type(),
              index.partitionKey(),
              index.sortKey(),
              index.projection(),
              index.included(),
              capacity));
    }
    indexes.sort(Comparator.comparing(Index::name));
    return new TableDefinition(table.key(), List.copyOf(indexes), table.capacity());
  }

  TableState.Status status(Instant now) {
    if (goneAt != null) {
      return TableState.Status.DELETING;
    }
    return now.isBefore(activeAt) ? TableState.Status.CREATING : TableState.Status.ACTIVE;
  }

  boolean isBusy(Instant now) {
    return now.isBefore(activeAt) || now.isBefore(indexesBusyUntil);
  }

  /** Gives a key this item, or none. */
  void write(Item key, @Nullable Item item) {
    write(key, item, false);
  }

  void write(Item key, @Nullable Item item, boolean expired) {
    if (stream != null) {
      stream.record(items.get(key), item, expired);
    }
    if (recovery != null) {
      recovery.record(items.get(key), item);
    }
    if (item == null) {
      items.delete(key);
    } else {
      items.put(item);
    }
  }

  void turnStreamOff() {
    if (stream != null) {
      stream.turnOff();
      stream = null;
    }
  }

  static String streamArnPrefix(String name) {
    return ARN_PREFIX + name + "/stream/";
  }

  void refreshHints(Instant now) {
    hintsAt = now;
    itemCountHint = items.all().size();
    sizeHint = items.all().stream().mapToLong(CapacityUnits::size).sum();
    indexHints = definition.indexes().stream().collect(Collectors.toMap(Index::name, this::sizeOf));
  }

  private TableState.Size sizeOf(Index index) {
    List<Item> entries =
        items.all().stream()
            .flatMap(item -> Stream.ofNullable(Demand.entry(definition, index, item)))
            .toList();
    return new TableState.Size(
        entries.size(), entries.stream().mapToLong(CapacityUnits::size).sum());
  }

  TableState state(String name, Instant now) {
    if (!now.isBefore(hintsAt.plus(HINT_REFRESH))) {
      refreshHints(now);
    }
    Capacity onDemand =
        new Capacity(
            Math.min(12_000, requireNonNullElse(settings.maxReadUnits(), Long.MAX_VALUE)),
            Math.min(4_000, requireNonNullElse(settings.maxWriteUnits(), Long.MAX_VALUE)));
    CapacityLimit maximum = new CapacityLimit(settings.maxReadUnits(), settings.maxWriteUnits());
    Function<@Nullable Capacity, CapacityLimit> limit =
        units -> units == null ? maximum : CapacityLimit.of(units);
    Map<String, CapacityLimit> limits =
        new TreeMap<>(Map.of(Table.ITSELF, limit.apply(definition.capacity())));
    definition.indexes().stream()
        .filter(index -> index.type() == Index.Scope.GLOBAL)
        .forEach(index -> limits.put(index.name(), limit.apply(index.capacity())));
    return new TableState(
        id,
        ARN_PREFIX + name,
        status(now),
        goneAt == null ? definition : null,
        itemCountHint,
        sizeHint,
        indexHints,
        requireNonNullElse(definition.capacity(), onDemand),
        definition.indexes().stream()
            .filter(index -> index.type() == Index.Scope.GLOBAL)
            .collect(
                Collectors.toMap(
                    Index::name, index -> requireNonNullElse(index.capacity(), onDemand))),
        limits,
        now.isBefore(indexesBusyUntil),
        stream == null ? dropObstacles : Lists.join(List.of("a stream"), dropObstacles),
        stream == null
            ? null
            : new ChangeStream.Description(streamArnPrefix(name) + stream.label(), stream.view()),
        TableState.Replicas.NONE);
  }
}
