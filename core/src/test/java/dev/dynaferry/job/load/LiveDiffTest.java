package dev.dynaferry.job.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Lists;
import dev.dynaferry.config.ReadSettings;
import dev.dynaferry.config.Settings;
import dev.dynaferry.contract.JobRig;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.PlanLine;
import dev.dynaferry.job.JobsOnFakes;
import dev.dynaferry.job.SourceTable;
import dev.dynaferry.job.TableCalls;
import dev.dynaferry.job.load.input.TableInput;
import dev.dynaferry.plan.stored.PlanFiles;
import dev.dynaferry.source.InputRecord;
import dev.dynaferry.source.ReadOptions;
import dev.dynaferry.source.file.Inputs;
import dev.dynaferry.source.file.RecordReaders;
import dev.dynaferry.source.file.common.InputFile;
import dev.dynaferry.source.file.common.RecordReader;
import dev.dynaferry.source.file.tabular.ColumnTypes;
import dev.dynaferry.store.FileInfo;
import dev.dynaferry.store.StorageLayout;
import dev.dynaferry.table.Connection;
import dev.dynaferry.table.Table;
import dev.dynaferry.table.TableSettings;
import dev.dynaferry.table.TableState;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Compares a source with a replica, both of which change once they have been scanned. */
class LiveDiffTest extends JobsOnFakes {
  private final Table source = tables.open(Connection.OWN, name + "Source");

  private void createBoth(String key, List<Item> inSource, List<Item> inReplica) {
    source.create(target("partition_key: 'id:S'").definition(null), TableSettings.NONE);
    create("partition_key: '" + key + "'", inReplica);
    while (source.describe().orElseThrow().status() != TableState.Status.ACTIVE) {
      host.sleep(Duration.ofSeconds(1));
    }
    Lists.split(inSource, (inSource.size() + 24) / 25)
        .forEach(batch -> source.writeBatch(batch, List.of()));
  }

  private static List<Item> of(String... json) {
    return Stream.of(json).map(JobRig::item).toList();
  }

  private LoadSpec diff(String settings) {
    return LoadSpec.of(
            target(settings), new TableInput(new SourceTable(Connection.OWN, source.name()), null))
        .with(LoadIntent.Diff.PLAIN);
  }

  /** Has an application write just before the first key is read again. */
  private JsonNode runBeside(Runnable application, LoadSpec spec) {
    AtomicBoolean written = new AtomicBoolean();
    calls.before(
        call -> call.is(source.name(), "getBatch") && !written.getAndSet(true), application);
    return succeeded(run(spec)).toJson();
  }

  private static List<Long> numbers(JsonNode report, String... fields) {
    return Stream.of(fields).map(field -> report.path(field).asLong()).toList();
  }

  @Test
  void onlyWhatStillDiffersIsReportedAndPlannedWithItsNewValues() {
    createBoth(
        "pk:S",
        of(
            "{'id':'same','n':1}",
            "{'id':'late','n':1}",
            "{'id':'stale','n':2}",
            "{'id':'gone','n':1}",
            "{'id':'leaves','n':1}",
            "{'id':'wrong','n':1}"),
        of(
            "{'pk':'same','n':10}",
            "{'pk':'stale','n':10}",
            "{'pk':'new','n':10}",
            "{'pk':'deleted','n':10}",
            "{'pk':'wrong','n':70}",
            "{'pk':'extra','n':10}"));

    JsonNode report =
        runBeside(
            () -> {
              source.writeBatch(
                  of("{'id':'new','n':1}", "{'id':'leaves','n':-1}", "{'id':'wrong','n':3}"),
                  of("{'id':'gone'}"));
              table.writeBatch(
                  of("{'pk':'late','n':10}", "{'pk':'stale','n':20}", "{'pk':'wrong','n':80}"),
                  of("{'pk':'deleted'}"));
            },
            diff("rename: {id: pk}, where: 'n > 0', set: ['n = n * 10']")
                .with(new LoadIntent.Diff(true)));

    assertThat(
            numbers(
                report,
                "differences",
                "read_again",
                "read",
                "unchanged",
                "filtered",
                "different",
                "only_in_table"))
        .containsExactly(2L, 8L, 6L, 4L, 1L, 1L, 1L);
    assertThat(
            planLines(new StorageLayout("sink").previewedPlan(report.get("run").asText()), "pk:S"))
        .extracting(line -> line.before(), line -> line.after())
        .containsExactlyInAnyOrder(
            tuple(item("{'pk':'wrong','n':80}"), item("{'pk':'wrong','n':30}")),
            tuple(item("{'pk':'extra','n':10}"), null));
  }

  private List<PlanLine> planLines(String folder, String key) {
    ReadOptions options =
        new ReadOptions(
            ReadSettings.NONE, target("partition_key: '" + key + "'").key(), List.of(), Map.of());
    List<PlanLine> lines = new ArrayList<>();
    for (FileInfo file : store.list(folder)) {
      if (file.path().endsWith(PlanFiles.EXTENSION)) {
        InputFile input =
            Inputs.discover(List.of(store.locate(file.path())), stores).files().get(0);
        try (RecordReader reader =
            RecordReaders.open(input, options, ColumnTypes.NONE, null, stores, Long.MAX_VALUE)) {
          for (InputRecord record; (record = reader.next()) != null; ) {
            lines.add(((InputRecord.Parsed) record).change().line());
          }
        }
      }
    }
    return lines;
  }

  @Test
  void eachDifferingKeyIsReadOnceInBatchesThatFitTheBudgetThroughFaultsAndCheckpoints() {
    createBoth(
        "id:S",
        items(60, i -> "{'id':'k" + i + "','n':1}"),
        items(60, i -> "{'id':'k" + i + "','n':" + (i < 45 ? 2 : 1) + "}"));
    Instant start = host.now();
    // Enough in a row to end a step, which must then go on from its checkpoint.
    TableCalls.Fault failing =
        calls.fail(
            6,
            Failure.Kind.UNAVAILABLE,
            call ->
                call.is(name, "getBatch")
                    && !calls.served(done -> done.is(name, "getBatch")).isEmpty());

    JsonNode report =
        succeeded(
                run(
                    diff("")
                        .withMaxReadUnits(
                            Settings.maxReadUnits(Map.of("--max-read-units", List.of("5"))))))
            .toJson();

    assertThat(failing.hits()).isEqualTo(6);
    assertThat(numbers(report, "differences", "read_again", "read", "unchanged"))
        .containsExactly(45L, 45L, 60L, 15L);
    assertThat(calls.served(call -> call.is(name, "getBatch"))).hasSize(10);
    assertThat(Duration.between(start, host.now()))
        .isGreaterThanOrEqualTo(Duration.ofSeconds(45 / 5));
  }

  @Test
  void aKeyThatHoldsTheSourcesAndMoreIsReadAgain() {
    createBoth(
        "n:N', sort_key: 'id:S",
        of("{'id':'a','n':1}"),
        of("{'id':'a','n':2}", "{'id':'a','n':3}"));

    JsonNode report =
        runBeside(() -> source.writeBatch(of("{'id':'a','n':2}"), List.of()), diff(""));

    assertThat(numbers(report, "differences", "only_in_table", "unchanged", "read_again"))
        .containsExactly(1L, 1L, 1L, 3L);
  }

  @Test
  void anItemThatHasTurnedInvalidKeepsItsFirstReading() {
    createBoth("id:S", of("{'id':'a','n':1}"), of("{'id':'a','n':5}"));

    JsonNode report =
        runBeside(
            () -> source.writeBatch(of("{'id':'a','n':'text'}"), List.of()),
            diff("set: ['n = n + 1']"));

    assertThat(numbers(report, "different", "only_in_table", "not_read_again"))
        .containsExactly(1L, 0L, 1L);
    assertThat(report.get("warnings").toString()).contains("invalid");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"id:S | set: [id = upper(id)]", "code:S | undo: true"})
  void keysThatDoNotLeadBackToTheSourceAreSaidNotToBeReadAgain(String key, String settings) {
    createBoth(key, of("{'id':'a','code':'x','n':1}"), of("{'id':'A','code':'x','n':2}"));

    JsonNode report = succeeded(run(diff(settings))).toJson();

    assertThat(numbers(report, "differences", "read_again", "not_read_again"))
        .containsExactly(1L, 0L, 1L);
    assertThat(report.get("warnings").toString())
        .contains("not read again", "cannot be worked back");
    assertThat(calls.served(call -> call.is(source.name(), "getBatch"))).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "Source"})
  void aDeniedReadLeavesWhatTheScansFoundWithAWarning(String side) {
    createBoth(
        "id:S",
        items(12, i -> "{'id':'k" + i + "','n':1}"),
        items(3, i -> "{'id':'k" + 10 * i + "','n':" + i + "}"));
    TableCalls.Fault denied =
        calls.fail(Failure.Kind.DENIED, call -> call.is(name + side, "getBatch"));

    JsonNode report = succeeded(run(diff(""))).toJson();

    assertThat(denied.hits()).as("at most one for each task").isBetween(1, tuning.concurrency());
    assertThat(
            numbers(
                report,
                "only_in_source",
                "different",
                "only_in_table",
                "unchanged",
                "not_read_again"))
        .containsExactly(10L, 1L, 1L, 1L, 12L);
    assertThat(report.get("warnings").toString())
        .contains("not read again", name + side + ":", "DENIED");
  }
}
