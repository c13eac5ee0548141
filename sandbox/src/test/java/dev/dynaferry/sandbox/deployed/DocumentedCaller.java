package dev.dynaferry.sandbox.deployed;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.base.Json;
import dev.dynaferry.cli.Cli;
import dev.dynaferry.cli.console.Shell;
import dev.dynaferry.sandbox.gateway.Gateway;
import dev.dynaferry.sandbox.iam.Policy;
import dev.dynaferry.sandbox.server.Checkout;
import dev.dynaferry.sandbox.stack.DeployedStack;
import dev.dynaferry.sandbox.stack.FunctionSettings;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Someone who uses a stack with only what some rows of docs/permissions.md allow. */
final class DocumentedCaller {
  private static final Pattern ACTION = Pattern.compile("`([a-z0-9]+:[A-Z]\\w+)`");
  private static final String PLACE = Gateway.REGION + ":" + Gateway.ACCOUNT + ":";

  private final DeployedStack stack;
  private final Path folder;
  private final ObjectNode document = Json.object();

  DocumentedCaller(DeployedStack stack, Path folder) {
    this.stack = stack;
    this.folder = folder;
  }

  /** Adds the actions of the row that starts with these words, on the stack's own resources. */
  DocumentedCaller mayAlso(String row) {
    for (String action : actionsOf(row)) {
      ObjectNode statement = document.withArray("Statement").addObject();
      statement.put("Effect", "Allow").put("Action", action);
      resourcesOf(action).forEach(statement.putArray("Resource")::add);
    }
    return this;
  }

  /** Runs a command on the stack, and gives all that it has printed. */
  String types(int exitCode, String command) {
    Map<String, String> environment = new HashMap<>(stack.aws().environment());
    String role = "arn:aws:iam::" + Gateway.ACCOUNT + ":role/Operator";
    environment.putAll(
        stack
            .aws()
            .gateway()
            .roles()
            .startSession("operator", role, "test", Policy.read(document), Instant.MAX)
            .environment());
    ByteArrayOutputStream said = new ByteArrayOutputStream();
    int actual =
        Cli.run(
            List.of((command + " --stack " + stack.name()).split(" ")),
            Shell.unattended(environment, folder, said, said));
    assertThat(actual).as("%s: %s", command, said).isEqualTo(exitCode);
    return said.toString(UTF_8);
  }

  private static List<String> actionsOf(String row) {
    try {
      List<String> lines =
          Files.readAllLines(Checkout.root().resolve("docs/permissions.md")).stream()
              .filter(line -> line.startsWith("| " + row))
              .toList();
      assertThat(lines).as("The rows that start with %s", row).hasSize(1);
      return ACTION.matcher(lines.get(0)).results().map(action -> action.group(1)).toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The page gives these in words. */
  private List<String> resourcesOf(String action) {
    String bucket = "arn:aws:s3:::" + stack.bucket();
    return switch (action) {
      case "cloudformation:DescribeStacks" ->
          List.of("arn:aws:cloudformation:" + PLACE + "stack/" + stack.name() + "/*");
      case "lambda:GetFunctionConfiguration" ->
          stack.functions().stream()
              .filter(function -> function.shortName().endsWith("Planner"))
              .map(FunctionSettings::arn)
              .toList();
      case "s3:ListBucket" -> List.of(bucket);
      case "sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:StartMessageMoveTask" ->
          List.of(
              "arn:aws:sqs:" + PLACE + "*MissedEvents*", "arn:aws:sqs:" + PLACE + "*DeadLetters*");
      default -> List.of(action.startsWith("s3:") ? bucket + "/*" : "*");
    };
  }
}
