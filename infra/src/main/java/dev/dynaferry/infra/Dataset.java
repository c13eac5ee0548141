package dev.dynaferry.infra;

import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.config.Format;
import dev.dynaferry.config.deploy.Access;
import dev.dynaferry.config.deploy.Deployment;
import dev.dynaferry.sink.replica.Replica;
import dev.dynaferry.store.StorageLayout;
import java.util.List;
import java.util.Map;
import software.amazon.awscdk.Stack;
import software.amazon.awscdk.services.cloudwatch.Metric;
import software.amazon.awscdk.services.dynamodb.ITable;
import software.amazon.awscdk.services.iam.Grant;
import software.amazon.awscdk.services.iam.IGrantable;
import software.constructs.Construct;

/** A table that is read on a schedule, into snapshots. Create its {@code send_to} target first. */
public final class Dataset extends Construct {
  private static final String SCHEDULE_INPUT =
      "{\"scheduled_time\":\"<aws.scheduler.scheduled-time>\"}";

  private final Dynaferry shared;
  private final String name;

  /**
   * Reads a table of the app.
   *
   * @param settings a dataset's keys, as in a config; {@code name} defaults to {@code id}
   */
  public Dataset(
      Construct scope, String id, Dynaferry shared, ITable table, Map<String, ?> settings) {
    this(
        scope,
        id,
        shared,
        DatasetConfig.of(TableKeys.of(scope, id, table, settings)).withTable(table.getTableName()));
  }

  public Dataset(Construct scope, String id, Dynaferry shared, DatasetConfig config) {
    super(scope, id);
    this.shared = shared;
    this.name = config.name();
    Target target = shared.admit(config);
    Queues tasks = Queues.forTasks(this, shared.props().key());
    // Whatever its format is now, the snapshots that it deletes may be in Iceberg tables.
    boolean usesCatalog = config.format() == Format.PARQUET || config.keepSnapshots() != null;
    String database = usesCatalog ? shared.glueDatabase() : null;
    Deployment deployment =
        new Deployment(
            Stack.of(this).getStackName(),
            shared.bucket().getBucketName(),
            config,
            target == null ? null : target.config(),
            tasks.queue().getQueueUrl(),
            target == null ? null : target.entrance().getQueueUrl(),
            database,
            target == null ? null : target.place());
    RunFunctions functions = new RunFunctions(this, shared, deployment, config.workers(), tasks);

    Worker planner = functions.planner();
    if (!config.tables().isEmpty()) {
      planner.grants().listTables(config.connection());
    }
    List<String> expressions = config.scheduleExpressions();
    for (int i = 0; i < expressions.size(); i++) {
      functions.schedule(
          "Schedule" + (i + 1), planner, expressions.get(i), config.timezone(), SCHEDULE_INPUT);
    }

    Grants scanner = functions.taskWorker(Worker.Kind.SCANNER).grants();
    scanner.useTable(config.connection(), Access.scannerActions(config), Access.resources(config));
    scanner.watchTable(config.connection(), Access.CLOUDWATCH_ACTIONS);
    boolean masks = Replica.needsMaskKey(config, deployment.target());
    if (masks) {
      scanner.readSecret(shared.maskKeyArn());
    }
    if (database != null) {
      scanner.updateCatalog(database);
    }
    if (target != null) {
      target.acceptFrom(name, scanner);
    }
    if (target != null && config.follow()) {
      functions.schedule("Follow", planner, "rate(1 minute)", "UTC", "{\"follow\":true}");
      planner
          .grants()
          .useTable(config.connection(), Access.followerActions(), Access.resources(config));
      target.acceptFollowing(planner.grants());
      if (masks) {
        planner.grants().readSecret(shared.maskKeyArn());
      }
      shared.monitoring().watchLag(this, config);
    }
  }

  /** Lets someone read this dataset's snapshots. */
  public Grant grantRead(IGrantable reader) {
    return shared.bucket().grantRead(reader, new StorageLayout(name).folder() + "*");
  }

  /** The five-minute sum of one of Dynaferry's metrics for this dataset. */
  public Metric metric(String metricName) {
    return shared.monitoring().sumOf(metricName, Map.of("Name", name));
  }

  public Metric metricRead() {
    return metric("Read");
  }

  public Metric metricRunsSucceeded() {
    return metric("RunsSucceeded");
  }

  public Metric metricRunsFailed() {
    return metric("RunsFailed");
  }
}
