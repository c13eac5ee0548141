package dev.dynaferry.sandbox.gateway.dynamodb;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.base.Json;
import dev.dynaferry.fake.RecoveryModel;
import dev.dynaferry.sandbox.gateway.Buckets;
import dev.dynaferry.sandbox.gateway.protocol.Intent;
import dev.dynaferry.sandbox.gateway.protocol.Protocol;
import dev.dynaferry.sandbox.gateway.protocol.Refusal;
import dev.dynaferry.sandbox.gateway.protocol.Reply;
import dev.dynaferry.sandbox.gateway.protocol.Request;
import dev.dynaferry.sandbox.gateway.protocol.Service;
import dev.dynaferry.sandbox.gateway.protocol.Upstream;
import dev.dynaferry.sandbox.iam.Permission;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Supplier;

/**
 * DynamoDB: dynalite, behind the limits, table settings, transactions and exports that it lacks.
 */
public final class DynamoDb extends Service {
  private static final String API = "DynamoDB_20120810.";
  private static final Set<String> ITEM_WRITES = Set.of("PutItem", "UpdateItem", "DeleteItem");
  private static final Set<String> DATA_ACTIONS =
      Set.of("GetItem", "BatchGetItem", "Scan", "Query", "BatchWriteItem");

  private final Upstream server;
  private final TableCatalog catalog;
  private final TableCapacities capacities;

  private final ChangeCapture capture = new ChangeCapture(this::send);
  private final Transactions transactions;
  private final Exports exports;

  /** A transaction has this alone, and other calls on items share it. */
  private final ReadWriteLock isolation = new ReentrantReadWriteLock();

  public DynamoDb(Upstream server, Streams streams, TableCapacities capacities, Buckets buckets) {
    this.capacities = capacities;
    this.server = server;
    this.catalog = new TableCatalog(this::send, streams, capture);
    this.transactions = new Transactions(this::send, catalog, capacities);
    this.exports = new Exports(this::send, catalog, capture, buckets);
  }

  /** The point-in-time recovery of a table that has it on. */
  public RecoveryModel recoveryOf(String table) {
    return requireNonNull(catalog.find(table).orElseThrow().separateSettings().recovery());
  }

  @Override
  public Protocol protocol() {
    return Protocol.JSON;
  }

  @Override
  public Intent intent(Request request) {
    String action = request.target();
    if (action.equals(Transactions.ACTION)) {
      return intentOfTransaction(request);
    }
    if (Exports.isFor(request)) {
      return Exports.intent(request);
    }
    JsonNode json = request.json();
    List<String> tables =
        json.has("RequestItems")
            ? json.path("RequestItems").propertyStream().map(Map.Entry::getKey).toList()
            : List.of(TableCatalog.nameIn(json));
    String index = json.has("IndexName") ? "/index/" + json.path("IndexName").asText() : "";
    List<Permission> permissions = new ArrayList<>();
    for (String table : tables) {
      String arn = request.arn("table/" + (table.isEmpty() ? "*" : table + index));
      permissions.add(new Permission("dynamodb:" + action, arn));
      if (action.equals("CreateTable") && !json.path("Tags").isEmpty()) {
        permissions.add(new Permission("dynamodb:TagResource", arn));
      }
      if (action.equals("CreateTable") && json.has("ResourcePolicy")) {
        permissions.add(new Permission("dynamodb:PutResourcePolicy", arn));
      }
    }
    int items =
        action.equals("BatchWriteItem")
            ? countRequests(json.path("RequestItems"))
            : ITEM_WRITES.contains(action) ? 1 : 0;
    return new Intent(action, String.join(",", tables), items, permissions);
  }

  private Intent intentOfTransaction(Request request) {
    List<TransactionAction> actions = TransactionAction.allOf(request.json(), this::send);
    return new Intent(
        Transactions.ACTION,
        String.join(",", actions.stream().map(TransactionAction::table).distinct().toList()),
        actions.size(),
        actions.stream()
            .map(
                each ->
                    new Permission(
                        "dynamodb:" + each.permission(), request.arn("table/" + each.table())))
            .toList());
  }

  @Override
  public Reply serve(Request request) {
    String action = request.target();
    if (action.equals(Transactions.ACTION)) {
      return holding(
          isolation.writeLock(), () -> capture.betweenWrites(() -> transactions.serve(request)));
    }
    if (Exports.isFor(request)) {
      return exports.serve(request);
    }
    return ITEM_WRITES.contains(action) || DATA_ACTIONS.contains(action)
        ? holding(isolation.readLock(), () -> serveItems(request))
        : catalog.serve(request);
  }

  private static Reply holding(Lock lock, Supplier<Reply> call) {
    lock.lock();
    try {
      return call.get();
    } finally {
      lock.unlock();
    }
  }

  private Reply serveItems(Request request) {
    String action = request.target();
    RequestLimits.check(request, catalog::find);
    Supplier<Reply> call =
        () ->
            capacities.isEnforced()
                ? withinCapacity(request)
                : server.call(API + action, request.body());
    Reply reply =
        ITEM_WRITES.contains(action) || action.equals("BatchWriteItem")
            ? capture.write(request.json(), catalog::find, call)
            : call.get();
    return reply.succeeded() ? reply : withItemThatFailedTheCondition(request.json(), reply);
  }

  @Override
  public Reply servePartly(Request request, BitSet leftOut) {
    RequestLimits.check(request, catalog::find);
    ObjectNode forwarded = request.json().deepCopy();
    ObjectNode kept = forwarded.putObject("RequestItems");
    ObjectNode unprocessed = Json.object();
    if (leftOut.cardinality() == countRequests(request.json().path("RequestItems"))) {
      leftOut.clear(0); // With no item processed, DynamoDB would throw and not reply.
    }
    int position = 0;
    for (Map.Entry<String, JsonNode> table : request.json().path("RequestItems").properties()) {
      for (JsonNode write : table.getValue()) {
        (leftOut.get(position++) ? unprocessed : kept).withArrayProperty(table.getKey()).add(write);
      }
    }
    Reply reply = capture.write(forwarded, catalog::find, () -> send("BatchWriteItem", forwarded));
    return reply.succeeded()
        ? Reply.json(reply.object().set("UnprocessedItems", unprocessed))
        : reply;
  }

  @Override
  public int written(Reply reply, int items) {
    return items - countRequests(reply.object().path("UnprocessedItems"));
  }

  private synchronized Reply withinCapacity(Request request) {
    JsonNode batch = request.json().path("RequestItems");
    if (batch.size() > 1) {
      throw Refusal.unsupported("a batch for several tables, while it enforces capacity");
    }
    String name = batch.isEmpty() ? TableCatalog.nameIn(request.json()) : batch.fieldNames().next();
    return catalog
        .state(name, request.arn("table/" + name))
        .filter(state -> state.status().isUsable())
        .map(
            state ->
                new MeteredCall(this::send, name, state.definition(), capacities.of(name, state))
                    .serve(request.target(), request.json()))
        .orElseGet(() -> send(request.target(), request.json()));
  }

  private Reply withItemThatFailedTheCondition(JsonNode write, Reply failure) {
    ObjectNode error = failure.object();
    Optional<TableRecord> table = catalog.find(TableCatalog.nameIn(write));
    if (table.isEmpty()
        || !write.path("ReturnValuesOnConditionCheckFailure").asText().equals("ALL_OLD")
        || !error.path("__type").asText().endsWith("ConditionalCheckFailedException")) {
      return failure;
    }
    ObjectNode get = Json.object().put("TableName", TableCatalog.nameIn(write));
    get.set("Key", table.get().keyOf(write.path(write.has("Key") ? "Key" : "Item")));
    return Reply.json(failure.status(), error.setAll(send("GetItem", get).object()));
  }

  private Reply send(String action, JsonNode request) {
    return server.call(API + action, Json.bytes(request));
  }

  private static int countRequests(JsonNode byTable) {
    return byTable.valueStream().mapToInt(JsonNode::size).sum();
  }
}
