package dev.dynaferry.config;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.dynaferry.base.Amount;
import dev.dynaferry.base.Failure;
import dev.dynaferry.item.Type;
import dev.dynaferry.table.Connection;
import dev.dynaferry.table.ScanOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

public class ConfigTest {
  public static final String FULL =
      """
      notify: ops@example.com
      datasets:
        - name: orders
          schema_type: DYNAMODB
          table: Orders
          aws_role_arn: arn:aws:iam::123456789012:role/orders-reader
          external_id: 00501
          aws_region: us-east-2
          schedule_interval: 0 9 * * 1-5
          timezone: europe/berlin
          unique_keys: [email, shop]
          max_read_units: 12.5%
          send_to: orders-replica
          scan_kwargs:
            FilterExpression: "#t > :least"
            ExpressionAttributeNames: {"#t": total}
            ExpressionAttributeValues: {":least": 18446744073709551615.10}
      targets:
        - name: orders-replica
          table: OrdersReplica
          operation: fme_db_operation
          table_handling: Create if Needed
          partition_key: customer:S
          sort_key: placed:N
          indexes:
            - {name: by-status, type: GLOBAL, partition_key: status:S, sort_key: placed:N}
            - {name: by-total, type: local, sort_key: total:N, projection: [note]}
          columns: {zip: S, tags: SS}
          rename: {Preis: price}
          decimal_separator: ","
          max_write_units: unlimited
      """;

  @Test
  void readsDatasetsAndTargets() {
    Config config = Config.parse(FULL, "c.yaml");
    DatasetConfig dataset = config.dataset("orders");
    TargetConfig target = config.target("orders-replica");

    assertThat(config.stack().notifyAddress()).isEqualTo("ops@example.com");
    assertThat(dataset.connection())
        .isEqualTo(
            new Connection(
                "us-east-2", "arn:aws:iam::123456789012:role/orders-reader", "00501", null, null));
    assertThat(dataset.timezone()).isEqualTo("Europe/Berlin");
    assertThat(dataset.uniqueKeys()).containsExactly("email", "shop");
    assertThat(dataset.maxReadUnits().of(200)).isEqualTo(25);
    assertThat(dataset.scan().values())
        .hasToString("{\":least\":{\"N\":\"18446744073709551615.1\"}}");
    assertThat(target.operationPerRecord()).isTrue();
    assertThat(target.key()).hasToString("customer:S, placed:N");
    assertThat(target.read())
        .isEqualTo(
            new ReadSettings(
                Map.of("zip", Type.S, "tags", Type.SS),
                new TransformSettings(
                    Map.of("Preis", "price"), null, List.of(), List.of(), List.of(), List.of()),
                null,
                ','));
  }

  @Test
  void givesABareDatasetItsTablesNameAndTheDefaults() {
    assertThat(Config.parse("table: Orders", "c.yaml").datasets())
        .containsExactly(
            new DatasetConfig(
                "Orders",
                "Orders",
                List.of(),
                Connection.OWN,
                new Workers(4, 1769, null),
                null,
                100,
                ScanOptions.EVERYTHING,
                1000,
                List.of(),
                null,
                "@once",
                "UTC",
                Format.PARQUET,
                null,
                Map.of(),
                false,
                false,
                null,
                false,
                "15m",
                Amount.AUTO,
                List.of(),
                null,
                0,
                TransformSettings.NONE,
                List.of()));
  }

  @ParameterizedTest
  @ValueSource(strings = {"inbox", "_private", "..."})
  void neverDefaultsToAReservedName(String table) {
    assertThat(DatasetConfig.of(Map.of("table", table)).name()).isEqualTo("table-" + table);
  }

  @Test
  void readsJsonWithTabsAndEscapes() {
    DatasetConfig dataset =
        Config.parse(
                "{\n\t\"table\": \"Orders\",\n\t\"latest_by\": \"a\\/b\", \"scan_kwargs\": null}",
                "c.json")
            .datasets()
            .get(0);
    assertThat(dataset.latestBy()).isEqualTo("a/b");
  }

  @Test
  void readsFilesWithAByteOrderMark(@TempDir Path folder) throws IOException {
    String text = "table: Orders\r\nlatest_by: größe\r\n";
    for (byte[] bytes : List.of(("\uFEFF" + text).getBytes(UTF_8), text.getBytes(UTF_16))) {
      Path file = Files.write(folder.resolve("c.yaml"), bytes);
      assertThat(Config.read(file).datasets().get(0).latestBy()).isEqualTo("größe");
    }
    assertThatThrownBy(() -> Config.read(folder.resolve("absent.yaml")))
        .hasMessageContaining("no such file");
  }

  @ParameterizedTest
  @ValueSource(strings = {"@daily", "*/5 * * * *", "* * * * 1-5", "0 0 * * *"})
  void takesSchedulesWithoutQuotes(String schedule) {
    for (String text :
        List.of(
            "table: Orders\nschedule_interval: %s # note\n",
            "{schedule_interval: %s, table: Orders}")) {
      assertThat(
              Config.parse(text.formatted(schedule), "c.yaml").datasets().get(0).scheduleInterval())
          .isEqualTo(schedule);
    }
  }

  @Test
  void sharesSettingsThroughAnchors() {
    Config config =
        Config.parse(
            "datasets:\n- &a {name: a, table: Aaa, format: csv}\n- {<<: *a, name: b}\ntargets:\n",
            "c.yaml");
    assertThat(config.dataset("b").format()).isEqualTo(Format.CSV);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          no                        | {"S":"no"}
          00501                     | {"S":"00501"}
          2026-01-01                | {"S":"2026-01-01"}
          "7"                       | {"S":"7"}
          ""                        | {"S":""}
          9007199254740993          | {"N":"9007199254740993"}
          0.1                       | {"N":"0.1"}
          true                      | {"BOOL":true}
          null                      | {"NULL":true}
          {S: 1.50}                 | {"S":"1.50"}
          {N: "5E+3"}               | {"N":"5000"}
          {NULL: true}              | {"NULL":true}
          {B: gP8A}                 | {"B":"gP8A"}
          {NS: [2, 1]}              | {"NS":["1","2"]}
          {M: {a: {L: [{N: 1}]}}}   | {"M":{"a":{"L":[{"N":"1"}]}}}
          {a: [1]}                  | {"M":{"a":{"L":[{"N":"1"}]}}}
          """)
  void keepsExpressionValuesAsTyped(String yaml, String typed) {
    String text =
        "table: Orders\nscan_kwargs:\n  FilterExpression: a = :v\n  ExpressionAttributeValues:\n    :v: "
            + yaml;
    assertThat(Config.parse(text, "c.yaml").datasets().get(0).scan().values())
        .hasToString("{\":v\":" + typed + "}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          uniq_keys: [a]                               | unknown key "uniq_keys"; did you mean unique_keys?
          region: us-east-1                            | did you mean aws_region?
          table: Other                                 | line 2: "table" appears twice
          latest_by:                                   | latest_by has no value
          latest_by: @at                               | line 2: it is not valid YAML
          batch_size: 0                                | batch_size must be a whole number, at least 1
          format: xlsx                                 | format must be one of parquet, dynamodb-json, jsonl, csv
          max_read_units: 0                            | for no limit, write unlimited
          max_deletes: 150%                            | a share of up to 100%
          timezone: Berlin                             | IANA
          name: Inbox                                  | Dynaferry's own folders
          name: _state                                 | Dynaferry's own folders
          name: ../up                                  | starting with a letter or digit
          external_id: abc                             | external_id needs aws_role_arn
          tables: [a*]                                 | tables cannot stand beside table
          schedule_interval: 0 0 * * ? *               | five crontab fields
          send_to: nowhere                             | which is not a target
          scan_kwargs: {Segment: 1}                    | Segment is set by each worker
          scan_kwargs: {ExclusiveStartKey: {}}         | would leave items out
          scan_kwargs: {Select: COUNT}                 | returns no items
          scan_kwargs: {ScanFilter: {}}                | write the same test as a FilterExpression
          scan_kwargs: {AttributesToGet: [a]}          | ProjectionExpression
          scan_kwargs: {limit: 1}                      | did you mean Limit?
          scan_kwargs: {FilterExpression: "#a = b"}    | ExpressionAttributeNames lacks #a
          scan_kwargs: {ExpressionAttributeValues: {":v": 1}}     | that an expression uses
          scan_kwargs: {ExpressionAttributeValues: {":v": 1e999}} | outside DynamoDB's range
          """)
  void explainsABadDataset(String line, String message) {
    assertThat(problemsOf("table: Orders\n" + line)).contains(message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          table: Aaa              | table: Aaa, name: t                                  | the very table that the dataset reads
          table: Aaa              | table: Bbb, name: t, operation: PUT                  | set its operation to fme_db_operation
          table: Aaa, format: csv | table: Bbb, name: t, table_handling: drop-and-create | set format to parquet or dynamodb-json
          tables: [A*], name: all | table: Bbb, name: t                                  | send_to cannot be used with tables
          table: Aaa, name: T-    | table: Bbb, name: t                                  | name collides with dataset T-
          table: Aaa              | table: Bbb, name: tt                                 | did you mean tt?
          table: Aaa              | table: Bbb, name: t, sort_key: a:S                   | sort_key needs partition_key
          table: Aaa              | table: Bbb, name: t, partition_key: id               | as in id:S
          table: Aaa              | table: Bbb, name: t, read_capacity: 5                | needs write_capacity
          table: Aaa              | table: Bbb, name: t, batch_size: 26                  | from 1 to 25
          table: Aaa              | table: Bbb, name: t, indexes: [{name: idx}]          | partition_key is required
          table: Aaa              | table: Bbb, name: t, operation: update, table_handling: truncate existing | starts from no items
          """)
  void explainsABadPair(String dataset, String target, String message) {
    assertThat(
            problemsOf("datasets: [{send_to: t, %s}]\ntargets: [{%s}]".formatted(dataset, target)))
        .contains(message);
  }

  @ParameterizedTest
  @ValueSource(strings = {"TRUNCATE_EXISTING", "DROP_AND_CREATE"})
  void refusesTwoDatasetsThatWouldReplaceEachOthersItems(String handling) {
    String datasets = "datasets: [{table: Aaa, send_to: t}, {table: Bbb, send_to: t}]\n";

    assertThat(
            problemsOf(
                datasets + "targets: [{name: t, table: Ccc, table_handling: " + handling + "}]"))
        .contains("Aaa and Bbb", "each other's items");
    assertThat(Config.parse(datasets + "targets: [{name: t, table: Ccc}]", "c.yaml").datasets())
        .hasSize(2);
  }

  @Test
  void letsADatasetSendToItsNamesakeInAnotherRegion() {
    String text =
        "datasets: [{table: Aaa, send_to: t}]\ntargets: [{name: t, table: Aaa, aws_region: eu-west-1}]";
    assertThat(Config.parse(text, "c.yaml").dataset("Aaa").sendTo()).isEqualTo("t");
  }

  @Test
  void reportsAllProblemsTogether() {
    assertThat(
            problemsOf(
                "notfy: x\ndatasets: [{table: Aaa, changes: maybe, send_to: t}]\ntargets: [{name: b}]"))
        .isEqualTo(
            """
            Cannot use c.yaml: 4 problems
              - unknown key "notfy"; did you mean notify?
              - dataset Aaa: changes must be true or false, but is "maybe"
              - target b: table is required
              - dataset Aaa: send_to names "t", which is not a target; did you mean b?""");
  }

  @Test
  void asksMoreOfADeploymentThanOfTheCommandLine() {
    String text =
        "targets: [{table: Aaa, concurrency: 1}, {table: Bbb, table_handling: TRUNCATE_EXISTING}]";
    assertThat(Config.parse(text, "c.yaml").targets()).hasSize(2);
    assertThatThrownBy(() -> Config.parse(text, "c.yaml", true))
        .hasMessageContainingAll(
            "2 problems", "Aaa: concurrency must be at least 2", "Aaa: operation is required");
  }

  @Test
  void suggestsTheNearestName() {
    assertThatThrownBy(() -> Config.parse(FULL, "c.yaml").dataset("order"))
        .hasMessage("Cannot find the dataset \"order\" in c.yaml: did you mean orders?");
  }

  @Test
  void refusesAnAliasBombAndEndlessNesting() {
    StringBuilder bomb = new StringBuilder("a0: &a0 [x, x]\n");
    for (int i = 1; i < 40; i++) {
      bomb.append("a%d: &a%d [*a%d, *a%d]\n".formatted(i, i, i - 1, i - 1));
    }
    assertThat(problemsOf(bomb.toString())).contains("more than 100000 values");
    assertThat(problemsOf("a: &a [*a]")).contains("too deeply");
    assertThat(problemsOf("[".repeat(100_000))).contains("not valid YAML");
    assertThat(problemsOf(" ".repeat(2_000_000))).contains("1 MB");
  }

  @Test
  void failsOnlyWithBadInputHoweverTheTextIsDamaged() {
    List<String> splinters =
        List.of(
            ":",
            ": ",
            "- ",
            "[",
            "]",
            "{",
            "}",
            ",",
            "\"",
            "'",
            "\n",
            "\t",
            "#",
            "*",
            "&a ",
            "*a",
            "!!int ",
            "<<: ",
            "? ",
            "~",
            "null",
            "[]",
            "{}",
            "-1",
            "99999999999999999999",
            "\\u",
            "\"\\U9",
            "\0",
            "\uD800",
            "é",
            "%",
            "|",
            "/0",
            "---\n");
    Random random = new Random(1);
    int accepted = 0;
    for (int i = 0; i < 4000; i++) {
      StringBuilder text = new StringBuilder(FULL);
      for (int edits = 1 + random.nextInt(2); edits > 0; edits--) {
        boolean wholeValue = random.nextBoolean();
        int at = random.nextInt(text.length());
        int start = wholeValue ? text.indexOf(": ", at) + 2 : at;
        int end = wholeValue ? text.indexOf("\n", start) : start + random.nextInt(4);
        text.replace(start, Math.max(start, end), splinters.get(random.nextInt(splinters.size())));
      }
      try {
        Config.parse(text.toString(), "c.yaml", true);
        accepted++;
      } catch (Failure e) {
        assertThat(e.kind()).as(text.toString()).isEqualTo(Failure.Kind.BAD_INPUT);
      }
    }
    assertThat(accepted).isBetween(1, 3000);
  }

  private static String problemsOf(String text) {
    Failure failure = catchThrowableOfType(Failure.class, () -> Config.parse(text, "c.yaml"));
    assertThat(failure.kind()).isEqualTo(Failure.Kind.BAD_INPUT);
    return failure.getMessage();
  }

  @ParameterizedTest
  @ValueSource(strings = {"15", "1m", "1d", "soon"})
  void refusesAMaxLagThatWouldAlwaysOrNeverAlarmInTime(String lag) {
    assertThatThrownBy(() -> DatasetConfig.of(Map.of("table", "Orders", "max_lag", lag)))
        .hasMessageContainingAll("max_lag", "from 2m to 12h");
  }
}
