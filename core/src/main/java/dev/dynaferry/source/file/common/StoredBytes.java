package dev.dynaferry.source.file.common;

import dev.dynaferry.base.Failure;
import dev.dynaferry.store.FileStore;
import java.io.IOException;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.Uncheck;
import org.apache.commons.io.input.ProxyInputStream;
import org.jspecify.annotations.Nullable;

/**
 * A file's bytes as they are stored, counted and checked against its manifest. Bytes that are
 * skipped, or read again after a reset, would spoil both, so it is only read straight through.
 */
public final class StoredBytes extends ProxyInputStream {
  private final InputFile file;
  private final FileStore store;
  private final @Nullable MessageDigest digest;
  private long offset;

  public StoredBytes(InputFile file, FileStore store, long offset) {
    super(store.open(file.file(), offset));
    this.file = file;
    this.store = store;
    this.offset = offset;
    InputFile.Expected expected = file.expected();
    digest = expected != null && offset == 0 ? digest(expected.algorithm()) : null;
    if (digest != null) {
      in = new DigestInputStream(in, digest);
    }
  }

  long offset() {
    return offset;
  }

  @Override
  protected void afterRead(int count) {
    if (count < 0 && offset < file.file().size()) {
      throw interrupted(null);
    }
    offset += Math.max(count, 0);
  }

  /** A store's faults are unchecked, so that no decompressor takes them for damage or the end. */
  @Override
  protected void handleIOException(IOException error) {
    throw interrupted(error);
  }

  /** Reads what is left, or all again if the start was passed over, and compares the checksum. */
  public void verifyChecksum() {
    InputFile.Expected expected = file.expected();
    if (expected == null) {
      return;
    }
    if (digest == null) {
      try (StoredBytes whole = new StoredBytes(file, store, 0)) {
        whole.verifyChecksum();
      }
      return;
    }
    Uncheck.getAsLong(() -> IOUtils.consume(this));
    String actual = HexFormat.of().formatHex(digest.digest());
    if (!actual.equalsIgnoreCase(expected.checksum())) {
      throw Failure.badSetup(
          "Cannot read %s: its %s checksum is %s, but its manifest says %s. It was changed "
              + "or damaged; copy it again",
          file.name(), expected.algorithm(), actual, expected.checksum());
    }
  }

  public static void verifyCount(InputFile file, long records) {
    InputFile.Expected expected = file.expected();
    if (expected != null && expected.items() != records) {
      throw Failure.badSetup(
          "Cannot read %s: it holds %s records, but its manifest says %s",
          file.name(), records, expected.items());
    }
  }

  @Override
  public void close() {
    Uncheck.run(super::close);
  }

  private Failure interrupted(@Nullable IOException cause) {
    return new Failure(
        Failure.Kind.UNAVAILABLE,
        "Cannot read " + file.name() + ": the transfer broke off at byte " + offset,
        cause);
  }

  private static MessageDigest digest(String algorithm) {
    try {
      return MessageDigest.getInstance(algorithm);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalArgumentException(algorithm, e);
    }
  }
}
