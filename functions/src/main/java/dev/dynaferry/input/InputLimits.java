package dev.dynaferry.input;

/** The limits that keep time and memory in step with an input's size. */
final class InputLimits {
  /** The text of one record, line or row; also the blank space between two. */
  static final int MAX_RECORD_BYTES = 8 << 20;

  /** The names, values and brackets of one JSON record or cell. */
  static final int MAX_JSON_TOKENS = 1_000_000;

  /** The records of one message, or of one line of JSON Lines. */
  static final int MAX_RECORDS_TOGETHER = 100_000;

  /** The CSV columns that a load keeps. */
  static final int MAX_COLUMNS = 10_000;

  /** The cells of a row, blank ones too: the width of an Excel sheet. */
  static final int MAX_CELLS = 16_384;

  /** The start of a file, in which its header or its shape must show. */
  static final int HEAD_BYTES = 1 << 20;

  static final int MAX_EXPANSION = 500;

  /** Text up to this size is read however well it was compressed. */
  static final long FREE_EXPANSION_BYTES = 64L << 20;

  static final int MAX_MANIFEST_BYTES = 32 << 20;

  private InputLimits() {}
}
