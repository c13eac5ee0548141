package dev.dynaferry.format.parquet;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.format.schema.Column;
import dev.dynaferry.format.schema.ColumnType;
import dev.dynaferry.format.schema.Schema;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.DecimalType;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.ListType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.StringType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Types;

/** The Parquet schema of Dynaferry's files. Everything is optional, and lists have three levels. */
public final class ParquetLayout {
  /** The footer's entry that holds the {@link Schema}. */
  static final String SCHEMA_KEY = "dynaferry.schema";

  static final int DECIMAL_BYTES = 16;

  private ParquetLayout() {}

  public static MessageType of(Schema schema) {
    List<Type> fields = fields(schema.columns());
    fields.add(numbered(text(Schema.EXACT), schema.exactId()));
    return new MessageType("item", fields);
  }

  /** A column as a reader finds it in the footer. */
  static ParquetField stored(Column column) {
    return ParquetField.parse(elements(field(column.name(), column.type())).iterator(), 1);
  }

  /** A type and its descendants, as the footer stores them. */
  static List<SchemaElement> elements(Type type) {
    SchemaElement element = new SchemaElement(type.getName());
    List<SchemaElement> elements = new ArrayList<>(List.of(element));
    if (!(type instanceof MessageType)) {
      element.setRepetition_type(FieldRepetitionType.valueOf(type.getRepetition().name()));
    }
    if (type.getId() != null) {
      element.setField_id(type.getId().intValue());
    }
    if (type.isPrimitive()) {
      element.setType(physical(type.asPrimitiveType()));
    } else {
      element.setNum_children(type.asGroupType().getFieldCount());
      type.asGroupType().getFields().forEach(field -> elements.addAll(elements(field)));
    }
    LogicalTypeAnnotation meaning = type.getLogicalTypeAnnotation();
    if (meaning instanceof LogicalTypeAnnotation.DecimalLogicalTypeAnnotation decimal) {
      element
          .setType_length(DECIMAL_BYTES)
          .setScale(decimal.getScale())
          .setPrecision(decimal.getPrecision())
          .setConverted_type(ConvertedType.DECIMAL)
          .setLogicalType(LogicalType.DECIMAL(new DecimalType(element.scale, element.precision)));
    } else if (meaning instanceof LogicalTypeAnnotation.ListLogicalTypeAnnotation) {
      element
          .setConverted_type(ConvertedType.LIST)
          .setLogicalType(LogicalType.LIST(new ListType()));
    } else if (meaning instanceof LogicalTypeAnnotation.StringLogicalTypeAnnotation) {
      element
          .setConverted_type(ConvertedType.UTF8)
          .setLogicalType(LogicalType.STRING(new StringType()));
    }
    return elements;
  }

  static org.apache.parquet.format.Type physical(PrimitiveType type) {
    return type.getPrimitiveTypeName() == PrimitiveTypeName.BINARY
        ? org.apache.parquet.format.Type.BYTE_ARRAY
        : org.apache.parquet.format.Type.valueOf(type.getPrimitiveTypeName().name());
  }

  private static List<Type> fields(List<Column> columns) {
    List<Type> fields = new ArrayList<>();
    columns.forEach(
        column -> fields.add(numbered(field(column.name(), column.type()), column.id())));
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
              .element(numbered(field("element", requireNonNull(type.element())), type.elementId()))
              .named(name);
      case STRING, NUMBER_TEXT, JSON, MIXED, EMPTY_MAP, UNKNOWN -> text(name);
    };
  }

  private static Type text(String name) {
    return Types.optional(PrimitiveTypeName.BINARY)
        .as(LogicalTypeAnnotation.stringType())
        .named(name);
  }

  private static Type numbered(Type field, int id) {
    return id == 0 ? field : field.withId(id);
  }
}
