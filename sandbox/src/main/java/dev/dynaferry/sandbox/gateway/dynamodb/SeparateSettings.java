package dev.dynaferry.sandbox.gateway.dynamodb;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.base.Json;
import dev.dynaferry.sandbox.gateway.protocol.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The settings of a table that DescribeTable does not show, and which have calls of their own. */
final class SeparateSettings {
  private final List<JsonNode> destinations = new ArrayList<>();
  private final Map<String, String> tags = new TreeMap<>();
  private ObjectNode timeToLive = Json.object().put("TimeToLiveStatus", "DISABLED");
  private ObjectNode recovery = Json.object().put("PointInTimeRecoveryStatus", "DISABLED");
  private @Nullable String policy;

  SeparateSettings(JsonNode createTable) {
    tag(createTable.path("Tags"));
    policy = createTable.path("ResourcePolicy").textValue();
  }

  synchronized JsonNode serve(String action, JsonNode request) {
    ObjectNode reply = Json.object();
    switch (action) {
      case "DescribeTimeToLive" -> reply.set("TimeToLiveDescription", timeToLive);
      case "UpdateTimeToLive" -> {
        updateTimeToLive(request.path("TimeToLiveSpecification"));
        reply.set("TimeToLiveSpecification", request.get("TimeToLiveSpecification"));
      }
      case "DescribeContinuousBackups", "UpdateContinuousBackups" -> {
        if (request.has("PointInTimeRecoverySpecification")) {
          updateRecovery(request.path("PointInTimeRecoverySpecification"));
        }
        reply
            .putObject("ContinuousBackupsDescription")
            .put("ContinuousBackupsStatus", "ENABLED")
            .set("PointInTimeRecoveryDescription", recovery);
      }
      case "ListTagsOfResource" -> {
        ArrayNode list = reply.putArray("Tags");
        tags.forEach((key, value) -> list.addObject().put("Key", key).put("Value", value));
      }
      case "TagResource" -> tag(request.path("Tags"));
      case "UntagResource" -> request.path("TagKeys").forEach(key -> tags.remove(key.asText()));
      case "GetResourcePolicy" -> {
        if (policy == null) {
          throw new Refusal(400, "PolicyNotFoundException", "The table has no resource policy");
        }
        reply.put("Policy", policy).put("RevisionId", "1");
      }
      case "PutResourcePolicy", "DeleteResourcePolicy" ->
          policy = request.path("Policy").textValue();
      case "DescribeKinesisStreamingDestination" ->
          reply.putArray("KinesisDataStreamDestinations").addAll(destinations);
      case "EnableKinesisStreamingDestination" ->
          destinations.add(
              Json.object()
                  .put("StreamArn", request.path("StreamArn").asText())
                  .put("DestinationStatus", "ACTIVE"));
      default -> throw Refusal.unsupported("dynamodb:" + action);
    }
    return reply;
  }

  private void updateTimeToLive(JsonNode wanted) {
    boolean enable = wanted.path("Enabled").asBoolean();
    if (enable == timeToLive.has("AttributeName")) {
      throw Refusal.invalid("TimeToLive is already " + (enable ? "enabled" : "disabled"));
    }
    timeToLive = Json.object().put("TimeToLiveStatus", enable ? "ENABLED" : "DISABLED");
    if (enable) {
      timeToLive.set("AttributeName", wanted.get("AttributeName"));
    }
  }

  private void updateRecovery(JsonNode wanted) {
    boolean enable = wanted.path("PointInTimeRecoveryEnabled").asBoolean();
    recovery = Json.object().put("PointInTimeRecoveryStatus", enable ? "ENABLED" : "DISABLED");
    if (enable) {
      recovery.put("RecoveryPeriodInDays", wanted.path("RecoveryPeriodInDays").asInt(35));
    }
  }

  private void tag(JsonNode list) {
    list.forEach(tag -> tags.put(tag.path("Key").asText(), tag.path("Value").asText()));
  }
}
