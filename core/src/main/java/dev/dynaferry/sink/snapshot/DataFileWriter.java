package dev.dynaferry.sink.snapshot;

import dev.dynaferry.base.Digests;
import dev.dynaferry.base.Failure;
import dev.dynaferry.format.DataFile;
import dev.dynaferry.format.ItemWriter;
import dev.dynaferry.format.text.GzipLines;
import dev.dynaferry.item.Change;
import dev.dynaferry.item.Item;
import dev.dynaferry.store.FileInfo;
import dev.dynaferry.store.FileStore;
import dev.dynaferry.store.Upload;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.security.DigestInputStream;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.function.Function;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.output.CountingOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * A file of a snapshot being written. Every try at it has the same records, and the first to finish
 * stands, so a folder holds exactly its manifest's files.
 */
public final class DataFileWriter implements AutoCloseable {
  private final FileStore store;
  private final String path;
  private final String listedPath;
  private final boolean replaces;
  private final Upload upload;
  private final MessageDigest digest = Digests.sha256();
  private final CountingOutputStream counted;
  private final Function<OutputStream, ItemWriter> writers;
  private @Nullable ItemWriter writer;
  private long items;

  DataFileWriter(
      FileStore store,
      String path,
      String listedPath,
      boolean replaces,
      Function<OutputStream, ItemWriter> writers) {
    this.store = store;
    this.path = path;
    this.listedPath = listedPath;
    this.replaces = replaces;
    this.upload = store.upload(path);
    this.counted = new CountingOutputStream(new DigestOutputStream(upload, digest));
    this.writers = writers;
  }

  /**
   * It starts when it is needed, so that a file which is left empty and unfinished costs nothing.
   */
  private ItemWriter writer() {
    if (writer == null) {
      writer = writers.apply(counted);
    }
    return writer;
  }

  public void write(Item item) {
    writer().write(item);
    items++;
  }

  /** Adds a line to a changes file. */
  public void write(Change change) {
    ((GzipLines) writer()).write(change);
    items++;
  }

  public DataFile finish() {
    writer().close();
    if (replaces) {
      upload.put();
    } else if (!upload.create()) {
      return describeStored();
    }
    return describe(counted.getByteCount());
  }

  private DataFile describeStored() {
    FileInfo file =
        store
            .stat(path)
            .orElseThrow(
                () -> Failure.failed("Cannot write " + store.locate(path) + ": it came and went"));
    digest.reset();
    try (InputStream in = store.open(file, 0)) {
      return describe(IOUtils.consume(new DigestInputStream(in, digest)));
    } catch (IOException e) {
      throw new Failure(Failure.Kind.UNAVAILABLE, "Cannot read " + store.locate(path), e);
    }
  }

  private DataFile describe(long bytes) {
    return new DataFile(listedPath, items, bytes, HexFormat.of().formatHex(digest.digest()));
  }

  @Override
  public void close() {
    upload.close();
  }
}
