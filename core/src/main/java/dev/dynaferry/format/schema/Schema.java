package dev.dynaferry.format.schema;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.dynaferry.item.KeyAttribute;
import dev.dynaferry.item.KeySchema;
import dev.dynaferry.item.Type;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The columns of a snapshot's data files. It is stored in the manifest and in each Parquet footer.
 *
 * @param columns the key's first; Parquet files add {@value #EXACT} after them
 * @param overflow whether some attributes have no column, being too many or too long of name
 * @param exactId the {@linkplain FieldIds field id} of {@value #EXACT}, or 0 if the schema has no
 *     ids
 */
public record Schema(
    int version,
    List<Column> columns,
    boolean overflow,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) int exactId) {
  public static final int VERSION = 1;

  /** The column of whatever the others cannot restore exactly, as DynamoDB JSON. */
  public static final String EXACT = "_exact";

  public Schema {
    columns = List.copyOf(columns);
  }

  /** As below, with no pins. */
  public static Schema of(KeySchema key, Shape shape, @Nullable Schema previous) {
    return of(key, shape, previous, Map.of());
  }

  /**
   * The schema for the items of a shape. The previous snapshot's columns keep their names, and one
   * that no item has any more stays for as long as there is room. A column's type only widens while
   * its values have the same DynamoDB type.
   *
   * @param pins those with which the shape was made
   */
  public static Schema of(
      KeySchema key, Shape shape, @Nullable Schema previous, Map<String, Type> pins) {
    List<Column> earlier = previous == null ? List.of() : previous.columns;
    Map<String, ValueShape> shapes = new HashMap<>();
    earlier.forEach(column -> shapes.put(column.attribute(), new ValueShape()));
    Set<String> established = Set.copyOf(shapes.keySet());
    shape.attributes().forEach((name, seen) -> shapes.put(name, new ValueShape().merge(seen)));
    for (KeyAttribute attribute : key.attributes()) {
      shapes
          .computeIfAbsent(attribute.name(), absent -> new ValueShape())
          .addTypes(ValueShape.bit(attribute.type()));
    }
    shapes.forEach(
        (name, seen) -> {
          if (pins.containsKey(name)) {
            seen.addTypes(ValueShape.bit(pins.get(name)));
          }
        });
    for (Column column : earlier) {
      ValueShape seen = requireNonNull(shapes.get(column.attribute()));
      seen.merge(column.type().toShape(seen));
    }
    List<String> surplus =
        shapes.keySet().stream()
            .sorted(
                Comparator.comparing((String name) -> !key.names().contains(name))
                    .thenComparing(name -> requireNonNull(shapes.get(name)).count == 0)
                    .thenComparing(name -> !established.contains(name))
                    .thenComparing(Shape.PREFERENCE))
            .skip(Shape.MAX_ATTRIBUTES)
            .toList();
    boolean overflow = shape.omitsAttributes();
    for (String name : surplus) {
      overflow |= requireNonNull(shapes.remove(name)).count > 0;
    }
    ValueShape.prune(shapes.values(), false);
    return new Schema(
        VERSION, ColumnNames.TOP_LEVEL.columns(shapes, key.names(), earlier, pins), overflow, 0);
  }

  /** How this differs from the previous snapshot's schema. A first snapshot has no drift. */
  public Drift driftFrom(@Nullable Schema previous) {
    return Drift.between(previous == null ? columns : previous.columns, columns);
  }
}
