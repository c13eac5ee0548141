package dev.dynaferry.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;

import dev.dynaferry.base.Amount;
import dev.dynaferry.base.Failure;
import dev.dynaferry.config.Pacing;
import dev.dynaferry.engine.Tuning;
import dev.dynaferry.engine.run.Attempt;
import dev.dynaferry.engine.run.Run;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.engine.run.Runs;
import dev.dynaferry.fake.CapacityModel;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.Value;
import dev.dynaferry.job.load.LoadSpec;
import dev.dynaferry.job.load.input.OwnItems;
import dev.dynaferry.job.load.input.TableInput;
import dev.dynaferry.report.Report;
import dev.dynaferry.report.RunStatus;
import dev.dynaferry.report.StageProgress;
import dev.dynaferry.table.Capacity;
import dev.dynaferry.table.Connection;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How whole runs share a table with its application: budgets, pauses and alarms. */
class YieldingTest extends JobsOnFakes {
  private static final String ALARM = "hold_on_alarm: [latency], ";
  private static final String COUNT = "set: ['n = n + 1']";

  @BeforeEach
  void useOneWorkerAndLargeFiles() {
    tuning = Tuning.inProcess(1, 1 << 28);
  }

  private void createOrders(String settings, int count) {
    create("partition_key: id:S, " + settings, items(count, i -> "{'id':'k" + i + "','n':0}"));
    host.sleep(Duration.ofHours(1));
  }

  private RunReport update(String settings) {
    return run(LoadSpec.of(target(settings), OwnItems.TO_UPDATE));
  }

  private Runs runs() {
    return new Runs(store, "sink", host);
  }

  private Run latestRun() {
    return runs().find(runs().ids().get(0)).orElseThrow();
  }

  private void afterWriting(int items, Runnable event) {
    AtomicBoolean due = new AtomicBoolean(true);
    AtomicInteger seen = new AtomicInteger();
    calls.before(
        call ->
            call.writesItemsOf(name)
                && seen.addAndGet(call.itemsWritten()) > items
                && due.getAndSet(false),
        event);
  }

  private long changed() {
    return stored().stream().filter(item -> !Value.Num.of(0).equals(item.get("n"))).count();
  }

  private static Pacing writing(int units) {
    return Pacing.fromFlags(Map.of("--max-write-units", List.of(Integer.toString(units))));
  }

  @Test
  void aRunThatHardlyWaitsSaysNothingOfItsBudget() {
    createOrders("", 20);
    assertThat(succeeded(update(COUNT)).toJson().has("budget")).isFalse();
  }

  @Test
  void aRunWithoutMetricsSaysSoInItsBudgetAndWarnsOfNothing() {
    createOrders("read_capacity: 400, write_capacity: 40", 100);
    calls.unwatched(name).denyMetrics();
    RunReport report = succeeded(update(COUNT));
    assertThat(report.get(Report.BUDGET))
        .contains(
            "writes held to 10 units/s by the table: a quarter of its 40, without CloudWatch's metrics");
    assertThat(warnings(report)).isEmpty();
  }

  @Test
  void aThrottledRunSaysWhy() {
    createOrders(
        "read_capacity: 5, write_capacity: 5, indexes: [{name: by-status, type: GLOBAL, partition_key: status:S}]",
        100);
    calls.unwatched(name).provision(new Capacity(4000, 4000));
    calls.unwatched(name).capacity().enforce(CapacityModel.NO_BURST);
    RunReport report = succeeded(update("max_write_units: 400, set: [\"status = 'NEW'\"]"));
    assertThat(report.counts().written()).isEqualTo(100);
    assertThat(report.counts().throttles()).isPositive();
    assertThat(report.get(Report.BUDGET).orElseThrow())
        .endsWith("after throttling by the provisioned capacity of the index by-status");
  }

  @Test
  void aNewTableIsFilledWithinHalfOfEachIndex() throws IOException {
    Instant start = host.now();

    RunReport report =
        succeeded(
            load(
                "table_handling: CREATE_IF_NEEDED, partition_key: id:S, read_capacity: 5, write_capacity: 100, indexes: [{name: by-status, type: GLOBAL, partition_key: status:S}]",
                file(items(3000, i -> "{'id':'k" + i + "','status':'NEW'}"))));

    assertThat(report.get(Report.BUDGET))
        .contains("writes held to 50 units/s by the index by-status: half of its 100");
    assertThat(Duration.between(start, host.now()).toSeconds()).isBetween(55L, 80L);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"", ", indexes: [{name: by-status, type: GLOBAL, partition_key: status:S}]"})
  void aNewTableItselfHasNoCeiling(String indexes) throws IOException {
    Instant start = host.now();

    succeeded(
        load(
            "table_handling: CREATE_IF_NEEDED, partition_key: id:S, read_capacity: 5, write_capacity: 100"
                + indexes,
            file(items(3000, i -> "{'id':'k" + i + "'}"))));

    assertThat(Duration.between(start, host.now()).toSeconds()).isLessThan(30);
  }

  @Test
  void aFailedConditionCostsTheStoredItemAndNeedsNoRead() throws IOException {
    create(
        "partition_key: id:S",
        items(40, i -> "{'id':'k" + i + "','text':'" + "x".repeat(100_000) + "'}"));
    RunReport report =
        load("operation: INSERT, undo: false", file(items(40, i -> "{'id':'k" + i + "'}")));
    assertThat(report.counts().rejected()).isEqualTo(40);
    assertThat(report.counts().writeUnits()).isEqualTo(3920);
    assertThat(calls.served(call -> call.is(name, "get"))).isEmpty();
  }

  @Test
  void aFailedGuardIsPlannedAgainFromItsReply() {
    createOrders("", 1);
    afterWriting(0, () -> calls.unwatched(name).writeBatch(items("{'id':'k0','n':10}"), List.of()));
    succeeded(update(COUNT));
    assertThat(calls.served(call -> call.is(name, "get"))).isEmpty();
    assertThat(stored()).containsExactly(item("{'id':'k0','n':11}"));
  }

  @Test
  void aPauseFromElsewhereSavesExactCountsAndTheRunGoesOnMoreGently() {
    createOrders("", 1500);
    afterWriting(100, () -> runs().pause(latestRun()));
    RunReport paused = update("max_write_units: 200, " + COUNT);
    assertThat(paused.status()).isEqualTo(RunStatus.PAUSED);
    assertThat(paused.counts().written()).isBetween(100L, 600L).isEqualTo(changed());
    assertThat(Report.COUNTS_ARE_LOWER_BOUNDS.in(paused.toJson())).contains(false);
    assertThat(paused.get(Report.PROGRESS))
        .contains(new StageProgress(paused.counts().written(), 1500));

    Instant resumed = host.now();
    RunReport done = succeeded(resume(paused, writing(1)));
    assertThat(done.counts().written()).isEqualTo(1500);
    assertThat(stored()).allMatch(item -> Value.Num.of(1).equals(item.get("n")));
    assertThat(Duration.between(resumed, host.now()).toSeconds())
        .isCloseTo(1500 - paused.counts().written(), within(60L));
    assertThat(done.get(Report.BUDGET)).contains("writes held to 1 unit/s by max_write_units");
  }

  @Test
  void aWindowWithNoPlanThatOutlastsAStepIsNotBegunAgain() throws IOException {
    createOrders("", 0);
    afterWriting(0, () -> runs().pause(latestRun()));
    RunReport paused =
        load(
            "operation: PUT, undo: false, max_write_units: 200",
            file(items(1500, i -> "{'id':'k" + i + "'}")));
    assertThat(paused.counts().written()).isLessThan(1000);
    RunReport done =
        succeeded(resume(paused, Pacing.fromFlags(Map.of("--max-write-units", List.of("0.25")))));
    assertThat(done.counts().written()).isEqualTo(1500);
    assertThat(calls.itemsWritten(name)).isEqualTo(1500);
  }

  @Test
  void aRunThatHasEndedCannotBePaused() {
    createOrders("", 1);
    succeeded(update(COUNT));
    assertThatThrownBy(() -> runs().pause(latestRun()))
        .hasMessageContaining("it has already ended as succeeded");
  }

  /** Raises the alarm, and has something happen when it is next read after this long. */
  private void raiseAlarmFor(Duration time, Runnable atItsEnd) {
    Instant end = host.now().plus(time);
    AtomicBoolean raised = new AtomicBoolean(true);
    calls.setAlarm("latency", true);
    calls.before(
        call ->
            call.method().equals("alarms") && host.now().isAfter(end) && raised.getAndSet(false),
        () -> {
          atItsEnd.run();
          calls.setAlarm("latency", false);
        });
  }

  @Test
  void anAlarmStopsAllCallsWithinSecondsAndTheRunGoesOnAfterIt() {
    createOrders("", 600);
    calls.setAlarm("latency", false);
    List<Instant> times = new ArrayList<>();
    calls.before(call -> call.table().equals(name), () -> times.add(host.now()));
    AtomicReference<Instant> raised = new AtomicReference<>();
    List<RunReport> held = new ArrayList<>();
    afterWriting(
        50,
        () -> {
          raised.set(host.now());
          raiseAlarmFor(Duration.ofMinutes(20), () -> held.add(runs().report(latestRun())));
        });

    RunReport done = succeeded(update(ALARM + "max_write_units: 10, " + COUNT));
    assertThat(times)
        .noneMatch(
            time ->
                time.isAfter(raised.get().plusSeconds(15))
                    && time.isBefore(raised.get().plus(Duration.ofMinutes(20))));
    assertThat(held.get(0).status()).isEqualTo(RunStatus.RUNNING);
    assertThat(held.get(0).get(Report.HELD)).contains("the alarm latency is in ALARM");
    assertThat(done.counts().written()).isEqualTo(600);
    assertThat(done.get(Report.HELD)).isEmpty();
    assertThat(stored()).allMatch(item -> Value.Num.of(1).equals(item.get("n")));
  }

  @Test
  void anAlarmThatCannotBeReadHoldsTheRunToo() {
    createOrders("", 5);
    calls.setAlarm("latency", false);
    calls.fail(30, Failure.Kind.DENIED, call -> call.method().equals("alarms"));
    Instant start = host.now();
    calls.before(
        call -> call.table().equals(name),
        () -> assertThat(host.now()).isAfter(start.plusSeconds(290)));
    assertThat(succeeded(update(ALARM + COUNT)).counts().written()).isEqualTo(5);
  }

  @Test
  void aHeldRunCanBePausedAndResumedWithoutItsAlarm() {
    createOrders("", 5);
    calls.before(call -> call.method().equals("alarms"), () -> runs().pause(latestRun()));
    RunReport paused = update(ALARM + COUNT);
    assertThat(paused.status()).isEqualTo(RunStatus.PAUSED);
    List<RunReport> writing = new ArrayList<>();
    afterWriting(0, () -> writing.add(runs().report(latestRun())));
    succeeded(resume(paused, Pacing.fromFlags(Map.of("--hold-on-alarm", List.of("none")))));
    assertThat(changed()).isEqualTo(5);
    assertThat(writing.get(0).get(Report.HELD)).isEmpty();
  }

  @Test
  void aDropThatWasHeldAfterItsScanBacksUpWhatWasWrittenMeanwhile() {
    createOrders("", 3);
    calls.setAlarm("latency", false);
    Item late = item("{'id':'late','n':7}");
    AtomicBoolean due = new AtomicBoolean(true);
    calls.before(
        call -> call.is(name, "settings") && due.getAndSet(false),
        () -> {
          raiseAlarmFor(Duration.ofMinutes(2), () -> put(List.of(late)));
          host.sleep(Duration.ofSeconds(11));
        });
    RunReport dropped =
        succeeded(
            load(ALARM + "table_handling: DROP_AND_CREATE", file("new.jsonl", "{'id':'new'}")));
    succeeded(restore(dropped, false));
    assertThat(stored()).hasSize(4).contains(late);
  }

  @Test
  void aLargeCopyIsForetoldAndASmallOneIsNot() {
    create(
        "partition_key: id:S, read_capacity: 2, write_capacity: 2",
        items(10, i -> "{'id':'k" + i + "','text':'" + "x".repeat(300_000) + "'}"));
    calls.unwatched(name).refreshHints();
    LoadSpec copy =
        LoadSpec.of(
            target("").withTable("Copy"),
            new TableInput(new SourceTable(Connection.OWN, name), null));
    assertThat(copy.workAhead(tables, stores).passesIfLarge(host))
        .extracting(WorkAhead.Pass::table, WorkAhead.Pass::units, WorkAhead.Pass::time)
        .containsExactly(
            tuple(name, 733.0, Duration.ofSeconds(733)), tuple("Copy", 2930.0, Duration.ZERO));
    assertThat(
            copy.withMaxReadUnits(Amount.UNLIMITED).workAhead(tables, stores).passesIfLarge(host))
        .isEmpty();
  }

  @ParameterizedTest
  @EnumSource(names = {"CANCELLED", "PAUSED"})
  void aRunThatWasToBeginAgainStaysAsTheUserHasLeftIt(RunStatus wanted) {
    createOrders("", 3);
    AtomicBoolean due = new AtomicBoolean(true);
    calls.before(
        call -> call.is(name, "scan") && due.getAndSet(false),
        () -> {
          Run run = latestRun();
          runs().beginAgain(new Attempt(run.id(), 1));
          if (wanted == RunStatus.PAUSED) {
            runs().pause(run);
          } else {
            runs().cancel(run);
          }
        });
    RunReport stopped =
        load("table_handling: TRUNCATE_EXISTING", file("new.jsonl", "{'id':'new'}"));
    assertThat(stopped.status()).isEqualTo(wanted);
    assertThat(stored()).hasSize(3);
    succeeded(resume(stopped, Pacing.UNCHANGED));
    assertThat(stored()).hasSize(1);
  }

  @Test
  void aTruncateWhoseScanKeepsRaisingTheAlarmGivesUp() {
    createOrders("", 3000);
    calls.setAlarm("latency", false);
    AtomicInteger scans = new AtomicInteger();
    AtomicReference<Instant> calmAt = new AtomicReference<>(host.now());
    calls.before(
        call -> call.is(name, "scan") && scans.incrementAndGet() < 50,
        () -> {
          calmAt.set(host.now().plusSeconds(60));
          host.sleep(Duration.ofSeconds(11));
        });
    calls.before(
        call -> call.method().equals("alarms"),
        () -> calls.setAlarm("latency", host.now().isBefore(calmAt.get())));
    RunReport report =
        load(ALARM + "table_handling: TRUNCATE_EXISTING", file("new.jsonl", "{'id':'new'}"));
    assertThat(report.error())
        .contains("3 times", "the alarm latency is in ALARM", "--max-read-units");
    assertThat(report.isResumable()).isTrue();
    assertThat(stored()).hasSize(3000);
  }

  @Test
  void aWindowThatIsSlowToReadBackIsReadInPartsWhichAPauseInterrupts() {
    createOrders("", 1000);
    afterWriting(100, () -> runs().pause(latestRun()));
    RunReport paused = update("max_write_units: 200, " + COUNT);
    AtomicInteger reads = new AtomicInteger();
    List<Instant> times = new ArrayList<>();
    calls.before(
        call -> call.is(name, "getBatch") && reads.incrementAndGet() == 100,
        () -> {
          times.add(host.now());
          runs().pause(latestRun());
        });
    Pacing slowly = Pacing.fromFlags(Map.of("--max-read-units", List.of("1")));
    RunReport again = resume(paused, slowly);
    assertThat(again.status()).isEqualTo(RunStatus.PAUSED);
    assertThat(host.now()).isBefore(times.get(0).plusSeconds(15));

    put(items(1000, i -> "{'id':'k" + i + "','n':0}"));
    int before = reads.get();
    RunReport done = succeeded(resume(again, slowly));
    assertThat(reads.get()).isEqualTo(1000);
    assertThat(done.counts().overwritten()).isEqualTo(1000 - before);
  }

  @Test
  void aWindowWhoseItemsHaveAllChangedGetsOnUnderATinyBudget() {
    createOrders("", 200);
    afterWriting(0, () -> runs().pause(latestRun()));
    RunReport paused = update("max_write_units: 40, " + COUNT);
    put(items(200, i -> "{'id':'k" + i + "','n':10}"));
    RunReport done = resume(paused, Pacing.fromFlags(Map.of("--max-write-units", List.of("0.05"))));
    assertThat(done.status()).as(done.error()).isEqualTo(RunStatus.SUCCEEDED);
    assertThat(stored().stream().filter(item -> Value.Num.of(11).equals(item.get("n"))))
        .hasSize(200 - (int) paused.counts().written());
  }
}
