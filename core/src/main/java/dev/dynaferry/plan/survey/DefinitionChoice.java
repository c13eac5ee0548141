package dev.dynaferry.plan.survey;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.base.Failure;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.sink.table.TargetDefinitions;
import dev.dynaferry.table.TableDefinition;
import dev.dynaferry.table.TableState;
import org.jspecify.annotations.Nullable;

/** Decides which keys, indexes and capacity a table is to have, or refuses the table as it is. */
@FunctionalInterface
public interface DefinitionChoice {
  /**
   * Chooses among what there is, any of which may be missing.
   *
   * @param dropped the definition that an unfinished drop was going to give the table
   * @param source that of the table which the records came from
   */
  TableDefinition choose(
      @Nullable TableState existing,
      @Nullable TableDefinition dropped,
      @Nullable TableDefinition source);

  /** The existing table, with the target's new indexes. {@code advice} is for a missing one. */
  static DefinitionChoice existing(TargetConfig target, String advice) {
    return (existing, dropped, source) -> {
      if (existing == null) {
        throw Failure.badSetup(
            "Cannot find table %s. Check its name (its case matters) and the Region%s",
            target.table(), advice);
      }
      return TargetDefinitions.extend(target, existing.definition());
    };
  }

  /** For a new table: what the target names, and otherwise what its predecessor or source had. */
  static DefinitionChoice ofTarget(TargetConfig target) {
    return (existing, dropped, source) -> {
      TableDefinition old = existing == null ? dropped : existing.definition();
      return old != null ? target.definition(old) : TargetDefinitions.toCreate(target, source);
    };
  }

  /** For a restored table: exactly the definition in its backup. */
  static DefinitionChoice ofSource() {
    return (existing, dropped, source) -> requireNonNull(source);
  }

  /** Chooses only for a missing table, and takes an existing one as it is. */
  default DefinitionChoice ifMissing(TargetConfig target) {
    return (existing, dropped, source) ->
        (existing == null ? this : existing(target, "")).choose(existing, dropped, source);
  }

  /** Refuses an existing table that must not be dropped. */
  default DefinitionChoice ifDroppable() {
    return (existing, dropped, source) -> {
      if (existing != null) {
        TargetDefinitions.checkDroppable(existing, Failure.Kind.BAD_INPUT);
      }
      return choose(existing, dropped, source);
    };
  }
}
