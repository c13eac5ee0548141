package dev.dynaferry.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.base.Json;
import dev.dynaferry.cli.console.Shell;
import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Help, and the mistakes that are found before any request is made. */
class UsageTest {
  /** No server listens at this endpoint. */
  private static final Map<String, String> ENVIRONMENT =
      Map.of(
          "AWS_ACCESS_KEY_ID",
          "test",
          "AWS_SECRET_ACCESS_KEY",
          "test",
          "AWS_REGION",
          "us-east-1",
          "AWS_ENDPOINT_URL",
          "http://127.0.0.1:9",
          "AWS_EC2_METADATA_DISABLED",
          "true");

  @TempDir Path folder;

  private record Result(int exitCode, String out, String err) {
    Result exits(int expected) {
      assertThat(exitCode).as("%s%s", out, err).isEqualTo(expected);
      assertThat(err).doesNotContain("\tat ", "fault in Dynaferry");
      return this;
    }

    JsonNode field(String name) {
      assertThat(out.lines()).hasSize(1);
      return Json.read(out.getBytes(UTF_8), JsonNode.class, "the report").required(name);
    }
  }

  private Result run(String command) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    Shell shell = Shell.unattended(ENVIRONMENT, folder, out, err);
    return new Result(
        Cli.run(List.of(command.split(" ")), shell), out.toString(UTF_8), err.toString(UTF_8));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "tables",
        "describe",
        "schema",
        "head",
        "count",
        "history",
        "export",
        "run",
        "load",
        "copy",
        "update",
        "delete",
        "move",
        "migrate",
        "diff",
        "apply",
        "undo",
        "rewind",
        "truncate",
        "restore",
        "send",
        "runs",
        "status",
        "pause",
        "cancel",
        "resume",
        "rejects",
        "redrive",
        "prune",
        "check",
        "trust-policy",
        "completion"
      })
  void eachCommandIsListedAndHasHelpWithAnExample(String command) {
    assertThat(run("--help").exits(0).out()).contains("\n  " + command + " ");
    String help = run(command + " --help").exits(0).out();
    assertThat(help)
        .contains("Usage: dynaferry " + command)
        .doesNotContain(".md)", ".md#")
        .containsPattern("Examples:\\R.*dynaferry " + command)
        .doesNotContain("%n", "%%", "null");
    assertThat(help.lines()).allMatch(line -> line.length() <= 100);
    assertThat(help.substring(help.indexOf("Examples:")).lines().skip(1))
        .as("Examples that can be pasted")
        .allMatch(line -> line.startsWith("  "));
    assertThat(options(command))
        .as("Options that tell only their default")
        .noneMatch(option -> option.matches("(-., )?\\S+ Default: .*"));
    assertThat(Commands.parser(command).getCommandSpec().options())
        .as("Descriptions with no word cut in two")
        .filteredOn(option -> !option.hidden())
        .map(option -> String.join(" ", option.description()))
        .allMatch(help.replaceAll("\\s+", " ")::contains);
  }

  /** Each option in a command's help, as one line. */
  private List<String> options(String command) {
    return run(command + " --help")
        .exits(0)
        .out()
        .replaceAll("\\R {16,}", " ")
        .lines()
        .map(line -> line.strip().replaceAll(" +", " "))
        .filter(line -> line.matches("-[-a-z].*"))
        .toList();
  }

  @Test
  void theOverviewGroupsTheCommandsByJob() {
    assertThat(run("--help").exits(0).out().replaceAll("(?m)\\R  (\\S+) .*", " $1"))
        .contains(
            "Look at a table: tables describe schema head count\n",
            "Export, for analysis or as a backup: export run\n",
            "Load files, or copy a table: load copy diff\n",
            "Change a table in place: update delete move migrate apply truncate\n",
            "Take changes back: undo history rewind restore\n",
            "Deploy a stack, and feed its queues: check trust-policy send redrive\n");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          update   | --where        | Changes only the items
          update   | --remove       | delete from each stored item
          update   | --only-columns | Deletes every other attribute
          update   | --scrub        | each stored item
          migrate  | --canary       | more than N items
          delete   | --where        | Deletes the items
          delete   | --no-undo      | Keeps no copy of the deleted items
          move     | --set          | new key
          truncate | --no-undo      | backup
          load     | --where        | Loads only the records
          copy     | --where        | Copies only the items
          send     | --where        | Sends only the records
          diff     | --remove       | comparison
          count    | --where        | Counts only the items
          export   | --set          | not in the table
          undo     | --force        | Takes conflicts back
          """)
  void aFlagSaysWhatItDoesInItsCommand(String command, String flag, String words) {
    assertThat(options(command))
        .filteredOn(option -> option.matches(flag + "[= ].*"))
        .singleElement()
        .asString()
        .contains(words);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
          update delete move truncate undo restore ; records?|leave out|a load
          describe schema head count export        ; records?|a load|a config|the config's
          load copy diff                           ; a load|messages|queue|partition_key
          schema                                   ; snapshot's|unique_keys
          """)
  void noFlagSpeaksOfAnotherCommandsJob(String commands, String foreignWords) {
    Pattern foreign = Pattern.compile("(?i)\\b(" + foreignWords + ")\\b");
    for (String command : commands.split(" ", -1)) {
      assertThat(options(command))
          .as(command)
          .isNotEmpty()
          .noneMatch(option -> foreign.matcher(option).find());
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "exprot | did you mean export?",
        "demo | source checkout",
        "load a.csv --tabel Abc | did you mean --table?",
        "load a.csv | which table",
        "load a.csv --table Abc | no such file",
        "load a.csv --table Abc --operation REPLACE | UPSERT",
        "export Abc | --to",
        "export Abc --to x.csv --format parquet | that name means csv",
        "export Abc --to x.xlsx | .parquet",
        "export Abc Def --to x.csv | several tables",
        "export Abc --to out --schedule-interval @daily | deployed",
        "copy Abc Def --source-region moon | --source-region",
        "describe Abc --scrub email | no option --scrub",
        "describe Abc --config dynaferry.yaml | no option --config",
        "run orders | --config",
        "status 20260301T120000000Z-1f0c9a7e | Cannot find run",
        "status orders-in --wait | only a run",
        "prune | --older-than",
        "prune --older-than 30 | --older-than",
        "prune Abc --older-than 30d | Cannot find",
        "rejects Abc --since soon | 30m",
        "rejects Abc --since 2026-02-30 | 30m"
      })
  void aMistakeExitsTwoWithAdviceAndOneReport(String command, String advice) {
    Result result = run(command + " --json").exits(2);
    assertThat(result.err()).contains(advice);
    assertThat(result.field("error").asText()).contains(advice);
    assertThat(result.field("status").asText()).isEqualTo("failed");
    assertThat(result.field("written").asLong()).isZero();
  }

  @Test
  void aLongListOfOptionsStartsWithTheCommonOnesAndGroupsTheRest() {
    String help = run("load --help").exits(0).out();
    String common =
        help.substring(help.indexOf("Common options:"), help.indexOf("Attributes and values:"));
    assertThat(
            Pattern.compile("(?m)^  (?:-., |    )(--[a-z-]+)")
                .matcher(common)
                .results()
                .map(option -> option.group(1)))
        .containsExactly(
            "--table",
            "--operation",
            "--table-handling",
            "--partition-key",
            "--sort-key",
            "--where",
            "--set",
            "--dry-run",
            "--yes");
    assertThat(help)
        .containsSubsequence(
            "Files and their columns:", "--sheet", "Speed:", "Connection:", "--region");
  }

  @Test
  void aShortListOfOptionsHasNoGroups() {
    assertThat(run("runs --help").exits(0).out())
        .containsSubsequence("Options:", "--limit", "--stack", "--region", "--help")
        .doesNotContain("Connection:");
  }

  @Test
  void completionKnowsCommandsAndSettings() {
    assertThat(run("completion").exits(0).out())
        .contains("trust-policy", "--unique-keys", "complete -F");
  }
}
