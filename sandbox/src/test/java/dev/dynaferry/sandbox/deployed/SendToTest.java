package dev.dynaferry.sandbox.deployed;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.format.Manifest;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.Operation;
import dev.dynaferry.item.Value;
import dev.dynaferry.report.RunStatus;
import dev.dynaferry.sandbox.gateway.CallLog;
import dev.dynaferry.sandbox.gateway.Fault;
import dev.dynaferry.sandbox.gateway.Faults;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SendToTest extends OnTheTemplate {
  @Test
  void aReplicaThatWasDeletedIsFilledAgain() {
    deploy();
    user.createTable(SOURCE, KEY, items(0, 20, 1));
    fire("orders");
    user.table(COPY).drop();
    stack.await("the replica is gone", () -> user.table(COPY).describe().isEmpty());
    user.put(SOURCE, items(20, 21, 1));

    fire("orders");

    assertHolds(COPY, items(0, 21, 1));
  }

  @Test
  void aReplicaThatItsWriterHasRecreatedOrThatWasEmptiedIsFilledAgain() {
    deploy();
    user.createTable(SOURCE, KEY, items(0, 200, 1));
    fire("orders");
    user.table(COPY).drop();
    stack.await("the replica is gone", () -> user.table(COPY).describe().isEmpty());
    user.send("replica", "any", records(Operation.PUT, items(0, 150, 1)));
    stack.awaitIdle();

    fire("orders");
    assertHolds(COPY, items(0, 200, 1));

    user.type("truncate --target emptied --yes");
    fire("orders");
    assertHolds(COPY, items(0, 200, 1));
  }

  @Test
  void aFirstRunReportsExtraItemsAndAnExportInBetweenLosesNoDelete(@TempDir Path work) {
    deploy();
    user.createTable(SOURCE, KEY, items(0, 20, 1));
    user.createTable(COPY, KEY, items(18, 22, 2));
    fire("orders");
    assertThat(lastRun("orders").exitCode()).isEqualTo(3);
    assertThat(logged("run finished").get(0).path("extra").asInt()).isEqualTo(2);
    assertThat(metric("orders", "RunsWithExtraItems")).isOne();

    user.table(SOURCE).writeBatch(List.of(), items(0, 3, 1).stream().map(KEY::keyOf).toList());
    user.typeHere(
        "export %s --name orders --to s3://%s --work-dir %s"
            .formatted(SOURCE, stack.bucket(), work));
    fire("orders");

    assertHolds(COPY, both(items(3, 20, 1), items(20, 22, 2)));
  }

  @Test
  void theWriterWritesTheChangedPercentAloneEvenAfterARunFailedWhileSending() {
    deploy();
    user.createTable(SOURCE, KEY, items(0, 1000, 1));
    fire("orders");

    changeTenItems(0);
    assertThat(callsOf(() -> fire("orders")).itemsWritten(COPY)).isEqualTo(10);
    assertHolds(COPY, user.items(SOURCE));

    changeTenItems(100);
    long beforeFailing;
    AtomicInteger sends = new AtomicInteger();
    try (Faults.Injection denial =
        faults()
            .always(
                Fault.accessDenied(),
                call ->
                    call.action().startsWith("SendMessage")
                        && stack.queueUrl("replica").endsWith(call.resource())
                        && sends.incrementAndGet() > 1)) {
      beforeFailing = callsOf(() -> fire("orders")).itemsWritten(COPY);
      assertThat(denial.hits()).isPositive();
    }
    assertThat(beforeFailing).isBetween(1L, 9L);

    changeTenItems(200);
    assertThat(callsOf(() -> fire("orders")).itemsWritten(COPY)).isEqualTo(20 - beforeFailing);
    assertHolds(COPY, user.items(SOURCE));
    assertRuns(
        "orders", RunStatus.SUCCEEDED, RunStatus.SUCCEEDED, RunStatus.FAILED, RunStatus.SUCCEEDED);
  }

  @Test
  void aRecordTooLargeForAMessageGoesThroughTheBucket() {
    deploy();
    // 300 KB in the table, and 1.8 MB as JSON.
    Item large = item(0, 1).with(Item.of(Map.of("text", new Value.Text("\u0001".repeat(300_000)))));
    List<Item> items = both(List.of(large), items(1, 10, 1));
    user.createTable(SOURCE, KEY, items);

    fire("orders");

    assertHolds(COPY, items);
    assertThat(user.bucket().list("_staging/replica/large/")).hasSize(1);
  }

  @Test
  void aRunThatWouldDeleteMoreThanMaxDeletesSendsNothing() {
    deploy();
    user.createTable(SOURCE, KEY, items(0, 20, 1));
    fire("orders");
    user.table(SOURCE).writeBatch(List.of(), items(0, 11, 1).stream().map(KEY::keyOf).toList());

    fire("orders");

    assertRuns("orders", RunStatus.SUCCEEDED, RunStatus.FAILED);
    assertThat(lastRun("orders").error()).contains("11 of 20", "max_deletes");
    assertHolds(COPY, items(0, 20, 1));
  }

  @Test
  void aTargetThatTruncatesHasItsDriftRepaired() {
    deploy();
    user.createTable(SOURCE, KEY, items(0, 100, 1));
    user.createTable(COPY, KEY, both(items(2, 97, 1), items(97, 104, 2)));

    CallLog calls = callsOf(() -> fire("to-emptied"));

    assertRuns("emptied", RunStatus.SUCCEEDED);
    assertHolds(COPY, items(0, 100, 1));
    assertThat(calls.itemsWritten(COPY)).as("2 missing, 3 altered, 4 extra").isEqualTo(9);
    assertThat(backup("emptied").itemCount()).isEqualTo(102);
  }

  @Test
  void aTargetThatDropsIsSavedDroppedOnceAndFilled() {
    deploy();
    user.createTable(SOURCE, KEY, items(0, 100, 1));
    user.createTable(COPY, KEY, items(80, 110, 2));

    CallLog calls = callsOf(() -> fire("to-recreated"));

    assertRuns("recreated", RunStatus.SUCCEEDED);
    assertHolds(COPY, items(0, 100, 1));
    assertThat(calls.calls(call -> call.is(COPY, "DeleteTable"))).hasSize(1);
    assertThat(backup("recreated").itemCount()).isEqualTo(30);
  }

  private Manifest backup(String target) {
    return Manifest.find(
            user.bucket(), target + "/backups/" + lastRun(target).run() + "/" + Manifest.FILE)
        .orElseThrow();
  }

  /** Removes three, changes four and adds three. */
  private void changeTenItems(int first) {
    user.table(SOURCE)
        .writeBatch(
            both(items(first + 3, first + 7, 2), items(first + 1000, first + 1003, 1)),
            items(first, first + 3, 1).stream().map(KEY::keyOf).toList());
  }
}
