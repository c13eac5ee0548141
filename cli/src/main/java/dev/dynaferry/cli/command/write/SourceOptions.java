package dev.dynaferry.cli.command.write;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.base.Failure;
import dev.dynaferry.cli.command.Session;
import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.job.SourceTable;
import dev.dynaferry.table.Connection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How to reach the table that a copy or a diff reads. */
final class SourceOptions {
  @Option(
      names = "--source-region",
      paramLabel = "REGION",
      order = 30,
      description = "The source table's Region. Default: --region.")
  @Nullable String region;

  @Option(
      names = "--source-role-arn",
      paramLabel = "ARN",
      order = 31,
      description = "A role to assume for reading the source table.")
  @Nullable String roleArn;

  @Option(
      names = "--source-external-id",
      paramLabel = "ID",
      order = 32,
      description = "The external id that this role asks for.")
  @Nullable String externalId;

  @Option(
      names = "--source-profile",
      paramLabel = "NAME",
      order = 33,
      description = "The profile for the source table. Default: --profile.")
  @Nullable String profile;

  @Option(
      names = "--source-endpoint-url",
      paramLabel = "URL",
      order = 34,
      description = "The source table's endpoint. Default: --endpoint-url.")
  @Nullable String endpoint;

  boolean isUsed() {
    return Stream.of(region, roleArn, externalId, profile, endpoint).anyMatch(Objects::nonNull);
  }

  SourceTable table(String name, Session session) {
    if (session.isDeployed()) {
      throw Failure.badInput(
          "Cannot read the table %s with --stack: a target's role reaches its own table "
              + "alone. Leave out --stack, or deploy a dataset with send_to",
          name);
    }
    Map<String, List<String>> flags = new HashMap<>(Map.of("--table", List.of(name)));
    Optional.ofNullable(region).ifPresent(value -> flags.put("--aws-region", List.of(value)));
    Optional.ofNullable(roleArn).ifPresent(value -> flags.put("--aws-role-arn", List.of(value)));
    Optional.ofNullable(externalId).ifPresent(value -> flags.put("--external-id", List.of(value)));
    DatasetConfig source;
    try {
      source = DatasetConfig.fromFlags(flags);
    } catch (Failure e) {
      throw Failure.badInput(
          e.getMessage()
              .replace("--aws-", "--source-")
              .replace("--external-id", "--source-external-id")
              .replace("--table", "the source table"));
    }
    Connection checked = source.connection();
    return new SourceTable(
        new Connection(
            checked.region(), checked.roleArn(), checked.externalId(), endpoint, profile),
        requireNonNull(source.table()));
  }
}
