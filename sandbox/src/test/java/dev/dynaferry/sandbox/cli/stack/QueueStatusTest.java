package dev.dynaferry.sandbox.cli.stack;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.aws.client.JsonService;
import dev.dynaferry.base.Json;
import dev.dynaferry.queue.Message;
import dev.dynaferry.sandbox.cli.AtTheCommandLine;
import dev.dynaferry.sandbox.gateway.CallLog;
import dev.dynaferry.sandbox.gateway.Fault;
import dev.dynaferry.sandbox.gateway.Faults;
import dev.dynaferry.sandbox.server.Checkout;
import dev.dynaferry.sandbox.stack.DeployedStack;
import dev.dynaferry.sandbox.stack.StackOptions;
import dev.dynaferry.sandbox.stack.Synthesis;
import dev.dynaferry.sandbox.stack.Template;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What {@code status}, {@code check} and {@code runs} say about a target's queue. */
class QueueStatusTest extends AtTheCommandLine {
  private static final String STACK = " --stack Dynaferry";
  private static final String WRITER = "PlainWriter";
  private static Template template;

  private final Faults faults = sandbox.gateway().faults();
  private DeployedStack stack;

  @BeforeAll
  static void synthesize() {
    template =
        Synthesis.start(Checkout.root().resolve("sandbox/src/test/resources/command-line.yaml"))
            .template();
  }

  @BeforeEach
  void deploy() {
    stack = DeployedStack.deploy(sandbox, template, StackOptions.ON_DEMAND);
    for (String needed : List.of("CliSource", "CliStaging")) {
      if (!exists(needed)) {
        fill(needed, items(0, 1, 1));
      }
    }
  }

  @AfterEach
  void remove() {
    faults.clear();
    stack.close();
    assertThat(stack.denials()).isEmpty();
  }

  @Test
  void aStuckQueueShowsEverywhereAndItsErrorIsOldOnceItHasDrained() {
    Instant start = Instant.now();
    faults.always(Fault.accessDenied(), call -> call.is("CliPlain", "BatchWriteItem"));
    send(stack.queueUrl("plain"), "{\"id\":\"private-value\"}");
    stack.await("it has been tried five times", () -> stack.invocations(WRITER).size() >= 5);
    stack.pause(WRITER);
    stack.awaitIdle();

    try (CallLog calls = sandbox.gateway().record()) {
      JsonNode status = status();
      assertThat(status.get("status").asText()).isEqualTo("stuck");
      assertThat(status.get("messages").asInt()).isOne();
      assertThat(status.has("oldest_age_seconds")).isTrue();
      assertThat(status.at("/last_error/error").asText()).contains("DENIED", "BatchWriteItem");
      assertThat(status.at("/last_error/current").asBoolean()).isTrue();
      assertThat(Instant.parse(status.at("/last_error/time").asText())).isAfter(start);
      assertThat(status.toString()).doesNotContain("private-value");
      assertThat(run("status plain").exits(0).out()).contains("stuck", "DENIED", " ago");
      assertThat(run("check" + STACK).exits(2).out())
          .containsPattern("problem +plain .*stuck.*DENIED");
      assertThat(run("runs" + STACK).exits(0).err())
          .contains("stuck", "dynaferry status plain --stack Dynaferry");
      assertThat(run("runs source" + STACK).exits(0).err()).isEmpty();
      assertThat(calls.calls(call -> call.action().equals("ReceiveMessage"))).isEmpty();
    }

    faults.clear();
    stack.resume(WRITER);
    stack.awaitIdle();
    assertThat(status().get("status").asText()).isEqualTo("empty");
    assertThat(status().at("/last_error/current").asBoolean(true)).isFalse();
    assertThat(run("status plain").exits(0).out()).containsPattern("Last error +Over\\. .* ago");
    run("check" + STACK).exits(0);
  }

  @Test
  void aQueueWhoseWriterNeverRunsIsKnownByItsAge() {
    stack.pause(WRITER);
    send(stack.queueUrl("plain"), "{\"id\":\"waiting\"}");
    assertThat(status().get("status").asText()).isEqualTo("working");
    assertThat(status().has("oldest_age_seconds")).isFalse();

    publishAge(Duration.ofMinutes(4), 9000);
    publishAge(Duration.ofMinutes(2), 2400);

    assertThat(status().get("oldest_age_seconds").asInt()).isEqualTo(2400);
    assertThat(run("check" + STACK).exits(2).out()).containsPattern("problem +plain .*40 min");
  }

  @Test
  void deadLettersAreAProblem() {
    send(stack.outputs().get("PlainDeadLetters"), "{\"id\":\"dead\"}");

    assertThat(status().get("dead_letters").asInt()).isOne();
    assertThat(run("check" + STACK).exits(2).out())
        .containsPattern("problem +plain .*1 dead letter");
    assertThat(run("runs" + STACK).exits(0).err()).contains("1 dead letter");
  }

  @Test
  void aCallerWhoMayNotMeasureQueuesIsWarnedAndNotStopped() {
    stack.pause(WRITER);
    send(stack.queueUrl("plain"), "{\"id\":\"waiting\"}");

    faults.always(Fault.accessDenied(), call -> call.action().equals("GetMetricStatistics"));
    assertThat(run("status plain").exits(0).out())
        .contains("1 message", "cloudwatch:GetMetricStatistics");
    assertThat(run("check" + STACK).exits(0).out())
        .containsPattern("warning +plain .*cloudwatch:GetMetricStatistics");

    faults.always(Fault.accessDenied(), call -> call.action().equals("GetQueueAttributes"));
    assertThat(run("check" + STACK).exits(0).out())
        .containsPattern("warning +plain .*sqs:GetQueueAttributes");
    assertThat(run("runs" + STACK).exits(0).err()).contains("sqs:GetQueueAttributes");
  }

  @Test
  void recentRejectsAreCountedWithoutReadingOldFiles() throws IOException {
    Instant lastWeek = Instant.now().minus(Duration.ofDays(7));
    String old = "plain/rejects/send/old.jsonl";
    aws.open("s3://" + stack.bucket())
        .put(old, ("{\"raw\":\"x\",\"time\":\"" + lastWeek + "\"}\n").getBytes(UTF_8));
    Files.setLastModifiedTime(stack.bucketFolder().resolve(old), FileTime.from(lastWeek));
    send(stack.queueUrl("plain"), "[{\"a\":1},{\"a\":2}]");
    stack.awaitIdle();

    try (CallLog calls = sandbox.gateway().record()) {
      assertThat(run("rejects plain --since 2h" + STACK).exits(0).out().lines()).hasSize(2);
      assertThat(calls.calls(call -> call.action().equals("GetObject"))).hasSize(1);
    }
    assertThat(run("rejects plain" + STACK).exits(0).out().lines()).hasSize(3);
    assertThat(status().at("/recent_rejects/count").asInt()).isEqualTo(2);
    assertThat(run("status plain").exits(0).out()).contains("\"id\" is missing");

    send(
        stack.queueUrl("plain"),
        IntStream.range(0, 150).mapToObj(i -> "{}").collect(Collectors.joining(",", "[", "]")));
    stack.awaitIdle();
    assertThat(run("status plain").exits(0).out()).contains("100 or more");
  }

  @Test
  void aNameWithNoQueueGetsAdvice() {
    assertThat(run("status staging").exits(0).out()).contains("none, since it drops or truncates");
    assertThat(run("status plian").exits(2).err()).contains("did you mean plain", "dynaferry runs");
  }

  private JsonNode status() {
    return run("status plain --json").exits(0).json();
  }

  private void send(String queueUrl, String body) {
    aws.queue(queueUrl).send(List.of(new Message("group", newName(), body)));
  }

  /** Does what SQS does each minute. */
  private void publishAge(Duration ago, double seconds) {
    String queue = stack.queueUrl("plain").replaceFirst(".*/", "");
    ObjectNode request = Json.object().put("Namespace", "AWS/SQS");
    request
        .putArray("MetricData")
        .addObject()
        .put("MetricName", "ApproximateAgeOfOldestMessage")
        .put("Timestamp", Instant.now().minus(ago).getEpochSecond())
        .put("Value", seconds)
        .putArray("Dimensions")
        .addObject()
        .put("Name", "QueueName")
        .put("Value", queue);
    aws.client(JsonService.CLOUDWATCH).call("put a metric", "PutMetricData", request);
  }
}
