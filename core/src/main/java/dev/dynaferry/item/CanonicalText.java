package dev.dynaferry.item;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.function.Consumer;

/**
 * Builds the one spelling of DynamoDB JSON that Dynaferry compares, hashes and stores. Masks and
 * change indexes depend on every byte of it.
 *
 * <p>Every item of every job comes through here. Most of its text is brackets and type names, which
 * take less CPU to append than to generate. A string that needs escapes still goes to the
 * generator.
 */
final class CanonicalText {
  /** What a value of each type starts with. */
  private static final Map<Type, byte[]> OPENINGS = new EnumMap<>(Type.class);

  static {
    for (Type type : Type.values()) {
      OPENINGS.put(type, ("{\"" + type.name() + "\":").getBytes(UTF_8));
    }
  }

  private byte[] text = new byte[256];
  private int length;

  CanonicalText attributes(SortedMap<String, Value> attributes) {
    append('{');
    boolean first = true;
    for (Map.Entry<String, Value> attribute : attributes.entrySet()) {
      if (!first) {
        append(',');
      }
      first = false;
      string(attribute.getKey());
      append(':');
      value(attribute.getValue());
    }
    append('}');
    return this;
  }

  CanonicalText value(Value value) {
    append(requireNonNull(OPENINGS.get(value.type())));
    content(value);
    append('}');
    return this;
  }

  private void content(Value value) {
    if (value instanceof Value.Text string) {
      string(string.text());
    } else if (value instanceof Value.Num number) {
      quote(number.digits().getBytes(UTF_8));
    } else if (value instanceof Value.MapOf map) {
      attributes(map.entries());
    } else if (value instanceof Value.ListOf list) {
      array(list.elements(), this::value);
    } else if (value instanceof Value.SetOf set) {
      array(set.members(), this::content);
    } else if (value instanceof Value.Binary binary) {
      quote(binary.base64().getBytes(UTF_8));
    } else {
      // What is left is a BOOL, or a NULL, which DynamoDB writes as true.
      append(String.valueOf(!(value instanceof Value.Bool bool) || bool.value()).getBytes(UTF_8));
    }
  }

  private void array(List<Value> values, Consumer<Value> element) {
    append('[');
    for (int i = 0; i < values.size(); i++) {
      if (i > 0) {
        append(',');
      }
      element.accept(values.get(i));
    }
    append(']');
  }

  private void string(String string) {
    for (int i = 0; i < string.length(); i++) {
      char c = string.charAt(i);
      if (c < ' ' || c == '"' || c == '\\' || Character.isSurrogate(c)) {
        append(PlainJson.text(new Value.Text(string)).getBytes(UTF_8));
        return;
      }
    }
    quote(string.getBytes(UTF_8));
  }

  private void quote(byte[] plain) {
    append('"');
    append(plain);
    append('"');
  }

  private void append(char mark) {
    makeRoom(1);
    text[length++] = (byte) mark;
  }

  private void append(byte[] bytes) {
    makeRoom(bytes.length);
    System.arraycopy(bytes, 0, text, length, bytes.length);
    length += bytes.length;
  }

  private void makeRoom(int more) {
    if (length + more > text.length) {
      text = Arrays.copyOf(text, 2 * (length + more));
    }
  }

  /** The text so far, in UTF-8. */
  byte[] bytes() {
    return Arrays.copyOf(text, length);
  }
}
