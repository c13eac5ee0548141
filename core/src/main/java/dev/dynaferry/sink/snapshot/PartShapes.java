package dev.dynaferry.sink.snapshot;

import dev.dynaferry.base.Failure;
import dev.dynaferry.format.schema.Shape;
import dev.dynaferry.item.InvalidRecord;
import dev.dynaferry.transform.SplitBy;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * The shapes of a scan's items, within limits that bound a worker's memory.
 *
 * @param byValue by what {@code split_by} gives. Without one, all items have {@link
 *     SplitBy#NO_VALUE}.
 */
public record PartShapes(Map<String, Shape> byValue) {
  private static final int MAX_PARTS = 100;
  private static final int MAX_PATHS = 20_000;
  private static final int VALUES_SHOWN = 3;

  public PartShapes {
    byValue = new HashMap<>(byValue);
  }

  static PartShapes none() {
    return new PartShapes(Map.of());
  }

  public long items() {
    return byValue.values().stream().mapToLong(Shape::items).sum();
  }

  /** The shape of a value's items, which may be new. */
  Shape of(String value) {
    Shape shape = byValue.get(value);
    if (shape == null) {
      if (byValue.size() == MAX_PARTS) {
        throw Failure.badInput(
            "Cannot split the items: split_by gives more than %s values, such as %s. It should give an item's kind, as split_part(SK, '#', 1) does",
            MAX_PARTS,
            byValue.keySet().stream()
                .limit(VALUES_SHOWN)
                .map(InvalidRecord::quote)
                .collect(Collectors.joining(", ")));
      }
      shape = new Shape();
      byValue.put(value, shape);
    }
    return shape;
  }

  void merge(PartShapes other) {
    other.byValue.forEach((value, shape) -> of(value).merge(shape));
    checkWidth();
  }

  /** One shape limits itself, and many could still fill the heap. */
  void checkWidth() {
    if (byValue.size() > 1 && byValue.values().stream().mapToInt(Shape::paths).sum() > MAX_PATHS) {
      throw Failure.badInput(
          "Cannot split the items: their parts would have more than %,d columns, fields and elements in all. Use fewer parts, or leave attributes out with remove",
          MAX_PATHS);
    }
  }
}
