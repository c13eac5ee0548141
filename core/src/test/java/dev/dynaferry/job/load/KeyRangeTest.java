package dev.dynaferry.job.load;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.job.JobsOnFakes;
import dev.dynaferry.job.SourceTable;
import dev.dynaferry.job.load.input.OwnItems;
import dev.dynaferry.job.load.input.TableInput;
import dev.dynaferry.report.Report;
import dev.dynaferry.table.Connection;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Commands that write or compare, with a {@code where} on the sort key. */
class KeyRangeTest extends JobsOnFakes {
  private static final String KEY = "partition_key: 'id:S', sort_key: 'n:N'";

  @BeforeEach
  void createTable() {
    create(KEY, items(50, i -> "{'id':'a','n':" + i + (i == 40 ? ",'refund':1}" : "}")));
  }

  @Test
  void anUpdateByTheWholeKeyReadsOneItem() {
    RunReport report =
        succeeded(
            run(
                LoadSpec.of(
                    target("where: \"id = 'a' AND n = 7\", set: [v = 1]"), OwnItems.TO_UPDATE)));

    assertThat(List.of(report.counts().changed(), report.counts().filtered()))
        .containsExactly(1L, 0L);
    assertThat(calls.served(call -> call.is(name, "query"))).hasSize(1);
  }

  @Test
  void aMoveIsStillGuardedOnTheAttributesOfItsPartition() {
    calls.before(
        call -> call.is(name, "move"),
        () -> calls.unwatched(name).writeBatch(items("{'id':'a','n':7,'refund':2}"), List.of()));

    succeeded(
        run(
            LoadSpec.of(
                target("where: \"id = 'a' AND n = 7\", set: [n = 107]"), OwnItems.TO_MOVE)));

    assertThat(stored()).contains(item("{'id':'a','n':107,'refund':2}"));
  }

  @Test
  void aDiffFindsTheItemsWhoseSortKeyItSets() {
    calls
        .unwatched("Source")
        .seed(target(KEY).definition(null), items("{'id':'a','n':1}", "{'id':'a','n':2}"));
    TableInput source = new TableInput(new SourceTable(Connection.OWN, "Source"), null);

    RunReport report =
        run(
            LoadSpec.of(
                    target("where: \"id = 'a' AND n BETWEEN 1 AND 2\", set: [n = n + 10]"), source)
                .with(LoadIntent.Diff.PLAIN));

    assertThat(report.get(Report.ONLY_IN_SOURCE)).contains(0L);
    assertThat(report.counts().unchanged()).isEqualTo(2);
  }

  @Test
  void theItemsAroundShowThatANameOrATypeIsNoSlip() {
    calls.unwatched(name).writeBatch(items("{'id':'a','n':8,'refund':'legacy'}"), List.of());

    RunReport missing = succeeded(update("n = 7 AND refund IS MISSING", "v = 1"));
    RunReport mended = succeeded(update("n = 8", "refund = 5"));

    assertThat(warnings(missing) + warnings(mended)).isEmpty();
    assertThat(stored())
        .contains(item("{'id':'a','n':7,'v':1}"), item("{'id':'a','n':8,'refund':5}"));
  }

  @Test
  void theItemsAroundShowWhatAMisspeltNameMeant() {
    RunReport report = update("n = 7", "v = coalesce(refnud, 0)");

    assertThat(report.exitCode()).isEqualTo(2);
    assertThat(report.error()).contains("did you mean refund?");
  }

  @Test
  void anExportMayRemoveWhatOnlyTheItemsAroundHave() {
    RunReport report = succeeded(export("where: \"id = 'a' AND n < 3\", remove: [refund]"));

    assertThat(report.counts().read()).isEqualTo(3);
    assertThat(warnings(report)).isEmpty();
  }

  private RunReport update(String test, String assignment) {
    String settings = "where: \"id = 'a' AND %s\", set: [\"%s\"]".formatted(test, assignment);
    return run(LoadSpec.of(target(settings), OwnItems.TO_UPDATE));
  }
}
