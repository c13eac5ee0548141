package dev.dynaferry.item;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** DynamoDB JSON, in which each value is an object that names its type: {@code {"N":"1"}}. */
public final class TypedJson {
  /** What the parsed form takes for each comma and opening brace of the text, roughly. */
  private static final int PARSED_BYTES_PER_MARK = 50;

  /** How many times its length the densest text takes when it is parsed, roughly. */
  private static final int MOST_EXPANSION = 8;

  private TypedJson() {}

  /** Estimates, without parsing it, whether some DynamoDB JSON would take more memory than this. */
  public static boolean parsesToMoreThan(long bytes, ByteBuffer json) {
    long estimate = json.remaining();
    if (estimate * MOST_EXPANSION <= bytes) {
      return false;
    }
    int start = json.arrayOffset() + json.position();
    byte[] text = json.array();
    for (int i = start, end = start + json.remaining(); i < end; i++) {
      estimate += text[i] == ',' || text[i] == '{' ? PARSED_BYTES_PER_MARK : 0;
    }
    return estimate > bytes;
  }

  /**
   * Reads attributes from trusted JSON: DynamoDB's replies, and Dynaferry's own files.
   *
   * @param wanted the names to read; null for all
   */
  static SortedMap<String, Value> readAttributes(
      ByteBuffer json, @Nullable Collection<String> wanted) {
    int start = json.arrayOffset() + json.position();
    try (JsonParser parser =
        PlainJson.FACTORY.createParser(json.array(), start, json.remaining())) {
      parser.nextToken();
      if (wanted == null) {
        return readAttributes(parser);
      }
      SortedMap<String, Value> found = new TreeMap<>();
      for (String name; found.size() < wanted.size() && (name = parser.nextFieldName()) != null; ) {
        parser.nextToken();
        if (wanted.contains(name)) {
          found.put(name, readValue(parser));
        } else {
          parser.skipChildren();
        }
      }
      return found;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The names in a trusted item. */
  static List<String> readNames(ByteBuffer json) {
    int start = json.arrayOffset() + json.position();
    try (JsonParser parser =
        PlainJson.FACTORY.createParser(json.array(), start, json.remaining())) {
      List<String> names = new ArrayList<>();
      parser.nextToken();
      for (String name; (name = parser.nextFieldName()) != null; parser.skipChildren()) {
        names.add(name);
        parser.nextToken();
      }
      return names;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Reads the trusted object at the parser's current token, and stops on its last token. */
  public static SortedMap<String, Value> readAttributes(JsonParser parser) throws IOException {
    SortedMap<String, Value> attributes = new TreeMap<>();
    for (String name; (name = parser.nextFieldName()) != null; ) {
      parser.nextToken();
      attributes.put(name, readValue(parser));
    }
    return attributes;
  }

  private static Value readValue(JsonParser parser) throws IOException {
    String type = parser.nextFieldName();
    parser.nextToken();
    Value value =
        switch (type) {
          case "S" -> new Value.Text(parser.getText());
          case "N" -> new Value.Num(parser.getText());
          case "B" -> Value.Binary.fromBase64(parser.getText());
          case "BOOL" -> new Value.Bool(parser.getBooleanValue());
          case "NULL" -> Value.NULL;
          case "M" -> new Value.MapOf(readAttributes(parser));
          case "L" -> {
            List<Value> elements = new ArrayList<>();
            while (parser.nextToken() != JsonToken.END_ARRAY) {
              elements.add(readValue(parser));
            }
            yield new Value.ListOf(elements);
          }
          default -> decodeAs(typeNamed(type), PlainJson.read(parser));
        };
    parser.nextToken();
    return value;
  }

  /**
   * Interprets a user's JSON, already read as a plain value, as DynamoDB JSON.
   *
   * @throws InvalidRecord if it is not DynamoDB JSON, or not a valid value
   */
  public static Value decode(Value plain) {
    if (!(plain instanceof Value.MapOf wrapper) || wrapper.entries().size() != 1) {
      throw new InvalidRecord(
          "DynamoDB JSON needs an object with one type, such as {\"S\":\"text\"}, but found "
              + InvalidRecord.show(plain));
    }
    String type = wrapper.entries().firstKey();
    return decodeAs(typeNamed(type), requireNonNull(wrapper.entries().get(type)));
  }

  /** As {@link #decode}, for each attribute of an item or a map. */
  public static SortedMap<String, Value> decodeAttributes(Map<String, Value> plain) {
    SortedMap<String, Value> attributes = new TreeMap<>();
    plain.forEach(
        (name, value) -> {
          try {
            attributes.put(name, decode(value));
          } catch (InvalidRecord e) {
            throw e.in(name);
          }
        });
    return attributes;
  }

  /** As {@link #decode}, for what stands after the type's name. */
  public static Value decodeAs(Type type, Value content) {
    if (type == Type.N && content instanceof Value.Text text) {
      return new Value.Num(text.text());
    } else if (type == Type.B && content instanceof Value.Text text) {
      return Value.Binary.fromBase64(text.text());
    } else if (type == Type.NULL && content.equals(new Value.Bool(true))) {
      return Value.NULL;
    } else if (type == Type.M && content instanceof Value.MapOf map) {
      return new Value.MapOf(decodeAttributes(map.entries()));
    } else if (type == Type.L && content instanceof Value.ListOf list) {
      return new Value.ListOf(list.elements().stream().map(TypedJson::decode).toList());
    } else if (type.isSet() && content instanceof Value.ListOf list) {
      return new Value.SetOf(
          type,
          list.elements().stream().map(member -> decodeAs(type.memberType(), member)).toList());
    } else if (type == content.type()) {
      return content;
    }
    throw new InvalidRecord(
        "%s is not a value of type %s%s",
        InvalidRecord.show(content),
        type,
        type == Type.NULL || type == Type.BOOL
            ? ", which is written as in {\"" + type + "\":true}"
            : "");
  }

  /**
   * Data Pipeline and EMR spell the names as Java fields: {@code s}, {@code sS}, {@code nULLValue}.
   */
  private static Type typeNamed(String name) {
    try {
      return name.equalsIgnoreCase("NULLValue")
          ? Type.NULL
          : Type.valueOf(name.toUpperCase(Locale.ROOT));
    } catch (IllegalArgumentException e) {
      throw new InvalidRecord(
          InvalidRecord.quote(name) + " is not one of DynamoDB's types " + List.of(Type.values()));
    }
  }

  /** One value as DynamoDB JSON. */
  public static String text(Value value) {
    return new String(new CanonicalText().value(value).bytes(), UTF_8);
  }

  static byte[] bytes(SortedMap<String, Value> attributes) {
    return new CanonicalText().attributes(attributes).bytes();
  }
}
