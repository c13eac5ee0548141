package dev.dynaferry.sandbox.deployed;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.cli.Cli;
import dev.dynaferry.cli.console.Shell;
import dev.dynaferry.item.KeyAttribute;
import dev.dynaferry.item.Operation;
import dev.dynaferry.item.Type;
import dev.dynaferry.report.RunStatus;
import dev.dynaferry.sandbox.gateway.Fault;
import dev.dynaferry.sandbox.gateway.Faults;
import dev.dynaferry.table.Capacity;
import dev.dynaferry.table.Index;
import dev.dynaferry.table.Table;
import dev.dynaferry.table.TableDefinition;
import dev.dynaferry.table.TableSettings;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Deployed loads of one table, through several targets and after failures. */
class SharedTableTest extends OnTheTemplate {
  @TempDir Path folder;

  @Test
  void twoTargetsOfOneTableTakeTurns() {
    deploy();
    user.createTable(COPY, KEY, items(0, 5, 0));
    stack.pause("EmptiedLoader");
    user.upload("emptied", "a.jsonl", file(Operation.PUT, items(0, 50, 1)));
    stack.awaitIdle();

    user.upload("replica", "b.jsonl", file(Operation.PUT, items(50, 100, 1)));
    stack.awaitIdle();

    assertRuns("replica", RunStatus.WAITING);
    stack.resume("EmptiedLoader");
    stack.awaitIdle();
    stack.sweep("replica");
    stack.awaitIdle();
    assertHolds(COPY, items(0, 100, 1));
  }

  @ParameterizedTest
  @ValueSource(strings = {"CreateTable", "UpdateTimeToLive"})
  void anUploadReportsAnUnfinishedDropAndKeepsWhatTheTableHad(String failing) {
    deploy();
    Index index =
        new Index(
            "by-version",
            Index.Scope.GLOBAL,
            List.of(new KeyAttribute("version", Type.N)),
            List.of(),
            Index.Projection.ALL,
            List.of(),
            new Capacity(70, 60));
    TableDefinition definition = new TableDefinition(KEY, List.of(index), new Capacity(900, 800));
    TableSettings settings =
        new TableSettings("expires", 7, Map.of("team", "shop"), null, null, null, null, null);
    Table table = user.table(COPY);
    table.create(definition, settings);
    stack.await("the table is active", () -> table.describe().orElseThrow().status().isUsable());
    table.finishSettings(settings);
    String unfinished = failUpload("recreated", failing);

    user.upload("recreated", "b.jsonl", file(Operation.PUT, items(0, 5, 2)));
    stack.awaitIdle();

    assertThat(user.results("recreated").get(1).path("unfinished_run").asText())
        .isEqualTo(unfinished);
    assertHolds(COPY, items(0, 5, 2));
    assertThat(table.describe().orElseThrow().definition()).isEqualTo(definition);
    assertThat(table.settings()).isEqualTo(settings);
  }

  @Test
  void aCommandStopsForAnUnfinishedRunUntilThatIsCancelled() throws IOException {
    deploy();
    user.createTable(COPY, KEY, items(0, 5, 0));
    Files.writeString(folder.resolve("in.jsonl"), file(Operation.PUT, items(0, 5, 2)));
    String unfinished = failUpload("emptied", "UpdateItem");
    ByteArrayOutputStream said = new ByteArrayOutputStream();

    assertThat(command("load in.jsonl --target replica", said)).isEqualTo(2);

    assertThat(said.toString(UTF_8)).contains("resume " + unfinished + " --stack " + stack.name());
    assertThat(command("cancel " + unfinished, said)).isZero();
    assertThat(command("load in.jsonl --target replica", said)).isZero();
    assertRuns("emptied", RunStatus.CANCELLED);
    assertHolds(COPY, items(0, 5, 2));
  }

  @Test
  void aCommandThatWaitsBehindARunWhichThenFailsStopsToo() throws IOException {
    deploy();
    user.createTable(COPY, KEY, items(0, 5, 0));
    Files.writeString(folder.resolve("in.jsonl"), file(Operation.PUT, items(0, 5, 2)));
    stack.pause("EmptiedLoader");
    user.upload("emptied", "a.jsonl", file(Operation.PUT, items(0, 5, 1)));
    stack.awaitIdle();
    ByteArrayOutputStream said = new ByteArrayOutputStream();
    CompletableFuture<Integer> waiting =
        CompletableFuture.supplyAsync(
            () -> command("load in.jsonl --target replica", said), job -> new Thread(job).start());
    stack.await("the command follows its run", () -> said.toString(UTF_8).contains("Following"));

    faults()
        .always(
            new Fault.Refused(400, "Broken"),
            call -> call.caller().equals("EmptiedLoader") && call.writesItemsOf(COPY));
    stack.resume("EmptiedLoader");

    assertThat(waiting.join()).isEqualTo(2);
    assertThat(said.toString(UTF_8)).contains(lastRun("emptied").run());
    assertHolds(COPY, items(0, 5, 0));
  }

  @Test
  void aCanaryHoldsUploadsAndCommandsUntilItIsResumed() throws IOException {
    deploy();
    user.createTable(COPY, KEY, items(0, 5, 0));
    Files.writeString(folder.resolve("in.jsonl"), file(Operation.PUT, items(0, 5, 2)));
    String load = "load in.jsonl --target replica --lock-attribute none";
    ByteArrayOutputStream said = new ByteArrayOutputStream();

    assertThat(command(load + " --canary 2", said)).as("%s", said).isZero();

    String run = lastRun("replica").run() + " --stack " + stack.name();
    assertThat(said.toString(UTF_8))
        .contains(
            "is paused after its canary of 2 items",
            "version changed in 5",
            "To write the rest: dynaferry resume " + run,
            "To undo it: dynaferry undo " + run);
    assertThat(command(load, said)).isEqualTo(2);
    user.upload("replica", "b.jsonl", file(Operation.PUT, items(3, 5, 3)));
    stack.awaitIdle();
    assertRuns("replica", RunStatus.PAUSED, RunStatus.WAITING);
    command("check", said);
    assertThat(said.toString(UTF_8)).contains("uploads and scheduled loads wait (1 so far)");

    assertThat(command("resume " + run.split(" ")[0], said)).isZero();
    stack.awaitIdle();

    assertHolds(COPY, both(items(0, 3, 2), items(3, 5, 3)));
  }

  /** Uploads a file whose load fails at an action, and gives its run. */
  private String failUpload(String target, String action) {
    try (Faults.Injection unused =
        faults().always(new Fault.Refused(400, "Broken"), call -> call.is(COPY, action))) {
      user.upload(target, "a.jsonl", file(Operation.PUT, items(0, 5, 1)));
      stack.awaitIdle();
    }
    assertRuns(target, RunStatus.FAILED);
    return lastRun(target).run();
  }

  private int command(String words, OutputStream said) {
    return Cli.run(
        List.of((words + " --stack " + stack.name()).split(" ")),
        Shell.unattended(stack.aws().environment(), folder, said, said));
  }
}
