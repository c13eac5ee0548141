package dev.dynaferry.job.load;

import static dev.dynaferry.job.JobsOnFakes.items;
import static dev.dynaferry.job.JobsOnFakes.warnings;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dynaferry.config.Config;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.fake.MaskKeys;
import dev.dynaferry.job.load.input.FollowedCopy;
import dev.dynaferry.report.Report;
import dev.dynaferry.sink.queue.QueueWriter;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LockTest extends OnFakes {
  private static final String LOCKED = "lock_attribute: version, ";
  private static final UndoPlanner.Request FORCE = new UndoPlanner.Request(true, false, Map.of());

  @Test
  void anUpdateAddsOneToWhateverTheLockHoldsByThenAndReadsNothingBack() {
    seed("{'id':'a','version':1}");
    beforeFirstWrite(() -> put("{'id':'a','version':5,'by':'app'}"));

    exits(0, run(update(LOCKED + "set: [k = 1]")));

    assertHolds("{'id':'a','version':6,'by':'app','k':1}");
    assertThat(calls).containsOnlyOnce("update").doesNotContain("get", "getBatch");
  }

  @Test
  void anUndoRaisesTheLockTooAndKeepsWhatTheApplicationHasSaved() {
    seed("{'id':'a','version':1}");
    RunReport backfill = exits(0, run(update(LOCKED + "set: [k = 1]")));
    put("{'id':'a','version':3,'k':1,'by':'app'}");

    exits(0, undo(backfill));

    assertHolds("{'id':'a','version':4,'by':'app'}");
  }

  @Test
  void anUndoNeverLowersANumberThatItsRunRaisedByHand() {
    seed("{'id':'a','version':1}");
    RunReport backfill = exits(0, run(update("set: [k = 1, version = version + 1]")));

    assertThat(exits(2, undo(backfill)).error())
        .contains("--lock-attribute version", "--lock-attribute none");
    put("{'id':'a','version':3,'k':1,'by':'app'}");
    exits(0, undo(backfill, "--lock-attribute", "version"));

    assertHolds("{'id':'a','version':4,'by':'app'}");
  }

  @Test
  void anUndoMayNotDropItsRunsLock() {
    seed("{'id':'a','version':1}");
    RunReport backfill = run(update(LOCKED + "set: [k = 1]"));

    assertThatThrownBy(() -> undo(backfill, "--lock-attribute", "none"))
        .hasMessageContaining("the run has the lock version");
  }

  @Test
  void aForcedUndoSaysWhatItOverwritesAndStillRaisesTheLock() {
    seed("{'id':'a','version':1,'k':0}", "{'id':'b','version':1,'k':0}");
    RunReport backfill = run(update(LOCKED + "set: [k = 1]"));
    put("{'id':'a','version':7,'k':2}");
    table.writeBatch(List.of(), items("{'id':'b'}"));

    assertThat(exits(3, undo(backfill)).get(Report.FORCE_WOULD_OVERWRITE).orElseThrow().toString())
        .contains("k", "the deletion of items")
        .doesNotContain("version");
    exits(0, undo(backfill, FORCE));

    assertHolds("{'id':'a','version':8,'k':0}", "{'id':'b','version':3,'k':0}");
  }

  @Test
  void aRemovalIsGuardedOnTheLockAndItsUndoBringsTheItemBackWithOneMore() {
    seed("{'id':'a','version':1}");
    beforeFirstWrite(() -> put("{'id':'a','version':4}"));
    RunReport removal = exits(0, run(delete(LOCKED + "where: 'TRUE'")));
    assertThat(calls).filteredOn("delete"::equals).hasSize(2);

    exits(0, undo(removal));

    assertHolds("{'id':'a','version':5}");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "PUT",
        "UPSERT",
        "PUT, undo: false",
        "UPSERT, undo: false",
        "PUT, table_handling: TRUNCATE_EXISTING"
      })
  void aRecordGivesItsLockToANewItemAlone(String operation) {
    seed(
        "{'id':'changed','version':5,'k':0}",
        "{'id':'same','version':5,'k':1}",
        "{'id':'lockless','k':0}");
    String[] records =
        Stream.of("changed", "same", "lockless", "new")
            .map(id -> "{'id':'" + id + "','version':2,'k':1}")
            .toArray(String[]::new);

    RunReport report = exits(0, run(load(LOCKED + "operation: " + operation, records)));

    assertHolds(
        "{'id':'changed','version':6,'k':1}",
        "{'id':'same','version':5,'k':1}",
        "{'id':'lockless','k':1}",
        "{'id':'new','version':2,'k':1}");
    assertThat(report.counts().unchanged()).isOne();
    assertThat(warnings(report)).contains("1 changed item has no number in the lock_attribute");
    assertThat(calls).doesNotContain("writeBatch", "get");
  }

  @Test
  void anUpdateOfAnItemWithNoLockNoticesThatItHasGotOne() {
    seed("{'id':'a'}");
    beforeFirstWrite(() -> put("{'id':'a','version':1}"));

    assertThat(warnings(exits(0, run(update(LOCKED + "set: [k = 1]"))))).isEmpty();

    assertHolds("{'id':'a','version':2,'k':1}");
  }

  @Test
  void aWholePutIsGuardedOnTheLock() {
    seed("{'id':'a','version':1}");
    String wide =
        IntStream.range(0, 200).mapToObj(i -> ",'a" + i + "':1").collect(Collectors.joining());
    beforeFirstWrite(() -> put("{'id':'a','version':9}"));

    exits(0, run(load(LOCKED + "operation: PUT", "{'id':'a'" + wide + "}")));

    assertHolds("{'id':'a','version':10" + wide + "}");
  }

  @Test
  void aSavedPlanAppliesWhateverTheLockHasBecome() {
    seed("{'id':'a','version':1}", "{'id':'b','version':1,'old':true}");
    String changes = savePlan(update(LOCKED + "where: id = 'a', set: [k = 1]"));
    String removals = savePlan(delete(LOCKED + "where: old"));
    put("{'id':'a','version':4}", "{'id':'b','version':4,'old':true}");

    exits(0, run(apply(LOCKED, changes, false)));
    exits(0, run(apply(LOCKED, removals, false)));

    assertHolds("{'id':'a','version':5,'k':1}");
  }

  @Test
  void theWriterRaisesTheLock() {
    seed("{'id':'a','version':5}", "{'id':'b','version':5}");
    String body =
        "[{'fme_db_operation':'PUT','id':'a','version':1,'k':1},{'fme_db_operation':'UPDATE','id':'b','k':1,'dynaferry_remove':['version']}]";

    new QueueWriter(
            target(LOCKED + "operation: fme_db_operation"), 1, tables, bucket, host, MaskKeys.FIXED)
        .write(
            List.of(new QueueWriter.Delivery("1", "g", body.replace('\'', '"'), 1, host.now())),
            host.now().plusSeconds(900));

    assertHolds("{'id':'a','version':6,'k':1}", "{'id':'b','version':6,'k':1}");
  }

  @ParameterizedTest
  @ValueSource(strings = {"set: [version = 1]", "remove: [version]", "version_attribute: version"})
  void nothingElseMayMoveTheLock(String setting) {
    assertThatThrownBy(() -> target(LOCKED + setting))
        .hasMessageContaining("which is the lock_attribute");
  }

  @ParameterizedTest
  @ValueSource(strings = {"lock_attribute: id, set: [k = 1]", LOCKED + "rename: {version: v}"})
  void theLockIsNoKeyAndKeepsItsName(String settings) {
    seed("{'id':'a','version':1}");

    assertThat(exits(2, run(update(settings))).error()).contains("as the lock_attribute");
  }

  @Test
  void aReplicaAndAFollowerHaveNoLock() {
    assertThatThrownBy(() -> FollowedCopy.check(target(LOCKED)))
        .hasMessageContaining("lock_attribute");
    assertThatThrownBy(
            () ->
                Config.parse(
                    "{datasets: [{table: Source, send_to: Orders}], targets: [{table: Orders, lock_attribute: v}]}",
                    "test"))
        .hasMessageContaining("a replica must hold the source's own numbers");
  }

  @ParameterizedTest
  @CsvSource(
      quoteCharacter = '`',
      value = {
        "`'__v':0`, 2",
        "`'Row_Version':7`, 2",
        "`'REV':7`, 2",
        "`'lockVersion':7`, 2",
        "`'version':1.5`, 0",
        "`'version':'7'`, 0",
        "`'versions':7`, 0",
        "`'v':7`, 0",
        "`'m':{'version':7}`, 0"
      })
  void aNumberThatLooksLikeALockStopsAChange(String attribute, int exitCode) {
    seed("{'id':'a'," + attribute + "}");

    exits(exitCode, run(update("set: [k = 1]")));

    assertThat(having("'k':1")).hasSize(exitCode == 0 ? 1 : 0);
    exits(0, run(update("lock_attribute: none, set: [k = 1]")));
  }

  @Test
  void onlyAnAttendedChangeOfAStoredItemStopsForIt() {
    seed("{'id':'a','version':1}", "{'id':'b','version':1}");
    String record = "{'id':'a','version':1,'k':%s}";

    assertThat(warnings(exits(0, run(update("set: [k = 1]").with(LoadIntent.DryRun.PLAIN)))))
        .contains("the real run will stop");
    assertThat(
            warnings(
                exits(
                    0,
                    run(load("operation: PUT", record.formatted(1)).with(new Starter.Schedule())))))
        .contains("lock_attribute");
    exits(0, run(delete("where: id = 'b'")));
    exits(0, run(load("table_handling: TRUNCATE_EXISTING", record.formatted(2))));
    exits(
        0, run(load("operation: PUT, version_attribute: version", "{'id':'a','version':2,'k':3}")));

    assertHolds("{'id':'a','version':2,'k':3}");
  }
}
