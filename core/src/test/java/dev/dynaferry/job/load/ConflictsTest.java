package dev.dynaferry.job.load;

import static dev.dynaferry.job.JobsOnFakes.items;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dynaferry.base.Failure;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.Value;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An application writes to the table between a load's plan and its writes. */
class ConflictsTest extends OnFakes {
  private static final String OLD = "{'id':'a','edition':1}";
  private static final String NEWER = "{'id':'a','edition':99,'by':'app'}";
  private static final String TRUNCATE = "table_handling: TRUNCATE_EXISTING";

  private RunReport loadBeside(String written, String settings, String... records) {
    beforeFirstWrite(() -> put(written));
    return run(load(settings, records));
  }

  private static Failure denial() {
    return new Failure(Failure.Kind.DENIED, "Cannot write: access is denied");
  }

  private void denyWritesAfter(int allowed) {
    onWrites(
        (number, proceed) -> {
          if (number > allowed) {
            throw denial();
          }
          return proceed.get();
        });
  }

  private static String[] editions(int count, int edition) {
    return IntStream.range(0, count)
        .mapToObj(i -> "{'id':'k" + i + "','edition':" + edition + "}")
        .toArray(String[]::new);
  }

  @Test
  void aTruncateKeepsALaterVersion() {
    seed(NEWER, "{'id':'b','edition':1}", "{'id':'c','edition':9}");
    RunReport loaded =
        exits(
            0, run(load(TRUNCATE + ", version_attribute: edition", OLD, "{'id':'b','edition':2}")));
    assertHolds(NEWER, "{'id':'b','edition':2}");
    assertThat(loaded.counts().unchanged()).isOne();
  }

  @Test
  void aLoadWithNoOperationOverwritesNothingInATableThatWasEmpty() {
    seed();
    RunReport loaded = exits(3, loadBeside(NEWER, "", OLD, "{'id':'b'}"));
    assertHolds(NEWER, "{'id':'b'}");
    assertThat(rejects(loaded))
        .singleElement()
        .asString()
        .contains("nothing is overwritten by default");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'id':'a','edition':7}",
        "{'id':'b','edition':7}",
        "{'id':'b','edition':1,'added':[1]}",
        "{'id':'c','edition':7}"
      })
  void whatATruncateMeetsAfterItsScanComesBackWithUndo(String written) {
    seed(OLD, "{'id':'b','edition':1}");
    String[] input = {"{'id':'a','edition':2}", "{'id':'c','edition':2}"};
    RunReport loaded = exits(0, loadBeside(written, TRUNCATE, input));
    assertHolds(input);

    exits(0, undo(loaded));
    Map<Value, Item> before = new HashMap<>();
    items(OLD, "{'id':'b','edition':1}", written).forEach(item -> before.put(item.get("id"), item));
    assertThat(table.items()).containsExactlyInAnyOrderElementsOf(before.values());
  }

  @Test
  void whatAResumedTruncateMeetsComesBackWithUndo() {
    seed(OLD, "{'id':'b','edition':1}");
    denyWritesAfter(0);
    RunReport failed = exits(1, run(load(TRUNCATE, "{'id':'a','edition':2}")));
    String[] written = {"{'id':'a','edition':7}", "{'id':'b','edition':7}"};
    put(written);

    exits(0, resume(failed));
    assertHolds("{'id':'a','edition':2}");
    exits(0, undo(failed));
    assertHolds(written);
  }

  @ParameterizedTest
  @CsvSource({"DELETE, 0", "UPDATE, 3"})
  void anItemThatHasStoppedMatchingIsLeftAlone(String operation, int exitCode) {
    seed("{'id':'a','email':'old','plan':'free'}");
    String moved = "{'id':'a','email':'new','plan':'free'}";
    exits(
        exitCode,
        loadBeside(
            moved,
            "match_columns: [email], operation: " + operation,
            "{'email':'old','plan':'paid'}"));
    assertHolds(moved);
  }

  @Test
  void recordsThatWereFoldedAreAllPlannedAgain() {
    seed(OLD);
    exits(
        0,
        loadBeside(
            "{'id':'k','c':3,'d':4}", "operation: UPSERT", "{'id':'k','a':1}", "{'id':'k','b':2}"));
    exits(
        0,
        loadBeside(
            "{'id':'a','x':0,'y':0}",
            "operation: UPDATE",
            "{'id':'a','x':1,'dynaferry_remove':['y']}",
            "{'id':'a','z':1}"));
    assertHolds("{'id':'a','x':1,'z':1}", "{'id':'k','a':1,'b':2,'c':3,'d':4}");
  }

  @Test
  void aRepeatedWindowKeepsItsRejectsOutOfThePlan() {
    seed(OLD);
    // The first round meets the application in both items, and the second fails.
    onWrites(
        (number, proceed) -> {
          if (number == 1) {
            put("{'id':'k','by':'app'}", "{'id':'a','edition':7}");
          }
          if (number > 2) {
            throw denial();
          }
          return proceed.get();
        });
    RunReport failed =
        exits(
            1,
            run(
                load(
                    "operation: fme_db_operation",
                    "{'fme_db_operation':'INSERT','id':'k','edition':1}",
                    "{'fme_db_operation':'UPDATE','id':'a','edition':2}")));

    exits(3, resume(failed));
    exits(0, undo(failed, new UndoPlanner.Request(true, false, Map.of())));
    assertHolds("{'id':'k','by':'app'}", "{'id':'a','edition':7}");
  }

  @Test
  void conflictsWithLargeItemsAreRejectedOnceTheyFillAWindowsMemory() {
    seed(OLD);
    String large = "\\u0001".repeat(300_000);
    beforeFirstWrite(
        () ->
            IntStream.range(0, 20).forEach(i -> put("{'id':'k" + i + "','text':'" + large + "'}")));
    RunReport loaded = exits(3, run(load("operation: INSERT", editions(20, 1))));
    assertThat(loaded.counts().rejected()).isEqualTo(20);
    assertThat(rejects(loaded).stream().filter(line -> line.contains("\"stored\"")).count())
        .isBetween(1L, 13L);
  }

  @Test
  void anItemThatNeverStandsStillIsARejectAfterAFewTries() {
    seed(OLD);
    onWrites(
        (number, proceed) -> {
          put("{'id':'a','edition':" + (100 + number) + "}");
          return proceed.get();
        });
    RunReport loaded = exits(3, run(load("operation: UPDATE", "{'id':'a','edition':2}")));
    assertHolds("{'id':'a','edition':105}");
    assertThat(rejects(loaded))
        .singleElement()
        .asString()
        .contains("each of 5 tries")
        .doesNotContain("may_have_applied");

    exits(0, undo(loaded));
    assertHolds("{'id':'a','edition':105}");
  }

  @Test
  void theUndoOfAFailedRunLeavesOutWhatWasNeverSent() {
    seed(editions(40, 1));
    denyWritesAfter(10);
    RunReport failed = exits(1, run(load("operation: PUT", editions(40, 2))));
    // The application now makes the very changes that the run did not get to.
    Stream.of(editions(40, 2)).forEach(this::put);

    assertThat(exits(0, undo(failed)).counts().changed()).isEqualTo(10);
    assertThatThrownBy(() -> resume(failed)).hasMessageContaining("a later run has started");
  }
}
