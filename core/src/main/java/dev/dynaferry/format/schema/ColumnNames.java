package dev.dynaferry.format.schema;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.dynaferry.item.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** Orders sibling attributes, and gives them names that Athena takes and tells apart. */
enum ColumnNames {
  TOP_LEVEL("[\\p{Cc}\\p{Zl}\\p{Zp}\\uFFFE\\uFFFF,]|^ | $", Set.of(Schema.EXACT)),
  NESTED("[^A-Za-z0-9_]", Set.of());

  private static final int MAX_BYTES = 255;
  private static final int SUFFIX_BYTES = 6;

  private final Pattern unusable;

  @SuppressWarnings("ImmutableEnumChecker") // Made by Set.of.
  private final Set<String> reserved;

  ColumnNames(String unusable, Set<String> reserved) {
    this.unusable = Pattern.compile(unusable);
    this.reserved = reserved;
  }

  /** The key's columns, then the previous ones under their old names, then new ones by name. */
  List<Column> columns(
      Map<String, ValueShape> shapes,
      List<String> key,
      List<Column> previous,
      Map<String, Type> pins) {
    Set<String> attributes = new LinkedHashSet<>(key);
    Map<String, String> names = new HashMap<>();
    Map<String, ColumnType> previousTypes = new HashMap<>();
    Set<String> taken = new HashSet<>(reserved);
    for (Column column : previous) {
      taken.add(folded(column.name()));
      if (shapes.containsKey(column.attribute())) {
        attributes.add(column.attribute());
        names.put(column.attribute(), column.name());
        previousTypes.put(column.attribute(), column.type());
      }
    }
    attributes.addAll(new TreeSet<>(shapes.keySet()));

    // Names that need no change go first, so that a renamed attribute never displaces one.
    for (String attribute : attributes) {
      if (!names.containsKey(attribute)
          && usable(attribute, MAX_BYTES).equals(attribute)
          && taken.add(folded(attribute))) {
        names.put(attribute, attribute);
      }
    }
    List<Column> columns = new ArrayList<>();
    for (String attribute : attributes) {
      String name = names.computeIfAbsent(attribute, unnamed -> rename(unnamed, taken));
      ValueShape shape = requireNonNull(shapes.get(attribute));
      ColumnType type = ColumnType.of(shape, previousTypes.get(attribute));
      columns.add(new Column(name, attribute, shape.count, type, 0, pins.get(attribute)));
    }
    return columns;
  }

  private String rename(String attribute, Set<String> taken) {
    String stem = usable(attribute, MAX_BYTES - SUFFIX_BYTES);
    String name = stem;
    for (int number = 2; !taken.add(folded(name)); number++) {
      name = stem + "_" + number;
    }
    return name;
  }

  private String usable(String attribute, int maxBytes) {
    String name = attribute.isEmpty() ? "_" : attribute;
    while (name.length() > maxBytes || Math.max(bytes(name), bytes(folded(name))) > maxBytes) {
      name = name.substring(0, name.offsetByCodePoints(name.length(), -1));
    }
    return unusable.matcher(name).replaceAll("_");
  }

  private static int bytes(String name) {
    return name.getBytes(UTF_8).length;
  }

  private static String folded(String name) {
    return name.toLowerCase(Locale.ROOT);
  }
}
