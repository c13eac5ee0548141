package dev.dynaferry.format.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import dev.dynaferry.format.schema.Schema;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.io.EndianUtils;
import org.apache.commons.io.function.Uncheck;
import org.apache.commons.io.output.CountingOutputStream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.page.PageWriteStore;
import org.apache.parquet.column.page.PageWriter;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnOrder;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.KeyValue;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.TypeDefinedOrder;
import org.apache.parquet.format.Util;
import org.apache.parquet.schema.MessageType;

/**
 * Lays pages and the footer out as a Parquet file.
 *
 * <p>The file writer of parquet-hadoop 1.18 keeps every column chunk's description, with its whole
 * least and greatest values, until the file ends. A worker may have only 30 MB of heap. After 250
 * MB of items in row groups of 5 MB, that writer held 38 MB for items of 1,000 attributes and 29 MB
 * for items of 400 KB. With this class the figures are 7 MB and 1 MB.
 */
final class ParquetOutput implements PageWriteStore {
  static final String MAGIC = "PAR1";

  private final FileMetaData footer;
  private final List<ColumnDescriptor> columns;
  private final CountingOutputStream out;
  private final ZstdCompressCtx compressor = new ZstdCompressCtx().setLevel(1).setChecksum(true);
  private final Map<ColumnDescriptor, ChunkWriter> chunks = new HashMap<>();

  /** Each finished row group's part of the footer, compressed. */
  private final List<byte[]> rowGroups = new ArrayList<>();

  ParquetOutput(MessageType layout, Map<String, String> metadata, OutputStream out) {
    this.out = new CountingOutputStream(new BufferedOutputStream(out, 1 << 16));
    columns = layout.getColumns();
    footer = new FileMetaData(1, ParquetLayout.elements(layout), 0, List.of());
    footer.setCreated_by("dynaferry version " + Schema.VERSION);
    metadata.forEach(
        (key, value) -> footer.addToKey_value_metadata(new KeyValue(key).setValue(value)));
    footer.setColumn_orders(
        Collections.nCopies(columns.size(), ColumnOrder.TYPE_ORDER(new TypeDefinedOrder())));
    Uncheck.run(() -> this.out.write(MAGIC.getBytes(UTF_8)));
  }

  @Override
  public PageWriter getPageWriter(ColumnDescriptor column) {
    return chunks.computeIfAbsent(column, absent -> new ChunkWriter(column, compressor));
  }

  /** The dotted paths of the open row group's columns that had too many values for a dictionary. */
  Stream<String> columnsWithPlainPages() {
    return columns.stream()
        .filter(column -> requireNonNull(chunks.get(column)).hasPlainPages())
        .map(column -> String.join(".", column.getPath()));
  }

  /** Writes out the pages that the columns have flushed. */
  void endRowGroup(long rows) throws IOException {
    RowGroup group = new RowGroup(new ArrayList<>(), 0, rows).setFile_offset(out.getByteCount());
    for (ColumnDescriptor column : columns) {
      ColumnChunk chunk = requireNonNull(chunks.remove(column)).writeTo(out, out.getByteCount());
      group.addToColumns(chunk);
      group.total_byte_size += chunk.meta_data.total_uncompressed_size;
    }
    group.setTotal_compressed_size(out.getByteCount() - group.file_offset);
    footer.num_rows += rows;
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    Util.writeFileMetaData(new FileMetaData(1, List.of(), rows, List.of(group)), packed);
    rowGroups.add(Zstd.compress(packed.toByteArray()));
  }

  void writeFooter() throws IOException {
    footer.setRow_groups(
        new AbstractList<>() {
          @Override
          public RowGroup get(int index) {
            return Uncheck.get(() -> unpack(rowGroups.get(index)));
          }

          @Override
          public int size() {
            return rowGroups.size();
          }
        });
    long start = out.getByteCount();
    Util.writeFileMetaData(footer, out);
    EndianUtils.writeSwappedInteger(out, Math.toIntExact(out.getByteCount() - start));
    out.write(MAGIC.getBytes(UTF_8));
    out.flush();
  }

  private static RowGroup unpack(byte[] packed) throws IOException {
    byte[] bytes = Zstd.decompress(packed, (int) Zstd.getFrameContentSize(packed));
    return Util.readFileMetaData(new ByteArrayInputStream(bytes)).row_groups.get(0);
  }

  @Override
  public void close() {
    compressor.close();
  }
}
