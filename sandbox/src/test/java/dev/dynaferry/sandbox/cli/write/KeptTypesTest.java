package dev.dynaferry.sandbox.cli.write;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.base.Lists;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.Type;
import dev.dynaferry.sandbox.cli.AtTheCommandLine;
import dev.dynaferry.source.file.workbook.Workbooks;
import java.io.IOException;
import java.nio.file.Files;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** No value changes its type unless someone has said so, or is told. */
class KeptTypesTest extends AtTheCommandLine {
  private static final String PRICES = "id,price\na,12.5\nb,n/a\nc,7\n";

  private Result load(String name, String text, String flags) {
    return run(
        "load %s --table %s --partition-key id:S %s".formatted(write(name, text), table, flags));
  }

  private static Item typed(String json) {
    return Item.parse(json.replace('\'', '"'));
  }

  /** Fills the table with numbers, among which a sample is unlikely to meet the given items. */
  private List<Item> fillHiding(List<Item> rare) {
    List<Item> all = Lists.join(items(0, 600, 1), rare);
    fill(table, all);
    return all;
  }

  @Test
  void aPlaceholderAmongNumbersStopsTheLoadUntilOneOfThreeChoicesIsMade() {
    assertThat(load("a.csv", PRICES, "--max-rejects 5").exits(2).err())
        .contains(
            "\"n/a\"", "a.csv line 3", "--column price:S", "--column price:N", "--missing n/a");
    assertThat(exists(table)).isFalse();

    load("a.csv", PRICES, "--column price:N --max-rejects 1").exits(3);
    assertHolds(table, items("{'id':'a','price':12.5}", "{'id':'c','price':7}"));

    load("a.csv", PRICES, "--missing n/a --operation PUT").exits(0);
    assertHolds(table, items("{'id':'a','price':12.5}", "{'id':'b'}", "{'id':'c','price':7}"));

    load("a.csv", PRICES, "--column price:S --operation PUT").exits(0);
    assertHolds(
        table,
        items("{'id':'a','price':'12.5'}", "{'id':'b','price':'n/a'}", "{'id':'c','price':'7'}"));
  }

  @Test
  void numbersThatAreStoredAsTextSayHowToChangeThat() {
    fill(table, items("{'id':'a','price':'12.5'}"));
    String mended = "id,price\na,12.5\n";

    assertThat(load("a.csv", mended, "--operation PUT").exits(0).out())
        .contains("--column price:N");
    assertHolds(table, items("{'id':'a','price':'12.5'}"));

    Result preview = load("a.csv", mended, "--operation PUT --column price:N --dry-run").exits(0);
    assertThat(preview.out()).contains("price: \"12.5\" -> 12.5");
    load("a.csv", mended, "--operation PUT --column price:N").exits(0);
    assertHolds(table, items("{'id':'a','price':12.5}"));
  }

  @Test
  void anUpdateKeepsTheTypeThatEachItemHas() {
    fill(
        table,
        items(
            "{'id':'a','mail':'m','code':'1'}",
            "{'id':'b','code':2}",
            "{'id':'c','code':true}",
            "{'id':'d'}"));

    load("a.csv", "id,code\na,1.50\nb,1.50\nc,0\nd,4\n", "--operation UPDATE").exits(0);
    assertHolds(
        table,
        items(
            "{'id':'a','mail':'m','code':'1.50'}",
            "{'id':'b','code':1.5}",
            "{'id':'c','code':false}",
            "{'id':'d','code':4}"));

    load("a.csv", "mail,code\nm,7\n", "--operation UPDATE --match-columns mail").exits(0);
    assertThat(itemsOf(table)).contains(item("{'id':'a','mail':'m','code':'7'}"));
  }

  @Test
  void aTablesOwnCsvChangesNothingHoweverRareATypeIs() {
    List<Item> all =
        fillHiding(
            IntStream.range(0, 4)
                .mapToObj(
                    i ->
                        typed(
                            "{'id':{'S':'rare%1$s'},'edition':{'S':'n/a'},'code%1$s':{'S':'12'},'tags%1$s':{'SS':['x']},'photo%1$s':{'B':'AAEC'}}"
                                .formatted(i)))
                .toList());
    run("export " + table + " --to own.csv").exits(0);

    run("diff own.csv --table " + table).exits(0);
    Result reload =
        run("load own.csv --table-handling TRUNCATE_EXISTING --yes --json --table " + table)
            .exits(0);

    assertThat(reload.count("unchanged")).isEqualTo(all.size());
    assertHolds(table, all);
  }

  @Test
  void aCellThatNeitherItsColumnNorItsItemCanReadIsInvalidAndCanBeMended() throws IOException {
    List<Item> before = items("{'id':'a','price':1}", "{'id':'b','price':2}");
    fill(table, before);

    assertThat(load("a.csv", PRICES, "--operation UPSERT").exits(2).err())
        .contains("a.csv line 3", "max_rejects is 0", "--missing n/a", "--column price:S");
    load("a.csv", PRICES, "--table-handling TRUNCATE_EXISTING --yes --max-rejects 1").exits(2);
    assertThat(run("diff a.csv --table " + table).exits(2).err()).contains("a.csv line 3");
    assertHolds(table, before);

    Result partly = load("a.csv", PRICES, "--operation UPSERT --max-rejects 1 --json").exits(3);
    String reject = Files.readString(workFiles(partly.text("rejects")).get(0));
    load("mended.jsonl", reject.replace("b,n/a", "b,3"), "--operation UPSERT --yes").exits(0);
    assertHolds(
        table, items("{'id':'a','price':12.5}", "{'id':'b','price':3}", "{'id':'c','price':7}"));
  }

  @Test
  void aSnapshotThatWentThroughSqlComesBackAsItWas() throws SQLException {
    List<Item> all =
        List.of(
            typed(
                "{'id':{'S':'a'},'mixed':{'N':'1'},'tags':{'SS':['x']},'wide':{'N':'1e100'},'m':{'M':{'ns':{'NS':['2']},'b':{'B':'AA=='}}},'b':{'B':'AFxh/w=='},'bs':{'BS':['AAE=','YWJjZA==']},'none':{'NULL':true}}"),
            typed(
                "{'id':{'S':'b'},'mixed':{'S':'1'},'tags':{'SS':['y']},'wide':{'N':'0.5'},'b':{'B':'YWJjZA=='},'list':{'L':[{'S':'x'}]}}"));
    fill(table, all);
    run("export " + table + " --to all.parquet").exits(0);
    try (var duck = DriverManager.getConnection("jdbc:duckdb:");
        Statement sql = duck.createStatement()) {
      for (String copy : List.of("some.parquet", "some.json")) {
        sql.execute(
            "COPY (SELECT * FROM '%s' WHERE id < 'z') TO '%s'"
                .formatted(folder.resolve("all.parquet"), folder.resolve(copy)));
      }
    }

    run("load some.parquet --operation PUT --table " + table).exits(0);
    run("load some.json --operation PUT --table " + table).exits(0);
    assertHolds(table, all);

    String empty = newName();
    assertThat(run("load some.parquet --partition-key id:S --table " + empty).exits(0).out())
        .contains("some.parquet", "sets", "--column");
    assertThat(itemsOf(empty))
        .extracting(item -> item.get("mixed").type())
        .containsExactlyInAnyOrder(Type.N, Type.S);
    assertThat(itemsOf(empty)).allMatch(item -> item.get("_exact") == null);
  }

  @Test
  void whatAMaskReplacesIsNotReadAgainFromItsCell() {
    fill(table, items("{'id':'a','pin':'1','note':{'x':1}}", "{'id':'b','pin':2,'note':'text'}"));

    load(
            "a.csv",
            "id,pin,note\na,1.50,\nb,,\"{\"\"secret\"\":{\"\"N\"\":\"\"1\"\"}}\"\n",
            "--operation PUT --set `pin = 0` --remove note.secret")
        .exits(0);

    assertHolds(table, items("{'id':'a','pin':0}", "{'id':'b','pin':0,'note':{}}"));
  }

  @Test
  void aDumpThatHoldsADefinitionCreatesItsTable() {
    write(
        "model.json",
        "{'ModelName':'M','DataModel':[{'TableName':'T','KeyAttributes':{'PartitionKey':{'AttributeName':'n','AttributeType':'N'}},'TableData':[{'n':{'N':'1'}}]}]}"
            .replace('\'', '"'));

    run("load model.json --table " + table).exits(0);

    assertHolds(table, items("{'n':1}"));
  }

  @Test
  void aScanThatWasCutShortReplacesNoTable() {
    List<Item> before = items("{'id':'a'}", "{'id':'b'}");
    fill(table, before);
    String page = "{\"Items\":[{\"id\":{\"S\":\"a\"}}],\"Count\":1,\"NextToken\":\"x\"}";

    for (String handling : List.of("TRUNCATE_EXISTING", "DROP_AND_CREATE")) {
      assertThat(load("page9.json", page, "--yes --table-handling " + handling).exits(2).err())
          .contains("page9.json", "continuation token");
    }
    assertThat(load("page9.json", page, "--operation PUT").exits(0).out())
        .contains("continuation token");
    assertHolds(table, before);

    load(
            "page10.json",
            "{\"Items\":[],\"NextToken\":null}",
            "page9.json --yes --table-handling TRUNCATE_EXISTING")
        .exits(0);
    assertHolds(table, items("{'id':'a'}"));
  }

  @Test
  void aRecordWithoutItsKeyListsTheNamesThatItHas() {
    assertThat(load("a.jsonl", "{\"ID\":\"a\",\"n\":1}", "").exits(2).err())
        .contains("\"id\" is missing", "\"ID\", \"n\"");
    assertThat(load("a.json", "{\"parts\":[{\"id\":\"a\"},{\"id\":\"b\"}]}", "").exits(2).err())
        .contains("the list in \"parts\"");
  }

  /** Compares a file with items, which give it their types as a table's would. */
  private Result diff(String name, String text, String... items) {
    write("items.jsonl", String.join("\n", items).replace('\'', '"'));
    return run("diff %s --with items.jsonl --partition-key id:S".formatted(write(name, text)));
  }

  @Test
  void theStreamRecordsOfSeveralFilesMustBeOfOneTable() {
    String record =
        "{'tableName':'%s','eventName':'INSERT','dynamodb':{'NewImage':{'id':{'S':'a'}}}}"
            .replace('\'', '"');
    write("users.json", record.formatted("Users"));
    assertThat(load("orders.json", record.formatted("Orders"), "users.json").exits(2).err())
        .contains("orders.json", "\"Orders\"", "users.json", "\"Users\"");
    assertThat(exists(table)).isFalse();
  }

  @Test
  void aCellThatItsItemsTypeCannotHoldIsInvalidWhateverTheSampleShows() throws IOException {
    // The sample has two types of each attribute, and so settles neither.

    for (String row : List.of("a,n/a", "a,$12", "b,maybe")) {
      assertThat(
              diff("a.csv", "id,price\n" + row, "{'id':'a','price':1}", "{'id':'b','price':true}")
                  .exits(2)
                  .err())
          .contains("a.csv line 2", "--column price:S");
    }
    fill(table, items("{'id':'a','price':1,'code':'1'}", "{'id':'b','price':true,'code':2}"));

    Result partly =
        load("a.csv", "id,price,code\na,n/a,7\nb,,3", "--operation UPDATE --max-rejects 1 --json")
            .exits(3);
    assertThat(Files.readString(workFiles(partly.text("rejects")).get(0)))
        .contains("\"code\":{\"S\":\"7\"}");
  }

  @Test
  void aNumberThatItsItemKeepsAsTextIsToldOf() {
    fill(
        table, items("{'id':'a','price':'n/a'}", "{'id':'b','price':2}", "{'id':'c','price':'3'}"));
    String mended = "id,price\na,12.5\nb,2\nc,3\n";
    assertThat(load("a.csv", mended, "--operation UPDATE").exits(0).out())
        .contains("1 cell", "--column price:N");
    assertThat(itemsOf(table)).contains(item("{'id':'a','price':'12.5'}"));
  }

  @Test
  void aStoredNumberInAColumnOfTextIsReadWithTheColumnsDecimalSeparator() {
    String[] items = {"{'id':'a','v':'x'}", "{'id':'b','v':1.234}"};
    diff("a.csv", "id,v\na,x\nb,1.234\n", items).exits(0);
    assertThat(diff("a.csv", "id;v\na;x\nb;1.234\n", items).exits(2).err())
        .contains("decimal_separator");
  }

  @Test
  void binaryThatSqlHasSpelledAsTextMayBeBase64ButNeverAGuess() {
    String item = "{'id':{'S':'a'},'b':{'B':'YWJjZA=='}}";
    String row = "{\"id\":\"a\",\"b\":\"%s\",\"_exact\":null}";
    fill(table, List.of(typed(item)));
    load("a.json", row.formatted("YWJjZA=="), "--operation PUT").exits(0);
    assertThat(load("a.json", row.formatted("wxyz"), "--operation PUT").exits(2).err())
        .contains("--column b:B");
    assertHolds(table, List.of(typed(item)));
  }

  @Test
  void eitherSideOfADiffMayBeAWorkbook() {
    new Workbooks()
        .sheet("S", List.of(List.of("id", "v"), List.of("a", 1.5), List.of("b", 2)))
        .write(folder.resolve("a.xlsx"));
    assertThat(
            run("diff a.xlsx --partition-key id:S --with " + write("a.csv", "id,v\na,1.5\nb,3"))
                .out())
        .contains("v: 3 -> 2")
        .doesNotContain("1.5");
    write("a.jsonl", "{\"id\":\"a\",\"v\":1.5}\n{\"id\":\"b\",\"v\":2}");
    run("diff a.xlsx --with a.jsonl --partition-key id:S").exits(0);
    run("diff a.jsonl --with a.xlsx --partition-key id:S").exits(0);
  }

  @Test
  void theCellsOfEitherSideOfADiffTakeTheTypesOfTheOtherSidesItems() {
    write("a.jsonl", "{\"id\":\"a\",\"v\":\"1\"}\n{\"id\":\"b\",\"v\":2}\n{\"id\":\"c\"}");
    write("a.csv", "id,v\na,1\nb,2\nc,\n");
    run("diff a.csv --with a.jsonl --partition-key id:S").exits(0);
    run("diff a.jsonl --with a.csv --partition-key id:S").exits(0);
    write("a.csv", "id,v\na,1\nb,3\nd,\n");
    Result changed = run("diff a.jsonl --with a.csv --partition-key id:S --json");
    assertThat(Stream.of("different", "only_in_source", "only_in_table").map(changed::text))
        .containsOnly("1");
  }
}
