package dev.dynaferry.transform;

import static java.util.Objects.requireNonNullElse;

import dev.dynaferry.expression.AttributePath;
import dev.dynaferry.expression.MaskKey;
import dev.dynaferry.expression.Scrub;
import dev.dynaferry.item.InvalidRecord;
import dev.dynaferry.item.Type;
import dev.dynaferry.item.Value;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Applies {@code scrub} to every text of one item.
 *
 * @param trace has what {@code set} has made in that item, which stays, and hears what is replaced
 */
record Scrubber(Scrub scrub, Supplier<MaskKey> key, MaskTrace trace) {
  /**
   * Only addresses are replaced in the names of attributes. A pattern could match that of an
   * index's key, whose items would then silently leave the index.
   *
   * @throws InvalidRecord if two names of the item, or of a map, become one
   */
  SortedMap<String, Value> attributes(SortedMap<String, Value> attributes) {
    return scrub.isEmpty() ? attributes : entries(attributes, scrub.withoutPatterns(), null);
  }

  private SortedMap<String, Value> entries(
      SortedMap<String, Value> entries, Scrub ofNames, @Nullable String attribute) {
    SortedMap<String, Value> scrubbed = new TreeMap<>();
    entries.forEach(
        (old, value) -> {
          String name = ofNames.apply(old, key, trace.made(), trace::scrubbed);
          if (scrubbed.put(name, value(value, requireNonNullElse(attribute, name))) != null) {
            throw new InvalidRecord(
                attribute == null
                    ? "scrub gives two attributes one name"
                    : "scrub gives two keys of a map in "
                        + AttributePath.of(attribute)
                        + " one name");
          }
        });
    return scrubbed;
  }

  private Value value(Value value, String attribute) {
    if (value instanceof Value.Text text) {
      return new Value.Text(scrub.apply(text.text(), key, trace.made(), trace::scrubbed));
    }
    if (value instanceof Value.MapOf map) {
      return new Value.MapOf(entries(map.entries(), scrub, attribute));
    }
    if (value instanceof Value.ListOf list) {
      return new Value.ListOf(
          list.elements().stream().map(each -> value(each, attribute)).toList());
    }
    if (value instanceof Value.SetOf set && set.type() == Type.SS) {
      List<Value> members =
          set.members().stream().map(each -> value(each, attribute)).distinct().toList();
      return members.equals(set.members()) ? set : new Value.SetOf(Type.SS, members);
    }
    return value;
  }
}
