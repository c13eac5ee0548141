package dev.dynaferry.sandbox.cli.write;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.base.Lists;
import dev.dynaferry.base.SystemHost;
import dev.dynaferry.fake.StreamControls;
import dev.dynaferry.sandbox.cli.AtTheCommandLine;
import dev.dynaferry.sandbox.gateway.Call;
import dev.dynaferry.sandbox.gateway.CallLog;
import dev.dynaferry.sandbox.gateway.Fault;
import dev.dynaferry.sandbox.gateway.Faults;
import dev.dynaferry.table.ChangeStream;
import dev.dynaferry.table.Connection;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FollowCommandsTest extends AtTheCommandLine {
  private final String copy = newName();
  private final String following =
      "copy " + table + " " + copy + " --follow --json --until-idle 1s";

  private final AtomicBoolean hasWritten = new AtomicBoolean();
  private final AtomicBoolean follows = new AtomicBoolean();

  @BeforeEach
  void fillTheSource() {
    fill(table, items(0, 30, 1));
  }

  private StreamControls turnStreamOn(ChangeStream.View view) {
    sandbox.turnStreamOn(table, view);
    return sandbox.gateway().streams().of(table);
  }

  private void delete(String id) {
    aws.open(Connection.OWN, table).writeBatch(List.of(), items("{'id':'" + id + "'}"));
  }

  /** Runs a copy, and has someone act when it first looks at the stream after its scan. */
  private Result whileFollowing(Runnable someoneElse, String command) {
    return runBeside(
        someoneElse, call -> isFollowing(call) && call.is(table, "DescribeStream"), command);
  }

  /** Notes each call, and tells whether the copy has gone on to the stream. */
  private boolean isFollowing(Call call) {
    if (call.writesItemsOf(copy)) {
      hasWritten.set(true);
    } else if (hasWritten.get() && call.is(table, "DescribeStream")) {
      follows.set(true);
    }
    return follows.get();
  }

  @Test
  void aCopyThatIsKilledUnderALiveWriterEndsEqualWhenResumed() throws Exception {
    StreamControls stream = turnStreamOn(ChangeStream.View.NEW_IMAGE);
    AtomicInteger writes = new AtomicInteger();
    AtomicInteger lastWrite = new AtomicInteger(Integer.MAX_VALUE);
    CompletableFuture<Void> writer =
        CompletableFuture.runAsync(
            () -> {
              Random random = new Random(1);
              for (int write;
                  (write = writes.incrementAndGet()) < lastWrite.get();
                  SystemHost.INSTANCE.sleep(Duration.ofMillis(15))) {
                if (random.nextInt(3) == 0) {
                  delete("k" + random.nextInt(60));
                } else {
                  put("{'id':'k" + random.nextInt(60) + "','edition':" + write + "}");
                }
                if (write % 40 == 0) {
                  stream.split();
                }
              }
            });
    environment.put("DYNAFERRY_STEP_SECONDS", "0.5");
    try {
      killDuring(call -> isFollowing(call) && call.is(copy, "BatchWriteItem"), following);
    } finally {
      lastWrite.set(writes.get() + 60);
    }

    Result resumed;
    try (CallLog calls = sandbox.gateway().record()) {
      resumed = run("resume --json " + lastRun().get("run").asText());
      assertThat(calls.calls(call -> call.is(table, "Scan")))
          .as("it goes on from its position")
          .isEmpty();
    }
    writer.join();

    assertThat(resumed.exits(0).count("deleted")).isPositive();
    assertHolds(copy, itemsOf(table));
    run("diff dynamodb:" + table + " --table " + copy).exits(0);
  }

  @Test
  void anItemThatStopsPassingOrGetsAnotherKeyLeavesTheCopyAndOneOfAWrongTypeIsRejected() {
    put("{'id':'k3','edition':1,'secret':'old'}");
    turnStreamOn(ChangeStream.View.NEW_AND_OLD_IMAGES);

    Result result =
        whileFollowing(
            () ->
                put(
                    "{'id':'k0','edition':9}",
                    "{'id':'k1','edition':2}",
                    "{'id':'k2','edition':1,'secret':5}",
                    "{'id':'k3','edition':1,'secret':'hush'}"),
            following
                + " --partition-key id:S --sort-key edition:N --where `edition < 5` --set `secret = upper(secret)`");

    assertThat(result.exits(3).count("rejected")).isOne();
    assertHolds(
        copy,
        Lists.join(
            items(
                "{'id':'k1','edition':2}",
                "{'id':'k2','edition':1}",
                "{'id':'k3','edition':1,'secret':'HUSH'}"),
            items(4, 30, 1)));
  }

  @ParameterizedTest
  @CsvSource({"trim, no longer has", "vanish, no longer has", "replace, another stream"})
  void aGapIsRepairedWithItsDeletesAndReported(String gap, String reason) {
    StreamControls stream = turnStreamOn(ChangeStream.View.NEW_IMAGE);

    Result result =
        whileFollowing(
            () -> {
              delete("k0");
              put("{'id':'k30','edition':1}");
              switch (gap) {
                case "trim" -> stream.trim();
                case "vanish" -> {
                  stream.rollOver();
                  stream.trimShards();
                }
                default -> {
                  sandbox.turnStreamOff(table);
                  put("{'id':'k31','edition':1}");
                  turnStreamOn(ChangeStream.View.NEW_IMAGE);
                }
              }
            },
            following);

    assertThat(result.exits(0).text("repaired_gap")).contains(reason);
    assertHolds(copy, itemsOf(table));
  }

  /**
   * Follows until a signal, and then has the application move to the copy, and the stream lapse.
   */
  private String cutOver() throws Exception {
    StreamControls stream = turnStreamOn(ChangeStream.View.NEW_IMAGE);
    Predicate<Call> firstLook =
        call -> {
          if (call.writesItemsOf(copy) && !hasWritten.getAndSet(true)) {
            put("{'id':'k30','edition':1}"); // So that the stream is not idle.
          }
          return isFollowing(call);
        };
    Result paused =
        terminateDuring(1, firstLook, "copy " + table + " " + copy + " --follow --until-idle 1s");
    String run = lastRun().get("run").asText();
    assertThat(paused.exits(143).err()).contains("end it for good: dynaferry cancel " + run);
    aws.open(Connection.OWN, copy).writeBatch(items(0, 10, 2), List.of());
    put("{'id':'k0','edition':1,'late':true}");
    stream.trim();
    return run;
  }

  @Test
  void aRepairThatBeginsOnResumeAsks() throws Exception {
    String run = cutOver();

    assertThat(run("resume " + run).exits(2).err()).contains("change 10 items", "Pass --yes");
    assertHolds(copy, Lists.join(items(0, 10, 2), items(10, 31, 1)));

    run("resume --yes " + run).exits(0);
    assertHolds(copy, itemsOf(table));
  }

  @Test
  void cancelEndsAFollowingCopyForGood() throws Exception {
    String run = cutOver();

    assertThat(run("cancel " + run).exits(0).out()).contains("was ended for good");

    assertThat(run("resume --yes " + run).exits(2).err()).contains("ended for good");
    assertHolds(copy, Lists.join(items(0, 10, 2), items(10, 31, 1)));
  }

  @Test
  void aSourceThatIsReplacedLeavesTheCopyAsItIs() {
    turnStreamOn(ChangeStream.View.NEW_IMAGE);

    Result result =
        whileFollowing(
            () -> {
              sandbox.turnStreamOff(table);
              run("load "
                      + file(items(0, 29, 2))
                      + " --table "
                      + table
                      + " --table-handling DROP_AND_CREATE --yes --work-dir setup")
                  .exits(0);
              turnStreamOn(ChangeStream.View.NEW_IMAGE);
            },
            following);

    assertThat(result.exits(1).text("error")).contains("someone else has deleted it");
    assertHolds(copy, items(0, 30, 1));
  }

  @Test
  void aStreamThatCannotBeFollowedGetsItsFixFromCopyAndFromCheck() {
    write(
        "dynaferry.yaml",
        "datasets: [{name: data, table: %s, send_to: copy, follow: true}]\ntargets: [{name: copy, table: %s, operation: fme_db_operation}]"
            .formatted(table, copy));
    Consumer<String> bothSay =
        fix -> {
          assertThat(run(following).exits(2).text("error")).contains(fix);
          assertThat(run("check").exits(2).out()).contains(fix);
        };

    bothSay.accept(
        "--table-name="
            + table
            + " --stream-specification StreamEnabled=true,StreamViewType=NEW_IMAGE");
    turnStreamOn(ChangeStream.View.KEYS_ONLY);
    bothSay.accept("StreamEnabled=false");
    sandbox.turnStreamOff(table);
    turnStreamOn(ChangeStream.View.NEW_IMAGE);
    for (String action : List.of("DescribeStream", "GetShardIterator", "GetRecords")) {
      try (Faults.Injection denial =
          sandbox.gateway().faults().always(Fault.accessDenied(), call -> call.is(table, action))) {
        bothSay.accept(
            "Following needs dynamodb:DescribeStream, dynamodb:GetShardIterator, dynamodb:GetRecords on");
        assertThat(denial.hits()).isPositive();
      }
    }
    assertThat(run(following + " --partition-key id:S --sort-key edition:N").exits(2).text("error"))
        .contains("StreamViewType=NEW_AND_OLD_IMAGES");
    assertThat(run(following + " --partition-key edition:N").exits(2).text("error"))
        .contains("can pass from one item to another");
    assertThat(run("check").exits(0).out()).contains("its stream read");
    assertThat(exists(copy)).isFalse();
  }

  @Test
  void aCopyThatWouldNotEndEqualIsRefused() {
    turnStreamOn(ChangeStream.View.NEW_IMAGE);
    fill(copy, items(50, 51, 1));

    assertThat(run(following).exits(2).text("error")).contains("TRUNCATE_EXISTING");
    assertThat(run(following + " --operation UPSERT").exits(2).text("error"))
        .contains("equal to its source");
    assertThat(run(following + " --where `edition < now()`").exits(2).text("error"))
        .contains("now()");
    assertThat(run("copy a11 b11 --until-idle 1s").exits(2).err()).contains("without --follow");
    assertHolds(copy, items(50, 51, 1));
  }
}
