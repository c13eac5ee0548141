package dev.dynaferry.item;

import java.util.function.BiConsumer;

/** Finds the attributes in which two items differ, and parses no value. */
public final class AttributeChanges {
  private AttributeChanges() {}

  /** Passes on each such name, in order, with what has become of its attribute. */
  public static void between(Item before, Item after, BiConsumer<String, PlanLine.Kind> changes) {
    AttributeCursor old = new AttributeCursor(before.json());
    AttributeCursor now = new AttributeCursor(after.json());
    while (!old.isAtEnd() || !now.isAtEnd()) {
      int order = old.isAtEnd() ? 1 : now.isAtEnd() ? -1 : old.compareNames(now);
      if (order < 0) {
        changes.accept(old.name(), PlanLine.Kind.REMOVED);
        old.advance();
      } else if (order > 0) {
        changes.accept(now.name(), PlanLine.Kind.ADDED);
        now.advance();
      } else {
        if (!old.hasValueOf(now)) {
          changes.accept(old.name(), PlanLine.Kind.CHANGED);
        }
        old.advance();
        now.advance();
      }
    }
  }
}
