package dev.dynaferry.job.describe;

import com.fasterxml.jackson.annotation.JsonProperty;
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
    @JsonProperty private final Map<Type, Long> types = new EnumMap<>(Type.class);
    @JsonProperty private @Nullable KeyPatterns patterns;

    KeyPatterns patterns() {
      if (patterns == null) {
        patterns = new KeyPatterns();
      }
      return patterns;
    }
  }

  @JsonProperty private long items;
  @JsonProperty private long bytes;
  @JsonProperty private final Map<String, Values> attributes = new HashMap<>();
  @JsonProperty private long otherValues;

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
    int most = Math.min(MOST_ATTRIBUTES, before + room);
    item.attributes()
        .forEach(
            (name, value) -> {
              boolean isKey = keys.contains(name);
              Values values = attributes.get(name);
              if (values == null) {
                if (!isKey && (attributes.size() >= most || name.length() > LONGEST_NAME)) {
                  otherValues++;
                  return;
                }
                values = new Values();
                attributes.put(name, values);
              }
              values.types.merge(value.type(), 1L, Long::sum);
              if (isKey && value instanceof Value.Text text) {
                values.patterns().add(text.text());
              }
            });
    return attributes.size() - before;
  }

  void addAll(KindProfile other) {
    items += other.items;
    bytes += other.bytes;
    otherValues += other.otherValues;
    other.attributes.forEach(
        (name, more) -> {
          Values values = attributes.computeIfAbsent(name, any -> new Values());
          more.types.forEach((type, count) -> values.types.merge(type, count, Long::sum));
          if (more.patterns != null) {
            values.patterns().addAll(more.patterns);
          }
        });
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
        values.types.values().stream().mapToLong(Long::longValue).sum(),
        Rankings.commonestFirst(values.types),
        values.patterns == null ? Map.of() : values.patterns.counts());
  }
}
