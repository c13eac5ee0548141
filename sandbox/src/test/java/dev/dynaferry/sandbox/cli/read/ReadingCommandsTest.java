package dev.dynaferry.sandbox.cli.read;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.base.Lists;
import dev.dynaferry.item.Item;
import dev.dynaferry.sandbox.cli.AtTheCommandLine;
import dev.dynaferry.sandbox.gateway.CallLog;
import dev.dynaferry.sandbox.gateway.Fault;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReadingCommandsTest extends AtTheCommandLine {
  @Test
  void tablesAndSchemaShowWhatIsThere() {
    fill(table, items(0, 5, 1));
    assertThat(run("tables").exits(0).out().lines()).contains(table);
    assertThat(run("schema " + table).exits(0).out()).containsPattern("edition +N +5 +int64");
  }

  @Test
  void headCountAndExportQueryAnIndex() {
    run("load "
            + file(items(0, 9, 1))
            + " --partition-key id:S --gsi by-edition=edition:N,id:S --table "
            + table)
        .exits(0);
    String lookUp =
        table + " --json --index by-edition --where `edition = 1 AND id BETWEEN 'k3' AND 'k5'`";

    for (String command : List.of("head ", "count ", "export --to out ")) {
      assertThat(run(command + lookUp).exits(0).count("read")).as(command).isEqualTo(3);
    }
    assertThat(run("count " + table + " --index by-editon").exits(2).err())
        .contains("did you mean by-edition?");
  }

  @Test
  void everyDestinationHoldsWhatTheTableDoes() throws IOException {
    fill(table, items(0, 30, 1));
    assertThat(Path.of(run("export " + table + " --to snapshots --json").exits(0).text("manifest")))
        .startsWithRaw(folder.resolve("snapshots"))
        .exists();
    run("diff snapshots/" + table + " --table " + table).exits(0);
    for (String name : List.of("x.csv", "x.jsonl", "x.parquet", "x.json.gz")) {
      run("export " + table + " --to " + name).exits(0);
      assertThat(run("diff " + name + " --json --table " + table).exits(0).count("unchanged"))
          .isEqualTo(30);
    }
    Result piped = run("export " + table + " --to - --format dynamodb-json --json").exits(0);
    assertThat(piped.out().lines())
        .containsExactlyInAnyOrderElementsOf(lines(items(0, 30, 1)).lines().toList());
    assertThat(piped.err()).contains("\"written\":30");
    assertThat(workFiles("_spools")).isEmpty();
  }

  @Test
  void oneFailingTableDoesNotStopTheRestAndAReservedNameIsSafe() {
    fill("_state", items(0, 4, 1));
    Result result = run("export Missing _stat? --to out --json").exits(1);
    assertThat(result.count("written")).isEqualTo(4);
    assertThat(result.json().get("runs").findValuesAsText("status"))
        .containsExactly("failed", "succeeded");
    assertThat(folder.resolve("out/table-_state/latest.json")).exists();
  }

  @Test
  void aDryRunPricesTheScanAndWritesNothing() {
    fill(table, items(0, 7, 1));
    Result result = run("export " + table + " --to out --dry-run --json").exits(0);
    assertThat(result.count("read")).isEqualTo(7);
    assertThat(result.json().get("estimated_cost_usd").asDouble()).isPositive();
    assertThat(folder.resolve("out")).doesNotExist();
  }

  @Test
  void aDatasetSendsChangesOnlyToTheTableThatGotTheEarlierOnes() {
    String replica = configure("operation: fme_db_operation");
    fill(table, items(0, 40, 1));
    run("run d").exits(0);
    List<Item> changed = Lists.join(items(1, 39, 1), items(39, 40, 2));
    fill(table, changed);
    JsonNode target = run("run d --json").exits(0).json().get("target");
    assertThat(List.of(target.get("written").asInt(), target.get("deleted").asInt()))
        .containsExactly(1, 1);
    assertHolds(replica, changed);

    environment.put(
        "AWS_ENDPOINT_URL", sandbox.endpoint().toString().replace("127.0.0.1", "localhost"));
    assertThat(run("run d --json").exits(0).count("sent")).isEqualTo(39);
    assertThat(run("run d --json").exits(0).count("sent")).isZero();
    assertThat(run("run d --full --json").exits(0).count("sent")).isEqualTo(39);
  }

  @Test
  void aReplicaGetsEverythingAfterARunFailedAtAnotherPlace() {
    String replica = configure("operation: fme_db_operation");
    fill(table, items(0, 40, 1));
    run("run d").exits(0);

    environment.put(
        "AWS_ENDPOINT_URL", sandbox.endpoint().toString().replace("127.0.0.1", "localhost"));
    runUnder(Fault.accessDenied(), call -> call.is(replica, "BatchWriteItem"), "run d").exits(1);
    environment.putAll(sandbox.environment());

    assertThat(run("run d --json").exits(0).count("sent")).isEqualTo(40);
  }

  @Test
  void aReplicaThatIsRecreatedAfterAFailedFirstRunGetsEverything() {
    String replica = configure("operation: fme_db_operation");
    fill(table, items(0, 400, 1));
    try (CallLog calls = sandbox.gateway().record()) {
      runUnder(
              Fault.accessDenied(),
              call -> call.is(replica, "BatchWriteItem") && calls.itemsWritten(replica) > 200,
              "run d")
          .exits(1);
    }
    run("load "
            + file(items(0, 1, 1))
            + " --table-handling DROP_AND_CREATE --yes --table "
            + replica)
        .exits(0);

    run("run d").exits(0);

    assertHolds(replica, items(0, 400, 1));
  }

  @Test
  void aTargetsRejectsMakeExitThree() {
    configure("operation: fme_db_operation, partition_key: 'other:S'");
    fill(table, items(0, 3, 1));
    Result result = run("run d --json").exits(3);
    assertThat(Path.of(result.text("rejects"))).isNotEmptyDirectory();
    assertThat(run("status --json " + result.text("run")).exits(0).count("rejected")).isEqualTo(3);
  }

  @Test
  void aTruncatingTargetIsAskedAboutLoadedAndRestorable() {
    String replica = configure("table_handling: TRUNCATE_EXISTING");
    fill(table, items(0, 5, 2));
    fill(replica, items(3, 20, 1));
    run("run d").exits(2);
    String id = run("run d --yes --json").exits(0).text("run");
    assertHolds(replica, items(0, 5, 2));
    run("restore --yes " + id).exits(0);
    assertHolds(replica, items(3, 20, 1));
  }

  private String configure(String targetKeys) {
    String replica = newName();
    write(
        "dynaferry.yaml",
        "datasets: [{name: d, table: %s, send_to: t}]\ntargets: [{name: t, table: %s, %s}]"
            .formatted(table, replica, targetKeys));
    return replica;
  }
}
