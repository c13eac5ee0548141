package dev.dynaferry.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Json;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.fake.FakeCatalog;
import dev.dynaferry.fake.Proxies;
import dev.dynaferry.format.Manifest;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.RandomItems;
import dev.dynaferry.job.JobsOnFakes;
import dev.dynaferry.job.SameReach;
import dev.dynaferry.job.export.ExportSpec;
import dev.dynaferry.job.prune.PrunePlan;
import dev.dynaferry.job.prune.PruneSurvey;
import dev.dynaferry.job.prune.Reach;
import dev.dynaferry.report.Report;
import dev.dynaferry.report.RunStatus;
import dev.dynaferry.sink.iceberg.IcebergLibrary;
import dev.dynaferry.sink.iceberg.IcebergTable;
import dev.dynaferry.source.past.PointInTime;
import dev.dynaferry.store.FileStore;
import dev.dynaferry.table.TableDefinition;
import dev.dynaferry.table.TableSettings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.CloseableIterable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Exports with Iceberg tables, as the library reads those. Other readers are tried in the sandbox.
 */
class IcebergExportTest extends JobsOnFakes {
  private static final String KEY = "partition_key: 'id:N'";
  private static final String SPLIT = "iceberg: true, split_by: kind";

  private final FakeCatalog glue = new FakeCatalog();

  /** How many more changes of the tables' files succeed; negative for all. */
  private int changesLeft = -1;

  private boolean failsAfterEffect;

  @BeforeEach
  void useTheLibrary() {
    catalog = glue;
    iceberg = (files, path, itsHost) -> new ApacheIceberg().open(failing(files), path, itsHost);
  }

  private FileStore failing(FileStore files) {
    return (FileStore)
        Proxy.newProxyInstance(
            FileStore.class.getClassLoader(),
            new Class<?>[] {FileStore.class},
            (proxy, method, arguments) -> {
              if (Set.of("create", "put", "delete").contains(method.getName())
                  && changesLeft-- == 0) {
                if (failsAfterEffect) {
                  method.invoke(files, arguments);
                }
                throw Failure.failed("Cannot write: the test says so");
              }
              return method.invoke(files, arguments);
            });
  }

  private static List<Item> shop(int count) {
    return items(
        count, id -> "{'id':%d,'kind':'%s'}".formatted(id, id % 2 == 0 ? "order" : "user"));
  }

  /** As the catalog has it, which the folder's own hint must agree with. */
  private Table icebergTable(String part) {
    MetadataFolder files =
        new MetadataFolder(store, "data/iceberg" + (part.isEmpty() ? "" : "/" + part));
    String location = glue.table(part).orElseThrow().metadata();
    assertThat(location)
        .isEqualTo(
            files.locate(
                "v" + new String(files.read("version-hint.text"), UTF_8) + ".metadata.json"));
    return new BaseTable(new StaticTableOperations(location, new DraftFiles(files)), part);
  }

  private List<Long> history(String part) {
    return icebergTable(part).history().stream()
        .map(entry -> entry.snapshotId() - Draft.FIRST_ID)
        .toList();
  }

  /** Every commit must be found by its snapshot's time, and list exactly that one's files. */
  private void assertInStep(String part) {
    Table committed = icebergTable(part);
    for (Snapshot commit : committed.snapshots()) {
      Manifest manifest =
          Manifest.find(
                  store, "data/runs/" + commit.summary().get("dynaferry.run") + "/manifest.json")
              .orElseThrow();
      assertThat(commit.snapshotId()).isEqualTo(Draft.FIRST_ID + manifest.sequence());
      try (CloseableIterable<FileScanTask> tasks =
          committed.newScan().asOfTime(manifest.time().toEpochMilli()).planFiles()) {
        assertThat(tasks)
            .extracting(task -> task.file().location() + " " + task.file().recordCount())
            .containsExactlyInAnyOrderElementsOf(
                manifest.tables().stream()
                    .filter(each -> each.name().equals(part))
                    .flatMap(each -> each.files().stream())
                    .filter(file -> file.items() > 0)
                    .map(
                        file ->
                            "file://" + store.locate("data/" + file.path()) + " " + file.items())
                    .toList());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private PrunePlan prune() {
    Reach reach = new SameReach(tables, stores, iceberg, glue);
    return PruneSurvey.plan(List.of(store), any -> true, host.now(), reach, stores, host)
        .carryOut(host);
  }

  @Test
  void eachSnapshotIsOneCommitEvenOfAnEmptyTable() {
    create(KEY, List.of());
    succeeded(export("iceberg: true"));
    put(shop(2000));

    RunReport report = succeeded(export("iceberg: true, changes: true"));

    assertThat(report.get(Report.ICEBERG)).contains(store.locate("data/iceberg"));
    assertThat(latest().files()).hasSizeGreaterThan(1);
    assertThat(history("")).containsExactly(1L, 2L);
    assertInStep("");
  }

  @Test
  void turningItOnTakesInTheSnapshotsThatHaveIds() {
    create(KEY, shop(2));
    succeeded(export("format: csv"));
    for (int i = 0; i < 18; i++) {
      succeeded(export("split_by: kind"));
    }
    assertThat(glue.table("order").orElseThrow().metadata()).isNull();
    tuning = tuning.withStepTime(Duration.ZERO);

    succeeded(export(SPLIT));

    assertThat(history("order")).isEqualTo(LongStream.rangeClosed(2, 20).boxed().toList());
    assertInStep("order");
    assertThat(store.list("data/iceberg/order/metadata/v")).hasSize(3);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aFailureAtAnyChangeLeavesNoDeletedFileListedAndTheNextRunCommitsOnce(boolean afterEffect) {
    create(KEY, shop(2));
    failsAfterEffect = afterEffect;
    String settings = SPLIT + ", keep_snapshots: 3";
    succeeded(export(settings));
    succeeded(export(settings));
    int failures = 0;
    for (; ; failures++) {
      changesLeft = failures;
      RunReport tried = export(settings);
      changesLeft = -1;
      assertThat(latest().run()).isEqualTo(tried.run());
      if (tried.status() == RunStatus.SUCCEEDED) {
        break;
      }
      assertThat(store.folders("data/runs")).hasSizeGreaterThanOrEqualTo(3);

      succeeded(export(settings));

      long last = latest().sequence();
      for (String part : List.of("order", "user")) {
        assertThat(history(part)).containsExactly(last - 2, last - 1, last);
        assertInStep(part);
      }
    }
    assertThat(failures).isGreaterThan(12);
    assertThat(store.list("data/iceberg/order/metadata/v"))
        .hasSize(MetadataFolder.VERSIONS_KEPT + 1);
    assertThat(store.list("data/iceberg/order/metadata/2"))
        .allMatch(file -> store.folders("data/runs").stream().anyMatch(file.path()::contains));
  }

  @Test
  void aManifestThatNeverBecameTheLatestIsNotCommitted() {
    create(KEY, shop(2));
    succeeded(export("iceberg: true"));
    byte[] first = store.read("data/latest.json").orElseThrow().bytes();
    String lost = succeeded(export("format: parquet")).run();
    store.put("data/latest.json", first);

    succeeded(export("iceberg: true"));

    assertThat(icebergTable("").snapshots())
        .hasSize(2)
        .noneMatch(commit -> commit.summary().containsValue(lost));
  }

  @Test
  void aTableThatASnapshotLacksIsEmptiedAndCanComeBack() {
    create(KEY, shop(2));
    succeeded(export("iceberg: true"));
    succeeded(export(SPLIT));
    put(List.of(item("{'id':1,'kind':'order'}")));
    succeeded(export(SPLIT));
    succeeded(export(SPLIT));
    put(shop(2));
    succeeded(export(SPLIT));

    assertThat(history("")).containsExactly(1L, 2L, 3L, 4L, 5L);
    assertThat(history("user")).containsExactly(2L, 3L, 4L, 5L);
    List.of("", "user", "order").forEach(this::assertInStep);
    assertThat(icebergTable("user").schemas().values())
        .extracting(schema -> schema.findField("id").fieldId())
        .hasSize(2)
        .doesNotHaveDuplicates();
  }

  @Test
  void anEmptiedTableHasACommitForEachKeptSnapshot() {
    create(KEY, shop(2));
    succeeded(export(SPLIT));
    put(items("{'id':1,'kind':'order'}"));
    for (int i = 0; i < 3; i++) {
      succeeded(export(SPLIT + ", keep_snapshots: 2"));
    }

    assertThat(history("user")).containsExactly(3L, 4L);
    assertInStep("user");
  }

  @Test
  void deletedSnapshotsAreExpiredAlsoOnceItIsTurnedOff() {
    create(KEY, shop(2));
    succeeded(export("iceberg: true"));

    succeeded(export("keep_snapshots: 1"));

    assertThat(glue.table("").orElseThrow().metadata()).isNull();
    assertThat(
            new String(
                store.read("data/iceberg/metadata/v2.metadata.json").orElseThrow().bytes(), UTF_8))
        .contains("\"snapshots\":[]");

    succeeded(export("iceberg: true"));
    assertThat(history("")).containsExactly(2L, 3L);
    assertInStep("");
  }

  @Test
  void aPruneExpiresBeforeItDeletesAndSparesWhatTheTablesStillShow() {
    create(KEY, shop(2));
    succeeded(export(SPLIT));
    String second = succeeded(export(SPLIT)).run();
    changesLeft = 0;
    String uncommitted = export(SPLIT).run();

    changesLeft = 0;
    assertThatThrownBy(this::prune).hasMessageContaining("the test says so");
    assertThat(store.folders("data/runs")).hasSize(3);

    prune();
    assertThat(store.folders("data/runs")).containsExactly(second, uncommitted);
    assertThat(history("user")).containsExactly(2L);

    succeeded(export(SPLIT));
    prune();
    assertThat(history("user")).containsExactly(4L);
    assertInStep("user");
  }

  @Test
  void withoutLatestJsonNoSequenceOrIdIsUsedAgain() {
    create(KEY, shop(2));
    succeeded(export("iceberg: true"));
    store.delete(List.of("data/latest.json"));

    succeeded(export("iceberg: true"));

    assertThat(history("")).containsExactly(1L, 2L);
    assertThat(icebergTable("").schema().findField("id").fieldId()).isEqualTo(4);
  }

  @Test
  void afterLatestJsonGoesBackNoSequenceOrIdIsUsedAgain() {
    create(KEY, shop(2));
    succeeded(export("iceberg: true"));
    byte[] first = store.read("data/latest.json").orElseThrow().bytes();
    put(items("{'id':0,'lost':1}"));
    succeeded(export("iceberg: true"));
    int used = icebergTable("").schema().findField("lost").fieldId();
    store.put("data/latest.json", first);
    put(items("{'id':0,'fresh':'a'}"));

    succeeded(export("iceberg: true"));

    assertThat(history("")).containsExactly(1L, 2L, 3L);
    assertInStep("");
    assertThat(icebergTable("").schema().findField("fresh").fieldId()).isGreaterThan(used);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void norAfterItGoesBackFromASnapshotThatOnlySomeTablesHave(boolean toNothing) {
    create(KEY, shop(2));
    if (!toNothing) {
      succeeded(export(SPLIT));
    }
    Optional<byte[]> before = store.read("data/latest.json").map(file -> file.bytes());
    put(items("{'id':0,'kind':'order','lost':1}"));
    IcebergLibrary working = iceberg;
    iceberg =
        (files, path, itsHost) -> {
          if (path.endsWith("/user")) {
            throw Failure.failed("Cannot commit: the test says so");
          }
          return working.open(files, path, itsHost);
        };
    assertThat(export(SPLIT).error()).contains("the test says so");
    Manifest lost = latest();
    iceberg = working;
    store.delete(List.of("data/latest.json"));
    before.ifPresent(bytes -> store.put("data/latest.json", bytes));
    put(items("{'id':0,'kind':'order','fresh':'a'}"));

    String run = succeeded(export(SPLIT)).run();

    for (String part : List.of("order", "user")) {
      assertThat(icebergTable(part).currentSnapshot().summary()).containsValue(run);
      assertInStep(part);
    }
    assertThat(history("order")).endsWith(lost.sequence(), lost.sequence() + 1);
    assertThat(icebergTable("order").schema().findField("fresh").fieldId())
        .isGreaterThan(lost.lastFieldId());
  }

  @Test
  void aMarkThatHasNoReservedSequenceHasUsedItsOwn() {
    create(KEY, shop(2));
    succeeded(export("iceberg: true"));
    String path = "data/iceberg/_committed.json";
    ObjectNode mark = store.readJson(path, ObjectNode.class).orElseThrow();
    store.put(
        path,
        Json.bytes(mark.retain("format_version", "run", "sequence", "last_field_id", "time")));
    store.delete(List.of("data/latest.json"));

    succeeded(export("iceberg: true"));

    assertThat(history("")).containsExactly(1L, 2L);
  }

  @Test
  void onceItIsTurnedOffATableThatTheSnapshotLacksIsAnEmptyPlainOne() {
    create(KEY, shop(2));
    succeeded(export("iceberg: true"));

    succeeded(export("split_by: kind"));

    assertThat(glue.table("").orElseThrow().metadata()).isNull();
    assertThat(glue.table("").orElseThrow().location()).endsWith("/none/");
  }

  @Test
  void turningItOnShowsTheHistoryOfAPartThatIsGone() {
    create(KEY, shop(2));
    succeeded(export("split_by: kind"));
    put(items("{'id':1,'kind':'order'}"));
    succeeded(export("split_by: kind"));

    succeeded(export(SPLIT));

    assertThat(glue.table("user").orElseThrow().metadata()).isNotNull();
    assertThat(history("user")).startsWith(1L, 2L);
    assertInStep("user");
  }

  @Test
  void turningItOnStepsOverAnotherFormatAndEndsAtADeletedSnapshot() {
    create(KEY, shop(2));
    succeeded(export("format: parquet"));
    String deleted = succeeded(export("format: parquet")).run();
    succeeded(export("format: parquet"));
    succeeded(export("format: csv"));
    store.deleteFolder("data/runs/" + deleted + "/");

    succeeded(export("iceberg: true"));

    assertThat(history("")).containsExactly(3L, 5L);
    assertInStep("");
  }

  @ParameterizedTest
  @CsvSource({"2, 1, 5", "50, 1, 2", "10, 400, 3"})
  void theMoreTablesAndColumnsTheFewerSnapshotsAreCommittedAtOnce(
      int parts, int columns, int atOnce) {
    String wide =
        IntStream.range(0, columns)
            .mapToObj(i -> "'c" + i + "':1")
            .collect(Collectors.joining(","));
    create(KEY, items(parts, id -> "{'id':%d,'kind':'k%d',%s}".formatted(id, id, wide)));
    for (int i = 0; i < 4; i++) {
      succeeded(export("split_by: kind"));
    }
    List<Integer> batches = new ArrayList<>();
    iceberg =
        (files, path, itsHost) ->
            Proxies.around(
                IcebergTable.class,
                new ApacheIceberg().open(files, path, itsHost),
                "commit"::equals,
                (method, arguments, proceed) -> {
                  batches.add(((List<?>) arguments[0]).size());
                  return null;
                });

    succeeded(export(SPLIT));

    assertThat(batches).startsWith(atOnce).allMatch(size -> size <= atOnce);
    assertThat(batches.stream().mapToInt(size -> size).sum()).isEqualTo(5 * parts);
  }

  @Test
  void aSnapshotOfAPastTimeIsCommittedAtThatTimeUnlessALaterOneIsThere() {
    create(KEY, shop(2));
    calls.unwatched(name).turnRecoveryOn(stores);
    host.sleep(Duration.ofMinutes(10));
    Instant past = host.now().minusSeconds(300).truncatedTo(ChronoUnit.SECONDS);

    exportAt(past);
    exportAt(past.plusSeconds(60));
    exportAt(past.plusSeconds(30));

    assertThat(icebergTable("").history())
        .extracting(entry -> entry.timestampMillis())
        .containsExactly(
            past.toEpochMilli(),
            past.plusSeconds(60).toEpochMilli(),
            latest().time().toEpochMilli());
  }

  private void exportAt(Instant time) {
    succeeded(
        export(
            new ExportSpec(
                    dataset("iceberg: true"), name, store.locate(""), null, null, false, false)
                .asOf(PointInTime.of(time, "s3://exports/work", host.now())),
            null));
  }

  @Test
  void aFolderThatHasMovedIsRefusedAndItsTablesCanBeMadeAgain() throws IOException {
    create(KEY, shop(2));
    succeeded(export("iceberg: true"));
    store = stores.open(Files.move(folder.resolve("root"), folder.resolve("new place")).toString());

    assertThat(export("iceberg: true").error())
        .contains("moved or copied", "Delete the dataset's folder");
    store.deleteFolder("data/iceberg/");
    succeeded(export("iceberg: true"));

    assertThat(history("")).containsExactly(1L, 2L, 3L);
    assertInStep("");
  }

  @Test
  void anyItemsAndNamesGiveASchemaThatIcebergTakes() {
    create(new TableDefinition(RandomItems.KEY, List.of(), null), TableSettings.NONE, List.of());
    for (int seed = 0; seed < 4; seed++) {
      List<Item> some = new RandomItems(seed).next(30);
      put(
          List.of(
              some.get(0)
                  .only(RandomItems.KEY.names())
                  .with(item("{'dot':{'b':1},'dot.b':2,'x.y':3}"))));
      put(some.subList(1, some.size()));
      succeeded(export("iceberg: true"));
    }

    assertInStep("");
    assertThat(icebergTable("").schema().columns())
        .extracting(column -> column.name().replaceAll("\\d", ""))
        .contains("dot", "dot_b_", "x.y");
  }
}
