package dev.dynaferry.sandbox.cli.write;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.item.Item;
import dev.dynaferry.item.Value;
import dev.dynaferry.sandbox.cli.AtTheCommandLine;
import dev.dynaferry.sandbox.gateway.Fault;
import dev.dynaferry.sandbox.gateway.Faults;
import dev.dynaferry.table.Connection;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.commons.io.input.ProxyInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each test has an application write to the table at the worst moment for a load. */
class BesideAnApplicationTest extends AtTheCommandLine {
  private static final String OLD = "{'id':'a','edition':1}";
  private static final String NEWER = "{'id':'a','edition':99,'by':'app'}";

  private Result loadBeside(String written, String flags, String... records) {
    return runBeside(
        () -> put(written),
        this::isWrite,
        "load " + file(items(records)) + " --json --table " + table + " " + flags);
  }

  @ParameterizedTest
  @CsvSource({
    "--operation INSERT, 3",
    "--version-attribute edition, 0",
    "--operation PUT --version-attribute edition, 0"
  })
  void aRunThatCreatesItsTableKeepsANewerItem(String flags, int exitCode) {
    loadBeside(NEWER, "--partition-key id:S " + flags, OLD).exits(exitCode);
    assertHolds(table, items(NEWER));
  }

  @Test
  void aMissingOnlyRestoreThatCreatesItsTableKeepsANewerItem() {
    fill(table, items(OLD));
    String run = run("truncate --yes --json " + table).exits(0).text("run");
    aws.open(Connection.OWN, table).drop();
    runBeside(() -> put(NEWER), this::isWrite, "restore --missing-only --yes " + run).exits(0);
    assertHolds(table, items(NEWER));
  }

  @Test
  void aTruncateKeepsALaterVersion() {
    fill(table, items(NEWER, "{'id':'b','edition':1}", "{'id':'c','edition':9}"));
    Result loaded =
        run("load "
                + file(items(OLD, "{'id':'b','edition':2}"))
                + " --table-handling TRUNCATE_EXISTING --version-attribute edition --yes --json --table "
                + table)
            .exits(0);
    assertHolds(table, items(NEWER, "{'id':'b','edition':2}"));
    assertThat(loaded.count("unchanged")).isOne();
  }

  @Test
  void aLoadWithNoOperationOverwritesNothingInATableThatWasEmpty() {
    fill(table, items(OLD));
    run("truncate --yes " + table).exits(0);
    Result loaded = loadBeside(NEWER, "", OLD, "{'id':'b'}").exits(3);
    assertHolds(table, items(NEWER, "{'id':'b'}"));
    assertThat(loaded.count("rejected")).isOne();
    assertThat(run("rejects " + table).out()).contains("nothing is overwritten by default");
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
    fill(table, items(OLD, "{'id':'b','edition':1}"));
    String[] input = {"{'id':'a','edition':2}", "{'id':'c','edition':2}"};
    String run =
        loadBeside(written, "--table-handling TRUNCATE_EXISTING --yes", input).exits(0).text("run");
    assertHolds(table, items(input));

    run("undo --yes " + run).exits(0);
    Map<Value, Item> before = new HashMap<>();
    items(OLD, "{'id':'b','edition':1}", written).forEach(item -> before.put(item.get("id"), item));
    assertHolds(table, List.copyOf(before.values()));
  }

  @Test
  void whatAResumedTruncateMeetsComesBackWithUndo() {
    fill(table, items(OLD, "{'id':'b','edition':1}"));
    String run =
        runUnder(
                Fault.accessDenied(),
                this::isWrite,
                "load "
                    + file(items("{'id':'a','edition':2}"))
                    + " --table-handling TRUNCATE_EXISTING --yes --json --table "
                    + table)
            .exits(1)
            .text("run");
    String[] written = {"{'id':'a','edition':7}", "{'id':'b','edition':7}"};
    put(written);
    run("resume " + run).exits(0);
    assertHolds(table, items("{'id':'a','edition':2}"));

    run("undo --yes " + run).exits(0);
    assertHolds(table, items(written));
  }

  @ParameterizedTest
  @CsvSource({"DELETE, 0", "UPDATE, 3"})
  void anItemThatHasStoppedMatchingIsLeftAlone(String operation, int exitCode) {
    fill(table, items("{'id':'a','email':'old','plan':'free'}"));
    String moved = "{'id':'a','email':'new','plan':'free'}";
    loadBeside(
            moved,
            "--match-columns email --yes --operation " + operation,
            "{'email':'old','plan':'paid'}")
        .exits(exitCode);
    assertHolds(table, items(moved));
  }

  @Test
  void otherAttributesKeepWhatIsWrittenToThemInALoadAndInItsUndo() {
    fill(table, items("{'id':'a','price':1,'stock':5}"));
    String run =
        loadBeside(
                "{'id':'a','price':1,'stock':4}",
                "--operation PUT",
                "{'id':'a','price':2,'stock':5}")
            .exits(0)
            .text("run");
    assertHolds(table, items("{'id':'a','price':2,'stock':4}"));

    put("{'id':'a','price':2,'stock':3}");
    run("undo --yes " + run).exits(0);
    assertHolds(table, items("{'id':'a','price':1,'stock':3}"));
  }

  @Test
  void recordsThatWereFoldedAreAllPlannedAgain() {
    fill(table, items(OLD));
    loadBeside(
            "{'id':'k','c':3,'d':4}", "--operation UPSERT", "{'id':'k','a':1}", "{'id':'k','b':2}")
        .exits(0);
    String removal =
        write(
            "removal.jsonl",
            "{\"id\":\"a\",\"x\":1,\"dynaferry_remove\":[\"y\"]}\n{\"id\":\"a\",\"z\":1}\n");
    runBeside(
            () -> put("{'id':'a','x':0,'y':0}"),
            this::isWrite,
            "load " + removal + " --operation UPDATE --table " + table)
        .exits(0);
    assertHolds(table, items("{'id':'a','x':1,'z':1}", "{'id':'k','a':1,'b':2,'c':3,'d':4}"));
  }

  @Test
  void aRepeatedWindowKeepsItsRejectsOutOfThePlan() {
    fill(table, items(OLD));
    AtomicInteger writes = new AtomicInteger();
    String load =
        "load "
            + write("mixed.csv", "fme_db_operation,id,edition\nINSERT,k,1\nUPDATE,a,2\n")
            + " --json --table "
            + table;
    String run;
    // The first round meets the application in both items, and the second fails.
    try (Faults.Injection unused =
        sandbox
            .gateway()
            .faults()
            .always(
                Fault.accessDenied(),
                call -> call.is(table, "UpdateItem") && writes.incrementAndGet() > 1)) {
      run =
          runBeside(
                  () -> put("{'id':'k','by':'app'}", "{'id':'a','edition':7}"), this::isWrite, load)
              .exits(1)
              .text("run");
    }
    run("resume " + run).exits(3);
    run("undo --yes --force " + run).exits(0);
    assertHolds(table, items("{'id':'k','by':'app'}", "{'id':'a','edition':7}"));
  }

  @Test
  void conflictsWithLargeItemsAreRejectedOnceTheyFillAWindowsMemory() {
    fill(table, items(OLD));
    String large = "\\u0001".repeat(300_000);
    Runnable fillAll =
        () ->
            IntStream.range(0, 20).forEach(i -> put("{'id':'k" + i + "','text':'" + large + "'}"));
    Result loaded =
        runBeside(
                fillAll,
                this::isWrite,
                "load " + file(items(0, 20, 1)) + " --operation INSERT --json --table " + table)
            .exits(3);
    assertThat(loaded.count("rejected")).isEqualTo(20);
    assertThat(
            run("rejects " + table)
                .out()
                .lines()
                .filter(line -> line.contains("\"stored\""))
                .count())
        .isBetween(1L, 13L);
  }

  @Test
  void anItemThatNeverStandsStillIsARejectAfterAFewTries() {
    fill(table, items(OLD));
    AtomicInteger version = new AtomicInteger(100);
    Result loaded =
        runUnder(
                Fault.delay(Duration.ZERO),
                call -> {
                  if (call.is(table, "UpdateItem")) {
                    put("{'id':'a','edition':" + version.incrementAndGet() + "}");
                  }
                  return call.is(table, "UpdateItem");
                },
                "load "
                    + file(items("{'id':'a','edition':2}"))
                    + " --operation UPDATE --json --table "
                    + table)
            .exits(3);

    assertHolds(table, items("{'id':'a','edition':105}"));
    assertThat(run("rejects " + table).out())
        .contains("each of 5 tries")
        .doesNotContain("may_have_applied");
    run("undo --yes " + loaded.text("run")).exits(0);
    assertHolds(table, items("{'id':'a','edition':105}"));
  }

  @Test
  void theUndoOfAFailedRunLeavesOutWhatWasNeverSent() {
    fill(table, items(0, 40, 1));
    AtomicInteger calls = new AtomicInteger();
    String run =
        runUnder(
                Fault.accessDenied(),
                call -> isWrite(call) && calls.incrementAndGet() > 10,
                "load " + file(items(0, 40, 2)) + " --operation PUT --json --table " + table)
            .exits(1)
            .text("run");
    // The application now makes the very changes that the run did not get to.
    fill(table, items(0, 40, 2));

    assertThat(run("undo --yes --json " + run).exits(0).count("changed")).isEqualTo(10);
    assertThat(run("resume " + run).exits(2).err()).contains("a later run has started");
  }

  @Test
  void aKilledRunIsUndone() throws Exception {
    fill(table, items(0, 40, 1));
    killDuring(
        this::isWrite, "load " + file(items(20, 60, 2)) + " --operation UPSERT --table " + table);
    run("undo --yes --in-doubt " + lastRun().get("run").asText()).exits(0);
    assertHolds(table, items(0, 40, 1));
  }

  @ParameterizedTest
  @ValueSource(strings = {"DROP_AND_CREATE", "TRUNCATE_EXISTING --no-undo"})
  void anUnguardedRunBacksUpWhatWasWrittenWhileItsQuestionStood(String handling) {
    fill(table, items(OLD));
    InputStream slowAnswer =
        new ProxyInputStream(new ByteArrayInputStream("y\n".getBytes(UTF_8))) {
          @Override
          protected void beforeRead(int bytes) {
            put(NEWER);
          }
        };
    run(
            "load "
                + file(items("{'id':'b'}"))
                + " --table-handling "
                + handling
                + " --table "
                + table,
            slowAnswer,
            true)
        .exits(0);
    run("undo --yes " + lastRun().get("run").asText()).exits(0);
    assertHolds(table, items(NEWER));
  }
}
