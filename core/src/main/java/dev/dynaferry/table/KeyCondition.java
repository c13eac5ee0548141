package dev.dynaferry.table;

import dev.dynaferry.item.Item;
import dev.dynaferry.item.Value;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The items that one Query reads.
 *
 * @param equal the values of all of the partition key's attributes, and of any number of the sort
 *     key's first ones
 * @param test one on the sort key's next attribute
 */
public record KeyCondition(Item equal, @Nullable Test test) {
  /**
   * A test of one attribute. Only BETWEEN has two values, of which the first is not the greater.
   */
  public record Test(String name, Operator operator, List<Value> values) {}

  /** What DynamoDB can test in a sort key, apart from equality. */
  public enum Operator {
    BELOW("%s<%s"),
    AT_MOST("%s<=%s"),
    ABOVE("%s>%s"),
    AT_LEAST("%s>=%s"),
    BETWEEN("%s BETWEEN %s AND %s"),
    BEGINS_WITH("begins_with(%s,%s)");

    private final String syntax;

    Operator(String syntax) {
      this.syntax = syntax;
    }

    /** In DynamoDB's syntax, given the placeholder of the name and then those of the values. */
    public String applyTo(List<String> placeholders) {
      return syntax.formatted(placeholders.toArray());
    }
  }

  /** The items that have these values. */
  public static KeyCondition of(Item equal) {
    return new KeyCondition(equal, null);
  }
}
