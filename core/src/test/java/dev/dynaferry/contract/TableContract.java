package dev.dynaferry.contract;

import static dev.dynaferry.contract.Failures.assertFails;
import static dev.dynaferry.table.Condition.Presence.ABSENT;
import static dev.dynaferry.table.Condition.Presence.ANY;
import static dev.dynaferry.table.Condition.Presence.PRESENT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Host;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.KeyAttribute;
import dev.dynaferry.item.KeySchema;
import dev.dynaferry.item.PlainJson;
import dev.dynaferry.item.Type;
import dev.dynaferry.item.Value;
import dev.dynaferry.table.Capacity;
import dev.dynaferry.table.Condition;
import dev.dynaferry.table.Connection;
import dev.dynaferry.table.Guard;
import dev.dynaferry.table.Index;
import dev.dynaferry.table.KeyCondition;
import dev.dynaferry.table.ScanOptions;
import dev.dynaferry.table.Table;
import dev.dynaferry.table.TableDefinition;
import dev.dynaferry.table.TableSettings;
import dev.dynaferry.table.TableState;
import dev.dynaferry.table.Tables;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What every table does. */
public abstract class TableContract {
  public static final KeySchema KEY =
      new KeySchema(new KeyAttribute("id", Type.S), new KeyAttribute("n", Type.N));
  static final Index BY_OWNER =
      new Index(
          "by-owner",
          Index.Scope.GLOBAL,
          List.of(new KeyAttribute("owner", Type.S)),
          List.of(),
          Index.Projection.KEYS_ONLY,
          List.of(),
          null);
  public static final TableDefinition DEFINITION =
      new TableDefinition(KEY, List.of(BY_OWNER), null);
  public static final Condition ALWAYS = new Condition(ANY, null);

  public final String name = "contract-" + UUID.randomUUID();

  public abstract Tables tables();

  public abstract Host host();

  public Table handle() {
    return tables().open(Connection.OWN, name);
  }

  public Table created() {
    return created(DEFINITION, TableSettings.NONE);
  }

  Table created(TableDefinition definition, TableSettings settings) {
    Table table = handle();
    assertThat(table.create(definition, settings)).isTrue();
    awaitSettled(table);
    return table;
  }

  public void awaitSettled(Table table) {
    awaitSettled(table, host());
  }

  public static void awaitSettled(Table table, Host host) {
    Instant deadline = host.now().plusSeconds(60);
    while (table
        .describe()
        .filter(state -> state.status() != TableState.Status.ACTIVE || state.indexesBusy())
        .isPresent()) {
      assertThat(host.now()).isBefore(deadline);
      host.sleep(Duration.ofMillis(10));
    }
  }

  /** An item from plain JSON with single quotes. */
  public static Item item(String json) {
    return Item.of(((Value.MapOf) PlainJson.parse(json.replace('\'', '"'))).entries());
  }

  public static Item key(int number) {
    return item("{'id':'k" + number + "','n':1}");
  }

  public static Item row(int number, String attributes) {
    return key(number).with(item("{" + attributes + "}"));
  }

  public static List<Item> keys(int count) {
    return IntStream.range(0, count).mapToObj(TableContract::key).toList();
  }

  public static List<Item> scanAll(Table table, ScanOptions options, int segments, int limit) {
    List<Item> items = new ArrayList<>();
    for (int segment = 0; segment < segments; segment++) {
      Item next = null;
      do {
        Table.Page page = table.scan(options, segment, segments, next, limit);
        assertThat(page.examined()).isBetween(page.items().size(), limit);
        items.addAll(page.items());
        next = page.next();
      } while (next != null);
    }
    return items;
  }

  public static List<Item> contents(Table table) {
    return scanAll(table, ScanOptions.CONSISTENT, 1, 1000);
  }

  @Test
  void reportsAMissingTable() {
    Table table = handle();
    assertThat(table.describe()).isEmpty();
    assertThat(table.drop()).isFalse();
    assertFails(Failure.Kind.MISSING, () -> contents(table)).hasMessageContaining(name);
    assertFails(Failure.Kind.MISSING, () -> table.writeBatch(keys(1), List.of()));
    assertFails(Failure.Kind.MISSING, table::settings);
  }

  @ParameterizedTest
  @ValueSource(strings = {"..", "../other", "a/b/c", "/etc", "ab", "", "a\"b\"c", "my table"})
  void refusesNamesThatNoTableCanHave(String invalid) {
    assertFails(Failure.Kind.BAD_INPUT, () -> tables().open(Connection.OWN, invalid));
  }

  @Test
  void listsMoreTablesThanOnePageHolds() {
    List<String> names = IntStream.rangeClosed(100, 200).mapToObj(number -> name + number).toList();
    names.forEach(
        each -> tables().open(Connection.OWN, each).create(DEFINITION, TableSettings.NONE));
    assertThat(tables().list(Connection.OWN)).isSorted().containsSubsequence(names);
    for (String each : names) {
      awaitSettled(tables().open(Connection.OWN, each));
      tables().open(Connection.OWN, each).drop();
    }
  }

  @Test
  void givesARecreatedTableANewIdAndNoItems() {
    Table table = created();
    table.writeBatch(keys(1), List.of());
    TableState first = table.describe().orElseThrow();
    assertThat(first.definition()).isEqualTo(DEFINITION);
    assertThat(first.capacity()).isEqualTo(new Capacity(12_000, 4_000));
    assertThat(first.dropObstacles()).isEmpty();
    assertThat(table.settings()).isEqualTo(TableSettings.NONE);
    assertThat(table.create(DEFINITION, TableSettings.NONE)).isFalse();

    assertThat(table.drop()).isTrue();
    awaitSettled(table);
    assertThat(created().describe().orElseThrow().id()).isNotEqualTo(first.id());
    assertThat(contents(table)).isEmpty();
  }

  @Test
  void describesAProvisionedTableAsItWasDefined() {
    Index local =
        new Index(
            "local",
            Index.Scope.LOCAL,
            List.of(KEY.partitionKey()),
            List.of(new KeyAttribute("b", Type.B)),
            Index.Projection.INCLUDE,
            List.of("note"),
            null);
    Capacity capacity = new Capacity(7, 3);
    TableState state =
        created(new TableDefinition(KEY, List.of(BY_OWNER, local), capacity), TableSettings.NONE)
            .describe()
            .orElseThrow();
    assertThat(state.capacity()).isEqualTo(capacity);
    assertThat(state.definition().indexes()).hasSize(2).endsWith(local);
    assertThat(state.definition().indexes().get(0).capacity()).isEqualTo(capacity);
  }

  @Test
  void refusesAnIndexThatRetypesAKey() {
    Index retyping =
        new Index(
            "bad",
            Index.Scope.GLOBAL,
            List.of(new KeyAttribute("n", Type.S)),
            List.of(),
            Index.Projection.ALL,
            List.of(),
            null);
    assertFails(
        Failure.Kind.REFUSED,
        () ->
            handle().create(new TableDefinition(KEY, List.of(retyping), null), TableSettings.NONE));
    assertThat(handle().describe()).isEmpty();
  }

  @Test
  void returnsEveryTypeExactly() {
    Item item =
        key(0)
            .with(
                Item.parse(
                    """
            {"big":{"N":"99999999999999999999999999999999999999"},"huge":{"N":"5E+100"},"empty":{"S":""},
             "text":{"S":"\\u00e9\\ud83d\\ude00\\"\\\\\\n\\u0000"},"no":{"NULL":true},"flag":{"BOOL":false},
             "deep":{"L":[{"M":{"Key":{"B":"gP8A"},"Item":{"L":[]}}}]},
             "ss":{"SS":["b","a"]},"ns":{"NS":["10","9"]},"bs":{"BS":["gA==","AA=="]}}"""));
    Table table = created();
    assertThat(table.writeBatch(List.of(item), List.of()).units()).isPositive();
    assertThat(table.get(key(0))).isEqualTo(new Table.Lookup(item, 1));
    assertThat(table.get(key(1)).item()).isNull();
    assertThat(contents(table)).containsExactly(item);
  }

  @Test
  void writesPutsAndDeletesInOneBatch() {
    Table table = created();
    assertThat(table.writeBatch(keys(25), List.of()))
        .isEqualTo(new Table.BatchResult(List.of(), List.of(), 25, Map.of()));
    table.writeBatch(List.of(row(0, "'v':2")), keys(25).subList(1, 25));
    assertThat(contents(table)).containsExactly(row(0, "'v':2"));
  }

  @Test
  void refusesAWholeBatchThatBreaksARule() {
    Table table = created();
    for (Item spoiler :
        List.of(
            item("{'id':'k0','n':1.0}"),
            item("{'id':'k1'}"),
            item("{'id':'','n':1}"),
            item("{'id':1,'n':1}"),
            row(1, "'owner':7"),
            row(1, "'owner':''"),
            row(1, "'v':'" + "x".repeat(409_600) + "'"))) {
      assertFails(
          Failure.Kind.REFUSED, () -> table.writeBatch(List.of(key(0), spoiler), List.of()));
    }
    assertFails(Failure.Kind.REFUSED, () -> table.writeBatch(keys(26), List.of()));
    assertFails(Failure.Kind.REFUSED, () -> table.writeBatch(List.of(), List.of()));
    assertFails(Failure.Kind.REFUSED, () -> table.writeBatch(keys(1), keys(1)));
    assertFails(Failure.Kind.REFUSED, () -> table.writeBatch(keys(1), List.of(row(1, "'v':1"))));
    assertThat(contents(table)).isEmpty();
  }

  @Test
  void scansEachItemOnceOverSegmentsAndPages() {
    Table table = created();
    table.writeBatch(keys(25), List.of());
    assertThat(scanAll(table, ScanOptions.EVERYTHING, 4, 2))
        .containsExactlyInAnyOrderElementsOf(keys(25));
  }

  @Test
  void queriesOnePartitionInPages() {
    Table table = created();
    List<Item> partition =
        IntStream.range(0, 3).mapToObj(n -> item("{'id':'#a :b','n':" + n + "}")).toList();
    table.writeBatch(keys(3), List.of());
    table.writeBatch(partition, List.of());
    KeyCondition id = KeyCondition.of(item("{'id':'#a :b'}"));
    Table.Page first = table.query(ScanOptions.CONSISTENT, id, null, 2);
    Table.Page second = table.query(ScanOptions.CONSISTENT, id, first.next(), 2);
    assertThat(first.items()).containsExactlyElementsOf(partition.subList(0, 2));
    assertThat(second.items()).containsExactly(partition.get(2));
    assertThat(second.next()).isNull();
    assertThat(first.units()).isPositive();
  }

  @Test
  void queriesARangeOfAnIndexInPages() {
    Index byDay =
        new Index(
            "by-day",
            Index.Scope.GLOBAL,
            BY_OWNER.partitionKey(),
            List.of(new KeyAttribute("day", Type.S)),
            Index.Projection.KEYS_ONLY,
            List.of(),
            null);
    Table table = created(new TableDefinition(KEY, List.of(byDay), null), TableSettings.NONE);
    List<String> days = List.of("a", "b", "b1", "c");
    table.writeBatch(
        IntStream.range(0, 8)
            .mapToObj(i -> row(7 - i, "'owner':'o%s','day':'%s'".formatted(i / 4, days.get(i % 4))))
            .toList(),
        List.of());
    ScanOptions index = ScanOptions.EVERYTHING.onIndex("by-day");
    Item owner = item("{'owner':'o1'}");
    Map<KeyCondition.Operator, String> found = new EnumMap<>(KeyCondition.Operator.class);
    for (KeyCondition.Operator operator : KeyCondition.Operator.values()) {
      List<Value> ends = List.of(new Value.Text("b"), new Value.Text("c"));
      KeyCondition keys =
          new KeyCondition(
              owner,
              new KeyCondition.Test(
                  "day",
                  operator,
                  ends.subList(0, operator == KeyCondition.Operator.BETWEEN ? 2 : 1)));
      List<String> read = new ArrayList<>();
      Item start = null;
      do {
        Table.Page page = table.query(index, keys, start, 2);
        page.items().forEach(item -> read.add(PlainJson.display(item.get("day"))));
        start = page.next();
      } while (start != null);
      found.put(operator, String.join(" ", read));
    }
    assertThat(found)
        .hasToString(
            "{BELOW=a, AT_MOST=a b, ABOVE=b1 c, AT_LEAST=b b1 c, BETWEEN=b b1 c, BEGINS_WITH=b b1}");
    assertThat(table.query(index, KeyCondition.of(owner), null, 1).next().names())
        .containsExactly("day", "id", "n", "owner");

    KeyCondition.Test reversed =
        new KeyCondition.Test(
            "day",
            KeyCondition.Operator.BETWEEN,
            List.of(new Value.Text("c"), new Value.Text("a")));
    for (KeyCondition refused :
        List.of(
            new KeyCondition(owner, reversed),
            KeyCondition.of(item("{'day':'a'}")),
            KeyCondition.of(item("{'owner':1}")),
            KeyCondition.of(item("{'owner':'o1','n':1}")))) {
      assertFails(Failure.Kind.REFUSED, () -> table.query(index, refused, null, 1));
    }
    assertFails(
        Failure.Kind.REFUSED,
        () -> table.query(index.consistent(), KeyCondition.of(owner), null, 1));
    assertFails(Failure.Kind.REFUSED, () -> table.query(index, KeyCondition.of(owner), key(0), 1));
  }

  @Test
  void endsAPageAtAboutOneMegabyteAndChargesBySize() {
    Table table = created();
    String filler = "'v':'" + "x".repeat(100_000) + "'";
    table.writeBatch(
        IntStream.range(0, 15).mapToObj(number -> row(number, filler)).toList(), List.of());
    Table.Page page = table.scan(ScanOptions.EVERYTHING, 0, 1, null, 1000);
    assertThat(page.items()).hasSizeBetween(10, 11);
    assertThat(page.units()).isBetween(120.0, 136.0);
    assertThat(contents(table)).hasSize(15);
  }

  @Test
  void scansASparseIndexAndProjects() {
    Table table = created();
    table.writeBatch(
        List.of(row(0, "'owner':'a','v':0"), row(1, "'v':1"), row(2, "'owner':'b'")), List.of());
    assertThat(
            scanAll(
                table,
                new ScanOptions("by-owner", null, null, Map.of(), null, null, false, null, null),
                1,
                1))
        .containsExactlyInAnyOrder(row(0, "'owner':'a'"), row(2, "'owner':'b'"));
    assertThat(
            scanAll(
                table,
                new ScanOptions(null, null, "#v", Map.of("#v", "v"), null, null, true, null, null),
                1,
                1))
        .containsExactlyInAnyOrder(item("{'v':0}"), item("{'v':1}"), item("{}"));
  }

  @Test
  void appliesASingleWriteOnlyIfItsConditionHolds() {
    Table table = created();
    Condition absent = new Condition(ABSENT, null);
    Condition present = new Condition(PRESENT, null);
    assertThat(table.update(KEY, row(0, "'v':0"), List.of(), present))
        .isEqualTo(new Table.WriteResult(false, 1, Map.of(), null));
    assertThat(table.delete(KEY, key(0), present).applied()).isFalse();
    assertThat(table.put(KEY, row(0, "'v':1"), absent))
        .isEqualTo(new Table.WriteResult(true, 1, Map.of(), null));
    assertThat(table.put(KEY, row(0, "'v':2"), absent).applied()).isFalse();
    assertThat(contents(table)).containsExactly(row(0, "'v':1"));
    assertThat(table.delete(KEY, row(0, "'note':'not part of the key'"), ALWAYS).applied())
        .isTrue();
    assertThat(contents(table)).isEmpty();
  }

  @Test
  void appliesOnlyGreaterVersions() {
    Table table = created();
    Condition newer = new Condition(ANY, "v");
    assertThat(table.put(KEY, row(0, "'v':9"), newer).applied()).isTrue();
    assertThat(table.put(KEY, row(0, "'v':9,'again':true"), newer).applied()).isFalse();
    assertThat(
            table.update(KEY, row(0, "'v':10"), List.of(), new Condition(PRESENT, "v")).applied())
        .isTrue();
    assertThat(
            table.update(KEY, row(1, "'v':10"), List.of(), new Condition(PRESENT, "v")).applied())
        .isFalse();
    assertThat(table.delete(KEY, row(0, "'v':2"), newer).applied()).isFalse();
    assertFails(Failure.Kind.REFUSED, () -> table.put(KEY, key(0), newer));
    assertThat(contents(table)).containsExactly(row(0, "'v':10"));
  }

  @Test
  void updatesAttributesByTheirLiteralNames() {
    Table table = created();
    table.put(KEY, row(0, "'a':{'b':1,'c':2},'a.c':3,'kept':4"), ALWAYS);
    String literal = "'name':1,'order-id':2,'_v':3,'x:y':4,'a.b':5,'#a':6,'l[0]':7";
    table.update(KEY, row(0, literal), List.of("a.c", "a.c", "never there"), ALWAYS);
    assertThat(contents(table)).containsExactly(row(0, "'a':{'b':1,'c':2},'kept':4," + literal));
  }

  @Test
  void updatesWithNothingButTheKey() {
    Table table = created();
    table.put(KEY, row(0, "'v':1"), ALWAYS);
    assertThat(table.update(KEY, key(0), List.of(), new Condition(PRESENT, null)).applied())
        .isTrue();
    assertThat(table.update(KEY, key(1), List.of(), ALWAYS).applied()).isTrue();
    assertThat(table.update(KEY, key(2), List.of(), new Condition(PRESENT, null)).applied())
        .isFalse();
    assertThat(contents(table)).containsExactlyInAnyOrder(row(0, "'v':1"), key(1));
  }

  @Test
  void updates520AttributesAndRefuses600Whole() {
    Table table = created();
    assertFails(Failure.Kind.REFUSED, () -> table.update(KEY, wide(600), List.of(), ALWAYS))
        .hasMessageContaining("600 attributes");
    assertThat(contents(table)).isEmpty();
    table.update(KEY, wide(520), List.of(), ALWAYS);
    assertThat(contents(table)).containsExactly(wide(520));
  }

  private static Item wide(int attributes) {
    return row(
        0,
        IntStream.range(0, attributes)
            .mapToObj(i -> "'column " + i + "':" + i)
            .collect(Collectors.joining(",")));
  }

  @Test
  void addsAnIndexWithSeveralKeyAttributesOnce() {
    Table table = created();
    Index index =
        new Index(
            "wide",
            Index.Scope.GLOBAL,
            List.of(new KeyAttribute("z", Type.S), new KeyAttribute("y", Type.N)),
            List.of(new KeyAttribute("x", Type.B), KEY.partitionKey()),
            Index.Projection.ALL,
            List.of(),
            null);
    assertThat(table.addIndex(DEFINITION, index)).isTrue();
    awaitSettled(table);
    assertThat(table.addIndex(DEFINITION, index)).isFalse();
    assertThat(table.describe().orElseThrow().definition().indexes())
        .containsExactly(BY_OWNER, index);
  }

  @Test
  void givesBackTheSettingsThatItWasCreatedWith() {
    TableSettings settings =
        new TableSettings(
            "expires",
            7,
            Map.of("team", "data"),
            "arn:aws:kms:us-east-1:000000000000:key/k",
            "STANDARD_INFREQUENT_ACCESS",
            "{\"Version\":\"2012-10-17\",\"Statement\":[]}",
            500L,
            null);
    Table table = created(DEFINITION, settings);
    table.finishSettings(settings);
    table.finishSettings(settings);
    assertThat(table.settings()).isEqualTo(settings);
    assertThat(table.describe().orElseThrow().capacity()).isEqualTo(new Capacity(500, 4_000));
  }

  @Test
  void namesTheAttributeByWhichItemsExpire() {
    assertFails(Failure.Kind.MISSING, () -> handle().timeToLive());
    Table table = created();
    assertThat(table.timeToLive()).isEmpty();
    table.finishSettings(
        new TableSettings("expires", null, Map.of(), null, null, null, null, null));
    assertThat(table.timeToLive()).contains("expires");
  }

  @Test
  void aBatchOfKeysGivesTheItemsThatThereAre() {
    Table table = created();
    table.writeBatch(List.of(row(1, "'a':1"), row(2, "'a':2")), List.of());
    Table.Lookups found = table.getBatch(keys(100));
    assertThat(found.items()).containsExactlyInAnyOrder(row(1, "'a':1"), row(2, "'a':2"));
    assertThat(found.unprocessed()).isEmpty();
    assertThat(found.units()).isGreaterThanOrEqualTo(2);
  }

  @Test
  void aGuardHoldsForAnEqualValueAlone() {
    Table table = created();
    List<Value> values =
        new ArrayList<>(
            ((Value.ListOf)
                    PlainJson.parse(
                        "[[],{},[[]],[1],[1,1],[\"1\"],{\"a\":1},{\"b\":1},{\"a\":1,\"b\":1},{\"a.b\":[null]},\"\",\"a\",0,false,null]"))
                .elements());
    values.add(new Value.SetOf(Type.NS, List.of(Value.Num.of(1))));
    for (Value stored : values) {
      Item item = key(1).with(Item.of(Map.of("v", stored)));
      table.put(KEY, item, ALWAYS);
      for (Value expected : values) {
        Table.WriteResult result =
            table.put(
                KEY,
                item,
                Condition.of(new Guard(Item.of(Map.of("v", expected)), List.of("w"), false)));
        assertThat(result.applied())
            .as("%s for %s", expected, stored)
            .isEqualTo(stored.equals(expected));
        assertThat(result.old()).isEqualTo(item);
      }
      assertThat(
              table
                  .delete(KEY, key(1), Condition.of(new Guard(item("{}"), List.of("v"), false)))
                  .applied())
          .isFalse();
    }
  }

  @Test
  void theLargestGuardFitsInOneCall() {
    Table table = created();
    List<String> names = IntStream.range(0, Guard.MAX_ATTRIBUTES).mapToObj(i -> "a" + i).toList();
    Item all = Item.of(names.stream().collect(Collectors.toMap(name -> name, Value.Text::new)));
    table.put(KEY, row(1, "'lock':1"), ALWAYS);
    assertThat(
            table
                .update(
                    KEY,
                    key(1).with(all),
                    List.of(),
                    Condition.of(new Guard(item("{}"), names, false)).raising("lock"))
                .applied())
        .isTrue();
    assertThat(table.delete(KEY, key(1), Condition.of(new Guard(all, List.of(), false))).old())
        .isEqualTo(row(1, "'lock':2").with(all));
  }

  @Test
  void anUpdateAddsOneToWhateverNumberItRaises() {
    Table table = created();
    Condition raising = new Condition(PRESENT, null).raising("lock.a");
    table.writeBatch(List.of(row(1, "'lock.a':41"), row(2, "'lock.a':'41'"), key(3)), List.of());

    assertThat(table.update(KEY, row(1, "'v':1"), List.of(), raising).applied()).isTrue();
    assertThat(table.update(KEY, row(2, "'v':1"), List.of(), raising).applied()).isFalse();
    assertThat(table.update(KEY, row(3, "'v':1"), List.of(), raising).applied()).isFalse();

    assertThat(contents(table))
        .containsExactlyInAnyOrder(row(1, "'lock.a':42,'v':1"), row(2, "'lock.a':'41'"), key(3));
  }

  @Test
  void aWriteThatFailsShowsItsObstacleAndCostsItsSize() {
    Table table = created();
    Item stored = row(1, "'v':[1,{'a':null}],'text':'" + "x".repeat(9500) + "'");
    table.put(KEY, stored, ALWAYS);
    Condition absent = new Condition(ABSENT, null);

    assertThat(table.put(KEY, key(1), absent))
        .isEqualTo(new Table.WriteResult(false, 10, Map.of(), stored));
    assertThat(
            table.update(
                KEY,
                row(2, "'v':'" + "x".repeat(5000) + "'"),
                List.of(),
                new Condition(PRESENT, null)))
        .isEqualTo(new Table.WriteResult(false, 1, Map.of(), null));
  }

  @Test
  void anUpdateCanDemandThatTheItemIsNotYetAsItWouldMakeIt() {
    Table table = created();
    Item wanted = row(1, "'v':[1],'w':2");
    Condition differs = new Condition(PRESENT, null).unless(new Guard(wanted, List.of("x"), false));
    for (String stored :
        List.of("'v':[1],'w':2,'y':0", "'v':[2],'w':2", "'v':[1]", "'v':[1],'w':2,'x':0")) {
      table.put(KEY, row(1, stored), ALWAYS);

      assertThat(table.update(KEY, wanted, List.of("x"), differs).applied())
          .as(stored)
          .isEqualTo(!stored.contains("y"));
    }
  }

  private static Table.MoveResult move(Table table, Item old, Item item) {
    return table.move(KEY, UUID.randomUUID().toString(), KEY.keyOf(old), item, guardOn(old));
  }

  private static Condition guardOn(Item old) {
    return Condition.of(new Guard(old.without(KEY.names()), List.of("refund"), false));
  }

  @Test
  void movesAnItemForTwiceTheUnitsOfAPutAndADelete() {
    Table table = created();
    String text = "'text':'" + "x".repeat(2500) + "'";
    table.put(KEY, row(1, text), ALWAYS);

    assertThat(move(table, row(1, text), row(2, text)))
        .isEqualTo(new Table.MoveResult(new Table.WriteResult(true, 12, Map.of(), null), false));
    assertThat(contents(table)).containsExactly(row(2, text));
  }

  @Test
  void aMoveThatIsCancelledChangesNothingAndSaysWhy() {
    Table table = created();
    List<Item> stored = List.of(row(1, "'v':1"), row(2, "'v':2,'refund':5"));
    table.writeBatch(stored, List.of());

    assertThat(
            List.of(
                move(table, row(1, "'v':1"), row(2, "'v':1")),
                move(table, row(1, "'v':0"), row(3, "'v':0")),
                move(table, row(2, "'v':2"), row(1, "'v':2")),
                move(table, row(4, "'v':4"), row(3, "'v':4"))))
        .extracting(
            each -> each.write().applied(), Table.MoveResult::taken, each -> each.write().old())
        .containsExactly(
            tuple(false, true, null),
            tuple(false, false, stored.get(0)),
            tuple(false, true, stored.get(1)),
            tuple(false, false, null));
    assertThat(contents(table)).containsExactlyInAnyOrderElementsOf(stored);
  }

  @Test
  void aMovesTokenMakesItSafeToRepeat() {
    Table table = created();
    Item old = row(1, "'v':1");
    String token = UUID.randomUUID().toString();
    table.put(KEY, old, ALWAYS);
    table.move(KEY, token, key(1), row(2, "'v':1"), guardOn(old));
    table.put(KEY, row(2, "'v':2"), ALWAYS);

    assertThat(table.move(KEY, token, key(1), row(2, "'v':1"), guardOn(old)).write().applied())
        .isTrue();
    assertFails(Failure.Kind.FAILED, () -> table.move(KEY, token, key(2), row(3, "'v':2"), ALWAYS));
    assertThat(contents(table)).containsExactly(row(2, "'v':2"));
  }

  @Test
  void refusesAMoveThatCanNeverBeMade() {
    Item old = row(1, "'v':1");
    assertFails(Failure.Kind.MISSING, () -> move(handle(), old, key(2)));
    Table table = created();
    table.put(KEY, old, ALWAYS);

    for (Item invalid :
        List.of(
            row(1, "'v':2"),
            item("{'id':'','n':1}"),
            item("{'id':'k2','n':'text'}"),
            row(2, "'owner':7"),
            row(2, "'text':'" + "x".repeat(409_600) + "'"))) {
      assertFails(Failure.Kind.REFUSED, () -> move(table, old, invalid));
    }
    assertFails(
        Failure.Kind.REFUSED, () -> table.move(KEY, "t".repeat(37), key(1), key(2), ALWAYS));
    assertThat(contents(table)).containsExactly(old);
  }
}
