package dev.dynaferry.format.schema;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Numbers columns, fields and list elements, as Iceberg identifies them. One keeps its id for as
 * long as it is stored in the same way, and otherwise gets an id that has never been used.
 */
public final class FieldIds {
  private int last;

  /** Goes on after the last id that any earlier snapshot has used. */
  public FieldIds(int last) {
    this.last = last;
  }

  public int last() {
    return last;
  }

  /** The schema with ids, which are the previous snapshot's where they can be. */
  public Schema number(Schema schema, @Nullable Schema previous) {
    if (previous == null || previous.exactId() == 0) {
      return new Schema(
          schema.version(), number(schema.columns(), List.of()), schema.overflow(), ++last);
    }
    return new Schema(
        schema.version(),
        number(schema.columns(), previous.columns()),
        schema.overflow(),
        previous.exactId());
  }

  private List<Column> number(List<Column> columns, List<Column> previous) {
    Map<String, Column> earlier =
        previous.stream().collect(Collectors.toMap(Column::attribute, column -> column));
    return columns.stream().map(column -> number(column, earlier.get(column.attribute()))).toList();
  }

  private Column number(Column column, @Nullable Column previous) {
    Column kept =
        previous != null && isStoredAlike(column.type(), previous.type()) ? previous : null;
    int id = kept == null ? ++last : kept.id();
    return new Column(
        column.name(),
        column.attribute(),
        column.count(),
        number(column.type(), kept == null ? null : kept.type()),
        id,
        column.pin());
  }

  private ColumnType number(ColumnType type, @Nullable ColumnType kept) {
    ColumnType element = type.element();
    int elementId = 0;
    if (element != null) {
      elementId = kept == null ? ++last : kept.elementId();
      element = number(element, kept == null ? null : kept.element());
    }
    return new ColumnType(
        type.kind(),
        type.dynamodbTypes(),
        type.integerDigits(),
        type.scale(),
        number(type.fields(), kept == null ? List.of() : kept.fields()),
        element,
        elementId);
  }

  /** A struct's fields can be replaced one by one, but a list's element only with its list. */
  private static boolean isStoredAlike(ColumnType one, ColumnType other) {
    if (one.kind() != other.kind()) {
      return one.kind().isText() && other.kind().isText();
    }
    return switch (one.kind()) {
      case DECIMAL -> one.scale() == other.scale();
      case LIST -> isStoredAlike(requireNonNull(one.element()), requireNonNull(other.element()));
      default -> true;
    };
  }
}
