package dev.dynaferry.apply;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.base.Host;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.engine.StageResult;
import dev.dynaferry.engine.Step;
import dev.dynaferry.engine.budget.Budget;
import dev.dynaferry.engine.budget.Pacer;
import dev.dynaferry.item.KeySchema;
import dev.dynaferry.item.PlanLine;
import dev.dynaferry.plan.KeyRules;
import dev.dynaferry.plan.PlannedKey;
import dev.dynaferry.sink.table.RecordApplier;
import dev.dynaferry.sink.table.Write;
import dev.dynaferry.source.table.KeyReader;
import dev.dynaferry.source.table.TableScan;
import dev.dynaferry.table.Table;
import java.util.function.Predicate;

/**
 * The table that a plan is applied to, and how the writes are to go.
 *
 * @param reads the table, with the budget for reading it back
 * @param target has the settings that bound the writes
 * @param hasCanary whether the run pauses so that the application can try the table
 */
public record Destination(
    TableScan reads, StageResult<PreparedTable> prepared, TargetConfig target, boolean hasCanary) {
  Table table() {
    return reads.table();
  }

  /** No application is using a table that the run has created, unless a canary invites it to. */
  private boolean isOursAlone(PreparedTable found) {
    return found.created() && !hasCanary;
  }

  Budget budget(PreparedTable found) {
    Budget.Work work = isOursAlone(found) ? Budget.Work.FILL : Budget.Work.WRITE;
    return new Budget(table(), found.state(), work, Table.ITSELF, target.maxWriteUnits());
  }

  /** The lines to store. Deleting a table that the run created undoes its creations. */
  Predicate<PlanLine> storedLines(PreparedTable found) {
    return line -> target.undo() && (line.before() != null || !isOursAlone(found));
  }

  WindowWriter writer(KeyRules rules, PreparedTable found, Step step) {
    KeySchema key = found.state().definition().key();
    Pacer pacer = step.pacer(budget(found));
    Table table = table();
    Host host = step.view().host();
    RecordApplier records =
        new RecordApplier(
            table,
            key,
            rules.operations(),
            target.batchSize(),
            pacer,
            host,
            step.view().tuning().callsPerWorker());
    return new WindowWriter(
        planned -> goesUnguarded(planned, rules, found, step),
        records,
        new GuardedWriter(
            table,
            key,
            rules,
            pacer,
            host,
            records::callsAtOnce,
            step.view().run().id() + " " + target.name() + " " + found.state().id(),
            () -> new KeyReader(reads.advising(""), found.state(), step)),
        rules.lock());
  }

  private boolean goesUnguarded(
      PlannedKey planned, KeyRules rules, PreparedTable found, Step step) {
    PlanLine line = planned.line();
    Write record = requireNonNull(planned.record());
    if (line == null) {
      return true;
    }
    if (record.line() != null || !rules.operations().batches(record)) {
      return false;
    }
    // While a run stood still, others have had any time to create the items that it plans to.
    boolean creationInBatch = isOursAlone(found) || !(record.byDefault() || step.isResumed());
    return !target.undo() || (line.before() == null && creationInBatch);
  }
}
