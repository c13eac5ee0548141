package dev.dynaferry.source.file.common;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.HeapPermit;
import dev.dynaferry.source.InputLimits;
import dev.dynaferry.source.ReadOptions;
import dev.dynaferry.source.file.common.InputFile.Compression;
import dev.dynaferry.store.FileStore;
import dev.dynaferry.store.Stores;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.Charset;
import java.util.function.Function;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.Uncheck;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.io.input.BoundedInputStream;
import org.apache.commons.io.input.ReaderInputStream;
import org.jspecify.annotations.Nullable;

/** A file's text as UTF-8: decompressed, decoded, and without its byte-order mark. */
public final class DecodedText implements AutoCloseable {
  private final InputFile file;
  private final FileStore store;
  private final HeapPermit permit = new HeapPermit();
  private StoredBytes stored;
  private InputStream in;
  private int markLength;
  private boolean transcoded;
  private long offset;

  /** The stored offset by which the gzip header that is being read must end. */
  private long gzipHeaderLimit = InputLimits.HEAD_BYTES;

  public DecodedText(InputFile file, FileStore store, @Nullable String encoding) {
    this.file = file;
    this.store = store;
    Charset charset = charset(encoding);
    stored = new StoredBytes(file, store, 0);
    in = stored;
    try {
      decompressAndDecode(charset);
    } catch (IOException e) {
      close();
      throw Failure.badInput("Cannot read %s: %s", new Failure.Loggable(file.name()), damage(e));
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  /** Opens a file for the reader that {@code owner} makes, and closes it if that fails. */
  public static <T> T handOver(
      InputFile file, Stores stores, ReadOptions options, Function<DecodedText, T> owner) {
    String encoding =
        file.kind() == InputFile.Kind.CSV && !file.tableData()
            ? options.settings().encoding()
            : null;
    DecodedText source = new DecodedText(file, stores.open(file.root()), encoding);
    try {
      return owner.apply(source);
    } catch (RuntimeException e) {
      source.close();
      throw e;
    }
  }

  private void decompressAndDecode(Charset unmarked) throws IOException {
    if (file.file().size() == 0) {
      return;
    }
    in =
        switch (file.compression()) {
          case NONE -> stored;
          case GZIP -> gunzip();
          case ZSTD -> new ZstdInputStreamNoFinalizer(stored);
        };
    BOMInputStream text =
        BOMInputStream.builder()
            .setInputStream(in)
            .setByteOrderMarks(
                ByteOrderMark.UTF_8,
                ByteOrderMark.UTF_16LE,
                ByteOrderMark.UTF_16BE,
                ByteOrderMark.UTF_32LE,
                ByteOrderMark.UTF_32BE)
            .get();
    in = text;
    ByteOrderMark mark = text.getBOM();
    markLength = mark == null ? 0 : mark.length();
    Charset charset = mark == null ? unmarked : Charset.forName(mark.getCharsetName());
    transcoded = !charset.equals(UTF_8);
    if (transcoded) {
      in =
          ReaderInputStream.builder()
              .setReader(new InputStreamReader(text, charset.newDecoder()))
              .setCharset(UTF_8)
              .get();
    }
  }

  /** Reads every member. The library holds a header's name in memory, however long it is. */
  private InputStream gunzip() throws IOException {
    InputStream watched =
        BoundedInputStream.builder()
            .setInputStream(stored)
            .setAfterRead(count -> checkGzipHeader())
            .get();
    return GzipCompressorInputStream.builder()
        .setInputStream(new BufferedInputStream(watched, 1 << 16))
        .setDecompressConcatenated(true)
        .setOnMemberStart(member -> gzipHeaderLimit = Long.MAX_VALUE)
        .setOnMemberEnd(member -> gzipHeaderLimit = stored.offset() + InputLimits.HEAD_BYTES)
        .get();
  }

  private void checkGzipHeader() throws IOException {
    if (stored.offset() > gzipHeaderLimit) {
      throw new IOException("a gzip header is far too long");
    }
  }

  int read(byte[] into, int from, int length) throws IOException {
    int count = in.read(into, from, length);
    offset += Math.max(count, 0);
    // Nobody can recompress a file that a manifest lists, and gzip's own ratio is bounded.
    boolean listedGzip = file.expected() != null && file.compression() == Compression.GZIP;
    if (!listedGzip) {
      InputLimits.checkExpansion(file.name(), stored.offset(), offset, "decompress it first");
    }
    return count;
  }

  /** Moves on to an offset that has not been read yet. */
  void skipTo(long target) throws IOException {
    if (transcoded || file.compression() != Compression.NONE) {
      if (IOUtils.skip(in, target - offset) < target - offset) {
        throw new IOException("it ends before the place where reading had stopped");
      }
    } else {
      Uncheck.run(in::close);
      stored = new StoredBytes(file, store, target + markLength);
      in = stored;
    }
    offset = target;
  }

  /** The permit for a large record of this text. Closing the text gives it up. */
  HeapPermit permit() {
    return permit;
  }

  public void verify(long records) {
    stored.verifyChecksum();
    StoredBytes.verifyCount(file, records);
  }

  @Override
  public void close() {
    permit.close();
    Uncheck.run(in::close);
  }

  static String damage(IOException error) {
    return "the file is cut off or damaged ("
        + requireNonNullElse(error.getMessage(), "it ends too soon")
        + ")";
  }

  private Charset charset(@Nullable String encoding) {
    try {
      return encoding == null ? UTF_8 : Charset.forName(encoding);
    } catch (IllegalArgumentException e) {
      throw Failure.badInput(
          "Cannot read %s: the encoding %s is unknown. Usual ones are UTF-8, windows-1252 "
              + "and UTF-16LE",
          file.name(), encoding);
    }
  }
}
