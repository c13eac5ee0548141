package dev.dynaferry.sandbox.cli.write;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.base.Lists;
import dev.dynaferry.cli.Cli;
import dev.dynaferry.cli.console.Shell;
import dev.dynaferry.sandbox.cli.AtTheCommandLine;
import dev.dynaferry.sandbox.gateway.Fault;
import dev.dynaferry.sandbox.gateway.Faults;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WritingCommandsTest extends AtTheCommandLine {
  private final String truncating = " --table-handling TRUNCATE_EXISTING --table " + table;

  @Test
  void standardInputLoadsThroughAPrivateFolderThatKeepsNoItems() throws IOException {
    Result result =
        run("load - --partition-key id:S --json --table " + table, lines(items(0, 30, 1)), false)
            .exits(0);
    assertThat(result.json().fieldNames())
        .toIterable()
        .contains(
            "run",
            "status",
            "read",
            "written",
            "deleted",
            "unchanged",
            "rejected",
            "duplicates",
            "read_units",
            "write_units");
    assertHolds(table, items(0, 30, 1));
    assertThat(
            PosixFilePermissions.toString(
                Files.getPosixFilePermissions(folder.resolve(".dynaferry"))))
        .isEqualTo("rwx------");
    assertThat(folder.resolve(".dynaferry/.gitignore")).content().endsWith("*\n");
    assertThat(Lists.join(workFiles("_spools"), workFiles("_staging"))).isEmpty();
  }

  @Test
  void badInputChangesNothingAndItsRejectsLoadOnceMended() throws IOException {
    String load =
        "load "
            + write("bad.jsonl", "{\"id\":\"a\"}\n{\"name\":\"b\"}\n")
            + " --partition-key id:S --table "
            + table;
    assertThat(run(load).exits(2).err()).contains("bad.jsonl line 2");
    assertThat(exists(table)).isFalse();
    assertThat(workFiles("_staging")).isEmpty();

    String id = run(load + " --max-rejects 1 --json").exits(3).text("run");
    assertThat(run("rejects --json " + table).exits(0).count("rejected")).isEqualTo(2);
    write(
        "mend.jsonl",
        run("rejects " + table + " --run " + id).exits(0).out().replace("\"name\"", "\"id\""));
    assertThat(run("load mend.jsonl --operation PUT --table " + table).exits(2).err())
        .contains("newer writes");
    assertThat(
            run("load mend.jsonl --operation PUT --yes --json --table " + table)
                .exits(0)
                .count("written"))
        .isEqualTo(1);
  }

  @Test
  void truncatingAsksFirstAndRestoreUndoesIt() {
    fill(table, items(0, 10, 1));
    assertThat(run("truncate " + table).exits(2).err())
        .contains("account 000000000000", "us-east-1", "10 items", "--yes");
    run("truncate " + table, "n\n", true).exits(2);
    assertThat(run("truncate --dry-run --json " + table).exits(0).count("deleted")).isEqualTo(10);
    run("load " + file(items(0, 2, 1)) + truncating + " --yes --max-deletes 3").exits(2);
    assertHolds(table, items(0, 10, 1));

    String id = run("truncate --json " + table, "y\n", true).exits(0).text("run");
    assertHolds(table, List.of());
    fill(table, items(0, 1, 2));
    run("restore " + id).exits(2);
    run("restore --yes --missing-only " + id).exits(0);
    assertHolds(table, Lists.join(items(0, 1, 2), items(1, 10, 1)));
    run("restore --yes " + id).exits(0);
    assertHolds(table, items(0, 10, 1));
    assertThat(run("runs --limit 4 --json").exits(0).json().findValuesAsText("action"))
        .containsExactly("restore", "restore", "restore", "truncate");
  }

  @Test
  void copyMakesAnEqualTableAndDiffShowsWhatChanges() {
    String copy = newName();
    fill(table, items(0, 20, 1));
    run("copy " + table + " " + copy + " --max-read-units 500").exits(0);
    run("diff dynamodb:" + table + " --table " + copy).exits(0);
    fill(table, Lists.join(items(1, 19, 1), items(19, 20, 2)));
    assertThat(run("diff dynamodb:" + table + " --table " + copy).exits(3).out())
        .contains("2 keys", "- id=\"k0\"", "~ id=\"k19\"  edition: 1 -> 2");
  }

  @Test
  void resumeAndRestoreReturnToTheRunsOwnPlaceOrRefuse() {
    fill(table, items(0, 10, 1));
    String id;
    try (Faults.Injection denied =
        sandbox.gateway().faults().always(Fault.accessDenied(), this::isWrite)) {
      id = run("load " + file(items(5, 15, 2)) + truncating + " --yes --json").exits(1).text("run");
      assertThat(denied.hits()).isPositive();
    }
    run("export " + table + " --to out").exits(0);
    String elsewhere = sandbox.endpoint().toString().replace("127.0.0.1", "localhost");
    assertThat(run("resume " + id + " --region eu-west-1").exits(2).err())
        .contains("us-east-1", "eu-west-1");
    run("restore " + id + " --yes --endpoint-url " + elsewhere).exits(2);

    environment.put("AWS_ENDPOINT_URL", "http://127.0.0.1:9");
    run("resume " + id).exits(0);
    assertHolds(table, items(5, 15, 2));
  }

  @Test
  void anEndpointWithoutStsWorks() {
    try (Faults.Injection refused =
        sandbox
            .gateway()
            .faults()
            .always(
                new Fault.Refused(400, "UnknownOperationException"),
                call -> call.service().equals("sts"))) {
      fill(table, items(0, 3, 1));
      run("truncate " + table, "yes\n", true).exits(0);
      assertThat(refused.hits()).isPositive();
    }
    assertHolds(table, List.of());
  }

  @Test
  void aRunningLoadCanBeCancelledAndASecondOneWaitsItsTurn() {
    fill(table, items(0, 1, 1));
    CompletableFuture<Void> writing = new CompletableFuture<>();
    CompletableFuture<Void> released = new CompletableFuture<>();
    ExecutorService threads = Executors.newCachedThreadPool();
    String load = "load --operation PUT --table " + table + " ";
    try (Faults.Injection held =
        sandbox
            .gateway()
            .faults()
            .always(
                Fault.delay(Duration.ZERO),
                call ->
                    call.is(table, "BatchWriteItem")
                        && writing.complete(null)
                        && released.join() == null)) {
      CompletableFuture<Result> first =
          CompletableFuture.supplyAsync(() -> run(load + file(items(0, 5, 2))), threads);
      writing.join();
      JsonNode running = run("runs --json").exits(0).json().at("/runs/0");
      assertThat(running.get("status").asText()).isEqualTo("running");
      OutputStream releasing =
          new ByteArrayOutputStream() {
            @Override
            public void flush() {
              if (toString(UTF_8).startsWith("Waiting for another run")) {
                released.complete(null);
              }
            }
          };
      run("cancel " + running.get("run").asText()).exits(0);
      assertThat(
              Cli.run(
                  List.of((load + file(items(0, 5, 3))).split(" ")),
                  Shell.unattended(
                      environment, folder, OutputStream.nullOutputStream(), releasing)))
          .isZero();
      assertThat(first.join().exits(1).out()).contains("was cancelled");
      assertThat(held.hits()).isOne();
    } finally {
      released.complete(null);
      threads.shutdown();
    }
    assertHolds(table, items(0, 5, 3));
  }

  @ParameterizedTest
  @ValueSource(strings = {"--lsi by-total=total:N", "--gsi by-id=id:N"})
  void restoreUndoesADropWhoseIndexesDoNotFitTheOldKey(String index) {
    fill(table, items(0, 3, 1));
    String input = write("new.jsonl", "{\"customer\":\"c\",\"placed\":1}");
    String drop =
        " --table-handling DROP_AND_CREATE --partition-key customer:S --sort-key placed:N ";
    String id =
        run("load " + input + " --yes --json --table " + table + drop + index).exits(0).text("run");

    run("restore --yes " + id).exits(0);

    assertHolds(table, items(0, 3, 1));
  }
}
