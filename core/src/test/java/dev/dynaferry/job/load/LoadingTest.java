package dev.dynaferry.job.load;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.base.Amount;
import dev.dynaferry.base.Failure;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.engine.Tuning;
import dev.dynaferry.engine.run.Counts;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.Type;
import dev.dynaferry.job.JobsOnFakes;
import dev.dynaferry.job.SourceTable;
import dev.dynaferry.job.load.input.EmptyTheTable;
import dev.dynaferry.job.load.input.TableInput;
import dev.dynaferry.report.Report;
import dev.dynaferry.table.Connection;
import dev.dynaferry.table.Index;
import dev.dynaferry.table.TableDefinition;
import dev.dynaferry.table.TableSettings;
import dev.dynaferry.table.TableState;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LoadingTest extends JobsOnFakes {
  private static final String KEY = "partition_key: 'id:N'";
  private static final String INDEX =
      "indexes: [{name: by-owner, type: GLOBAL, partition_key: 'owner:S'}]";

  private void assertRefused(RunReport report, String... words) {
    assertThat(report.exitCode()).as(report.toJson().toString()).isEqualTo(2);
    assertThat(report.error()).contains(words);
    assertThat(calls.itemsWritten(name)).isZero();
    assertThat(calls.served(call -> call.is(name, "drop", "create", "addIndex"))).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'id':99,'n':123456789012345678901234567890123456789}",
        "{'id':{'N':'99'},'s':{'SS':[]}}",
        "{'id':99,'owner':5}",
        "{'id':'99'}"
      })
  void oneBadRecordStopsALoadBeforeItWrites(String bad) {
    String input =
        file(
            "in.jsonl",
            IntStream.range(0, 25)
                .mapToObj(i -> i == 7 ? bad : "{'id':" + i + "}")
                .toArray(String[]::new));

    assertRefused(load(KEY + ", " + INDEX, input), "in.jsonl line 8");
  }

  @Test
  void toleratedRejectsCanBeMendedAndLoadedAgain() throws IOException {
    RunReport report =
        load(KEY + ", max_rejects: 1", file("in.jsonl", "{'id':1}", "{'id':'two','v':2}"));
    assertThat(report.exitCode()).isEqualTo(3);

    Path rejects = Path.of(store.locate(store.list("sink/rejects/").get(0).path()));
    Files.writeString(
        rejects, Files.readString(rejects).replace("{\"S\":\"two\"}", "{\"N\":\"2\"}"));
    succeeded(load("operation: INSERT", report.get(Report.REJECTS).orElseThrow()));

    assertThat(stored()).containsExactlyInAnyOrder(item("{'id':1}"), item("{'id':2,'v':2}"));
  }

  @Test
  void nothingIsOverwrittenByDefault() {
    create(KEY, List.of(item("{'id':1,'v':'old'}")));

    assertRefused(load(KEY, file("in.jsonl", "{'id':1,'v':'new'}")), "UPSERT", "TRUNCATE_EXISTING");
  }

  @Test
  void aCutOffFileChangesNothing() {
    create(KEY, List.of(item("{'id':1}")));

    assertRefused(
        load("table_handling: TRUNCATE_EXISTING", file("in.json", "[{'id':2},", "{'id':3},")),
        "in.json");
  }

  @ParameterizedTest
  @ValueSource(strings = {"USE_EXISTING", "TRUNCATE_EXISTING"})
  void someHandlingsNeedTheirTable(String handling) {
    assertRefused(
        load(KEY + ", table_handling: " + handling, file("in.jsonl", "{'id':1}")),
        "Cannot find table");
  }

  @Test
  void aDifferentKeyIsRefused() {
    create("partition_key: 'id:S'", List.of());

    assertRefused(load(KEY, file("in.jsonl", "{'id':1}")), "id:S", "id:N");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "TRUNCATE_EXISTING|[]|no records", "DROP_AND_CREATE|[]|no records",
        "TRUNCATE_EXISTING|{'id':1,'fme_db_operation':'DELETE'}|DELETE needs",
            "DROP_AND_CREATE|{'id':1,'fme_db_operation':'UPDATE'}|UPDATE needs"
      })
  void replacingRefusesInputThatMakesNoSense(String handling, String input, String cause) {
    create(KEY, List.of(item("{'id':1}")));

    assertRefused(load("table_handling: " + handling, file("in.json", input)), cause);
  }

  @Test
  void anImpossibleIndexLeavesTheOldTable() {
    create(KEY, List.of(item("{'id':1}")));

    assertRefused(
        load(
            "table_handling: DROP_AND_CREATE, indexes: [{name: local, type: LOCAL, sort_key: 'x:S'}]",
            file("in.jsonl", "{'id':2}")),
        "local");
  }

  @Test
  void droppingCarriesOverWhatTheTargetDoesNotName() {
    TableSettings settings =
        new TableSettings(
            "expires",
            7,
            Map.of("team", "shop"),
            null,
            "STANDARD_INFREQUENT_ACCESS",
            null,
            null,
            null);
    create(target(KEY + ", " + INDEX).definition(null), settings, List.of(item("{'id':1}")));
    TableState before = table.describe().orElseThrow();

    RunReport report =
        succeeded(
            load("table_handling: DROP_AND_CREATE", file("in.jsonl", "{'id':2,'owner':'ann'}")));

    TableState after = table.describe().orElseThrow();
    assertThat(after.id()).isNotEqualTo(before.id());
    assertThat(after.definition()).isEqualTo(before.definition());
    assertThat(after.definition().capacity()).isNull();
    assertThat(table.settings()).isEqualTo(settings);
    assertThat(stored()).containsExactly(item("{'id':2,'owner':'ann'}"));
    succeeded(restore(report, false));
    assertThat(stored()).containsExactly(item("{'id':1}"));
  }

  @Test
  void aLaterLoadRebuildsATableThatADropCouldNotCreateAgain() {
    TableSettings settings =
        new TableSettings("expires", 7, Map.of("team", "shop"), null, null, null, null, null);
    create(target(KEY + ", " + INDEX).definition(null), settings, items("{'id':1}"));
    TableDefinition before = table.describe().orElseThrow().definition();
    String input = file("in.jsonl", "{'id':2}");
    calls.fail(1, Failure.Kind.DENIED, call -> call.is(name, "create"));
    assertThat(load("table_handling: DROP_AND_CREATE", input).exitCode()).isEqualTo(1);
    assertThat(table.describe()).isEmpty();

    succeeded(load("table_handling: DROP_AND_CREATE", input));
    assertThat(table.describe().orElseThrow().definition()).isEqualTo(before);
    assertThat(table.settings()).isEqualTo(settings);
  }

  @Test
  void restoringADropBringsBackTheOldKey() {
    create(KEY + ", " + INDEX, List.of(item("{'id':1}")));
    TableDefinition before = table.describe().orElseThrow().definition();

    RunReport report =
        succeeded(
            load(
                "table_handling: DROP_AND_CREATE, partition_key: 'sku:S', indexes: []",
                file("in.jsonl", "{'sku':'a'}")));
    succeeded(restore(report, false));

    assertThat(table.describe().orElseThrow().definition()).isEqualTo(before);
    assertThat(stored()).containsExactly(item("{'id':1}"));
  }

  @Test
  void truncatingKeepsEverySetting() {
    TableSettings settings =
        new TableSettings("expires", null, Map.of("team", "shop"), null, null, null, null, null);
    create(
        target(KEY + ", sort_key: 'at:S'").definition(null),
        settings,
        items(60, i -> "{'id':" + i / 3 + ",'at':'" + i + "'}"));
    String id = table.describe().orElseThrow().id();

    RunReport report =
        succeeded(
            run(LoadSpec.of(target("table_handling: TRUNCATE_EXISTING"), new EmptyTheTable())));

    assertThat(report.counts().deleted()).isEqualTo(60);
    assertThat(stored()).isEmpty();
    assertThat(table.describe().orElseThrow().id()).isEqualTo(id);
    assertThat(table.settings()).isEqualTo(settings);
  }

  @Test
  void truncatingTenThousandItemsWritesOnlyTheHundredThatDiffer() throws IOException {
    tuning = new Tuning(2, Duration.ofSeconds(20), 256 << 10, 1 << 20, 3, 4, true);
    List<Item> old = items(10_000, i -> "{'id':" + i + ",'v':'old'}");
    create(KEY, old);
    List<Item> wanted =
        items(
            10_000,
            i -> "{'id':" + (i < 25 ? -1 - i : i) + ",'v':'" + (i >= 9950 ? "new" : "old") + "'}");
    LoadSpec spec = spec("table_handling: TRUNCATE_EXISTING", file(wanted));

    Counts preview = succeeded(run(spec.with(LoadIntent.DryRun.PLAIN))).counts();
    assertThat(calls.itemsWritten(name)).isZero();
    RunReport report = succeeded(run(spec));

    assertThat(calls.itemsWritten(name)).isEqualTo(100);
    for (Counts counts : List.of(preview, report.counts())) {
      assertThat(List.of(counts.read(), counts.written(), counts.deleted(), counts.unchanged()))
          .containsExactly(10_000L, 75L, 25L, 9925L);
    }
    assertThat(stored()).isEqualTo(Set.copyOf(wanted));
    succeeded(restore(report, false));
    assertThat(stored()).isEqualTo(Set.copyOf(old));
  }

  @Test
  void aTruncatedTableGetsItsNewItemsBeforeItLosesTheOld() throws IOException {
    create(KEY, items(30, i -> "{'id':" + i + "}"));
    AtomicInteger fewest = new AtomicInteger(Integer.MAX_VALUE);
    calls.before(
        call -> call.writesItemsOf(name),
        () -> fewest.accumulateAndGet(stored().size(), Math::min));

    succeeded(
        load(
            "table_handling: TRUNCATE_EXISTING, batch_size: 5",
            file(items(30, i -> "{'id':" + (100 + i) + "}"))));

    assertThat(fewest).hasValue(30);
  }

  @Test
  void restoringOnlyWhatIsMissingKeepsNewerWrites() {
    create(KEY, List.of(item("{'id':1,'v':'old'}"), item("{'id':2,'v':'old'}")));
    RunReport report =
        succeeded(
            load(
                "table_handling: TRUNCATE_EXISTING",
                file("in.jsonl", "{'id':1,'v':'new'}", "{'id':3}")));

    assertThat(restore(report, true).exitCode()).isZero();

    assertThat(stored())
        .containsExactlyInAnyOrder(
            item("{'id':1,'v':'new'}"), item("{'id':2,'v':'old'}"), item("{'id':3}"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "table_handling: TRUNCATE_EXISTING|{'id':0}",
        "operation: DELETE|[{'id':0},{'id':1},{'id':2},{'id':99}]"
      })
  void anUnattendedLoadMayNotRemoveMostOfATable(String settings, String input) {
    create(KEY, items(4, i -> "{'id':" + i + "}"));

    assertRefused(
        run(
            spec(settings, file("in.json", input))
                .with(LoadIntent.Write.unasked(List.of(Amount.HALF)))),
        "3 of its 4",
        "max_deletes");
  }

  @Test
  void setsAreEqualInAnyOrder() {
    create(KEY, List.of(Item.parse("{\"id\":{\"N\":\"1\"},\"s\":{\"SS\":[\"a\",\"b\"]}}")));
    LoadSpec spec =
        spec(
            "table_handling: TRUNCATE_EXISTING",
            file("in.jsonl", "{'id':{'N':'1.0'},'s':{'SS':['b','a']}}"));

    assertThat(run(spec.with(LoadIntent.Diff.PLAIN)).exitCode()).isZero();
    assertThat(succeeded(run(spec)).counts().unchanged()).isEqualTo(1);
    assertThat(calls.itemsWritten(name)).isZero();
  }

  @Test
  void aDiffLooksBothWaysAndNamesAttributes() {
    create(KEY, List.of(item("{'id':1,'a':1,'b':2}"), item("{'id':2}")));

    RunReport report =
        run(
            spec(KEY, file("in.jsonl", "{'id':1,'a':1,'b':'2'}", "{'id':3}"))
                .with(LoadIntent.Diff.PLAIN));

    JsonNode json = report.toJson();
    assertThat(report.exitCode()).isEqualTo(3);
    assertThat(
            Stream.of("only_in_source", "only_in_table", "different")
                .map(key -> json.get(key).asInt()))
        .containsExactly(1, 1, 1);
    assertThat(json.get("samples").findValuesAsText("path")).containsExactly("b");
    assertThat(calls.itemsWritten(name)).isZero();
  }

  @Test
  void matchColumnsFindExactlyOneItem() {
    create(
        KEY,
        List.of(
            item("{'id':1,'mail':'a'}"),
            item("{'id':2,'mail':'b'}"),
            item("{'id':3,'mail':'twice'}"),
            item("{'id':4,'mail':'twice'}")));
    String changes =
        file(
            "in.csv",
            "fme_db_operation,mail,v",
            "UPDATE,a,1",
            "DELETE,b,",
            "UPDATE,twice,1",
            "UPDATE,nobody,1",
            "DELETE,nobody,",
            "UPDATE,a,2");

    Counts counts =
        succeeded(load("operation: fme_db_operation, match_columns: [mail]", changes)).counts();

    assertThat(stored())
        .containsExactlyInAnyOrder(
            item("{'id':1,'mail':'a','v':2}"),
            item("{'id':3,'mail':'twice'}"),
            item("{'id':4,'mail':'twice'}"));
    assertThat(
            List.of(
                counts.written(),
                counts.deleted(),
                counts.unchanged(),
                counts.rejected(),
                counts.duplicates()))
        .containsExactly(1L, 1L, 1L, 2L, 1L);
    assertThat(rejects())
        .extracting(reject -> reject.get("position").asText())
        .containsExactlyInAnyOrder("in.csv line 4", "in.csv line 5");
  }

  @Test
  void aLoadAddsAGlobalIndexThatTheTableLacks() {
    create(KEY, List.of());

    succeeded(load(INDEX, file("in.jsonl", "{'id':1,'owner':'ann'}")));

    assertThat(table.describe().orElseThrow().definition().indexes())
        .extracting(Index::name)
        .containsExactly("by-owner");
  }

  @Test
  void aCsvIsReadAsMeant() {
    RunReport report =
        succeeded(
            load(
                KEY,
                file(
                    "in.csv",
                    "\uFEFFid,zip,note,ok",
                    "7,00501,'a, b",
                    "c',True",
                    "8,12345,,FALSE")));

    assertThat(stored())
        .containsExactlyInAnyOrder(
            item("{'id':7,'zip':'00501','note':'a, b\\nc','ok':true}"),
            item("{'id':8,'zip':'12345','ok':false}"));
    assertThat(report.get(Report.COLUMN_TYPES).orElseThrow().get("zip")).isEqualTo(Type.S);
  }

  @Test
  void aCsvFollowsTheTypesOfTheItemsThatAreThere() {
    create(KEY, List.of(item("{'id':1,'zip':'00501'}")));

    RunReport report =
        succeeded(load("operation: UPSERT", file("in.csv", "ID,Zip,size", "2,12345,3")));

    assertThat(stored()).contains(item("{'id':2,'zip':'12345','size':3}"));
    assertThat(report.get(Report.NEW_ATTRIBUTES).orElseThrow()).containsExactly("size");
  }

  @Test
  void aHeaderInAnotherCaseFindsAnAttributeOfMixedTypes() {
    create(KEY, List.of(item("{'id':1,'flag':true}"), item("{'id':2,'flag':'yes'}")));

    succeeded(load("operation: UPDATE", file("in.csv", "id,FLAG", "1,0")));

    assertThat(stored()).contains(item("{'id':1,'flag':false}"));
  }

  @Test
  void eachCellTakesTheTypeThatItsOwnItemHas() {
    create(KEY, items("{'id':1,'v':'007'}", "{'id':2,'v':7}"));
    succeeded(load("operation: UPDATE", file("in.csv", "id,v", "1,8", "2,8")));
    assertThat(stored())
        .containsExactlyInAnyOrder(item("{'id':1,'v':'8'}"), item("{'id':2,'v':8}"));
  }

  @Test
  void aCellThatDoesNotFitItsItemsTypeStopsTheLoad() {
    create(KEY, items("{'id':1,'v':'007'}", "{'id':2,'v':7}"));
    assertRefused(
        load("operation: UPDATE", file("in.csv", "id,v", "1,none", "2,none")),
        "in.csv line 3",
        "--missing none");
  }

  @Test
  void aRejectedNotANumberIsNeverLoadedAsText() throws SQLException {
    String parquet = folder.resolve("in.parquet").toString();
    try (var duck = DriverManager.getConnection("jdbc:duckdb:");
        var statement = duck.createStatement()) {
      statement.execute("copy (select 1 as id, 'NaN'::double as v) to '" + parquet + "'");
    }
    RunReport first = load(KEY + ", max_rejects: 1", parquet);

    assertThat(load(KEY, first.get(Report.REJECTS).orElseThrow()).error()).contains("UNSTORABLE");
    assertThat(table.describe()).isEmpty();
  }

  @Test
  void aLoadThatPausesAfterEveryRecordLosesNone() {
    tuning = tuning.withStepTime(Duration.ZERO);

    succeeded(
        load(
            KEY,
            file("a.csv", "id,v", "1,a", "2,a", "3,a"),
            file("b.json", "[{'id':2,'v':'b'},{'id':4,'v':'b'}]")));

    assertThat(stored())
        .containsExactlyInAnyOrderElementsOf(
            items(4, i -> "{'id':" + (i + 1) + ",'v':'" + (i % 2 == 0 ? "a" : "b") + "'}"));
  }

  @Test
  void aCopyTakesItsSourcesKeysAndIndexesButNotItsCapacity() {
    create(
        KEY + ", " + INDEX + ", read_capacity: 1000, write_capacity: 1000",
        items(200, i -> "{'id':" + i + ",'fme_db_operation':'DELETE'}"));
    TargetConfig copy = target("batch_size: 25").withTable(name + "-copy");

    succeeded(run(LoadSpec.of(copy, new TableInput(new SourceTable(Connection.OWN, name), null))));

    TableDefinition definition =
        tables.open(Connection.OWN, copy.table()).describe().orElseThrow().definition();
    assertThat(stored(copy.table())).hasSize(200).isEqualTo(stored());
    assertThat(definition.indexes()).hasSize(1);
    assertThat(definition.capacity()).isNull();
  }

  @Test
  void aLoadWhoseWritesNeverGetThroughFails() {
    create(KEY, List.of());
    calls.fail(Failure.Kind.THROTTLED, call -> call.writesItemsOf(name));
    RunReport report = load(KEY, file("in.jsonl", "{'id':1}"));

    assertThat(report.exitCode()).isEqualTo(1);
    assertThat(report.counts().written()).isZero();
  }

  @Test
  void aSuccessfulLoadLeavesNoStagedFiles() throws IOException {
    succeeded(load(KEY, file(items(2000, i -> "{'id':" + i + "}"))));

    assertThat(stored()).hasSize(2000);
    assertThat(store.list("_staging/sink/files/")).isEmpty();
  }
}
