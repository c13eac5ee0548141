package dev.dynaferry.plan;

import dev.dynaferry.item.InvalidRecord;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.ItemLimits;
import dev.dynaferry.item.LineMarks;
import dev.dynaferry.item.Lock;
import dev.dynaferry.item.PlanLine;
import dev.dynaferry.sink.table.Write;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How the lines of an earlier plan apply to the items that are stored now.
 *
 * @param force whether a line applies to an item that it does not expect
 * @param takesDoubts whether the lines that are in doubt are applied like any other
 * @param undoes whether the lines take earlier changes back
 * @param sparesRemovals whether not even force lets a line that changes an item bring it back
 */
public record LineRules(
    boolean force, boolean takesDoubts, boolean undoes, boolean sparesRemovals) {
  public static final LineRules STRICT = new LineRules(false, false, false, false);

  /** A record as these rules see it: one whose line is still in doubt is left alone. */
  Write admitted(Write write) {
    PlanLine line = write.line();
    return takesDoubts && line != null
        ? Write.ofLine(line.withDoubt(false), write.size(), write.position())
        : write;
  }

  /**
   * Whether a line is to be applied to an item, or its change is there already.
   *
   * @throws InvalidRecord if it is in conflict, or in doubt
   */
  boolean applies(PlanLine given, @Nullable Item now, Lock lock) {
    PlanLine line = lock.levelled(given, now);
    LineMarks marks = line.marks();
    if (line.isShownBy(now)) {
      if (marks.repeatable() || marks.inDoubt() || force || line.differingWithKey().isEmpty()) {
        return false;
      }
      if (line.moves()) {
        throw new InvalidRecord("the item is gone, or has been moved already");
      }
      throw new InvalidRecord(
          "the item has the new values already, but they were worked out from the old ones, so someone else may have made a change that only looks the same");
    }
    if (marks.inDoubt()) {
      throw new InvalidRecord(
          "it is in doubt: its run stopped while sending it, or found it overwritten, so what the item shows may be someone else's change");
    }
    String conflict = Optional.ofNullable(line.conflictWith(now)).orElse(marks.conflict());
    boolean forces = force && !(sparesRemovals && now == null && line.before() != null);
    if (conflict != null && !forces) {
      throw new InvalidRecord(conflict);
    }
    return true;
  }

  /** What a line that applies makes of an item. */
  @Nullable Item applied(PlanLine line, @Nullable Item now, Lock lock) {
    Item next = lock.levelled(line, now).applyTo(now);
    if (now == null && next != null && (undoes || line.before() != null)) {
      next = lock.broughtBack(line, next);
    }
    if (next != null && !next.equals(line.after())) {
      ItemLimits.checkSize(ItemLimits.size(next));
    }
    return next;
  }

  /** The other attributes on which a line that applies depends. */
  List<String> deciding(PlanLine line) {
    return force ? List.of() : line.guard();
  }
}
