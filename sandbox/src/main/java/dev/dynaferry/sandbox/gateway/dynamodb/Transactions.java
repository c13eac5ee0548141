package dev.dynaferry.sandbox.gateway.dynamodb;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.base.Json;
import dev.dynaferry.fake.CapacityModel;
import dev.dynaferry.fake.Demand;
import dev.dynaferry.fake.RequestTokens;
import dev.dynaferry.sandbox.gateway.protocol.Refusal;
import dev.dynaferry.sandbox.gateway.protocol.Reply;
import dev.dynaferry.sandbox.gateway.protocol.Request;
import dev.dynaferry.table.Direction;
import dev.dynaferry.table.TableDefinition;
import dev.dynaferry.table.TableState;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * TransactWriteItems, which dynalite lacks. The actions are made one by one, and taken back if any
 * fails, so no other call on items may be under way.
 */
final class Transactions {
  static final String ACTION = "TransactWriteItems";

  private static final int MAX_ACTIONS = 100;
  private static final int MAX_BYTES = 4 << 20;

  /**
   * A table that a transaction reaches.
   *
   * @param definition has only the key, unless capacity is enforced
   * @param capacity null unless it is
   */
  private record Reached(
      TableRecord record, TableDefinition definition, @Nullable CapacityModel capacity) {}

  private final BiFunction<String, JsonNode, Reply> server;
  private final TableCatalog catalog;
  private final TableCapacities capacities;
  private final RequestTokens tokens = new RequestTokens();

  Transactions(
      BiFunction<String, JsonNode, Reply> server,
      TableCatalog catalog,
      TableCapacities capacities) {
    this.server = server;
    this.catalog = catalog;
    this.capacities = capacities;
  }

  Reply serve(Request request) {
    ObjectNode json = request.json();
    List<TransactionAction> actions = TransactionAction.allOf(json, server);
    Map<String, Reached> tables = new LinkedHashMap<>();
    for (TransactionAction action : actions) {
      action.check(tables.computeIfAbsent(action.table(), name -> reach(name, request)).record());
    }
    checkLimits(json, actions);
    String token = json.path("ClientRequestToken").asText();
    String content = json.path("TransactItems").toString();
    if (isRepeat(token, content)) {
      return Reply.json(Json.object());
    }
    if (actions.stream().anyMatch(TransactionAction::cancels)) {
      return cancelled(actions);
    }
    try {
      actions.forEach(TransactionAction::make);
    } catch (Refusal e) {
      actions.forEach(TransactionAction::takeBack);
      throw e;
    }
    takeBackIfCancelled(actions);
    charge(actions, tables);
    if (takeBackIfCancelled(actions)) {
      return cancelled(actions);
    }
    tokens.applied(token, content, Instant.now());
    return committed(actions, tables, json.path("ReturnConsumedCapacity").asText("NONE"));
  }

  private Reached reach(String name, Request request) {
    TableRecord table =
        catalog
            .find(name)
            .orElseThrow(
                () ->
                    new Refusal(400, "ResourceNotFoundException", "Requested resource not found"));
    TableState state =
        capacities.isEnforced()
            ? catalog
                .state(name, request.arn("table/" + name))
                .filter(found -> found.status().isUsable())
                .orElse(null)
            : null;
    return state == null
        ? new Reached(table, new TableDefinition(table.key(), List.of(), null), null)
        : new Reached(table, state.definition(), capacities.of(name, state));
  }

  private static void checkLimits(JsonNode request, List<TransactionAction> actions) {
    if (actions.isEmpty()
        || actions.size() > MAX_ACTIONS
        || request
                .path("TransactItems")
                .valueStream()
                .mapToLong(each -> ItemSize.ofItem(each.at("/Put/Item")))
                .sum()
            > MAX_BYTES) {
      throw Refusal.invalid("A transaction has 1 to 100 actions, and at most 4 MB");
    }
    if (actions.stream().map(each -> List.of(each.table(), each.key())).distinct().count()
        < actions.size()) {
      throw Refusal.invalid("A transaction cannot have two actions on one item");
    }
    if (request.path("ClientRequestToken").asText().length() > RequestTokens.MAX_LENGTH) {
      throw Refusal.invalid("ClientRequestToken has at most 36 characters");
    }
  }

  private boolean isRepeat(String token, String content) {
    RequestTokens.Standing standing =
        token.isEmpty() ? RequestTokens.Standing.NEW : tokens.of(token, content, Instant.now());
    if (standing == RequestTokens.Standing.MISMATCHED) {
      throw new Refusal(
          400, "IdempotentParameterMismatchException", "Another request had this token");
    }
    return standing == RequestTokens.Standing.REPEATED;
  }

  private static boolean takeBackIfCancelled(List<TransactionAction> actions) {
    boolean cancelled = actions.stream().anyMatch(TransactionAction::cancels);
    if (cancelled) {
      actions.forEach(TransactionAction::takeBack);
    }
    return cancelled;
  }

  /** Takes the units of all actions, or else cancels those that find none. */
  private static void charge(List<TransactionAction> actions, Map<String, Reached> tables) {
    List<Runnable> charges = new ArrayList<>();
    boolean throttled = false;
    for (TransactionAction action : actions) {
      Reached table = requireNonNull(tables.get(action.table()));
      CapacityModel capacity = table.capacity();
      if (capacity == null) {
        continue;
      }
      Demand demand = demandOf(action, table);
      charges.add(() -> capacity.charge(demand));
      if (!capacity.obstacles(demand).isEmpty()) {
        throttled = true;
        action.cancel(
            table.definition().capacity() == null
                ? "ThrottlingError"
                : "ProvisionedThroughputExceeded",
            MeteredCall.THROTTLED);
      }
    }
    if (!throttled) {
      charges.forEach(Runnable::run);
    }
  }

  private static Demand demandOf(TransactionAction action, Reached table) {
    return Demand.ofWrite(table.definition(), action.key(), action.before(), action.after())
        .inTransaction();
  }

  private static Reply committed(
      List<TransactionAction> actions, Map<String, Reached> tables, String detail) {
    ObjectNode reply = Json.object();
    tables.forEach(
        (name, table) -> {
          List<TransactionAction> own =
              actions.stream().filter(action -> action.table().equals(name)).toList();
          if (table.record().isRecorded()) {
            own.forEach(action -> table.record().record(action.before(), action.after()));
          }
          if (!detail.equals("NONE")) {
            List<Demand> demands = own.stream().map(action -> demandOf(action, table)).toList();
            reply
                .withArrayProperty("ConsumedCapacity")
                .add(MeteredCall.cost(name, Demand.together(Direction.WRITE, demands), detail));
          }
        });
    return Reply.json(reply);
  }

  private static Reply cancelled(List<TransactionAction> actions) {
    ObjectNode error =
        Json.object()
            .put("__type", "com.amazonaws.dynamodb.v20120810#TransactionCanceledException")
            .put("Message", "The transaction is cancelled, for the reasons given");
    actions.forEach(action -> error.withArrayProperty("CancellationReasons").add(action.reason()));
    return Reply.json(400, error);
  }
}
