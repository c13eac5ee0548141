package dev.dynaferry.job.load.input;

import com.fasterxml.jackson.annotation.JsonTypeName;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.item.Value;
import dev.dynaferry.job.SourceTable;
import dev.dynaferry.report.Action;
import dev.dynaferry.source.Connector;
import dev.dynaferry.source.table.TableConnector;
import dev.dynaferry.source.table.TableLookup;
import dev.dynaferry.source.table.TableScan;
import dev.dynaferry.transform.Transform;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Another table.
 *
 * @param follow set if the load goes on with that table's stream
 */
@JsonTypeName("table")
public record TableInput(SourceTable table, @Nullable FollowedCopy follow) implements LoadInput {
  @Override
  public Content content() {
    return Content.TABLE_ITEMS;
  }

  @Override
  public Action command() {
    return Action.COPY;
  }

  @Override
  public Connector connector(Reading reading) {
    return new TableConnector(
        TableScan.consistent(table.openIn(reading.tables()), reading.maxReadUnits())
            .narrowedTo(name -> partitions(name, reading)),
        true);
  }

  @Override
  public Optional<SourceTable> sourceTable() {
    return Optional.of(table);
  }

  /** In a diff, an item may have left its source partition and still have the same key here. */
  private static Optional<Set<Value>> partitions(String sourceName, Reading reading) {
    TargetConfig target = reading.target();
    Transform transform = Transform.of(target.transform());
    String name = transform.renamed(sourceName);
    if (!reading.compares()) {
      return transform.valuesOf(name);
    }
    return transform
        .valuesOnBothSides(name)
        .filter(
            any ->
                TableLookup.find(reading.tables().open(target.connection(), target.table()))
                    .filter(state -> state.definition().key().names().contains(name))
                    .isPresent());
  }
}
