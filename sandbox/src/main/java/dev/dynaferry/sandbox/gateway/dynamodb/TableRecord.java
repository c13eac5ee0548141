package dev.dynaferry.sandbox.gateway.dynamodb;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.base.Json;
import dev.dynaferry.fake.StreamModel;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.KeyAttribute;
import dev.dynaferry.item.KeySchema;
import dev.dynaferry.item.Type;
import dev.dynaferry.sandbox.gateway.Gateway;
import dev.dynaferry.sandbox.gateway.protocol.Refusal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What the gateway knows of one table beyond what dynalite keeps. It goes when the table does. */
final class TableRecord {
  private final ObjectNode definition;
  private final ObjectNode settings = Json.object();
  private final List<JsonNode> addedIndexes = new ArrayList<>();

  private final SeparateSettings separateSettings;
  private volatile List<KeyPart> keyParts = List.of();

  /** The newest stream, which DescribeTable names even after it has been turned off. */
  private volatile @Nullable StreamModel stream;

  /** An attribute in the key of the table or of an index. */
  record KeyPart(String name, String type, int maxBytes) {}

  TableRecord(ObjectNode createTable) {
    definition = createTable.deepCopy();
    apply(createTable);
    separateSettings = new SeparateSettings(createTable, this::key);
  }

  SeparateSettings separateSettings() {
    return separateSettings;
  }

  List<KeyPart> keyParts() {
    return keyParts;
  }

  synchronized ObjectNode keyOf(JsonNode item) {
    ObjectNode key = Json.object();
    for (JsonNode part : definition.path("KeySchema")) {
      String name = part.path("AttributeName").asText();
      if (item.has(name)) {
        key.set(name, item.get(name));
      }
    }
    return key;
  }

  synchronized KeySchema key() {
    Map<String, String> types = types(definition);
    List<KeyAttribute> parts =
        definition.path("KeySchema").findValuesAsText("AttributeName").stream()
            .map(name -> new KeyAttribute(name, Type.valueOf(types.getOrDefault(name, "S"))))
            .toList();
    return new KeySchema(parts.get(0), parts.size() > 1 ? parts.get(1) : null);
  }

  /** Null unless a stream is on. */
  @Nullable StreamModel openStream() {
    StreamModel latest = stream;
    return latest != null && latest.isOn() ? latest : null;
  }

  /** Whether a stream or point-in-time recovery must hear of its writes. */
  boolean isRecorded() {
    return openStream() != null || separateSettings.recovery() != null;
  }

  void record(@Nullable Item before, @Nullable Item after) {
    Optional.ofNullable(openStream()).ifPresent(on -> on.record(before, after));
    Optional.ofNullable(separateSettings.recovery()).ifPresent(on -> on.record(before, after));
  }

  /** Turns off the stream that is on, if any, and takes the next, if any. */
  void switchStream(@Nullable StreamModel next) {
    StreamModel open = openStream();
    if (open != null) {
      open.turnOff();
    }
    if (next != null) {
      stream = next;
    }
  }

  synchronized boolean hasGlobalIndex(String name) {
    return definition
        .path("GlobalSecondaryIndexes")
        .valueStream()
        .anyMatch(index -> index.path("IndexName").asText().equals(name));
  }

  synchronized boolean isProtected() {
    return settings.path("DeletionProtectionEnabled").asBoolean();
  }

  /** Takes over the settings and the new index of a CreateTable or an UpdateTable. */
  synchronized void apply(JsonNode request) {
    List<JsonNode> created = request.path("GlobalSecondaryIndexUpdates").findValues("Create");
    if (created.size() > 1) {
      throw new Refusal(400, "LimitExceededException", "Only 1 index can be created at a time");
    }
    created.forEach(index -> addIndex(index, request));
    if (request.has("BillingMode")) {
      definition.set("BillingMode", request.get("BillingMode"));
    }
    for (String name :
        List.of("DeletionProtectionEnabled", "OnDemandThroughput", "WarmThroughput")) {
      if (request.has(name)) {
        settings.set(name, request.get(name));
      }
    }

    if (request.has("TableClass")) {
      settings.putObject("TableClassSummary").set("TableClass", request.get("TableClass"));
    }
    if (request.at("/SSESpecification/Enabled").asBoolean()) {
      String key = request.at("/SSESpecification/KMSMasterKeyId").asText("aws-managed");
      String prefix = "arn:aws:kms:" + Gateway.REGION + ":" + Gateway.ACCOUNT + ":key/";
      settings
          .putObject("SSEDescription")
          .put("Status", "ENABLED")
          .put("SSEType", "KMS")
          .put("KMSMasterKeyArn", key.startsWith("arn:") ? key : prefix + key);
    } else if (request.has("SSESpecification")) {
      settings.remove("SSEDescription");
    }
    for (JsonNode replica : request.path("ReplicaUpdates").findValues("Create")) {
      settings
          .withArrayProperty("Replicas")
          .addObject()
          .put("RegionName", replica.path("RegionName").asText())
          .put("ReplicaStatus", "ACTIVE");
    }
    keyParts = findKeyParts();
  }

  private void addIndex(JsonNode index, JsonNode request) {
    if (hasGlobalIndex(index.path("IndexName").asText())) {
      throw Refusal.invalid("Attempting to create an index which already exists");
    }
    if (isOnDemand() == index.has("ProvisionedThroughput")) {
      throw Refusal.invalid("An index has ProvisionedThroughput if and only if its table does");
    }
    Map<String, String> known = types(definition);
    Map<String, String> given = types(request);
    for (String name : index.path("KeySchema").findValuesAsText("AttributeName")) {
      String type = given.get(name);
      if (type == null || !type.equals(known.getOrDefault(name, type))) {
        throw Refusal.invalid("AttributeDefinitions lacks or redefines the index key " + name);
      }
      if (!known.containsKey(name)) {
        definition
            .withArrayProperty("AttributeDefinitions")
            .addObject()
            .put("AttributeName", name)
            .put("AttributeType", type);
      }
    }
    definition.withArrayProperty("GlobalSecondaryIndexes").add(index);
    addedIndexes.add(index);
  }

  private List<KeyPart> findKeyParts() {
    Map<String, String> types = types(definition);
    List<KeyPart> parts = new ArrayList<>();
    for (JsonNode schema : definition.findValues("KeySchema")) {
      for (JsonNode part : schema) {
        String name = part.path("AttributeName").asText();
        int maxBytes = part.path("KeyType").asText().equals("HASH") ? 2048 : 1024;
        parts.add(new KeyPart(name, types.getOrDefault(name, "S"), maxBytes));
      }
    }
    return parts;
  }

  static Map<String, String> types(JsonNode request) {
    Map<String, String> types = new HashMap<>();
    for (JsonNode attribute : request.path("AttributeDefinitions")) {
      types.put(attribute.path("AttributeName").asText(), attribute.path("AttributeType").asText());
    }
    return types;
  }

  private boolean isOnDemand() {
    return definition.path("BillingMode").asText().equals("PAY_PER_REQUEST");
  }

  /** Completes dynalite's description of the table. */
  synchronized void describe(ObjectNode table, String arn) {
    table.put("TableArn", arn).put("DeletionProtectionEnabled", false).remove("BillingMode");
    if (isOnDemand()) {
      table
          .putObject("WarmThroughput")
          .put("ReadUnitsPerSecond", 12_000)
          .put("WriteUnitsPerSecond", 4_000);
    }
    table.setAll(settings.deepCopy());
    table.set("AttributeDefinitions", definition.path("AttributeDefinitions").deepCopy());
    StreamModel latest = stream;
    if (latest != null) {
      table
          .put("LatestStreamLabel", latest.label())
          .put("LatestStreamArn", arn + "/stream/" + latest.label());
      if (latest.isOn()) {
        table
            .putObject("StreamSpecification")
            .put("StreamEnabled", true)
            .put("StreamViewType", latest.view().name());
      }
    }
    for (JsonNode index : addedIndexes) {
      ObjectNode described = table.withArrayProperty("GlobalSecondaryIndexes").addObject();
      described
          .putObject("ProvisionedThroughput")
          .put("ReadCapacityUnits", 0)
          .put("WriteCapacityUnits", 0);
      described.setAll((ObjectNode) index);
      described
          .put("IndexStatus", "ACTIVE")
          .put("IndexArn", arn + "/index/" + index.path("IndexName").asText());
    }
    if (table.path("TableStatus").asText().equals("DELETING")) {
      table.remove(List.of("KeySchema", "AttributeDefinitions", "CreationDateTime"));
    }
  }
}
