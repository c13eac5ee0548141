package dev.dynaferry.expression;

import dev.dynaferry.base.Lists;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.KeyAttribute;
import dev.dynaferry.item.Value;
import java.util.List;
import java.util.Map;

/**
 * The values that an item's key attributes must have for a condition to be true of it. These may be
 * more than pass, and are never fewer. No end of a range is empty, or too long for its key.
 */
public sealed interface KeyBounds {

  /**
   * The ranges in which an attribute must lie.
   *
   * @param given the values of other key attributes
   */
  List<Range> on(String attribute, Item given);

  /** A part of a condition that tells nothing of a key. */
  record Unknown() implements KeyBounds {
    @Override
    public List<Range> on(String attribute, Item given) {
      return List.of(Range.ALL);
    }
  }

  /** A test of one key attribute. */
  record Within(String name, List<Range> ranges) implements KeyBounds {
    @Override
    public List<Range> on(String attribute, Item given) {
      if (name.equals(attribute)) {
        return ranges;
      }
      Value value = given.get(name);
      return value == null || Range.anyHas(ranges, value) ? List.of(Range.ALL) : List.of();
    }
  }

  /** Two conditions that must hold. */
  record Both(KeyBounds left, KeyBounds right) implements KeyBounds {
    @Override
    public List<Range> on(String attribute, Item given) {
      List<Range> first = left.on(attribute, given);
      return first.isEmpty() ? first : Range.intersection(first, right.on(attribute, given));
    }
  }

  /** Two conditions of which one must hold. */
  record Either(KeyBounds left, KeyBounds right) implements KeyBounds {
    @Override
    public List<Range> on(String attribute, Item given) {
      List<Range> first = left.on(attribute, given);
      List<Range> second = right.on(attribute, given);
      return second.isEmpty() ? first : Range.union(Lists.join(first, second));
    }
  }

  /**
   * Reads a condition.
   *
   * @param keys the key attributes, by the names that the condition has for them
   * @param sortKey those of them that have the lower limit on their size
   */
  static KeyBounds of(
      Expression condition, Map<String, KeyAttribute> keys, List<KeyAttribute> sortKey) {
    return new KeyTests(keys, sortKey).in(condition.root());
  }
}
