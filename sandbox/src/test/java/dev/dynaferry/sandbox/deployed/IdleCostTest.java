package dev.dynaferry.sandbox.deployed;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.report.RunStatus;
import dev.dynaferry.sandbox.gateway.Call;
import dev.dynaferry.sandbox.gateway.CallLog;
import dev.dynaferry.sandbox.server.Checkout;
import dev.dynaferry.sandbox.stack.StackOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;

/** Prices an idle month of the example from its template, and the requests that its sweeps make. */
class IdleCostTest extends OnTheTemplate {
  private static final double MINUTES = 30 * 24 * 60;
  private static final double SWEEPS = MINUTES / 5;

  /** Five long polls of 20 seconds at all times, at $0.50 a million. */
  private static final double POLLING = 5 * 3 * MINUTES * 0.5e-6;

  /** The schedule and the call, and 1,769 MB for as long as a cold start may take. */
  private static final double COLD_SWEEP = 1e-6 + 0.2e-6 + 1.5 * 1769 / 1024 * 0.0000133334;

  /** What costs nothing until it is used, or is priced with another resource. */
  private static final String FREE =
      "AWS::(IAM::.*|S3::Bucket(Policy)?|SQS::Queue(Policy)?|Lambda::(Function|Permission)|Logs::LogGroup|Glue::Database|Events::Rule)";

  private static final List<String> PRICED =
      List.of(
          "AWS::CloudWatch::Dashboard",
          "AWS::SecretsManager::Secret",
          "AWS::CloudWatch::Alarm",
          "AWS::Lambda::EventSourceMapping",
          "AWS::Scheduler::Schedule");

  @Test
  void theExampleIdlesUnderNineDollarsAMonthAsItsPageSays() throws IOException {
    deploy(template("dynaferry.yaml"), StackOptions.ON_DEMAND);
    user.upload(
        "orders-in", "a.jsonl", "{\"fme_db_operation\":\"PUT\",\"customer\":\"a\",\"placed\":1}");
    stack.awaitIdle();
    fire("orders");
    assertRuns("orders", RunStatus.SUCCEEDED);
    callsOf(stack::sweep);
    int linesBefore = stack.logs().size();

    CallLog sweeps = callsOf(stack::sweep);

    assertThat(stack.logs()).as("An idle sweep sends no metric").hasSize(linesBefore);
    assertThat(json(Files.readString(stack.template().file())).get("Resources"))
        .extracting(resource -> resource.get("Type").asText())
        .allMatch(type -> type.matches(FREE) || PRICED.contains(type));
    assertThat(stack.deployed("AWS::CloudWatch::Alarm").values())
        .noneMatch(alarm -> alarm.has("Metrics"));
    long planners =
        stack.deployed("AWS::Scheduler::Schedule").values().stream()
            .filter(
                schedule -> schedule.get("ScheduleExpression").asText().equals("rate(5 minutes)"))
            .count();
    List<Call> requests = sweeps.calls(call -> !call.caller().equals("user"));
    assertThat(requests).allMatch(call -> call.service().equals("s3"));
    long reads =
        requests.stream().filter(call -> call.action().matches("(Get|Head)Object")).count();
    List<Row> rows =
        List.of(
            resources("AWS::CloudWatch::Dashboard", 3),
            resources("AWS::SecretsManager::Secret", 0.4),
            resources("AWS::CloudWatch::Alarm", 0.1),
            resources("AWS::Lambda::EventSourceMapping", POLLING),
            new Row(requests.size() - reads, SWEEPS * 5e-6),
            new Row(reads, SWEEPS * 0.4e-6),
            new Row(planners, SWEEPS * COLD_SWEEP));
    double total = rows.stream().mapToDouble(Row::dollars).sum();

    assertThat(total).as("%s", rows).isLessThan(9);
    assertThat(Files.readString(Checkout.root().resolve("docs/cost.md")))
        .containsSubsequence(rows.stream().map(Row::asOnThePage).toList())
        .contains(String.format(Locale.ROOT, "**$%.2f**", total));
  }

  private record Row(long count, double each) {
    double dollars() {
      return count * each;
    }

    String asOnThePage() {
      return String.format(Locale.ROOT, "| %d | $%.2f |", count, dollars());
    }
  }

  private Row resources(String type, double each) {
    return new Row(stack.deployed(type).size(), each);
  }
}
