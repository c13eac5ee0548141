package dev.dynaferry.job;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.engine.run.RunReport;
import org.junit.jupiter.api.Test;

/** What a failed run's outcome keeps for the log. */
class LoggedErrorsTest extends JobsOnFakes {
  private static final String KEY = "partition_key: 'id:S'";

  private static void assertLogsWithoutSecret(RunReport failed, String... words) {
    assertThat(failed.error()).contains("secret");
    assertThat(failed.errorForLog().orElseThrow()).contains(words).doesNotContain("secret");
  }

  @Test
  void aMistakeInTheSetupIsLoggedInFull() {
    RunReport noTable = export("");
    assertThat(noTable.errorForLog()).contains("BAD_INPUT: " + noTable.error());
    assertThat(noTable.error()).contains("Cannot find table " + name);

    create(KEY, items("{'id':'a'}"));
    RunReport otherKey =
        load("operation: PUT, partition_key: 'sku:S'", file("a.jsonl", "{'sku':'a'}"));
    assertThat(otherKey.errorForLog()).contains("BAD_INPUT: " + otherKey.error());
  }

  @Test
  void invalidRecordsAreCountedAndNotQuoted() {
    assertLogsWithoutSecret(
        load("partition_key: 'id:N'", file("a.jsonl", "{'id':'secret'}")),
        name,
        "1 record is invalid");
  }

  @Test
  void itemsThatAnExportCannotTakeAreNotQuoted() {
    create(KEY, items("{'id':'secret-1','n':'x'}", "{'id':'secret-2','n':'x'}"));

    assertLogsWithoutSecret(export("set: [n = n * 2]"), "Cannot transform 2 items");
    assertLogsWithoutSecret(export("set: [\"id = 'secret'\"]"), "gives several items the key");
  }

  @Test
  void aHeaderMayBeARowOfDataAndIsNotQuoted() {
    assertLogsWithoutSecret(
        load(KEY, file("a.csv", "id,secret,secret", "1,2,3")), "two columns are named");
  }
}
