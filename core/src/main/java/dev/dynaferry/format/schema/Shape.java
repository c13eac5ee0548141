package dev.dynaferry.format.schema;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.Type;
import dev.dynaferry.item.Value;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A running summary of items, from which a {@link Schema} is made. Its size is bounded whatever the
 * items, and it comes out the same in whatever order they are added or merged. Not thread-safe.
 */
@JsonPropertyOrder(alphabetic = true)
public final class Shape {
  static final int MAX_ATTRIBUTES = 1000;
  static final int MAX_NAME_LENGTH = 1024;

  /**
   * Which names to keep when there are too many. Frequency would depend on the order of the items,
   * so names that look like ids or dates go last.
   */
  static final Comparator<String> PREFERENCE =
      Comparator.comparingInt(Shape::digitsIn)
          .thenComparingInt(String::length)
          .thenComparing(Comparator.naturalOrder());

  @JsonProperty private long items;
  @JsonProperty private final Map<String, ValueShape> attributes = new HashMap<>();
  @JsonProperty private boolean tooManyNames;
  @JsonProperty private boolean tooLongNames;

  /** The kept names in order of preference, from when a first one has to be turned away. */
  private @Nullable TreeSet<String> ranking;

  public void add(Item item) {
    add(item, Map.of(), () -> "");
  }

  /**
   * Takes in an item.
   *
   * @param pins the types of some attributes. Values of others are only counted.
   * @param key names the item, in case it is the first to have some type in some place
   */
  public void add(Item item, Map<String, Type> pins, Supplier<String> key) {
    items++;
    boolean wasFull = tooManyNames;
    boolean grew = false;
    for (Map.Entry<String, Value> entry : item.attributes().entrySet()) {
      ValueShape attribute = attribute(entry.getKey());
      if (attribute == null) {
        continue;
      }
      Type type = entry.getValue().type();
      if (type == Type.NULL || pins.getOrDefault(entry.getKey(), type) == type) {
        grew |= attribute.add(entry.getValue(), key);
      } else {
        attribute.sight(type, key);
      }
    }
    if (grew || wasFull != tooManyNames) {
      ValueShape.prune(attributes.values(), tooManyNames);
    }
  }

  /** Takes in the items of another shape, which is left as it is. */
  public void merge(Shape other) {
    items += other.items;
    tooManyNames |= other.tooManyNames;
    tooLongNames |= other.tooLongNames;
    other.attributes.forEach(
        (name, shape) -> {
          ValueShape attribute = attribute(name);
          if (attribute != null) {
            attribute.merge(shape);
          }
        });
    ValueShape.prune(attributes.values(), tooManyNames);
  }

  /** How many items it summarises. */
  public long items() {
    return items;
  }

  /** How many attributes, fields and list elements it describes. */
  public int paths() {
    return attributes.values().stream().mapToInt(ValueShape::paths).sum();
  }

  Map<String, ValueShape> attributes() {
    return attributes;
  }

  boolean omitsAttributes() {
    return tooManyNames || tooLongNames;
  }

  private @Nullable ValueShape attribute(String name) {
    ValueShape attribute = attributes.get(name);
    if (attribute == null && admit(name)) {
      attribute = new ValueShape();
      attributes.put(name, attribute);
    }
    return attribute;
  }

  private boolean admit(String name) {
    if (name.length() > MAX_NAME_LENGTH) {
      tooLongNames = true;
      return false;
    }
    if (attributes.size() < MAX_ATTRIBUTES) {
      return true;
    }
    tooManyNames = true;
    if (ranking == null) {
      ranking = new TreeSet<>(PREFERENCE);
      ranking.addAll(attributes.keySet());
    }
    if (PREFERENCE.compare(name, ranking.last()) > 0) {
      return false;
    }
    attributes.remove(ranking.pollLast());
    ranking.add(name);
    return true;
  }

  private static int digitsIn(String name) {
    int digits = 0;
    for (int i = 0; i < name.length(); i++) {
      digits += Character.isDigit(name.charAt(i)) ? 1 : 0;
    }
    return digits;
  }
}
