package dev.dynaferry.sandbox.deployed;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.config.deploy.Deployment;
import dev.dynaferry.format.Manifest;
import dev.dynaferry.item.Item;
import dev.dynaferry.report.RunStatus;
import dev.dynaferry.sandbox.gateway.CallLog;
import dev.dynaferry.sandbox.gateway.Fault;
import dev.dynaferry.sandbox.stack.Invocation;
import dev.dynaferry.sandbox.stack.StackOptions;
import dev.dynaferry.store.FileInfo;
import java.util.List;
import org.junit.jupiter.api.Test;

class ScheduledRunTest extends OnTheTemplate {
  private static final List<Item> ITEMS = items(0, 100, 1);

  @Test
  void aRunIsMadeKnownInGlueInMetricsAndOnTheBus() {
    deploy();
    user.createTable(SOURCE, KEY, ITEMS);

    fire("orders");

    String run = user.latest("orders").run();
    JsonNode table = glueTable("orders");
    assertThat(table.at("/StorageDescriptor/Location").asText())
        .isEqualTo("s3://" + stack.bucket() + "/orders/runs/" + run + "/data/");
    assertThat(table.at("/StorageDescriptor/Columns").findValuesAsText("Name"))
        .contains("id", "version");
    assertThat(metric("orders", "RunsSucceeded")).isEqualTo(1);
    assertThat(metric("orders", "Read")).isEqualTo(100);
    assertThat(metric("orders", "ReadUnits")).isPositive();
    assertThat(metric("replica", "Written")).isEqualTo(100);
    assertThat(stack.aws().gateway().events().received())
        .filteredOn(event -> event.at("/detail/manifest").asText().contains(stack.bucket()))
        .singleElement()
        .satisfies(
            event -> {
              assertThat(event.path("source").asText()).isEqualTo("dynaferry");
              assertThat(event.path("detail-type").asText()).isEqualTo("Run Finished");
              assertThat(event.at("/detail/run").asText()).isEqualTo(run);
              assertThat(event.at("/detail/stack").asText()).isEqualTo(stack.name());
              assertThat(event.at("/detail/status").asText()).isEqualTo("succeeded");
              assertThat(event.at("/detail/read").asInt()).isEqualTo(100);
            });
  }

  @Test
  void oneSegmentGoesOnForMoreStepsThanLambdaAllowsALoop() {
    deploy(template(), StackOptions.ON_DEMAND.withShortestSteps());
    user.createTable(SOURCE, KEY, ITEMS);

    sweep("once");

    assertThat(stack.invocations("OnceScanner"))
        .noneMatch(Invocation::failed)
        .filteredOn(
            each ->
                json(json(each.event()).at("/Records/0/body").asText())
                    .at("/step/stage")
                    .asText()
                    .equals("scan"))
        .hasSizeGreaterThan(20);
    assertThat(user.snapshot("once")).containsExactlyInAnyOrderElementsOf(ITEMS);
  }

  @Test
  void theSweepStartsOnceOnlyOnce() {
    deploy();
    user.createTable(SOURCE, KEY, ITEMS.subList(0, 10));

    sweep("once");
    sweep("once");
    sweep("orders");

    assertRuns("once", RunStatus.SUCCEEDED);
    assertRuns("orders");
    assertThat(user.latest("once").itemCount()).isEqualTo(10);
  }

  @Test
  void duplicatedScheduleEventsAndTaskMessagesChangeNothing() {
    deploy();
    user.createTable(SOURCE, KEY, ITEMS);
    stack.redeliver("OrdersScanner", 6);
    fire("orders");
    List<FileInfo> files = user.bucket().list("");
    List<Invocation> originals =
        both(stack.invocations("OrdersPlanner"), stack.invocations("OrdersScanner"));

    CallLog again =
        callsOf(() -> originals.forEach(each -> stack.invoke(each.function(), each.event())));

    assertRuns("orders", RunStatus.SUCCEEDED);
    assertThat(lastRun("orders").counts().read()).isEqualTo(100);
    assertThat(stack.calls().itemsWritten(COPY)).isEqualTo(100);
    assertThat(again.calls(call -> call.service().equals("dynamodb"))).isEmpty();
    assertThat(user.bucket().list("")).isEqualTo(files);
    assertThat(stack.invocations()).noneMatch(Invocation::failed);
    assertThat(user.snapshot("orders")).containsExactlyInAnyOrderElementsOf(ITEMS);
  }

  @Test
  void aScheduleThatFiresDuringARunIsSkipped() {
    deploy();
    user.createTable(SOURCE, KEY, ITEMS);
    stack.pause("OrdersScanner");

    fire("orders");
    fire("orders");
    stack.resume("OrdersScanner");
    stack.awaitIdle();

    assertRuns("orders", RunStatus.SUCCEEDED, RunStatus.SKIPPED);
    assertThat(metric("orders", "RunsSkipped")).isEqualTo(1);
    assertHolds(COPY, ITEMS);
  }

  @Test
  void aMissingTableDoesNotStopTheOthers() {
    deploy();
    user.createTable(SOURCE, KEY, ITEMS);

    fire("several");

    assertThat(user.snapshot("several/" + SOURCE)).containsExactlyInAnyOrderElementsOf(ITEMS);
    assertThat(user.reports("several"))
        .hasSize(2)
        .filteredOn(report -> report.status() != RunStatus.SUCCEEDED)
        .singleElement()
        .satisfies(report -> assertThat(report.error()).contains("WiredMissing"));
    assertThat(metric("several", "RunsFailed")).isEqualTo(1);
  }

  @Test
  void aDeadLetteredSegmentFailsItsRunAndThePreviousSnapshotStays() {
    // Two tries in place of the template's twenty, each of which waits out the SDK's own retries.
    deploy(
        template()
            .edited(
                json ->
                    json.findParents("maxReceiveCount")
                        .forEach(policy -> ((ObjectNode) policy).put("maxReceiveCount", 2))),
        StackOptions.ON_DEMAND);
    user.createTable(SOURCE, KEY, ITEMS);
    fire("orders");
    Manifest previous = user.latest("orders");
    user.put(SOURCE, items(0, 100, 2));
    faults()
        .always(
            Fault.serverError(),
            call ->
                call.action().equals("PutObject")
                    && call.resource().contains("/scan/steps/00000002/00000001"));

    fire("orders");
    stack.await("the run has ended", () -> lastRun("orders").status().isOver());
    stack.awaitIdle();

    assertRuns("orders", RunStatus.SUCCEEDED, RunStatus.FAILED);
    assertThat(lastRun("orders").error()).contains("failed on every try");
    assertThat(
            user.bucket()
                .list("_staging/orders/tasks/" + lastRun("orders").run() + "/scan/finished/"))
        .hasSize(3);
    assertThat(user.latest("orders")).isEqualTo(previous);
    assertThat(glueTable("orders").at("/StorageDescriptor/Location").asText())
        .contains(previous.run());
    assertThat(metric("orders", "RunsFailed")).isEqualTo(1);
    assertHolds(COPY, ITEMS);
  }

  @Test
  void withoutItsGrantToSendTasksTheScannerFailsTheRun() {
    deploy(template().withoutGrant("OrdersScanner", "sqs:SendMessage"), StackOptions.ON_DEMAND);
    expectedDenials = List.of("sqs:SendMessage");
    user.createTable(SOURCE, KEY, ITEMS);

    fire("orders");

    assertRuns("orders", RunStatus.FAILED);
    assertThat(lastRun("orders").error()).contains("sqs:SendMessage");
    assertThat(user.bucket().list("orders/")).isEmpty();
  }

  private void sweep(String dataset) {
    stack.sweep(dataset);
    stack.awaitIdle();
  }

  private JsonNode glueTable(String name) {
    String database = Deployment.fromEnvironment(stack.environment("OrdersScanner")).glueDatabase();
    return stack.aws().gateway().glue().table(database, name).orElseThrow();
  }
}
