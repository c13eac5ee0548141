package dev.dynaferry.input;

import dev.dynaferry.store.Stores;
import org.jspecify.annotations.Nullable;

/** The first pass over a CSV file, which finds out what its columns hold. */
public final class CsvProfiler implements AutoCloseable {
  private CsvProfiler() {}

  /** Opens a file of kind CSV at its start, or where an earlier profiler stood. */
  public static CsvProfiler open(
      InputFile file, ReadOptions options, @Nullable Cursor cursor, Stores stores) {
    throw new UnsupportedOperationException();
  }

  /** Takes in one row. False when no more is to be learnt from the file. */
  public boolean advance() {
    throw new UnsupportedOperationException();
  }

  /** What this profiler has seen since it was opened; merge it with the earlier steps'. */
  public CsvProfile profile() {
    throw new UnsupportedOperationException();
  }

  public Cursor cursor() {
    throw new UnsupportedOperationException();
  }

  public boolean resumable() {
    throw new UnsupportedOperationException();
  }

  @Override
  public void close() {}
}
