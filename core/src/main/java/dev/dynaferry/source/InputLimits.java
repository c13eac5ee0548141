package dev.dynaferry.source;

import dev.dynaferry.base.Failure;

/** The limits that keep time and memory in step with an input's size. */
public final class InputLimits {
  /** The text of one record, line or row; also the blank space between two. */
  public static final int MAX_RECORD_BYTES = 8 << 20;

  /** The names, values and brackets of one JSON record or cell. */
  public static final int MAX_JSON_TOKENS = 1_000_000;

  /** The records of one message, or of one line of JSON Lines. */
  public static final int MAX_RECORDS_TOGETHER = 100_000;

  /** The columns of CSV files and sheets that a load keeps. */
  public static final int MAX_COLUMNS = 10_000;

  /** The cells of a row, blank ones too: the width of an Excel sheet. */
  public static final int MAX_CELLS = 16_384;

  /** The start of a file, in which its header or its shape must show. */
  public static final int HEAD_BYTES = 1 << 20;

  private static final int MAX_EXPANSION = 500;

  /** Text up to this size is read however well it was compressed. */
  private static final long FREE_EXPANSION_BYTES = 64L << 20;

  public static final int MAX_MANIFEST_BYTES = 32 << 20;

  private InputLimits() {}

  /**
   * Refuses a file whose first {@code stored} bytes have given far too many {@code expanded} ones.
   */
  public static void checkExpansion(String file, long stored, long expanded, String advice) {
    if (expanded > FREE_EXPANSION_BYTES && expanded / MAX_EXPANSION > stored) {
      throw Failure.badSetup(
          "Cannot read %s: it expands to more than %s times its size. If that is right, %s",
          file, MAX_EXPANSION, advice);
    }
  }
}
