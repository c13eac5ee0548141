package dev.dynaferry.apply;

import dev.dynaferry.base.Failure;
import dev.dynaferry.engine.Step;
import dev.dynaferry.table.Table;
import dev.dynaferry.table.TableSettings;
import java.util.Optional;
import java.util.function.Consumer;

/** Turns time to live on for a table that a run has created. */
public record TimeToLiveSwitch(Table table, PreparedTable prepared) {
  /**
   * Safe to repeat.
   *
   * @param refused hears why it cannot be done, where trying again would not help
   * @return the attribute by which items now expire, which is another if someone else came first
   */
  public Optional<String> turnOn(String attribute, Step step, Consumer<Failure> refused) {
    Runnable pause = Table.POLLING.pauses(step.view().host());
    while (true) {
      prepared.checkStillThere(table, true);
      step.beforeChange();
      try {
        Optional<String> present = table.timeToLive();
        if (present.isEmpty()) {
          table.finishSettings(TableSettings.ofTimeToLive(attribute));
        }
        return Optional.of(present.orElse(attribute));
      } catch (Failure e) {
        // For some seconds after a table turns ACTIVE, these calls find it busy or missing.
        if (!e.kind().isRetryable() && e.kind() != Failure.Kind.MISSING) {
          refused.accept(e);
          return Optional.empty();
        }
        if (step.timeIsUp()) {
          throw e;
        }
        pause.run();
      }
    }
  }
}
