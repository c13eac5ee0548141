package dev.dynaferry.plan;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.base.Host;
import dev.dynaferry.engine.RunView;
import dev.dynaferry.engine.run.Counts;
import dev.dynaferry.engine.sort.Merge;
import dev.dynaferry.engine.sort.RangeSlice;
import dev.dynaferry.engine.sort.RangeWalk;
import dev.dynaferry.engine.sort.SortEntry;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.PlanLine;
import dev.dynaferry.sink.table.Write;
import dev.dynaferry.source.Reject;
import org.jspecify.annotations.Nullable;

/**
 * Walks a hash range, and plans each key from its staged records and its staged item. The same
 * files always give the same plan, so each stage that needs it works it out again.
 */
public final class KeyPlanner {
  /** Hears of what a plan's lines do not show. */
  public interface Listener {
    void rejected(Reject reject);

    /** A record is a line of an earlier plan. */
    void replayed(PlanLine line);

    /** A record has the key of the one before it. */
    void repeated(Write earlier, Write later);
  }

  private final RangeWalk walk;
  private final Merge records;
  private final Merge stored;
  private final KeyRules rules;
  private final Host host;
  private @Nullable Write previous;
  private @Nullable SortEntry previousPlace;

  /** Opens a slice of two inputs: the records, and then the stored items. */
  public KeyPlanner(RangeSlice slice, KeyRules rules, RunView view) {
    this.walk = slice.open(view);
    this.records = walk.input(0);
    this.stored = walk.input(1);
    this.rules = rules;
    this.host = view.host();
  }

  public boolean isFinished() {
    return walk.isFinished();
  }

  /** Plans the next key, which must exist. If the rules read no items, it plans only one record. */
  public PlannedKey next(Listener listener) {
    SortEntry key = requireNonNull(walk.nextKey());
    if (!rules.readsItems()) {
      Write record = requireNonNull(nextRecord(key, listener));
      return new PlannedKey(key, null, record, PlannedKey.Origin.ONE_RECORD, Counts.NONE);
    }
    SortEntry entry = stored.nextOf(key);
    Item item = entry == null ? null : entry.item();
    return rules.plan(
        key.endOfKey(),
        () -> nextRecord(key, listener),
        item,
        (write, reason) ->
            listener.rejected(
                write.reject(reason, host.now()).showing(write.line() == null ? null : item)));
  }

  /** Whether the next record has the key of the last. */
  public boolean isAmidKey() {
    return previousPlace != null && previousPlace.hasKeyOf(records.peek());
  }

  private @Nullable Write nextRecord(SortEntry key, Listener listener) {
    boolean repeats = isAmidKey();
    SortEntry entry = records.nextOf(key);
    if (entry == null) {
      return null;
    }
    Write write = StagedWrite.decode(entry);
    if (write.line() != null) {
      listener.replayed(write.line());
    }
    if (repeats) {
      listener.repeated(requireNonNull(previous), write);
    }
    previous = write;
    previousPlace = key;
    return write;
  }
}
