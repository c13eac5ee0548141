package dev.dynaferry.format;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Types;

/** The Parquet schema of Dynaferry's files. Everything is optional, and lists have three levels. */
final class ParquetLayout {
  /** The footer's entry that holds the {@link Schema}. */
  static final String SCHEMA_KEY = "dynaferry.schema";

  static final int DECIMAL_BYTES = 16;

  private ParquetLayout() {}

  static MessageType of(Schema schema) {
    List<Type> fields = fields(schema.columns());
    fields.add(text(Schema.EXACT));
    return new MessageType("item", fields);
  }

  private static List<Type> fields(List<Column> columns) {
    List<Type> fields = new ArrayList<>();
    columns.forEach(column -> fields.add(field(column.name(), column.type())));
    return fields;
  }

  private static Type field(String name, ColumnType type) {
    return switch (type.kind()) {
      case INT64 -> Types.optional(PrimitiveTypeName.INT64).named(name);
      case BOOLEAN -> Types.optional(PrimitiveTypeName.BOOLEAN).named(name);
      case BINARY -> Types.optional(PrimitiveTypeName.BINARY).named(name);
      case DECIMAL ->
          Types.optional(PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY)
              .length(DECIMAL_BYTES)
              .as(LogicalTypeAnnotation.decimalType(type.scale(), ColumnType.DECIMAL_PRECISION))
              .named(name);
      case STRUCT ->
          Types.optionalGroup().addFields(fields(type.fields()).toArray(Type[]::new)).named(name);
      case LIST ->
          Types.optionalList()
              .element(field("element", requireNonNull(type.element())))
              .named(name);
      case STRING, NUMBER_TEXT, JSON, MIXED, EMPTY_MAP, UNKNOWN -> text(name);
    };
  }

  private static Type text(String name) {
    return Types.optional(PrimitiveTypeName.BINARY)
        .as(LogicalTypeAnnotation.stringType())
        .named(name);
  }
}
