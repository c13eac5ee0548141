package dev.dynaferry.handler;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.base.Host;
import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.config.deploy.Deployment;
import dev.dynaferry.engine.Engine;
import dev.dynaferry.engine.EngineServices;
import dev.dynaferry.engine.Tuning;
import dev.dynaferry.iceberg.ApacheIceberg;
import dev.dynaferry.job.JobServices;
import dev.dynaferry.job.all.Jobs;
import dev.dynaferry.job.load.Inbox;
import dev.dynaferry.sink.replica.FollowLease;
import dev.dynaferry.sink.replica.Follower;
import dev.dynaferry.sink.replica.SendTarget;
import dev.dynaferry.sink.snapshot.Catalog;
import dev.dynaferry.store.FileStore;
import java.io.PrintStream;

/** Builds a function's parts from its settings and the services that it reaches. */
final class FunctionParts {
  final Deployment deployment;
  final FunctionServices services;
  final FileStore bucket;
  final Host host;
  final Telemetry telemetry;

  FunctionParts(Deployment deployment, FunctionServices services, PrintStream log) {
    this.deployment = deployment;
    this.services = services;
    this.host = services.host();
    this.bucket = services.stores().open("s3://" + deployment.bucket());
    this.telemetry = new Telemetry(deployment.stack(), deployment.name(), log, host);
  }

  TargetConfig target() {
    return requireNonNull(deployment.target());
  }

  EngineServices engineServices() {
    DatasetConfig dataset = deployment.dataset();
    Tuning tuning = services.tuning(dataset != null ? dataset.workers() : target().workers());
    RunAnnouncer announcer =
        new RunAnnouncer(deployment.stack(), telemetry, services, dataset == null ? inbox() : null);
    return new EngineServices(
        bucket, services.queue(deployment.taskQueueUrl()), host, tuning, announcer);
  }

  Engine engine() {
    String database = deployment.glueDatabase();
    boolean sends = deployment.dataset() != null && deployment.targetQueueUrl() != null;
    JobServices reachable =
        new JobServices(
            services.tables(),
            services.stores(),
            services::maskKey,
            database == null ? Catalog.NONE : services.catalog(database),
            sends ? route() : null,
            new ApacheIceberg());
    return new Engine(deployment.name(), engineServices(), Jobs.stages(reachable));
  }

  private SendTarget route() {
    return new SendTarget(
        bucket,
        services.queue(requireNonNull(deployment.targetQueueUrl())),
        deployment.place(),
        true);
  }

  Follower follower(DatasetConfig dataset) {
    return new Follower(
        dataset,
        target(),
        services.tables(),
        route(),
        new FollowLease(bucket, dataset.name(), host),
        services::maskKey);
  }

  Inbox inbox() {
    return new Inbox(target(), deployment.place(), bucket, services.stores());
  }
}
