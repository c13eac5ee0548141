package dev.dynaferry.source.table;

import dev.dynaferry.base.Lists;
import dev.dynaferry.expression.Expression;
import dev.dynaferry.expression.KeyBounds;
import dev.dynaferry.expression.Range;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.KeyAttribute;
import dev.dynaferry.item.Value;
import dev.dynaferry.table.KeyCondition;
import dev.dynaferry.table.KeyCondition.Operator;
import dev.dynaferry.transform.Transform;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The items that are of use to whoever reads a table, and the queries that reach them.
 *
 * @param where null if all are
 * @param names gives the name that {@code where} has for a key attribute; empty if its tests of
 *     that must not leave items unread
 * @param wholePartitions whether to read the other items of their partitions too
 */
public record Selection(
    @Nullable Expression where, Function<String, Optional<String>> names, boolean wholePartitions) {
  public static final Selection ALL = new Selection(null, Optional::of, false);

  /** Only the combinations of several attributes can be more. The table is then scanned. */
  private static final int MOST_PARTITIONS = 10_000;

  /** Each query costs something, so beyond this many, one reads across several ranges. */
  private static final int MOST_QUERIES = 1000;

  /** For a transform that renames the items before its {@code where} sees them. */
  public static Selection ofRenamed(Transform transform) {
    return of(transform, name -> Optional.of(transform.renamed(name)));
  }

  public static Selection of(Transform transform, Function<String, Optional<String>> names) {
    return new Selection(transform.where().orElse(null), names, false);
  }

  public Selection inWholePartitions() {
    return new Selection(where, names, true);
  }

  /** What {@code where} leaves of some key attributes. */
  KeyBounds boundsOf(List<KeyAttribute> partitionKey, List<KeyAttribute> sortKey) {
    Expression condition = where;
    if (condition == null) {
      return new KeyBounds.Unknown();
    }
    Map<String, KeyAttribute> byName = new HashMap<>();
    Lists.join(partitionKey, sortKey)
        .forEach(
            attribute ->
                names.apply(attribute.name()).ifPresent(name -> byName.put(name, attribute)));
    return KeyBounds.of(condition, byName, sortKey);
  }

  /** The queries of each partition, of which no two read one item; empty if it takes a scan. */
  Optional<List<List<KeyCondition>>> queries(
      List<KeyAttribute> partitionKey, List<KeyAttribute> sortKey) {
    KeyBounds bounds = boundsOf(partitionKey, sortKey);
    List<Item> partitions = List.of(Item.of(Map.of()));
    for (KeyAttribute attribute : partitionKey) {
      List<Item> longer = new ArrayList<>();
      for (Item given : partitions) {
        for (Range range : bounds.on(attribute.name(), given)) {
          if (range.onlyValue().isEmpty() || longer.size() == MOST_PARTITIONS) {
            return Optional.empty();
          }
          longer.add(with(given, attribute, range.onlyValue().orElseThrow()));
        }
      }
      partitions = longer;
    }
    int room = MOST_QUERIES / Math.max(1, partitions.size());
    return Optional.of(
        partitions.stream()
            .map(
                partition -> within(partition, wholePartitions ? List.of() : sortKey, bounds, room))
            .filter(queries -> !queries.isEmpty())
            .toList());
  }

  /** Only a sort key's attribute that has one value lets the next one be tested. */
  private static List<KeyCondition> within(
      Item equal, List<KeyAttribute> sortKey, KeyBounds bounds, int room) {
    if (sortKey.isEmpty()) {
      return List.of(KeyCondition.of(equal));
    }
    KeyAttribute attribute = sortKey.get(0);
    List<Range> ranges = bounds.on(attribute.name(), equal);
    if (ranges.size() > Math.max(1, room)) {
      ranges = List.of(new Range(ranges.get(0).low(), ranges.get(ranges.size() - 1).high()));
    }
    List<KeyCondition> queries = new ArrayList<>();
    for (Range range : ranges) {
      Value only = range.onlyValue().orElse(null);
      queries.addAll(
          only == null
              ? List.of(new KeyCondition(equal, testOf(attribute.name(), range)))
              : within(
                  with(equal, attribute, only),
                  sortKey.subList(1, sortKey.size()),
                  bounds,
                  room / ranges.size()));
    }
    return queries;
  }

  /** DynamoDB's only test with two ends includes both. */
  private static KeyCondition.@Nullable Test testOf(String name, Range range) {
    Range.End low = range.low();
    Range.End high = range.high();
    if (low != null && high != null) {
      return range.isPrefix()
          ? new KeyCondition.Test(name, Operator.BEGINS_WITH, List.of(low.value()))
          : new KeyCondition.Test(name, Operator.BETWEEN, List.of(low.value(), high.value()));
    }
    if (low != null) {
      return new KeyCondition.Test(
          name, low.included() ? Operator.AT_LEAST : Operator.ABOVE, List.of(low.value()));
    }
    return high == null
        ? null
        : new KeyCondition.Test(
            name, high.included() ? Operator.AT_MOST : Operator.BELOW, List.of(high.value()));
  }

  private static Item with(Item given, KeyAttribute attribute, Value value) {
    return given.with(Item.of(Map.of(attribute.name(), value)));
  }
}
