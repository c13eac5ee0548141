package dev.dynaferry.job.load;

import static dev.dynaferry.contract.JobRig.item;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.base.Failure;
import dev.dynaferry.engine.run.Counts;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.item.Item;
import dev.dynaferry.report.RunStatus;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a run and its undo make of writes whose outcome is not known, and of those that is. */
class DoubtTest extends OnFakes {
  private static final String SHIP = "where: s = 'PAID', set: [s = 'SHIPPED']";
  private static final String COUNT = "set: [n = n + 1]";
  private static final UndoPlanner.Request WITH_DOUBTS =
      new UndoPlanner.Request(false, true, Map.of());

  /** The lines that a worker sends between two notes of its progress. */
  private static final int GROUP = 32;

  private void crashAfter(int writes) {
    afterWrite(
        writes,
        () -> {
          throw new Crash();
        });
  }

  private void loseFirstReply(Runnable meanwhile) {
    afterWrite(
        1,
        () -> {
          meanwhile.run();
          throw new Failure(Failure.Kind.UNAVAILABLE, "no reply");
        });
  }

  private void change(List<Item> items, String attributes) {
    items.forEach(
        item -> table.writeBatch(List.of(item.with(item("{" + attributes + "}"))), List.of()));
  }

  @Test
  void aPausedRunHasExactCountsAndItsUndoLeavesTheApplicationsChanges() {
    seed(300, "'s':'PAID'");
    afterWrite(40, () -> pausing = true);

    RunReport paused = run(update(SHIP));

    assertThat(paused.status()).isEqualTo(RunStatus.PAUSED);
    assertThat(paused.counts().written()).isEqualTo(40);
    assertThat(paused.counts().writeUnits()).isEqualTo(40);
    assertThat(paused.toJson().get("counts_are_lower_bounds").asBoolean()).isFalse();
    change(having("'s':'PAID'"), "'s':'SHIPPED'");
    assertThat(exits(0, undo(paused)).counts().written()).isEqualTo(40);
    assertThat(having("'s':'SHIPPED'")).hasSize(260);
  }

  @Test
  void aPausedRunStopsOthersAndResumesWithEachItemCountedOnce() {
    seed(300, "'n':0");
    afterWrite(40, () -> pausing = true);
    RunReport paused = run(update(COUNT));
    assertThat(exits(2, run(update(COUNT))).error()).contains("did not finish");
    afterWrite(10, () -> pausing = true);
    assertThat(resume(paused).counts().written()).isEqualTo(50);

    Counts counts = exits(0, resume(paused)).counts();

    assertThat(counts.written()).isEqualTo(300);
    assertThat(counts.writeUnits()).isEqualTo(300);
    assertThat(having("'n':1")).hasSize(300);
  }

  @Test
  void theUndoOfAPausedDeleteBringsBackNothingThatTheApplicationErased() {
    seed(100, "'s':'PAID'");
    afterWrite(5, () -> pausing = true);
    RunReport paused = run(delete("where: s = 'PAID'"));
    table.items().forEach(item -> table.writeBatch(List.of(), List.of(item.only(List.of("id")))));

    exits(0, undo(paused));

    assertThat(table.items()).hasSize(5);
  }

  @Test
  void afterACrashAnUndoLeavesTheFewLinesInDoubtUntilItIsTold() {
    seed(300, "'n':0");
    crashAfter(50);
    RunReport crashed = run(update(COUNT));
    change(having("'n':0"), "'n':1,'by':'app'");

    RunReport undone = exits(3, undo(crashed));

    assertThat(undone.counts().written()).isEqualTo(GROUP);
    assertThat(undone.counts().inDoubt()).isEqualTo(GROUP);
    assertThat(undone.counts().rejected()).isZero();
    assertThat(having("'n':1,'by':'app'")).hasSize(250);

    change(having("'n':0"), "'n':1,'by':'app, later'");
    assertThat(exits(0, undo(crashed, WITH_DOUBTS)).counts().written()).isEqualTo(GROUP);
    assertThat(having("'n':1,'by':'app, later'")).hasSize(GROUP);
  }

  @Test
  void aResumedCountUpdatesWhatWasNeverSentAndRejectsWhatItCannotTell() {
    seed(300, "'n':0");
    crashAfter(50);
    RunReport crashed = run(update(COUNT));
    change(having("'n':0"), "'n':1,'by':'app'");

    RunReport resumed = exits(3, resume(crashed));

    assertThat(having("'n':2,'by':'app'")).hasSize(300 - 2 * GROUP);
    assertThat(resumed.counts().written()).isEqualTo(300 - GROUP);
    assertThat(rejects(resumed))
        .hasSize(GROUP)
        .allMatch(line -> line.contains("\"may_have_applied\":true"));
  }

  @Test
  void aLineThatAResumedRunFindsAppliedStaysInDoubt() {
    seed(300, "'s':'PAID'");
    crashAfter(50);
    RunReport resumed = exits(0, resume(run(update(SHIP))));
    assertThat(resumed.counts().written()).isEqualTo(300);

    assertThat(exits(3, undo(resumed)).counts().inDoubt()).isEqualTo(50 - GROUP);
  }

  @Test
  void afterALostReplyARepeatableChangeThatTheItemShowsIsApplied() {
    seed("{'id':'a','s':'PAID'}");
    loseFirstReply(() -> {});

    exits(0, undo(exits(0, run(update(SHIP)))));

    assertHolds("{'id':'a','s':'PAID'}");
  }

  @Test
  void afterALostReplyACountThatTheItemShowsIsARejectAndInDoubt() {
    seed("{'id':'a','n':5}");
    loseFirstReply(() -> {});

    RunReport report = exits(3, run(update(COUNT)));

    assertThat(rejects(report)).singleElement().asString().contains("\"may_have_applied\":true");
    assertThat(exits(3, undo(report)).counts().inDoubt()).isOne();
    assertHolds("{'id':'a','n':6}");
  }

  @Test
  void aSecondUndoLeavesAloneACountThatTheFirstMayHaveTakenBack() {
    seed("{'id':'a','n':5}");
    RunReport report = exits(0, run(update(COUNT)));
    loseFirstReply(() -> {});
    exits(3, undo(report));
    put("{'id':'a','n':6}");

    assertThat(exits(3, undo(report)).counts().inDoubt()).isOne();

    assertHolds("{'id':'a','n':6}");
  }

  @Test
  void underALockACountIsNotMadeAgainWhereTheApplicationMayHaveReversedIt() {
    seed("{'id':'a','n':5,'v':1}");
    loseFirstReply(() -> put("{'id':'a','n':5,'v':3}"));

    exits(3, run(update("lock_attribute: v, " + COUNT)));

    assertHolds("{'id':'a','n':5,'v':3}");
  }

  @ParameterizedTest
  @CsvSource({"CONFLICT, 20", "THROTTLED, 20", "UNREACHED, 3"})
  void aRefusedWriteAddsNoDoubt(Failure.Kind refusal, int times) {
    seed("{'id':'a','n':5}");
    onWrites(
        (number, proceed) -> {
          if (number > times) {
            return proceed.get();
          }
          put("{'id':'a','n':6}");
          throw new Failure(refusal, "refused");
        });

    RunReport report = exits(0, run(update(COUNT)));

    assertHolds("{'id':'a','n':7}");
    assertThat(bucket.list("_staging/Orders/tasks/" + report.run() + "/error-"))
        .as("failed steps")
        .isEmpty();
    exits(0, undo(report));
    assertHolds("{'id':'a','n':6}");
  }

  @Test
  void aSavedCountThatIsAlreadyThereIsAConflict() {
    seed("{'id':'a','n':5,'s':'PAID'}");
    String count = savePlan(update(COUNT));
    String ship = savePlan(update(SHIP));
    put("{'id':'a','n':6,'s':'SHIPPED'}");

    assertThat(exits(3, run(apply("", count, false))).counts().rejected()).isOne();
    assertThat(exits(0, run(apply("", ship, false))).counts().unchanged()).isOne();
  }
}
