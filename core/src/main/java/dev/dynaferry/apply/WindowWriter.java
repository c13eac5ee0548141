package dev.dynaferry.apply;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.base.Failure;
import dev.dynaferry.engine.run.Counts;
import dev.dynaferry.item.Change;
import dev.dynaferry.item.Operation;
import dev.dynaferry.item.PlanLine;
import dev.dynaferry.plan.PlannedKey;
import dev.dynaferry.sink.table.RecordApplier;
import dev.dynaferry.sink.table.RejectLog;
import dev.dynaferry.sink.table.Write;
import dev.dynaferry.sink.table.WriteBundle;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Writes one window. Its lines are stored before any is sent, and afterwards the stored plan keeps
 * those alone that were applied, or may have been.
 *
 * @param unguarded which keys go as plain records, most of them in batches
 */
record WindowWriter(Predicate<PlannedKey> unguarded, RecordApplier records, GuardedWriter lines) {
  /**
   * What came of a window.
   *
   * @param counts of the keys that are finished, with the capacity that all took
   * @param failure why not all are
   */
  record Result(Counts counts, @Nullable Failure failure) {}

  /** {@code repeat} says whether an earlier try may have sent some of it. */
  Result write(List<PlannedKey> keys, WindowPlan plan, RejectLog rejects, boolean repeat) {
    List<PendingChange> changes = keys.stream().map(PendingChange::new).toList();
    if (repeat) {
      plan.recall(changes);
      rejects.recall();
      changes.stream()
          .filter(change -> rejects.has(change.record.position()))
          .forEach(
              change -> {
                change.replaceLine(null);
                change.outcome = Counts.ofRejected(1);
              });
    }
    Map<Boolean, List<PendingChange>> byRoute =
        changes.stream()
            .filter(change -> change.outcome == null)
            .collect(Collectors.partitioningBy(change -> unguarded.test(change.planned)));
    plan.store(changes);
    Result plain = writeRecords(requireNonNull(byRoute.get(true)), rejects, repeat);
    Failure failure = plain.failure();
    try {
      if (failure == null) {
        lines.write(requireNonNull(byRoute.get(false)), () -> plan.store(changes));
      }
    } catch (Failure e) {
      failure = e;
    }

    Counts counts = plain.counts().plus(lines.takeUnits());
    for (PendingChange change : changes) {
      if (change.outcome == null) {
        change.replaceLine(null);
      } else {
        counts = counts.plus(change.outcome);
      }
    }
    plan.store(changes);
    rejects.add(
        1,
        changes.stream()
            .filter(change -> change.reject != null)
            .map(change -> requireNonNull(change.reject))
            .toList());
    return new Result(counts, failure);
  }

  /** Gives each change its outcome, and returns only the capacity and the failure. */
  private Result writeRecords(List<PendingChange> changes, RejectLog rejects, boolean repeat) {
    RecordApplier.Fates fates =
        records.applyEach(
            new WriteBundle(
                "", changes.stream().map(WindowWriter::asRecord).toList(), rejects, repeat),
            changes.stream().allMatch(change -> change.line != null));
    for (int i = 0; i < changes.size(); i++) {
      PendingChange change = changes.get(i);
      Counts outcome = fates.each().get(i).outcome();
      change.uncertain |= fates.each().get(i).uncertain();
      if (outcome != null && outcome.rejected() == 0 && change.line != null) {
        change.applied();
      } else if (outcome != null) {
        change.replaceLine(null);
        change.outcome = outcome;
      }
    }
    return new Result(fates.units(), fates.failure());
  }

  /** A line goes as a PUT of its new image, or as a DELETE. */
  private static Write asRecord(PendingChange change) {
    PlanLine line = change.line;
    Write record = change.record;
    if (line == null || (line.before() == null && record.operation() == Operation.PUT)) {
      return record;
    }
    Change whole = Change.ofLine(line);
    return new Write(
        requireNonNull(whole.operation()),
        whole.item(),
        List.of(),
        line.key(),
        PlannedKey.unitsOf(line) * 1024,
        record.position());
  }
}
