package dev.dynaferry.format.schema;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import dev.dynaferry.item.Type;
import dev.dynaferry.item.Value;
import java.util.Collection;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A summary of the values at one path. Every fact in it can only grow, and whether it turns opaque
 * depends only on such facts, so the order of values and merges makes no difference.
 */
@JsonAutoDetect(fieldVisibility = Visibility.ANY)
@JsonInclude(JsonInclude.Include.NON_DEFAULT)
@JsonPropertyOrder(alphabetic = true)
public final class ValueShape {
  static final int MAX_FIELDS = 100;
  static final int MAX_FIELD_NAME_LENGTH = 255;

  /** How many attributes, fields and list elements a whole shape describes. */
  private static final int MAX_PATHS = 4000;

  /** The time that DuckDB takes to read a column doubles with each list on its path. */
  private static final int MAX_LISTS_ON_A_PATH = 8;

  private static final int NESTING = bit(Type.M) | bit(Type.L);

  long count;

  /** A bit for each {@link Type} seen. */
  int types;

  int integerDigits;
  int scale;
  boolean beyondInt64;

  /** Whether what is inside the values is left undescribed: they are mixed, or too varied. */
  boolean opaque;

  @JsonPropertyOrder(alphabetic = true)
  @Nullable Map<String, ValueShape> fields;

  @Nullable ValueShape element;

  /** Each type but NULL, also one that a pin keeps out of the column. */
  EnumMap<Type, Sighting> sightings = new EnumMap<>(Type.class);

  /** How many values have had one type, and the key of an item with one, if keys were given. */
  @JsonAutoDetect(fieldVisibility = Visibility.ANY)
  @JsonFormat(shape = JsonFormat.Shape.ARRAY)
  @JsonPropertyOrder({"count", "key"})
  static final class Sighting {
    long count;
    String key = "";
  }

  /** Checkpoints store these bits. */
  static int bit(Type type) {
    return 1
        << switch (type) {
          case S -> 0;
          case N -> 1;
          case B -> 2;
          case BOOL -> 3;
          case NULL -> 4;
          case L -> 5;
          case M -> 6;
          case SS -> 7;
          case NS -> 8;
          case BS -> 9;
        };
  }

  /** Takes in a value, and says whether the shape grew in a way that calls for {@link #prune}. */
  boolean add(Value value, Supplier<String> key) {
    sight(value.type(), key);
    boolean grew = addTypes(bit(value.type()));
    if (opaque) {
      return grew;
    }
    if (value instanceof Value.Num number) {
      addNumber(number.digits());
    } else if (value instanceof Value.MapOf map) {
      grew |= addEntries(map.entries(), key);
    } else if (value instanceof Value.ListOf list) {
      grew |= addElements(list.elements(), key);
    } else if (value instanceof Value.SetOf set) {
      grew |= addElements(set.members(), key);
    }
    return grew;
  }

  /** Counts a value, without letting it shape the column. */
  void sight(Type type, Supplier<String> key) {
    count++;
    if (type != Type.NULL) {
      Sighting sighting = sightings.get(type);
      if (sighting == null) {
        sighting = new Sighting();
        sighting.key = key.get();
        sightings.put(type, sighting);
      }
      sighting.count++;
    }
  }

  boolean addTypes(int more) {
    if ((types | more) == types) {
      return false;
    }
    types |= more;
    if (isMixed()) {
      makeOpaque();
    }
    return true;
  }

  boolean isMixed() {
    return Integer.bitCount(valueTypes()) > 1;
  }

  /** The bits of the types other than NULL. */
  int valueTypes() {
    return types & ~bit(Type.NULL);
  }

  /** How many paths it describes, with its own. */
  int paths() {
    int paths = 1 + (element == null ? 0 : element.paths());
    return fields == null
        ? paths
        : paths + fields.values().stream().mapToInt(ValueShape::paths).sum();
  }

  private void addNumber(String digits) {
    int point = digits.indexOf('.');
    int sign = digits.charAt(0) == '-' ? 1 : 0;
    int whole = digits.charAt(sign) == '0' ? 0 : (point < 0 ? digits.length() : point) - sign;
    integerDigits = Math.max(integerDigits, whole);
    scale = Math.max(scale, point < 0 ? 0 : digits.length() - point - 1);
    beyondInt64 = beyondInt64 || !isInt64(digits);
  }

  public static boolean isInt64(String digits) {
    boolean negative = digits.charAt(0) == '-';
    String limit = negative ? "-9223372036854775808" : "9223372036854775807";
    return digits.indexOf('.') < 0
        && (digits.length() < limit.length()
            || (digits.length() == limit.length() && digits.compareTo(limit) <= 0));
  }

  private boolean addEntries(Map<String, Value> entries, Supplier<String> key) {
    boolean grew = false;
    for (Map.Entry<String, Value> entry : entries.entrySet()) {
      ValueShape field = field(entry.getKey());
      if (field == null) {
        return true;
      }
      grew |= field.add(entry.getValue(), key);
    }
    return grew;
  }

  private boolean addElements(List<Value> values, Supplier<String> key) {
    boolean grew = false;
    for (int i = 0; i < values.size(); i++) {
      grew |= element().add(values.get(i), key);
    }
    return grew;
  }

  /** The named field's shape, or null if that name is one too many, which makes this opaque. */
  private @Nullable ValueShape field(String name) {
    if (fields == null) {
      fields = new HashMap<>();
    }
    ValueShape field = fields.get(name);
    if (field == null) {
      if (fields.size() == MAX_FIELDS || name.length() > MAX_FIELD_NAME_LENGTH) {
        makeOpaque();
        return null;
      }
      field = new ValueShape();
      fields.put(name, field);
    }
    return field;
  }

  private ValueShape element() {
    if (element == null) {
      element = new ValueShape();
    }
    return element;
  }

  /** Takes in another shape, and shares nothing with it afterwards. */
  ValueShape merge(ValueShape other) {
    count += other.count;
    other.sightings.forEach(
        (type, theirs) -> {
          Sighting own = sightings.computeIfAbsent(type, absent -> new Sighting());
          own.key = own.count == 0 ? theirs.key : own.key;
          own.count += theirs.count;
        });
    addTypes(other.types);
    if (opaque || other.opaque) {
      makeOpaque();
      return this;
    }
    integerDigits = Math.max(integerDigits, other.integerDigits);
    scale = Math.max(scale, other.scale);
    beyondInt64 |= other.beyondInt64;
    if (other.element != null) {
      element().merge(other.element);
    }
    if (other.fields != null) {
      for (Map.Entry<String, ValueShape> entry : other.fields.entrySet()) {
        ValueShape field = field(entry.getKey());
        if (field == null) {
          break;
        }
        field.merge(entry.getValue());
      }
    }
    return this;
  }

  /**
   * Keeps an item's attributes within {@link #MAX_PATHS}.
   *
   * @param full whether attributes were left out, any of which might have held maps or lists
   */
  static void prune(Collection<ValueShape> attributes, boolean full) {
    int spare = MAX_PATHS - attributes.size();
    share(attributes, full ? spare / attributes.size() : evenShare(attributes, spare), 0);
  }

  /** Children cost one path each, and those that nest share the rest evenly. */
  private void limitTo(int paths, int listsAbove) {
    int lists = listsAbove + ((types & bit(Type.L)) == 0 ? 0 : 1);
    Collection<ValueShape> children =
        fields != null ? fields.values() : element != null ? List.of(element) : List.of();
    if (children.size() > paths || lists > MAX_LISTS_ON_A_PATH) {
      makeOpaque();
    } else {
      share(children, evenShare(children, paths - children.size()), lists);
    }
  }

  private static int evenShare(Collection<ValueShape> shapes, int paths) {
    int nesting = 0;
    for (ValueShape shape : shapes) {
      nesting += shape.nests() ? 1 : 0;
    }
    return paths / Math.max(1, nesting);
  }

  private static void share(Collection<ValueShape> shapes, int pathsEach, int listsAbove) {
    for (ValueShape shape : shapes) {
      if (shape.nests()) {
        shape.limitTo(pathsEach, listsAbove);
      }
    }
  }

  private boolean nests() {
    return (types & NESTING) != 0;
  }

  private void makeOpaque() {
    opaque = true;
    fields = null;
    element = null;
    integerDigits = 0;
    scale = 0;
    beyondInt64 = false;
  }
}
