package dev.dynaferry.sink.queue;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Host;
import dev.dynaferry.config.TableHandling;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.sink.table.TargetDefinitions;
import dev.dynaferry.store.FileStore;
import dev.dynaferry.table.Table;
import dev.dynaferry.table.TableSettings;
import dev.dynaferry.table.TableState;
import dev.dynaferry.table.TableWait;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** Finds the table that a record queue writes to, and creates it if the target allows. */
record QueueTable(TargetConfig target, Table table, FileStore store, Host host) {
  private static final Duration LONGEST_WAIT = Duration.ofMinutes(1);

  /** Waits until the table can be written. Never cached, since records are checked by it. */
  TableState await(Instant giveUpAt) {
    Instant limit = host.now().plus(LONGEST_WAIT);
    return new TableWait(host, () -> !host.now().isBefore(giveUpAt) || !host.now().isBefore(limit))
        .until(this::findOrCreate)
        .orElseThrow(
            () ->
                new Failure(
                    Failure.Kind.UNAVAILABLE,
                    "Cannot write to table " + table.name() + ": it is not active yet"));
  }

  /** Empty until the table can be written. */
  private Optional<TableState> findOrCreate() {
    Optional<TableState> state = table.describe();
    if (state.isPresent() && state.get().status().isUsable()) {
      TargetDefinitions.checkKey(target, state.get().definition(), Failure.Kind.FAILED);
      return state;
    }
    if (state.filter(found -> found.status() == TableState.Status.UNUSABLE).isPresent()) {
      throw new Failure(
          Failure.Kind.DENIED,
          "Cannot write to table "
              + table.name()
              + ": it is archived, or its KMS key cannot be used");
    }
    if (state.isEmpty()) {
      create();
    }
    return Optional.empty();
  }

  private void create() {
    if (target.tableHandling() != TableHandling.CREATE_IF_NEEDED) {
      throw new Failure(
          Failure.Kind.MISSING,
          "Cannot write to table "
              + table.name()
              + ": it does not exist. Create it, or set table_handling to CREATE_IF_NEEDED");
    }
    try {
      table.create(TargetDefinitions.forQueue(target, store), TableSettings.NONE);
    } catch (Failure e) {
      // This quotes settings alone, so the log may show it.
      throw e.kind() == Failure.Kind.BAD_INPUT ? Failure.failed(e.getMessage()) : e;
    }
  }
}
