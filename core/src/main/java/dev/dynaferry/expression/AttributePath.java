package dev.dynaferry.expression;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.base.Lists;
import dev.dynaferry.item.InvalidRecord;
import dev.dynaferry.item.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A place in an item, such as {@code address.lines[0]}.
 *
 * @param steps an attribute's name, and then names in maps and indexes in lists
 */
public record AttributePath(List<Object> steps) {
  private static final Pattern PLAIN_NAME = Pattern.compile("[\\p{L}_][\\p{L}\\p{N}_]*");

  /**
   * The paths that an entry in a list of names stands for: the attribute of exactly that name,
   * which may hold any sign, and then the path that it spells, if that is another.
   */
  public static List<AttributePath> meantBy(String entry) {
    AttributePath literal = of(entry);
    try {
      return Stream.of(literal, new Parser(entry).wholePath()).distinct().toList();
    } catch (BadExpression e) {
      return List.of(literal);
    }
  }

  public static AttributePath of(String name) {
    return new AttributePath(List.of(name));
  }

  static boolean needsQuotes(String name) {
    return !PLAIN_NAME.matcher(name).matches() || Parser.isKeyword(name);
  }

  /** The attribute that it lies in. */
  public String root() {
    return (String) steps.get(0);
  }

  /** Its first steps. */
  public AttributePath first(int count) {
    return new AttributePath(steps.subList(0, count));
  }

  /** Whether it leads through an element of a list. */
  public boolean hasIndex() {
    return steps.stream().anyMatch(Integer.class::isInstance);
  }

  public AttributePath then(Object step) {
    return new AttributePath(Lists.join(steps, List.of(step)));
  }

  /** Whether another path is this one, or lies within it. */
  public boolean covers(AttributePath other) {
    return steps.size() <= other.steps.size() && other.first(steps.size()).equals(this);
  }

  public boolean overlaps(AttributePath other) {
    return covers(other) || other.covers(this);
  }

  /** Null if the item has nothing there. */
  public @Nullable Value in(Map<String, Value> attributes) {
    Value value = attributes.get(root());
    for (int i = 1; value != null && i < steps.size(); i++) {
      value = child(value, steps.get(i));
    }
    return value;
  }

  private static @Nullable Value child(Value parent, Object step) {
    if (step instanceof Integer index) {
      return parent instanceof Value.ListOf list && index < list.elements().size()
          ? list.elements().get(index)
          : null;
    }
    return parent instanceof Value.MapOf map ? map.entries().get(step) : null;
  }

  /**
   * Stores a value there, making any maps on the way, or removes what is there.
   *
   * @throws InvalidRecord if the way leads through a value of another type, which may well hold
   *     what was meant to be replaced
   */
  public void put(SortedMap<String, Value> attributes, @Nullable Value value) {
    attributes.compute(root(), (name, old) -> replaced(old, 1, value));
  }

  private @Nullable Value replaced(@Nullable Value old, int depth, @Nullable Value value) {
    if (depth == steps.size()) {
      return value;
    }
    Object step = steps.get(depth);
    boolean isEmpty = old == null || old.equals(Value.NULL);
    if (step instanceof String name && (old instanceof Value.MapOf || (isEmpty && value != null))) {
      SortedMap<String, Value> entries =
          old instanceof Value.MapOf map ? new TreeMap<>(map.entries()) : new TreeMap<>();
      entries.compute(name, (unused, inner) -> replaced(inner, depth + 1, value));
      return new Value.MapOf(entries);
    }
    if (step instanceof Integer index
        && old instanceof Value.ListOf list
        && index < list.elements().size()) {
      List<Value> elements = new ArrayList<>(list.elements());
      Value inner = replaced(elements.remove((int) index), depth + 1, value);
      if (inner != null) {
        elements.add(index, inner);
      }
      return new Value.ListOf(elements);
    }
    boolean isShort = step instanceof Integer && (isEmpty || old instanceof Value.ListOf);
    if (value == null && (isEmpty || isShort)) {
      return old;
    }
    throw new InvalidRecord(
        "%s cannot be changed, since %s has %s",
        this, first(depth), isShort ? "no such element" : "type " + requireNonNull(old).type());
  }

  /** Puts later elements of a list before earlier ones, so that removing one shifts no other. */
  public static int lastFirst(AttributePath left, AttributePath right) {
    for (int i = 0; i < Math.min(left.steps.size(), right.steps.size()); i++) {
      Object a = left.steps.get(i);
      Object b = right.steps.get(i);
      if (!a.equals(b)) {
        return a instanceof Integer x && b instanceof Integer y
            ? y.compareTo(x)
            : left.toString(i).compareTo(right.toString(i));
      }
    }
    return right.steps.size() - left.steps.size();
  }

  private String toString(int index) {
    if (steps.get(index) instanceof String name) {
      return (index == 0 ? "" : ".")
          + (needsQuotes(name) ? '"' + name.replace("\"", "\"\"") + '"' : name);
    }
    return "[" + steps.get(index) + "]";
  }

  @Override
  public String toString() {
    return IntStream.range(0, steps.size()).mapToObj(this::toString).collect(Collectors.joining());
  }
}
