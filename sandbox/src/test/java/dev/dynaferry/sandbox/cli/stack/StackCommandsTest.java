package dev.dynaferry.sandbox.cli.stack;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.base.Json;
import dev.dynaferry.config.deploy.Deployment;
import dev.dynaferry.fake.RecoveryModel;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.Value;
import dev.dynaferry.queue.Message;
import dev.dynaferry.sandbox.gateway.Call;
import dev.dynaferry.sandbox.gateway.CallLog;
import dev.dynaferry.sandbox.gateway.Fault;
import dev.dynaferry.sandbox.gateway.Faults;
import dev.dynaferry.source.file.workbook.Workbooks;
import dev.dynaferry.store.FileStore;
import dev.dynaferry.store.StorageLayout;
import dev.dynaferry.table.ChangeStream;
import dev.dynaferry.table.Connection;
import dev.dynaferry.table.Table;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class StackCommandsTest extends OnOneStack {
  private static final String STACK = " --stack CliStack";

  @BeforeAll
  static void deploy() {
    deploy("command-line.yaml", "CliStack");
  }

  @Test
  void aDatasetRunsAndIsFollowedThroughItsTargetsLoad() {
    fill("CliSource", items(0, 12, 1));
    fill("CliStaging", items(0, 3, 0));
    String id = run("run source --yes --json" + STACK).exits(0).text("run");
    assertHolds("CliStaging", items(0, 12, 1));
    assertThat(run("status --wait --json " + id + STACK).exits(0).text("manifest"))
        .startsWith("s3://" + stack.bucket());
    assertThat(run("runs source" + STACK).exits(0).out()).contains(id);
    run("check" + STACK).exits(0);
  }

  @Test
  void aDatasetWithNoTargetRunsAndRecordsItsCaller() {
    fill("CliSource", items(0, 2, 1));
    String id = run("run alone --json" + STACK).exits(0).text("run");

    assertThat(run("status --json " + id + STACK).exits(0).text("caller")).startsWith("arn:");
  }

  @Test
  void aRunStartsThoughItsCallerCannotBeIdentified() {
    fill("CliSource", items(0, 2, 1));
    String id =
        runUnder(
                new Fault.Refused(403, "AccessDenied"),
                call -> call.action().equals("GetCallerIdentity"),
                "run alone --json" + STACK)
            .exits(0)
            .text("run");

    assertThat(run("status --json " + id + STACK).exits(0).text("caller"))
        .isEqualTo(System.getProperty("user.name"));
  }

  @Test
  void localFilesAreLoadedComparedTruncatedAndRestoredByTheLoader() {
    fill("CliStaging", items(0, 3, 0));
    String input = file(items(0, 8, 1));
    run("load " + input + " --table CliStaging" + STACK).exits(2);
    run("load " + input + " --table CliStaging --yes" + STACK).exits(0);
    run("diff " + input + " --target staging" + STACK).exits(0);
    String id = run("truncate CliStaging --yes --json" + STACK).exits(0).text("run");
    assertHolds("CliStaging", List.of());
    run("restore --yes " + id + STACK).exits(0);
    assertHolds("CliStaging", items(0, 8, 1));
  }

  @Test
  void theLoaderGetsTheLookupsOfAFileAndOfATableThatItCannotReach() {
    fill("CliSource", items("{'id':'s','customer':7,'tier':'gold'}"));
    fill("CliStaging", items("{'id':'old'}"));
    write("in.csv", "id,customer\na,7\nb,8\n");
    write("names.csv", "7,Ada\n8,Bob\n");

    run("load in.csv --target staging --yes --lookup `tiers=dynamodb:CliSource by customer` --lookup `names=names.csv by customer --header 'customer, name'`"
            + " --set `tier = lookup('tiers', customer, 'tier'), name = lookup('names', customer, 'name')`"
            + STACK)
        .exits(0);

    assertHolds(
        "CliStaging",
        items(
            "{'id':'a','customer':7,'name':'Ada','tier':'gold'}",
            "{'id':'b','customer':8,'name':'Bob'}"));
    FileStore bucket = aws.open("s3://" + stack.bucket());
    assertThat(bucket.list("_staging/staging/uploads/"))
        .noneMatch(
            file ->
                new String(bucket.read(file.path()).orElseThrow().bytes(), UTF_8)
                    .matches("(?s).*(Ada|gold).*"));
  }

  @Test
  void theLoaderWaitsForAnAnswerToItsPlanAndUndoesARun() {
    fill("CliStaging", items(0, 3, 0));
    String load = "load " + file(items(1, 5, 1)) + " --target staging" + STACK;
    assertThat(run(load, "n\n", true).exits(2).err())
        .contains("add 2 items, change 2 items, delete 1 item");
    run(load + " --plan p.jsonl").exits(0);
    assertHolds("CliStaging", items(0, 3, 0));

    String id =
        run("apply p.jsonl --json --target staging" + STACK, "y\n", true).exits(0).text("run");
    assertHolds("CliStaging", items(1, 5, 1));
    run("undo --yes " + id + STACK).exits(0);
    assertHolds("CliStaging", items(0, 3, 0));
  }

  @Test
  void whatTheRoleCannotDoIsRefused() {
    String input = file(items(0, 1, 1));
    assertThat(run("load " + input + " --table Other" + STACK).exits(2).err())
        .contains("none of its targets");
    assertThat(
            run("load "
                    + input
                    + " --target staging --table-handling DROP_AND_CREATE --yes"
                    + STACK)
                .exits(2)
                .err())
        .contains("dynamodb:DeleteTable");
    assertThat(run("copy CliSource CliStaging" + STACK).exits(2).err()).contains("send_to");
    assertThat(run("export CliSource --to out" + STACK).exits(2).err()).contains("dynaferry run");
    assertThat(run("send staging " + input + STACK).exits(2).err()).contains("dynaferry load");
  }

  @Test
  void sendMatchesAHeaderToAnAttributeOfMixedTypesAsALoadDoes() {
    run(
            "load - --operation PUT --partition-key id:S --table CliPlain",
            "{\"id\":\"m1\",\"Mixed\":1}\n{\"id\":\"m2\",\"Mixed\":\"a\"}",
            false)
        .exits(0);

    Result sent =
        run("send plain --json " + write("mixed.csv", "id,mixed\nm3,x\n") + STACK).exits(0);

    assertThat(sent.json().path("column_types").fieldNames())
        .toIterable()
        .containsExactly("id", "Mixed");
    assertThat(sent.json().get("run").isNull()).isTrue();
  }

  @Test
  void sendReadsTheSheetThatItIsGiven() {
    new Workbooks()
        .sheet("North", List.of(List.of("id"), List.of("n1")))
        .sheet("South", List.of(List.of("id"), List.of("s1"), List.of("s2")))
        .write(folder.resolve("a.xlsx"));

    assertThat(run("send plain a.xlsx --sheet South --json" + STACK).exits(0).count("sent"))
        .isEqualTo(2);
  }

  @Test
  void aWaitingRunIsCancelledAndResumed() {
    fill("CliStaging", items(0, 3, 0));
    stack.pause("StagingLoader");
    String input = file(items(0, 4, 7));
    CompletableFuture<Result> load =
        CompletableFuture.supplyAsync(
            () -> run("load " + input + " --target staging --yes" + STACK),
            job -> new Thread(job).start());
    stack.await("the run is asked for", () -> !stack.messagesByQueue().isEmpty());
    String id =
        run("runs staging --limit 1 --json" + STACK).exits(0).json().at("/runs/0/run").asText();
    run("cancel " + id + STACK).exits(0);
    load.join().exits(1);
    stack.resume("StagingLoader");
    run("resume " + id + STACK).exits(0);
    assertHolds("CliStaging", items(0, 4, 7));
  }

  @Test
  void sendRenamesOnceKeepsOrderAndIsNeverTakenForADuplicate() {
    String first = write("first.csv", "sku,a,b\nk0,0,x\nk0,1,y\n,2,z\n");
    Result sent = run("send swapped --json " + first + STACK).exits(3);
    assertThat(sent.count("sent")).isEqualTo(2);
    run("send swapped " + write("second.jsonl", "{\"sku\":\"k0\"}") + STACK).exits(0);
    run("send swapped " + first + STACK).exits(3);
    run("send swapped " + write("cut.json", "[{\"sku\":\"k1\"},{\"sku\"") + STACK).exits(2);
    stack.awaitIdle();
    assertHolds(
        "CliSwapped",
        List.of(
            Item.of(
                Map.of(
                    "id", new Value.Text("k0"), "b", Value.Num.of(1), "a", new Value.Text("y")))));
    assertThat(run("rejects swapped" + STACK).exits(0).out()).contains("first.csv line 4");
  }

  @Test
  void aFailedSendSaysHowFarIntoTheFileItGot() {
    String input = file(items(10_000, 14_100, 1));
    Result failed;
    try (CallLog calls = sandbox.gateway().record()) {
      AtomicInteger sends = new AtomicInteger();
      run("send plain " + file(items(10_000, 14_000, 0)) + STACK).exits(0);
      int firstWindow = calls.calls(StackCommandsTest::isSend).size();
      failed =
          runUnder(
              Fault.serverError(),
              call -> isSend(call) && sends.incrementAndGet() > firstWindow,
              "send plain --json " + input + STACK);
    }
    stack.awaitIdle();

    assertThat(failed.exits(1).count("sent")).isEqualTo(4000);
    assertThat(failed.text("error")).contains("The first 4,000 valid records went out");
    assertThat(
            run("diff " + file(items(10_000, 14_000, 1)) + " --json --table CliPlain")
                .count("unchanged"))
        .isEqualTo(4000);
    run("truncate CliPlain --yes").exits(0); // Other tests sample this table.
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void anInterruptedSendLeavesNoRecordsBehind(@TempDir Path temporary) throws Exception {
    environment.put("JAVA_TOOL_OPTIONS", "-Djava.io.tmpdir=" + temporary);
    CompletableFuture<Process> process = new CompletableFuture<>();
    Predicate<Call> interrupt =
        call ->
            isSend(call)
                && process.join().toHandle().destroy()
                && process.join().onExit().join() != null;
    try (Faults.Injection unused =
        sandbox.gateway().faults().times(1, Fault.accessDenied(), interrupt)) {
      process.complete(start(JAVA, "send plain " + file(items(0, 3, 1)) + STACK));
      finish(process.join()).exits(143);
    }

    assertThat(temporary).isDirectoryNotContaining("glob:**/dynaferry-*");
  }

  private static boolean isSend(Call call) {
    return call.action().startsWith("SendMessage");
  }

  @Test
  void redriveAsksAndThenGetsDeadLettersWritten() {
    assertThat(run("redrive plain --json" + STACK).exits(0).count("messages")).isZero();

    String deadLetters = stack.outputs().get("PlainDeadLetters");
    aws.queue(deadLetters)
        .send(List.of(new Message("group", "dead-1", "{\"id\":\"redriven\",\"edition\":6}")));
    assertThat(run("redrive plain" + STACK).exits(2).err())
        .contains("1 message", "CliPlain", "overwrite newer", "--yes");
    run("redrive plain" + STACK, "n\n", true).exits(2);
    assertThat(aws.queue(deadLetters).backlog()).isOne();

    assertThat(run("redrive plain --yes --json" + STACK).exits(0).count("messages")).isOne();
    stack.awaitIdle();
    assertThat(aws.queue(deadLetters).backlog()).isZero();
    assertThat(run("export CliPlain --to -").exits(0).out()).contains("redriven");
  }

  @Test
  void aTargetThatAsksToRewindsFromItsStreamAndFromAnExportThatNoFunctionWaitsFor() {
    assertThat(run("rewind --target plain --from 1m" + STACK).exits(2).err())
        .contains("rewind: true");
    fill("CliStaging", items(0, 3, 1));
    Table rewound = aws.open(Connection.OWN, "CliStaging");
    RecoveryModel recovery = sandbox.turnRecoveryOn("CliStaging");
    recovery.age(Duration.ofMinutes(30));
    rewound.writeBatch(items(0, 5, 2), List.of());
    recovery.age(Duration.ofMinutes(30));
    sandbox.turnStreamOn("CliStaging", ChangeStream.View.NEW_AND_OLD_IMAGES);

    CompletableFuture<Result> exported =
        CompletableFuture.supplyAsync(
            () -> run("rewind CliStaging --from 50m --to 20m --yes" + STACK));
    FileStore bucket = aws.open("s3://" + stack.bucket());
    stack.await("the run is set aside", () -> !bucket.list("_state/staging/held/").isEmpty());
    stack.awaitIdle();
    assertThat(exported).isNotDone();
    stack.await(
        "a sweep has found the export",
        () -> {
          stack.sweep("staging");
          stack.awaitIdle();
          return exported.isDone();
        });
    exported.join().exits(0);
    assertHolds("CliStaging", items(0, 3, 1));
    assertThat(bucket.list("_staging/staging/native/")).isEmpty();

    Instant from = Instant.now().truncatedTo(ChronoUnit.SECONDS);
    rewound.writeBatch(items(7, 9, 3), List.of());
    assertThat(
            run("rewind CliStaging --where `new.edition = 3` --yes --json --from " + from + STACK)
                .exits(0)
                .text("read_from"))
        .isEqualTo("stream");
    assertHolds("CliStaging", items(0, 3, 1));
    sandbox.turnStreamOff("CliStaging");
  }

  @Test
  void cancellingARewindDeletesTheExportThatItHasYetToRead() {
    fill("CliStaging", items(0, 3, 1));
    sandbox.turnRecoveryOn("CliStaging").age(Duration.ofHours(1));
    CompletableFuture<Result> rewind =
        CompletableFuture.supplyAsync(
            () -> run("rewind CliStaging --from 50m --to 20m --yes" + STACK));
    FileStore bucket = aws.open("s3://" + stack.bucket());
    stack.await(
        "the export has begun",
        () -> {
          stack.awaitIdle();
          return !bucket.list("_staging/staging/native/").isEmpty();
        });
    String id = bucket.folders("_staging/staging/native").get(0);

    run("cancel " + id + STACK).exits(0);

    rewind.join().exits(1);
    assertThat(bucket.list("_staging/staging/native/")).isEmpty();
    assertThat(run("resume " + id + STACK).exits(2).err()).contains("ended for good");
    stack.sweep("staging");
  }

  @Test
  void aLocalExportToADeployedDatasetsFolderLeavesGlueOfferingWhatItKeeps() {
    fill("CliSource", items(0, 2, 1));
    run("run alone" + STACK).exits(0);

    String kept = run(localExport() + " --keep-snapshots 1").exits(0).text("run");

    assertThat(runsThatGlueOffers()).containsExactly(kept);
  }

  @Test
  void aLocalPruneOfADeployedDatasetsFolderTellsGlueOrDeletesNothing() {
    fill("CliSource", items(0, 2, 1));
    String local = run(localExport()).exits(0).text("run");
    String deployed = run("run alone --json" + STACK).exits(0).text("run");
    String prune = "prune alone --older-than 0s --yes";
    FileStore bucket = aws.open("s3://" + stack.bucket());

    Result blind =
        runUnder(
            new Fault.Refused(403, "AccessDenied"),
            call -> call.action().equals("DescribeStacks"),
            prune);
    assertThat(runsThatGlueOffers()).contains(local).isSubsetOf(bucket.folders("alone/runs"));
    assertThat(blind.exits(1).err()).contains("CliStack", "Glue");

    run(prune).exits(0);
    assertThat(bucket.folders("alone/runs")).doesNotContain(local);
    assertThat(runsThatGlueOffers()).contains(deployed).isSubsetOf(bucket.folders("alone/runs"));
  }

  private static String localExport() {
    return "export CliSource --name alone --iceberg --json --to s3://" + stack.bucket();
  }

  private List<String> runsThatGlueOffers() {
    String database = Deployment.fromEnvironment(stack.environment("AloneScanner")).glueDatabase();
    String metadata =
        sandbox
            .gateway()
            .glue()
            .table(database, "alone")
            .orElseThrow()
            .at("/Parameters/metadata_location")
            .asText();
    return aws.open("s3://" + stack.bucket())
        .readJson(metadata.substring(metadata.indexOf("alone/iceberg/")), JsonNode.class)
        .orElseThrow()
        .findValuesAsText("dynaferry.run");
  }

  @Test
  void noRunStartsUnderANameThatIsAnotherStacks() {
    fill("CliSource", items(0, 2, 1));
    FileStore bucket = aws.open("s3://" + stack.bucket());
    Map.of("alone", "run alone", "plain", "load " + file(items(0, 2, 1)) + " --target plain --yes")
        .forEach(
            (name, command) -> {
              String claim = new StorageLayout(name).claim();
              List<String> runs = bucket.folders("_state/" + name + "/runs");
              bucket.put(claim, Json.bytes("Other"));
              Result refused = run(command + STACK);
              bucket.delete(List.of(claim));

              assertThat(refused.exits(1).err()).contains("belongs to the stack Other");
              assertThat(bucket.folders("_state/" + name + "/runs")).isEqualTo(runs);
            });
  }

  @Test
  void pruneDeletesNothingUnderANameThatIsAnotherStacks() {
    fill("CliSource", items(0, 2, 1));
    run("run alone" + STACK).exits(0);
    run("run alone" + STACK).exits(0);
    FileStore bucket = aws.open("s3://" + stack.bucket());
    List<String> snapshots = bucket.folders("alone/runs");
    String claim = new StorageLayout("alone").claim();

    bucket.put(claim, Json.bytes("Other"));
    Result named = run("prune alone --older-than 0s --yes" + STACK);
    Result all = run("prune --older-than 0s --yes" + STACK);
    bucket.delete(List.of(claim));

    assertThat(bucket.folders("alone/runs")).hasSizeGreaterThan(1).isEqualTo(snapshots);
    assertThat(named.exits(1).err()).contains("belongs to the stack Other");
    assertThat(all.exits(1).err()).contains("belongs to the stack Other");
  }
}
