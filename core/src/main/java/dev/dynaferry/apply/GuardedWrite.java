package dev.dynaferry.apply;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.base.Digests;
import dev.dynaferry.base.Lists;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.KeySchema;
import dev.dynaferry.item.Lock;
import dev.dynaferry.item.Operation;
import dev.dynaferry.item.PlanLine;
import dev.dynaferry.sink.table.SingleWrite;
import dev.dynaferry.table.Condition;
import dev.dynaferry.table.Guard;
import dev.dynaferry.table.Table;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The one conditional call that makes a line's change. It touches only the attributes that differ,
 * unless they are too many for one expression, and the item is replaced whole.
 *
 * <p>A move is a transaction, whose DELETE is guarded on the whole item.
 *
 * <p>An update adds 1 to whatever number the lock holds by then. Any other call is guarded on it.
 *
 * @param approximate see {@link Guard}
 * @param pinned whether an update is guarded on the lock too
 */
record GuardedWrite(PlanLine line, Lock lock, boolean approximate, boolean pinned) {
  private static final int TOKEN_LENGTH = 36;

  /**
   * Makes the call. The token of a move follows from all that it says, so a repeat by the same run
   * succeeds for ten minutes, even after a crash.
   *
   * @param run tells this run on this table from any other
   */
  Table.MoveResult send(Table table, KeySchema key, String run) {
    if (!line.moves()) {
      return new Table.MoveResult(call().send(table, key), false);
    }
    Item after = requireNonNull(line.after());
    Condition condition = whole(Lists.join(line.guard(), line.differing()));
    String token = Digests.hex(run + line.key() + after + condition).substring(0, TOKEN_LENGTH);
    return table.move(key, token, line.key(), after, condition);
  }

  private SingleWrite call() {
    Item after = line.after();
    if (line.before() == null) {
      return new SingleWrite(
          Operation.PUT,
          requireNonNull(after),
          List.of(),
          new Condition(Condition.Presence.ABSENT, null));
    }
    List<String> differing = new ArrayList<>(line.differing());
    differing.removeAll(lock.names());
    List<String> deciding = Lists.join(line.guard(), differing);
    if (after == null) {
      return new SingleWrite(Operation.DELETE, line.key(), List.of(), whole(deciding));
    }
    if (deciding.size() + lock.names().size() > Guard.MAX_ATTRIBUTES) {
      return new SingleWrite(Operation.PUT, after, List.of(), whole(deciding));
    }
    boolean raises = lock.isOn(line.before());
    Item record = after.only(Lists.join(List.copyOf(line.key().names()), differing)).compact();
    return new SingleWrite(
        Operation.UPDATE,
        record,
        lacking(record, differing),
        guard(raises && !pinned ? deciding : Lists.join(lock.names(), deciding))
            .raising(raises ? lock.name() : null));
  }

  private Condition whole(List<String> deciding) {
    return guard(
        Stream.of(lock.names(), deciding, requireNonNull(line.before()).names(), line.absent())
            .flatMap(Collection::stream)
            .toList());
  }

  /** On as many of some attributes of the old image as fit, from the first. */
  private Condition guard(List<String> wanted) {
    Collection<String> key = line.key().names();
    List<String> names =
        wanted.stream()
            .filter(name -> !key.contains(name))
            .distinct()
            .limit(Guard.MAX_ATTRIBUTES)
            .toList();
    Item values = requireNonNull(line.before()).only(names).compact();
    return Condition.of(new Guard(values, lacking(values, names), approximate));
  }

  private static List<String> lacking(Item item, List<String> names) {
    Collection<String> present = item.names();
    return names.stream().filter(name -> !present.contains(name)).toList();
  }

  /** The change that the call has made, given the item that it met. */
  @Nullable PlanLine made(Item met) {
    PlanLine made =
        lock.lineBetween(
            line.key(),
            met.compact(),
            call().operation().merges() ? line.applyTo(met) : line.after(),
            line.guard());
    return made == null ? null : made.with(line.marks().withDoubt(false));
  }
}
