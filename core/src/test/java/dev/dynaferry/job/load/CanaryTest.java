package dev.dynaferry.job.load;

import static dev.dynaferry.contract.JobRig.item;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dynaferry.base.Failure;
import dev.dynaferry.contract.JobRig;
import dev.dynaferry.engine.Tuning;
import dev.dynaferry.engine.run.Counts;
import dev.dynaferry.engine.run.Run;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.item.Item;
import dev.dynaferry.job.SourceTable;
import dev.dynaferry.job.load.input.FollowedCopy;
import dev.dynaferry.job.load.input.TableInput;
import dev.dynaferry.report.Report;
import dev.dynaferry.report.RunStatus;
import dev.dynaferry.table.Connection;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs that write a few lines, and pause. */
class CanaryTest extends OnFakes {

  private static final String COUNT = "set: [n = n + 1]";
  private static final String TRUNCATE = "table_handling: TRUNCATE_EXISTING";

  private static LoadSpec canary(long lines, LoadSpec spec) {
    return spec.with(LoadIntent.Write.AGREED.withCanary(lines));
  }

  private static RunReport pausedAfter(long lines, RunReport report) {
    assertThat(exits(0, report).status()).isEqualTo(RunStatus.PAUSED);
    assertThat(report.get(Report.CANARY)).contains(lines);
    return report;
  }

  private static RunReport succeeded(RunReport report) {
    assertThat(JobRig.succeeded(report).get(Report.CANARY)).isEmpty();
    return report;
  }

  private static String[] records(int from, int to, String attributes) {
    return IntStream.range(from, to)
        .mapToObj(i -> "{'id':'k" + i + "'," + attributes + "}")
        .toArray(String[]::new);
  }

  private void change(List<Item> items, String attributes) {
    items.forEach(
        item -> table.writeBatch(List.of(item.with(item("{" + attributes + "}"))), List.of()));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 10, 170, 299})
  void itWritesExactlyItsLinesAndResumingDoesEachOtherOnce(int lines) {
    // Several hash ranges and windows, so that the canary ends in the first, a later or the last.
    tuning = new Tuning(2, Duration.ofSeconds(20), 32 << 10, 64 << 10, 3, 4, true);
    seed(300, "'n':0,'text':'" + "x".repeat(900) + "'");

    RunReport paused = pausedAfter(lines, run(canary(lines, update(COUNT))));

    assertThat(having("'n':1")).hasSize(lines);
    assertThat(paused.counts().written()).isEqualTo(lines);
    assertThat(Report.COUNTS_ARE_LOWER_BOUNDS.in(paused.toJson())).contains(false);
    assertThat(paused.get(Report.SUMMARY).orElseThrow().inWords()).isEqualTo("n changed in 300");

    Counts counts = exits(0, succeeded(resume(paused))).counts();

    assertThat(having("'n':1")).hasSize(300);
    assertThat(counts.written()).isEqualTo(300);
    assertThat(counts.writeUnits()).isEqualTo(300);
    assertThat(bucket.folders(TABLE + "/plans/" + paused.run())).contains("write-canary-00000000");
    exits(0, undo(paused));
    assertThat(having("'n':0")).hasSize(300);
  }

  @ParameterizedTest
  @ValueSource(ints = {5, 6})
  void aPlanWithNoMoreLinesSucceeds(int lines) {
    seed(5, "'n':0");

    succeeded(run(canary(lines, update(COUNT))));

    assertThat(having("'n':1")).hasSize(5);
  }

  @Test
  void undoTakesItBackAndUntilThenCommandsStop() {
    seed(30, "'n':0");
    RunReport paused = pausedAfter(4, run(canary(4, delete("where: n = 0"))));
    assertThat(table.items()).hasSize(26);
    assertThat(exits(2, run(update(COUNT))).error()).contains("did not finish");

    exits(0, undo(paused));

    assertThat(having("'n':0")).hasSize(30);
    assertThatThrownBy(() -> resume(paused)).hasMessageContaining("a later run has started");
  }

  @Test
  void itsLinesAreReadBack() {
    seed(30, "'n':0");
    afterWrite(3, () -> change(having("'n':1"), "'n':0"));

    RunReport paused = pausedAfter(5, run(canary(5, update(COUNT))));

    assertThat(paused.counts().overwritten()).isEqualTo(3);
    assertThat(exits(3, resume(paused)).counts().overwritten()).isEqualTo(3);
  }

  @Test
  void aLineThatTurnsOutToNeedNoWriteIsMadeUpFor() {
    seed(30, "'s':'due'");
    beforeFirstWrite(() -> change(table.items().subList(0, 20), "'s':'gone'"));

    pausedAfter(8, run(canary(8, update("where: s = 'due', set: [done = TRUE]"))));

    assertThat(having("'done':true")).hasSize(8);
  }

  @Test
  void itSucceedsIfMakingUpForLinesLeavesNone() {
    seed(30, "'s':'due'");
    beforeFirstWrite(() -> change(table.items().subList(0, 27), "'s':'gone'"));

    succeeded(run(canary(8, update("where: s = 'due', set: [done = TRUE]"))));

    assertThat(having("'done':true")).hasSize(3);
  }

  @Test
  void resumingARunThatStoppedWithinItsCanaryGoesNoFurtherThanThat() {
    seed(30, "'n':0");
    afterWrite(3, () -> pausing = true);
    RunReport interrupted = exits(1, run(canary(10, update(COUNT))));

    pausedAfter(10, resume(interrupted));

    assertThat(having("'n':1")).hasSize(10);
  }

  @Test
  void aCrashAfterAnyWriteNeitherWidensNorSkipsItNorAppliesALineTwice() {
    int point = 1;
    while (new CanaryTest().survivesCrashAt(point)) {
      point++;
    }
    assertThat(point).isGreaterThan(50);
  }

  /** False if the run has fewer side effects. */
  private boolean survivesCrashAt(int point) {
    seed(6, "'n':0");
    AtomicInteger effects = new AtomicInteger();
    afterStoring =
        () -> {
          if (effects.incrementAndGet() == point) {
            throw new Crash();
          }
        };
    Writes crashing =
        (number, proceed) -> {
          Object result = proceed.get();
          afterStoring.run();
          return result;
        };
    onWrites(crashing);
    RunReport report = run(canary(3, update(COUNT)));
    report = report.status() == RunStatus.FAILED ? resume(report) : report;

    // A line in doubt is a reject, which takes up its place in the canary.
    pausedAfter(3 - report.counts().rejected(), report);
    assertThat(having("'n':1")).as("crash at %s", point).hasSize(3);

    onWrites(crashing);
    report = resume(report);
    succeeded(report.status() == RunStatus.FAILED ? resume(report) : report);
    assertThat(having("'n':1")).as("crash at %s", point).hasSize(6);
    return effects.get() >= point;
  }

  @Test
  void theRestIsWorkedOutFromWhatOthersHaveWrittenMeanwhile() {
    seed(20, "'n':0,'s':'due'");
    RunReport paused = pausedAfter(5, run(canary(5, update("where: s = 'due', " + COUNT))));
    change(having("'n':0").subList(0, 4), "'n':10");
    change(having("'n':0").subList(0, 2), "'s':'gone'");

    succeeded(resume(paused));

    assertThat(having("'n':11")).hasSize(4);
    assertThat(having("'n':0,'s':'gone'")).hasSize(2);
    assertThat(having("'n':1")).hasSize(14);
  }

  @ParameterizedTest
  @CsvSource({"4, 14", "8, 18", "11, 15"})
  void aTruncateRemovesItemsOnlyOnceItsOtherLinesAreWritten(int lines, int itemsThen) {
    seed(10, "'v':'old'");

    RunReport paused =
        pausedAfter(lines, run(canary(lines, load(TRUNCATE, records(10, 18, "'v':'new'")))));

    assertThat(table.items()).hasSize(itemsThen);
    Counts counts = succeeded(resume(paused)).counts();
    assertHolds(records(10, 18, "'v':'new'"));
    assertThat(List.of(counts.written(), counts.deleted())).containsExactly(8L, 10L);
  }

  @Test
  void aResumedTruncateKeepsItsBackupAndItsPlanHasWhatOthersWroteMeanwhile() {
    seed(10, "'v':'old'");
    RunReport paused = pausedAfter(2, run(canary(2, load(TRUNCATE, records(0, 5, "'v':'new'")))));
    change(having("'v':'old'"), "'v':'theirs'");
    put("{'id':'created','v':'later'}");

    succeeded(resume(paused));

    assertThat(having("'v':'new'")).hasSize(5);
    assertThat(having("'v':'later'")).hasSize(1);
    assertThat(table.items()).hasSize(6);
    exits(0, undo(paused));
    assertThat(having("'v':'theirs'")).hasSize(8);
    assertThat(having("'v':'old'")).hasSize(2);
    Run run = runs.find(paused.run()).orElseThrow();
    exits(0, run(RestorePlanner.plan(run, bucket, false, tables, stores)));
    assertHolds(records(0, 10, "'v':'old'"));
  }

  @Test
  void aTableThatTheRunCreatedIsOthersTooWhileItsCanaryStands() {
    RunReport paused =
        pausedAfter(3, run(canary(3, load("partition_key: 'id:S'", records(0, 10, "'v':'ours'")))));
    Stream.of(records(0, 10, "'v':'theirs'"))
        .filter(json -> table.get(item(json).only(List.of("id"))).item() == null)
        .limit(4)
        .forEach(this::put);

    assertThat(exits(3, resume(paused)).counts().rejected()).isEqualTo(4);

    assertThat(having("'v':'ours'")).hasSize(6);
    exits(0, undo(paused));
    assertThat(table.items()).hasSize(4).isEqualTo(having("'v':'theirs'"));
  }

  @Test
  void aSavedPlanAndAnUndoCanHaveOne() {
    seed(12, "'n':0");
    RunReport applied = pausedAfter(2, run(canary(2, apply("", savePlan(update(COUNT)), false))));
    succeeded(resume(applied));
    LoadSpec undo =
        new UndoPlanner(bucket, tables, stores, host)
            .plan(runs.find(applied.run()).orElseThrow(), UndoPlanner.Request.PLAIN);

    RunReport undoing = pausedAfter(5, run(canary(5, undo)));

    assertThat(having("'n':0")).hasSize(5);
    succeeded(resume(undoing));
    assertThat(having("'n':0")).hasSize(12);
  }

  @Test
  void aMoveCountsAsOneLine() {
    seed(12, "'n':0");
    RunReport paused =
        pausedAfter(5, run(canary(5, move("set: [\"id = 'new-' || id\", n = n + 1]"))));
    assertThat(having("'n':1")).hasSize(5);
    assertThat(paused.get(Report.SUMMARY).orElseThrow().inWords())
        .isEqualTo("id changed in 12; n changed in 12");

    succeeded(resume(paused));

    assertThat(table.items()).hasSize(12).isEqualTo(having("'n':1"));
    exits(0, undo(paused));
    assertHolds(records(0, 12, "'n':0"));
  }

  @Test
  void itIsRefusedWhereItCouldNotStandOrBeTakenBack() {
    TableInput followed =
        new TableInput(new SourceTable(Connection.OWN, "Source"), new FollowedCopy(null, null));
    Map.of(
            "a drop", load("table_handling: DROP_AND_CREATE", "{'id':'a'}"),
            "--no-undo", load("undo: false", "{'id':'a'}"),
            "--follow", LoadSpec.of(target(""), followed))
        .forEach(
            (cause, spec) ->
                assertThatThrownBy(() -> canary(1, spec))
                    .hasMessageStartingWith("Cannot use a canary with " + cause)
                    .isInstanceOfSatisfying(
                        Failure.class, e -> assertThat(e.kind().exitCode()).isEqualTo(2)));
    assertThatThrownBy(() -> canary(0, update(COUNT))).hasMessageContaining("at least 1");
  }
}
