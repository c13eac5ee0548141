package dev.dynaferry.job.export;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dynaferry.config.Config;
import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.config.deploy.Access;
import dev.dynaferry.engine.LocalQueue;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.PlainJson;
import dev.dynaferry.job.JobsOnFakes;
import dev.dynaferry.sink.replica.SendTarget;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Exports of an index, and of some keys. */
class IndexExportTest extends JobsOnFakes {
  /** Every other item is in the indexes. */
  private final List<Item> orders =
      items(
          200,
          i ->
              "{'id':'c%s','n':%s,'note':'x'%s}"
                  .formatted(i % 5, i, i % 2 == 0 ? ",'day':" + i % 20 : ""));

  @BeforeEach
  void createTable() {
    create(
        "partition_key: 'id:S', sort_key: 'n:N', indexes: [{name: whole, partition_key: 'day:N', sort_key: 'n:N'},"
            + " {name: keys, partition_key: 'day:N', projection: KEYS_ONLY},"
            + " {name: local, type: LOCAL, sort_key: 'day:N', projection: KEYS_ONLY}]",
        orders);
  }

  private RunReport loadBack(String settings) {
    return load(settings, store.locate("data/latest.json"));
  }

  @Test
  void aLookupReadsOnlyItsItemsOverStepsAndTasks() {
    tuning = tuning.withStepTime(Duration.ZERO);

    RunReport report =
        succeeded(
            export("index: whole, batch_size: 2, where: 'day IN (2, 4) AND (n < 50 OR n > 150)'"));

    assertThat(snapshot())
        .extracting(item -> PlainJson.display(item.get("n")))
        .containsExactlyInAnyOrder("2", "22", "42", "162", "182", "4", "24", "44", "164", "184");
    assertThat(report.counts().read()).isEqualTo(10);
    assertThat(calls.served(call -> call.is(name, "scan"))).isEmpty();
    assertThat(
            succeeded(export("rename: {n: number}, where: \"id = 'c2' AND number = 7\""))
                .counts()
                .read())
        .isEqualTo(1);
  }

  @Test
  void anItemThatMovesWithinTheIndexIsStillOneRow() {
    int[] queries = {0};
    calls.before(
        call -> call.is(name, "query") && ++queries[0] == 3,
        () ->
            calls
                .unwatched(name)
                .writeBatch(items("{'id':'c0','n':0,'note':'x','day':99}"), List.of()));

    RunReport report = succeeded(export("index: local, batch_size: 5, where: \"id = 'c0'\""));

    assertThat(report.counts().read()).isEqualTo(21);
    assertThat(snapshot()).hasSize(20);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "index: hole|did you mean whole?",
        "index: whole, scan_kwargs: {ConsistentRead: true}|a global index has no consistent reads",
        "index: keys, where: note IS MISSING|reads \"note\", and the index holds only",
        "index: local, set: [copy = note]|Select: ALL_ATTRIBUTES"
      })
  void refusesWhatAnIndexCannotAnswerBeforeReadingIt(String settings, String reason) {
    RunReport report = export(settings);

    assertThat(report.exitCode()).isEqualTo(2);
    assertThat(report.error()).contains(reason);
    assertThat(calls.served(call -> call.is(name, "scan", "query"))).isEmpty();
  }

  @Test
  void aLocalIndexCanFetchTheOtherAttributes() {
    RunReport report =
        succeeded(
            export(
                "index: local, scan_kwargs: {Select: ALL_ATTRIBUTES, ConsistentRead: true}, where: \"note = 'x'\""));

    assertThat(snapshot()).hasSize(100).isSubsetOf(orders);
    assertThat(warnings(report)).isEmpty();
  }

  @Test
  void warnsOfAKeyOfAnotherTypeThoughItReadsNothing() {
    assertThat(warnings(succeeded(export("index: whole, where: \"day = '2'\""))))
        .contains("key \"day\", which has type N");
  }

  @Test
  void aSnapshotOfAnIndexNeverReplacesItsTable() {
    succeeded(export("index: whole"));
    assertThat(loadBack("table_handling: TRUNCATE_EXISTING").error())
        .contains("from the index whole", "--accept partial-snapshot");
    succeeded(loadBack("operation: PUT"));

    assertThat(warnings(succeeded(export("index: keys")))).contains("The index keys holds only");
    assertThat(loadBack("batch_size: 25").error())
        .contains("only some attributes", "--accept partial-snapshot");
    succeeded(loadBack("operation: UPSERT"));

    assertThat(stored()).isEqualTo(Set.copyOf(orders));
  }

  @Test
  void changesNeverTakeWhatAnIndexLacksForRemoved() {
    succeeded(export("changes: true"));
    assertThat(export("changes: true, index: whole").error())
        .contains("the changes would remove them");
    assertThat(latest().itemCount()).isEqualTo(200);

    succeeded(export("changes: true, index: whole, accept: [partial-snapshot]"));
    succeeded(export("changes: true, index: whole"));
    assertThat(latest().changes().removed()).isZero();
  }

  @ParameterizedTest
  @CsvSource({"operation: fme_db_operation", "table_handling: TRUNCATE_EXISTING"})
  void anIndexIsSentToATargetOnlyIfThatIsAccepted(String keys) {
    TargetConfig target =
        Config.parse("targets: [{name: sink, table: Copy, " + keys + "}]", "test").targets().get(0);
    DatasetConfig dataset =
        DatasetConfig.of(Map.of("name", "data", "table", name, "index", "keys", "send_to", "sink"));

    RunReport report =
        export(
            new ExportSpec(dataset, name, store.locate(""), null, target, false, false),
            new SendTarget(store, new LocalQueue(), "", false));

    assertThat(report.error())
        .contains(
            "and some attributes, so the target sink could lose them", "--accept partial-snapshot");
  }

  @Test
  void theSettingIsNotGivenTwiceOrFollowed() {
    assertThatThrownBy(() -> dataset("index: whole, scan_kwargs: {IndexName: keys}"))
        .hasMessageContaining("keep one");
    assertThatThrownBy(() -> dataset("index: whole, follow: true"))
        .hasMessageContaining("with an index");
    assertThat(Access.resources(dataset("index: whole")))
        .contains("table/" + name + "/index/whole");
  }

  @Test
  void aLookupMayRemoveWhatOnlyTheIndexsOtherPartitionsHave() {
    calls.unwatched(name).writeBatch(items("{'id':'c9','n':1,'day':99}"), List.of());

    succeeded(export("index: whole, where: day = 99, remove: [note]"));

    assertThat(snapshot()).hasSize(1);
  }
}
