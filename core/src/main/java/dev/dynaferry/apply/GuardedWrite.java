package dev.dynaferry.apply;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.base.Lists;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.KeySchema;
import dev.dynaferry.item.Operation;
import dev.dynaferry.item.PlanLine;
import dev.dynaferry.table.Condition;
import dev.dynaferry.table.Guard;
import dev.dynaferry.table.Table;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The one conditional call that makes a line's change. It touches only the attributes that differ,
 * unless they are too many for one expression, and the item is replaced whole.
 *
 * @param item what to put, or the key and the attributes to set
 */
record GuardedWrite(Operation operation, Item item, List<String> remove, Condition condition) {
  /** See {@link Guard} for {@code approximate}. */
  static GuardedWrite of(PlanLine line, boolean approximate) {
    Item after = line.after();
    if (line.before() == null) {
      return new GuardedWrite(
          Operation.PUT,
          requireNonNull(after),
          List.of(),
          new Condition(Condition.Presence.ABSENT, null));
    }
    return line.whileParsed(
        (old, wanted) -> {
          List<String> differing = line.differing(old, wanted);
          Set<String> guarded = new LinkedHashSet<>(Lists.join(line.guard(), differing));
          boolean whole = after == null || guarded.size() > Guard.MAX_ATTRIBUTES;
          if (whole) {
            guarded.addAll(old.attributes().keySet());
          }
          guarded.removeAll(line.key().attributes().keySet());
          List<String> names = guarded.stream().limit(Guard.MAX_ATTRIBUTES).toList();
          Condition condition =
              Condition.of(new Guard(old.only(names).compact(), lacking(old, names), approximate));
          if (after == null) {
            return new GuardedWrite(Operation.DELETE, line.key(), List.of(), condition);
          }
          return whole
              ? new GuardedWrite(Operation.PUT, after, List.of(), condition)
              : new GuardedWrite(
                  Operation.UPDATE,
                  line.key().with(wanted.only(differing)).compact(),
                  lacking(wanted, differing),
                  condition);
        });
  }

  private static List<String> lacking(Item item, List<String> names) {
    return names.stream().filter(name -> item.get(name) == null).toList();
  }

  Table.WriteResult send(Table table, KeySchema key) {
    return switch (operation) {
      case PUT, INSERT -> table.put(key, item, condition);
      case UPDATE, UPSERT -> table.update(key, item, remove, condition);
      case DELETE -> table.delete(key, item, condition);
    };
  }

  /** The change that this call has made of a line, given the item that it met. */
  @Nullable PlanLine made(PlanLine line, Item met) {
    return PlanLine.between(
        line.key(),
        met.compact(),
        operation.merges() ? line.applyTo(met) : line.after(),
        line.guard());
  }
}
