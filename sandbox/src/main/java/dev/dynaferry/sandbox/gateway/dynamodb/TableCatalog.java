package dev.dynaferry.sandbox.gateway.dynamodb;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.aws.client.SdkObjects;
import dev.dynaferry.aws.table.TableDescriptions;
import dev.dynaferry.base.Json;
import dev.dynaferry.sandbox.gateway.protocol.Refusal;
import dev.dynaferry.sandbox.gateway.protocol.Reply;
import dev.dynaferry.sandbox.gateway.protocol.Request;
import dev.dynaferry.table.ChangeStream;
import dev.dynaferry.table.TableState;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.dynamodb.model.DescribeTableResponse;

/** DynamoDB's calls about tables, as against their items. */
final class TableCatalog {
  private final BiFunction<String, JsonNode, Reply> server;
  private final ConcurrentNavigableMap<String, TableRecord> tables = new ConcurrentSkipListMap<>();

  private final Streams streams;
  private final ChangeCapture capture;

  TableCatalog(BiFunction<String, JsonNode, Reply> server, Streams streams, ChangeCapture capture) {
    this.server = server;
    this.streams = streams;
    this.capture = capture;
  }

  /** The table that a request names, by name or by ARN; or empty. */
  static String nameIn(JsonNode request) {
    String name = request.path("TableName").asText(request.path("ResourceArn").asText());
    return name.substring(name.lastIndexOf('/') + 1);
  }

  Optional<TableRecord> find(String name) {
    return Optional.ofNullable(tables.get(name));
  }

  /** A table as DescribeTable gives it. */
  Optional<TableState> state(String name, String arn) {
    ObjectNode described =
        server.apply("DescribeTable", Json.object().put("TableName", name)).object();
    TableRecord table = tables.get(name);
    if (table == null || !described.has("Table")) {
      return Optional.empty();
    }
    table.describe(described.withObjectProperty("Table"), arn);
    DescribeTableResponse reply =
        SdkObjects.reply(Json.bytes(described), DescribeTableResponse::builder);
    return Optional.of(TableDescriptions.state(reply.table()));
  }

  synchronized Reply serve(Request request) {
    String action = request.target();
    ObjectNode json = request.json();
    String name = nameIn(json);
    if (action.equals("ListTables")) {
      return list(json);
    }
    if (action.equals("CreateTable")) {
      return create(request, name);
    }
    if (name.isEmpty()) {
      throw Refusal.unsupported("dynamodb:" + action + " without a table");
    }
    Reply described = describe(name);
    TableRecord table = tables.get(name);
    if (table == null) {
      return described;
    }
    switch (action) {
      case "DescribeTable" -> {
        return complete(request, "Table", described.object().path("Table"), table);
      }
      case "DeleteTable" -> {
        if (table.isProtected()) {
          throw Refusal.invalid(
              "Resource cannot be deleted as it is currently protected against deletion");
        }
        // dynalite would delete the table once more later, by which time it may be a new one.
        if (!status(described).equals("DELETING")) {
          return table.openStream() == null
              ? delete(request, table)
              : capture.betweenWrites(() -> delete(request, table));
        }
      }
      case "UpdateTable" -> {
        if (!status(described).equals("ACTIVE")) {
          throw new Refusal(400, "ResourceInUseException", "Table is being changed: " + name);
        }
        ChangeStream.View view = viewIn(json);
        boolean switches = json.has("StreamSpecification");
        if (switches && (view == null) == (table.openStream() == null)) {
          throw Refusal.invalid("The table's stream is already " + (view == null ? "off" : "on"));
        }
        table.apply(json);
        if (switches) {
          switchStream(name, table, view);
        }
        if (json.has("BillingMode") || json.has("ProvisionedThroughput")) {
          Reply reply = server.apply(action, json);
          return reply.succeeded() ? complete(request, reply, table) : reply;
        }
      }
      case "UpdateContinuousBackups" -> {
        return capture.betweenWrites(
            () -> Reply.json(table.separateSettings().serve(action, json)));
      }
      default -> {
        return Reply.json(table.separateSettings().serve(action, json));
      }
    }
    return complete(request, "TableDescription", described.object().path("Table"), table);
  }

  private Reply delete(Request request, TableRecord table) {
    Reply reply = server.apply("DeleteTable", request.json());
    if (!reply.succeeded()) {
      return reply;
    }
    table.switchStream(null);
    return complete(request, reply, table);
  }

  private Reply create(Request request, String name) {
    ObjectNode json = request.json();
    Set<String> used = new HashSet<>();
    json.findValues("KeySchema")
        .forEach(schema -> used.addAll(schema.findValuesAsText("AttributeName")));
    if (!used.containsAll(TableRecord.types(json).keySet())) {
      throw Refusal.invalid("Some AttributeDefinitions are not used by any key");
    }
    boolean provisioned = !json.path("BillingMode").asText().equals("PAY_PER_REQUEST");
    if (provisioned
        && json.path("GlobalSecondaryIndexes")
            .valueStream()
            .anyMatch(index -> !index.has("ProvisionedThroughput"))) {
      throw Refusal.invalid("ProvisionedThroughput must be specified for each global index");
    }
    if (json.path("Tags").findValuesAsText("Key").stream()
        .anyMatch(key -> key.startsWith("aws:"))) {
      throw Refusal.invalid("Tag keys that start with aws: are reserved");
    }
    ChangeStream.View view = viewIn(json);
    TableRecord table = new TableRecord(json);
    Supplier<Reply> creation =
        () -> {
          Reply reply = server.apply("CreateTable", json);
          if (!reply.succeeded()) {
            return reply;
          }
          if (view != null) {
            table.switchStream(streams.begin(name, table.key(), view));
          }
          tables.put(name, table);
          return complete(request, reply, table);
        };
    return view == null ? creation.get() : capture.betweenWrites(creation);
  }

  /** The view of the stream that a request turns on, if it does. */
  private static ChangeStream.@Nullable View viewIn(JsonNode request) {
    JsonNode wanted = request.path("StreamSpecification");
    if (!wanted.path("StreamEnabled").asBoolean()) {
      return null;
    }
    return Arrays.stream(ChangeStream.View.values())
        .filter(view -> view.name().equals(wanted.path("StreamViewType").asText()))
        .findFirst()
        .orElseThrow(() -> Refusal.invalid("A stream needs a valid StreamViewType"));
  }

  /** Turns the table's stream on or, with no view, off. */
  private void switchStream(String name, TableRecord table, ChangeStream.@Nullable View view) {
    capture.betweenWrites(
        () -> {
          table.switchStream(view == null ? null : streams.begin(name, table.key(), view));
          return true;
        });
  }

  /** dynalite's own listing reads every item of every table, and cannot continue past a page. */
  private Reply list(JsonNode request) {
    int limit = request.path("Limit").asInt(100);
    if (limit < 1 || limit > 100) {
      throw Refusal.invalid("Limit must be from 1 to 100");
    }
    ObjectNode reply = Json.object();
    ArrayNode names = reply.putArray("TableNames");
    for (String name :
        tables.tailMap(request.path("ExclusiveStartTableName").asText(), false).keySet()) {
      if (names.size() == limit) {
        reply.set("LastEvaluatedTableName", names.get(limit - 1));
        break;
      }
      if (describe(name).succeeded()) {
        names.add(name);
      }
    }
    return Reply.json(reply);
  }

  /** Asks dynalite about a table, and forgets the table if it has gone. */
  private Reply describe(String name) {
    Reply reply = server.apply("DescribeTable", Json.object().put("TableName", name));
    if (!reply.succeeded()) {
      tables.remove(name);
    }
    return reply;
  }

  private static String status(Reply described) {
    return described.object().at("/Table/TableStatus").asText();
  }

  private static Reply complete(Request request, Reply reply, TableRecord table) {
    return complete(request, "TableDescription", reply.object().path("TableDescription"), table);
  }

  private static Reply complete(
      Request request, String field, JsonNode description, TableRecord table) {
    table.describe((ObjectNode) description, request.arn("table/" + nameIn(request.json())));
    return Reply.json(Json.object().set(field, description));
  }
}
