package dev.dynaferry.cli.command.setup;

import dev.dynaferry.base.Amount;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.SystemHost;
import dev.dynaferry.cli.health.Finding;
import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.config.TableHandling;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.KeyAttribute;
import dev.dynaferry.item.KeySchema;
import dev.dynaferry.item.TypedJson;
import dev.dynaferry.item.Value;
import dev.dynaferry.sink.table.TargetDefinitions;
import dev.dynaferry.source.stream.StreamNeeds;
import dev.dynaferry.source.table.SourceTables;
import dev.dynaferry.source.table.TableLookup;
import dev.dynaferry.source.table.TableScan;
import dev.dynaferry.table.Table;
import dev.dynaferry.table.TableState;
import dev.dynaferry.table.Tables;
import dev.dynaferry.transform.Transform;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** Checks each dataset and target against its table, with the caller's credentials. */
record TableChecks(List<DatasetConfig> datasets, List<TargetConfig> targets, Tables tables) {

  List<Finding> findings() {
    List<Finding> findings = new ArrayList<>();
    for (DatasetConfig dataset : datasets) {
      findings.addAll(
          attempt(
              dataset.name(),
              () ->
                  SourceTables.of(dataset, tables).stream()
                      .flatMap(
                          table ->
                              attempt(dataset.name(), () -> List.of(check(dataset, table)))
                                  .stream())
                      .toList()));
    }
    targets.forEach(
        target -> findings.addAll(attempt(target.name(), () -> List.of(check(target)))));
    return findings;
  }

  private static List<Finding> attempt(String name, Supplier<List<Finding>> check) {
    try {
      return check.get();
    } catch (Failure e) {
      if (e.kind().isRetryable()) {
        throw e;
      }
      return List.of(Finding.problem(name, e.getMessage()));
    }
  }

  private Finding check(DatasetConfig dataset, String name) {
    Table table = tables.open(dataset.connection(), name);
    Optional<TargetConfig> creator =
        targets.stream()
            .filter(
                target ->
                    target.table().equals(name)
                        && target.connection().equals(dataset.connection())
                        && creates(target))
            .findFirst();
    if (creator.isPresent() && TableLookup.find(table).isEmpty()) {
      return Finding.warning(
          dataset.name(),
          "table %s does not exist, so runs fail until %s creates it"
              .formatted(name, creator.get().name()));
    }
    TableState state = TableLookup.describe(table, "table");
    TableScan.of(table, dataset).sample(state, 1, SystemHost.INSTANCE, item -> {});
    if (!dataset.follow()) {
      return Finding.ok(dataset.name(), "table " + name + " can be scanned");
    }
    new StreamNeeds(table, replicaKeyInputs(dataset, state))
        .findPresent(state, SystemHost.INSTANCE);
    return Finding.ok(dataset.name(), "table " + name + " can be scanned, and its stream read");
  }

  /** The source's attributes from which a followed dataset's replica gets its keys. */
  private List<String> replicaKeyInputs(DatasetConfig dataset, TableState source) {
    Transform transform = Transform.of(dataset.transform());
    TargetConfig target =
        targets.stream()
            .filter(each -> each.name().equals(dataset.sendTo()))
            .findFirst()
            .orElseThrow();
    KeySchema key =
        TableLookup.find(tables.open(target.connection(), target.table()))
            .map(TableState::definition)
            .orElseGet(
                () -> TargetDefinitions.toCreate(target, transform.applyTo(source.definition())))
            .key();
    return transform.inputNames(Transform.of(target.transform()).inputNames(key));
  }

  private Finding check(TargetConfig target) {
    String table = "table " + target.table();
    Table handle = tables.open(target.connection(), target.table());
    TableState state = TableLookup.find(handle).orElse(null);
    if (state == null) {
      if (!creates(target)) {
        return Finding.problem(
            target.name(),
            "%s does not exist, which %s needs. Create it, or set table_handling to CREATE_IF_NEEDED"
                .formatted(table, target.tableHandling()));
      }
      if (target.key() == null
          && datasets.stream().noneMatch(dataset -> target.name().equals(dataset.sendTo()))) {
        return Finding.warning(
            target.name(),
            table
                + " does not exist, so its first input must bring a key, as a snapshot, a table and some dumps do. Set partition_key for any other");
      }
      return Finding.ok(target.name(), table + " will be created on the first write");
    }
    if (target.tableHandling() != TableHandling.DROP_AND_CREATE) {
      TargetDefinitions.checkKey(target, state.definition(), Failure.Kind.BAD_INPUT);
    } else if (!state.dropObstacles().isEmpty()) {
      return Finding.problem(
          target.name(),
          "%s cannot be dropped: it has %s. Use TRUNCATE_EXISTING"
              .formatted(table, String.join(" and ", state.dropObstacles())));
    }
    if (target.undo() && state.status().isUsable()) {
      tryToRead(handle, state);
    }
    return Finding.ok(
        target.name(),
        table + " exists, with the key " + state.definition().key() + "; no write was tried");
  }

  /** Makes the two calls with which a load plans, on one item at most. */
  private static void tryToRead(Table table, TableState state) {
    Map<String, Value> anyKey = new HashMap<>();
    for (KeyAttribute attribute : state.definition().key().attributes()) {
      anyKey.put(attribute.name(), TypedJson.decodeAs(attribute.type(), new Value.Text("0000")));
    }
    TableScan reads =
        TableScan.consistent(table, Amount.AUTO)
            .advising("A load reads the items that it changes, unless its target has undo: false");
    reads.sample(state, 1, SystemHost.INSTANCE, item -> {});
    reads.advised(() -> table.getBatch(List.of(Item.of(anyKey))));
  }

  private static boolean creates(TargetConfig target) {
    return target.tableHandling() == TableHandling.CREATE_IF_NEEDED
        || target.tableHandling() == TableHandling.DROP_AND_CREATE;
  }
}
