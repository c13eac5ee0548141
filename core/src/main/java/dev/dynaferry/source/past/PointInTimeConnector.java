package dev.dynaferry.source.past;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.engine.CheckStage;
import dev.dynaferry.engine.StageList;
import dev.dynaferry.engine.StageResult;
import dev.dynaferry.engine.run.Tally;
import dev.dynaferry.report.Report;
import dev.dynaferry.source.Connector;
import dev.dynaferry.source.Source;
import dev.dynaferry.source.file.LaterFiles;
import dev.dynaferry.source.table.TableLookup;
import dev.dynaferry.store.Stores;
import dev.dynaferry.table.Table;
import dev.dynaferry.table.TableState;
import java.util.List;

/** A table's items as they were at one time, from a full export by DynamoDB. */
public record PointInTimeConnector(Table table, Stores stores, PointInTime time)
    implements Connector.OfTable {

  @Override
  public Facts inspect() {
    TableState state = TableLookup.describe(table, "table");
    time.requireInReach(table, state);
    return new Facts(state.definition(), state);
  }

  @Override
  public Source<?> open(StageList stages, StageResult<Context> context) {
    stages.add("note-time", new CheckStage(run -> Tally.NONE.with(Report.AS_OF, time.at())));
    NativeExports exporting = new NativeExports(stages, table, stores, time.exportRoot());
    var exports =
        exporting.add(
            context.map(known -> requireNonNull(known.facts().table())),
            run -> List.of(new NativeExports.Wanted(null, time.at())));
    return new LaterFiles(
        exports.map(all -> all.get(0)), stores, context, () -> exporting.addDeletion(exports));
  }
}
