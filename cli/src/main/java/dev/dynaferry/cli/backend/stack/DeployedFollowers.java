package dev.dynaferry.cli.backend.stack;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.dynaferry.aws.Aws;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.ShellWords;
import dev.dynaferry.cli.backend.AwsContext;
import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.config.deploy.Deployment;
import dev.dynaferry.table.Connection;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a local run away from a replica that a stack follows into. The follower may delete an item
 * after the run has read it. The run would then write it back, and nothing would delete it again.
 */
public final class DeployedFollowers {
  private static final Pattern AWS_ENDPOINT =
      Pattern.compile("(?i)https?://[^/]*\\.(amazonaws\\.\\w+(\\.cn)?|aws)(:\\d+)?(/.*)?");
  private static final String HARM =
      "A local run can bring back items that a deployed follower has deleted from the replica";

  private final Aws aws;

  public DeployedFollowers(Aws aws) {
    this.aws = aws;
  }

  /** BAD_INPUT if the dataset has {@code follow}, unless it is sure that no stack follows it. */
  public void requireNone(DatasetConfig dataset, @Nullable TargetConfig target) {
    if (!dataset.follow() || target == null) {
      return;
    }
    Optional<StackClient> following;
    try {
      following =
          stacks().stream()
              .filter(
                  stack ->
                      stack
                          .findDataset(dataset.name())
                          .filter(deployed -> followsInto(deployed, target))
                          .isPresent())
              .findFirst();
    } catch (Failure e) {
      throw cannotTell(dataset, e.getMessage(), e);
    }
    if (following.isPresent()) {
      String stack = following.get().name();
      throw Failure.badInput(
          "Cannot run %s here: the stack %s follows it into table %s. %s. Nothing was changed. Run it in the stack: %s",
          dataset.name(), stack, target.table(), HARM, runIn(stack, dataset));
    }
    // Any other target's table is in its stack's own account and Region, where none was found.
    if (!target.connection().equals(Connection.OWN)) {
      throw cannotTell(
          dataset,
          "Its target has aws_role_arn or aws_region, so its stack may be in another account or Region",
          null);
    }
  }

  /** The caller's stacks. Where the tables are an emulator's, only that emulator is asked. */
  private List<StackClient> stacks() {
    String endpoint = aws.dynamoEndpoint();
    if (endpoint == null || AWS_ENDPOINT.matcher(endpoint).matches()) {
      return StackClient.all(aws);
    }
    try {
      return StackClient.all(aws.with(null, endpoint, null));
    } catch (Failure e) {
      if (e.kind() == Failure.Kind.DENIED || e.kind().isRetryable()) {
        throw e;
      }
      return List.of(); // It serves DynamoDB alone.
    }
  }

  private boolean followsInto(Deployment deployed, TargetConfig target) {
    TargetConfig replica = deployed.target();
    return requireNonNull(deployed.dataset()).follow()
        && replica != null
        && replica.table().equals(target.table())
        && regionOf(replica).equalsIgnoreCase(regionOf(target));
  }

  private String regionOf(TargetConfig target) {
    return requireNonNullElse(target.connection().region(), aws.region());
  }

  private String runIn(String stack, DatasetConfig dataset) {
    return "dynaferry run "
        + dataset.name()
        + ShellWords.flag("--stack", stack)
        + AwsContext.Flags.of(aws).asTyped();
  }

  private static Failure cannotTell(
      DatasetConfig dataset, @Nullable String reason, @Nullable Failure cause) {
    return new Failure(
        Failure.Kind.BAD_INPUT,
        "Cannot tell whether a stack follows %s. %s. %s. Nothing was changed. If it is deployed, use `run` with --stack NAME. If it is not, add --not-deployed"
            .formatted(dataset.name(), reason, HARM),
        cause);
  }
}
