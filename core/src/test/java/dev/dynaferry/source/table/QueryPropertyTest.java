package dev.dynaferry.source.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.base.Lists;
import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.expression.BadExpression;
import dev.dynaferry.expression.Expression;
import dev.dynaferry.expression.Scope;
import dev.dynaferry.fake.FakeHost;
import dev.dynaferry.fake.FakeTable;
import dev.dynaferry.fake.MaskKeys;
import dev.dynaferry.item.InvalidRecord;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.KeyAttribute;
import dev.dynaferry.item.KeySchema;
import dev.dynaferry.item.Type;
import dev.dynaferry.item.Value;
import dev.dynaferry.table.Index;
import dev.dynaferry.table.TableDefinition;
import dev.dynaferry.table.TableState;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Whatever a {@code where} makes of a read, the items that pass are those of a plain filter. */
class QueryPropertyTest {
  /**
   * U+FF5E comes before an emoji in UTF-8, and after it in Java. U+D7FF is the last before a gap.
   */
  private static final List<String> TEXTS =
      List.of(
          "a",
          "a.",
          "a%",
          "ab",
          "b",
          "B",
          "10",
          "9",
          "\u007f",
          "\u0080",
          "\ud7ff",
          "\ue000",
          "\uff5e",
          "😀",
          "a\udbff\udfff",
          "\udbff\udfff",
          "z".repeat(1023) + "\u007f");

  private static final List<String> NUMBERS =
      List.of("-10", "-2", "0", "0.5", "1", "9", "10", "1E+125", "1E-130");

  private static final List<String> ODD_CONSTANTS =
      List.of(
          "''",
          "'" + "z".repeat(1025) + "'",
          "'\ud83d'",
          "NULL",
          "MISSING",
          "TRUE",
          "['a']",
          "1.0",
          "1 / 3",
          "1 + 1E-100",
          "'a' || 'b'",
          "to_number('9')",
          "now() - now() + 1",
          "other",
          "size(hash('a')) - 23");

  private static final Map<String, Type> TYPES =
      Map.of("p", Type.S, "s", Type.S, "g", Type.N, "n", Type.N, "t", Type.S, "b", Type.B);

  private static final List<Index> INDEXES =
      List.of(
          index("local", Index.Scope.LOCAL, "p", "n"),
          index("global", Index.Scope.GLOBAL, "g", "t"),
          index("binary", Index.Scope.GLOBAL, "g", "b"),
          index("several", Index.Scope.GLOBAL, "g p", "n t s"));

  private final Random random = new Random(28);
  private final FakeHost host = new FakeHost(1);
  private final Scope scope = new Scope(host.now(), MaskKeys.FIXED);
  private final FakeTable table = new FakeTable(host, "Orders");

  private static List<KeyAttribute> key(String names) {
    return Stream.of(names.split(" "))
        .map(name -> new KeyAttribute(name, TYPES.get(name)))
        .toList();
  }

  private static Index index(String name, Index.Scope scope, String partitionKey, String sortKey) {
    return new Index(
        name, scope, key(partitionKey), key(sortKey), Index.Projection.ALL, List.of(), null);
  }

  @BeforeEach
  void fill() {
    List<Item> items = new ArrayList<>();
    for (String partition : TEXTS.subList(0, 4)) {
      for (String sort : TEXTS) {
        Map<String, Value> item = new HashMap<>();
        item.put("g", new Value.Num(pick(NUMBERS.subList(0, 2))));
        item.put("n", new Value.Num(pick(NUMBERS)));
        item.put("t", new Value.Text(pick(TEXTS)));
        item.put("b", new Value.Binary(new byte[] {(byte) random.nextInt()}));
        item.put(
            "other",
            random.nextBoolean() ? new Value.Text(pick(TEXTS)) : new Value.Num(pick(NUMBERS)));
        item.remove(pick(List.of("g", "n", "t", "other", "", "", "", "")));
        item.putAll(Map.of("p", new Value.Text(partition), "s", new Value.Text(sort)));
        items.add(Item.of(item));
      }
    }
    table.seed(
        new TableDefinition(new KeySchema(key("p").get(0), key("s").get(0)), INDEXES, null), items);
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private String constant(String name) {
    int choices = name.equals("p") ? 5 : name.equals("g") ? 3 : Integer.MAX_VALUE;
    if (random.nextInt(8) == 0) {
      return pick(ODD_CONSTANTS);
    }
    return (TYPES.get(name) == Type.N) == (random.nextInt(12) > 0)
        ? pick(NUMBERS.subList(0, Math.min(choices, NUMBERS.size())))
        : "'" + pick(TEXTS.subList(0, Math.min(choices, TEXTS.size()))) + "'";
  }

  private String test(String name) {
    String form =
        pick(
            List.of(
                "@ = ?",
                "@ = ?",
                "? = @",
                "@ < ?",
                "@ <= ?",
                "@ > ?",
                "@ >= ?",
                "? < @",
                "? >= @",
                "@ <> ?",
                "@ BETWEEN ? AND ?",
                "@ NOT BETWEEN ? AND ?",
                "? BETWEEN @ AND ?",
                "@ IN (?, ?, ?)",
                "? IN (@, ?)",
                "begins_with(@, ?)",
                "begins_with(?, @)",
                "@ LIKE 'a%'",
                "@ LIKE 'a.%'",
                "@ LIKE '_b'",
                "@ LIKE 'a!%' ESCAPE '!'",
                "NOT @ > ?",
                "@ IS MISSING",
                "@.x = ?"));
    return Pattern.compile("\\?")
        .matcher(form.replace("@", name))
        .replaceAll(any -> Matcher.quoteReplacement(constant(name)));
  }

  private String condition(List<String> names, int depth) {
    return depth == 0 || random.nextInt(3) == 0
        ? test(pick(names))
        : "("
            + condition(names, depth - 1)
            + pick(List.of(" AND ", " OR "))
            + condition(names, depth - 1)
            + ")";
  }

  /** It usually fixes the partition key, and sometimes the sort key's first attributes. */
  private String lookUp(List<KeyAttribute> partitionKey, List<KeyAttribute> sortKey) {
    List<String> names =
        Lists.join(partitionKey, sortKey).stream().map(KeyAttribute::name).toList();
    int fixed = partitionKey.size() + random.nextInt(sortKey.size());
    List<String> tests = new ArrayList<>();
    for (String name : names.subList(0, fixed)) {
      tests.add(
          random.nextInt(10) == 0
              ? test(name)
              : "%s IN (%s, %s, %s)"
                  .formatted(name, constant(name), constant(name), constant(name)));
    }
    tests.add(condition(List.of(names.get(fixed), names.get(fixed), pick(names)), 2));
    Collections.shuffle(tests, random);
    return String.join(" AND ", tests);
  }

  private TableScan scan(@Nullable String index, String where) {
    Map<String, Object> keys =
        new HashMap<>(
            Map.of(
                "table", "Orders", "where", where, "batch_size", 3, "max_read_units", "unlimited"));
    if (index != null) {
      keys.put("index", index);
    }
    return TableScan.of(table, DatasetConfig.of(keys));
  }

  private List<Item> read(TableScan scan) {
    List<Item> read = new ArrayList<>();
    scan.readWhileWanted(
        table.describe().orElseThrow(), 3, host, record -> read.add(record.item()));
    return read;
  }

  private List<Item> passing(List<Item> items, String where) {
    Expression condition = Expression.parse(where);
    return items.stream().filter(item -> condition.holdsFor(item, scope)).toList();
  }

  @Test
  void aQueryFindsWhatAFilterDoes() {
    int narrowedWithItems = 0;
    for (int round = 0; round < 1500; round++) {
      Index index = round % 3 == 0 ? null : pick(INDEXES);
      List<KeyAttribute> partitionKey = index == null ? key("p") : index.partitionKey();
      List<KeyAttribute> sortKey = index == null ? key("s") : index.sortKey();
      String where =
          lookUp(partitionKey, sortKey)
              + (round % 4 == 0 ? " OR " + lookUp(partitionKey, sortKey) : "");
      List<String> key =
          Lists.join(partitionKey, sortKey).stream().map(KeyAttribute::name).toList();
      List<Item> expected;
      try {
        expected =
            passing(
                table.items().stream().filter(item -> item.names().containsAll(key)).toList(),
                where);
      } catch (BadExpression | InvalidRecord e) {
        continue;
      }
      TableScan scan = scan(index == null ? null : index.name(), where);

      List<Item> read = read(scan);

      assertThat(Set.copyOf(read)).as(where).hasSameSizeAs(read);
      assertThat(Set.copyOf(passing(read, where))).as(where).isEqualTo(Set.copyOf(expected));
      boolean narrowed =
          scan.partitions(table.describe().orElseThrow()).stream()
              .flatMap(List::stream)
              .flatMap(List::stream)
              .anyMatch(
                  query ->
                      query.test() != null || query.equal().names().size() > partitionKey.size());
      narrowedWithItems += narrowed && !expected.isEmpty() ? 1 : 0;
    }
    assertThat(narrowedWithItems).isGreaterThan(150);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      value = {
        "; p = 'a' AND s = 'ab'",
        "; (p = 'a' AND s = '9') OR (p = 'ab' AND s = 'b')",
        "; p = 'a' AND s IN ('10', 'b')",
        "; p = 'a' AND begins_with(s, 'a')",
        "; p = 'a' AND s LIKE 'a.%'",
        "; p = 'a' AND 'b' < s",
        "; p = 'a' AND s >= 'a' AND s <= 'a' || 'b'",
        "; p = 'a' AND (s < '9' OR s > 'b')",
        "global; g = -2",
        "local; p = 'a' AND n BETWEEN -2 AND 9",
        "several; g = -10 AND p IN ('a', 'ab') AND n IN (-10, -2, 0, 1, 9) AND t > 'a'"
      })
  void theseReadOnlyTheItemsThatPass(@Nullable String index, String where) {
    List<Item> read = read(scan(index, where));

    assertThat(passing(read, where)).isNotEmpty().isEqualTo(read);
  }

  @Test
  void manyValuesMakeALimitedNumberOfQueries() {
    String numbers =
        IntStream.range(-20, 180)
            .mapToObj(Integer::toString)
            .collect(Collectors.joining(",", "(", ")"));
    String texts =
        IntStream.range(0, 200)
            .mapToObj(i -> "'" + (i == 0 ? "a" : i) + "'")
            .collect(Collectors.joining(",", "(", ")"));
    TableState state = table.describe().orElseThrow();
    String where = "p IN " + texts + " AND n IN " + numbers;

    assertThat(scan("local", where).partitions(state).orElseThrow())
        .hasSize(200)
        .allMatch(queries -> queries.size() == 1);
    assertThat(passing(read(scan("local", where)), where))
        .containsExactlyInAnyOrderElementsOf(passing(table.items(), where));
    assertThat(scan("several", "p IN " + texts + " AND g IN " + numbers).partitions(state))
        .isEmpty();
  }
}
