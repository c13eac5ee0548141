package dev.dynaferry.format.schema;

import dev.dynaferry.item.InvalidRecord;
import dev.dynaferry.item.Type;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Tells of the values that do not have their column's type, with the key of one of them. */
public final class TypeWarnings {
  private static final int SHOWN = 5;

  private final Map<String, Type> pins;
  private final Set<String> pinsMet = new HashSet<>();
  private final List<String> found = new ArrayList<>();
  private long items;

  public TypeWarnings(Map<String, Type> pins) {
    this.pins = pins;
  }

  /**
   * Looks through a snapshot, or a part. No pin can settle a mix within a map or a list, so that is
   * told only when it is new.
   *
   * @param place what follows a column's name, such as " of part order"
   */
  public void add(Shape shape, Schema schema, @Nullable Schema previous, String place) {
    items += shape.items();
    Set<String> mixedBefore = new HashSet<>();
    if (previous != null) {
      previous
          .columns()
          .forEach(column -> addMixed(column.attribute(), column.type(), mixedBefore));
    }
    for (Column column : schema.columns()) {
      String name = column.attribute();
      ValueShape seen = shape.attributes().get(name);
      if (seen != null && column.pin() != null) {
        pinsMet.add(name);
        addStrays(InvalidRecord.quote(name) + place, seen, column.pin());
      } else if (seen != null && seen.isMixed()) {
        found.add(
            mix(name, place, seen) + ". Mend the items, or pin the type with columns (--column)");
      } else if (seen != null) {
        addNewMixes(name, place, seen, mixedBefore);
      }
    }
  }

  public List<String> all() {
    List<String> all = new ArrayList<>(found.subList(0, Math.min(SHOWN, found.size())));
    if (found.size() > SHOWN) {
      all.add("columns with values of several types: " + (found.size() - SHOWN) + " more");
    }
    pins.keySet().stream()
        .filter(name -> items > 0 && !pinsMet.contains(name))
        .forEach(
            name ->
                all.add(
                    "columns pins "
                        + InvalidRecord.quote(name)
                        + ", which no item has as an attribute"));
    return all;
  }

  private void addStrays(String column, ValueShape seen, Type pin) {
    List<ValueShape.Sighting> strays =
        seen.sightings.entrySet().stream()
            .filter(each -> each.getKey() != pin)
            .map(Map.Entry::getValue)
            .toList();
    if (!strays.isEmpty()) {
      found.add(
          String.format(
              Locale.ROOT,
              "column %s is pinned to %s, so it is null for values of other types, which are kept in _exact: %,d, as in item %s",
              column,
              pin,
              strays.stream().mapToLong(each -> each.count).sum(),
              strays.get(0).key));
    }
  }

  private void addNewMixes(String path, String place, ValueShape seen, Set<String> mixedBefore) {
    if (seen.isMixed() && !mixedBefore.contains(path)) {
      found.add(mix(path, place, seen));
    }
    if (seen.element != null) {
      addNewMixes(path + "[]", place, seen.element, mixedBefore);
    }
    if (seen.fields != null) {
      seen.fields.entrySet().stream()
          .sorted(Map.Entry.comparingByKey())
          .forEach(
              field ->
                  addNewMixes(path + "." + field.getKey(), place, field.getValue(), mixedBefore));
    }
  }

  private static String mix(String path, String place, ValueShape seen) {
    var commonestFirst =
        seen.sightings.entrySet().stream()
            .sorted(Comparator.comparingLong(each -> -each.getValue().count))
            .toList();
    var rarest = commonestFirst.get(commonestFirst.size() - 1);
    return "column %s%s is text, since its values have several types (%s); in item %s it is %s"
        .formatted(
            InvalidRecord.quote(path),
            place,
            commonestFirst.stream()
                .map(
                    each ->
                        String.format(Locale.ROOT, "%,d %s", each.getValue().count, each.getKey()))
                .collect(Collectors.joining(", ")),
            rarest.getValue().key,
            rarest.getKey());
  }

  private static void addMixed(String path, ColumnType type, Set<String> paths) {
    if (type.kind() == ColumnType.Kind.MIXED) {
      paths.add(path);
    }
    if (type.element() != null) {
      addMixed(path + "[]", type.element(), paths);
    }
    type.fields().forEach(field -> addMixed(path + "." + field.attribute(), field.type(), paths));
  }
}
