package dev.dynaferry.transform;

import dev.dynaferry.expression.Expression;
import dev.dynaferry.expression.Scope;
import dev.dynaferry.item.InvalidRecord;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.Value;
import java.time.Instant;

/**
 * Tells the part of an item. It sees the item after its transform, so it shows nothing that a mask
 * hides.
 */
public final class SplitBy {
  /** What an item has if the expression gives it nothing, NULL or empty text. */
  public static final String NO_VALUE = "";

  private static final int MAX_LENGTH = 255;

  /** The setting refuses an expression that needs a clock or a key. */
  private static final Scope ITEM_ALONE = Scope.withoutMaskKey(Instant.EPOCH);

  private final Expression expression;

  public SplitBy(String text) {
    this.expression = Expression.parse(text);
  }

  /** Throws {@link InvalidRecord}, with a message that quotes no value. */
  public String valueOf(Item item) {
    Value value;
    try {
      value = expression.evaluate(item, ITEM_ALONE).value();
    } catch (InvalidRecord e) {
      throw new InvalidRecord("in split_by: " + e.getMessage());
    }
    if (value == null || value instanceof Value.Null) {
      return NO_VALUE;
    }
    if (!(value instanceof Value.Text text)) {
      throw new InvalidRecord(
          "split_by must give text, but gives type %s; put to_string() around it", value.type());
    }
    if (text.text().length() > MAX_LENGTH) {
      throw new InvalidRecord("split_by gives more than %s characters", MAX_LENGTH);
    }
    return text.text();
  }
}
