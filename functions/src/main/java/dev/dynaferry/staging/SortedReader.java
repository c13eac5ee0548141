package dev.dynaferry.staging;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdException;
import dev.dynaferry.base.Failure;
import dev.dynaferry.store.FileStore;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Reads the blocks of a {@link SortedFile} that can hold a hash range. It fetches a chunk at a
 * time, so no connection stays open while a slow writer holds it up.
 */
final class SortedReader {
  private final FileStore store;
  private final SortedFile file;
  private final int chunkBytes;
  private final ByteBuffer index;
  private final int endBlock;
  private int nextBlock;
  private long nextOffset;
  private byte[] chunk = {};
  private long chunkOffset;
  private ByteBuffer block = ByteBuffer.allocate(0);

  SortedReader(FileStore store, SortedFile file, HashRange range, int chunkBytes) {
    this.store = store;
    this.file = file;
    this.chunkBytes = chunkBytes;
    int indexBytes = (int) (file.size() - file.indexOffset());
    if (file.size() <= chunkBytes) {
      chunk = store.read(file.path(), 0, (int) file.size());
      index = ByteBuffer.wrap(chunk).slice((int) file.indexOffset(), indexBytes);
    } else {
      index = ByteBuffer.wrap(store.read(file.path(), file.indexOffset(), indexBytes));
    }
    if (index.getInt(0) != SortedFile.FORMAT_VERSION) {
      throw damaged(null);
    }
    int blocks = (indexBytes - Integer.BYTES) / SortedFile.INDEX_ROW_BYTES;
    while (nextBlock + 1 < blocks && firstHash(nextBlock + 1) < range.from()) {
      nextOffset += storedSize(nextBlock++);
    }
    int end = nextBlock;
    while (end < blocks && firstHash(end) < range.to()) {
      end++;
    }
    endBlock = end;
  }

  /** The next entry, which near the ends may lie outside the range; null after the last. */
  @Nullable Entry next() {
    if (!block.hasRemaining()) {
      if (nextBlock == endBlock) {
        return null;
      }
      readBlock();
    }
    long hash = Integer.toUnsignedLong(block.getInt());
    long order = block.getLong();
    byte[] key = new byte[block.getInt()];
    byte[] value = new byte[block.getInt()];
    block.get(key).get(value);
    return new Entry(hash, key, order, value);
  }

  private void readBlock() {
    int stored = storedSize(nextBlock);
    if (nextOffset + stored > chunkOffset + chunk.length) {
      int length = stored;
      for (int i = nextBlock + 1; i < endBlock && length + storedSize(i) <= chunkBytes; i++) {
        length += storedSize(i);
      }
      chunk = store.read(file.path(), nextOffset, length);
      chunkOffset = nextOffset;
    }
    int size = index.getInt(row(nextBlock) + Long.BYTES + Integer.BYTES);
    byte[] raw = block.capacity() >= size ? block.array() : new byte[size];
    try {
      Zstd.decompressByteArray(raw, 0, size, chunk, (int) (nextOffset - chunkOffset), stored);
    } catch (ZstdException e) {
      throw damaged(e);
    }
    block = ByteBuffer.wrap(raw, 0, size);
    nextOffset += stored;
    nextBlock++;
  }

  private long firstHash(int number) {
    return index.getLong(row(number));
  }

  private int storedSize(int number) {
    return index.getInt(row(number) + Long.BYTES);
  }

  private static int row(int number) {
    return Integer.BYTES + number * SortedFile.INDEX_ROW_BYTES;
  }

  private Failure damaged(@Nullable Exception cause) {
    return new Failure(
        Failure.Kind.FAILED, "Cannot read " + store.locate(file.path()) + ": it is damaged", cause);
  }
}
