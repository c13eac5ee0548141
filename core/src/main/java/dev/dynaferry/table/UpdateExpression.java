package dev.dynaferry.table;

import dev.dynaferry.base.Failure;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.Value;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Sets and removes attributes by their literal names. Every name is a placeholder of one or two
 * characters, so over 500 attributes fit in DynamoDB's 4 KB.
 *
 * @param text empty if there is nothing to set or remove
 */
public record UpdateExpression(String text, Map<String, String> names, Map<String, Value> values) {
  private static final int MAX_BYTES = 4096;
  private static final String SYMBOLS =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";

  /**
   * The expression for a record without its key. REFUSED if it is too long.
   *
   * @param raises the number to add 1 to, if any
   */
  public static UpdateExpression of(Item set, List<String> remove, @Nullable String raises) {
    Map<String, String> names = new LinkedHashMap<>();
    Map<String, Value> values = new LinkedHashMap<>();
    List<String> assignments = new ArrayList<>();
    List<String> removals = new ArrayList<>();
    set.attributes()
        .forEach(
            (name, value) -> {
              String symbol = symbol(names.size());
              names.put("#" + symbol, name);
              values.put(":" + symbol, value);
              assignments.add("#" + symbol + "=:" + symbol);
            });
    if (raises != null) {
      String symbol = symbol(names.size());
      names.put("#" + symbol, raises);
      values.put(":" + symbol, Value.Num.of(1));
      assignments.add("#%1$s=#%1$s+:%1$s".formatted(symbol));
    }
    for (String name : new LinkedHashSet<>(remove)) {
      String placeholder = "#" + symbol(names.size());
      names.put(placeholder, name);
      removals.add(placeholder);
    }
    String text = (clause("SET ", assignments) + " " + clause("REMOVE ", removals)).strip();
    if (text.length() > MAX_BYTES) {
      throw new Failure(
          Failure.Kind.REFUSED,
          "Cannot change "
              + names.size()
              + " attributes at once: DynamoDB's 4 KB update expression holds about 520. Split the"
              + " record, or PUT the whole item");
    }
    return new UpdateExpression(text, names, values);
  }

  private static String clause(String keyword, List<String> parts) {
    return parts.isEmpty() ? "" : keyword + String.join(",", parts);
  }

  static String symbol(int index) {
    int rest = index / SYMBOLS.length();
    return (rest == 0 ? "" : symbol(rest - 1)) + SYMBOLS.charAt(index % SYMBOLS.length());
  }
}
