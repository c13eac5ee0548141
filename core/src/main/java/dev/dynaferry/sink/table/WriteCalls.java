package dev.dynaferry.sink.table;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Host;
import dev.dynaferry.engine.budget.Pacer;
import dev.dynaferry.engine.run.Counts;
import dev.dynaferry.item.InvalidRecord;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.KeySchema;
import dev.dynaferry.source.Reject;
import dev.dynaferry.table.Condition;
import dev.dynaferry.table.Table;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Makes the DynamoDB calls for records, until each is applied or has a reason not to be. */
final class WriteCalls {
  /** How often a write is tried when the item keeps changing between its condition and the read. */
  private static final int TRIES_IN_A_RACE = 3;

  private final Table table;
  private final KeySchema key;
  private final OperationRules rules;
  private final Pacer pacer;
  private final Host host;
  private final AtomicReference<Counts> units = new AtomicReference<>(Counts.NONE);

  WriteCalls(Table table, KeySchema key, OperationRules rules, Pacer pacer, Host host) {
    this.table = table;
    this.key = key;
    this.rules = rules;
    this.pacer = pacer;
    this.host = host;
  }

  /** The capacity consumed since the last call of this method. */
  Counts takeUnits() {
    return units.getAndSet(Counts.NONE);
  }

  /** Writes PUTs and DELETEs of distinct keys, resending what comes back unprocessed. */
  void writeBatch(List<PendingWrite> batch) {
    List<PendingWrite> unsent = batch;
    for (int tries = 1; ; tries++) {
      List<PendingWrite> left;
      try {
        left = send(unsent);
      } catch (Failure e) {
        if (e.kind() != Failure.Kind.REFUSED) {
          throw e;
        }
        // DynamoDB does not say which item it refused. And if that replaced a record, the record
        // counts again.
        unsent.forEach(pending -> pending.chain().forEach(this::writeSingle));
        return;
      }
      if (left.size() < unsent.size()) {
        pacer.progressed();
      }
      if (left.isEmpty()) {
        return;
      }
      unsent = left;
      pacer.backOff(
          tries,
          new Failure(
              Failure.Kind.THROTTLED,
              "Cannot write to table "
                  + table.name()
                  + ": DynamoDB keeps leaving items unprocessed"));
    }
  }

  private List<PendingWrite> send(List<PendingWrite> batch) {
    List<Item> puts = new ArrayList<>();
    List<Item> deletes = new ArrayList<>();
    int estimate = 0;
    for (PendingWrite pending : batch) {
      if (pending.deletes()) {
        deletes.add(pending.write.key());
      } else {
        puts.add(pending.write.item());
      }
      estimate += pending.write.units();
    }
    Table.BatchResult result =
        pacer.call(
            estimate,
            () -> notingDoubt(batch, () -> table.writeBatch(puts, deletes)),
            Table.BatchResult::units);
    units.accumulateAndGet(Counts.ofWriteUnits(result.units()), Counts::plus);
    Set<Item> unprocessed = new HashSet<>();
    result.unprocessedPuts().forEach(item -> unprocessed.add(key.keyOf(item)));
    result.unprocessedDeletes().forEach(item -> unprocessed.add(key.keyOf(item)));
    List<PendingWrite> left =
        batch.stream()
            .filter(pending -> !unprocessed.isEmpty() && unprocessed.contains(pending.write.key()))
            .toList();
    if (left.size() != unprocessed.size()) {
      throw Failure.failed(
          "Cannot write to table %s: it left items unprocessed that were not sent", table.name());
    }
    for (PendingWrite pending : batch) {
      if (!left.contains(pending)) {
        pending.applied();
        for (PendingWrite older = pending.replaced; older != null; older = older.replaced) {
          older.outcome = Counts.ofDuplicates(1);
        }
      }
    }
    return left;
  }

  /** Writes one record under its condition, and gives it its outcome or its reject. */
  void writeSingle(PendingWrite pending) {
    try {
      decide(pending);
    } catch (InvalidRecord e) {
      Reject reject = pending.write.reject(e.getMessage(), host.now());
      pending.reject =
          pending.bundle.repeat() || pending.uncertain ? reject.markedMayHaveApplied() : reject;
    }
    pacer.progressed();
  }

  private void decide(PendingWrite pending) {
    for (int tries = 0; tries < TRIES_IN_A_RACE; tries++) {
      if (sendSingle(pending)) {
        pending.applied();
        return;
      }
      if (!rules.applies(pending.write, read(pending.write))) {
        pending.outcome = Counts.ofUnchanged(1);
        return;
      }
    }
    throw new Failure(
        Failure.Kind.UNAVAILABLE,
        "Cannot write to table " + table.name() + ": another writer keeps changing an item");
  }

  private @Nullable Item read(Write write) {
    try {
      Table.Lookup stored = pacer.call(0, () -> table.get(write.key()), lookup -> 0);
      units.accumulateAndGet(Counts.ofReadUnits(stored.units()), Counts::plus);
      return stored.item();
    } catch (Failure e) {
      if (e.kind() == Failure.Kind.DENIED && rules.mayNotRead()) {
        throw new InvalidRecord(
            "the condition of its %s failed, and the item may not be read to tell why",
            write.operation());
      }
      throw e;
    }
  }

  private static <T> T notingDoubt(List<PendingWrite> writes, Supplier<T> call) {
    try {
      return call.get();
    } catch (Failure e) {
      writes.forEach(pending -> pending.uncertain |= e.kind() == Failure.Kind.UNAVAILABLE);
      throw e;
    }
  }

  private boolean sendSingle(PendingWrite pending) {
    Write write = pending.write;
    Condition condition = rules.conditionFor(write);
    Supplier<Table.WriteResult> request =
        () ->
            switch (write.operation()) {
              case PUT, INSERT -> table.put(key, write.item(), condition);
              case UPDATE, UPSERT -> table.update(key, write.item(), write.remove(), condition);
              case DELETE -> table.delete(key, write.item(), condition);
            };
    try {
      Table.WriteResult result =
          pacer.call(
              write.units(),
              () -> notingDoubt(List.of(pending), request),
              Table.WriteResult::units);
      units.accumulateAndGet(Counts.ofWriteUnits(result.units()), Counts::plus);
      return result.applied();
    } catch (Failure e) {
      if (e.kind() == Failure.Kind.REFUSED) {
        throw new InvalidRecord(e.getMessage());
      }
      throw e;
    }
  }
}
