package dev.dynaferry.sandbox.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.cli.Cli;
import dev.dynaferry.cli.console.Shell;
import dev.dynaferry.sandbox.gateway.Call;
import dev.dynaferry.sandbox.gateway.Fault;
import dev.dynaferry.sandbox.gateway.Faults;
import dev.dynaferry.table.Connection;
import dev.dynaferry.table.TableDefinition;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Commands on a table that another run has, or has left half changed. */
@DisabledOnOs(OS.WINDOWS)
class UnfinishedRunsTest extends AtTheCommandLine {
  private static final String RICH =
      " --partition-key id:S --gsi by-version=edition:N --read-capacity 900 --write-capacity 800";
  private final String dropping =
      " --table-handling DROP_AND_CREATE --partition-key id:S --yes --table " + table;
  private final String truncating = " --table-handling TRUNCATE_EXISTING --yes --table " + table;

  @ParameterizedTest
  @ValueSource(strings = {"resume", "cancel"})
  void aDropThatWasKilledStopsTheNextAndLosesNoIndex(String remedy) throws Exception {
    run("load " + file(items(0, 5, 1)) + RICH + " --table " + table).exits(0);
    TableDefinition before = definition();
    String drop = "load " + file(items(3, 9, 2)) + dropping;
    killDuring(call -> call.is(table, "DeleteTable"), drop);

    String said = run(drop).exits(2).err();

    String id = lastRun().get("run").asText();
    assertThat(said).contains("resume " + id, "undo " + id, "cancel " + id);
    run(remedy + " " + id).exits(0);
    run(drop).exits(0);
    assertThat(definition()).isEqualTo(before);
    assertHolds(table, items(3, 9, 2));
  }

  @Test
  void aHalfDoneTruncateStopsEveryWriterOfItsTableUntilItIsRestored() {
    fill(table, items(0, 5, 1));
    String source = newName();
    fill(source, items(0, 2, 3));
    write(
        "dynaferry.yaml",
        "datasets: [{name: d, table: %s, send_to: t}]\ntargets: [{name: t, table: %s, table_handling: TRUNCATE_EXISTING}]"
            .formatted(source, table));
    String input = file(items(3, 90, 2));
    AtomicInteger batches = new AtomicInteger();
    String id =
        runUnder(
                Fault.accessDenied(),
                call -> isWrite(call) && batches.incrementAndGet() > 1,
                "load --json " + input + truncating)
            .exits(1)
            .text("run");

    for (String command :
        List.of(
            "load " + input + truncating,
            "load --yes --target t " + input,
            "truncate --yes " + table,
            "copy --operation PUT " + source + " " + table,
            "run d --yes")) {
      assertThat(run(command).exits(2).err()).as(command).contains(id);
    }
    assertThat(run("load --dry-run " + input + truncating).exits(0).out()).contains(id);

    run("restore --yes " + id).exits(0);
    assertHolds(table, items(0, 5, 1));
    run("run d --yes").exits(0);
  }

  @Test
  void aRunThatFailedBeforeChangingAnythingStopsNoOther() {
    fill(table, items(0, 5, 1));
    String load = "load --json " + file(items(3, 9, 2)) + truncating;

    Result failed = runUnder(Fault.accessDenied(), call -> call.is(table, "Scan"), load).exits(1);

    assertThat(failed.json().required("may_have_changed").asBoolean()).isFalse();
    run(load).exits(0);
  }

  @Test
  void aResumedDropThatHasNotDroppedYetTakesItsBackupAgain() {
    fill(table, items(0, 5, 1));
    Predicate<Call> drops = call -> call.is(table, "DeleteTable");
    String id =
        runUnder(Fault.accessDenied(), drops, "load --json " + file(items(90, 99, 2)) + dropping)
            .exits(1)
            .text("run");
    aws.open(Connection.OWN, table).writeBatch(items(5, 7, 1), List.of());
    runUnder(Fault.accessDenied(), drops, "resume " + id).exits(1);
    aws.open(Connection.OWN, table).writeBatch(items(7, 9, 1), List.of());

    Result resumed = run("resume --json " + id).exits(0);

    assertThat(List.of(resumed.count("read"), resumed.count("written"))).containsOnly(9L);
    assertHolds(table, items(90, 99, 2));
    run("restore --yes " + id).exits(0);
    assertHolds(table, items(0, 9, 1));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void twoNamesForOneTableTakeTurns(boolean inS3) {
    String work = inS3 ? " --work-dir " + newBucket() : "";
    fill(table, items(0, 1, 0));
    write(
        "dynaferry.yaml",
        "targets: [{name: refresh, table: %s, table_handling: TRUNCATE_EXISTING}]"
            .formatted(table));
    CompletableFuture<Void> writing = new CompletableFuture<>();
    CompletableFuture<Void> released = new CompletableFuture<>();
    ByteArrayOutputStream said =
        new ByteArrayOutputStream() {
          @Override
          public void flush() {
            if (toString(UTF_8).startsWith("Waiting for another run")) {
              released.complete(null);
            }
          }
        };
    try (Faults.Injection unused =
        sandbox
            .gateway()
            .faults()
            .always(
                Fault.delay(Duration.ZERO),
                call -> isWrite(call) && writing.complete(null) && released.join() == null)) {
      CompletableFuture<Result> first =
          CompletableFuture.supplyAsync(
              () -> run("load --yes --target refresh " + file(items(0, 50, 1)) + work),
              job -> new Thread(job).start());
      writing.join();

      List<String> second =
          List.of(("load " + file(items(50, 100, 1)) + truncating + work).split(" "));
      assertThat(
              Cli.run(
                  second,
                  Shell.unattended(environment, folder, OutputStream.nullOutputStream(), said)))
          .isZero();
      released.complete(null);
      first.join().exits(0);
    } finally {
      released.complete(null);
    }

    assertHolds(table, items(50, 100, 1));
  }

  private TableDefinition definition() {
    return aws.open(Connection.OWN, table).describe().orElseThrow().definition();
  }
}
