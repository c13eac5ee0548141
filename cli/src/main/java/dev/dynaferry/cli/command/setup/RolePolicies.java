package dev.dynaferry.cli.command.setup;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.base.Json;
import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.config.deploy.Access;
import dev.dynaferry.table.Connection;
import java.util.ArrayList;
import java.util.List;
import software.amazon.awssdk.regions.PartitionMetadata;
import software.amazon.awssdk.regions.Region;

/** The policies of the role through which a dataset or target reaches another account's table. */
record RolePolicies(
    Connection connection, List<String> actions, List<String> resources, boolean listsTables) {
  static RolePolicies of(DatasetConfig dataset) {
    return new RolePolicies(
        dataset.connection(),
        Access.scannerActions(dataset),
        Access.resources(dataset),
        !dataset.tables().isEmpty());
  }

  static RolePolicies of(TargetConfig target) {
    return new RolePolicies(
        target.connection(), Access.loaderActions(target), Access.loaderResources(target), false);
  }

  ObjectNode trust(String region, String stackAccount, String stack, List<String> names) {
    String partition = partition(region);
    ObjectNode statement = Json.object().put("Effect", "Allow");
    statement
        .putObject("Principal")
        .put("AWS", "arn:" + partition + ":iam::" + stackAccount + ":root");
    ObjectNode condition = statement.put("Action", "sts:AssumeRole").putObject("Condition");
    List<String> patterns =
        names.stream()
            .map(name -> Access.principalPattern(partition, stackAccount, stack, name))
            .toList();
    condition
        .putObject("ArnLike")
        .set("aws:PrincipalArn", Json.tree(patterns.size() == 1 ? patterns.get(0) : patterns));
    if (connection.externalId() != null) {
      condition.putObject("StringEquals").put("sts:ExternalId", connection.externalId());
    }
    return policy(List.of(statement));
  }

  ObjectNode permissions(String region) {
    String account = requireNonNullElse(connection.account(), "*");
    String prefix = "arn:" + partition(region) + ":dynamodb:" + region + ":" + account + ":";
    List<ObjectNode> statements = new ArrayList<>();
    statements.add(allow(actions, resources.stream().map(resource -> prefix + resource).toList()));
    if (listsTables) {
      statements.add(allow(List.of(Access.LIST_TABLES), List.of("*")));
    }
    statements.add(
        allow(Access.CLOUDWATCH_ACTIONS, List.of("*"))
            .put("Sid", "OptionalToYieldToTheApplication"));
    ObjectNode key =
        allow(Access.keyActions(actions.contains("dynamodb:DeleteTable")), List.of("*"));
    key.put("Sid", "OnlyForACustomerManagedKey")
        .putObject("Condition")
        .putObject("StringLike")
        .put("kms:ViaService", Access.KEY_SERVICE);
    statements.add(key);
    return policy(statements);
  }

  private static String partition(String region) {
    return PartitionMetadata.of(Region.of(region)).id();
  }

  private static ObjectNode allow(List<String> actions, List<String> resources) {
    ObjectNode statement = Json.object().put("Effect", "Allow");
    statement.set("Action", Json.tree(actions.stream().distinct().toList()));
    return statement.set("Resource", Json.tree(resources));
  }

  private static ObjectNode policy(List<ObjectNode> statements) {
    return Json.object().put("Version", "2012-10-17").set("Statement", Json.tree(statements));
  }
}
