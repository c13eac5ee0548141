package dev.dynaferry.source.table;

import dev.dynaferry.engine.RunView;
import dev.dynaferry.engine.Stage;
import dev.dynaferry.engine.StageResult;
import dev.dynaferry.engine.Step;
import dev.dynaferry.engine.Tuning;
import dev.dynaferry.engine.run.Counts;
import dev.dynaferry.item.Change;
import dev.dynaferry.item.Item;
import dev.dynaferry.source.InputRecord;
import dev.dynaferry.source.Source;
import dev.dynaferry.table.KeyCondition;
import dev.dynaferry.table.TableState;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * A table's items, each task scanning some of its segments.
 *
 * @param state the table as an earlier stage saw it; empty to skip the scan
 * @param records makes a record of an item
 */
public record TableSource(
    TableScan scan,
    StageResult<Optional<TableState>> state,
    StageResult<Function<Item, InputRecord>> records)
    implements Source<Segments> {

  private static final int NEIGHBOURS_SAMPLED = 100;

  /** A source of the items as they are, for a sink that rejects none. */
  public TableSource(TableScan scan, StageResult<Optional<TableState>> state) {
    this(scan, state, run -> item -> new InputRecord.Parsed(Change.of(null, item), ""));
  }

  @Override
  public boolean scans() {
    return true;
  }

  @Override
  public List<Segments> split(RunView run) {
    TableState table = state.of(run).orElse(null);
    if (table == null) {
      return List.of();
    }
    long bytes = table.sizeFor(scan.options()).bytes();
    List<List<KeyCondition>> partitions = scan.partitions(table).orElse(null);
    if (partitions == null) {
      Tuning.checkSize(bytes, "table " + scan.table().name());
      return Segments.plan(
          bytes, scan.unitsPerSecond(table), scan.options().totalSegments(), run.tuning());
    }
    // One task has all the queries of a partition, since it alone keeps to that key's budget.
    int[] firstQuery = new int[partitions.size() + 1];
    for (int i = 0; i < partitions.size(); i++) {
      firstQuery[i + 1] = firstQuery[i] + partitions.get(i).size();
    }
    return Segments.plan(bytes, scan.unitsPerSecond(table), partitions.size(), run.tuning())
        .stream()
        .map(
            share ->
                Segments.of(
                    firstQuery[share.next()],
                    firstQuery[share.end()],
                    firstQuery[partitions.size()]))
        .toList();
  }

  @Override
  public List<String> review(List<Segments> ends, RunView run) {
    return state.of(run).map(scan::warnings).orElse(List.of());
  }

  /** Those of a table's items are in their partitions, and those of an index's in all of it. */
  @Override
  public Optional<Neighbours> neighbours(RunView run) {
    TableScan wider =
        scan.narrowedTo(
            scan.options().indexName() == null
                ? scan.selection().inWholePartitions()
                : Selection.ALL);
    return state
        .of(run)
        .filter(table -> !wider.partitions(table).equals(scan.partitions(table)))
        .map(
            table ->
                (step, observer) ->
                    step.count(
                        Counts.ofReadUnits(
                            wider.scanner(table, step).sample(NEIGHBOURS_SAMPLED, observer))));
  }

  @Override
  public Stage.Next<Segments> read(Segments segments, Step step, Source.Reader receiver) {
    TableState table = state.of(step.view()).orElseThrow();
    Function<Item, InputRecord> record = records.of(step.view());
    step.expect(table.sizeFor(scan.options()).items());
    Segments left =
        scan.scanner(table, step)
            .advance(segments, step, receiver::wantsMore, item -> receiver.add(record.apply(item)));
    // A last checkpoint is kept, so it must not hold a key that may be masked everywhere else.
    Segments kept = receiver.wantsMore() ? left : Segments.of(left.end(), left.end(), left.total());
    return new Stage.Next<>(kept, kept.isFinished());
  }
}
