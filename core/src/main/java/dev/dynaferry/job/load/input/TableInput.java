package dev.dynaferry.job.load.input;

import com.fasterxml.jackson.annotation.JsonTypeName;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.job.SourceTable;
import dev.dynaferry.report.Action;
import dev.dynaferry.source.Connector;
import dev.dynaferry.source.table.Selection;
import dev.dynaferry.source.table.TableConnector;
import dev.dynaferry.source.table.TableLookup;
import dev.dynaferry.source.table.TableScan;
import dev.dynaferry.transform.Transform;
import java.util.Optional;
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
            .narrowedTo(selection(reading)),
        true);
  }

  @Override
  public Optional<SourceTable> sourceTable() {
    return Optional.of(table);
  }

  /** In a diff, an item may have got another key in its source and still have the same one here. */
  private static Selection selection(Reading reading) {
    TargetConfig target = reading.target();
    Transform transform = Transform.of(target.transform());
    if (!reading.compares()) {
      return Selection.ofRenamed(transform);
    }
    return Selection.of(
        transform,
        sourceName ->
            Optional.of(transform.renamed(sourceName))
                .filter(
                    name -> transform.reads().contains(name) && transform.isTestedAsItEnds(name))
                .filter(
                    name ->
                        TableLookup.find(reading.tables().open(target.connection(), target.table()))
                            .filter(state -> state.definition().key().names().contains(name))
                            .isPresent()));
  }
}
