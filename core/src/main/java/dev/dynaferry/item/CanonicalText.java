package dev.dynaferry.item;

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
  private final StringBuilder text = new StringBuilder(256);

  CanonicalText attributes(SortedMap<String, Value> attributes) {
    text.append('{');
    boolean first = true;
    for (Map.Entry<String, Value> attribute : attributes.entrySet()) {
      if (!first) {
        text.append(',');
      }
      first = false;
      string(attribute.getKey());
      text.append(':');
      value(attribute.getValue());
    }
    text.append('}');
    return this;
  }

  CanonicalText value(Value value) {
    text.append("{\"").append(value.type().name()).append("\":");
    content(value);
    text.append('}');
    return this;
  }

  private void content(Value value) {
    if (value instanceof Value.Text string) {
      string(string.text());
    } else if (value instanceof Value.Num number) {
      quote(number.digits());
    } else if (value instanceof Value.MapOf map) {
      attributes(map.entries());
    } else if (value instanceof Value.ListOf list) {
      array(list.elements(), this::value);
    } else if (value instanceof Value.SetOf set) {
      array(set.members(), this::content);
    } else if (value instanceof Value.Binary binary) {
      quote(binary.base64());
    } else {
      // What is left is a BOOL, or a NULL, which DynamoDB writes as true.
      text.append(!(value instanceof Value.Bool bool) || bool.value());
    }
  }

  private void array(List<Value> values, Consumer<Value> append) {
    text.append('[');
    for (int i = 0; i < values.size(); i++) {
      if (i > 0) {
        text.append(',');
      }
      append.accept(values.get(i));
    }
    text.append(']');
  }

  private void string(String string) {
    for (int i = 0; i < string.length(); i++) {
      char c = string.charAt(i);
      if (c < ' ' || c == '"' || c == '\\' || Character.isSurrogate(c)) {
        text.append(PlainJson.text(new Value.Text(string)));
        return;
      }
    }
    quote(string);
  }

  private void quote(String plain) {
    text.append('"').append(plain).append('"');
  }

  @Override
  public String toString() {
    return text.toString();
  }
}
