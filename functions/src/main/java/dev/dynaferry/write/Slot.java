package dev.dynaferry.write;

import dev.dynaferry.input.Reject;
import dev.dynaferry.item.Operation;
import dev.dynaferry.run.Counts;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A record on its way through an {@link Applier}. One thread at a time works on it. */
final class Slot {
  final Write write;
  final Bundle bundle;
  int wave;

  /** The record just before it for its key, if that needs no write because this one replaces it. */
  @Nullable Slot replaced;

  /** How it ended; null until it is applied, or its reject is stored. */
  @Nullable Counts outcome;

  /** Its reject, until that is stored. */
  @Nullable Reject reject;

  Slot(Write write, Bundle bundle) {
    this.write = write;
    this.bundle = bundle;
  }

  boolean deletes() {
    return write.operation() == Operation.DELETE;
  }

  void applied() {
    outcome = deletes() ? Counts.ofDeleted(1) : Counts.ofWritten(1);
  }

  /** The records that this one replaces, oldest first, and then itself. */
  List<Slot> chain() {
    Deque<Slot> chain = new ArrayDeque<>();
    for (Slot slot = this; slot != null; slot = slot.replaced) {
      chain.addFirst(slot);
    }
    return List.copyOf(chain);
  }
}
