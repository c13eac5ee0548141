package dev.dynaferry.fake;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.item.Item;
import dev.dynaferry.item.KeySchema;
import dev.dynaferry.item.TypedJson;
import dev.dynaferry.item.Value;
import dev.dynaferry.table.CapacityUnits;
import dev.dynaferry.table.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A table's items in scan order: by a hash of the partition key, then by key. */
final class StoredItems {
  private static final int PAGE_BYTES = 1024 * 1024;
  private static final long HASHES = 1L << 32;
  private static final int MAX_SEGMENTS = 1_000_000;

  /** With no key, a position before all those of its hash. */
  private record Position(long hash, List<Value> key) implements Comparable<Position> {
    @Override
    public int compareTo(Position other) {
      int order = Long.compare(hash, other.hash);
      for (int i = 0; order == 0 && i < Math.min(key.size(), other.key.size()); i++) {
        order = Value.compare(key.get(i), other.key.get(i));
      }
      return order != 0 ? order : Integer.compare(key.size(), other.key.size());
    }
  }

  private final KeySchema key;

  /** The attributes that place an item: those of an index's key, if any, and then the table's. */
  private final List<String> order;

  private final NavigableMap<Position, Item> items = new TreeMap<>();

  StoredItems(KeySchema key) {
    this(key, key.names());
  }

  private StoredItems(KeySchema key, List<String> order) {
    this.key = key;
    this.order = order;
  }

  /** A copy of some of the items that a view sees, in that view's order. */
  StoredItems through(ScanView view, Predicate<Item> wanted) {
    StoredItems some = new StoredItems(key, List.copyOf(view.keyNames()));
    items.values().stream()
        .filter(item -> view.indexed(item) != null && wanted.test(item))
        .forEach(some::put);
    return some;
  }

  List<Item> all() {
    return List.copyOf(items.values());
  }

  @Nullable Item get(Item record) {
    return items.get(position(record));
  }

  void put(Item item) {
    items.put(position(item), item);
  }

  void delete(Item record) {
    items.remove(position(record));
  }

  /** As in DynamoDB, a page that stops at its limit has a next key even if nothing follows. */
  Table.Page scan(ScanView view, int segment, int segments, @Nullable Item start, int limit) {
    TableRules.require(
        segments <= MAX_SEGMENTS && segment >= 0 && segment < segments && limit >= 1,
        "the segment or the limit is out of range");
    Position first = new Position(HASHES * segment / segments, List.of());
    Position end = new Position(HASHES * (segment + 1) / segments, List.of());
    Position from = first;
    if (start != null) {
      TableRules.refuseInvalid(() -> key.check(start));
      TableRules.require(
          start.attributes().keySet().equals(view.keyNames()),
          "the start key has other attributes");
      from = position(start);
      TableRules.require(
          from.compareTo(first) > 0 && from.compareTo(end) < 0,
          "the start key is not one of this segment");
    }
    List<Item> page = new ArrayList<>();
    Item last = null;
    Item next = null;
    int examined = 0;
    long bytes = 0;
    for (Item stored : items.subMap(from, false, end, false).values()) {
      Item item = view.indexed(stored);
      if (item == null) {
        continue;
      }
      long size = CapacityUnits.size(item);
      if (bytes + size > PAGE_BYTES) {
        next = last;
        break;
      }
      bytes += size;
      last = item;
      view.result(item).ifPresent(page::add);
      if (++examined == limit) {
        next = item;
        break;
      }
    }
    return new Table.Page(
        page,
        next == null ? null : next.only(view.keyNames()),
        examined,
        CapacityUnits.toRead(bytes, view.isConsistent()));
  }

  private Position position(Item record) {
    List<Value> values = order.stream().map(name -> requireNonNull(record.get(name))).toList();
    int mixed = TypedJson.text(values.get(0)).hashCode() * 0x9E3779B9;
    return new Position(Integer.toUnsignedLong((mixed ^ (mixed >>> 15)) * 0x85EBCA6B), values);
  }
}
