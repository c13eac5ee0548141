package dev.dynaferry.item;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * An immutable item. It is held as attributes or as canonical DynamoDB JSON, and works out the
 * other form when first asked, so items that only pass through are never parsed.
 */
public final class Item {
  private volatile @Nullable SortedMap<String, Value> attributes;
  private volatile byte @Nullable [] json;

  private Item(@Nullable SortedMap<String, Value> attributes, byte @Nullable [] json) {
    this.attributes = attributes;
    this.json = json;
  }

  /** An item with a copy of these attributes. */
  public static Item of(Map<String, ? extends Value> attributes) {
    return new Item(new TreeMap<>(attributes), null);
  }

  /** An item that takes over a map in natural order. */
  public static Item wrap(SortedMap<String, Value> attributes) {
    return new Item(attributes, null);
  }

  /** The item whose {@link #json} these bytes are. For other JSON, see {@link TypedJson}. */
  public static Item fromCanonicalJson(byte[] json) {
    return new Item(null, json);
  }

  /** Reads an item from DynamoDB JSON. */
  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public static Item parse(String typedJson) {
    return wrap(TypedJson.readAttributes(typedJson.getBytes(UTF_8)));
  }

  public SortedMap<String, Value> attributes() {
    return Collections.unmodifiableSortedMap(parsed());
  }

  public @Nullable Value get(String name) {
    return parsed().get(name);
  }

  /** DynamoDB JSON in UTF-8, the same for equal items. Callers must not change it. */
  public byte[] json() {
    byte[] known = json;
    if (known == null) {
      known = TypedJson.bytes(parsed());
      json = known;
    }
    return known;
  }

  /** Those of the named attributes that this item has. */
  public Item only(Collection<String> names) {
    SortedMap<String, Value> kept = new TreeMap<>();
    for (String name : names) {
      Value value = get(name);
      if (value != null) {
        kept.put(name, value);
      }
    }
    return wrap(kept);
  }

  public Item without(Collection<String> names) {
    SortedMap<String, Value> kept = new TreeMap<>(parsed());
    names.forEach(kept::remove);
    return wrap(kept);
  }

  /** This item with the attributes of another set over its own. */
  public Item with(Item changes) {
    SortedMap<String, Value> merged = new TreeMap<>(parsed());
    merged.putAll(changes.parsed());
    return wrap(merged);
  }

  private SortedMap<String, Value> parsed() {
    SortedMap<String, Value> known = attributes;
    if (known == null) {
      known = TypedJson.readAttributes(requireNonNull(json));
      attributes = known;
    }
    return known;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Item item && Arrays.equals(json(), item.json());
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(json());
  }

  @JsonValue
  @Override
  public String toString() {
    return new String(json(), UTF_8);
  }
}
