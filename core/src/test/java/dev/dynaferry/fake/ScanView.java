package dev.dynaferry.fake;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.base.Lists;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.ItemLimits;
import dev.dynaferry.item.KeyAttribute;
import dev.dynaferry.item.Type;
import dev.dynaferry.item.Value;
import dev.dynaferry.table.Index;
import dev.dynaferry.table.KeyCondition;
import dev.dynaferry.table.ScanOptions;
import dev.dynaferry.table.TableDefinition;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one scan sees of each item, through its index, its filter and its projection. */
final class ScanView {
  private static final Pattern PLACEHOLDER = Pattern.compile("[#:]\\w+");

  private final ScanOptions options;
  private final Predicate<Item> filter;
  private final @Nullable Index index;
  private final List<KeyAttribute> partitionKey;
  private final List<KeyAttribute> sortKey;
  private final Set<String> keyNames;
  private final List<String> projection = new ArrayList<>();

  ScanView(TableDefinition table, ScanOptions options, Predicate<Item> filter) {
    this.options = options;
    this.filter = filter;
    index =
        table.indexes().stream()
            .filter(has -> has.name().equals(options.indexName()))
            .findAny()
            .orElse(null);
    TableRules.require(index != null || options.indexName() == null, "the table has no such index");
    partitionKey = index == null ? List.of(table.key().partitionKey()) : index.partitionKey();
    sortKey = index == null ? Stream.ofNullable(table.key().sortKey()).toList() : index.sortKey();
    keyNames = new LinkedHashSet<>();
    Lists.join(partitionKey, sortKey).forEach(attribute -> keyNames.add(attribute.name()));
    keyNames.addAll(table.key().names());
    if (index != null) {
      TableRules.require(
          index.type() == Index.Scope.LOCAL || !options.consistentRead(),
          "a global index has no consistent reads");
      TableRules.require(
          index.type() == Index.Scope.LOCAL
              || index.projection() == Index.Projection.ALL
              || !selectsAll(),
          "a global index has only the attributes that it projects");
    }
    checkPlaceholders(options);
    if (options.projectionExpression() != null) {
      for (String path : options.projectionExpression().split(",")) {
        if (!path.strip().matches("#?\\w+")) {
          throw new IllegalArgumentException("A fake table projects whole attributes only");
        }
        projection.add(options.names().getOrDefault(path.strip(), path.strip()));
      }
      TableRules.require(
          Set.copyOf(projection).size() == projection.size(),
          "the projection repeats an attribute");
    }
  }

  private static void checkPlaceholders(ScanOptions options) {
    Set<String> defined = new HashSet<>(options.names().keySet());
    if (options.values() != null) {
      defined.addAll(options.values().attributes().keySet());
    }
    Set<String> used =
        PLACEHOLDER
            .matcher(options.filterExpression() + " " + options.projectionExpression())
            .results()
            .map(match -> match.group())
            .collect(Collectors.toSet());
    TableRules.require(used.equals(defined), "a placeholder is unused or undefined");
  }

  private boolean selectsAll() {
    return "ALL_ATTRIBUTES".equals(options.select());
  }

  /** What a key condition means. It refuses one that DynamoDB would. */
  Predicate<Item> matcherOf(KeyCondition keys) {
    List<KeyAttribute> all = Lists.join(partitionKey, sortKey);
    int fixed = keys.equal().names().size();
    KeyCondition.Test test = keys.test();
    TableRules.require(
        fixed >= partitionKey.size() && fixed + (test == null ? 0 : 1) <= all.size(),
        "a key condition has the whole partition key, and only key attributes");
    all.subList(0, fixed)
        .forEach(attribute -> check(attribute, keys.equal().get(attribute.name())));
    Predicate<Item> equal =
        item ->
            keys.equal().attributes().entrySet().stream()
                .allMatch(each -> each.getValue().equals(item.get(each.getKey())));
    if (test == null) {
      return equal;
    }
    TableRules.require(
        test.name().equals(all.get(fixed).name()),
        "a sort key is tested from its first attribute on");
    test.values().forEach(value -> check(all.get(fixed), value));
    Value first = test.values().get(0);
    Value last = test.values().get(test.values().size() - 1);
    TableRules.require(Value.compare(first, last) <= 0, "BETWEEN has its lower bound first");
    TableRules.require(
        test.operator() != KeyCondition.Operator.BEGINS_WITH || first.type() != Type.N,
        "a number has no prefix");
    return equal.and(
        item -> passes(requireNonNull(item.get(test.name())), test.operator(), first, last));
  }

  private void check(KeyAttribute attribute, @Nullable Value value) {
    int limit =
        sortKey.contains(attribute)
            ? ItemLimits.MAX_SORT_KEY_BYTES
            : ItemLimits.MAX_PARTITION_KEY_BYTES;
    TableRules.refuseInvalid(() -> attribute.check(value, limit, "the key condition's"));
  }

  private static boolean passes(
      Value value, KeyCondition.Operator operator, Value first, Value last) {
    int order = Value.compare(value, first);
    return switch (operator) {
      case BELOW -> order < 0;
      case AT_MOST -> order <= 0;
      case ABOVE -> order > 0;
      case AT_LEAST -> order >= 0;
      case BETWEEN -> order >= 0 && Value.compare(value, last) <= 0;
      case BEGINS_WITH -> ((Value.Text) value).text().startsWith(((Value.Text) first).text());
    };
  }

  boolean isConsistent() {
    return options.consistentRead();
  }

  /** The attributes of a continuation key, in the order in which they place an item. */
  Set<String> keyNames() {
    return keyNames;
  }

  /** The item as the scanned index holds it, or null if it does not. */
  @Nullable Item indexed(Item item) {
    if (index == null) {
      return item;
    }
    for (KeyAttribute attribute : index.keyAttributes()) {
      Value value = item.get(attribute.name());
      if (value == null || value.type() != attribute.type()) {
        return null;
      }
    }
    boolean fetches = index.type() == Index.Scope.LOCAL && (selectsAll() || !projection.isEmpty());
    return index.projection() == Index.Projection.ALL || fetches
        ? item
        : item.only(keyNames).with(item.only(index.included()));
  }

  Optional<Item> result(Item item) {
    return Optional.of(item)
        .filter(filter)
        .map(kept -> projection.isEmpty() ? kept : kept.only(projection));
  }
}
