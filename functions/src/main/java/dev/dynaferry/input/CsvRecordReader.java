package dev.dynaferry.input;

import org.jspecify.annotations.Nullable;

/** The second pass over a CSV file, once its columns have their types. */
final class CsvRecordReader implements RecordReader {
  private final InputFile file;
  private final TextSource source;
  private final CsvRows rows;
  private final CsvRowDecoder decoder;
  private boolean ended;

  CsvRecordReader(
      InputFile file,
      TextSource source,
      ReadOptions options,
      ColumnTypes types,
      @Nullable Cursor from) {
    this.file = file;
    this.source = source;
    rows = new CsvRows(file, source, options, from);
    decoder = new CsvRowDecoder(rows.layout(options, types), options, file.tableData());
  }

  @Override
  public @Nullable InputRecord next() {
    if (ended) {
      return null;
    }
    CsvRow row = rows.next();
    if (row == null) {
      source.verify(rows.count());
      ended = true;
      return null;
    }
    String position = file.name() + " line " + row.line();
    String reason = rows.whyNoRecord(row);
    return reason != null
        ? decoder.invalid(reason, row.text(), position)
        : decoder.decode(row, position);
  }

  @Override
  public Cursor cursor() {
    return rows.cursor();
  }

  @Override
  public boolean resumable() {
    return file.compression() == InputFile.Compression.NONE;
  }

  @Override
  public void close() {
    source.close();
  }
}
