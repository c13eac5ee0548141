package dev.dynaferry.sandbox.cli.write;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.base.Lists;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.Value;
import dev.dynaferry.sandbox.cli.AtTheCommandLine;
import dev.dynaferry.sandbox.gateway.Call;
import dev.dynaferry.sandbox.gateway.Fault;
import dev.dynaferry.sandbox.gateway.Faults;
import dev.dynaferry.table.Connection;
import dev.dynaferry.table.Table;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;

/** What the commands say and print when writes are stopped, in doubt, or overwritten. */
@DisabledOnOs(OS.WINDOWS)
class LostWritesTest extends AtTheCommandLine {
  private final String ship =
      "update " + table + " --where `s = 'PAID'` --set `s = 'SHIPPED'` --yes";

  @BeforeEach
  void fillWithOrders() {
    fill(
        table,
        IntStream.range(0, 120).mapToObj(i -> item("{'id':'k" + i + "','s':'PAID'}")).toList());
  }

  private Predicate<Call> writeNumber(int least) {
    AtomicInteger writes = new AtomicInteger();
    return call -> isWrite(call) && writes.incrementAndGet() >= least;
  }

  private List<Item> withStatus(String status) {
    return itemsOf(table).stream()
        .filter(item -> item.get("s").equals(new Value.Text(status)))
        .toList();
  }

  private void shipTheRest() {
    for (List<Item> batch : Lists.inGroups(withStatus("PAID"), Table.MAX_BATCH_ITEMS)) {
      aws.open(Connection.OWN, table)
          .writeBatch(
              batch.stream().map(order -> order.with(item("{'s':'SHIPPED','by':'app'}"))).toList(),
              List.of());
    }
  }

  /** Runs the command that a result prints after these words. */
  private Result runPrinted(Result result, String lead, String flags) {
    String line =
        result.out().lines().filter(each -> each.startsWith(lead)).findFirst().orElseThrow();
    return run(line.substring(line.indexOf("dynaferry ") + "dynaferry ".length()) + " " + flags);
  }

  @Test
  void aSignalPausesTheRunWithExactCounts() throws Exception {
    Result paused = terminateDuring(1, writeNumber(40), ship).exits(143);
    int shipped = withStatus("SHIPPED").size();
    String run = lastRun().get("run").asText();

    assertThat(shipped).isBetween(40, 64);
    assertThat(paused.err()).contains("dynaferry resume " + run);
    assertThat(run("status " + run).exits(0).out())
        .contains("was paused", shipped + " written", shipped + " write units")
        .doesNotContain("at least");
    shipTheRest();
    assertThat(run("undo --yes --json " + run).exits(0).count("changed")).isEqualTo(shipped);
    assertThat(withStatus("PAID")).hasSize(shipped).noneMatch(order -> order.get("by") != null);
  }

  @Test
  void aSecondSignalStopsAtOnceAndUndoLeavesTheLinesInDoubt() throws Exception {
    terminateDuring(2, writeNumber(33), ship).exits(143);
    shipTheRest();

    Result undone = run("undo --yes " + lastRun().get("run").asText()).exits(3);

    assertThat(undone.out()).contains("32 written", "32 lines left alone");
    assertThat(withStatus("PAID")).hasSize(32).noneMatch(order -> order.get("by") != null);
    runPrinted(undone, "To take them back too", "--yes").exits(0);
    assertThat(withStatus("PAID")).hasSize(64);
  }

  @Test
  void theCommandThatARunPrintsSendsItsOverwrittenLinesAgain() {
    Result result =
        runBeside(
                () -> put("{'id':'k7','s':'PAID','by':'app'}"),
                call -> call.is(table, "BatchGetItem"),
                ship + " --work-dir w")
            .exits(3);
    assertThat(result.out()).contains("1 item was as before", "may have meant it");

    runPrinted(result, "To send them again", "--yes").exits(0);

    assertThat(withStatus("SHIPPED"))
        .hasSize(120)
        .contains(item("{'id':'k7','s':'SHIPPED','by':'app'}"));
  }

  @Test
  void theAdviceToForceSaysWhatThatWouldOverwrite() {
    String run = run(ship + " --json").exits(0).text("run");
    put("{'id':'k7','s':'REFUNDED'}");

    assertThat(run("undo --yes " + run).exits(3).out())
        .contains("--force would overwrite what others have since written to those items: \"s\"");
  }

  @Test
  void transactionConflictsAreWaitedOut() {
    try (Faults.Injection conflicts =
        sandbox
            .gateway()
            .faults()
            .times(8, new Fault.Refused(400, "TransactionConflictException"), this::isWrite)) {
      run("update " + table + " --where `id = 'k1'` --set `s = s || '!'` --yes").exits(0);
      assertThat(conflicts.hits()).isEqualTo(8);
    }

    assertThat(withStatus("PAID!")).hasSize(1);
  }

  @Test
  void yesDoesNotLiftTheStopAtAGlobalTable() {
    try (DynamoDbClient client = aws.configure(DynamoDbClient.builder()).build()) {
      client.updateTable(
          request ->
              request
                  .tableName(table)
                  .replicaUpdates(
                      update -> update.create(replica -> replica.regionName("eu-west-1"))));
    }

    assertThat(run(ship).exits(2).err()).contains("--accept global-table");
    assertThat(withStatus("SHIPPED")).isEmpty();
    run(ship + " --accept global-table").exits(0);
  }
}
