package dev.dynaferry.config.deploy;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.config.Config;
import dev.dynaferry.config.TargetConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Keeps docs/permissions.md in step with {@link Access}: neither may have an action more. */
class PermissionsPageTest {
  private static final Path PAGE = Path.of("../docs/permissions.md");
  private static final Pattern CODE = Pattern.compile("`([^`]+)`");
  private static final Pattern PREFIXED_ACTION =
      Pattern.compile("`(dynamodb|kms|s3|sqs|sts|lambda|cloudformation|cloudwatch):[A-Z][a-z]");

  /** The actions in each row of the tables that have a column of them, by the row's job. */
  private final Map<String, List<String>> rows = new LinkedHashMap<>();

  @BeforeEach
  void readPage() throws IOException {
    for (String block : Files.readString(PAGE).split("\n\n", -1)) {
      if (block.startsWith("| Job | Actions |")) {
        for (String line : block.lines().skip(2).toList()) {
          String[] cells = line.split("\\|", -1);
          rows.put(
              cells[1].strip(),
              CODE.matcher(cells[2])
                  .results()
                  .map(code -> code.group(1))
                  .map(action -> action.contains(":") ? action : "dynamodb:" + action)
                  .toList());
        }
      }
    }
  }

  private void assertRowsGive(String jobs, Collection<String> granted) {
    Set<String> listed = new TreeSet<>();
    for (String job : jobs.split(" \\+ ", -1)) {
      listed.addAll(requireNonNull(rows.get(job), "The page has no row for " + job));
    }
    assertThat(listed).as(jobs).isEqualTo(new TreeSet<>(granted));
  }

  private static TargetConfig target(String settings) {
    return Config.parse("targets: [{table: Orders, partition_key: id:S, " + settings + "}]", "test")
        .targets()
        .get(0);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          changes: true                  | Any read + A snapshot
          where: n > 1                   | Any read + A snapshot + With `where`
          follow: true, send_to: replica | Any read + A snapshot + Following
          """)
  void aDatasetsRowsAreWhatItsScannerIsGranted(String settings, String jobs) {
    Config config =
        Config.parse(
            """
            datasets: [{name: orders, table: Orders, schedule_interval: "@daily", %s}]
            targets: [{name: replica, table: Replica, operation: fme_db_operation}]
            """
                .formatted(settings),
            "test");

    assertRowsGive(jobs, Access.scannerActions(config.datasets().get(0)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          USE_EXISTING      | Any write + A plan
          CREATE_IF_NEEDED  | Any write + A plan + Creating the table
          TRUNCATE_EXISTING | Any write + A plan + A backup
          DROP_AND_CREATE   | Any write + A plan + Creating the table + A backup + A drop
          """)
  void aTargetsRowsAreWhatItsLoaderIsGranted(String handling, String jobs) {
    assertRowsGive(jobs, Access.loaderActions(target("table_handling: " + handling)));
  }

  @Test
  void aGlobalIndexAddsItsRow() {
    assertRowsGive(
        "Any write + A plan + Adding an index",
        Access.loaderActions(
            target(
                "table_handling: USE_EXISTING, indexes: [{name: byMail, type: GLOBAL, partition_key: mail:S}]")));
  }

  @Test
  void onlyATargetThatAsksToRewindIsGrantedItsRows() {
    assertRowsGive(
        "Any write + A plan + Changes from the stream + An export by DynamoDB",
        Access.loaderActions(target("table_handling: USE_EXISTING, rewind: true")));
    assertRowsGive("Its files", Access.EXPORT_FILE_ACTIONS);
  }

  @Test
  void aWriterIsGrantedNoPlan() {
    assertRowsGive("Any write", Access.writerActions(target("table_handling: USE_EXISTING")));
    assertRowsGive(
        "Any write + Creating the table",
        Access.writerActions(target("table_handling: CREATE_IF_NEEDED")));
  }

  @Test
  void theOtherGrantsHaveTheirRows() throws IOException {
    assertRowsGive("Following", Access.STREAM_ACTIONS);
    assertRowsGive("The budget `auto`", List.of(Access.READ_METRICS));
    assertRowsGive("`hold_on_alarm`", List.of(Access.READ_ALARMS));
    assertRowsGive("The history", Access.HISTORY_ACTIONS);
    assertRowsGive("Listing tables", List.of(Access.LIST_TABLES));
    assertRowsGive("Checking a replica", Access.REPLICA_ACTIONS);
    assertRowsGive("Any use of the key", Access.keyActions(false));
    assertRowsGive("Any use of the key + A drop, with the key", Access.keyActions(true));
    assertThat(Files.readString(PAGE)).contains("`" + Access.KEY_SERVICE + "`");
  }

  @Test
  void noRowHasAnActionThatNothingIsGranted() {
    Set<String> granted = new TreeSet<>(Access.keyActions(true));
    granted.add(Access.LIST_TABLES);
    granted.addAll(Access.CLOUDWATCH_ACTIONS);
    granted.addAll(Access.followerActions());
    granted.addAll(Access.EXPORT_ACTIONS);
    granted.addAll(Access.EXPORT_FILE_ACTIONS);
    granted.addAll(
        Access.loaderActions(
            target(
                "table_handling: DROP_AND_CREATE, indexes: [{name: byMail, type: GLOBAL, partition_key: mail:S}]")));

    assertRowsGive(String.join(" + ", rows.keySet()), granted);
  }

  /** The sandbox's page names an action to say how its S3 behaves. */
  @Test
  void noOtherPageListsActions() throws IOException {
    try (Stream<Path> files = Files.list(PAGE.getParent())) {
      for (Path page : files.filter(file -> !file.equals(PAGE)).toList()) {
        if (!page.endsWith("sandbox.md")) {
          assertThat(Files.readAllLines(page))
              .as("%s", page)
              .noneMatch(line -> PREFIXED_ACTION.matcher(line).find());
        }
      }
    }
  }
}
