package dev.dynaferry.input;

import java.util.List;

/** Reads the records of queue messages. Safe for use by several threads. */
public final class RecordParser {
  public RecordParser(ReadOptions options) {}

  /** The records of a message: one, or an array. A malformed body is one invalid record. */
  public List<InputRecord> parseMessage(String body, String source) {
    throw new UnsupportedOperationException();
  }
}
