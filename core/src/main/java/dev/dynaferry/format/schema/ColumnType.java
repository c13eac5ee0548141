package dev.dynaferry.format.schema;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.dynaferry.item.Type;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How the values at one path are stored.
 *
 * @param dynamodbTypes the types seen there, in this snapshot or, if it has no value, an earlier
 *     one
 * @param integerDigits of numbers: the most digits seen before the point
 * @param scale of numbers: the most digits seen after the point
 * @param fields of a struct
 * @param element of a list
 * @param elementId of a list: the {@linkplain FieldIds field id} of its element, or 0
 */
public record ColumnType(
    Kind kind,
    List<Type> dynamodbTypes,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) int integerDigits,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) int scale,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<Column> fields,
    @Nullable ColumnType element,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) int elementId) {
  public static final int DECIMAL_PRECISION = 38;

  /** The kinds of column. Those from {@code STRING} on are all stored as text. */
  public enum Kind {
    INT64,
    DECIMAL,
    BOOLEAN,
    BINARY,
    STRUCT,
    LIST,
    STRING,
    /** Numbers that no one decimal type can hold. */
    NUMBER_TEXT,
    /** Maps or lists too varied for columns of their own. */
    JSON,
    /** Values of several types. */
    MIXED,
    /** Only empty maps so far: Parquet has no struct without fields. */
    EMPTY_MAP,
    /** No value but NULL so far. */
    UNKNOWN;

    public boolean isText() {
      return compareTo(STRING) >= 0;
    }

    @JsonValue
    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  public ColumnType {
    dynamodbTypes = List.copyOf(dynamodbTypes);
    fields = List.copyOf(requireNonNullElse(fields, List.of()));
  }

  /** The type for people, such as {@code decimal(38,2)} or {@code list<struct>}. */
  public String describe() {
    return switch (kind) {
      case DECIMAL -> "decimal(" + DECIMAL_PRECISION + "," + scale + ")";
      case LIST -> "list<" + requireNonNull(element).describe() + ">";
      case NUMBER_TEXT -> "string (number)";
      case JSON -> "string (JSON)";
      case MIXED -> "string (mixed)";
      case EMPTY_MAP -> "string (empty map)";
      case UNKNOWN -> "string (no value yet)";
      default -> kind.label();
    };
  }

  /** The type of the values other than NULL, unless they are mixed. */
  public Type valueType() {
    return dynamodbTypes.stream().filter(type -> type != Type.NULL).findFirst().orElse(Type.NULL);
  }

  /** The narrowest type for a shape. Fields keep the names and order of the previous type's. */
  static ColumnType of(ValueShape shape, @Nullable ColumnType previous) {
    List<Type> types =
        Stream.of(Type.values()).filter(type -> (shape.types & ValueShape.bit(type)) != 0).toList();
    Kind kind = kindOf(shape, types);
    List<Column> fields = List.of();
    ColumnType element = null;
    if (kind == Kind.STRUCT) {
      fields =
          ColumnNames.NESTED.columns(
              requireNonNull(shape.fields),
              List.of(),
              previous == null ? List.of() : previous.fields,
              Map.of());
    } else if (kind == Kind.LIST) {
      element =
          of(
              requireNonNullElse(shape.element, new ValueShape()),
              previous == null ? null : previous.element);
    }
    return new ColumnType(kind, types, shape.integerDigits, shape.scale, fields, element, 0);
  }

  private static Kind kindOf(ValueShape shape, List<Type> types) {
    if (shape.opaque) {
      return shape.isMixed() ? Kind.MIXED : Kind.JSON;
    }
    return switch (types.stream().filter(type -> type != Type.NULL).findAny().orElse(Type.NULL)) {
      case S -> Kind.STRING;
      case B -> Kind.BINARY;
      case BOOL -> Kind.BOOLEAN;
      case NULL -> Kind.UNKNOWN;
      case L, SS, NS, BS -> Kind.LIST;
      case M -> shape.fields == null ? Kind.EMPTY_MAP : Kind.STRUCT;
      case N -> {
        if (!shape.beyondInt64) {
          yield Kind.INT64;
        }
        yield shape.integerDigits + shape.scale <= DECIMAL_PRECISION
            ? Kind.DECIMAL
            : Kind.NUMBER_TEXT;
      }
    };
  }

  /**
   * A shape of no values that has this type, so that merging with it can only widen the type. Where
   * the values {@code seen} now have other DynamoDB types, it leaves the choice to them.
   */
  ValueShape toShape(@Nullable ValueShape seen) {
    ValueShape shape = new ValueShape();
    dynamodbTypes.forEach(type -> shape.addTypes(ValueShape.bit(type)));
    if (seen != null
        && seen.valueTypes() != 0
        && shape.valueTypes() != 0
        && seen.valueTypes() != shape.valueTypes()) {
      return new ValueShape();
    }
    shape.opaque |= kind == Kind.JSON;
    shape.integerDigits = integerDigits;
    shape.scale = scale;
    shape.beyondInt64 = kind == Kind.DECIMAL || kind == Kind.NUMBER_TEXT;
    if (element != null && !element.dynamodbTypes.isEmpty()) {
      shape.element = element.toShape(seen == null ? null : seen.element);
    }
    if (!fields.isEmpty()) {
      Map<String, ValueShape> within = seen == null || seen.fields == null ? Map.of() : seen.fields;
      shape.fields =
          fields.stream()
              .collect(
                  Collectors.toMap(
                      Column::attribute,
                      field -> field.type().toShape(within.get(field.attribute()))));
    }
    return shape;
  }
}
