package dev.dynaferry.sandbox.gateway.dynamodb;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.base.Json;
import dev.dynaferry.fake.RecoveryModel;
import dev.dynaferry.item.KeySchema;
import dev.dynaferry.sandbox.gateway.protocol.Refusal;
import dev.dynaferry.table.Recovery;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The settings of a table that DescribeTable does not show, and which have calls of their own. */
final class SeparateSettings {
  /** DynamoDB's own are minutes long. */
  private static final RecoveryModel.Delays DELAYS =
      new RecoveryModel.Delays(Duration.ofMillis(500), Duration.ofSeconds(1));

  private final Supplier<KeySchema> key;
  private final List<JsonNode> destinations = new ArrayList<>();
  private final Map<String, String> tags = new TreeMap<>();
  private ObjectNode timeToLive = Json.object().put("TimeToLiveStatus", "DISABLED");
  private int recoveryDays;
  private volatile @Nullable RecoveryModel recovery;
  private @Nullable String policy;

  SeparateSettings(JsonNode createTable, Supplier<KeySchema> key) {
    this.key = key;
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
            .set("PointInTimeRecoveryDescription", describeRecovery());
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

  /** Null unless point-in-time recovery is on. */
  @Nullable RecoveryModel recovery() {
    return recovery;
  }

  private void updateRecovery(JsonNode wanted) {
    recoveryDays = wanted.path("RecoveryPeriodInDays").asInt(35);
    if (!wanted.path("PointInTimeRecoveryEnabled").asBoolean()) {
      recovery = null;
    } else if (recovery == null) {
      recovery = new RecoveryModel(InstantSource.system(), key.get(), DELAYS);
    }
  }

  private JsonNode describeRecovery() {
    RecoveryModel model = recovery;
    if (model == null) {
      return Json.object().put("PointInTimeRecoveryStatus", "DISABLED");
    }
    Recovery.Reach reach = model.reach();
    return Json.object()
        .put("PointInTimeRecoveryStatus", "ENABLED")
        .put("RecoveryPeriodInDays", recoveryDays)
        .put("EarliestRestorableDateTime", BigDecimal.valueOf(reach.earliest().toEpochMilli(), 3))
        .put("LatestRestorableDateTime", BigDecimal.valueOf(reach.latest().toEpochMilli(), 3));
  }

  private void tag(JsonNode list) {
    list.forEach(tag -> tags.put(tag.path("Key").asText(), tag.path("Value").asText()));
  }
}
