package dev.dynaferry.infra;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.dynaferry.base.Failure;
import dev.dynaferry.config.Names;
import dev.dynaferry.config.TableHandling;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.config.deploy.Access;
import dev.dynaferry.config.deploy.Deployment;
import dev.dynaferry.engine.run.RunPaths;
import dev.dynaferry.engine.run.RunRequest;
import dev.dynaferry.store.StorageLayout;
import dev.dynaferry.table.Connection;
import dev.dynaferry.transform.Transform;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import software.amazon.awscdk.CfnResource;
import software.amazon.awscdk.Stack;
import software.amazon.awscdk.services.cloudwatch.Metric;
import software.amazon.awscdk.services.dynamodb.ITable;
import software.amazon.awscdk.services.events.EventPattern;
import software.amazon.awscdk.services.events.Rule;
import software.amazon.awscdk.services.events.targets.LambdaFunction;
import software.amazon.awscdk.services.iam.Grant;
import software.amazon.awscdk.services.iam.IGrantable;
import software.amazon.awscdk.services.sqs.IQueue;
import software.constructs.Construct;

/** A table that is written: by files in its inbox and, unless it drops or truncates, by a queue. */
public final class Target extends Construct {
  private static final int MESSAGES_PER_BATCH = 10;

  private final Dynaferry shared;
  private final TargetConfig config;
  private final Queues tasks;
  private final @Nullable Queues records;
  private final Grants loader;
  private final StorageLayout layout;

  /**
   * Writes a table of the app.
   *
   * @param settings a target's keys, as in a config; {@code name} defaults to {@code id}, and
   *     {@code table_handling} to USE_EXISTING
   */
  public Target(
      Construct scope, String id, Dynaferry shared, ITable table, Map<String, ?> settings) {
    this(scope, id, shared, configOf(TableKeys.of(scope, id, table, settings), table));
  }

  public Target(Construct scope, String id, Dynaferry shared, TargetConfig config) {
    super(scope, id);
    shared.admit(config, this);
    this.shared = shared;
    this.config = config;
    layout = new StorageLayout(config.name());
    tasks = Queues.forTasks(this, shared.props().key());
    records = config.hasQueue() ? Queues.forRecords(this, shared.props().key()) : null;
    Deployment deployment =
        new Deployment(
            Stack.of(this).getStackName(),
            shared.bucket().getBucketName(),
            null,
            config,
            tasks.queue().getQueueUrl(),
            records == null ? null : records.queue().getQueueUrl(),
            null,
            place());
    RunFunctions functions = new RunFunctions(this, shared, deployment, config.workers(), tasks);
    Worker planner = functions.planner();
    addInbox(planner);
    String tableLane = RunPaths.shared(RunRequest.tableLane(place(), config.table())) + "*";
    planner.grants().writeAndDelete(tableLane);
    loader =
        functions
            .taskWorker(Worker.Kind.LOADER)
            .grants()
            .writeAndDelete(tableLane)
            .readVersions(layout.inbox() + "*")
            // A command can bring masks of its own.
            .readSecret(shared.maskKeyArn())
            .watchTable(config.connection(), Access.CLOUDWATCH_ACTIONS)
            .useTable(
                config.connection(), Access.loaderActions(config), Access.loaderResources(config));
    if (Access.mayExport(config)) {
      loader.allow(
          Access.EXPORT_FILE_ACTIONS,
          List.of(shared.bucket().arnForObjects(layout.nativeExports() + "*")));
    }
    if (records != null) {
      addWriter(functions.worker(Worker.Kind.WRITER), records);
    }
  }

  /** The FIFO queue of records. A target that drops or truncates has none. */
  public IQueue queue() {
    if (records == null) {
      throw Failure.badInput(
          "Cannot use the queue of %s: with %s it has none; upload to its inbox",
          config.name(), config.tableHandling());
    }
    return records.queue();
  }

  /** Lets someone send records to the queue. */
  public Grant grantSend(IGrantable sender) {
    return queue().grantSendMessages(sender);
  }

  /** Lets someone put files in the inbox. */
  public Grant grantUpload(IGrantable uploader) {
    return shared.bucket().grantPut(uploader, layout.inbox() + "*");
  }

  /** The five-minute sum of one of Dynaferry's metrics for this target. */
  public Metric metric(String metricName) {
    return shared.monitoring().sumOf(metricName, Map.of("Name", config.name()));
  }

  public Metric metricWritten() {
    return metric("Written");
  }

  public Metric metricRejected() {
    return metric("Rejected");
  }

  public Metric metricRunsFailed() {
    return metric("RunsFailed");
  }

  TargetConfig config() {
    return config;
  }

  /** The account and Region of the table. */
  String place() {
    Connection connection = config.connection();
    Stack stack = Stack.of(this);
    return requireNonNullElse(connection.account(), stack.getAccount())
        + "-"
        + requireNonNullElse(connection.region(), stack.getRegion());
  }

  /** Where a dataset sends: records to the record queue, or else a load to the task queue. */
  IQueue entrance() {
    return requireNonNullElse(records, tasks).queue();
  }

  void acceptFrom(String dataset, Grants scanner) {
    if (records == null) {
      scanner.send(entrance()).write(layout.state() + "*");
      loader.read(new StorageLayout(dataset).folder() + "*");
    } else {
      acceptRecords(
          scanner.watchTable(config.connection(), Access.CLOUDWATCH_ACTIONS),
          Access.REPLICA_ACTIONS);
    }
  }

  /**
   * A follower rejects the items that it cannot transform, and looks whether the table was
   * replaced.
   */
  void acceptFollowing(Grants follower) {
    acceptRecords(follower.write(layout.rejects() + "queue/*"), List.of("dynamodb:DescribeTable"));
  }

  private void acceptRecords(Grants sender, List<String> tableActions) {
    sender
        .send(entrance())
        .write(sentByDatasets())
        .allow(List.of("sqs:GetQueueAttributes"), List.of(entrance().getQueueArn()))
        .useTable(config.connection(), tableActions, Access.resources(config));
  }

  private void addInbox(Worker planner) {
    planner.grants().readVersions(layout.inbox() + "*").write(layout.results() + "*");
    Rule rule =
        Rule.Builder.create(this, "Uploads")
            .eventPattern(
                EventPattern.builder()
                    .source(List.of("aws.s3"))
                    .detailType(List.of("Object Created"))
                    .detail(
                        new TreeMap<>(
                            Map.of(
                                "bucket", Map.of("name", List.of(shared.bucket().getBucketName())),
                                "object",
                                    Map.of("key", List.of(Map.of("prefix", layout.inbox()))))))
                    .build())
            .targets(List.of(new LambdaFunction(planner.function())))
            .build();
    // Given to the rule's target, the queue would gain a statement per rule, past SQS's limit.
    ((CfnResource) requireNonNull(rule.getNode().getDefaultChild()))
        .addPropertyOverride("Targets.0.DeadLetterConfig.Arn", shared.missedEvents().getQueueArn());
    output(
        "Inbox",
        shared.bucket().s3UrlForObject(layout.inbox()),
        "Each file put here is loaded into ");
  }

  private void addWriter(Worker writer, Queues queues) {
    String name = config.name();
    writer.consume(queues.queue(), MESSAGES_PER_BATCH, config.workers().concurrency());
    writer
        .grants()
        .read(sentByDatasets())
        .write(layout.rejects() + "*", layout.bookmarks() + "*", layout.writerError())
        .useTable(config.connection(), Access.writerActions(config), Access.resources(config));
    if (!config.holdOnAlarm().isEmpty()) {
      writer.grants().watchTable(config.connection(), List.of(Access.READ_ALARMS));
    }
    if (Transform.of(config.transform()).needsMaskKey()) {
      writer.grants().readSecret(shared.maskKeyArn());
    }
    shared.monitoring().watchQueue(this, name, queues);
    output("QueueUrl", queues.queue().getQueueUrl(), "The queue of records for ");
    output("DeadLetters", queues.deadLetters().getQueueUrl(), "The dead-letter queue of ");
  }

  /** The source table's definition, and records too large for a message. */
  private String[] sentByDatasets() {
    return new String[] {layout.sourceDefinition(), layout.largeRecords() + "*"};
  }

  private void output(String suffix, String value, String description) {
    shared.output(Names.pascalCase(config.name()) + suffix, value, description + config.name());
  }

  private static TargetConfig configOf(Map<String, Object> keys, ITable table) {
    keys.putIfAbsent("table_handling", TableHandling.USE_EXISTING);
    return TargetConfig.of(keys).withTable(table.getTableName());
  }
}
