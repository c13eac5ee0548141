package dev.dynaferry.source;

import dev.dynaferry.config.ReadSettings;
import dev.dynaferry.engine.StageList;
import dev.dynaferry.engine.StageResult;
import dev.dynaferry.table.TableDefinition;
import dev.dynaferry.table.TableState;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a load, a send or an export reads from. A new kind of input implements this, and a {@link
 * Source}.
 */
public interface Connector {
  /**
   * What is known of an input before it is read.
   *
   * @param definition of the table that its records came from, for a new table to take over
   * @param table that table's state, if it is read directly
   */
  record Facts(@Nullable TableDefinition definition, @Nullable TableState table) {}

  /**
   * What reading depends on.
   *
   * @param sampled the attributes that a sample of the target table has
   * @param mustBeWhole whether the items that the input lacks are to be removed
   */
  record Context(Facts facts, ReadOptions options, List<String> sampled, boolean mustBeWhole) {
    /** For all of a table's items, with their own types, as an export needs them. */
    public static Context ofWholeTable(TableState table) {
      TableDefinition definition = table.definition();
      return new Context(
          new Facts(definition, table),
          new ReadOptions(ReadSettings.NONE, definition.key(), List.of(), definition.keyTypes()),
          List.of(),
          true);
    }
  }

  /** An input that has nothing to inspect, and whose values have their types. */
  interface Plain extends Connector {
    @Override
    default Facts inspect() {
      return new Facts(null, null);
    }

    @Override
    default boolean needsTypes() {
      return false;
    }

    @Override
    default boolean isOneTable() {
      return false;
    }
  }

  /** Such an input that is its own source. */
  interface Direct<C> extends Plain, Source<C> {
    @Override
    default Source<?> open(StageList stages, StageResult<Context> context) {
      return this;
    }
  }

  /** An input whose records are the items of one table, with their own types. */
  interface OfTable extends Connector {
    @Override
    default boolean needsTypes() {
      return false;
    }

    @Override
    default boolean isOneTable() {
      return true;
    }
  }

  /** Looks at the input, and refuses one that is missing or too large. */
  Facts inspect();

  /** Whether its values have no types of their own, and so take those of the target's items. */
  boolean needsTypes();

  /** Whether its records are the items of one table, of which none can stand in for another. */
  boolean isOneTable();

  /** Adds any stages that must come before reading, and gives the records. */
  Source<?> open(StageList stages, StageResult<Context> context);

  /**
   * For an input that {@link #needsTypes}: its records with text for values, which takes no stage
   * before.
   */
  default Source<?> openUntyped(StageResult<Context> context) {
    throw new IllegalStateException("This input has types of its own");
  }
}
