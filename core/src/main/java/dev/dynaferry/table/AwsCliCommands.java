package dev.dynaferry.table;

import dev.dynaferry.base.Json;
import dev.dynaferry.base.ShellWords;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/**
 * The commands of the AWS CLI that messages print for a table. Each leads to that very table,
 * whatever the defaults of the shell that it is pasted into. It may end in a shell comment, so put
 * it last on its line.
 */
public record AwsCliCommands(Connection connection, String name, String arn) {
  public static AwsCliCommands of(Table table, TableState state) {
    return new AwsCliCommands(table.connection(), table.name(), state.arn());
  }

  public String turnStreamOn(ChangeStream.View view) {
    return command(
        "update-table", "--stream-specification", "StreamEnabled=true,StreamViewType=" + view);
  }

  public String turnStreamOff() {
    return command("update-table", "--stream-specification", "StreamEnabled=false");
  }

  public String turnRecoveryOn() {
    return command(
        "update-continuous-backups",
        "--point-in-time-recovery-specification",
        "PointInTimeRecoveryEnabled=true");
  }

  public String switchTimeToLive(String attribute, boolean on) {
    return command(
        "update-time-to-live",
        "--time-to-live-specification",
        Json.object().put("Enabled", on).put("AttributeName", attribute).toString());
  }

  private String command(String operation, String option, String value) {
    List<String> words = new ArrayList<>(List.of("aws", "dynamodb", operation));
    String role = connection.roleArn();
    // The AWS CLI has no flag for a role, and the caller's own profile may lead to another account.
    String profile = role == null ? connection.profile() : "PROFILE_FOR_" + connection.account();
    if (connection.region() != null) {
      words.addAll(List.of("--region", connection.region()));
    }
    if (profile != null) {
      words.addAll(List.of("--profile", profile));
    }
    if (connection.endpoint() != null) {
      words.addAll(List.of("--endpoint-url", connection.endpoint()));
    }
    // An ARN pins the account where no profile is known, as in a function. Emulators may refuse it.
    String table = connection.endpoint() == null && arn.startsWith("arn:") ? arn : name;
    words.addAll(List.of("--table-name=" + table, option, value));
    String command = words.stream().map(ShellWords::quoted).collect(Collectors.joining(" "));
    return role == null
        ? command
        : "%s  # Dynaferry reaches it through the role %s. Put in a profile of that account"
            .formatted(command, role);
  }
}
