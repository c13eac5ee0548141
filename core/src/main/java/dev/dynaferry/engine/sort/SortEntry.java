package dev.dynaferry.engine.sort;

import dev.dynaferry.item.Item;
import java.util.Arrays;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * A staged value. Entries sort by hash, then key, then {@code order}, so those of one key are
 * neighbours and a hash range is spread over a table's partitions.
 */
@SuppressWarnings("ArrayRecordComponent") // Compared by compareTo and hasKeyOf alone.
public record SortEntry(long hash, byte[] key, long order, byte[] value)
    implements Comparable<SortEntry> {
  private static final byte[] EMPTY = {};

  /** Stored indexes are in this order, so the hash is part of their format. */
  public static SortEntry of(Item key, long order, byte[] value) {
    CRC32C checksum = new CRC32C();
    checksum.update(key.json());
    return new SortEntry(
        (checksum.getValue() * 0x9E3779B97F4A7C15L) >>> 32, key.json(), order, value);
  }

  public Item keyItem() {
    return Item.fromCanonicalJson(key);
  }

  /** The value, where that is an item. */
  public Item item() {
    return Item.fromCanonicalJson(value);
  }

  public boolean hasKeyOf(@Nullable SortEntry other) {
    return other != null && compareKeys(other) == 0;
  }

  /** This entry's place, to resume after it. */
  public SortEntry place() {
    return new SortEntry(hash, key, order, EMPTY);
  }

  /** A place after all entries of this key. */
  public SortEntry endOfKey() {
    return new SortEntry(hash, key, Long.MAX_VALUE, EMPTY);
  }

  int compareKeys(SortEntry other) {
    return hash != other.hash
        ? Long.compare(hash, other.hash)
        : Arrays.compareUnsigned(key, other.key);
  }

  @Override
  public int compareTo(SortEntry other) {
    int byKey = compareKeys(other);
    return byKey != 0 ? byKey : Long.compare(order, other.order);
  }
}
