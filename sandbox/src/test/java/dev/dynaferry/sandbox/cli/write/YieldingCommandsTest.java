package dev.dynaferry.sandbox.cli.write;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.aws.client.JsonClient;
import dev.dynaferry.aws.client.JsonService;
import dev.dynaferry.base.Amount;
import dev.dynaferry.base.Json;
import dev.dynaferry.base.SystemHost;
import dev.dynaferry.cli.console.Console;
import dev.dynaferry.cli.console.Shell;
import dev.dynaferry.cli.cost.Forecast;
import dev.dynaferry.fake.Proxies;
import dev.dynaferry.item.Value;
import dev.dynaferry.job.WorkAhead;
import dev.dynaferry.sandbox.cli.AtTheCommandLine;
import dev.dynaferry.sandbox.gateway.Call;
import dev.dynaferry.sandbox.gateway.Fault;
import dev.dynaferry.source.table.TableScan;
import dev.dynaferry.table.Connection;
import dev.dynaferry.table.Table;
import dev.dynaferry.table.TableState;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

/**
 * Metrics, alarms, {@code pause} and {@code resume}, through the command line and the real clients.
 */
class YieldingCommandsTest extends AtTheCommandLine {
  private static final String RAISE = " --set `edition = edition + 1` --yes --json";

  private final JsonClient cloudWatch = aws.client(JsonService.CLOUDWATCH);

  private void provision(int items) {
    run("load "
            + file(items(0, items, 1))
            + " --partition-key id:S --read-capacity 400 --write-capacity 100 --work-dir setup --table "
            + table)
        .exits(0);
  }

  private void callCloudWatch(String operation, String json) {
    cloudWatch.call(
        operation,
        operation,
        Json.read(json.replace('\'', '"').getBytes(UTF_8), JsonNode.class, "a request"));
  }

  /**
   * Pauses the run that a command starts, from beside it, once that run's report shows something.
   */
  private Result pauseWhen(Predicate<JsonNode> report, String command) {
    CompletableFuture<Result> running = CompletableFuture.supplyAsync(() -> run(command));
    JsonNode last;
    do {
      SystemHost.INSTANCE.sleep(Duration.ofMillis(100));
      last = lastRun();
    } while (!report.test(last) && !running.isDone());
    assertThat(run("pause " + last.path("run").asText()).exits(0).out()).contains("was paused");
    return running.join().exits(1);
  }

  @Test
  void aBackfillSaysWhatHoldsItBackAndCanBePausedAndResumedUnderAnotherBudget() {
    provision(200);
    callCloudWatch(
        "PutMetricData",
        "{'Namespace':'AWS/DynamoDB','MetricData':[{'MetricName':'ConsumedWriteCapacityUnits','Value':4800,'Timestamp':%s,'Dimensions':[{'Name':'TableName','Value':'%s'}]}]}"
            .formatted(Instant.now().minusSeconds(300).getEpochSecond(), table));

    Result paused =
        pauseWhen(
            report ->
                itemsOf(table).stream()
                        .filter(item -> Value.Num.of(2).equals(item.get("edition")))
                        .count()
                    > 25,
            "update " + table + RAISE);
    assertThat(paused.err())
        .contains("writes held to 10 units/s by the table: others use 80 of its 100");
    assertThat(paused.text("status")).isEqualTo("paused");
    assertThat(paused.json().at("/progress/done").asLong())
        .isEqualTo(paused.count("written"))
        .isLessThan(200);

    Result resumed = run("resume " + paused.text("run") + " --max-write-units 80 --json").exits(0);
    assertThat(resumed.text("budget")).isEqualTo("writes held to 80 units/s by max_write_units");
    assertThat(resumed.count("written")).isEqualTo(200);
    assertHolds(table, items(0, 200, 2));
  }

  @Test
  void aRoleThatMayNotReadMetricsGetsNoWarningExceptFromCheck() {
    provision(3);
    Predicate<Call> metrics = call -> call.action().equals("GetMetricStatistics");
    Result export =
        runUnder(new Fault.Denied(), metrics, "export " + table + " --to out.jsonl --json")
            .exits(0);
    assertThat(export.json().has("warnings")).isFalse();
    assertThat(export.err()).doesNotContainIgnoringCase("metric");

    write(
        "dynaferry.yaml",
        "datasets: [{name: data, table: "
            + table
            + ", schedule_interval: '@daily', hold_on_alarm: absent}]");
    assertThat(runUnder(new Fault.Denied(), metrics, "check").exits(2).out())
        .containsPattern("warning +data +a run takes a quarter.*cloudwatch:GetMetricStatistics")
        .containsPattern(
            "problem +data +its work would be held for ever. Cannot find the alarm absent");
  }

  @Test
  void anAlarmHoldsACommandAndAMisspeltOneIsRefused() {
    provision(3);
    String alarm = table + ", p99";
    String update = "update " + table + " --hold-on-alarm `" + alarm + "`" + RAISE;
    assertThat(run(update).exits(2).text("error")).contains("Cannot find the alarm " + alarm);

    callCloudWatch("PutCompositeAlarm", "{'AlarmName':'" + alarm + "'}");
    callCloudWatch("SetAlarmState", "{'AlarmName':'" + alarm + "','StateValue':'ALARM'}");
    Result paused = pauseWhen(report -> report.has("held"), update);
    assertThat(paused.err()).contains("held, since the alarm " + alarm + " is in ALARM");
    assertHolds(table, items(0, 3, 1));

    run("resume " + paused.text("run") + " --hold-on-alarm none").exits(0);
    assertHolds(table, items(0, 3, 2));
  }

  @Test
  void aCostlyScanIsForetoldAndAskedAboutOnATerminalAlone() {
    provision(1);
    Table real = aws.open(Connection.OWN, table);
    TableState huge =
        Json.fromTree(
            ((ObjectNode) Json.tree(real.describe().orElseThrow()))
                .put("size_bytes", 1L << 40)
                .put("item_count", 1_000_000_000),
            TableState.class);
    Table large =
        Proxies.around(
            Table.class,
            real,
            "describe"::equals,
            (method, arguments, proceed) -> Optional.of(huge));
    WorkAhead scan = new WorkAhead(List.of(TableScan.consistent(large, Amount.AUTO)), null);
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    Function<Boolean, Console> console =
        terminal ->
            new Console(
                Shell.unattended(environment, folder, err, err)
                    .withInput(new ByteArrayInputStream("n\n".getBytes(UTF_8)), terminal)
                    .withTerminals(terminal, terminal),
                false);

    Forecast.tell(scan, console.apply(false));
    assertThat(err.toString(UTF_8))
        .isEqualTo(
            "Scanning "
                + table
                + ": about 1,000,000,000 items, 1,024.0 GB. That takes 268,435,456 read units, or $33.55 at on-demand list prices, and at least 15 days 12 h.\n");
    assertThatThrownBy(() -> Forecast.tell(scan, console.apply(true)))
        .hasMessage("Stopped. Nothing was changed.");
  }
}
