package dev.dynaferry.sink.table;

import dev.dynaferry.engine.run.Counts;
import dev.dynaferry.item.Operation;
import dev.dynaferry.source.Reject;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A record on its way through a {@link RecordApplier}. One thread at a time works on it. */
final class PendingWrite {
  final Write write;
  final WriteBundle bundle;
  int wave;

  /** The record just before it for its key, if that needs no write because this one replaces it. */
  @Nullable PendingWrite replaced;

  /** Whether a call for it ended in a way that leaves open if it was applied. */
  boolean uncertain;

  /** How it ended; null until it is applied, or its reject is stored. */
  @Nullable Counts outcome;

  /** Its reject, until that is stored. */
  @Nullable Reject reject;

  PendingWrite(Write write, WriteBundle bundle) {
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
  List<PendingWrite> chain() {
    Deque<PendingWrite> chain = new ArrayDeque<>();
    for (PendingWrite link = this; link != null; link = link.replaced) {
      chain.addFirst(link);
    }
    return List.copyOf(chain);
  }
}
