package dev.dynaferry.job.export;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dynaferry.base.Json;
import dev.dynaferry.base.Lists;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.engine.Tuning;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.format.Manifest;
import dev.dynaferry.item.Change;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.Operation;
import dev.dynaferry.item.RandomItems;
import dev.dynaferry.job.JobsOnFakes;
import dev.dynaferry.job.load.LoadSpec;
import dev.dynaferry.report.ChangeCounts;
import dev.dynaferry.report.Report;
import dev.dynaferry.report.RunStatus;
import dev.dynaferry.source.file.Inputs;
import dev.dynaferry.store.FileInfo;
import dev.dynaferry.table.TableDefinition;
import dev.dynaferry.table.TableSettings;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PartsTest extends JobsOnFakes {
  private static final String KEY = "partition_key: 'id:N'";
  private static final List<String> KINDS = List.of("ORDER", "USER", "Line item");

  private static List<Item> shop(int count) {
    return items(
        count,
        id ->
            "{'id':%d,'kind':'%s','code':%s,'note':'%s'}"
                .formatted(
                    id, KINDS.get(id % 3), id % 3 == 0 ? id : "'0" + id + "'", "x".repeat(200)));
  }

  private Map<String, String> valuesByName() {
    return latest().parts().stream()
        .collect(Collectors.toMap(Manifest.Part::name, Manifest.Part::value));
  }

  private List<Item> part(String part) {
    return records("data/runs/" + latest().run() + "/data/" + part).stream()
        .map(Change::item)
        .toList();
  }

  private void remove(int id) {
    table.writeBatch(List.of(), List.of(item("{'id':" + id + "}")));
  }

  private static String errorOf(RunReport report) {
    assertThat(report.status()).isEqualTo(RunStatus.FAILED);
    return report.toJson().path("error").asText();
  }

  @ParameterizedTest
  @CsvSource({"parquet,false", "parquet,true", "dynamodb-json,false", "jsonl,true", "csv,false"})
  void oneScanGivesEachKindItsOwnFilesAndColumnsAndTheyLoadBackAsOneTable(
      String format, boolean changes) {
    List<Item> items = Lists.join(shop(1500), items("{'id':-1}"));
    create(KEY, items);

    RunReport report =
        succeeded(export("split_by: kind, format: " + format + ", changes: " + changes));

    assertThat(report.counts().read()).isEqualTo(1501);
    assertThat(report.get(Report.PARTS))
        .contains(Map.of("_other", 1L, "line_item", 500L, "order", 500L, "user", 500L));
    assertThat(latest().formatVersion()).isEqualTo(2);
    assertThat(latest().parts())
        .extracting(part -> part.schema().at("/columns/1/type/kind").asText())
        .containsExactly("", "string", "int64", "string");
    assertThat(latest().parts().get(2).files()).hasSizeGreaterThan(1);
    assertThat(store.list("data/runs/" + latest().run() + "/data/"))
        .extracting(FileInfo::path)
        .containsExactlyInAnyOrderElementsOf(
            latest().files().stream().map(file -> "data/" + file.path()).toList());
    TargetConfig copy = target("batch_size: 25").withTable(name + "-copy");
    succeeded(run(LoadSpec.ofFiles(copy, Inputs.discover(List.of(store.locate("data")), stores))));
    assertThat(stored(copy.table())).isEqualTo(Set.copyOf(items));
  }

  @Test
  void smallPartsAreNotCutIntoAFileForEachWorker() {
    create(KEY, items(400, id -> "{'id':%d,'kind':'k%d'}".formatted(id, id % 10)));

    succeeded(export("split_by: kind"));

    assertThat(latest().files()).hasSizeBetween(10, 10 + tuning.concurrency() - 1);
  }

  @Test
  void moreStagedFilesThanOneTaskListsAreAllRead() {
    List<Item> items = shop(600);
    create(KEY, items);
    tuning = new Tuning(5, Duration.ZERO, 512, 8 << 10, 3, 4, true);

    succeeded(export("split_by: kind"));

    assertThat(snapshot()).containsExactlyInAnyOrderElementsOf(items);
  }

  @Test
  void anyItemsComeBackTheSameFromTheirParts() {
    List<Item> items = new RandomItems(5).next(200);
    create(new TableDefinition(RandomItems.KEY, List.of(), null), TableSettings.NONE, items);

    succeeded(export("split_by: 'substring(to_string(sk), 1, 1)'"));

    assertThat(latest().parts()).hasSizeGreaterThan(3);
    assertThat(snapshot()).containsExactlyInAnyOrderElementsOf(items);
  }

  @Test
  void aSnapshotWithoutPartsKeepsVersionOne() {
    create(KEY, shop(3));
    succeeded(export("split_by: kind"));
    succeeded(export("format: parquet"));

    assertThat(latest().formatVersion()).isEqualTo(1);
    assertThat(latest().formerTables()).containsExactly("line_item", "order", "user");
  }

  @Test
  void anItemWhoseKindChangesIsInOnePartAndIsOneChange() {
    create(KEY, shop(3));
    succeeded(export("split_by: kind, changes: true, keep_snapshots: 1"));
    Item moved = item("{'id':1,'kind':'ORDER'}");
    put(List.of(moved));

    RunReport report = succeeded(export("split_by: kind, changes: true, keep_snapshots: 1"));

    assertThat(report.get(Report.CHANGES)).contains(new ChangeCounts(0, 1, 0));
    assertThat(changes()).containsExactly(Change.of(Operation.PUT, moved));
    assertThat(part("order")).hasSize(2).contains(moved);
    assertThat(latest().formerTables()).containsExactly("", "user");
    assertThat(store.folders("data/runs")).containsExactly(report.run());
  }

  @Test
  void uniqueKeysHoldAcrossParts() {
    create(
        KEY,
        items(
            "{'id':1,'mail':'a','at':1,'kind':'lead'}",
            "{'id':2,'mail':'a','at':2,'kind':'user'}"));

    RunReport report = succeeded(export("split_by: kind, unique_keys: [mail], latest_by: at"));

    assertThat(report.get(Report.PARTS)).contains(Map.of("user", 1L));
    assertThat(report.counts().duplicates()).isEqualTo(1);
  }

  @Test
  void namesAreSafeAndNeverSharedNotEvenAfterTheirValueIsGone() {
    // The last two have one hash code.
    List<String> values =
        List.of(
            "order",
            "ORDER",
            "Order",
            "../../x",
            "_other",
            "注文",
            "metadata",
            "nul",
            "a".repeat(255),
            "a".repeat(254),
            "Aa",
            "BB");
    create(
        KEY,
        Lists.join(
            items(values.size(), id -> "{'id':%d,'kind':'%s'}".formatted(id, values.get(id))),
            items("{'id':-1,'kind':null}", "{'id':-2,'kind':''}")));
    succeeded(export("split_by: kind"));
    Map<String, String> first = valuesByName();

    assertThat(first)
        .hasSize(values.size() + 1)
        .containsEntry("order", "order")
        .containsEntry("_other", "")
        .containsEntry("other", "_other")
        .containsEntry("x", "../../x")
        .doesNotContainKeys("metadata", "nul");
    assertThat(first.keySet()).allMatch(each -> each.matches("[a-z0-9_]{1,57}"));
    assertThat(latest().parts())
        .allMatch(part -> part.itemCount() == (part.value().isEmpty() ? 2 : 1));

    remove(0);
    succeeded(export("split_by: kind"));
    put(items("{'id':50,'kind':'oRder'}"));
    succeeded(export("split_by: kind"));
    assertThat(valuesByName()).doesNotContainKey("order");

    put(items("{'id':0,'kind':'order'}"));
    succeeded(export("split_by: kind"));
    assertThat(valuesByName()).containsAllEntriesOf(first);
  }

  @Test
  void aMaskedValueIsNeverAName() {
    create(KEY, items("{'id':1,'tenant':'acme','owner':'ann@corp.test'}"));

    for (String settings :
        List.of(
            "split_by: tenant, set: ['tenant = hash(tenant)']",
            "split_by: tenant, remove: [tenant]",
            "split_by: 'tenant || owner', scrub: [email, acme]")) {
      RunReport report = succeeded(export(settings));
      assertThat(Json.text(latest().parts()) + report.get(Report.PARTS))
          .doesNotContain("acme", "corp");
    }
    assertThatThrownBy(() -> dataset("split_by: 'hash(tenant)'"))
        .hasMessageContaining("cannot use a mask");
  }

  @Test
  void aHundredPartsArePublishedAndOneMoreStopsTheRun() {
    create(KEY, items(100, id -> "{'id':%d,'kind':'k%d'}".formatted(id, id)));
    String published = succeeded(export("split_by: kind")).run();
    put(items("{'id':100}"));

    assertThat(errorOf(export("split_by: kind"))).contains("more than 100 values");
    assertThat(latest().run()).isEqualTo(published);
    assertThat(latest().parts()).hasSize(100);
  }

  @Test
  void partsThatAreTooWideTogetherStopTheRun() {
    String wide =
        IntStream.range(0, 900).mapToObj(i -> "'a" + i + "':1").collect(Collectors.joining(","));
    create(KEY, items(23, id -> "{'id':%d,'kind':'k%d',%s}".formatted(id, id, wide)));

    assertThat(errorOf(export("split_by: kind"))).contains("more than 20,000 columns");
  }

  @Test
  void aKindThatIsNoTextIsAnErrorOfItsItemWhichIsNotTakenForRemoved() {
    create(KEY, shop(3));
    succeeded(export("split_by: kind, changes: true"));
    put(items("{'id':1,'kind':7}"));

    assertThat(errorOf(export("split_by: kind")))
        .contains("{\"id\":{\"N\":\"1\"}}", "must give text");
    RunReport report = export("split_by: kind, changes: true, max_rejects: 1");

    assertThat(report.counts().rejected()).isEqualTo(1);
    assertThat(report.counts().read()).isEqualTo(3);
    assertThat(report.get(Report.CHANGES)).contains(new ChangeCounts(0, 0, 0));
  }

  @Test
  void aMisspeltNameIsWarnedOfAndAnEmptyTableHasNoParts() {
    create(KEY, List.of());
    assertThat(warnings(succeeded(export("split_by: knid")))).isEmpty();
    assertThat(latest().parts()).isEmpty();
    assertThat(snapshot()).isEmpty();

    put(shop(1));
    assertThat(warnings(succeeded(export("split_by: knid")))).contains("gives no item a value");
  }

  @Test
  void onePartDoesNotPassForTheWholeTable() {
    create(KEY, shop(6));
    succeeded(export("split_by: kind"));
    String folder = store.locate("data/runs/" + latest().run());

    assertThat(Inputs.discover(List.of(folder + "/data/order"), stores).files())
        .isNotEmpty()
        .noneMatch(file -> file.expected().origin().provenance().isWhole());

    store.delete(List.of("data/runs/" + latest().run() + "/manifest.json"));
    assertThatThrownBy(() -> Inputs.discover(List.of(folder), stores))
        .hasMessageContaining("may be unfinished");
  }
}
