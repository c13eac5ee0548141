package dev.dynaferry.iceberg;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.format.schema.Column;
import dev.dynaferry.format.schema.ColumnType;
import dev.dynaferry.format.schema.Schema;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** A snapshot's schema as Iceberg declares it, with the very ids that the files have. */
final class IcebergSchemas {
  private IcebergSchemas() {}

  static org.apache.iceberg.Schema of(Schema schema) {
    List<Types.NestedField> fields = new ArrayList<>();
    for (Column column : schema.columns()) {
      fields.add(
          Types.NestedField.optional(column.id(), nameOf(column, schema), typeOf(column.type())));
    }
    fields.add(Types.NestedField.optional(schema.exactId(), Schema.EXACT, Types.StringType.get()));
    return new org.apache.iceberg.Schema(fields);
  }

  /** Iceberg cannot tell a column {@code a.b} from the field {@code b} of a column {@code a}. */
  private static String nameOf(Column column, Schema schema) {
    String name = column.name();
    boolean looksNested =
        name.contains(".")
            && schema.columns().stream()
                .anyMatch(
                    other ->
                        name.startsWith(other.name() + ".") && typeOf(other.type()).isNestedType());
    if (!looksNested) {
      return name;
    }
    String plain = name.replace('.', '_') + "_" + column.id();
    while (schema.columns().stream().map(Column::name).anyMatch(plain::equalsIgnoreCase)) {
      plain += "_";
    }
    return plain;
  }

  private static Type typeOf(ColumnType type) {
    return switch (type.kind()) {
      case INT64 -> Types.LongType.get();
      case DECIMAL -> Types.DecimalType.of(ColumnType.DECIMAL_PRECISION, type.scale());
      case BOOLEAN -> Types.BooleanType.get();
      case BINARY -> Types.BinaryType.get();
      case STRUCT ->
          Types.StructType.of(
              type.fields().stream()
                  .map(
                      field ->
                          Types.NestedField.optional(
                              field.id(), field.name(), typeOf(field.type())))
                  .toList());
      case LIST ->
          Types.ListType.ofOptional(type.elementId(), typeOf(requireNonNull(type.element())));
      case STRING, NUMBER_TEXT, JSON, MIXED, EMPTY_MAP, UNKNOWN -> Types.StringType.get();
    };
  }
}
