package dev.dynaferry.cli.command.setup;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Json;
import dev.dynaferry.base.Lists;
import dev.dynaferry.cli.command.AwsCommand;
import dev.dynaferry.cli.command.Session;
import dev.dynaferry.config.Config;
import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.config.Names;
import dev.dynaferry.config.StackConfig;
import dev.dynaferry.config.TargetConfig;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    header = "Prints the policies of the role that another account must create.",
    customSynopsis = "dynaferry trust-policy NAME [options]",
    description =
        "Prints the role's trust policy, and the least permissions that it needs. Nothing has to be deployed yet.",
    footer = {
      "  dynaferry trust-policy orders",
      "  dynaferry trust-policy orders --account 222222222222 --json | jq .trust_policy"
    })
public final class TrustPolicyCommand extends AwsCommand {
  @Parameters(paramLabel = "NAME", description = "A dataset or target of the config.")
  String name = "";

  @Option(
      names = "--config",
      paramLabel = "FILE",
      description = "The config to read. Default: " + Session.DEFAULT_CONFIG + ".")
  @Nullable String config;

  @Option(
      names = "--stack",
      paramLabel = "NAME",
      description = "The name that the stack has, or will have. Default: the config's.")
  @Nullable String stackName;

  @Option(
      names = "--account",
      paramLabel = "ID",
      description = "The stack's account. Default: your own.")
  @Nullable String account;

  @Override
  public int run(Session session) {
    Config all = Config.read(session.configFile(config));
    RolePolicies policies = policies(all);
    StackConfig stack = stackName == null ? all.stack() : all.stack().named(stackName);
    String tableRegion =
        policies.connection().region() != null
            ? policies.connection().region()
            : session.aws().region();
    ObjectNode trust = policies.trust(tableRegion, stackAccount(session), stack.name(), users(all));
    ObjectNode permissions = policies.permissions(tableRegion);
    ObjectNode both = Json.object().put("role", policies.connection().roleArn());
    both.set("trust_policy", trust);
    both.set("permissions_policy", permissions);
    String role =
        requireNonNullElse(
            policies.connection().roleArn(), "the role, whose ARN then goes in aws_role_arn");
    session
        .console()
        .result(
            both,
            "The trust policy of %s:\n\n%s\nIts permissions policy:\n\n%s"
                .formatted(role, Json.pretty(trust), Json.pretty(permissions).stripTrailing()));
    return 0;
  }

  private RolePolicies policies(Config all) {
    List<String> datasets = all.datasets().stream().map(DatasetConfig::name).toList();
    List<String> targets = all.targets().stream().map(TargetConfig::name).toList();
    if (!datasets.contains(name) && !targets.contains(name)) {
      throw Names.notFound("dataset or target", name, "", Lists.join(datasets, targets));
    }
    return datasets.contains(name)
        ? RolePolicies.of(all.dataset(name))
        : RolePolicies.of(all.target(name));
  }

  /** A dataset that sends to a target's queue checks that target's table itself. */
  private List<String> users(Config all) {
    return Stream.concat(
            Stream.of(name),
            all.datasets().stream()
                .filter(dataset -> name.equals(dataset.sendTo()) && all.target(name).hasQueue())
                .map(DatasetConfig::name))
        .toList();
  }

  private String stackAccount(Session session) {
    if (account != null) {
      if (!account.matches("\\d{12}")) {
        throw Failure.badInput(
            "Cannot use --account " + account + ": an account's id has 12 digits");
      }
      return account;
    }
    try {
      return session.aws().account();
    } catch (Failure e) {
      throw Failure.badInput(
          "Cannot tell the stack's account: give it with --account. " + e.getMessage());
    }
  }
}
