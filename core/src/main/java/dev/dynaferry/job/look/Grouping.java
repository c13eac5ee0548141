package dev.dynaferry.job.look;

import dev.dynaferry.base.Failure;
import dev.dynaferry.expression.AttributePath;
import dev.dynaferry.expression.BadExpression;
import dev.dynaferry.expression.Expression;
import dev.dynaferry.expression.Scope;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One of the things by which {@code count} groups items: a name, a path or an expression. */
public final class Grouping {
  /** What no name is taken to hold. {@code order-id} and {@code n/a} are names. */
  private static final Pattern SIGN_OF_EXPRESSION = Pattern.compile("[()'\"<>=|*+%]");

  private final String text;

  /** Null if the text is a name or a path, as in {@code only_columns}. */
  private final @Nullable Expression expression;

  private final List<AttributePath> paths;

  private Grouping(String text) {
    this.text = text;
    this.expression = expressionIn(text);
    this.paths = expression == null ? AttributePath.meantBy(text) : List.copyOf(expression.reads());
  }

  /** Reads the values of {@code --by}, each of which may hold several, with commas between them. */
  public static List<Grouping> parse(List<String> lists) {
    return lists.stream()
        .flatMap(list -> split(list).stream())
        .map(String::strip)
        .distinct()
        .map(Grouping::new)
        .toList();
  }

  /** Cuts at the commas that stand outside quotes and brackets. */
  private static List<String> split(String list) {
    List<String> entries = new ArrayList<>();
    int start = 0;
    int depth = 0;
    for (int at = 0; at < list.length(); at++) {
      char sign = list.charAt(at);
      if (sign == '\'' || sign == '"') {
        at = Math.max(at, list.indexOf(sign, at + 1));
      } else if ("([{".indexOf(sign) >= 0 || list.startsWith("<<", at)) {
        depth++;
      } else if (")]}".indexOf(sign) >= 0 || list.startsWith(">>", at)) {
        depth--;
      } else if (sign == ',' && depth <= 0) {
        entries.add(list.substring(start, at));
        start = at + 1;
      }
    }
    entries.add(list.substring(start));
    return entries;
  }

  private static @Nullable Expression expressionIn(String text) {
    if (text.isEmpty()) {
      throw Failure.badInput(
          "Cannot use --by: it must be a list of names or expressions, none of them empty");
    }
    boolean mayBeName = !SIGN_OF_EXPRESSION.matcher(text).find();
    if (mayBeName && text.chars().noneMatch(Character::isWhitespace)) {
      return null;
    }
    try {
      Expression expression = Expression.parse(text);
      if (!expression.readsItem()) {
        throw Failure.badInput(
            "Cannot use --by %s: it reads no attribute, so all items would be in one group. A name goes in double quotes, if any",
            text);
      }
      return expression;
    } catch (BadExpression e) {
      if (mayBeName) {
        return null;
      }
      throw Failure.badInput(
          "Cannot use --by: it %s\nIf all of that is an attribute's name, put it in double quotes",
          e.getMessage());
    }
  }

  /** As it was written, which names its value in a group. */
  public String text() {
    return text;
  }

  /** As an expression. What may be a name or a path is the first of those that some item has. */
  public String asExpression(List<Item> items) {
    if (expression != null) {
      return text;
    }
    return paths.stream()
        .filter(
            path ->
                items.stream()
                    .anyMatch(
                        item -> path.in(item.only(List.of(path.root())).attributes()) != null))
        .findFirst()
        .orElse(
            paths.get(paths.size() - 1).steps().contains(AttributePath.EACH)
                ? paths.get(0)
                : paths.get(paths.size() - 1))
        .toString();
  }

  /** What it reads, as entries of {@code only_columns}. */
  List<String> names() {
    return expression == null ? List.of(text) : paths.stream().map(Object::toString).toList();
  }

  boolean needsMaskKey() {
    return expression != null && expression.needsMaskKey();
  }

  /** Throws {@link InvalidRecord} for a wrong type. */
  Optional<Value> in(Item item, Scope scope) {
    return expression != null
        ? Optional.ofNullable(expression.evaluate(item, scope).value())
        : paths.stream().flatMap(path -> Stream.ofNullable(path.in(item.attributes()))).findFirst();
  }
}
