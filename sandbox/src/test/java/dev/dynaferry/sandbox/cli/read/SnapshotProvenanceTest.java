package dev.dynaferry.sandbox.cli.read;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.base.Json;
import dev.dynaferry.item.Item;
import dev.dynaferry.sandbox.cli.AtTheCommandLine;
import dev.dynaferry.sandbox.gateway.Fault;
import dev.dynaferry.table.Connection;
import dev.dynaferry.table.TableSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a manifest records of its source, and what commands make of that. */
class SnapshotProvenanceTest extends AtTheCommandLine {
  private static final List<Item> USERS =
      items(
          "{'id':'u1','tenant':'acme','email':'u1@real.test','expires':4102444800}",
          "{'id':'u2','tenant':'acme','email':'u2@real.test'}",
          "{'id':'u3','tenant':'other','email':'u3@real.test'}");
  private static final String PARTIAL =
      " --where `tenant = 'acme'` --set `email = fake_email(email), plan = 'secret'` --remove expires";
  private static final String ACCEPT = " --accept partial-snapshot";
  private static final String TRUNCATE = " --table-handling TRUNCATE_EXISTING --yes";

  private final String other = newName();
  private final String export = "export " + table + " --to out";
  private final String snapshot = "out/" + table;
  private final String load = "load " + snapshot + " --table ";

  @BeforeEach
  void fillTheTable() {
    fill(table, USERS);
  }

  private Path latestFile() {
    return folder.resolve(snapshot + "/latest.json");
  }

  private ObjectNode latest() throws IOException {
    return (ObjectNode) Json.read(Files.readAllBytes(latestFile()), JsonNode.class, "latest.json");
  }

  /** Leaves the manifest as releases wrote it that recorded nothing. */
  private void forgetProvenance() throws IOException {
    Files.write(latestFile(), Json.bytes(latest().without("provenance")));
  }

  private void expire() {
    aws.open(Connection.OWN, table).finishSettings(TableSettings.ofTimeToLive("expires"));
  }

  @Test
  void theManifestNamesPathsAndNoLiterals() throws IOException {
    run(export + PARTIAL).exits(0);

    JsonNode provenance = latest().path("provenance");
    assertThat(provenance.path("filtered").asBoolean()).isTrue();
    assertThat(provenance.path("set")).hasToString("[\"email\",\"plan\"]");
    assertThat(provenance.path("removed")).hasToString("[\"expires\"]");
    assertThat(latest().toString())
        .contains("\"format_version\":1")
        .doesNotContain("acme", "secret");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "--where `tenant = 'acme'`",
        "--set `email = fake_email(email)`",
        "--remove email",
        "--only-columns tenant",
        "--unique-keys tenant",
        "--scan-kwargs {\"FilterExpression\":\"attribute_exists(expires)\"}",
        "--scan-kwargs {\"ProjectionExpression\":\"id,tenant\"}"
      })
  void aPartialExportDoesNotFollowAWholeOne(String flags) throws IOException {
    String partial = export + " " + flags;
    run(export).exits(0);
    JsonNode whole = latest();

    assertThat(run(partial + " --dry-run").exits(0).out()).contains("the real run will stop");
    assertThat(run(partial).exits(2).err()).contains(ACCEPT);
    assertThat(latest()).isEqualTo(whole);

    run(partial + ACCEPT).exits(0);
    run(partial).exits(0);
  }

  @Test
  void aConfiguredDatasetMayBecomePartial() {
    write("dynaferry.yaml", "datasets: [{name: %1$s, table: %1$s}]".formatted(table));
    run("run " + table + " --to out").exits(0);
    run("run " + table + " --to out" + PARTIAL).exits(0);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "load SNAPSHOT --table-handling TRUNCATE_EXISTING --yes",
        "load SNAPSHOT --table-handling DROP_AND_CREATE --yes",
        "diff SNAPSHOT --plan plan.jsonl"
      })
  void aTableIsNotGivenAPartialSnapshotOfItself(String words) {
    run(export + PARTIAL).exits(0);
    String command = words.replace("SNAPSHOT", snapshot) + " --table " + table;

    assertThat(run(command).exits(2).err()).contains(ACCEPT, "email");
    assertHolds(table, USERS);
    assertThat(folder.resolve("plan.jsonl")).doesNotExist();

    run(command + ACCEPT).exits(words.startsWith("diff") ? 3 : 0);
  }

  @Test
  void aPartialSnapshotMayBePreviewedComparedAddedOrGivenToAnotherTable() {
    run(export + PARTIAL).exits(0);
    fill(other, USERS);

    assertThat(run(load + table + TRUNCATE + " --dry-run").exits(0).out())
        .contains("Without" + ACCEPT);
    run("diff " + snapshot + " --table " + table).exits(3);
    run(load + other + TRUNCATE).exits(0);
    run(load + table + " --operation PUT").exits(0);
  }

  @Test
  void aNamesakeInAnotherRegionIsAnotherTable() throws IOException {
    run(export + PARTIAL).exits(0);
    ObjectNode manifest = latest();
    ObjectNode provenance = manifest.withObjectProperty("provenance");
    String[] arn = provenance.path("table_arn").asText().split(":", -1);
    arn[3] = "ap-south-2";
    provenance.put("table_arn", String.join(":", arn));
    Files.write(latestFile(), Json.bytes(manifest));

    run(load + table + TRUNCATE).exits(0);
  }

  @Test
  void aManifestThatRecordsNothingIsNeitherWholeNorPartial() throws IOException {
    run(export).exits(0);
    forgetProvenance();
    run(export + PARTIAL).exits(0);
    forgetProvenance();
    run(load + table + TRUNCATE).exits(0);
  }

  @Test
  void aNewTableIsSaidToLackTheSourcesTimeToLive() {
    expire();
    run(export + " --rename expires=until").exits(0);

    assertThat(run(load + other + " --dry-run").exits(0).out()).contains("time to live on until");
    Result loaded = run(load + other + " --rename until=ends --json").exits(0);
    assertThat(loaded.json().path("time_to_live"))
        .hasToString("{\"attribute\":\"ends\",\"state\":\"left off\"}");
    assertThat(loaded.json().path("warnings").toString())
        .contains("aws dynamodb update-time-to-live", other, "ends");
    assertThat(aws.open(Connection.OWN, other).timeToLive()).isEmpty();
    assertThat(run(load + other + " --operation PUT").exits(0).out()).doesNotContain("to live");
  }

  @Test
  void nothingIsSaidOfATimeToLiveThatTheSourceLackedOrTheTableKeeps() {
    run(export).exits(0);
    assertThat(run(load + other).exits(0).out()).doesNotContain("to live");

    expire();
    run(export).exits(0);
    assertThat(run(load + table + " --table-handling DROP_AND_CREATE --yes").exits(0).out())
        .doesNotContain("to live");
  }

  @Test
  void aBackupTellsItsTimeToLive() {
    expire();
    String backup = run("truncate --yes --json " + table).exits(0).text("backup");
    assertThat(run("load " + backup + " --table " + other).exits(0).out())
        .contains("time to live on expires");
  }

  @Test
  void anExportThatMayNotReadTheTimeToLiveLeavesItUntold() {
    expire();
    runUnder(Fault.accessDenied(), call -> call.is(table, "DescribeTimeToLive"), export).exits(0);
    assertThat(run(load + other).exits(0).out())
        .contains("does not tell", "aws dynamodb update-time-to-live");
  }

  @Test
  void aDryRunWarnsOfAnIndexThatWouldStandForItsTable() {
    write("dynaferry.yaml", "datasets: [{name: data, table: %s, changes: true}]".formatted(other));
    run("load %s --partition-key id:S --gsi by-tenant=tenant:S --table %s"
            .formatted(file(USERS), other))
        .exits(0);
    run("run data --to out").exits(0);
    String preview = "run data --to out --index by-tenant --dry-run";

    assertThat(run(preview).exits(0).out())
        .contains("the changes would remove them", "the real run will stop");
    assertThat(run(preview + ACCEPT).exits(0).out()).doesNotContain("the real run will stop");
    assertThat(
            run("export " + other + " --name data --changes --to out --index by-tenant --dry-run")
                .exits(0)
                .out())
        .contains("the changes would remove them", "would take its place");
  }
}
