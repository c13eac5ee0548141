package dev.dynaferry.format.parquet;

import dev.dynaferry.base.Failure;
import dev.dynaferry.store.FileInfo;
import dev.dynaferry.store.FileStore;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.io.UncheckedIOException;
import java.util.Enumeration;
import org.apache.commons.io.IOUtils;

/** Ranges of one state of a Parquet file, and the failures that name it. */
final class ParquetSource {
  private final FileStore store;
  private final FileInfo file;
  private byte[] cache = new byte[0];
  private long cacheOffset;

  ParquetSource(FileStore store, FileInfo file) {
    this.store = store;
    this.file = file;
  }

  long size() {
    return file.size();
  }

  /** Fetches a range in one request, to serve the reads that follow. */
  void prefetch(long offset, int length) {
    cache = new byte[0];
    cache = read(offset, length);
    cacheOffset = offset;
  }

  byte[] read(long offset, int length) {
    if (offset < 0 || length < 0 || offset > file.size() - length) {
      throw refuse("it is cut off or damaged: it refers to bytes that it does not have");
    }
    if (length == 0) {
      return new byte[0];
    }
    try (InputStream in = store.open(file, offset)) {
      return IOUtils.toByteArray(in, length);
    } catch (IOException | UncheckedIOException e) {
      throw new Failure(
          Failure.Kind.UNAVAILABLE, "Cannot read " + location() + ": the transfer broke off", e);
    }
  }

  /** Streams a range, fetching at most {@code window} bytes at a time. It needs no closing. */
  InputStream stream(long offset, long length, int window) {
    if (offset >= cacheOffset && offset - cacheOffset <= cache.length - length) {
      return new ByteArrayInputStream(cache, (int) (offset - cacheOffset), (int) length);
    }
    return new SequenceInputStream(
        new Enumeration<InputStream>() {
          private long fetched;

          @Override
          public boolean hasMoreElements() {
            return fetched < length;
          }

          @Override
          public InputStream nextElement() {
            byte[] bytes = read(offset + fetched, (int) Math.min(window, length - fetched));
            fetched += bytes.length;
            return new ByteArrayInputStream(bytes);
          }
        });
  }

  String location() {
    return store.locate(file.path());
  }

  Failure refuse(String reason) {
    return Failure.badInput("Cannot read %s: %s", new Failure.Loggable(location()), reason);
  }

  /** What a decoder's error means. The store's own failures keep their kind. */
  Failure damaged(String part, Exception error) {
    return error instanceof Failure failure
        ? failure
        : new Failure(
            Failure.Kind.BAD_INPUT,
            "Cannot read " + location() + ": " + part + " is damaged; write or copy the file again",
            error);
  }
}
