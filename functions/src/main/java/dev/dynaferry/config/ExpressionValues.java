package dev.dynaferry.config;

import dev.dynaferry.item.InvalidRecord;
import dev.dynaferry.item.Type;
import dev.dynaferry.item.TypedJson;
import dev.dynaferry.item.Value;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads a value of {@code ExpressionAttributeValues}, plain or typed, with its digits exact. */
final class ExpressionValues {
  /** A leading zero, as in a postcode, makes it text. */
  private static final Pattern NUMBER =
      Pattern.compile("[+-]?(?:(?:0|[1-9]\\d*+)(?:\\.\\d++)?|\\.\\d++)(?:[eE][+-]?\\d++)?");

  private ExpressionValues() {}

  static Value read(Node node) {
    try {
      return typeOf(node).isPresent() ? typed(node) : plain(node);
    } catch (InvalidRecord e) {
      throw new BadValue("is not a DynamoDB value: " + e.getMessage());
    }
  }

  private static Optional<Type> typeOf(Node node) {
    return node instanceof Node.Mapping mapping && mapping.entries().size() == 1
        ? Stream.of(Type.values())
            .filter(type -> mapping.entries().containsKey(type.name()))
            .findFirst()
        : Optional.empty();
  }

  private static Value typed(Node node) {
    Type type =
        typeOf(node)
            .orElseThrow(
                () -> new BadValue("mixes typed and plain values; use one form throughout"));
    Node content = ((Node.Mapping) node).entries().values().iterator().next();
    return switch (type) {
      case S, N, B -> scalar(type, content);
      case BOOL, NULL -> TypedJson.decodeAs(type, new Value.Bool(Values.bool(content)));
      case M -> new Value.MapOf(new TreeMap<>(Values.map(content, ExpressionValues::typed)));
      case L ->
          new Value.ListOf(Values.list(content).stream().map(ExpressionValues::typed).toList());
      case SS, NS, BS ->
          new Value.SetOf(
              type,
              Values.list(content).stream()
                  .map(member -> scalar(type.memberType(), member))
                  .toList());
    };
  }

  private static Value scalar(Type type, Node node) {
    String text =
        node instanceof Node.Scalar scalar && !scalar.bare() ? scalar.text() : Values.text(node);
    return TypedJson.decodeAs(type, new Value.Text(text));
  }

  private static Value plain(Node node) {
    if (node instanceof Node.Mapping) {
      return new Value.MapOf(new TreeMap<>(Values.map(node, ExpressionValues::plain)));
    }
    if (node instanceof Node.Sequence sequence) {
      return new Value.ListOf(sequence.elements().stream().map(ExpressionValues::plain).toList());
    }
    if (node instanceof Node.Scalar scalar && !scalar.bare()) {
      return new Value.Text(scalar.text());
    }
    if (node.isNull()) {
      return Value.NULL;
    }
    String text = Values.text(node);
    if (text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false")) {
      return new Value.Bool(Boolean.parseBoolean(text));
    }
    return NUMBER.matcher(text).matches() ? new Value.Num(text) : new Value.Text(text);
  }
}
