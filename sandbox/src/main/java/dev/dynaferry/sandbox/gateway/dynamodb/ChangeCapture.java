package dev.dynaferry.sandbox.gateway.dynamodb;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.base.Json;
import dev.dynaferry.item.Item;
import dev.dynaferry.sandbox.gateway.protocol.Reply;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Records writes for streams and point-in-time recovery, which dynalite lacks, by reading their
 * items before and after. Such writes take turns. Those to other tables go at once, and nothing is
 * read for them.
 */
final class ChangeCapture {
  /** The keys that a request writes in one table whose writes are recorded. */
  private record Watched(String table, TableRecord record, List<JsonNode> keys) {}

  private final BiFunction<String, JsonNode, Reply> server;
  private final ReadWriteLock switching = new ReentrantReadWriteLock();

  ChangeCapture(BiFunction<String, JsonNode, Reply> server) {
    this.server = server;
  }

  /**
   * Does something, such as turning a stream on or making a transaction, while no write is under
   * way.
   */
  <T> T betweenWrites(Supplier<T> change) {
    Lock lock = switching.writeLock();
    lock.lock();
    try {
      return change.get();
    } finally {
      lock.unlock();
    }
  }

  /** Makes the write that a PutItem, UpdateItem, DeleteItem or BatchWriteItem asks for. */
  Reply write(
      JsonNode request, Function<String, Optional<TableRecord>> tables, Supplier<Reply> write) {
    Lock lock = switching.readLock();
    lock.lock();
    try {
      List<Watched> watched = watched(request, tables);
      return watched.isEmpty() ? write.get() : recorded(watched, write);
    } finally {
      lock.unlock();
    }
  }

  private static List<Watched> watched(
      JsonNode request, Function<String, Optional<TableRecord>> tables) {
    JsonNode batch = request.path("RequestItems");
    List<String> names =
        batch.isObject()
            ? batch.propertyStream().map(Map.Entry::getKey).toList()
            : List.of(TableCatalog.nameIn(request));
    List<Watched> watched = new ArrayList<>();
    for (String name : names) {
      TableRecord table = tables.apply(name).orElse(null);
      if (table != null && table.isRecorded()) {
        Stream<JsonNode> writes =
            batch.isObject()
                ? batch.path(name).valueStream().flatMap(JsonNode::valueStream)
                : Stream.of(request);
        watched.add(
            new Watched(
                name,
                table,
                writes
                    .<JsonNode>map(one -> table.keyOf(one.path(one.has("Key") ? "Key" : "Item")))
                    .toList()));
      }
    }
    return watched;
  }

  private synchronized Reply recorded(List<Watched> watched, Supplier<Reply> write) {
    List<Map<Item, Item>> before = watched.stream().map(this::read).toList();
    Reply reply = write.get();
    for (int i = 0; i < watched.size(); i++) {
      TableRecord table = watched.get(i).record();
      Map<Item, Item> old = before.get(i);
      read(watched.get(i)).forEach((key, item) -> table.record(old.remove(key), item));
      old.values().forEach(removed -> table.record(removed, null));
    }
    return reply;
  }

  /** The items that there are, by key. What refuses this read would refuse the write too. */
  private Map<Item, Item> read(Watched watched) {
    Map<Item, Item> items = new LinkedHashMap<>();
    JsonNode keys = Json.object().arrayNode().addAll(watched.keys());
    while (!keys.isEmpty()) {
      ObjectNode request = Json.object();
      request
          .putObject("RequestItems")
          .putObject(watched.table())
          .put("ConsistentRead", true)
          .set("Keys", keys);
      Reply reply = server.apply("BatchGetItem", request);
      if (!reply.succeeded()) {
        throw reply.refusal();
      }
      ObjectNode found = reply.object();
      for (JsonNode json : found.path("Responses").path(watched.table())) {
        Item item = Item.parse(json.toString()).compact();
        items.put(watched.record().key().keyOf(item), item);
      }
      keys = found.path("UnprocessedKeys").path(watched.table()).path("Keys");
    }
    return items;
  }
}
