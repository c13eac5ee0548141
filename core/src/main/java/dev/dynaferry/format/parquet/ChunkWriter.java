package dev.dynaferry.format.parquet;

import com.github.luben.zstd.ZstdCompressCtx;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageWriter;
import org.apache.parquet.column.statistics.SizeStatistics;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.column.statistics.geospatial.GeospatialStatistics;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Util;

/**
 * Holds one column's compressed pages until their row group ends. The page store of parquet-hadoop
 * hands its pages only to that library's file writer, which needs too much memory: {@link
 * ParquetOutput} has the figures.
 */
final class ChunkWriter implements PageWriter {
  /** Longer least and greatest values are left out, to keep the footer small. */
  private static final int MAX_BOUNDS_BYTES = 128;

  private final ColumnDescriptor column;
  private final ZstdCompressCtx compressor;
  private final List<byte[]> pages = new ArrayList<>();
  private final Set<org.apache.parquet.format.Encoding> encodings =
      EnumSet.noneOf(org.apache.parquet.format.Encoding.class);
  private final Statistics<?> statistics;
  private long dictionaryBytes;
  private long compressedBytes;
  private long uncompressedBytes;
  private long values;
  private boolean hasPlainPages;

  ChunkWriter(ColumnDescriptor column, ZstdCompressCtx compressor) {
    this.column = column;
    this.compressor = compressor;
    statistics = Statistics.createStats(column.getPrimitiveType());
  }

  @Override
  public void writePage(
      BytesInput bytes,
      int valueCount,
      int rowCount,
      Statistics<?> pageStatistics,
      SizeStatistics sizes,
      GeospatialStatistics bounds,
      Encoding repetitions,
      Encoding definitions,
      Encoding data)
      throws IOException {
    writePage(bytes, valueCount, rowCount, pageStatistics, repetitions, definitions, data);
  }

  @Deprecated
  @Override
  @SuppressWarnings("InlineMeSuggester") // Only the library calls it.
  public void writePage(
      BytesInput bytes,
      int valueCount,
      Statistics<?> pageStatistics,
      Encoding repetitions,
      Encoding definitions,
      Encoding data)
      throws IOException {
    writePage(bytes, valueCount, -1, pageStatistics, repetitions, definitions, data);
  }

  @Override
  public void writePage(
      BytesInput bytes,
      int valueCount,
      int rowCount,
      Statistics<?> pageStatistics,
      Encoding repetitions,
      Encoding definitions,
      Encoding data)
      throws IOException {
    PageHeader header = new PageHeader().setType(PageType.DATA_PAGE);
    header.setData_page_header(
        new DataPageHeader(valueCount, use(data), use(definitions), use(repetitions)));
    pages.add(page(header, bytes));
    statistics.mergeStatistics(pageStatistics);
    values += valueCount;
    hasPlainPages |= !data.usesDictionary() && pageStatistics.hasNonNullValue();
  }

  boolean hasPlainPages() {
    return hasPlainPages;
  }

  @Override
  public void writePageV2(
      int rowCount,
      int nullCount,
      int valueCount,
      BytesInput repetitions,
      BytesInput definitions,
      Encoding encoding,
      BytesInput data,
      Statistics<?> pageStatistics) {
    throw new UnsupportedOperationException(
        "Snapshots have version 1 pages, which all engines read");
  }

  @Override
  public void writeDictionaryPage(DictionaryPage dictionary) throws IOException {
    PageHeader header = new PageHeader().setType(PageType.DICTIONARY_PAGE);
    header.setDictionary_page_header(
        new DictionaryPageHeader(dictionary.getDictionarySize(), use(dictionary.getEncoding())));
    byte[] page = page(header, dictionary.getBytes());
    pages.add(0, page);
    dictionaryBytes = page.length;
  }

  private byte[] page(PageHeader header, BytesInput content) throws IOException {
    int size = Math.toIntExact(content.size());
    ByteArrayOutputStream plain = new ByteArrayOutputStream(size);
    content.writeAllTo(plain);
    byte[] compressed = compressor.compress(plain.toByteArray());
    ByteArrayOutputStream page = new ByteArrayOutputStream(compressed.length + 32);
    Util.writePageHeader(
        header.setUncompressed_page_size(size).setCompressed_page_size(compressed.length), page);
    uncompressedBytes += (long) page.size() + size;
    page.write(compressed);
    compressedBytes += page.size();
    return page.toByteArray();
  }

  private org.apache.parquet.format.Encoding use(Encoding encoding) {
    var stored = org.apache.parquet.format.Encoding.valueOf(encoding.name());
    encodings.add(stored);
    return stored;
  }

  /** Writes the pages, which will lie at this offset, and describes them for the footer. */
  ColumnChunk writeTo(OutputStream out, long offset) throws IOException {
    for (byte[] page : pages) {
      out.write(page);
    }
    ColumnMetaData description =
        new ColumnMetaData(
            ParquetLayout.physical(column.getPrimitiveType()),
            List.copyOf(encodings),
            List.of(column.getPath()),
            CompressionCodec.ZSTD,
            values,
            uncompressedBytes,
            compressedBytes,
            offset + dictionaryBytes);
    if (dictionaryBytes > 0) {
      description.setDictionary_page_offset(offset);
    }
    var summary =
        new org.apache.parquet.format.Statistics().setNull_count(statistics.getNumNulls());
    if (statistics.hasNonNullValue() && statistics.isSmallerThan(MAX_BOUNDS_BYTES)) {
      summary.setMin_value(statistics.getMinBytes()).setMax_value(statistics.getMaxBytes());
    }
    description.setStatistics(summary);
    return new ColumnChunk(0).setMeta_data(description);
  }

  @Override
  public long getMemSize() {
    return compressedBytes;
  }

  @Override
  public long allocatedSize() {
    return compressedBytes;
  }

  @Override
  public String memUsageString(String prefix) {
    return prefix + " " + compressedBytes + " bytes";
  }
}
