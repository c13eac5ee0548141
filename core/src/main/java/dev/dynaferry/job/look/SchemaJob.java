package dev.dynaferry.job.look;

import dev.dynaferry.base.Host;
import dev.dynaferry.base.Lists;
import dev.dynaferry.config.TransformSettings;
import dev.dynaferry.expression.Scope;
import dev.dynaferry.format.schema.Schema;
import dev.dynaferry.format.schema.Shape;
import dev.dynaferry.item.Change;
import dev.dynaferry.source.InputRecord;
import dev.dynaferry.source.RecordTransform;
import dev.dynaferry.source.table.TableLookup;
import dev.dynaferry.source.table.TableScan;
import dev.dynaferry.table.TableDefinition;
import dev.dynaferry.table.TableState;
import dev.dynaferry.transform.NameRule;
import dev.dynaferry.transform.SlipSearch;
import java.util.List;

/**
 * Finds the attributes and types in a sample of the items that pass a transform. It is too short
 * for a run.
 */
public record SchemaJob(TableScan scan, TransformSettings transform, Scope scope) {
  /**
   * What the sample has shown.
   *
   * @param definition the table's, as it is in the transformed items
   * @param items how many the sample has
   */
  public record Sample(
      TableDefinition definition, Schema schema, long items, List<String> warnings) {}

  /** Reads on until {@code size} items have passed, or the table ends. */
  public Sample run(int size, Host host) {
    TableState state = TableLookup.describe(scan.table(), "its name");
    RecordTransform records = RecordTransform.forOutput(transform, state.definition().key(), scope);
    SlipSearch search = records.search(SlipSearch.Findings.NONE);
    Shape shape = new Shape();
    scan.samplePassing(
        state,
        size,
        host,
        item -> {
          InputRecord passed =
              records.apply(new InputRecord.Parsed(Change.of(null, item), ""), search);
          if (passed != null) {
            shape.add(passed.item());
          }
          return passed != null;
        });
    TableDefinition definition = records.transformer().transform().applyTo(state.definition());
    return new Sample(
        definition,
        Schema.of(definition.key(), shape, null),
        shape.items(),
        Lists.join(scan.warnings(state), search.slips().judge(NameRule.WARNS)));
  }
}
