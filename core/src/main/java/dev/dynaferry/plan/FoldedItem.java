package dev.dynaferry.plan;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.base.HeapPermit;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.ItemLimits;
import dev.dynaferry.item.Operation;
import dev.dynaferry.item.Value;
import dev.dynaferry.sink.table.OperationRules;
import dev.dynaferry.sink.table.Write;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The item that one key's records have made so far. It is changed in place, so a record takes time
 * for its own size and not for the item's.
 */
final class FoldedItem implements OperationRules.Stored, AutoCloseable {
  /** Parsed, an item can take 35 times its size. */
  private static final int BYTES_WITHOUT_PERMIT = 32 << 10;

  private final HeapPermit permit = new HeapPermit();

  /** The item before any merge; null if there is none. */
  private @Nullable Item whole;

  /** Null until something needs the item parsed. */
  private @Nullable SortedMap<String, Value> attributes;

  private Map<String, Long> attributeSizes = Map.of();
  private long size;

  /** The record that made {@code whole} by a merge into no item, if that is how it came about. */
  private @Nullable Write creator;

  /** The names that later merges have set or removed, and then also those of the creator. */
  private final Set<String> merged = new HashSet<>();

  FoldedItem(@Nullable Item start) {
    whole = start;
  }

  boolean exists() {
    return whole != null;
  }

  @Nullable Item item() {
    return merged.isEmpty() ? whole : Item.wrap(attributes()).compact();
  }

  void replace(@Nullable Item item) {
    whole = item;
    attributes = null;
    merged.clear();
    creator = null;
  }

  /** Throws {@link InvalidRecord} if the item would be too large, and then leaves it as it was. */
  void merge(Write write) {
    if (whole == null) {
      replace(write.item());
      creator = write;
      return;
    }
    SortedMap<String, Value> item = attributes();
    permit.acquireIf(size + write.size() > BYTES_WITHOUT_PERMIT);
    Map<String, Value> set = write.item().whileParsed(Item::attributes);
    Map<String, Long> newSizes = sizesOf(set);
    Set<String> replaced = new HashSet<>(write.remove());

    replaced.addAll(set.keySet());
    long newSize = size + write.size();
    for (String name : replaced) {
      newSize -= attributeSizes.getOrDefault(name, 0L);
    }
    size = ItemLimits.checkSize(newSize);
    if (creator != null && merged.isEmpty()) {
      merged.addAll(item.keySet());
      merged.addAll(creator.remove());
    }
    replaced.forEach(item::remove);
    replaced.forEach(attributeSizes::remove);
    item.putAll(set);
    attributeSizes.putAll(newSizes);
    merged.addAll(replaced);
  }

  /**
   * One record that does what several have done, at the position of the last.
   *
   * @param operation what they amount to
   */
  Write asOneRecord(Operation operation, Write last) {
    if (merged.isEmpty() && operation == last.operation()) {
      return last;
    }
    Item item = requireNonNull(item());
    List<String> remove = List.of();
    if (operation.merges() && !merged.isEmpty()) {
      remove = merged.stream().filter(name -> !attributes().containsKey(name)).sorted().toList();
      item = Item.wrap(attributes()).only(merged).compact();
    }
    return new Write(
        operation,
        item,
        remove,
        last.key(),
        ItemLimits.size(item),
        last.position(),
        last.standing(),
        null);
  }

  @Override
  public @Nullable Value get(String name) {
    return attributes().get(name);
  }

  @Override
  public boolean isSameAs(Item item) {
    return merged.isEmpty()
        ? item.equals(whole)
        : item.whileParsed(other -> attributes().equals(other.attributes()));
  }

  private SortedMap<String, Value> attributes() {
    if (attributes == null) {
      Item item = requireNonNull(whole);
      permit.acquireIf(item.json().length > BYTES_WITHOUT_PERMIT);
      attributes = new TreeMap<>(item.whileParsed(Item::attributes));
      attributeSizes = sizesOf(attributes);
      size = attributeSizes.values().stream().mapToLong(Long::longValue).sum();
    }
    return attributes;
  }

  private static Map<String, Long> sizesOf(Map<String, Value> attributes) {
    Map<String, Long> sizes = new HashMap<>();
    attributes.forEach(
        (name, value) -> sizes.put(name, ItemLimits.checkName(name) + ItemLimits.size(value)));
    return sizes;
  }

  @Override
  public void close() {
    permit.close();
  }
}
