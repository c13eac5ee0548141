package dev.dynaferry.format.schema;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.dynaferry.item.Type;
import org.jspecify.annotations.Nullable;

/**
 * A column, or a field of a struct.
 *
 * @param name its name in Parquet files
 * @param attribute its name in DynamoDB
 * @param count how many of the snapshot's items have it; for a field, how many maps
 * @param id its {@linkplain FieldIds field id}, or 0
 * @param pin if set, the column holds no value of another type
 */
public record Column(
    String name,
    String attribute,
    long count,
    ColumnType type,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) int id,
    @Nullable Type pin) {}
