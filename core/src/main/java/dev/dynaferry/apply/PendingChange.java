package dev.dynaferry.apply;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.engine.run.Counts;
import dev.dynaferry.item.PlanLine;
import dev.dynaferry.plan.PlannedKey;
import dev.dynaferry.sink.table.Write;
import dev.dynaferry.source.Reject;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A planned key on its way to the table. One thread at a time works on it. */
final class PendingChange {
  final PlannedKey planned;
  final Write record;

  /** Earlier lines for the key, which may have been applied. */
  private final List<PlanLine> earlier = new ArrayList<>();

  /** The line to send, or that was applied; null once there is none. */
  @Nullable PlanLine line;

  /** Whether a call whose outcome is unknown may have applied {@link #line}. */
  boolean uncertain;

  /** Whether the line's guard has failed, so that the item must be read again. */
  boolean stale;

  /** Whether a guard has failed on the very item that it expects. */
  boolean approximate;

  int sends;

  /** The size of the last item that was read or given back for it. */
  int heldBytes;

  /** How it ended; null until then. */
  @Nullable Counts outcome;

  @Nullable Reject reject;

  PendingChange(PlannedKey planned) {
    this.planned = planned;
    this.record = requireNonNull(planned.record());
    this.line = planned.line();
  }

  /** Takes over the lines that an earlier try has stored for the key, and may have sent. */
  void recall(List<PlanLine> stored) {
    earlier.addAll(stored.subList(0, stored.size() - 1));
    line = stored.get(stored.size() - 1);
    uncertain = true;
  }

  /** Gives the line up for another or none. It stays on record if it may have been applied. */
  void replaceLine(@Nullable PlanLine next) {
    if (uncertain && line != null) {
      earlier.add(line);
    }
    line = next;
    uncertain = false;
  }

  void applied() {
    outcome = line == null ? Counts.ofUnchanged(1) : PlannedKey.countOf(line);
  }

  void needsNoWrite() {
    replaceLine(null);
    outcome = planned.origin() == PlannedKey.Origin.SURPLUS ? Counts.NONE : Counts.ofUnchanged(1);
  }

  void rejected(Reject why) {
    replaceLine(null);
    reject = earlier.isEmpty() ? why : why.markedMayHaveApplied();
    outcome = Counts.ofRejected(1);
  }

  /**
   * Adds every line for the key that has been, may have been or is about to be applied, in order.
   */
  void addLinesTo(List<PlanLine> lines) {
    lines.addAll(earlier);
    if (line != null) {
      lines.add(line);
    }
  }
}
