package dev.dynaferry.fake;

import dev.dynaferry.base.Lists;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.KeyAttribute;
import dev.dynaferry.table.CapacityUnits;
import dev.dynaferry.table.Direction;
import dev.dynaferry.table.Index;
import dev.dynaferry.table.Table;
import dev.dynaferry.table.TableDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The capacity that one call, or one item of a batch, takes.
 *
 * @param shares what falls on each partition key of each part of the table
 */
public record Demand(Direction direction, List<Share> shares) {
  /** {@code key} is null for a read that has met no item. */
  public record Share(String part, @Nullable Item key, double units) {}

  /** A read, or a write that touches no index. */
  public static Demand of(Direction direction, TableDefinition table, Item item, double units) {
    return new Demand(
        direction,
        List.of(
            new Share(Table.ITSELF, item.only(List.of(table.key().partitionKey().name())), units)));
  }

  /** A page of a scan or query, whose units fall evenly on the items that it gives. */
  public static Demand ofPage(
      TableDefinition table, @Nullable String indexName, List<Item> items, double units) {
    Index index =
        table.indexes().stream()
            .filter(each -> each.name().equals(indexName) && each.type() == Index.Scope.GLOBAL)
            .findFirst()
            .orElse(null);
    String part = index == null ? Table.ITSELF : index.name();
    List<String> key =
        names(index == null ? List.of(table.key().partitionKey()) : index.partitionKey());
    return new Demand(
        Direction.READ,
        items.isEmpty()
            ? List.of(new Share(part, null, units))
            : items.stream()
                .map(item -> new Share(part, item.only(key), units / items.size()))
                .toList());
  }

  /**
   * A write that turns one item into another. An index entry whose key changes is removed and
   * added, and one that stays as it was costs nothing.
   */
  public static Demand ofWrite(
      TableDefinition table, Item key, @Nullable Item old, @Nullable Item now) {
    List<Share> shares =
        new ArrayList<>(of(Direction.WRITE, table, key, unitsOf(old, now)).shares());
    for (Index index : table.indexes()) {
      Item before = entry(table, index, old);
      Item after = entry(table, index, now);
      List<String> indexKey = names(index.keyAttributes());
      if (before != null && after != null && before.only(indexKey).equals(after.only(indexKey))) {
        if (!before.equals(after)) {
          shares.add(share(index, after, unitsOf(before, after)));
        }
      } else {
        Stream.of(before, after)
            .filter(Objects::nonNull)
            .forEach(entry -> shares.add(share(index, entry, unitsOf(entry, null))));
      }
    }
    return new Demand(Direction.WRITE, shares);
  }

  /** The same write as an action of a transaction. Global indexes are written afterwards, once. */
  public Demand inTransaction() {
    return new Demand(
        direction,
        shares.stream()
            .map(
                share ->
                    share.part.equals(Table.ITSELF)
                        ? new Share(share.part, share.key, 2 * share.units)
                        : share)
            .toList());
  }

  private static Share share(Index index, Item entry, double units) {
    return new Share(
        index.type() == Index.Scope.GLOBAL ? index.name() : Table.ITSELF,
        entry.only(names(index.partitionKey())),
        units);
  }

  private static double unitsOf(@Nullable Item one, @Nullable Item other) {
    return CapacityUnits.toWrite(Math.max(CapacityUnits.size(one), CapacityUnits.size(other)));
  }

  static @Nullable Item entry(TableDefinition table, Index index, @Nullable Item item) {
    List<String> key = names(index.keyAttributes());
    if (item == null || !item.names().containsAll(key)) {
      return null;
    }
    return index.projection() == Index.Projection.ALL
        ? item
        : item.only(Lists.join(Lists.join(key, table.key().names()), index.included()));
  }

  private static List<String> names(List<KeyAttribute> attributes) {
    return attributes.stream().map(KeyAttribute::name).toList();
  }

  public static Demand together(Direction direction, List<Demand> all) {
    return new Demand(direction, all.stream().flatMap(each -> each.shares.stream()).toList());
  }

  public double units() {
    return shares.stream().mapToDouble(Share::units).sum();
  }

  public Map<String, Double> indexUnits() {
    return shares.stream()
        .filter(share -> !share.part.equals(Table.ITSELF))
        .collect(Collectors.toMap(Share::part, Share::units, Double::sum, TreeMap::new));
  }
}
