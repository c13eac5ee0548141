package dev.dynaferry.format.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.dynaferry.format.schema.Column;
import dev.dynaferry.format.schema.ColumnType;
import dev.dynaferry.format.schema.Schema;
import dev.dynaferry.format.schema.ValueShape;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.PlainJson;
import dev.dynaferry.item.Type;
import dev.dynaferry.item.Value;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.parquet.column.ColumnWriter;
import org.apache.parquet.io.api.Binary;
import org.jspecify.annotations.Nullable;

/**
 * Splits items into the columns of one row group, with Parquet's repetition and definition levels.
 * An attribute that a reader could not rebuild from its columns also goes to {@code _exact}.
 */
final class Shredder {
  /** What a value is taken to cost beside its content. */
  private static final int VALUE_BYTES = 8;

  private final Struct root;
  private final Node exact;
  private long bytes;
  private long rows;

  /** Takes the writers of {@link ParquetLayout}'s columns, in order. */
  Shredder(Schema schema, Iterator<ColumnWriter> writers) {
    root = new Struct(schema.columns(), writers, 0);
    exact = new Leaf(ColumnType.Kind.STRING, 0, writers.next());
  }

  long bytes() {
    return bytes;
  }

  long rows() {
    return rows;
  }

  void write(Item item) {
    SortedMap<String, Value> inexact = root.writeEntries(item.attributes(), 0, 0);
    if (inexact == null) {
      exact.writeNull(0, 0);
    } else {
      exact.write(new Value.Text(Item.wrap(inexact).toString()), 0, 0);
    }
    rows++;
    bytes += VALUE_BYTES;
  }

  private Node node(ColumnType type, Iterator<ColumnWriter> writers, int listDepth) {
    return switch (type.kind()) {
      case STRUCT -> new Struct(type.fields(), writers, listDepth);
      case LIST ->
          new Sequence(
              type.valueType(),
              node(requireNonNull(type.element()), writers, listDepth + 1),
              listDepth + 1);
      default -> new Leaf(type.kind(), type.scale(), writers.next());
    };
  }

  /** An optional field. The definition level that it is given is that of its parent. */
  private interface Node {
    /** Writes a value, or null if it does not fit, and says whether it will read back the same. */
    boolean write(Value value, int repetition, int definition);

    void writeNull(int repetition, int definition);
  }

  private final class Struct implements Node {
    private final String[] names;
    private final Node[] fields;

    Struct(List<Column> columns, Iterator<ColumnWriter> writers, int listDepth) {
      SortedMap<String, Node> sorted = new TreeMap<>();
      for (Column column : columns) {
        Node node = node(column.type(), writers, listDepth);
        sorted.put(
            column.attribute(), column.pin() == null ? node : new Pinned(column.pin(), node));
      }
      names = sorted.keySet().toArray(String[]::new);
      fields = sorted.values().toArray(Node[]::new);
    }

    @Override
    public boolean write(Value value, int repetition, int definition) {
      if (value instanceof Value.MapOf map) {
        return writeEntries(map.entries(), repetition, definition + 1) == null;
      }
      writeNull(repetition, definition);
      return false;
    }

    /** Walks the entries and the fields in step, and gives the inexact entries, if any. */
    @Nullable SortedMap<String, Value> writeEntries(
        SortedMap<String, Value> entries, int repetition, int definition) {
      SortedMap<String, Value> inexact = null;
      int next = 0;
      for (Map.Entry<String, Value> entry : entries.entrySet()) {
        String name = entry.getKey();
        while (next < names.length
            && !names[next].equals(name)
            && names[next].compareTo(name) < 0) {
          fields[next++].writeNull(repetition, definition);
        }
        boolean hasField = next < names.length && names[next].equals(name);
        if (!hasField || !fields[next++].write(entry.getValue(), repetition, definition)) {
          inexact = inexact == null ? new TreeMap<>() : inexact;
          inexact.put(name, entry.getValue());
        }
      }
      while (next < names.length) {
        fields[next++].writeNull(repetition, definition);
      }
      return inexact;
    }

    @Override
    public void writeNull(int repetition, int definition) {
      for (Node field : fields) {
        field.writeNull(repetition, definition);
      }
    }
  }

  /** A column that takes no value of another type, though it could show one as text. */
  private record Pinned(Type pin, Node column) implements Node {
    @Override
    public boolean write(Value value, int repetition, int definition) {
      if (value.type() == pin) {
        return column.write(value, repetition, definition);
      }
      writeNull(repetition, definition);
      return false;
    }

    @Override
    public void writeNull(int repetition, int definition) {
      column.writeNull(repetition, definition);
    }
  }

  /** A list or a set, which is the {@code depth}th list on its path. */
  private record Sequence(Type type, Node element, int depth) implements Node {
    @Override
    public boolean write(Value value, int repetition, int definition) {
      if (value.type() != type) {
        writeNull(repetition, definition);
        return false;
      }
      List<Value> values =
          value instanceof Value.SetOf set ? set.members() : ((Value.ListOf) value).elements();
      if (values.isEmpty()) {
        element.writeNull(repetition, definition + 1);
      }
      boolean exact = true;
      for (int i = 0; i < values.size(); i++) {
        int level = i == 0 ? repetition : depth;
        if (values.get(i) instanceof Value.Null) {
          // No element can be absent, so here a null can only mean NULL.
          element.writeNull(level, definition + 2);
        } else {
          exact &= element.write(values.get(i), level, definition + 2);
        }
      }
      return exact;
    }

    @Override
    public void writeNull(int repetition, int definition) {
      element.writeNull(repetition, definition);
    }
  }

  private final class Leaf implements Node {
    private final ColumnType.Kind kind;
    private final int scale;
    private final ColumnWriter column;

    Leaf(ColumnType.Kind kind, int scale, ColumnWriter column) {
      this.kind = kind;
      this.scale = scale;
      this.column = column;
    }

    @Override
    public boolean write(Value value, int repetition, int definition) {
      bytes += VALUE_BYTES;
      if (kind == ColumnType.Kind.INT64
          && value instanceof Value.Num number
          && ValueShape.isInt64(number.digits())) {
        column.write(Long.parseLong(number.digits()), repetition, definition + 1);
        return true;
      }
      if (kind == ColumnType.Kind.BOOLEAN && value instanceof Value.Bool bool) {
        column.write(bool.value(), repetition, definition + 1);
        return true;
      }
      byte[] content = content(value);
      if (content == null) {
        writeNull(repetition, definition);
        return false;
      }
      bytes += content.length;
      column.write(Binary.fromConstantByteArray(content), repetition, definition + 1);
      return readsBack(value);
    }

    private byte @Nullable [] content(Value value) {
      return switch (kind) {
        case INT64, BOOLEAN, STRUCT, LIST -> null;
        case DECIMAL -> value instanceof Value.Num number ? decimal(number.decimal()) : null;
        case BINARY -> value instanceof Value.Binary binary ? binary.bytes() : null;
        case STRING, NUMBER_TEXT, JSON, MIXED, EMPTY_MAP, UNKNOWN ->
            value instanceof Value.Null ? null : PlainJson.display(value).getBytes(UTF_8);
      };
    }

    private boolean readsBack(Value value) {
      return switch (kind) {
        case STRING, MIXED, UNKNOWN -> value instanceof Value.Text;
        case NUMBER_TEXT -> value instanceof Value.Num;
        case JSON, EMPTY_MAP -> !(value instanceof Value.Text) && isPlain(value);
        default -> true;
      };
    }

    private byte @Nullable [] decimal(BigDecimal number) {
      if (number.scale() > scale) {
        return null;
      }
      BigDecimal unscaled = number.movePointRight(scale);
      if (unscaled.precision() > ColumnType.DECIMAL_PRECISION) {
        return null;
      }
      byte[] shortest = unscaled.toBigInteger().toByteArray();
      byte[] fixed = new byte[ParquetLayout.DECIMAL_BYTES];
      int padding = fixed.length - shortest.length;
      Arrays.fill(fixed, 0, padding, (byte) (number.signum() < 0 ? -1 : 0));
      System.arraycopy(shortest, 0, fixed, padding, shortest.length);
      return fixed;
    }

    @Override
    public void writeNull(int repetition, int definition) {
      // A run of nulls takes next to no room, except among the varying levels within a list.
      bytes += repetition == 0 ? 0 : 1;
      column.writeNull(repetition, definition);
    }
  }

  /** Whether plain JSON keeps the value: it has no binary and no sets. */
  private static boolean isPlain(Value value) {
    if (value instanceof Value.MapOf map) {
      return map.entries().values().stream().allMatch(Shredder::isPlain);
    }
    if (value instanceof Value.ListOf list) {
      return list.elements().stream().allMatch(Shredder::isPlain);
    }
    return !(value instanceof Value.Binary || value instanceof Value.SetOf);
  }
}
