package dev.dynaferry.aws.store;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import org.jspecify.annotations.Nullable;

/**
 * The part of an upload that is not sent yet. S3 takes no part under 5 MB, and a worker writes
 * several files at once, so all but the first bytes wait in a temporary file.
 */
final class PartBuffer implements AutoCloseable {
  /**
   * The bytes held in memory. It also caps each read or write of the file, for which the JDK
   * allocates a buffer of the same size.
   */
  private static final int MEMORY_BYTES = 128 << 10;

  private final ByteArrayOutputStream start = new ByteArrayOutputStream();
  private @Nullable FileChannel rest;
  private int size;

  int size() {
    return size;
  }

  void write(byte[] bytes, int offset, int length) throws IOException {
    int done = Math.min(length, MEMORY_BYTES - start.size());
    start.write(bytes, offset, done);
    while (done < length) {
      if (rest == null) {
        // Only its owner can read it, and on Unix it has no name from here on.
        rest =
            FileChannel.open(
                Files.createTempFile("dynaferry", ".part"), READ, WRITE, DELETE_ON_CLOSE);
      }
      ByteBuffer piece =
          ByteBuffer.wrap(bytes, offset + done, Math.min(length - done, MEMORY_BYTES));
      done += rest.write(piece, (long) size + done - MEMORY_BYTES);
    }
    size += length;
  }

  /** The bytes from their start. Each stream has its own position. */
  InputStream open() {
    return new SequenceInputStream(
        new ByteArrayInputStream(start.toByteArray()), new Rest(size - start.size()));
  }

  /** Empties it for the next part. */
  void clear() {
    start.reset();
    size = 0;
  }

  @Override
  public void close() {
    try {
      if (rest != null) {
        rest.close();
      }
    } catch (IOException ignored) {
      // Nothing more is read from it.
    }
  }

  private final class Rest extends InputStream {
    private final int end;
    private int position;

    Rest(int end) {
      this.end = end;
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
      if (position == end) {
        return -1;
      }
      int most = Math.min(Math.min(length, MEMORY_BYTES), end - position);
      int count = requireNonNull(rest).read(ByteBuffer.wrap(into, offset, most), position);
      position += Math.max(count, 0);
      return count;
    }
  }
}
