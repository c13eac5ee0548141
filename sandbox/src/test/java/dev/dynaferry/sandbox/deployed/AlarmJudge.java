package dev.dynaferry.sandbox.deployed;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.base.Json;
import dev.dynaferry.sandbox.gateway.Gateway;
import dev.dynaferry.sandbox.stack.DeployedStack;
import dev.dynaferry.sandbox.stack.FunctionSettings;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/**
 * Judges a template's alarms as CloudWatch would. Its data are the metrics that the functions have
 * logged, their invocations, and what the queues hold.
 */
final class AlarmJudge {
  private record Sample(
      String namespace,
      String metric,
      Map<String, String> dimensions,
      Instant time,
      double value) {}

  private final DeployedStack stack;
  private final Clock clock;
  private final List<Sample> invocations = new ArrayList<>();

  AlarmJudge(DeployedStack stack, Clock clock) {
    this.stack = stack;
    this.clock = clock;
  }

  /** Dates the invocations so far. Call it before the clock is moved. */
  void countInvocations() {
    Map<String, String> names =
        stack.functions().stream()
            .collect(Collectors.toMap(FunctionSettings::shortName, FunctionSettings::name));
    stack.invocations().stream()
        .skip(invocations.size())
        .map(each -> Map.of("FunctionName", names.get(each.function())))
        .forEach(
            function ->
                invocations.add(
                    new Sample("AWS/Lambda", "Invocations", function, clock.instant(), 1)));
  }

  /** Whether the period that ends now breaches its threshold, or lacks data that it must have. */
  boolean isFiring(JsonNode alarm) {
    assertThat(alarm.get("EvaluationPeriods").asInt()).isOne();
    DoubleSummaryStatistics values = valuesOf(alarm).summaryStatistics();
    if (values.getCount() == 0) {
      return !alarm.get("TreatMissingData").asText().equals("notBreaching");
    }
    double value =
        Map.of("Sum", values.getSum(), "Maximum", values.getMax())
            .get(alarm.get("Statistic").asText());
    double threshold = alarm.get("Threshold").asDouble();
    return Map.of(
            "GreaterThanOrEqualToThreshold",
            value >= threshold,
            "LessThanThreshold",
            value < threshold)
        .get(alarm.get("ComparisonOperator").asText());
  }

  private DoubleStream valuesOf(JsonNode alarm) {
    String namespace = alarm.get("Namespace").asText();
    String metric = alarm.get("MetricName").asText();
    Map<String, String> dimensions =
        alarm
            .get("Dimensions")
            .valueStream()
            .collect(
                Collectors.toMap(
                    each -> each.get("Name").asText(), each -> each.get("Value").asText()));
    if (namespace.equals("AWS/SQS")) {
      return ofQueue(metric, dimensions.get("QueueName"));
    }
    countInvocations();
    Instant start = clock.instant().minusSeconds(alarm.get("Period").asLong());
    return Stream.concat(invocations.stream(), stack.logs().stream().flatMap(AlarmJudge::samplesIn))
        .filter(sample -> sample.namespace().equals(namespace) && sample.metric().equals(metric))
        .filter(sample -> sample.dimensions().equals(dimensions) && sample.time().isAfter(start))
        .mapToDouble(Sample::value);
  }

  /** Reads CloudWatch's embedded format. */
  private static Stream<Sample> samplesIn(String logged) {
    JsonNode line = OnTheTemplate.json(logged.startsWith("{") ? logged : "{}");
    Instant time = Instant.ofEpochMilli(line.at("/_aws/Timestamp").asLong());
    List<Sample> samples = new ArrayList<>();
    for (JsonNode directive : line.at("/_aws/CloudWatchMetrics")) {
      for (JsonNode names : directive.get("Dimensions")) {
        Map<String, String> dimensions =
            names
                .valueStream()
                .map(JsonNode::asText)
                .collect(Collectors.toMap(name -> name, name -> line.get(name).asText()));
        for (String metric : directive.get("Metrics").findValuesAsText("Name")) {
          samples.add(
              new Sample(
                  directive.get("Namespace").asText(),
                  metric,
                  dimensions,
                  time,
                  line.get(metric).asDouble()));
        }
      }
    }
    return samples.stream();
  }

  private DoubleStream ofQueue(String metric, String queue) {
    String url = stack.aws().endpoint() + "/" + Gateway.ACCOUNT + "/" + queue;
    return switch (metric) {
      case "ApproximateNumberOfMessagesVisible" ->
          DoubleStream.of(
              sqs("GetQueueAttributes", url)
                  .at("/Attributes/ApproximateNumberOfMessages")
                  .asDouble());
      case "ApproximateAgeOfOldestMessage" -> {
        // A message that has just failed is hidden for a moment.
        List<JsonNode> oldest = new ArrayList<>();
        stack.await(
            "a message shows, or there is none",
            () -> oldest.addAll(receive(url)) || !stack.messagesByQueue().containsKey(url));
        yield oldest.stream()
            .mapToDouble(
                message ->
                    (clock.millis() - message.at("/Attributes/SentTimestamp").asLong()) / 1000.0);
      }
      default -> throw new AssertionError("No data for " + metric);
    };
  }

  /** Uses up one delivery of a queue's first message, as a throttled function does. */
  List<JsonNode> receive(String url) {
    return sqs("ReceiveMessage", url).path("Messages").valueStream().toList();
  }

  private JsonNode sqs(String action, String url) {
    ObjectNode request = Json.object().put("QueueUrl", url).put("VisibilityTimeout", 0);
    request.putArray("AttributeNames").add("All");
    return stack.aws().gateway().queues().call(action, request);
  }
}
