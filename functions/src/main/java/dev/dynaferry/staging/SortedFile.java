package dev.dynaferry.staging;

/**
 * A file of entries in order: zstd blocks, then an index of each block's first hash and sizes.
 *
 * @param rawBytes the size of its entries before compression
 */
public record SortedFile(
    String path,
    long firstHash,
    long lastHash,
    long entries,
    long rawBytes,
    long indexOffset,
    long size) {
  /** The index's first four bytes. */
  static final int FORMAT_VERSION = 1;

  /** A block's first hash, its stored size and its raw size. */
  static final int INDEX_ROW_BYTES = Long.BYTES + 2 * Integer.BYTES;

  /** An entry's hash, its order, and the sizes of its key and value, which follow. */
  static final int ENTRY_HEADER_BYTES = 3 * Integer.BYTES + Long.BYTES;
}
