package dev.dynaferry.sandbox.deployed;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.cli.Cli;
import dev.dynaferry.cli.console.Shell;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.Operation;
import dev.dynaferry.item.Value;
import dev.dynaferry.report.RunStatus;
import dev.dynaferry.sandbox.gateway.Call;
import dev.dynaferry.sandbox.gateway.CallLog;
import dev.dynaferry.sandbox.gateway.Fault;
import dev.dynaferry.sandbox.gateway.Gateway;
import dev.dynaferry.sandbox.stack.StackOptions;
import dev.dynaferry.table.ChangeStream;
import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

/**
 * Causes each alarm in turn, on one stack, and types the command in its text. The live-migration
 * example has every kind of alarm. It is deployed under another name than it was synthesized with.
 */
class AlarmsTest extends OnTheTemplate {
  private static final String DATASET = "old-orders";
  private static final String TARGET = "new-orders";
  private static final String OLD = "Orders";
  private static final String NEW = "NewOrders";
  private static final String WRITER = "NewOrdersWriter";
  private static final String SECRET = "private-value";

  /**
   * @param alarm its logical id, without the hash
   * @param answer a pattern for the line with which its command names the cause
   */
  private record Case(String alarm, Runnable cause, String answer, Runnable afterwards) {
    Case(String alarm, Runnable cause, String answer) {
      this(alarm, cause, answer, () -> {});
    }
  }

  private record Printed(int exitCode, String text) {}

  private final MovingClock clock = new MovingClock();
  private AlarmJudge judge;

  private List<Case> cases() {
    return List.of(
        new Case(
            "SharedMonitoringRunsWithExtraItemsAlarm",
            this::sweep,
            "old-orders .*replica has 1 item that the source lacks"),
        new Case(
            "SharedMonitoringRunsFailedAlarm",
            this::denyAScan,
            "problem +old-orders +its last run failed .*Allow dynamodb:Scan",
            this::isNoLongerAProblemOnceARunSucceeds),
        new Case(
            "SharedMonitoringRunsSkippedAlarm",
            this::overlapTwoRuns,
            "old-orders .*skipped .*was still active"),
        new Case(
            "SharedMonitoringRejectedAlarm",
            this::sendARecordWithNoKey,
            "new-orders +1 reject .*\"id\" is missing",
            this::aFailedLoadIsNamedAndLoggedWithoutItsRecord),
        new Case(
            "SharedMonitoringOverwrittenAlarm",
            this::overwriteALoad,
            "new-orders .*overwritten 1 of its changes"),
        new Case(
            "SharedMonitoringStuckAlarm",
            this::denyTheWriter,
            "problem +new-orders .*stuck.*DENIED.*NewOrders"),
        new Case(
            "NewOrdersTargetAgeingAlarm",
            this::denyItHalfAnHourLater,
            "Last error +Current.*DENIED.*NewOrders"),
        new Case(
            "NewOrdersTargetDeadLettersAlarm",
            this::useUpItsDeliveries,
            "DENIED.*NewOrders(?s:.*)dynaferry redrive new-orders --stack Paged --region",
            () -> stack.resume(WRITER)),
        new Case(
            "SharedMonitoringStrayUploadsAlarm",
            this::uploadToAMisspeltInbox,
            "inbox/new-odrers/a.jsonl.*did you mean new-orders",
            this::movingTheStrayEndsItsFinding),
        new Case(
            "OldOrdersDatasetLagAlarm",
            this::denyTheFollower,
            "problem +old-orders +its follower is 16 min .*DENIED.*GetRecords"),
        new Case(
            "SharedDeadLettersAlarm",
            this::denyThePlanner,
            "problem .*1 missed event: old-orders: DENIED.*s3:PutObject"),
        new Case(
            "SharedMonitoringSilentAlarm",
            () -> pass(Duration.ofMinutes(21)),
            "problem +new-orders +its Planner last swept 21 min",
            this::runOnSchedule),
        new Case(
            "SharedMonitoringOverdueAlarm",
            this::missTheSchedule,
            "problem +old-orders +its schedule started no run at .*T00:00:00Z"));
  }

  @Test
  void eachAlarmsCommandNamesItsCause() {
    deploy(
        template("examples/live-migration/dynaferry.yaml").edited(AlarmsTest::addAnAppsOutput),
        StackOptions.ON_DEMAND.named("Paged").withClock(clock));
    judge = new AlarmJudge(stack, clock);
    Map<String, JsonNode> alarms = new HashMap<>();
    stack
        .deployed("AWS::CloudWatch::Alarm")
        .forEach((id, alarm) -> alarms.put(id.replaceFirst("[0-9A-F]{8}$", ""), alarm));
    assertThat(cases())
        .extracting(Case::alarm)
        .containsExactlyInAnyOrderElementsOf(alarms.keySet());
    user.createTable(OLD, KEY, items(0, 3, 1));
    user.createTable(NEW, KEY, List.of(Item.of(Map.of("id", new Value.Text(SECRET)))));
    stack.aws().turnStreamOn(OLD, ChangeStream.View.NEW_IMAGE);

    aStackThatHasNeverSweptIsAProblemAfterAQuarterOfAnHour();
    for (Case each : cases()) {
      JsonNode alarm = alarms.get(each.alarm());
      assertThat(judge.isFiring(alarm)).as("%s, before its cause", each.alarm()).isFalse();
      each.cause().run();
      assertThat(judge.isFiring(alarm))
          .as("%s, after its cause: %s", each.alarm(), stack.logs())
          .isTrue();

      String text = alarm.get("AlarmDescription").asText();
      try (CallLog calls = stack.aws().gateway().record()) {
        Printed printed = type(text.substring(text.indexOf("dynaferry ")));
        assertThat(printed.text()).as(text).containsPattern(each.answer());
        assertThat(printed.exitCode()).isZero();
        assertThat(calls.calls(call -> call.service().equals("dynamodb"))).isEmpty();
      }
      faults().clear();
      each.afterwards().run();
    }

    assertThat(String.join("\n", stack.logs())).doesNotContain(SECRET);
  }

  /** An app that includes the construct has outputs of its own, which no command may follow. */
  private static void addAnAppsOutput(ObjectNode template) {
    template.withObject("/Outputs/TripPlanner").put("Value", "no-such-function");
  }

  private void aStackThatHasNeverSweptIsAProblemAfterAQuarterOfAnHour() {
    String status = "dynaferry status --stack Paged --region " + Gateway.REGION;
    assertThat(type(status).text()).doesNotContain("no sweep");
    assertThat(type(status, Clock.offset(clock, Duration.ofMinutes(16))).text())
        .containsPattern("problem +stack +no sweep has run");
  }

  private Printed type(String command) {
    return type(command, clock);
  }

  /** The caller's own Region is another, as it may be at night. */
  private Printed type(String command, Clock callers) {
    Map<String, String> environment = new HashMap<>(stack.aws().environment());
    environment.put("AWS_REGION", "no such Region");
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    Shell shell = Shell.unattended(environment, Path.of(""), out, out).withClock(callers);
    List<String> words = List.of(command.split(" "));
    return new Printed(Cli.run(words.subList(1, words.size()), shell), out.toString(UTF_8));
  }

  private Printed onTheStack(String command) {
    return type("dynaferry " + command + " --stack Paged --region " + Gateway.REGION);
  }

  private void pass(Duration time) {
    judge.countInvocations();
    clock.advance(time);
  }

  /** This fires the follower's schedule too. */
  private void sweep() {
    stack.sweep();
    stack.awaitIdle();
  }

  private void startOnSchedule() {
    pass(Duration.ofSeconds(1));
    stack.fire(DATASET, clock.instant());
    stack.awaitIdle();
  }

  private void runOnSchedule() {
    startOnSchedule();
    assertThat(lastRun(DATASET).status()).isEqualTo(RunStatus.SUCCEEDED);
  }

  private void deny(Predicate<Call> calls) {
    faults()
        .always(Fault.accessDenied(), call -> !call.caller().equals("user") && calls.test(call));
  }

  private void denyAScan() {
    deny(call -> call.is(OLD, "Scan"));
    startOnSchedule();
  }

  private void isNoLongerAProblemOnceARunSucceeds() {
    assertThat(logged("run finished"))
        .last()
        .extracting(line -> line.path("error").asText())
        .asString()
        .contains("DENIED", "dynamodb:Scan");
    assertThat(onTheStack("check").exitCode()).isEqualTo(2);
    assertThat(onTheStack("runs").text()).containsPattern("failed .*\n  Cannot scan table Orders");
    assertThat(onTheStack("status " + DATASET).text())
        .contains("@weekly", "its last run failed", "its follower is");

    runOnSchedule();

    assertThat(onTheStack("check").exitCode()).isZero();
    assertThat(onTheStack("status").text())
        .containsPattern("warning +old-orders +a run failed .*dynamodb:Scan");
  }

  private void overlapTwoRuns() {
    stack.pause("OldOrdersScanner");
    startOnSchedule();
    startOnSchedule();
    stack.resume("OldOrdersScanner");
    stack.awaitIdle();
  }

  private void sendARecordWithNoKey() {
    user.sendBodies(
        TARGET, "group", List.of("{\"fme_db_operation\":\"PUT\",\"name\":\"" + SECRET + "\"}"));
    stack.awaitIdle();
  }

  private void aFailedLoadIsNamedAndLoggedWithoutItsRecord() {
    user.upload(TARGET, "bad.jsonl", "{\"fme_db_operation\":\"" + SECRET + "\",\"id\":\"a\"}");
    stack.awaitIdle();

    Printed check = onTheStack("check");
    assertThat(check.text())
        .containsPattern("warning +new-orders +its last load failed .*" + SECRET);
    assertThat(check.exitCode()).isZero();
    assertThat(logged("run finished"))
        .last()
        .extracting(line -> line.path("error").asText())
        .asString()
        .contains("1 record is invalid");
  }

  /** An application puts its stale copy back just before the load reads the item again. */
  private void overwriteALoad() {
    try (CallLog calls = stack.aws().gateway().record()) {
      faults()
          .always(
              Fault.delay(Duration.ZERO),
              call -> {
                if (call.is(NEW, "BatchGetItem") && calls.itemsWritten(NEW) == 1) {
                  user.put(NEW, items(0, 1, 1));
                }
                return false;
              });
      user.upload(TARGET, "good.jsonl", file(Operation.PUT, items(0, 1, 2)));
      stack.awaitIdle();
    }
  }

  private void denyTheWriter() {
    stack.pause(WRITER);
    user.send(TARGET, "group", records(Operation.PUT, items(7, 8, 1)));
    failDeliveries(5);
  }

  private void failDeliveries(int times) {
    deny(call -> call.writesItemsOf(NEW));
    int before = stack.invocations(WRITER).size();
    stack.resume(WRITER);
    stack.await("the Writer has failed", () -> stack.invocations(WRITER).size() >= before + times);
    stack.pause(WRITER);
    stack.awaitIdle();
  }

  private void denyItHalfAnHourLater() {
    pass(Duration.ofMinutes(30));
    failDeliveries(1);
  }

  private void useUpItsDeliveries() {
    String queue = stack.queueUrl(TARGET);
    while (stack.messagesByQueue().containsKey(queue)) {
      judge.receive(queue);
    }
  }

  /** S3 dates the file by the real clock, which is now more than the grace behind. */
  private void uploadToAMisspeltInbox() {
    user.upload("new-odrers", "a.jsonl", SECRET);
    sweep();
  }

  private void movingTheStrayEndsItsFinding() {
    assertThat(logged("stray uploads").get(0).get("first").asText())
        .isEqualTo("inbox/new-odrers/a.jsonl");
    user.bucket().delete(List.of("inbox/new-odrers/a.jsonl"));
    assertThat(onTheStack("status").text()).doesNotContain("new-odrers");
    pass(Duration.ofMinutes(5)); // A sweep may have measured the lag before the follower caught up.
  }

  private void denyTheFollower() {
    deny(call -> call.action().equals("GetRecords"));
    pass(Duration.ofMinutes(11));
    sweep();
  }

  private void denyThePlanner() {
    deny(call -> call.action().equals("PutObject"));
    startOnSchedule();
  }

  private void missTheSchedule() {
    pass(Duration.ofDays(7).plusMinutes(15));
    stack.invoke("OldOrdersPlanner", "{\"sweep\":true}");
  }
}
