package dev.dynaferry.sink.table;

import static java.util.Objects.requireNonNullElse;

import dev.dynaferry.base.Failure;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.item.KeySchema;
import dev.dynaferry.store.FileStore;
import dev.dynaferry.store.StorageLayout;
import dev.dynaferry.table.DefinitionRules;
import dev.dynaferry.table.Index;
import dev.dynaferry.table.TableDefinition;
import dev.dynaferry.table.TableState;
import dev.dynaferry.transform.Transform;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Relates a target's definition to its source's and to its existing table's. */
public final class TargetDefinitions {
  private TargetDefinitions() {}

  /**
   * The table to create: the target's keys and indexes, or else the source's, under their new
   * names. The source's capacity is not taken over, since it is paid for by the hour.
   */
  public static TableDefinition toCreate(TargetConfig target, @Nullable TableDefinition source) {
    if (source == null) {
      return target.definition(null);
    }
    TableDefinition transformed = Transform.of(target.transform()).applyTo(source);
    List<Index> indexes =
        transformed.indexes().stream()
            .map(
                index ->
                    new Index(
                        index.name(),
                        index.type(),
                        index.partitionKey(),
                        index.sortKey(),
                        index.projection(),
                        index.included(),
                        null))
            .toList();
    return target.definition(new TableDefinition(transformed.key(), indexes, null));
  }

  /** The table to create for a queue, using the definition that a sending dataset stored. */
  public static TableDefinition forQueue(TargetConfig target, FileStore store) {
    return toCreate(
        target,
        store
            .readJson(new StorageLayout(target.name()).sourceDefinition(), TableDefinition.class)
            .orElse(null));
  }

  /** Refuses an existing table whose key is not the one that the target names. */
  public static void checkKey(TargetConfig target, TableDefinition existing, Failure.Kind kind) {
    KeySchema named = target.key();
    if (named != null && !named.equals(existing.key())) {
      throw new Failure(
              kind,
              "Cannot write to table %s: its key is (%s), but partition_key and sort_key say (%s). Correct them, or leave them out"
                  .formatted(target.table(), existing.key(), named))
          .loggedInFull();
    }
  }

  /** An existing table's definition, with the global indexes that the target names and it lacks. */
  public static TableDefinition extend(TargetConfig target, TableDefinition old) {
    checkKey(target, old, Failure.Kind.BAD_INPUT);
    List<Index> indexes = new ArrayList<>(old.indexes());
    for (Index named : requireNonNullElse(target.indexes(), List.<Index>of())) {
      Index same =
          old.indexes().stream()
              .filter(index -> index.name().equals(named.name()))
              .findFirst()
              .orElse(null);
      if (same == null && named.type() == Index.Scope.GLOBAL) {
        indexes.add(named);
      } else if (same == null) {
        throw refusal(
            target,
            "it lacks the local index %s, which only a new table can get. Use DROP_AND_CREATE"
                .formatted(named.name()));
      } else if (same.type() != named.type()
          || !same.sortKey().equals(named.sortKey())
          || (named.type() == Index.Scope.GLOBAL
              && !same.partitionKey().equals(named.partitionKey()))) {
        throw refusal(
            target,
            "its index %s has the keys %s, not %s"
                .formatted(named.name(), same.keyAttributes(), named.keyAttributes()));
      }
    }
    if (indexes.size() == old.indexes().size()) {
      return old;
    }
    TableDefinition extended = new TableDefinition(old.key(), indexes, old.capacity());
    DefinitionRules.check(target.table(), extended);
    return extended;
  }

  public static void checkDroppable(TableState table, Failure.Kind kind) {
    if (!table.dropObstacles().isEmpty()) {
      throw new Failure(
              kind,
              "Cannot drop table %s: it has %s. TRUNCATE_EXISTING replaces its items and keeps its settings"
                  .formatted(table.arn(), String.join(" and ", table.dropObstacles())))
          .loggedInFull();
    }
  }

  private static Failure refusal(TargetConfig target, String reason) {
    return Failure.badSetup("Cannot load table " + target.table() + ": " + reason);
  }
}
