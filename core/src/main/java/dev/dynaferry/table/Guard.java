package dev.dynaferry.table;

import dev.dynaferry.item.Item;
import java.util.List;

/**
 * The old values on which a planned write depends.
 *
 * @param values what some attributes must hold
 * @param absent the attributes that there must not be
 * @param approximate whether a large list or map need match only as far as it can be compared
 *     element by element. That is for servers which find equal lists and maps unequal.
 */
public record Guard(Item values, List<String> absent, boolean approximate) {
  /** How many attributes are sure to fit in one {@link ConditionExpression}. */
  public static final int MAX_ATTRIBUTES = 128;
}
