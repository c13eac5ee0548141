package dev.dynaferry.aws.table;

import dev.dynaferry.aws.client.AwsErrors;
import dev.dynaferry.base.Failure;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.KeySchema;
import dev.dynaferry.table.CapacityUnits;
import dev.dynaferry.table.Condition;
import dev.dynaferry.table.Direction;
import dev.dynaferry.table.KeyCondition;
import dev.dynaferry.table.ScanOptions;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A DynamoDB table. Its items are sent and read as DynamoDB JSON, never as the SDK's objects. */
public final class DynamoTable extends TableAdministration {

  private final ItemRequests requests;

  public DynamoTable(DynamoClients clients, String name) {
    super(clients, name);
    requests = new ItemRequests(name);
  }

  @Override
  public Page scan(
      ScanOptions options, int segment, int totalSegments, @Nullable Item start, int limit) {
    ItemReply reply =
        exchange("scan", "Scan", requests.scan(options, segment, totalSegments, start, limit));
    return page(reply, options);
  }

  @Override
  public Page query(ScanOptions options, KeyCondition keys, @Nullable Item start, int limit) {
    ItemReply reply = exchange("query", "Query", requests.query(options, keys, start, limit));
    return page(reply, options);
  }

  private static Page page(ItemReply reply, ScanOptions options) {
    int examined = Math.max(reply.examined, reply.items.size());
    double units =
        reply.units.orElseGet(
            () -> {
              double mean =
                  reply.items.stream().mapToLong(CapacityUnits::size).average().orElse(1024);
              return CapacityUnits.toRead((long) (mean * examined), options.consistentRead());
            });
    return new Page(reply.items, reply.next, examined, units);
  }

  @Override
  public Lookup get(Item key) {
    ItemReply reply = exchange("read from", "GetItem", requests.get(key));
    return new Lookup(
        reply.item,
        reply.units.orElseGet(() -> CapacityUnits.toRead(CapacityUnits.size(reply.item), true)));
  }

  @Override
  public Lookups getBatch(List<Item> keys) {
    ItemReply reply = exchange("read from", "BatchGetItem", requests.getBatch(keys));
    return new Lookups(
        reply.items,
        reply.unprocessedKeys,
        reply.units.orElse(keys.size() - reply.unprocessedKeys.size()));
  }

  @Override
  public BatchResult writeBatch(List<Item> puts, List<Item> deletes) {
    ItemReply reply = exchange("write to", "BatchWriteItem", requests.batch(puts, deletes));
    double units =
        reply.units.orElseGet(
            () ->
                writeUnits(puts)
                    + writeUnits(deletes)
                    - writeUnits(reply.unprocessedPuts)
                    - writeUnits(reply.unprocessedDeletes));
    return new BatchResult(
        reply.unprocessedPuts, reply.unprocessedDeletes, units, reply.indexUnits);
  }

  @Override
  public WriteResult put(KeySchema key, Item item, Condition condition) {
    return write("PutItem", item, requests.put(key, item, condition));
  }

  @Override
  public WriteResult update(KeySchema key, Item record, List<String> remove, Condition condition) {
    return write("UpdateItem", record, requests.update(key, record, remove, condition));
  }

  @Override
  public WriteResult delete(KeySchema key, Item record, Condition condition) {
    return write("DeleteItem", record, requests.delete(key, record, condition));
  }

  @Override
  public MoveResult move(KeySchema key, String token, Item oldKey, Item item, Condition condition) {
    // Where a reply states no cost, the old item is taken to be as large as the new.
    double estimate = 2 * CapacityUnits.inTransaction(writeUnits(List.of(item)));
    try {
      ItemReply reply =
          exchange(
              "write to", "TransactWriteItems", requests.move(key, token, oldKey, item, condition));
      return new MoveResult(
          new WriteResult(true, reply.units.orElse(estimate), reply.indexUnits, null), false);
    } catch (Failure failure) {
      List<Cancellation.Reason> reasons =
          Cancellation.byConditions(failure, "write to table " + name, 2).reasons();
      return new MoveResult(
          new WriteResult(false, estimate, Map.of(), reasons.get(1).item()),
          reasons.get(0).isFailedCondition());
    }
  }

  @Override
  public Map<Instant, Double> consumed(String part, Direction direction, Instant from, Instant to) {
    return clients.metrics().consumed(name, part, direction, from, to);
  }

  private WriteResult write(String operation, Item record, byte[] body) {
    try {
      ItemReply reply = exchange("write to", operation, body);
      return new WriteResult(
          true,
          reply.units.orElseGet(() -> writeUnits(List.of(record))),
          reply.indexUnits,
          reply.item);
    } catch (Failure failure) {
      if (!AwsErrors.code(failure).equals("ConditionalCheckFailedException")) {
        throw failure;
      }
      // A failed condition costs the size of the stored item, which its reply does not state.
      Item obstacle =
          AwsErrors.body(failure).map(ItemReply::parse).map(reply -> reply.item).orElse(null);
      return new WriteResult(
          false, CapacityUnits.toWrite(CapacityUnits.size(obstacle)), Map.of(), obstacle);
    }
  }

  private static double writeUnits(List<Item> items) {
    return items.stream()
        .mapToDouble(item -> CapacityUnits.toWrite(CapacityUnits.size(item)))
        .sum();
  }

  private ItemReply exchange(String verb, String operation, byte[] body) {
    return clients.callOnItems(verb + " table " + name, operation, name, body);
  }
}
