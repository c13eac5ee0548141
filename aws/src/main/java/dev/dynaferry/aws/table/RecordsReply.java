package dev.dynaferry.aws.table;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.PlainJson;
import dev.dynaferry.item.TypedJson;
import dev.dynaferry.table.ChangeStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads what GetRecords answered. Its images are parsed later, where they are needed. */
final class RecordsReply {
  private RecordsReply() {}

  static ChangeStream.Page parse(byte[] json) {
    List<ChangeStream.Event> events = new ArrayList<>();
    String next = null;
    try (JsonParser parser = PlainJson.FACTORY.createParser(json)) {
      if (parser.nextToken() != JsonToken.START_OBJECT) {
        throw new IOException("The reply is not a JSON object");
      }
      for (String field; (field = nextField(parser)) != null; ) {
        switch (field) {
          case "NextShardIterator" -> next = parser.getText();
          case "Records" -> {
            while (parser.nextToken() == JsonToken.START_OBJECT) {
              events.add(event(parser, json));
            }
          }
          default -> parser.skipChildren();
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new ChangeStream.Page(events, next);
  }

  /** Reads {@code {"eventName": ..., "dynamodb": {"Keys": ..., ...}}}. */
  private static ChangeStream.Event event(JsonParser parser, byte[] json) throws IOException {
    Map<String, Item> items = new HashMap<>();
    String name = null;
    String sequence = null;
    Instant time = null;
    boolean expired = false;
    for (String field; (field = nextField(parser)) != null; parser.skipChildren()) {
      if (field.equals("eventName")) {
        name = parser.getText();
      }
      // Only a removal by time to live has an identity, which is DynamoDB's own.
      for (String part; field.equals("userIdentity") && (part = nextField(parser)) != null; ) {
        expired |= part.equals("PrincipalId") && parser.getText().equals("dynamodb.amazonaws.com");
        parser.skipChildren();
      }
      for (String part; field.equals("dynamodb") && (part = nextField(parser)) != null; ) {
        switch (part) {
          case "Keys" -> items.put(part, Item.wrap(TypedJson.readAttributes(parser)));
          case "OldImage", "NewImage" -> items.put(part, ItemReply.unparsed(parser, json));
          case "SequenceNumber" -> sequence = parser.getText();
          case "ApproximateCreationDateTime" ->
              time = Instant.ofEpochSecond((long) parser.getDoubleValue());
          default -> parser.skipChildren();
        }
      }
    }
    Item key = items.get("Keys");
    if (name == null || sequence == null || time == null || key == null) {
      throw new IOException("A record is not whole");
    }
    return new ChangeStream.Event(
        sequence,
        time,
        key,
        name.equals("REMOVE"),
        items.get("OldImage"),
        items.get("NewImage"),
        expired);
  }

  /** Moves to the value of the object's next field that is not null, and gives its name. */
  private static @Nullable String nextField(JsonParser parser) throws IOException {
    String field;
    do {
      field = parser.nextFieldName();
    } while (field != null && parser.nextToken() == JsonToken.VALUE_NULL);
    return field;
  }
}
