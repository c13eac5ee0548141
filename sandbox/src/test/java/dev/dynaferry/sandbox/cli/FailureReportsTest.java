package dev.dynaferry.sandbox.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.dynaferry.cli.Cli;
import dev.dynaferry.sandbox.gateway.Call;
import dev.dynaferry.sandbox.gateway.CallLog;
import dev.dynaferry.sandbox.gateway.Fault;
import dev.dynaferry.sandbox.gateway.Faults;
import dev.dynaferry.sandbox.gateway.LoopbackServer;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a command says when it fails: whose fault it was, what changed, and what can go on. */
@DisabledOnOs(OS.WINDOWS)
class FailureReportsTest extends AtTheCommandLine {
  /** Its keys have expired, so it is asked again and again. It fails once for each file "fail". */
  private static final String CREDENTIAL_PROCESS =
      """
      rm fail 2>/dev/null && exit 1
      [ -e signed-out ] && exit 1
      echo '{"Version":1,"AccessKeyId":"test","SecretAccessKey":"test","SessionToken":"test","Expiration":"2020-01-01T00:00:00Z"}'
      """;

  @Test
  void aLoadOutlastsOneFailedRefreshOfItsCredentials() throws Exception {
    loadWhileCreating("fail").exits(0);

    assertThat(folder.resolve("fail")).doesNotExist();
    assertHolds(table, items(0, 100, 1));
  }

  @Test
  void aLoadThatLosesItsCredentialsSaysThatItWroteAndResumes() throws Exception {
    Result failed = loadWhileCreating("signed-out").exits(1);

    assertThat(failed.text("error")).contains("credentials");
    assertThat(failed.json().path("may_have_changed").asBoolean()).isTrue();
    assertThat(failed.json().path("counts_are_lower_bounds").asBoolean()).isTrue();
    assertThat(run("status " + failed.text("run")).out()).contains("at least");
    Files.delete(folder.resolve("signed-out"));
    assertThat(finish(start(JAVA, "resume --json " + failed.text("run"))).exits(0).count("written"))
        .isEqualTo(100);
    assertHolds(table, items(0, 100, 1));
  }

  /**
   * Loads 100 items a batch at a time, and creates a file during the second. That batch outlasts
   * the second for which the SDK keeps expired keys.
   */
  private Result loadWhileCreating(String file) throws Exception {
    write("credentials.sh", CREDENTIAL_PROCESS);
    write("config", "[profile p]\ncredential_process = sh credentials.sh\n");
    environment.put("AWS_CONFIG_FILE", folder.resolve("config").toString());
    AtomicInteger batches = new AtomicInteger();
    try (Faults.Injection unused =
        sandbox
            .gateway()
            .faults()
            .always(
                Fault.delay(Duration.ofMillis(1200)),
                call ->
                    call.is(table, "BatchWriteItem")
                        && batches.incrementAndGet() == 2
                        && write(file, "").equals(file))) {
      return finish(
          start(
              JAVA,
              "load "
                  + file(items(0, 100, 1))
                  + " --profile p --json --max-write-units 49 --partition-key id:S --table "
                  + table));
    }
  }

  @Test
  void aFailedLoadCountsTheBatchesThatGotThrough() {
    AtomicInteger batches = new AtomicInteger();

    Result failed =
        runUnder(
            Fault.accessDenied(),
            call -> call.is(table, "BatchWriteItem") && batches.incrementAndGet() > 2,
            "load " + file(items(0, 100, 1)) + " --json --partition-key id:S --table " + table);

    assertThat(failed.exits(1).count("written")).isEqualTo(50);
  }

  @Test
  void aFailureAfterARunsWritesIsNotCalledBadInput() {
    String replica = replicateWith("");
    try (CallLog calls = sandbox.gateway().record()) {
      runUnder(
              Fault.accessDenied(),
              call -> call.is(replica, "DescribeTable") && calls.itemsWritten(replica) == 3,
              "run d")
          .exits(1);
    }
  }

  @Test
  void aRetriedSendKeepsEachRejectOnce() {
    String replica = replicateWith(", version_attribute: edition");
    run("load " + write("odd.jsonl", "{\"id\":\"odd\"}") + " --operation PUT --table " + table)
        .exits(0);
    String id =
        runUnder(Fault.accessDenied(), call -> call.is(replica, "PutItem"), "run d --json")
            .exits(1)
            .text("run");

    run("resume " + id).exits(3);

    assertThat(run("rejects t").exits(0).out().lines()).hasSize(1);
  }

  private String replicateWith(String settings) {
    String replica = newName();
    fill(table, items(0, 3, 1));
    write(
        "dynaferry.yaml",
        "datasets: [{name: d, table: %s, send_to: t}]\ntargets: [{name: t, table: %s, operation: fme_db_operation%s}]"
            .formatted(table, replica, settings));
    return replica;
  }

  @ParameterizedTest
  @CsvSource({"name, --max-rejects 5", "id, --operation UPDATE"})
  void aLoadThatWouldRejectEveryRecordCreatesNoTable(String attribute, String flags) {
    String input = write("in.jsonl", "{\"%s\":\"a\"}\n{\"%1$s\":\"b\"}\n".formatted(attribute));

    Result refused = run("load " + input + " --partition-key id:S --table " + table + " " + flags);

    assertThat(refused.exits(2).err()).contains("every record");
    assertThat(exists(table)).isFalse();
    assertThat(run("rejects " + table).exits(0).out().lines()).hasSize(2);
  }

  @Test
  void aLoadWhoseEveryWriteIsRejectedDoesNotSayThatItSucceeded() {
    fill(table, items(0, 3, 1));

    assertThat(
            run("load " + file(items(0, 3, 2)) + " --operation INSERT --table " + table)
                .exits(3)
                .out())
        .contains("rejected every record")
        .doesNotContain("succeeded");
  }

  @Test
  void aMaxDeletesThatEqualsTheDefaultHoldsLikeAnyOther() {
    String replica = replicateWith(", max_deletes: 50%");
    run("run d").exits(0);
    fill(table, items(0, 1, 1));

    assertThat(run("run d --max-deletes unlimited").exits(1).err()).contains("max_deletes is 50%");
    String deletes = file(items(0, 3, 1));
    assertThat(run("load " + deletes + " --target t --operation DELETE").exits(2).err())
        .contains("max_deletes, which is 50%");
    assertHolds(replica, items(0, 3, 1));
  }

  @Test
  void aRoleIsAssumedAtTheEndpointOfStsAndNotAtThatOfTheTables() throws Exception {
    HttpServer tablesAlone = LoopbackServer.bind();
    tablesAlone.start();
    environment.put("AWS_ENDPOINT_URL_STS", sandbox.endpoint().toString());
    try (CallLog calls = sandbox.gateway().record()) {
      finish(
          start(
              JAVA,
              "tables --role-arn arn:aws:iam::111122223333:role/any --endpoint-url http://127.0.0.1:"
                  + tablesAlone.getAddress().getPort()));

      assertThat(calls.calls(call -> true)).extracting(Call::action).containsOnly("AssumeRole");
    } finally {
      tablesAlone.stop(0);
    }
  }

  @Test
  void aJavaThatLacksAModuleIsToldFromAFullDisk() throws Exception {
    List<String> bare = ChildJava.command(Cli.class, "--limit-modules", "java.base");

    assertThat(finish(start(bare, "runs --work-dir " + newBucket())).exits(1).err())
        .contains("lacks the module that has javax.xml")
        .doesNotContain("tmpdir");
  }
}
