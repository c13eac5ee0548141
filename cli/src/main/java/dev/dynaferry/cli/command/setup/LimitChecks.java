package dev.dynaferry.cli.command.setup;

import static java.util.Objects.requireNonNullElse;

import dev.dynaferry.aws.Aws;
import dev.dynaferry.aws.client.AwsErrors;
import dev.dynaferry.base.Failure;
import dev.dynaferry.cli.health.Finding;
import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.config.Workers;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import software.amazon.awssdk.services.lambda.LambdaClient;

/** Compares a config's concurrency and memory with the account's Lambda quotas. */
final class LimitChecks {
  private static final String ACCOUNT = "account";
  private static final int USUAL_CONCURRENCY = 1000;
  private static final int NEW_ACCOUNT_MEMORY_MB = 3008;

  private final Map<String, Workers> workers = new LinkedHashMap<>();
  private int mostAtOnce;

  LimitChecks(List<DatasetConfig> datasets, List<TargetConfig> targets) {
    for (DatasetConfig dataset : datasets) {
      workers.put(dataset.name(), dataset.workers());
      mostAtOnce += dataset.workers().concurrency();
    }
    for (TargetConfig target : targets) {
      workers.put(target.name(), target.workers());
      mostAtOnce +=
          target.workers().concurrency()
              * (target.hasQueue() ? 2 : 1); // Its Loader and its Writer.
    }
  }

  List<Finding> findings(Aws aws) {
    try (LambdaClient lambda = aws.build(LambdaClient.builder())) {
      var limit =
          AwsErrors.call(
                  "read the account's limits",
                  "lambda:GetAccountSettings",
                  lambda::getAccountSettings)
              .accountLimit();
      return findings(
          requireNonNullElse(limit.unreservedConcurrentExecutions(), limit.concurrentExecutions()),
          limit.concurrentExecutions() < USUAL_CONCURRENCY);
    } catch (Failure e) {
      return List.of(Finding.warning(ACCOUNT, e.getMessage()));
    }
  }

  private List<Finding> findings(int available, boolean newAccount) {
    List<Finding> findings = new ArrayList<>();
    String allowed = "Lambda allows " + available + " functions at once";
    workers.forEach(
        (name, own) -> {
          if (own.concurrency() > available) {
            findings.add(
                Finding.problem(
                    name,
                    "concurrency is %s, but %s. Lower it, or ask AWS for a higher quota"
                        .formatted(own.concurrency(), allowed)));
          }
          // No API tells the memory limit, but the two limits are lifted together.
          if (newAccount && own.memoryMb() > NEW_ACCOUNT_MEMORY_MB) {
            findings.add(
                Finding.warning(
                    name,
                    "memory_mb is %s, and an account with this quota commonly refuses more than %s"
                        .formatted(own.memoryMb(), NEW_ACCOUNT_MEMORY_MB)));
          }
        });
    findings.add(
        mostAtOnce <= available
            ? Finding.ok(ACCOUNT, allowed + ", and the workers take " + mostAtOnce + " at most")
            : Finding.warning(
                ACCOUNT,
                allowed
                    + ", but the workers take "
                    + mostAtOnce
                    + " if all are busy, and would then be throttled. Lower concurrency, or ask AWS for a higher quota"));
    return findings;
  }
}
