package dev.dynaferry.sandbox.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.base.Lists;
import dev.dynaferry.config.ReadSettings;
import dev.dynaferry.config.Settings;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.PlanLine;
import dev.dynaferry.job.SourceTable;
import dev.dynaferry.job.load.LoadIntent;
import dev.dynaferry.job.load.LoadSpec;
import dev.dynaferry.job.load.input.TableInput;
import dev.dynaferry.plan.stored.PlanFiles;
import dev.dynaferry.sandbox.gateway.Fault;
import dev.dynaferry.sandbox.gateway.Faults;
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
class LiveDiffTest extends Rig {
  private final Table source = AWS.open(Connection.OWN, name + "Source");

  private void createBoth(String key, List<Item> inSource, List<Item> inReplica) {
    source.create(target("partition_key: 'id:S'").definition(null), TableSettings.NONE);
    create("partition_key: '" + key + "'", inReplica);
    while (source.describe().orElseThrow().status() != TableState.Status.ACTIVE) {
      host.sleep(Duration.ofMillis(5));
    }
    Lists.split(inSource, (inSource.size() + 24) / 25)
        .forEach(batch -> source.writeBatch(batch, List.of()));
  }

  private static List<Item> of(String... json) {
    return Stream.of(json).map(Rig::item).toList();
  }

  private LoadSpec diff(String settings) {
    return LoadSpec.of(
            target(settings), new TableInput(new SourceTable(Connection.OWN, source.name()), null))
        .with(LoadIntent.Diff.PLAIN);
  }

  /** Has an application write just before the first key is read again. */
  private JsonNode runBeside(Runnable application, LoadSpec spec) {
    AtomicBoolean written = new AtomicBoolean();
    faults.always(
        Fault.delay(Duration.ZERO),
        call -> {
          if (call.is(source.name(), "BatchGetItem")) {
            synchronized (written) {
              if (!written.getAndSet(true)) {
                application.run();
              }
            }
          }
          return false;
        });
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
        InputFile input = Inputs.discover(List.of(store.locate(file.path())), AWS).files().get(0);
        try (RecordReader reader =
            RecordReaders.open(input, options, ColumnTypes.NONE, null, AWS, Long.MAX_VALUE)) {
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
    Faults.Injection failing =
        faults.times(
            6,
            Fault.serverError(),
            call ->
                call.is(name, "BatchGetItem")
                    && !log.calls(done -> done.is(name, "BatchGetItem")).isEmpty());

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
    assertThat(log.calls(call -> call.is(name, "BatchGetItem") && call.status() == 200))
        .hasSize(10);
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
    assertThat(log.calls(call -> call.is(source.name(), "BatchGetItem"))).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "Source"})
  void aDeniedReadLeavesWhatTheScansFoundWithAWarning(String side) {
    createBoth(
        "id:S",
        items(12, i -> "{'id':'k" + i + "','n':1}"),
        items(3, i -> "{'id':'k" + 10 * i + "','n':" + i + "}"));
    Faults.Injection denied =
        faults.always(Fault.accessDenied(), call -> call.is(name + side, "BatchGetItem"));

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
        .contains("not read again", name + side + ":", "dynamodb:BatchGetItem");
  }
}
