package dev.dynaferry.job.export;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dynaferry.base.Failure;
import dev.dynaferry.config.Stop;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.engine.Tuning;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.fake.MaskKeys;
import dev.dynaferry.format.DataFile;
import dev.dynaferry.format.Manifest;
import dev.dynaferry.item.Change;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.KeyAttribute;
import dev.dynaferry.item.KeySchema;
import dev.dynaferry.item.Operation;
import dev.dynaferry.item.PlainJson;
import dev.dynaferry.item.RandomItems;
import dev.dynaferry.item.Type;
import dev.dynaferry.job.JobsOnFakes;
import dev.dynaferry.job.load.LoadSpec;
import dev.dynaferry.sink.queue.DirectQueue;
import dev.dynaferry.sink.queue.QueueWriter;
import dev.dynaferry.sink.replica.SendTarget;
import dev.dynaferry.source.file.Inputs;
import dev.dynaferry.source.table.SourceTables;
import dev.dynaferry.table.Capacity;
import dev.dynaferry.table.Connection;
import dev.dynaferry.table.Index;
import dev.dynaferry.table.TableDefinition;
import dev.dynaferry.table.TableSettings;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ExportingTest extends JobsOnFakes {
  private static final String KEY = "partition_key: 'id:N'";

  /** What DuckDB answers over all Parquet files of the latest snapshot, as text. */
  private List<String> query(String sql) throws SQLException {
    String glob = store.locate("data/runs/" + latest().run() + "/data") + "/*.parquet";
    try (var duck = DriverManager.getConnection("jdbc:duckdb:");
        var statement = duck.createStatement();
        ResultSet rows =
            statement.executeQuery(sql.replace("SNAPSHOT", "read_parquet('" + glob + "')"))) {
      List<String> answers = new ArrayList<>();
      while (rows.next()) {
        answers.add(rows.getString(1));
      }
      return answers;
    }
  }

  @ParameterizedTest
  @CsvSource({"parquet,1", "parquet,2", "dynamodb-json,3"})
  void exportThenLoadGivesTheVerySameItems(String format, long seed) {
    List<Item> items = new ArrayList<>(new RandomItems(seed).next(300));
    String awkward =
        "{'deep':{'L':[{'M':{'b':{'B':'gP8A'}}}]},'ss':{'SS':['a']},'ns':{'NS':['0.1']},'bs':{'BS':['gP8A']}}";
    items.set(
        0, items.get(0).only(RandomItems.KEY.names()).with(Item.parse(awkward.replace('\'', '"'))));
    create(new TableDefinition(RandomItems.KEY, List.of(), null), TableSettings.NONE, items);
    succeeded(export("format: " + format + ", changes: " + (seed == 2)));
    TargetConfig copy = target("batch_size: 25").withTable(name + "-copy");

    succeeded(run(LoadSpec.ofFiles(copy, Inputs.discover(List.of(store.locate("data")), stores))));

    assertThat(stored(copy.table())).isEqualTo(Set.copyOf(items));
  }

  @ParameterizedTest
  @ValueSource(strings = {"jsonl", "csv"})
  void textFormatsHoldExactDigits(String format) {
    create(KEY, List.of(item("{'id':1,'a':18446744073709551615,'b':5E+100,'c':0.1,'d':1.7E12}")));

    succeeded(export("format: " + format));

    assertThat(
            new String(
                store.read("data/" + latest().files().get(0).path()).orElseThrow().bytes(), UTF_8))
        .contains("18446744073709551615", "5" + "0".repeat(100), "0.1", "1700000000000");
  }

  @Test
  void keysThatDoublesWouldConfuseAreTwoRows() throws SQLException {
    create(KEY, List.of(item("{'id':9007199254740992}"), item("{'id':9007199254740993}")));

    succeeded(export("unique_keys: [id], changes: true"));

    assertThat(query("select id from SNAPSHOT order by id"))
        .containsExactly("9007199254740992", "9007199254740993");
  }

  @Test
  void everyItemShapesTheOneSchemaOfAllFiles() throws SQLException {
    create(
        KEY,
        items(
            5000,
            i ->
                "{'id':"
                    + i
                    + (i == 4321
                        ? ",'rare':'here','flag':'yes','d':{'b':[{'c':2}]}"
                        : ",'flag':true,'d':{'a':1},'m':{'x':null}")
                    + "}"));

    succeeded(export("infer_schema_sample_size: 10"));

    assertThat(latest().files()).hasSizeGreaterThan(1);
    assertThat(query("select rare || flag || d.b[1].c from SNAPSHOT where rare is not null"))
        .containsExactly("hereyes2");
    assertThat(query("select count(*) from SNAPSHOT where flag = 'true' and d.a = 1"))
        .containsExactly("4999");
    assertThat(Set.copyOf(snapshot())).isEqualTo(stored());
    assertThat(store.list("data/runs/" + latest().run() + "/data/"))
        .extracting(file -> file.path().substring("data/".length()))
        .containsExactlyElementsOf(latest().files().stream().map(DataFile::path).toList());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anEmptyTableHasItsKeyColumns(boolean changes) throws SQLException {
    create(KEY + ", sort_key: 'at:S'", List.of());

    succeeded(export("changes: " + changes));

    assertThat(latest().itemCount()).isZero();
    assertThat(query("select column_name from (describe select * from SNAPSHOT)"))
        .startsWith("id", "at");
  }

  @Test
  void aTableThatReportsNoBytesIsScannedInParallel() {
    create(KEY, items(100, i -> "{'id':" + i + "}"));
    assertThat(table.describe().orElseThrow().sizeBytes()).isZero();

    succeeded(export("format: dynamodb-json"));

    assertThat(calls.served(call -> call.is(name, "scan"))).hasSize(4);
    assertThat(snapshot()).hasSize(100);
  }

  @Test
  void anIndexIsNoPartOfTheKey() {
    create(
        KEY + ", indexes: [{name: by-owner, type: GLOBAL, partition_key: 'owner:S'}]",
        items(3, i -> "{'id':" + i + ",'owner':'ann'}"));

    succeeded(export("changes: true"));

    assertThat(latest().table().key().names()).containsExactly("id");
    assertThat(snapshot()).hasSize(3);
  }

  @Test
  void aFailedRunLeavesThePreviousSnapshotTheLatest() {
    create(KEY, items(10, i -> "{'id':" + i + "}"));
    String good = succeeded(export("changes: true")).run();
    calls.fail(Failure.Kind.UNAVAILABLE, call -> call.is(name, "scan"));

    assertThat(export("changes: true").exitCode()).isEqualTo(1);

    assertThat(latest().run()).isEqualTo(good);
  }

  @Test
  void changesAreWhatWasAddedChangedAndRemoved() {
    create(
        KEY,
        List.of(
            item("{'id':1}"),
            item("{'id':2}"),
            item("{'id':3}"),
            Item.parse("{\"id\":{\"N\":\"5\"},\"s\":{\"SS\":[\"a\",\"b\"]}}")));
    succeeded(export("changes: true"));
    table.writeBatch(
        List.of(
            item("{'id':3,'v':1}"),
            item("{'id':4}"),
            Item.parse("{\"id\":{\"N\":\"5\"},\"s\":{\"SS\":[\"b\",\"a\"]}}")),
        List.of(item("{'id':2}")));

    succeeded(export("changes: true"));

    Manifest.Changes changes = latest().changes();
    assertThat(List.of(changes.added(), changes.changed(), changes.removed()))
        .containsExactly(1L, 1L, 1L);
    assertThat(changes())
        .containsExactlyInAnyOrder(
            Change.of(Operation.DELETE, item("{'id':2}")),
            Change.of(Operation.PUT, item("{'id':3,'v':1}")),
            Change.of(Operation.PUT, item("{'id':4}")));
    assertThat(Set.copyOf(snapshot())).isEqualTo(stored());
  }

  @Test
  void theLatestOfRowsThatShareUniqueKeysIsKept() {
    create(
        KEY,
        List.of(
            item("{'id':1,'mail':'a','at':10}"),
            item("{'id':2,'mail':'a','at':9}"),
            item("{'id':3,'mail':'b'}"),
            item("{'id':20,'mail':'b'}"),
            item("{'id':5}"),
            item("{'id':6}")));

    RunReport report = succeeded(export("unique_keys: [mail], latest_by: at"));

    assertThat(snapshot())
        .extracting(item -> PlainJson.text(item.get("id")))
        .containsExactlyInAnyOrder("1", "20", "5", "6");
    assertThat(
            List.of(
                report.counts().read(), report.counts().written(), report.counts().duplicates()))
        .containsExactly(6L, 4L, 2L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"id:N", "mail:S"})
  void aReplicaFollowsRowsThatMoveBetweenKeys(String replicaKey) {
    create(KEY, items(40, i -> "{'id':" + i + ",'mail':'m" + i + "'}"));
    TargetConfig replica =
        target("operation: fme_db_operation, partition_key: '" + replicaKey + "'")
            .withTable(name + "-replica");
    ExportSpec spec =
        new ExportSpec(
            dataset("unique_keys: [mail]"), name, store.locate(""), null, replica, false, false);
    SendTarget recipient =
        new SendTarget(
            store,
            new DirectQueue(
                new QueueWriter(replica, 1, tables, store, host, MaskKeys.FIXED),
                store,
                "sending.json",
                host),
            LoadSpec.HERE,
            true);
    succeeded(export(spec, recipient));
    put(
        items(
            20,
            i ->
                i < 10
                    ? "{'id':" + i + ",'mail':'new" + i + "'}"
                    : "{'id':" + (100 + i) + ",'mail':'m" + i + "'}"));

    succeeded(export(spec, recipient));

    assertThat(stored(replica.table())).hasSize(40).isEqualTo(Set.copyOf(snapshot()));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "unique_keys: [emial]|unique_keys",
        "scan_kwargs: {IndexName: absent}|the table has no index",
        "changes: true, scan_kwargs: {ProjectionExpression: mail}|ProjectionExpression"
      })
  void anUnusableSettingIsNamed(String settings, String named) {
    create(KEY, List.of(item("{'id':1,'mail':'a'}")));

    RunReport report = export(settings);

    assertThat(report.exitCode()).isEqualTo(2);
    assertThat(report.error()).contains(named);
    assertThat(store.stat("data/latest.json")).isEmpty();
  }

  @Test
  void aPartialSnapshotIsStoppedOnlyWhereItWouldFollowAWholeOne() {
    create(KEY, items("{'id':1}"));
    Function<String, List<Stop>> stops =
        settings ->
            new ExportSpec(dataset(settings), name, store.locate(""), null, null, false, false)
                .stops(tables, stores);
    assertThat(stops.apply("where: 'id > 1'")).isEmpty();
    succeeded(export(""));

    assertThat(stops.apply("")).isEmpty();
    assertThat(stops.apply("where: 'id > 1'"))
        .extracting(Stop::explanation)
        .singleElement()
        .asString()
        .contains("a snapshot of a whole table");
  }

  @Test
  void onlyTheNewestSnapshotsAreKept() {
    create(KEY, List.of(item("{'id':1}")));

    List<String> runs =
        IntStream.range(0, 4)
            .mapToObj(i -> succeeded(export("keep_snapshots: 2, changes: true")).run())
            .toList();

    assertThat(store.folders("data/runs")).containsExactlyElementsOf(runs.subList(2, 4));
    assertThat(latest().sequence()).isEqualTo(4);
  }

  @Test
  void aSlowStoreHoldsTheScanBack() {
    create(KEY, items(3000, i -> "{'id':" + i + "}"));
    // A staged file holds less than two pages of these items.
    tuning = new Tuning(1, Duration.ofSeconds(20), 3 << 10, 64 << 10, 32, 4, true);
    AtomicInteger pages = new AtomicInteger();
    AtomicInteger mostPagesAhead = new AtomicInteger();
    AtomicInteger files = new AtomicInteger();
    calls.before(
        call -> call.is(name, "scan"),
        () -> {
          int stored = store.list("_staging/data/files/").size();
          pages.set(files.getAndSet(stored) == stored ? pages.get() + 1 : 0);
          mostPagesAhead.accumulateAndGet(pages.get(), Math::max);
        });

    succeeded(export("batch_size: 50, format: dynamodb-json"));

    assertThat(mostPagesAhead.get()).as("pages read while nothing was stored").isBetween(1, 2);
    assertThat(snapshot()).hasSize(3000);
  }

  @Test
  void globsFindTheirTables() {
    create(KEY, List.of());

    assertThat(
            SourceTables.matching(
                List.of("*" + name.substring(3, 9) + "*" + name.substring(12, 16) + "?", "named"),
                Connection.OWN,
                tables))
        .containsExactly(name, "named");
    assertThatThrownBy(() -> SourceTables.matching(List.of(name + "?"), Connection.OWN, tables))
        .hasMessageContaining("matches");
  }

  @Test
  void aScanOfAGlobalIndexKeepsToThatIndexsCapacity() {
    KeyAttribute id = new KeyAttribute("id", Type.N);
    Index slow =
        new Index(
            "slow",
            Index.Scope.GLOBAL,
            List.of(id),
            List.of(),
            Index.Projection.ALL,
            List.of(),
            new Capacity(2, 2));
    create(
        new TableDefinition(new KeySchema(id, null), List.of(slow), new Capacity(10_000, 10_000)),
        TableSettings.NONE,
        items(40, i -> "{'id':" + i + ",'text':'" + "x".repeat(8000) + "'}"));

    RunReport report = succeeded(export("scan_kwargs: {IndexName: slow}"));

    // Half of the index's two units is one a second, on the rig's clock, which skips its waits.
    assertThat(report.counts().readUnits()).isGreaterThan(30);
    assertThat(Duration.between(report.created(), report.finished()))
        .isGreaterThan(Duration.ofSeconds(30));
  }
}
