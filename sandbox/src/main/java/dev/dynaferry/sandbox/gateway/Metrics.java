package dev.dynaferry.sandbox.gateway;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.sandbox.gateway.protocol.Cbor;
import dev.dynaferry.sandbox.gateway.protocol.Intent;
import dev.dynaferry.sandbox.gateway.protocol.Protocol;
import dev.dynaferry.sandbox.gateway.protocol.Refusal;
import dev.dynaferry.sandbox.gateway.protocol.Reply;
import dev.dynaferry.sandbox.gateway.protocol.Request;
import dev.dynaferry.sandbox.gateway.protocol.Service;
import dev.dynaferry.sandbox.iam.Permission;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;

/**
 * CloudWatch's PutMetricData, and the Maximum of GetMetricStatistics. The sandbox measures nothing
 * by itself, so it lets a caller put data in AWS's own namespaces, such as AWS/SQS.
 */
final class Metrics extends Service {
  private record Series(String namespace, String name, Set<JsonNode> dimensions) {
    static Series of(JsonNode call, JsonNode metric) {
      return new Series(
          call.path("Namespace").asText(),
          metric.path("MetricName").asText(),
          metric.path("Dimensions").valueStream().collect(Collectors.toSet()));
    }
  }

  private record Sample(Series series, long second, double value) {}

  private final List<Sample> samples = new CopyOnWriteArrayList<>();

  @Override
  public Protocol protocol() {
    return Protocol.JSON;
  }

  @Override
  public Intent intent(Request request) {
    return new Intent(action(request), "", new Permission("cloudwatch:" + action(request), "*"));
  }

  @Override
  public Reply serve(Request request) {
    return switch (action(request)) {
      case "PutMetricData" -> put(Cbor.parse(request.body()));
      case "GetMetricStatistics" -> maximums(Cbor.parse(request.body()));
      default -> throw Refusal.unsupported("this call of CloudWatch");
    };
  }

  private Reply put(JsonNode call) {
    for (JsonNode datum : call.path("MetricData")) {
      samples.add(
          new Sample(
              Series.of(call, datum),
              datum.path("Timestamp").asLong(Instant.now().getEpochSecond()),
              datum.path("Value").asDouble()));
    }
    return Cbor.reply(Map.of());
  }

  /** As on AWS, the data points come in no particular order. */
  private Reply maximums(JsonNode call) {
    Series wanted = Series.of(call, call);
    long period = call.path("Period").asLong();
    if (period <= 0 || period % 60 != 0) {
      throw Refusal.invalid("The parameter Period must be a multiple of 60");
    }
    Map<Instant, Double> byPeriod = new HashMap<>();
    for (Sample sample : samples) {
      if (sample.series().equals(wanted)
          && sample.second() >= call.path("StartTime").asDouble()
          && sample.second() < call.path("EndTime").asDouble()) {
        byPeriod.merge(
            Instant.ofEpochSecond(sample.second() / period * period), sample.value(), Math::max);
      }
    }
    return Cbor.reply(
        Map.of(
            "Datapoints",
            byPeriod.entrySet().stream()
                .map(point -> Map.of("Timestamp", point.getKey(), "Maximum", point.getValue()))
                .toList()));
  }

  private static String action(Request request) {
    return request.uri().getPath().replaceFirst(".*/", "");
  }
}
