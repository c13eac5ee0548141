package dev.dynaferry.source.file.workbook;

import dev.dynaferry.base.Failure;
import dev.dynaferry.source.file.common.InputFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.output.ProxyOutputStream;

/**
 * The stream to a workbook's temporary file. It has a limit, and its failures are not taken for
 * damage to the workbook.
 */
final class TemporaryCopy extends ProxyOutputStream {
  /** A copy is compressed less well than a workbook, whose parts can also overlap. */
  private static final int MAX_GROWTH = 3;

  private static final long FREE_BYTES = 4L << 20;

  private final InputFile file;
  private long written;

  TemporaryCopy(Path path, InputFile file) throws IOException {
    super(Files.newOutputStream(path));
    this.file = file;
  }

  @Override
  protected void beforeWrite(int bytes) {
    written += bytes;
    if (written > FREE_BYTES + MAX_GROWTH * file.file().size()) {
      throw Failure.badSetup(
          "Cannot read %s: its temporary copy grows to more than %s times its size. Save it again, or %s",
          file.name(), MAX_GROWTH, BoundedWorkbook.ADVICE);
    }
  }

  @Override
  protected void handleIOException(IOException e) {
    throw new Failure(
        Failure.Kind.FAILED,
        "Cannot write a temporary copy of %s to %s (%s). Make room there, or set java.io.tmpdir"
            .formatted(file.name(), System.getProperty("java.io.tmpdir"), e.getMessage()),
        e);
  }
}
