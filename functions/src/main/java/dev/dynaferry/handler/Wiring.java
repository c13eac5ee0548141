package dev.dynaferry.handler;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.aws.Aws;
import dev.dynaferry.aws.GlueCatalog;
import dev.dynaferry.base.Host;
import dev.dynaferry.base.SystemHost;
import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.config.Deployment;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.config.Workers;
import dev.dynaferry.dataset.Export;
import dev.dynaferry.dataset.Recipient;
import dev.dynaferry.load.Inbox;
import dev.dynaferry.load.Load;
import dev.dynaferry.run.Engine;
import dev.dynaferry.run.Services;
import dev.dynaferry.run.Tuning;
import dev.dynaferry.snapshot.Catalog;
import dev.dynaferry.store.FileStore;
import java.io.PrintStream;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** Builds a deployed function's parts from its environment. */
final class Wiring {
  final Deployment deployment;
  final Aws aws;
  final FileStore bucket;
  final Host host = SystemHost.INSTANCE;
  final Telemetry telemetry;
  private final Map<String, String> environment;

  Wiring(Map<String, String> environment, PrintStream log) {
    this.environment = new HashMap<>(environment);
    this.deployment = Deployment.fromEnvironment(environment);
    Deployment.endpoint(environment)
        .ifPresent(url -> this.environment.put("AWS_ENDPOINT_URL", url));
    this.aws = Aws.fromEnvironment(this.environment);
    this.bucket = aws.open("s3://" + deployment.bucket());
    this.telemetry = new Telemetry(deployment.stack(), deployment.name(), log, host);
  }

  TargetConfig target() {
    return requireNonNull(deployment.target());
  }

  Services services() {
    DatasetConfig dataset = deployment.dataset();
    Workers workers = dataset != null ? dataset.workers() : target().workers();
    Tuning tuning = Tuning.onLambda(workers.concurrency(), workers.memoryMb());
    String seconds = environment.get("DYNAFERRY_STEP_SECONDS");
    if (seconds != null && !seconds.isBlank()) {
      tuning = tuning.withStepTime(Duration.ofMillis((long) (Double.parseDouble(seconds) * 1000)));
    }
    Announcer announcer =
        new Announcer(deployment.stack(), telemetry, aws, dataset == null ? inbox() : null);
    return new Services(bucket, aws.queue(deployment.taskQueueUrl()), host, tuning, announcer);
  }

  Engine engine() {
    if (deployment.dataset() == null) {
      return new Engine(deployment.name(), services(), Load.stages(aws, aws));
    }
    String queue = deployment.targetQueueUrl();
    String database = deployment.glueDatabase();
    Catalog catalog = database == null ? Catalog.NONE : new GlueCatalog(aws::glue, database);
    return new Engine(
        deployment.name(),
        services(),
        Export.stages(
            aws, aws, catalog, queue == null ? null : new Recipient(bucket, aws.queue(queue))));
  }

  Inbox inbox() {
    return new Inbox(target(), bucket, aws);
  }
}
