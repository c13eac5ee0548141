package dev.dynaferry.table;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Lists;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.KeySchema;
import dev.dynaferry.item.Value;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Condition} in DynamoDB's syntax. Every name and value is a placeholder.
 *
 * <p>A guarded list or map is compared element by element where that fits, and otherwise whole. The
 * two mean the same to DynamoDB, but dynalite finds no two lists or maps equal.
 */
public final class ConditionExpression {
  private static final int MAX_BYTES = 4096;
  private static final int MAX_OPERATORS = 300;
  private static final String AND = " AND ";

  /** A test of a path, whose parts are names and indexes, with the value that it needs, if any. */
  private record Clause(String format, List<Object> path, @Nullable Value value) {
    /** The most that it adds to the text, given placeholders of up to four characters. */
    int bytes() {
      int parts = path.stream().mapToInt(part -> part instanceof String ? 5 : 8).sum() - 1;
      return AND.length() + format.length() - 2 + parts + (value == null ? 0 : 2);
    }

    /** With the AND that joins it. A function whose result is compared is one more. */
    int operators() {
      return format.startsWith("size") ? 3 : 2;
    }
  }

  private final Map<String, String> symbols = new LinkedHashMap<>();
  private final Map<String, Value> values = new LinkedHashMap<>();
  private final List<String> demands = new ArrayList<>();
  private int bytesLeft = MAX_BYTES;
  private int operatorsLeft = MAX_OPERATORS;

  /** The expression for writing a record. REFUSED if that lacks the version to compare. */
  public ConditionExpression(KeySchema key, Item record, Condition condition) {
    if (condition.presence() != Condition.Presence.ANY) {
      String format =
          condition.presence() == Condition.Presence.PRESENT
              ? "attribute_exists(%s)"
              : "attribute_not_exists(%s)";
      require(new Clause(format, List.of(key.partitionKey().name()), null));
    }
    if (condition.versionAttribute() != null) {
      requireOlder(record, condition.versionAttribute());
    }
    if (condition.raises() != null) {
      require(
          new Clause("attribute_type(%s,%s)", List.of(condition.raises()), new Value.Text("N")));
    }
    Guard guard = condition.guard();
    if (guard != null) {
      require(guard);
    }
    Guard already = condition.unless();
    if (already != null) {
      int first = demands.size();
      require(new Clause("attribute_exists(%s)", List.of(key.partitionKey().name()), null));
      bytesLeft -= "NOT ()".length();
      operatorsLeft--;
      require(already);
      List<String> negated = demands.subList(first, demands.size());
      String none = "NOT (" + String.join(AND, negated) + ")";
      negated.clear();
      demands.add(none);
    }
  }

  private void require(Guard guard) {
    guard
        .absent()
        .forEach(name -> require(new Clause("attribute_not_exists(%s)", List.of(name), null)));
    guard.values().lendParsed(old -> requireValues(old.attributes(), guard.approximate()));
  }

  /** Empty if nothing is demanded. */
  public String text() {
    return String.join(AND, demands);
  }

  public Map<String, String> names() {
    Map<String, String> names = new LinkedHashMap<>();
    symbols.forEach((name, symbol) -> names.put(symbol, name));
    return names;
  }

  public Map<String, Value> values() {
    return values;
  }

  private void requireOlder(Item record, String attribute) {
    Value version = record.get(attribute);
    if (version == null || !version.type().isScalarKey()) {
      throw new Failure(
          Failure.Kind.REFUSED,
          "Cannot compare versions: the record needs a number, string or binary in its version_attribute "
              + attribute);
    }
    String older = "attribute_not_exists(%1$s) OR %1$s < %2$s";
    require(new Clause(demands.isEmpty() ? older : "(" + older + ")", List.of(attribute), version));
  }

  private void requireValues(Map<String, Value> old, boolean approximate) {
    List<Clause> whole = new ArrayList<>();
    old.forEach((name, value) -> whole.add(new Clause("%s=%s", List.of(name), value)));
    whole.forEach(clause -> spend(clause, 1));
    for (Clause clause : whole) {
      spend(clause, -1);
      List<Clause> parts = new ArrayList<>();
      boolean fits = split(clause.path(), requireNonNull(clause.value()), parts);
      parts.forEach(part -> spend(part, -1));
      (fits || approximate ? parts : List.of(clause)).forEach(this::require);
    }
  }

  /** Adds the clauses that together say that a path holds a value. False if not all have room. */
  private boolean split(List<Object> path, Value value, List<Clause> parts) {
    Map<Object, Value> elements = new LinkedHashMap<>();
    int size;
    if (value instanceof Value.MapOf map) {
      size = map.entries().size();
      map.entries().entrySet().stream()
          .limit(MAX_OPERATORS)
          .forEach(entry -> elements.put(entry.getKey(), entry.getValue()));
    } else if (value instanceof Value.ListOf list) {
      size = list.elements().size();
      list.elements().stream()
          .limit(MAX_OPERATORS)
          .forEach(element -> elements.put(elements.size(), element));
    } else {
      return reserve(new Clause("%s=%s", path, value), parts);
    }
    // Only a list has indexes, and only a map has names, so an element proves the type.
    return (size > 0
            || reserve(
                new Clause("attribute_type(%s,%s)", path, new Value.Text(value.type().name())),
                parts))
        && reserve(new Clause("size(%s)=%s", path, Value.Num.of(size)), parts)
        && elements.entrySet().stream()
            .allMatch(
                element ->
                    split(Lists.join(path, List.of(element.getKey())), element.getValue(), parts));
  }

  private boolean reserve(Clause clause, List<Clause> parts) {
    boolean fits = clause.bytes() <= bytesLeft && clause.operators() <= operatorsLeft;
    if (fits) {
      spend(clause, 1);
      parts.add(clause);
    }
    return fits;
  }

  private void spend(Clause clause, int times) {
    bytesLeft -= times * clause.bytes();
    operatorsLeft -= times * clause.operators();
  }

  /** The placeholders start with an underscore, which those of an update never do. */
  private void require(Clause clause) {
    spend(clause, 1);
    StringBuilder path = new StringBuilder();
    for (Object part : clause.path()) {
      if (part instanceof String name) {
        path.append(path.isEmpty() ? "" : ".")
            .append(
                symbols.computeIfAbsent(
                    name, any -> "#_" + UpdateExpression.symbol(symbols.size())));
      } else {
        path.append('[').append(part).append(']');
      }
    }
    String operand = ":_" + UpdateExpression.symbol(values.size());
    if (clause.value() != null) {
      values.put(operand, clause.value());
    }
    demands.add(clause.format().formatted(path, operand));
  }
}
