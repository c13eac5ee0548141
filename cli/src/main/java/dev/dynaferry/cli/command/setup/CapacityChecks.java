package dev.dynaferry.cli.command.setup;

import dev.dynaferry.base.Amount;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.SystemHost;
import dev.dynaferry.cli.health.Finding;
import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.source.table.TableLookup;
import dev.dynaferry.table.Alarms;
import dev.dynaferry.table.Direction;
import dev.dynaferry.table.Table;
import dev.dynaferry.table.Tables;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Checks that each dataset and target can see the metrics and alarms by which it yields to the
 * application.
 */
record CapacityChecks(List<DatasetConfig> datasets, List<TargetConfig> targets, Tables tables) {
  List<Finding> findings() {
    List<Finding> findings = new ArrayList<>();
    for (DatasetConfig dataset : datasets) {
      alarms(dataset.name(), dataset.alarms()).ifPresent(findings::add);
      if (dataset.table() != null) {
        metrics(
                dataset.name(),
                tables.open(dataset.connection(), dataset.table()),
                Direction.READ,
                dataset.maxReadUnits())
            .ifPresent(findings::add);
      }
    }
    for (TargetConfig target : targets) {
      alarms(target.name(), target.alarms()).ifPresent(findings::add);
      metrics(
              target.name(),
              tables.open(target.connection(), target.table()),
              Direction.WRITE,
              target.maxWriteUnits())
          .ifPresent(findings::add);
    }
    return findings;
  }

  private Optional<Finding> alarms(String name, Alarms alarms) {
    if (alarms.names().isEmpty()) {
      return Optional.empty();
    }
    try {
      List<String> raised = alarms.raised(tables);
      return Optional.of(
          raised.isEmpty()
              ? Finding.ok(name, "its alarms can be read, and none is in ALARM")
              : Finding.warning(name, "its work is held now by " + String.join(" and ", raised)));
    } catch (Failure e) {
      return Optional.of(
          Finding.problem(name, "its work would be held for ever. " + e.getMessage()));
    }
  }

  private static Optional<Finding> metrics(
      String name, Table table, Direction direction, Amount budget) {
    if (!budget.equals(Amount.AUTO) || !hasLimit(table, direction)) {
      return Optional.empty();
    }
    Instant now = SystemHost.INSTANCE.now();
    try {
      table.consumed(Table.ITSELF, direction, now.minusSeconds(60), now);
      return Optional.of(
          Finding.ok(
              name,
              "the table's metrics can be read, so a run takes half of what others leave free"));
    } catch (Failure e) {
      return Optional.of(
          Finding.warning(
              name,
              "a run takes a quarter of the table's capacity, whatever others use. "
                  + e.getMessage()));
    }
  }

  /** A table that cannot be described is a finding of {@link TableChecks}. */
  private static boolean hasLimit(Table table, Direction direction) {
    try {
      return TableLookup.find(table)
          .filter(
              state ->
                  state.limits().values().stream()
                      .anyMatch(limit -> limit.units(direction).isPresent()))
          .isPresent();
    } catch (Failure e) {
      return false;
    }
  }
}
