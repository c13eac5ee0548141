package dev.dynaferry.format.parquet;

import dev.dynaferry.base.Json;
import dev.dynaferry.format.ItemWriter;
import dev.dynaferry.format.schema.Schema;
import dev.dynaferry.item.Item;
import java.io.OutputStream;
import java.util.Map;
import org.apache.commons.io.function.Uncheck;
import org.apache.parquet.column.ColumnWriteStore;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.column.impl.ColumnWriteStoreV1;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** Typed and lossless Parquet. It holds one row group at a time. */
public final class ParquetItemWriter implements ItemWriter {
  /** Before encoding and compression, so that no kind of data can take more memory. */
  private static final long MAX_ROW_GROUP_BYTES = 24 << 20;

  /** What the open pages and the dictionaries may take, over all columns. */
  private static final int PAGE_BYTES = 4 << 20;

  private static final int DICTIONARY_BYTES = 1 << 20;

  /** An empty dictionary takes some 20 KB, which is too much for each of a wide file's columns. */
  private static final int MAX_COLUMNS_WITH_DICTIONARIES = 200;

  private final Schema schema;
  private final MessageType layout;
  private final ParquetProperties.Builder properties;
  private final ParquetOutput output;
  private final long rowGroupBytes;
  private @Nullable RowGroup group;
  private boolean closed;

  private record RowGroup(ColumnWriteStore columns, Shredder shredder) {}

  public ParquetItemWriter(Schema schema, OutputStream out, long bufferBytes) {
    this.schema = schema;
    rowGroupBytes = Math.min(MAX_ROW_GROUP_BYTES, bufferBytes);
    layout = ParquetLayout.of(schema);
    int columns = layout.getColumns().size();
    properties =
        ParquetProperties.builder()
            .withPageSize(Math.min(1 << 20, PAGE_BYTES / columns))
            .withDictionaryPageSize(DICTIONARY_BYTES / columns)
            .withDictionaryEncoding(columns <= MAX_COLUMNS_WITH_DICTIONARIES)
            .withMinRowCountForPageSizeCheck(4)
            .withMaxRowCountForPageSizeCheck(100)
            .withSizeStatisticsEnabled(false);
    output = new ParquetOutput(layout, Map.of(ParquetLayout.SCHEMA_KEY, Json.text(schema)), out);
  }

  @Override
  public void write(Item item) {
    if (group == null) {
      ColumnWriteStore columns = new ColumnWriteStoreV1(layout, output, properties.build());
      group =
          new RowGroup(
              columns,
              new Shredder(
                  schema, layout.getColumns().stream().map(columns::getColumnWriter).iterator()));
    }
    item.lendParsed(group.shredder()::write);
    group.columns().endRecord();
    if (group.shredder().bytes() >= rowGroupBytes) {
      endRowGroup();
    }
  }

  private void endRowGroup() {
    RowGroup full = group;
    group = null;
    if (full != null) {
      full.columns().flush();
      full.columns().close();
      // A column that has outgrown one dictionary would most likely fill the next in vain too.
      output
          .columnsWithPlainPages()
          .forEach(path -> properties.withDictionaryEncoding(path, false));
      Uncheck.run(() -> output.endRowGroup(full.shredder().rows()));
    }
  }

  @Override
  public void close() {
    if (!closed) {
      closed = true;
      try (output) {
        endRowGroup();
        Uncheck.run(output::writeFooter);
      }
    }
  }
}
