package dev.dynaferry.expression;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.expression.Range.End;
import dev.dynaferry.item.InvalidRecord;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.ItemLimits;
import dev.dynaferry.item.KeyAttribute;
import dev.dynaferry.item.Value;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Finds the tests in a condition that compare a key attribute with constants.
 *
 * @param keys by the names that the condition has for them
 */
record KeyTests(Map<String, KeyAttribute> keys, List<KeyAttribute> sortKey) {
  private static final KeyBounds UNKNOWN = new KeyBounds.Unknown();
  private static final Item NO_ITEM = Item.of(Map.of());

  /** A constant reads neither the time nor the key. */
  private static final Scope NO_SCOPE = Scope.withoutMaskKey(Instant.EPOCH);

  /** What each comparison becomes when its sides change places. */
  private static final Map<String, String> MIRRORED =
      Map.of("=", "=", "<", ">", "<=", ">=", ">", "<", ">=", "<=");

  KeyBounds in(Node node) {
    if (!(node instanceof Node.Apply apply)) {
      return UNKNOWN;
    }
    List<Node> operands = apply.operands();
    String operator = apply.builtin().name();
    if (operator.equals("AND") || operator.equals("OR")) {
      KeyBounds left = in(operands.get(0));
      KeyBounds right = in(operands.get(1));
      return operator.equals("AND")
          ? new KeyBounds.Both(left, right)
          : new KeyBounds.Either(left, right);
    }
    String mirrored = MIRRORED.get(operator);
    if (mirrored != null && keyIn(operands.get(0)) == null) {
      return test(mirrored, List.of(operands.get(1), operands.get(0)));
    }
    if (operator.equals("LIKE")) {
      Value start = new Value.Text(TextFunctions.startOfLike(requireNonNull(apply.regex())));
      return test(Functions.BEGINS_WITH.name(), List.of(operands.get(0), new Node.Literal(start)));
    }
    return operands.size() < 2 ? UNKNOWN : test(operator, operands);
  }

  private @Nullable KeyAttribute keyIn(Node node) {
    return node instanceof Node.Read read && read.path().steps().size() == 1
        ? keys.get(read.path().root())
        : null;
  }

  private KeyBounds test(String operator, List<Node> operands) {
    KeyAttribute key = keyIn(operands.get(0));
    if (key == null) {
      return UNKNOWN;
    }
    List<Range> ranges =
        switch (operator) {
          case "=", "IN" ->
              operands.stream().skip(1).flatMap(each -> ranges(key, "=", each).stream()).toList();
          case "<", "<=", ">", ">=", "begins_with" -> ranges(key, operator, operands.get(1));
          case "BETWEEN" ->
              Range.intersection(
                  ranges(key, ">=", operands.get(1)), ranges(key, "<=", operands.get(2)));
          default -> List.of(Range.ALL);
        };
    return new KeyBounds.Within(key.name(), Range.union(ranges));
  }

  private List<Range> ranges(KeyAttribute key, String operator, Node operand) {
    Expression other = new Expression(operand);
    if (other.readsItem() || other.readsClock() || other.masks() || !other.lookups().isEmpty()) {
      return List.of(Range.ALL);
    }
    try {
      Value value = other.evaluate(NO_ITEM, NO_SCOPE).value();
      int limit =
          sortKey.contains(key)
              ? ItemLimits.MAX_SORT_KEY_BYTES
              : ItemLimits.MAX_PARTITION_KEY_BYTES;
      return value == null || value.type() != key.type()
          ? List.of()
          : rangesOf(operator, value, limit);
    } catch (InvalidRecord e) {
      return List.of(Range.ALL); // It fails for each item, or is no value that DynamoDB could take.
    }
  }

  /** No key is empty, and so each is greater than what is. */
  private static List<Range> rangesOf(String operator, Value value, int maxBytes) {
    long size = ItemLimits.size(value);
    if (operator.equals("=")) {
      return size == 0 || size > maxBytes ? List.of() : List.of(Range.of(value));
    }
    if (size == 0 && operator.startsWith("<")) {
      return List.of();
    }
    // The upper end of a prefix can take one byte more.
    if (size == 0 || size >= maxBytes) {
      return List.of(Range.ALL);
    }
    End end = new End(value, operator.endsWith("="));
    return switch (operator) {
      case "<", "<=" -> List.of(new Range(null, end));
      case ">", ">=" -> List.of(new Range(end, null));
      default ->
          value instanceof Value.Text start
              ? List.of(Range.startingWith(start.text()))
              : List.of(Range.ALL);
    };
  }
}
