package dev.dynaferry.sandbox.gateway;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.base.Json;
import dev.dynaferry.sandbox.gateway.protocol.Intent;
import dev.dynaferry.sandbox.gateway.protocol.Protocol;
import dev.dynaferry.sandbox.gateway.protocol.Refusal;
import dev.dynaferry.sandbox.gateway.protocol.Reply;
import dev.dynaferry.sandbox.gateway.protocol.Request;
import dev.dynaferry.sandbox.gateway.protocol.Service;
import dev.dynaferry.sandbox.iam.Permission;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Glue's catalog, in memory: databases, and getting, creating and updating tables. */
public final class GlueCatalog extends Service {
  private final Map<String, Map<String, ObjectNode>> databases = new HashMap<>();

  GlueCatalog() {}

  public synchronized void createDatabase(String name) {
    databases.putIfAbsent(lower(name), new HashMap<>());
  }

  public synchronized void deleteDatabase(String name) {
    databases.remove(lower(name));
  }

  /** A table as GetTable describes it. */
  public synchronized Optional<JsonNode> table(String database, String name) {
    return Optional.ofNullable(databases.getOrDefault(lower(database), Map.of()).get(lower(name)));
  }

  @Override
  public Protocol protocol() {
    return Protocol.JSON;
  }

  @Override
  public Intent intent(Request request) {
    String action = "glue:" + request.target();
    String table = databaseName(request) + "/" + tableName(request);
    return new Intent(
        request.target(),
        table,
        new Permission(action, request.arn("catalog")),
        new Permission(action, request.arn("database/" + databaseName(request))),
        new Permission(action, request.arn("table/" + table)));
  }

  @Override
  public synchronized Reply serve(Request request) {
    if (request.target().equals("CreateDatabase")) {
      createDatabase(request.json().at("/DatabaseInput/Name").asText());
      return Reply.json(Json.object());
    }
    Map<String, ObjectNode> tables = databases.get(databaseName(request));
    if (tables == null) {
      throw missing("Database " + databaseName(request));
    }
    String name = tableName(request);
    ObjectNode current = tables.get(name);
    switch (request.target()) {
      case "GetTable" -> {
        if (current == null) {
          throw missing("Table " + name);
        }
        return Reply.json(Json.object().set("Table", current));
      }
      case "CreateTable" -> {
        if (current != null) {
          throw new Refusal(400, "AlreadyExistsException", "Table already exists.");
        }
        tables.put(name, described(request, 0));
      }
      case "UpdateTable" -> {
        if (current == null) {
          throw missing("Table " + name);
        }
        int version = current.path("VersionId").asInt();
        if (request.json().path("VersionId").asInt(version) != version) {
          throw new Refusal(
              400, "ConcurrentModificationException", "The table has a newer version.");
        }
        tables.put(name, described(request, version + 1));
      }
      default -> throw Refusal.unsupported("glue:" + request.target());
    }
    return Reply.json(Json.object());
  }

  private static ObjectNode described(Request request, int version) {
    return request
        .json()
        .withObjectProperty("TableInput")
        .deepCopy()
        .put("Name", tableName(request))
        .put("DatabaseName", databaseName(request))
        .put("VersionId", Integer.toString(version));
  }

  private static String databaseName(Request request) {
    return lower(request.json().path("DatabaseName").asText());
  }

  private static String tableName(Request request) {
    JsonNode json = request.json();
    return lower(json.path("Name").asText(json.at("/TableInput/Name").asText()));
  }

  private static String lower(String name) {
    return name.toLowerCase(Locale.ROOT);
  }

  private static Refusal missing(String what) {
    return new Refusal(400, "EntityNotFoundException", what + " not found.");
  }
}
