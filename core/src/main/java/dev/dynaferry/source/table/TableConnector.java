package dev.dynaferry.source.table;

import dev.dynaferry.engine.StageList;
import dev.dynaferry.engine.StageResult;
import dev.dynaferry.item.Change;
import dev.dynaferry.item.Item;
import dev.dynaferry.source.Connector;
import dev.dynaferry.source.InputRecord;
import dev.dynaferry.source.Source;
import dev.dynaferry.table.TableState;
import java.util.Optional;

/**
 * A table as the input of a job.
 *
 * @param feedsATable whether its items are to be written to another, where they can be rejected and
 *     so need a position
 */
public record TableConnector(TableScan scan, boolean feedsATable) implements Connector.OfTable {
  @Override
  public Facts inspect() {
    TableState state =
        TableLookup.describe(scan.table(), feedsATable ? "the source table's name" : "table");
    return new Facts(state.definition(), state);
  }

  @Override
  public Source<?> open(StageList stages, StageResult<Context> context) {
    StageResult<Optional<TableState>> state =
        context.map(known -> Optional.ofNullable(known.facts().table()));
    return !feedsATable
        ? new TableSource(scan, state)
        : new TableSource(scan, state, run -> this::record);
  }

  /**
   * An item of the table, as a record. Only its transform knows how much of its key may be added to
   * its position.
   */
  public InputRecord record(Item item) {
    return new InputRecord.Parsed(Change.of(null, item), scan.table().name());
  }
}
