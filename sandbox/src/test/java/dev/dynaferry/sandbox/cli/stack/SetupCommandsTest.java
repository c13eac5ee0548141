package dev.dynaferry.sandbox.cli.stack;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.sandbox.cli.AtTheCommandLine;
import dev.dynaferry.sandbox.iam.Policy;
import dev.dynaferry.sandbox.iam.Role;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code trust-policy} and {@code check}, and the mistakes that only a server can show. */
class SetupCommandsTest extends AtTheCommandLine {
  private static final String ROLE = "arn:aws:iam::111111111111:role/cli-reader";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "export Missing --to out | Cannot find table Missing",
        "copy Abc Abc | to itself",
        "status nothing | dynaferry runs",
        "runs --stack Absent | Cannot find the stack"
      })
  void aMistakeExitsTwoWithAdviceAndOneReport(String command, String advice) {
    Result result = run(command + " --json").exits(2);
    assertThat(result.err()).contains(advice);
    assertThat(result.text("error")).contains(advice);
    assertThat(result.text("status")).isEqualTo("failed");
    assertThat(result.count("written")).isZero();
  }

  @Test
  void thePrintedPermissionsAreEnoughToExportThroughTheRole() {
    fill(table, items(0, 3, 1));
    write(
        "dynaferry.yaml",
        "{name: far, table: %s, aws_role_arn: '%s', external_id: secret-1}".formatted(table, ROLE));
    JsonNode policies = run("trust-policy far --account 222222222222 --json").exits(0).json();
    assertThat(policies.get("trust_policy").toString())
        .contains("arn:aws:iam::222222222222:role/dynaferry/Dynaferry/far/*", "secret-1");
    // The sandbox keeps every table in its one account.
    String permissions = policies.get("permissions_policy").toString();
    assertThat(permissions).contains("111111111111:table/" + table);
    List<String> actions =
        policies
            .at("/permissions_policy/Statement/0/Action")
            .valueStream()
            .map(JsonNode::asText)
            .toList();
    assertThat(run("check").exits(2).out()).contains("problem", "assume the role");
    sandbox
        .gateway()
        .roles()
        .register(
            ROLE,
            Role.of(Policy.allowing(actions.toArray(String[]::new))).withExternalId("secret-1"));
    run("check").exits(0);
    assertThat(run("run far --json").exits(0).count("written")).isEqualTo(3);
  }

  @Test
  void checkSaysWhichInputsCanGiveAMissingTableItsKey() {
    write(
        "dynaferry.yaml", "targets: [{name: keyless, table: %s, operation: PUT}]".formatted(table));
    assertThat(run("check").exits(0).out())
        .containsPattern("warning .*does not exist.*a snapshot, a table .*Set partition_key");

    String source = newName();
    fill(source, items(0, 3, 1));
    run("copy " + source + " --target keyless --yes").exits(0);
    assertHolds(table, items(0, 3, 1));
  }

  @Test
  void checkHoldsWorkersAgainstANewAccountsLimits() {
    write(
        "dynaferry.yaml",
        "targets: [{table: %s, operation: PUT, partition_key: 'id:S', concurrency: 12, memory_mb: 4096}]"
            .formatted(table));
    run("check").exits(0);
    sandbox.gateway().functions().reportConcurrencyLimit(10);
    try {
      assertThat(run("check").exits(2).out()).contains("concurrency is 12", "3008", "take 24");
    } finally {
      sandbox.gateway().functions().reportConcurrencyLimit(1000);
    }
  }
}
