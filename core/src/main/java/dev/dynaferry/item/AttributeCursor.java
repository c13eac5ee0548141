package dev.dynaferry.item;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dynaferry.base.Json;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.Collection;

/**
 * Walks the attributes in an item's {@linkplain Item#json canonical JSON}, and parses no value.
 * There, names are in order, and equal values have equal bytes.
 */
final class AttributeCursor {
  private final byte[] json;
  private int nameStart;
  private int nameEnd;
  private int valueEnd;

  /** It starts at the first attribute. */
  AttributeCursor(byte[] json) {
    this.json = json;
    advance();
  }

  /** The canonical JSON of those of the named attributes that an item has. */
  static byte[] only(byte[] json, Collection<String> names) {
    ByteArrayOutputStream kept = new ByteArrayOutputStream();
    kept.write('{');
    int found = 0;
    for (AttributeCursor at = new AttributeCursor(json);
        found < names.size() && !at.isAtEnd();
        at.advance()) {
      if (names.contains(at.name())) {
        if (found++ > 0) {
          kept.write(',');
        }
        kept.write(json, at.nameStart, at.valueEnd - at.nameStart);
      }
    }
    kept.write('}');
    return kept.toByteArray();
  }

  boolean isAtEnd() {
    return nameStart >= json.length - 1;
  }

  /** A value is an object, and is followed by a comma or by the item's closing brace. */
  void advance() {
    nameStart = valueEnd + 1;
    if (isAtEnd()) {
      return;
    }
    nameEnd = endOfString(nameStart);
    int at = nameEnd + 2;
    for (int depth = 1; depth > 0; ) {
      byte next = json[at];
      depth += next == '{' ? 1 : next == '}' ? -1 : 0;
      at = next == '"' ? endOfString(at) : at + 1;
    }
    valueEnd = at;
  }

  private int endOfString(int quote) {
    int at = quote + 1;
    while (json[at] != '"') {
      at += json[at] == '\\' ? 2 : 1;
    }
    return at + 1;
  }

  int compareNames(AttributeCursor other) {
    return Arrays.equals(json, nameStart, nameEnd, other.json, other.nameStart, other.nameEnd)
        ? 0
        : name().compareTo(other.name());
  }

  boolean hasValueOf(AttributeCursor other) {
    return Arrays.equals(json, nameEnd, valueEnd, other.json, other.nameEnd, other.valueEnd);
  }

  String name() {
    String name = new String(json, nameStart + 1, nameEnd - nameStart - 2, UTF_8);
    return name.indexOf('\\') < 0
        ? name
        : Json.read(Arrays.copyOfRange(json, nameStart, nameEnd), String.class, "a name");
  }
}
