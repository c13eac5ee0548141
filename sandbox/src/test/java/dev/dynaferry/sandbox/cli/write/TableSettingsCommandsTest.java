package dev.dynaferry.sandbox.cli.write;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.base.SystemHost;
import dev.dynaferry.item.KeyAttribute;
import dev.dynaferry.item.KeySchema;
import dev.dynaferry.item.Type;
import dev.dynaferry.sandbox.cli.AtTheCommandLine;
import dev.dynaferry.sandbox.gateway.Call;
import dev.dynaferry.sandbox.gateway.CallLog;
import dev.dynaferry.sandbox.gateway.Fault;
import dev.dynaferry.table.Connection;
import dev.dynaferry.table.Index;
import dev.dynaferry.table.Table;
import dev.dynaferry.table.TableDefinition;
import dev.dynaferry.table.TableSettings;
import dev.dynaferry.table.TableState;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@code copy} and {@code diff} do about the settings of their two tables. */
class TableSettingsCommandsTest extends AtTheCommandLine {
  private static final KeySchema KEY = new KeySchema(new KeyAttribute("id", Type.S), null);
  private static final String ITEM = "{'id':'a','expires':4102444800,'note':'x'}";

  private final String copy = newName();
  private final String copying = "copy " + table + " " + copy;
  private final String comparing = "diff dynamodb:" + table + " --table " + copy;

  private static TableSettings expiring(String attribute) {
    return new TableSettings(attribute, null, Map.of(), null, null, null, null, null);
  }

  private void create(String name, TableSettings settings, Index... indexes) {
    Table created = aws.open(Connection.OWN, name);
    created.create(new TableDefinition(KEY, List.of(indexes), null), settings);
    while (created.describe().orElseThrow().status() != TableState.Status.ACTIVE) {
      SystemHost.INSTANCE.sleep(Duration.ofMillis(5));
    }
    created.finishSettings(settings);
    created.writeBatch(items(ITEM), List.of());
  }

  private String timeToLiveOfCopy() {
    return aws.open(Connection.OWN, copy).settings().timeToLiveAttribute();
  }

  private static List<String> differing(Result result) {
    return result
        .json()
        .path("differing_settings")
        .valueStream()
        .map(
            each ->
                "%s: %s | %s"
                    .formatted(
                        each.get("setting").asText(),
                        each.get("source").asText(),
                        each.get("table").asText()))
        .toList();
  }

  private static List<String> listed(Result result, String field) {
    return result.json().path(field).valueStream().map(JsonNode::asText).toList();
  }

  @Test
  void aNewTableGetsTimeToLiveUnderItsNewNameOnceItsItemsAreIn() {
    create(
        table,
        new TableSettings("expires", 7, Map.of("team", "shop"), null, null, null, 50L, null));
    String command = copying + " --rename expires=until";

    assertThat(run(command + " --dry-run").exits(0).out())
        .containsPattern("time to live +would be turned on, for until");
    Result copied;
    try (CallLog log = sandbox.gateway().record()) {
      copied = run(command + " --json").exits(0);
      assertThat(log.calls(call -> call.is(copy, "BatchWriteItem", "UpdateTimeToLive")))
          .extracting(Call::action)
          .containsExactly("BatchWriteItem", "UpdateTimeToLive");
    }

    assertThat(timeToLiveOfCopy()).isEqualTo("until");
    assertThat(copied.json().get("time_to_live"))
        .hasToString("{\"attribute\":\"until\",\"state\":\"turned on\"}");
    assertThat(differing(copied))
        .containsExactly(
            "point_in_time_recovery: 7 days | off",
            "tags: team=shop | none",
            "maximum_read_units: 50 | none");
    assertThat(run("status " + copied.text("run")).out())
        .containsPattern("time to live +turned on, for until")
        .contains("point in time recovery: 7 days in the source, off in " + copy);
  }

  @ParameterizedTest
  @CsvSource({
    "--remove expires,",
    "--only-columns note,",
    "--set `expires = expires + 1`, expires"
  })
  void timeToLiveFollowsItsAttribute(String flags, String expected) {
    create(table, expiring("expires"));

    Result copied = run(copying + " --json " + flags).exits(0);

    assertThat(timeToLiveOfCopy()).isEqualTo(expected);
    assertThat(copied.json().at("/time_to_live/state").asText())
        .isEqualTo(expected == null ? "left off" : "turned on");
  }

  @ParameterizedTest
  @CsvSource({
    "DROP_AND_CREATE, , expires",
    "DROP_AND_CREATE, own, own",
    "TRUNCATE_EXISTING, ,",
    "USE_EXISTING --operation PUT, ,"
  })
  void onlyANewTableWithNoTimeToLiveOfItsOwnGetsTheSources(
      String handling, String own, String expected) {
    create(table, expiring("expires"));
    create(copy, expiring(own));

    for (String flag : List.of("--dry-run", "--yes")) {
      Result copied = run(copying + " --json " + flag + " --table-handling " + handling).exits(0);

      boolean carried = "expires".equals(expected);
      assertThat(copied.json().has("time_to_live")).isEqualTo(carried);
      assertThat(differing(copied))
          .isEqualTo(
              carried
                  ? List.of()
                  : List.of("time_to_live: on expires | " + (own == null ? "off" : "on own")));
    }
    assertThat(timeToLiveOfCopy()).isEqualTo(expected);
  }

  @Test
  void undoingADropTakesItsTimeToLiveBack() {
    create(table, expiring("expires"));
    create(copy, TableSettings.NONE);
    String run =
        run(copying + " --table-handling DROP_AND_CREATE --yes --json").exits(0).text("run");

    run("undo --yes " + run).exits(0);

    assertThat(timeToLiveOfCopy()).isNull();
  }

  @Test
  void aRestoreWarnsOfTimeToLiveThatSomeoneHasTurnedOnSince() {
    create(copy, TableSettings.NONE);
    String run = run("truncate --yes --json " + copy).exits(0).text("run");
    aws.open(Connection.OWN, copy).finishSettings(expiring("expires"));

    assertThat(listed(run("restore --yes --json " + run).exits(0), "warnings"))
        .singleElement()
        .asString()
        .contains("restored items can expire", "{\"Enabled\":false,\"AttributeName\":\"expires\"}");
  }

  @Test
  void aCopyThatIsKilledAsItTurnsTimeToLiveOnResumes() throws Exception {
    create(table, expiring("expires"));
    killDuring(call -> call.is(copy, "UpdateTimeToLive"), copying);

    Result resumed = run("resume --json " + lastRun().get("run").asText()).exits(0);

    assertThat(timeToLiveOfCopy()).isEqualTo("expires");
    assertThat(resumed.json().at("/time_to_live/state").asText()).isEqualTo("turned on");
  }

  @Test
  void aCopyThatFailsBeforeItsItemsAreInTurnsTimeToLiveOnWhenResumed() {
    create(table, expiring("expires"));
    String run =
        runUnder(Fault.accessDenied(), call -> call.writesItemsOf(copy), copying + " --json")
            .exits(1)
            .text("run");
    assertThat(timeToLiveOfCopy()).isNull();

    run("resume " + run).exits(0);

    assertThat(timeToLiveOfCopy()).isEqualTo("expires");
  }

  @Test
  void timeToLiveNeedsNoOtherSettingToBeReadableAndEarlierWarningsStay() {
    create(table, expiring("expires"));

    Result copied =
        runUnder(
                Fault.accessDenied(),
                call ->
                    Set.of("DescribeContinuousBackups", "ListTagsOfResource", "GetResourcePolicy")
                        .contains(call.action()),
                copying + " --json --where `archived IS MISSING`")
            .exits(0);

    assertThat(timeToLiveOfCopy()).isEqualTo("expires");
    assertThat(listed(copied, "unchecked_settings"))
        .contains("tags")
        .doesNotContain("time_to_live");
    assertThat(listed(copied, "warnings"))
        .satisfiesExactly(
            first -> assertThat(first).contains("archived"),
            second -> assertThat(second).contains("tags", table, "dynamodb:ListTagsOfResource"));
  }

  @Test
  void aSourceThatCanOnlyBeScannedIsCopiedAndComparedWithWarnings() {
    create(table, expiring("expires"));
    Predicate<Call> others =
        call -> call.resource().equals(table) && !call.is(table, "DescribeTable", "Scan");

    assertThat(runUnder(Fault.accessDenied(), others, copying).exits(0).out())
        .contains(
            "Could not compare time to live",
            "dynamodb:DescribeTimeToLive",
            "aws dynamodb update-time-to-live --region us-east-1 --endpoint-url "
                + sandbox.endpoint());
    assertHolds(copy, items(ITEM));
    assertThat(runUnder(Fault.accessDenied(), others, comparing).exits(0).out())
        .startsWith(
            copy + " has the same items as the source. Not all settings could be compared.");
  }

  @ParameterizedTest
  @ValueSource(strings = {"AccessDeniedException", "UnknownOperationException"})
  void timeToLiveThatCannotBeSetIsAWarningWithItsCommand(String code) {
    create(table, expiring("it's $(x)"));

    Result copied =
        runUnder(
                new Fault.Refused(400, code),
                call -> call.is(copy, "UpdateTimeToLive"),
                copying + " --json")
            .exits(0);

    assertThat(copied.json().at("/time_to_live/state").asText()).isEqualTo("left off");
    assertThat(differing(copied)).containsExactly("time_to_live: on it's $(x) | off");
    assertThat(listed(copied, "warnings"))
        .singleElement()
        .asString()
        .contains(
            code.startsWith("Access") ? "dynamodb:UpdateTimeToLive" : code,
            "--table-name=" + copy + " ")
        .endsWith(" '{\"Enabled\":true,\"AttributeName\":\"it'\\''s $(x)\"}'");
  }

  @Test
  void aDiffListsTheSettingsAndIndexesThatDifferAndExitsByItemsAlone() {
    Index byNote =
        new Index(
            "ByNote",
            Index.Scope.GLOBAL,
            List.of(new KeyAttribute("note", Type.S)),
            List.of(),
            Index.Projection.KEYS_ONLY,
            List.of(),
            null);
    create(table, expiring("expires"), byNote);
    create(copy, TableSettings.NONE);

    assertThat(differing(run(comparing + " --json").exits(0)))
        .containsExactly(
            "time_to_live: on expires | off", "index ByNote: global (note:S) KEYS_ONLY | none");
    assertThat(run(comparing).exits(0).out())
        .startsWith(copy + " has the same items as the source, but differs in 2 settings.")
        .contains("time to live: on expires in the source, off in " + copy);
  }

  @Test
  void aCopyUnderOtherNamesEqualsItsSource() {
    Index byNote =
        new Index(
            "ByNote",
            Index.Scope.GLOBAL,
            List.of(new KeyAttribute("note", Type.S)),
            List.of(),
            Index.Projection.INCLUDE,
            List.of("expires"),
            null);
    create(table, expiring("expires"), byNote);
    String renames = " --rename expires=until --rename note=text --rename id=pk";
    run(copying + renames).exits(0);

    assertThat(run(comparing + renames).exits(0).out())
        .startsWith(copy + " equals the source.")
        .doesNotContain("warning");
  }
}
