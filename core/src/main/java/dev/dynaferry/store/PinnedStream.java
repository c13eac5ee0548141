package dev.dynaferry.store;

import dev.dynaferry.base.Failure;
import java.io.InputStream;
import java.util.Objects;

/** Reads one state of a file to its known size. Its methods throw {@code Failure}. */
public abstract class PinnedStream extends InputStream {
  private final long size;
  private long position;

  protected PinnedStream(FileInfo file, long offset) {
    size = file.size();
    position = offset;
  }

  /** The failure for a state that can no longer be read. */
  public static Failure changed(String location) {
    return Failure.badSetup(
        "Cannot read " + location + ": it was changed or removed after the run began");
  }

  /** Reads at least one byte of a range that lies within the file. */
  protected abstract int readAt(long position, byte[] bytes, int offset, int length);

  @Override
  public final int read(byte[] bytes, int offset, int length) {
    Objects.checkFromIndexSize(offset, length, bytes.length);
    if (length == 0) {
      return 0;
    }
    if (position >= size) {
      return -1;
    }
    int count = readAt(position, bytes, offset, (int) Math.min(length, size - position));
    position += count;
    return count;
  }

  @Override
  public final int read() {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
  }

  @Override
  public abstract void close();
}
