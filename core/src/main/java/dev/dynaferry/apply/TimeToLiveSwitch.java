package dev.dynaferry.apply;

import dev.dynaferry.base.Failure;
import dev.dynaferry.engine.Step;
import dev.dynaferry.table.Table;
import dev.dynaferry.table.TableSettings;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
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
    AtomicReference<String> expiresBy = new AtomicReference<>();
    step.tableWait()
        .changeSettings(
            () -> {
              prepared.checkStillThere(table, true);
              step.beforeChange();
            },
            () -> expiresBy.set(turnOnUnlessSet(attribute)))
        .ifPresent(refused);
    return Optional.ofNullable(expiresBy.get());
  }

  private String turnOnUnlessSet(String attribute) {
    Optional<String> present = table.timeToLive();
    if (present.isEmpty()) {
      table.finishSettings(TableSettings.ofTimeToLive(attribute));
    }
    return present.orElse(attribute);
  }
}
