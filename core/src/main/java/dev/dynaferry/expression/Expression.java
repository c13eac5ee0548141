package dev.dynaferry.expression;

import dev.dynaferry.item.InvalidRecord;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.Type;
import dev.dynaferry.item.Value;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A parsed expression. Its methods that take an item throw {@link InvalidRecord} for a wrong type.
 */
public final class Expression {
  /**
   * What an expression gives.
   *
   * @param value null if it is missing
   * @param emptied whether it is missing because a set has lost its last member
   */
  public record Result(@Nullable Value value, boolean emptied) {}

  private final Node root;

  Expression(Node root) {
    this.root = root;
  }

  /** Throws {@link BadExpression}. */
  public static Expression parse(String text) {
    return new Expression(new Parser(text).wholeExpression());
  }

  /** Whether the text of an expression, or of assignments, has a {@code --} comment. */
  public static boolean hasLineComment(String text) {
    return new Parser(text).hasLineComment();
  }

  /**
   * A text in the language, with a question mark for each literal and quoted name, and no comments.
   * Throws {@link BadExpression}.
   */
  public static String withoutLiterals(String text) {
    List<Token> tokens = Token.split(text);
    StringBuilder left = new StringBuilder();
    for (int i = 0; i + 1 < tokens.size(); i++) {
      String spaced = text.substring(tokens.get(i).place(), tokens.get(i + 1).place());
      left.append(
          switch (tokens.get(i).kind()) {
            case TEXT, NUMBER -> "'?'";
            case QUOTED_NAME -> "\"?\"";
            case COMMENT -> "";
            default -> tokens.get(i).text();
          });
      left.append(spaced.substring(spaced.stripTrailing().length()));
    }
    return left.toString().strip();
  }

  /** The names of all functions. */
  public static Set<String> functions() {
    return Functions.ALL.keySet();
  }

  Node root() {
    return root;
  }

  public Result evaluate(Item item, Scope scope) {
    Object result = root.evaluate(item, scope);
    return new Result(Operands.stored(result), Builtin.EMPTY_SET.equals(result));
  }

  /** Whether it is true of an item, and not false or unknown. */
  public boolean holdsFor(Item item, Scope scope) {
    Value value = evaluate(item, scope).value();
    if (value != null && value.type() != Type.BOOL && value.type() != Type.NULL) {
      throw new InvalidRecord("it must be true or false, but has type " + value.type());
    }
    return value instanceof Value.Bool truth && truth.value();
  }

  /** Every path that it may read. */
  public Set<AttributePath> reads() {
    return reads(root);
  }

  /** Whether it uses a mask. */
  public boolean masks() {
    return !uses(Masks.ALL).isEmpty();
  }

  /** The paths that it reads within a mask, but for those that only choose a lookup's row. */
  public Set<AttributePath> masked() {
    Set<AttributePath> paths = new LinkedHashSet<>();
    uses(Masks.ALL).forEach(mask -> addOriginals(mask.operands().get(0), paths));
    return paths;
  }

  /** Whether it depends on every attribute, as an item's size does. */
  public boolean readsWholeItem() {
    return !uses(List.of(Functions.ITEM_SIZE)).isEmpty();
  }

  /** Whether two items can give it different values. */
  public boolean readsItem() {
    return !reads().isEmpty() || readsWholeItem();
  }

  public boolean readsClock() {
    return !uses(List.of(Functions.NOW)).isEmpty();
  }

  public boolean needsMaskKey() {
    return !uses(Masks.KEYED).isEmpty();
  }

  /** Its calls of {@code lookup()}. */
  public List<LookupUse> lookups() {
    return uses(List.of(Functions.LOOKUP)).stream()
        .map(call -> LookupUse.of(call.operands()))
        .toList();
  }

  /** The type of its values, where its text alone tells that. */
  public Optional<Type> type() {
    if (root instanceof Node.Literal literal) {
      return Optional.ofNullable(literal.value()).map(Value::type);
    }
    return root instanceof Node.Apply apply
        ? Optional.ofNullable(apply.builtin().gives())
        : Optional.empty();
  }

  private static Set<AttributePath> reads(Node within) {
    Set<AttributePath> paths = new LinkedHashSet<>();
    within.visit(
        node -> {
          if (node instanceof Node.Read read) {
            paths.add(read.path());
          }
        });
    return paths;
  }

  private static void addOriginals(Node node, Set<AttributePath> paths) {
    Deque<Node> left = new ArrayDeque<>(List.of(node));
    while (!left.isEmpty()) {
      Node next = left.removeFirst();
      if (next instanceof Node.Read read) {
        paths.add(read.path());
      } else if (next instanceof Node.Apply apply && !apply.builtin().equals(Functions.LOOKUP)) {
        left.addAll(apply.operands());
      }
    }
  }

  private List<Node.Apply> uses(List<Builtin> builtins) {
    List<Node.Apply> found = new ArrayList<>();
    root.visit(
        node -> {
          if (node instanceof Node.Apply apply && builtins.contains(apply.builtin())) {
            found.add(apply);
          }
        });
    return found;
  }
}
