package dev.dynaferry.aws.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.HeapPermit;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.KeySchema;
import dev.dynaferry.item.PlainJson;
import dev.dynaferry.item.Value;
import dev.dynaferry.table.Condition;
import dev.dynaferry.table.ConditionExpression;
import dev.dynaferry.table.Guard;
import dev.dynaferry.table.KeyCondition;
import dev.dynaferry.table.ScanOptions;
import dev.dynaferry.table.Table;
import dev.dynaferry.table.UpdateExpression;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes the JSON bodies of DynamoDB's calls on items. */
final class ItemRequests {
  private static final byte[] PUT = "{\"PutRequest\":{\"Item\":".getBytes(UTF_8);
  private static final byte[] DELETE = "{\"DeleteRequest\":{\"Key\":".getBytes(UTF_8);
  private static final byte[] REQUEST_END = "}},".getBytes(UTF_8);
  private static final byte[] BATCH_END = "]}}".getBytes(UTF_8);
  private static final UpdateExpression NO_UPDATE = new UpdateExpression("", Map.of(), Map.of());

  private final String table;
  private final byte[] batchStart;

  /** Takes a name that {@link TableNames} has checked, which needs no escaping. */
  ItemRequests(String table) {
    this.table = table;
    batchStart =
        ("{\"ReturnConsumedCapacity\":\"INDEXES\",\"RequestItems\":{\"" + table + "\":[")
            .getBytes(UTF_8);
  }

  /** Copies each item's own bytes, so an item that only passes through is never parsed. */
  byte[] batch(List<Item> puts, List<Item> deletes) {
    int count = puts.size() + deletes.size();
    long size = batchStart.length + size(PUT, puts) + size(DELETE, deletes) - 1 + BATCH_END.length;
    if (count == 0 || count > Table.MAX_BATCH_ITEMS || size > Table.MAX_BATCH_BYTES) {
      throw new Failure(
          Failure.Kind.REFUSED,
          "Cannot write a batch of %s items and %s bytes: DynamoDB takes 1 to 25 items and 16 MB"
              .formatted(count, size));
    }
    byte[] bytes = new byte[(int) size];
    ByteBuffer body = ByteBuffer.wrap(bytes).put(batchStart);
    puts.forEach(item -> body.put(PUT).put(item.json()).put(REQUEST_END));
    deletes.forEach(key -> body.put(DELETE).put(key.json()).put(REQUEST_END));
    body.position(body.position() - 1).put(BATCH_END);
    return bytes;
  }

  private static long size(byte[] start, List<Item> items) {
    long size = 0;
    for (Item item : items) {
      size += (long) start.length + item.json().length + REQUEST_END.length;
    }
    return size;
  }

  byte[] scan(ScanOptions options, int segment, int segments, @Nullable Item start, int limit) {
    return body(
        out -> {
          out.writeNumberField("Segment", segment);
          out.writeNumberField("TotalSegments", segments);
          page(out, options, Map.of(), Map.of(), start, limit);
        });
  }

  byte[] query(ScanOptions options, KeyCondition keys, @Nullable Item start, int limit) {
    Map<String, String> names = new LinkedHashMap<>();
    Map<String, Value> values = new LinkedHashMap<>();
    List<String> tests = new ArrayList<>();
    keys.equal()
        .attributes()
        .forEach(
            (name, value) ->
                tests.add(placeholder("#", name, names) + "=" + placeholder(":", value, values)));
    KeyCondition.Test test = keys.test();
    if (test != null) {
      List<String> operands = new ArrayList<>(List.of(placeholder("#", test.name(), names)));
      test.values().forEach(value -> operands.add(placeholder(":", value, values)));
      tests.add(test.operator().applyTo(operands));
    }
    return body(
        out -> {
          out.writeStringField("KeyConditionExpression", String.join(" AND ", tests));
          page(out, options, names, values, start, limit);
        });
  }

  /** Gives a name or a value of a key condition a new placeholder. */
  private static <T> String placeholder(String sign, T meaning, Map<String, T> all) {
    String placeholder = sign + "_key" + all.size();
    all.put(placeholder, meaning);
    return placeholder;
  }

  private static void page(
      JsonGenerator out,
      ScanOptions options,
      Map<String, String> ownNames,
      Map<String, Value> ownValues,
      @Nullable Item start,
      int limit)
      throws IOException {
    out.writeNumberField("Limit", limit);
    out.writeBooleanField("ConsistentRead", options.consistentRead());
    text(out, "IndexName", options.indexName());
    text(out, "FilterExpression", options.filterExpression());
    text(out, "ProjectionExpression", options.projectionExpression());
    text(out, "Select", options.select());
    Map<String, String> names = new LinkedHashMap<>(options.names());
    names.putAll(ownNames);
    Map<String, Value> values =
        new LinkedHashMap<>(options.values() == null ? Map.of() : options.values().attributes());
    values.putAll(ownValues);
    placeholders(out, names, values);
    if (start != null) {
      item(out, "ExclusiveStartKey", start);
    }
  }

  byte[] get(Item key) {
    return body(
        out -> {
          item(out, "Key", key);
          out.writeBooleanField("ConsistentRead", true);
        });
  }

  byte[] getBatch(List<Item> keys) {
    return PlainJson.generate(
        out -> {
          out.writeStartObject();
          out.writeStringField("ReturnConsumedCapacity", "TOTAL");
          out.writeObjectFieldStart("RequestItems");
          out.writeObjectFieldStart(table);
          out.writeBooleanField("ConsistentRead", true);
          out.writeArrayFieldStart("Keys");
          for (Item key : keys) {
            out.writeRawValue(key.toString());
          }
          out.writeEndArray();
          out.writeEndObject();
          out.writeEndObject();
          out.writeEndObject();
        });
  }

  byte[] put(KeySchema key, Item item, Condition condition) {
    return item.whileParsed(
        parsed ->
            body(
                out -> {
                  item(out, "Item", parsed);
                  expressions(out, key, parsed, condition, NO_UPDATE);
                }));
  }

  byte[] update(KeySchema key, Item record, List<String> remove, Condition condition) {
    return record.whileParsed(
        parsed -> {
          UpdateExpression update =
              UpdateExpression.of(parsed.without(key.names()), remove, condition.raises());
          return body(
              out -> {
                item(out, "Key", key.keyOf(parsed));
                expressions(out, key, parsed, condition, update);
              });
        });
  }

  byte[] delete(KeySchema key, Item record, Condition condition) {
    return body(
        out -> {
          item(out, "Key", key.keyOf(record));
          expressions(out, key, record, condition, NO_UPDATE);
        });
  }

  /** A transaction whose first action is the Put, and whose second is the Delete. */
  byte[] move(KeySchema key, String token, Item oldKey, Item item, Condition condition) {
    Condition free = new Condition(Condition.Presence.ABSENT, null);
    return PlainJson.generate(
        out -> {
          out.writeStartObject();
          out.writeStringField("ClientRequestToken", token);
          out.writeStringField("ReturnConsumedCapacity", "INDEXES");
          out.writeArrayFieldStart("TransactItems");
          startAction(out, "Put");
          item(out, "Item", item);
          ConditionExpression absent = new ConditionExpression(key, oldKey, free);
          text(out, "ConditionExpression", absent.text());
          placeholders(out, absent.names(), absent.values());
          endAction(out);
          startAction(out, "Delete");
          item(out, "Key", oldKey);
          demands(out, key, oldKey, condition, NO_UPDATE);
          endAction(out);
          out.writeEndArray();
          out.writeEndObject();
        });
  }

  private void startAction(JsonGenerator out, String action) throws IOException {
    out.writeStartObject();
    out.writeObjectFieldStart(action);
    out.writeStringField("TableName", table);
  }

  private static void endAction(JsonGenerator out) throws IOException {
    out.writeEndObject();
    out.writeEndObject();
  }

  private static void expressions(
      JsonGenerator out, KeySchema key, Item record, Condition condition, UpdateExpression update)
      throws IOException {
    Guard guard = condition.guard();
    if (guard != null && (update.text().isEmpty() || guard.approximate())) {
      out.writeStringField("ReturnValues", "ALL_OLD");
    }
    demands(out, key, record, condition, update);
  }

  private static void demands(
      JsonGenerator out, KeySchema key, Item record, Condition condition, UpdateExpression update)
      throws IOException {
    Guard guard = condition.guard();

    Item old = guard == null ? record : guard.values();
    try (HeapPermit unused = old.permitToParse()) {
      ConditionExpression demands = new ConditionExpression(key, record, condition);
      Map<String, String> names = new LinkedHashMap<>(update.names());
      names.putAll(demands.names());
      Map<String, Value> values = new LinkedHashMap<>(update.values());
      values.putAll(demands.values());
      text(out, "ConditionExpression", demands.text());
      if (!demands.text().isEmpty()) {
        // It is free, tells what the failure has cost, and saves a read.
        out.writeStringField("ReturnValuesOnConditionCheckFailure", "ALL_OLD");
      }
      text(out, "UpdateExpression", update.text());
      placeholders(out, names, values);
    }
  }

  private static void placeholders(
      JsonGenerator out, Map<String, String> names, Map<String, Value> values) throws IOException {
    if (!names.isEmpty()) {
      out.writeObjectFieldStart("ExpressionAttributeNames");
      for (Map.Entry<String, String> name : names.entrySet()) {
        out.writeStringField(name.getKey(), name.getValue());
      }
      out.writeEndObject();
    }
    if (!values.isEmpty()) {
      item(out, "ExpressionAttributeValues", Item.of(values));
    }
  }

  private static void text(JsonGenerator out, String field, @Nullable String text)
      throws IOException {
    if (text != null && !text.isEmpty()) {
      out.writeStringField(field, text);
    }
  }

  private static void item(JsonGenerator out, String field, Item item) throws IOException {
    out.writeFieldName(field);
    out.writeRawValue(item.toString());
  }

  private byte[] body(PlainJson.Content fields) {
    return PlainJson.generate(
        out -> {
          out.writeStartObject();
          out.writeStringField("TableName", table);
          out.writeStringField("ReturnConsumedCapacity", "INDEXES");
          fields.writeTo(out);
          out.writeEndObject();
        });
  }
}
