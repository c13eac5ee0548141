package dev.dynaferry.cli.backend;

import static java.util.Objects.requireNonNullElse;

import dev.dynaferry.aws.Aws;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.ShellWords;
import dev.dynaferry.cli.console.Shell;
import dev.dynaferry.source.table.TableLookup;
import dev.dynaferry.table.Connection;
import dev.dynaferry.table.TableState;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How to reach AWS: from flags, then the environment, then the SDK's own sources. */
public final class AwsContext {
  /** The values of {@code --region}, {@code --endpoint-url} and {@code --profile}. */
  public record Flags(
      @Nullable String region, @Nullable String endpoint, @Nullable String profile) {
    /** Those that would lead to the same place as a client's. */
    public static Flags of(Aws aws) {
      Aws.Options options = aws.options();
      return new Flags(options.region(), options.endpoint(), options.profile());
    }

    /** Those that are set, for a printed command. They start with a space, if there are any. */
    public String asTyped() {
      return ShellWords.flag("--region", region)
          + ShellWords.flag("--profile", profile)
          + ShellWords.flag("--endpoint-url", endpoint);
    }
  }

  private final Flags given;
  private final Aws aws;

  /** Lays the given flags over whatever {@code defaults} has. */
  private AwsContext(Flags given, Aws defaults) {
    this.given = given;
    this.aws = defaults.with(given.region(), given.endpoint(), given.profile());
  }

  public static AwsContext of(Flags given, Shell shell) {
    Map<String, String> environment = new HashMap<>(shell.environment());
    // The SDK reads the process's own variable, and knows which others take precedence over it.
    environment.remove("AWS_ENDPOINT_URL", System.getenv("AWS_ENDPOINT_URL"));
    return new AwsContext(given, Aws.fromEnvironment(environment));
  }

  public Aws aws() {
    return aws;
  }

  /** The flags that would lead here again. */
  public Flags flags() {
    return Flags.of(aws);
  }

  /**
   * The flags that were given, for a printed command. They start with a space, if there are any.
   */
  public String givenFlags() {
    return given.asTyped();
  }

  /** Takes from an earlier command what this one's flags leave open. */
  public AwsContext orElse(Flags earlier) {
    return new AwsContext(given, aws.with(earlier.region(), earlier.endpoint(), earlier.profile()));
  }

  /** Where a table is, or would be created. */
  public TableLocation placeOf(Connection connection, String table) {
    Aws there = aws.with(connection.region(), connection.endpoint(), connection.profile());
    String endpoint = there.dynamoEndpoint();
    String arn =
        TableLookup.findInAnyState(aws.open(connection, table))
            .map(TableState::arn)
            .orElse(connection.roleArn());
    String[] parts = arn == null ? new String[0] : arn.split(":", -1);
    return new TableLocation(
        table,
        endpoint == null ? null : endpoint.replaceFirst("/+$", ""),
        there.region(),
        parts.length > 4 ? parts[4] : account(there.with(null, endpoint, null)));
  }

  /** The same, for a caller who may not see the table, although a stack's role can. */
  public TableLocation presumedPlaceOf(Connection connection, String table) {
    try {
      return placeOf(connection, table);
    } catch (Failure e) {
      if (!(e.getCause() instanceof Failure cause && cause.kind() == Failure.Kind.DENIED)) {
        throw e;
      }
      String account = connection.account();
      return new TableLocation(
          table,
          null,
          requireNonNullElse(connection.region(), aws.region()),
          account == null ? aws.account() : account);
    }
  }

  private static @Nullable String account(Aws aws) {
    try {
      return aws.account();
    } catch (Failure e) {
      if (aws.options().endpoint() == null) {
        throw e;
      }
      return null; // Many endpoints serve DynamoDB alone.
    }
  }
}
