package dev.dynaferry.job.look;

import dev.dynaferry.base.Host;
import dev.dynaferry.base.Lists;
import dev.dynaferry.config.TransformSettings;
import dev.dynaferry.engine.run.Counts;
import dev.dynaferry.engine.run.Tally;
import dev.dynaferry.expression.Scope;
import dev.dynaferry.item.Item;
import dev.dynaferry.report.Report;
import dev.dynaferry.source.InputRecord;
import dev.dynaferry.source.RecordTransform;
import dev.dynaferry.source.Source;
import dev.dynaferry.source.table.TableLookup;
import dev.dynaferry.source.table.TableScan;
import dev.dynaferry.table.TableState;
import dev.dynaferry.transform.NameRule;
import dev.dynaferry.transform.SlipSearch;
import java.util.function.Consumer;

/** Reads a table's first items that pass a transform, and no further. It is too short for a run. */
public record HeadJob(TableScan scan, TransformSettings transform, Scope scope) {
  /** Gives up to {@code count} items to {@code output}, and says what that took. */
  public Tally run(int count, Host host, Consumer<Item> output) {
    TableState state = TableLookup.describe(scan.table(), "its name");
    RecordTransform records = RecordTransform.forOutput(transform, state.definition().key(), scope);
    SlipSearch search = records.search(SlipSearch.Findings.NONE);
    var reader =
        new Source.Reader() {
          long read;
          long shown;

          @Override
          public void add(InputRecord record) {
            read++;
            InputRecord passed = records.apply(record, search);
            if (passed != null) {
              shown++;
              output.accept(passed.item());
            }
          }

          @Override
          public boolean wantsMore() {
            return shown < count;
          }
        };
    double units = scan.readWhileWanted(state, count, host, reader);
    Counts counts =
        Counts.ofRead(reader.read)
            .plus(Counts.ofFiltered(reader.read - reader.shown))
            .plus(Counts.ofReadUnits(units));
    return Tally.of(counts)
        .with(
            Report.WARNINGS,
            Lists.join(scan.warnings(state), search.slips().judge(NameRule.WARNS)));
  }
}
