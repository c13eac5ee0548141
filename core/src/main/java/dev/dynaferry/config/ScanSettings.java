package dev.dynaferry.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dynaferry.config.syntax.BadValue;
import dev.dynaferry.config.syntax.ConfigNode;
import dev.dynaferry.config.syntax.ExpressionValues;
import dev.dynaferry.config.syntax.Setting;
import dev.dynaferry.config.syntax.SettingValues;
import dev.dynaferry.config.syntax.Values;
import dev.dynaferry.item.InvalidRecord;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.Value;
import dev.dynaferry.table.ScanOptions;
import dev.dynaferry.table.TableNames;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** The Scan parameters of {@code scan_kwargs}. */
final class ScanSettings {
  private static final int MAX_EXPRESSION_BYTES = 4096;
  private static final Pattern PLACEHOLDER = Pattern.compile("[#:]\\w+");

  private static final Setting<String> INDEX_NAME =
      Setting.keyed(
          "IndexName",
          "",
          "The same as the dataset's `index`.",
          Values.matching(TableNames.PATTERN, TableNames.RULE));
  private static final Setting<String> FILTER =
      Setting.keyed(
          "FilterExpression",
          "",
          "Keeps only the items that match. The scan costs the same.",
          ScanSettings::expression);
  private static final Setting<String> PROJECTION =
      Setting.keyed(
          "ProjectionExpression", "", "Keeps only these attributes.", ScanSettings::expression);
  private static final Setting<Map<String, String>> NAMES =
      Setting.keyed(
          "ExpressionAttributeNames",
          "",
          "Attribute names by `\"#placeholder\"`.",
          node -> Values.map(node, Values::text));
  private static final Setting<Map<String, Value>> VALUES =
      Setting.keyed(
          "ExpressionAttributeValues",
          "",
          "Values by `\":placeholder\"`, plain or typed.",
          node -> Values.map(node, ExpressionValues::read));
  private static final Setting<String> SELECT =
      Setting.keyed(
          "Select",
          "",
          "`ALL_ATTRIBUTES`, `ALL_PROJECTED_ATTRIBUTES` or `SPECIFIC_ATTRIBUTES`.",
          ScanSettings::select);
  private static final Setting<Boolean> CONSISTENT_READ =
      Setting.keyed(
          "ConsistentRead", "false", "Doubles the cost. Not on a global index.", Values::bool);
  private static final Setting<Integer> LIMIT =
      Setting.keyed(
          "Limit",
          "",
          "A page size, never a total. Overrides `batch_size`.",
          Values.integer(1, Integer.MAX_VALUE));
  private static final Setting<Integer> TOTAL_SEGMENTS =
      Setting.keyed(
          "TotalSegments",
          "by the table's size",
          "Fixes the number of parallel segments.",
          Values.integer(1, 1_000_000));
  private static final Setting<String> RETURN_CAPACITY =
      Setting.keyed(
          "ReturnConsumedCapacity",
          "",
          "Has no effect: the read budget always asks for it.",
          Values.oneOf(List.of("INDEXES", "TOTAL", "NONE"), choice -> choice));

  static final List<Setting<?>> ALL =
      List.of(
          INDEX_NAME,
          FILTER,
          PROJECTION,
          NAMES,
          VALUES,
          SELECT,
          CONSISTENT_READ,
          LIMIT,
          TOTAL_SEGMENTS,
          RETURN_CAPACITY);

  private static final Map<String, String> REFUSED =
      Map.of(
          "Segment", "is set by each worker; remove it, and keep TotalSegments to fix their number",
          "ExclusiveStartKey", "would leave items out of the snapshot; remove it",
          "TableName", "is the dataset's own key table; remove it",
          "ScanFilter", "is a legacy parameter; write the same test as a FilterExpression",
          "ConditionalOperator", "is a legacy parameter; use AND or OR in a FilterExpression",
          "AttributesToGet",
              "is a legacy parameter; list the attributes in a ProjectionExpression");

  private ScanSettings() {}

  static ScanOptions read(ConfigNode node) {
    Map<String, ConfigNode> given = Values.map(node, inner -> inner);
    Map<String, ConfigNode> allowed = new LinkedHashMap<>(given);
    allowed.keySet().removeAll(REFUSED.keySet());
    return SettingValues.nested(
        new ConfigNode.Mapping(allowed),
        ALL,
        entry -> {
          given.keySet().stream()
              .filter(REFUSED::containsKey)
              .forEach(key -> entry.problem(key + " " + REFUSED.get(key)));
          return options(entry);
        });
  }

  private static ScanOptions options(SettingValues entry) {
    Optional<String> filter = entry.find(FILTER);
    Optional<String> projection = entry.find(PROJECTION);
    Optional<Map<String, String>> names = entry.find(NAMES);
    Optional<Map<String, Value>> values = entry.find(VALUES);
    if (entry.isValid()) {
      List<String> used =
          PLACEHOLDER
              .matcher(filter.orElse("") + " " + projection.orElse(""))
              .results()
              .map(match -> match.group())
              .toList();
      checkPlaceholders(entry, NAMES, "#", names.orElse(Map.of()).keySet(), used);
      checkPlaceholders(entry, VALUES, ":", values.orElse(Map.of()).keySet(), used);
    }
    Optional<String> select = entry.find(SELECT);
    select.ifPresent(choice -> checkSelect(entry, choice));
    entry.find(RETURN_CAPACITY);
    return new ScanOptions(
        entry.find(INDEX_NAME).orElse(null),
        filter.orElse(null),
        projection.orElse(null),
        names.orElse(Map.of()),
        values.filter(map -> !map.isEmpty()).map(Item::of).orElse(null),
        select.orElse(null),
        entry.get(CONSISTENT_READ),
        entry.find(LIMIT).orElse(null),
        entry.find(TOTAL_SEGMENTS).orElse(null));
  }

  private static void checkPlaceholders(
      SettingValues entry,
      Setting<?> setting,
      String sign,
      Set<String> defined,
      List<String> used) {
    String advice = "; in YAML, put quotes around every key and expression that holds a #";
    used.stream()
        .filter(placeholder -> placeholder.startsWith(sign) && !defined.contains(placeholder))
        .distinct()
        .forEach(placeholder -> entry.problem(setting, "lacks " + placeholder + advice));
    defined.stream()
        .filter(placeholder -> !placeholder.startsWith(sign) || !used.contains(placeholder))
        .forEach(
            placeholder ->
                entry.problem(
                    setting,
                    "has %s, which is not a %splaceholder that an expression uses%s"
                        .formatted(InvalidRecord.quote(placeholder), sign, advice)));
  }

  private static void checkSelect(SettingValues entry, String select) {
    if (select.equals("SPECIFIC_ATTRIBUTES") != entry.has(PROJECTION)) {
      entry.problem(
          SELECT, "must be SPECIFIC_ATTRIBUTES exactly when there is a ProjectionExpression");
    }
    if (select.equals("ALL_PROJECTED_ATTRIBUTES")) {
      entry.needs(SELECT, INDEX_NAME);
    }
  }

  private static String select(ConfigNode node) {
    if (Values.text(node).equalsIgnoreCase("COUNT")) {
      throw new BadValue("cannot be COUNT, which returns no items; remove it");
    }
    return Values.oneOf(
            List.of("ALL_ATTRIBUTES", "ALL_PROJECTED_ATTRIBUTES", "SPECIFIC_ATTRIBUTES"),
            choice -> choice)
        .apply(node);
  }

  private static String expression(ConfigNode node) {
    String text = Values.text(node).strip();
    if (text.getBytes(UTF_8).length > MAX_EXPRESSION_BYTES) {
      throw new BadValue("is longer than the 4 KB that DynamoDB allows");
    }
    return text;
  }
}
