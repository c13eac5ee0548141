package dev.dynaferry.item;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.dynaferry.base.HeapPermit;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * An immutable item. It is held as attributes or as DynamoDB JSON, and works out the other form
 * when first asked, so items that only pass through are never parsed.
 */
public final class Item {
  /** What parsed attributes may take without a {@link HeapPermit}. */
  private static final long BYTES_WITHOUT_PERMIT = 1 << 20;

  private volatile @Nullable SortedMap<String, Value> attributes;
  private volatile byte @Nullable [] json;

  /** The DynamoDB JSON that it was made from, if any, which need not be canonical. */
  private final @Nullable ByteBuffer source;

  private Item(
      @Nullable SortedMap<String, Value> attributes,
      byte @Nullable [] json,
      @Nullable ByteBuffer source) {
    this.attributes = attributes;
    this.json = json;
    this.source = source;
  }

  /** An item with a copy of these attributes. */
  public static Item of(Map<String, ? extends Value> attributes) {
    return new Item(new TreeMap<>(attributes), null, null);
  }

  /** An item that takes over a map in natural order. */
  public static Item wrap(SortedMap<String, Value> attributes) {
    return new Item(attributes, null, null);
  }

  /** The item whose {@link #json} these bytes are. For other JSON, see {@link TypedJson}. */
  public static Item fromCanonicalJson(byte[] json) {
    return new Item(null, json, ByteBuffer.wrap(json));
  }

  /** The item in a range of trusted DynamoDB JSON, which is parsed only when it is needed. */
  public static Item fromJson(byte[] json, int from, int length) {
    return new Item(null, null, ByteBuffer.wrap(json, from, length));
  }

  /** Reads trusted DynamoDB JSON. Stored settings and cursors hold their items in this form. */
  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public static Item parse(String typedJson) {
    return wrap(TypedJson.readAttributes(ByteBuffer.wrap(typedJson.getBytes(UTF_8)), null));
  }

  public SortedMap<String, Value> attributes() {
    return Collections.unmodifiableSortedMap(parsed());
  }

  public @Nullable Value get(String name) {
    SortedMap<String, Value> known = attributes;
    return (known != null ? known : only(List.of(name)).parsed()).get(name);
  }

  /**
   * Hands an equal item to work that needs all of its attributes. If this one is not parsed, it
   * stays so, and a {@link HeapPermit} covers the work where the attributes take much memory.
   */
  public <T extends @Nullable Object> T whileParsed(Function<Item, T> work) {
    if (attributes != null) {
      return work.apply(this);
    }
    try (HeapPermit unused = permitToParse()) {
      return work.apply(
          new Item(TypedJson.readAttributes(requireNonNull(source), null), json, null));
    }
  }

  /** What a caller must hold for as long as it keeps parsed values of this item. */
  public HeapPermit permitToParse() {
    return HeapPermit.acquiredIf(
        attributes == null
            && TypedJson.parsesToMoreThan(BYTES_WITHOUT_PERMIT, requireNonNull(source)));
  }

  /** As {@link #whileParsed}, for work that has no result. */
  public void lendParsed(Consumer<Item> work) {
    whileParsed(
        parsed -> {
          work.accept(parsed);
          return true;
        });
  }

  /** DynamoDB JSON in UTF-8, the same for equal items. Callers must not change it. */
  public byte[] json() {
    byte[] known = json;
    if (known == null) {
      known = whileParsed(item -> TypedJson.bytes(item.parsed()));
      json = known;
    }
    return known;
  }

  /** An equal item that is held as bytes alone. Parsed, one can take 35 times its size. */
  public Item compact() {
    return fromCanonicalJson(json());
  }

  /** Those of the named attributes that this item has. The others are not parsed for it. */
  public Item only(Collection<String> names) {
    if (attributes == null) {
      byte[] canonical = json;
      return canonical != null
          ? fromCanonicalJson(AttributeCursor.only(canonical, names))
          : wrap(TypedJson.readAttributes(requireNonNull(source), names));
    }
    SortedMap<String, Value> kept = new TreeMap<>();
    for (String name : names) {
      Value value = get(name);
      if (value != null) {
        kept.put(name, value);
      }
    }
    return wrap(kept);
  }

  /** The names of its attributes, for which no value is parsed. */
  public Collection<String> names() {
    SortedMap<String, Value> known = attributes;
    return known != null
        ? Collections.unmodifiableSet(known.keySet())
        : TypedJson.readNames(requireNonNull(source));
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
      known = TypedJson.readAttributes(requireNonNull(source), null);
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
