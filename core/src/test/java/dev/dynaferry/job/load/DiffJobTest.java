package dev.dynaferry.job.load;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.fake.MaskKeys;
import dev.dynaferry.job.JobsOnFakes;
import dev.dynaferry.report.Action;
import dev.dynaferry.report.Report;
import dev.dynaferry.source.file.Inputs;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Compares two inputs, with no table. */
class DiffJobTest extends JobsOnFakes {
  private static final String KEY = "partition_key: 'id:S'";

  private RunReport diff(String settings, String first, String second) {
    return run(
        Action.DIFF,
        new DiffJob(
                spec(settings, first).with(LoadIntent.Diff.PLAIN),
                Inputs.discover(List.of(second), stores),
                tables,
                stores,
                MaskKeys.FIXED)
            .stages());
  }

  private static List<Long> onlyFirstOnlySecondAndDifferent(RunReport report) {
    return Stream.of(Report.ONLY_IN_SOURCE, Report.ONLY_IN_TABLE, Report.DIFFERENT)
        .map(field -> succeeded(report).get(field).orElseThrow())
        .toList();
  }

  @Test
  void eachSideIsFoldedBeforeTheyAreCompared() {
    RunReport report =
        diff(
            KEY,
            file(
                "a.jsonl",
                "{'id':'same','v':1}",
                "{'id':'changed','v':1}",
                "{'id':'a1'}",
                "{'id':'a2'}"),
            file(
                "b.jsonl",
                "{'id':'same','v':0}",
                "{'id':'changed','v':2}",
                "{'id':'b'}",
                "{'id':'same','v':1}"));

    assertThat(onlyFirstOnlySecondAndDifferent(report)).containsExactly(2L, 1L, 1L);
    assertThat(report.exitCode()).isEqualTo(3);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aCsvFileTakesItsTypesFromTheOtherSide(boolean csvFirst) {
    String csv = file("a.csv", "id,zip,size", "k,12345,3");
    String json = file("b.jsonl", "{'id':'k','zip':'12345','size':3}");

    assertThat(
            onlyFirstOnlySecondAndDifferent(csvFirst ? diff(KEY, csv, json) : diff(KEY, json, csv)))
        .containsExactly(0L, 0L, 0L);
  }

  @Test
  void theTransformChangesTheFirstSideAlone() {
    RunReport report =
        diff(
            KEY + ", set: ['v = v + 1']",
            file("a.jsonl", "{'id':'k','v':1}"),
            file("b.jsonl", "{'id':'k','v':2}"));

    assertThat(onlyFirstOnlySecondAndDifferent(report)).containsExactly(0L, 0L, 0L);
  }

  @Test
  void theKeyComesFromASnapshotOnEitherSideOrMustBeNamed() {
    create(KEY, items("{'id':'a'}", "{'id':'b'}"));
    succeeded(export(""));
    String snapshot = store.locate("data");
    String json = file("a.jsonl", "{'id':'a'}");

    assertThat(onlyFirstOnlySecondAndDifferent(diff("", snapshot, json)))
        .containsExactly(1L, 0L, 0L);
    assertThat(onlyFirstOnlySecondAndDifferent(diff("", json, snapshot)))
        .containsExactly(0L, 1L, 0L);
    assertThat(diff("", json, json).error()).contains("--partition-key");
  }
}
