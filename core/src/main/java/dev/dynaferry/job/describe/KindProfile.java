package dev.dynaferry.job.describe;

import dev.dynaferry.item.Item;
import dev.dynaferry.item.Type;
import dev.dynaferry.item.Value;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A running summary of the items of one kind. */
final class KindProfile {
  static final int MOST_ATTRIBUTES = 500;
  static final int LONGEST_NAME = 255;

  /** The values of one attribute. */
  private static final class Values {
    private final Map<Type, Long> types = new EnumMap<>(Type.class);
    private @Nullable KeyPatterns patterns;

    long count() {
      return types.values().stream().mapToLong(Long::longValue).sum();
    }

    KeyPatterns patterns() {
      if (patterns == null) {
        patterns = new KeyPatterns();
      }
      return patterns;
    }
  }

  private long items;
  private long bytes;
  private final Map<String, Values> attributes = new HashMap<>();
  private long otherValues;

  /**
   * Adds an item, and says how many attributes it has brought.
   *
   * @param keys the key attributes of the table and its indexes, for which there is always room
   * @param room how many others it may bring
   */
  int add(Item item, long size, Set<String> keys, int room) {
    items++;
    bytes += size;
    int before = attributes.size();
    item.attributes()
        .forEach(
            (name, value) -> {
              Values values = valuesOf(name, keys, before + room);
              if (values == null) {
                otherValues++;
              } else {
                values.types.merge(value.type(), 1L, Long::sum);
                if (value instanceof Value.Text text && keys.contains(name)) {
                  values.patterns().add(text.text());
                }
              }
            });
    return attributes.size() - before;
  }

  /** As {@link #add}, for the items of another profile. */
  int addAll(KindProfile other, Set<String> keys, int room) {
    items += other.items;
    bytes += other.bytes;
    otherValues += other.otherValues;
    int before = attributes.size();
    other.attributes.forEach(
        (name, more) -> {
          Values values = valuesOf(name, keys, before + room);
          if (values == null) {
            otherValues += more.count();
          } else {
            more.types.forEach((type, count) -> values.types.merge(type, count, Long::sum));
            if (more.patterns != null) {
              values.patterns().addAll(more.patterns);
            }
          }
        });
    return attributes.size() - before;
  }

  /** Null if the attribute is new, and there is no room for it. */
  private @Nullable Values valuesOf(String name, Set<String> keys, int most) {
    boolean fits =
        attributes.size() < Math.min(most, MOST_ATTRIBUTES) && name.length() <= LONGEST_NAME;
    return fits || keys.contains(name)
        ? attributes.computeIfAbsent(name, any -> new Values())
        : attributes.get(name);
  }

  Description.Kind describe(@Nullable String name, boolean rest, List<String> keys) {
    Comparator<Description.Attribute> order =
        Comparator.comparingInt(
                (Description.Attribute each) ->
                    keys.contains(each.name()) ? keys.indexOf(each.name()) : keys.size())
            .thenComparingLong(each -> -each.items())
            .thenComparing(Description.Attribute::name);
    return new Description.Kind(
        name,
        rest,
        items,
        bytes,
        attributes.entrySet().stream()
            .map(each -> describe(each.getKey(), each.getValue()))
            .sorted(order)
            .toList(),
        otherValues);
  }

  private static Description.Attribute describe(String name, Values values) {
    return new Description.Attribute(
        name,
        values.count(),
        Rankings.commonestFirst(values.types),
        values.patterns == null ? Map.of() : values.patterns.counts());
  }
}
