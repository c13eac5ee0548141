package dev.dynaferry.job.load;

import static dev.dynaferry.source.file.workbook.Workbooks.row;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.Value;
import dev.dynaferry.job.JobsOnFakes;
import dev.dynaferry.job.export.ExportSpec;
import dev.dynaferry.report.Report;
import dev.dynaferry.source.file.Inputs;
import dev.dynaferry.source.file.workbook.Workbooks;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Files that have been through a spreadsheet, a dataframe or plain JSON, loaded over their items.
 */
class RoundTripTest extends JobsOnFakes {
  private static final String UPDATE = "operation: UPDATE";
  private static final String UPSERT = "operation: UPSERT";

  private void seed(String... json) {
    create("partition_key: 'id:S'", items(json));
  }

  private void assertHolds(String... json) {
    assertThat(stored()).containsExactlyInAnyOrderElementsOf(items(json));
  }

  private String csv(String... lines) {
    return file("a.csv", lines);
  }

  private void assertStops(String settings, String file, String... phrases) {
    Set<Item> before = stored();
    RunReport report = load(settings, file);
    assertThat(report.exitCode()).as("%s", report.toJson()).isEqualTo(2);
    assertThat(report.error()).contains(phrases);
    assertThat(stored()).isEqualTo(before);
  }

  @Test
  void pricesChangeWhileRoundedBarcodesStayUnlessTheyAreAccepted() {
    seed(
        "{'id':'a','barcode':4006381333931,'price':4}",
        "{'id':'b','barcode':'5901234123457','price':4}");
    String file = csv("id,barcode,price", "a,4.00638E+12,5", "b,5.90123E+12,6");

    assertThat(warnings(succeeded(load(UPDATE, file))))
        .contains("2 values of \"barcode\"", "--accept damage:barcode");
    assertHolds(
        "{'id':'a','barcode':4006381333931,'price':5}",
        "{'id':'b','barcode':'5901234123457','price':6}");

    succeeded(load(UPDATE + ", accept: ['damage:barcode']", file));
    assertHolds(
        "{'id':'a','barcode':4006380000000,'price':5}",
        "{'id':'b','barcode':'5.90123E+12','price':6}");
  }

  @Test
  void respeltDatesStay() {
    String[] items = {"{'id':'a','added':'2024-02-03'}", "{'id':'b','added':'2024-01-31'}"};
    seed(items);

    RunReport report = succeeded(load(UPDATE, csv("id,added", "a,2/3/2024", "b,1/31/2024")));

    assertThat(warnings(report)).contains("2 values of \"added\"");
    assertThat(report.counts().unchanged()).isEqualTo(2);
    assertHolds(items);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "operation: PUT",
        "table_handling: TRUNCATE_EXISTING",
        UPDATE + ", match_columns: [name]",
        UPDATE + ", columns: {zip: S}",
        UPDATE + ", indexes: [{name: by-zip, partition_key: 'zip:S'}]"
      })
  void theStoredValueStaysHoweverTheCellReachesIt(String settings) {
    seed("{'id':'a','name':'Ada','zip':'00501'}");

    succeeded(load(settings, csv("id,name,zip,n", "a,Ada,501,1")));

    assertHolds("{'id':'a','name':'Ada','zip':'00501','n':1}");
  }

  @Test
  void aRangeThatBecameADateStaysAndAChangedOneStopsTheLoad() {
    seed("{'id':'a','ages':'1-2'}", "{'id':'b','ages':'5-6'}");

    succeeded(load(UPDATE, csv("id,ages,n", "a,2-Jan,1", "b,05-Jun,2")));

    assertHolds("{'id':'a','ages':'1-2','n':1}", "{'id':'b','ages':'5-6','n':2}");
    assertStops(UPDATE, csv("id,ages", "a,4-Mar"), "4-Mar", "--accept damage:ages");
  }

  @ParameterizedTest
  @ValueSource(strings = {"UPDATE", "DELETE"})
  void aDamagedMatchColumnThatFindsNoItemIsRejectedAsSuch(String operation) {
    seed("{'id':'a','zip':'00501'}", "{'id':'b','zip':'10115'}");
    String settings = "match_columns: [zip], operation: " + operation;

    RunReport report = load(settings, csv("zip,n", "501,1", "10115,1"));

    assertThat(report.exitCode()).isEqualTo(3);
    assertThat(stored())
        .contains(item("{'id':'a','zip':'00501'}"))
        .doesNotContain(item("{'id':'b','zip':'10115'}"));
    assertThat(rejects())
        .singleElement()
        .asString()
        .contains("lacks the zeros", "--accept damage:zip");
    load(settings + ", accept: ['damage:zip']", csv("zip,n", "501,1"));
    assertThat(rejects())
        .filteredOn(reject -> reject.toString().contains("lacks the zeros"))
        .hasSize(1);
  }

  @Test
  void aTypeThatIsNamedAppliesToTheStoredValue() {
    seed("{'id':'a','barcode':4006381333931,'zip':'00501'}");

    RunReport report =
        succeeded(
            load(
                UPDATE + ", columns: {barcode: S, zip: N}",
                csv("id,barcode,zip", "a,4.00638E+12,501")));

    assertThat(warnings(report)).contains("barcode").doesNotContain("zip");
    assertHolds("{'id':'a','barcode':'4006381333931','zip':501}");
  }

  @Test
  void aWorkbooksNumbersAndDatesLeaveTheStoredTextsAlone() {
    String item =
        "{'id':'a','card':'1234567890123456789','zip':'00501','at':'2024-02-03T12:00:00.250Z'}";
    seed(item);
    Workbooks book = new Workbooks();
    book.sheet(
        "S",
        List.of(
            row("id", "card", "zip", "at"),
            row(
                "a",
                new BigDecimal("1.23456789012345E+18"),
                501,
                book.formatted("45325.5", "22"))));

    succeeded(load(UPDATE, book.write(folder.resolve("a.xlsx")).toString()));

    assertHolds(item);
  }

  @Test
  void aDamagedCellThatSetHasReadStopsTheLoad() {
    seed("{'id':'a','zip':'00501'}");

    assertStops(
        UPDATE + ", set: [\"area = 'ZIP#' || zip\"]",
        csv("id,zip", "a,501"),
        "set",
        "--accept damage:zip");
  }

  @Test
  void floatKeysStopALoadUntilTheyAreAccepted() {
    seed("{'id':'101','zip':'99999'}", "{'id':'102','zip':'88888'}");
    String file = csv("id,zip", "101.0,10115.0", "102.0,");

    assertStops(UPSERT, file, "a.csv line", ".0\"", "dataframe", "--accept damage:id");
    assertThat(warnings(run(spec(UPSERT, file).with(new LoadIntent.DryRun(List.of(), false)))))
        .contains("the real run will stop");

    succeeded(load(UPSERT + ", accept: ['damage:id']", file));
    assertThat(stored()).hasSize(4);
  }

  @ParameterizedTest
  @CsvSource({
    "operation: PUT,                    S, 00501,               2134",
    "operation: UPDATE,                 S, 4006381333931,       4.00638E+12",
    "operation: DELETE,                 N, 4006381333931,       4.00638E+12",
    "operation: INSERT,                 N, 1234567890123456789, 1234567890123450000",
    "operation: UPSERT,                 S, ORDER#101,           ORDER#101.0",
    "operation: UPSERT,                 S, 2024-02-03,          45325",
    "table_handling: TRUNCATE_EXISTING, S, 2024-02-03,          2/3/2024"
  })
  void aKeyThatTheSampleShowsToBeDamagedStopsALoad(
      String settings, String type, String key, String cell) {
    succeeded(load("partition_key: 'id:" + type + "'", csv("id", key)));

    assertStops(settings, csv("id", cell), cell, "--accept damage:id");
  }

  @ParameterizedTest
  @ValueSource(strings = {"a,2/4/2024", "a,45326", "a,2024-02-04 00:00:00", "new,2/4/2024"})
  void aChangedDateInAnotherSpellingStopsALoad(String row) {
    seed("{'id':'a','added':'2024-02-03'}");

    assertStops(UPSERT, csv("id,added", row), "a.csv line 2", "--accept damage:added");
    succeeded(load(UPSERT + ", accept: ['damage:added']", csv("id,added", row)));
  }

  @Test
  void aDateWhoseDayAndMonthWereSwappedIsNotTakenForRespelt() {
    seed("{'id':'a','added':'2024-02-03'}", "{'id':'b','added':'2024-01-31'}");

    assertStops(
        UPDATE, csv("id,added", "a,3/2/2024", "b,1/31/2024"), "day first", "--accept damage:added");
  }

  @Test
  void aDamagedCellWithNoValueToKeepIsAWarning() {
    seed("{'id':'a','zip':'00501'}");

    assertThat(warnings(succeeded(load(UPSERT, csv("id,zip", "b,2134")))))
        .contains("\"2134\"", "zeros");
    assertHolds("{'id':'a','zip':'00501'}", "{'id':'b','zip':'2134'}");
  }

  @Test
  void aDiffShowsWhatALoadWouldChange() {
    seed("{'id':'a','zip':'00501'}");

    RunReport report = run(spec("", csv("id,zip", "a,501")).with(LoadIntent.Diff.PLAIN));

    assertThat(report.get(Report.DIFFERENCES)).contains(0L);
    assertThat(warnings(report)).contains("--accept damage:zip");
  }

  @Test
  void plainJsonDoesNotTurnANumberIntoDigitsUnlessThatIsMeant() {
    seed("{'id':'a','price':1}", "{'id':'b','price':2}");
    String file = file("a.jsonl", "{'id':'a','price':'12.5'}");

    assertStops(UPDATE, file, "a.jsonl line 1", "--column price:N", "--accept type:price");
    succeeded(load(UPDATE + ", columns: {price: N}", file));
    assertHolds("{'id':'a','price':12.5}", "{'id':'b','price':2}");
    succeeded(load(UPDATE + ", accept: ['type:price']", file));
    assertHolds("{'id':'a','price':'12.5'}", "{'id':'b','price':2}");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'id':'a','v':{'sizes':['1']}}",
        "{'Item':{'id':'a','v':{'sizes':['1']}}}",
        "{'T':[{'PutRequest':{'Item':{'id':'a','v':{'sizes':['1']}}}}]}"
      })
  void digitsStopALoadAtAnyDepthAndInAnyWrapper(String record) {
    seed("{'id':'a','v':{'sizes':[1]}}");

    assertStops("operation: PUT", file("a.json", record), "--accept type:v");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          ``                    | {'id':{'S':'a'},'price':{'S':'1'}}
          columns: {price: S}   | {'id':'a','price':'1'}
          set: ["price = '1'"]  | {'id':'a','price':5}
          """)
  void aTypeThatIsNamedChangesWithoutAStop(String settings, String record) {
    seed("{'id':'a','price':1}");

    assertThat(warnings(succeeded(load(UPDATE + ", " + settings, file("a.jsonl", record)))))
        .doesNotContain("JSON");
    assertHolds("{'id':'a','price':'1'}");
  }

  @Test
  void plainJsonWarnsOfAnyOtherTypeThatItChanges() {
    succeeded(
        load(
            "partition_key: 'id:S', columns: {tags: SS}",
            file("a.jsonl", "{'id':'a','tags':['x'],'n':1,'was':null,'is':1}")));

    RunReport report =
        succeeded(
            load(UPDATE, file("a.jsonl", "{'id':'a','tags':['x'],'n':'none','was':1,'is':null}")));

    assertThat(report.get(Report.WARNINGS).orElseThrow())
        .satisfiesExactlyInAnyOrder(
            warning -> assertThat(warning).contains("from SS to L", "--column tags:SS"),
            warning -> assertThat(warning).contains("from N to S"));
  }

  @Test
  void editsAndNewRowsThatAreSpelledLikeTheStoredOnesPassWithoutAWord() {
    seed("{'id':'007','added':'2024-02-03','zip':'501','price':4.56}");

    RunReport report =
        succeeded(
            load(
                UPSERT,
                csv("id,added,zip,price", "007,2024-03-02,00501,4.6", "123,2024-12-31,K1A,1.0")));

    assertThat(warnings(report)).isEmpty();
    assertHolds(
        "{'id':'007','added':'2024-03-02','zip':'00501','price':4.6}",
        "{'id':'123','added':'2024-12-31','zip':'K1A','price':1}");
  }

  @Test
  void longKeysMayEndInZerosByChance() {
    seed("{'id':'1234567890123456789'}");

    succeeded(load(UPSERT, csv("id", "1234567890123450")));
    succeeded(load(UPSERT, csv("id", "1234567890123450000", "1234567890123456789")));

    assertThat(stored()).hasSize(3);
  }

  @Test
  void aSnapshotsCellsAreTakenAsTheyAre() {
    seed("{'id':'a','zip':'501'}");
    succeeded(export("format: csv"));
    put(items("{'id':'a','zip':'00501'}"));

    succeeded(load("operation: PUT", store.locate("data")));

    assertHolds("{'id':'a','zip':'501'}");
  }

  @Test
  void plainJsonWarnsOfADateThatItRespells() {
    seed("{'id':'a','added':'2024-02-03'}");

    assertThat(warnings(succeeded(load(UPDATE, file("a.jsonl", "{'id':'a','added':'2/3/2024'}")))))
        .contains("another spelling");
    assertHolds("{'id':'a','added':'2/3/2024'}");
  }

  @Test
  void storedTextThatLooksGuardedSurvivesItsOwnCell() throws IOException {
    Item item = Item.of(Map.of("id", new Value.Text("a"), "code", new Value.Text("'0012")));
    create("partition_key: 'id:S'", List.of(item));

    succeeded(
        load(UPDATE, Files.writeString(folder.resolve("a.csv"), "id,code\na,'0012").toString()));

    assertThat(stored()).containsExactly(item);
  }

  @ParameterizedTest
  @CsvSource({"1400000000000, 1E+12", "1440000000000, 1.4E+12", "1000400000000, 1E+12"})
  void aRoundNumberThatIsSavedWithAnExponentIsAnEdit(String stored, String cell) {
    seed("{'id':'a','n':" + stored + "}");

    succeeded(load(UPDATE, csv("id,n", "a," + cell)));

    assertHolds("{'id':'a','n':" + new BigDecimal(cell).toPlainString() + "}");
  }

  @Test
  void anOffsetThatIsAddedToATimeIsNotDropped() {
    seed("{'id':'a','at':'2024-03-01T09:00:00'}");

    assertStops(UPDATE, csv("id,at", "a,2024-03-01T09:00:00-05:00"), "--accept damage:at");
  }

  @Test
  void aCellThatIsMarkedAsTextIsNoRespeltNumber() throws IOException {
    seed("{'id':'a','v':'1.10','zip':'00501','code':'00777','ean':'4006381333931'}");
    Workbooks book = new Workbooks();
    book.sheet("S", List.of(row("id", "v", "ean"), row("a", "1.1", "4.00638E+12")));
    Path guarded = Files.writeString(folder.resolve("a.csv"), "id,zip,code\na,=\"501\",'777");

    succeeded(load(UPDATE, book.write(folder.resolve("a.xlsx")).toString()));
    succeeded(load(UPDATE, guarded.toString()));

    assertHolds("{'id':'a','v':'1.1','zip':'501','code':'777','ean':'4006381333931'}");
  }

  @Test
  void aSheetsCellIsStillTextInItsReject() {
    seed("{'id':'b'}");
    Workbooks book = new Workbooks();
    book.sheet("S", List.of(row("id", "v", "n"), row("a", "1.1", "x"), row("b", "1", 1)));
    RunReport first =
        load(
            UPDATE + ", columns: {n: N}, max_rejects: 1",
            book.write(folder.resolve("a.xlsx")).toString());
    put(items("{'id':'a','v':'1.10'}"));

    succeeded(load(UPDATE + ", missing: [x]", succeeded(first).get(Report.REJECTS).orElseThrow()));

    assertThat(stored()).contains(item("{'id':'a','v':'1.1'}"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anyTextSurvivesAnExportAsCsv(boolean asOneFile) {
    Random random = new Random(1);
    List<String> pieces = List.of("'", "'", "\t", "0012", "7", "=", "\"", "=\"", " ", "a");
    List<Item> items = new ArrayList<>();
    for (int i = 0; i < 600; i++) {
      String text =
          random
              .ints(1 + random.nextInt(4), 0, pieces.size())
              .mapToObj(pieces::get)
              .collect(Collectors.joining());
      items.add(
          Item.of(
              Map.of(
                  "id",
                  new Value.Text("k" + i),
                  "t",
                  new Value.Text(text),
                  "'2024",
                  new Value.Text("x"))));
    }
    create("partition_key: 'id:S'", items);
    String file = asOneFile ? "t.csv" : null;
    succeeded(
        export(
            new ExportSpec(
                dataset("format: csv"), name, store.locate(""), file, null, false, false),
            null));
    TargetConfig copy = target("partition_key: 'id:S', columns: {t: S}").withTable(name + "-copy");

    succeeded(
        run(
            LoadSpec.ofFiles(
                copy,
                Inputs.discover(List.of(store.locate(asOneFile ? "t.csv" : "data")), stores))));

    assertThat(stored(copy.table())).containsExactlyInAnyOrderElementsOf(items);
  }
}
