package dev.dynaferry.format.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.dynaferry.item.InvalidRecord;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.PlainJson;
import dev.dynaferry.item.TypedJson;
import dev.dynaferry.item.Value;
import dev.dynaferry.store.FileInfo;
import dev.dynaferry.store.FileStore;
import java.io.IOException;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * Reads the rows of any Parquet file as items, a few pages at a time. Dynaferry's own files give
 * back the very items that were written. In others, a null column or struct field is an absent
 * attribute, and a null in a list or a map is NULL.
 *
 * <p>It holds no connection open between calls. A file that is damaged, or that changes while it is
 * read, fails with BAD_INPUT.
 */
public final class ParquetItems {
  /**
   * One row.
   *
   * @param number counts from 0
   * @param values its attributes; text stands in for any value that DynamoDB cannot hold
   * @param standIns those texts, by identity
   * @param problem why it is no item, or null if it is one. DynamoDB's size limits are not checked.
   */
  public record Row(
      long number, SortedMap<String, Value> values, Set<Value> standIns, @Nullable String problem) {
    /** The item, or an {@link InvalidRecord} with the problem. */
    public Item item() {
      if (problem != null) {
        throw new InvalidRecord(problem);
      }
      return Item.wrap(values);
    }

    /**
     * The row as DynamoDB JSON, for a reject. A stand-in has the type {@code UNSTORABLE}, so that
     * the reject stays invalid until someone gives it a real one.
     */
    public String raw() {
      return new String(PlainJson.generate(out -> writeEntries(values, out)), UTF_8);
    }

    private void writeEntries(Map<String, Value> entries, JsonGenerator out) throws IOException {
      out.writeStartObject();
      for (Map.Entry<String, Value> entry : entries.entrySet()) {
        out.writeFieldName(entry.getKey());
        write(entry.getValue(), out);
      }
      out.writeEndObject();
    }

    private void write(Value value, JsonGenerator out) throws IOException {
      if (value instanceof Value.MapOf map) {
        out.writeStartObject();
        out.writeFieldName("M");
        writeEntries(map.entries(), out);
      } else if (value instanceof Value.ListOf list) {
        out.writeStartObject();
        out.writeArrayFieldStart("L");
        for (Value element : list.elements()) {
          write(element, out);
        }
        out.writeEndArray();
      } else if (standIns.contains(value)) {
        out.writeStartObject();
        out.writeStringField("UNSTORABLE", PlainJson.display(value));
      } else {
        out.writeRawValue(TypedJson.text(value));
        return;
      }
      out.writeEndObject();
    }
  }

  private final ParquetSource source;
  private final ParquetFooter footer;
  private final RowAssembler assembler;
  private final Iterator<ParquetFooter.Group> groups;
  private long position;
  private long groupEnd;

  private ParquetItems(ParquetSource source, long fromRow, long bufferBytes) throws IOException {
    this.source = source;
    footer = ParquetFooter.read(source);
    assembler = new RowAssembler(source, footer.root(), footer.schema(), bufferBytes);
    groups = footer.groups().iterator();
    position = fromRow;
  }

  /** Opens a file at a row, counting from 0. It fetches less than {@code bufferBytes} ahead. */
  public static ParquetItems open(FileStore store, FileInfo file, long fromRow, long bufferBytes) {
    ParquetSource source = new ParquetSource(store, file);
    try {
      return new ParquetItems(source, fromRow, bufferBytes);
    } catch (IOException | RuntimeException e) {
      throw source.damaged("its footer", e);
    }
  }

  /** Whether Dynaferry wrote it, so that every attribute is data and none is a control field. */
  public boolean isDynaferrys() {
    return footer.schema() != null;
  }

  public boolean hasColumn(String name) {
    return footer.root().children().stream().anyMatch(field -> field.name().equals(name));
  }

  public long rowCount() {
    return footer.groups().stream().mapToLong(ParquetFooter.Group::rows).sum();
  }

  /** The number of the next row, from which another reader can go on. */
  public long position() {
    return position;
  }

  /** The next row, or null after the last. */
  public @Nullable Row next() {
    try {
      while (position >= groupEnd) {
        if (!groups.hasNext()) {
          release();
          return null;
        }
        enter(groups.next());
      }
      Row row = assembler.read(position);
      position++;
      return row;
    } catch (IOException | RuntimeException e) {
      release();
      throw source.damaged("the data at or after row " + (position + 1), e);
    }
  }

  /** Ends reading before the last row, and gives up any permit for large pages or rows. */
  public void release() {
    assembler.release();
  }

  private void enter(ParquetFooter.Group group) throws IOException {
    long first = groupEnd;
    groupEnd += group.rows();
    if (position < groupEnd) {
      assembler.start(group);
      for (long skipped = first; skipped < position; skipped++) {
        assembler.read(skipped);
      }
    }
  }
}
