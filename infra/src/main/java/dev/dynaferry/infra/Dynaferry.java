package dev.dynaferry.infra;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import dev.dynaferry.base.Failure;
import dev.dynaferry.config.ConfigRules;
import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.config.TargetConfig;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import software.amazon.awscdk.ArnComponents;
import software.amazon.awscdk.CfnOutput;
import software.amazon.awscdk.CfnResource;
import software.amazon.awscdk.Duration;
import software.amazon.awscdk.RemovalPolicy;
import software.amazon.awscdk.Stack;
import software.amazon.awscdk.Token;
import software.amazon.awscdk.services.glue.CfnDatabase;
import software.amazon.awscdk.services.iam.PolicyStatement;
import software.amazon.awscdk.services.iam.Role;
import software.amazon.awscdk.services.iam.ServicePrincipal;
import software.amazon.awscdk.services.lambda.Code;
import software.amazon.awscdk.services.s3.IBucket;
import software.amazon.awscdk.services.scheduler.CfnSchedule;
import software.amazon.awscdk.services.secretsmanager.ISecret;
import software.amazon.awscdk.services.secretsmanager.Secret;
import software.amazon.awscdk.services.secretsmanager.SecretStringGenerator;
import software.amazon.awscdk.services.sqs.Queue;
import software.amazon.awscdk.services.sqs.QueueEncryption;
import software.constructs.Construct;
import software.constructs.IConstruct;

/**
 * What the datasets and targets of a stack share: the bucket, the Glue database, the dashboard and
 * the alarms. A stack has one.
 */
public final class Dynaferry extends Construct {
  /**
   * For what cannot be made again. It stays when it leaves the template or the stack is deleted,
   * but not when the deployment that created it is rolled back.
   */
  static final RemovalPolicy LASTING = RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE;

  /** Another resource refers to each of these, so to name one in DependsOn would be redundant. */
  private static final Set<String> AWAITED_THROUGH_OTHERS =
      Set.of("AWS::Lambda::Function", "AWS::IAM::Role", "AWS::SQS::Queue");

  private final DynaferryProps props;
  private final IBucket bucket;
  private final Code code = LambdaAsset.code();
  private final Monitoring monitoring;
  private final Queue missedEvents;
  private final Role schedulerRole;
  private final ISecret maskKey;
  private final List<DatasetConfig> datasets = new ArrayList<>();
  private final List<TargetConfig> targets = new ArrayList<>();
  private final Map<String, Target> targetsByName = new HashMap<>();
  private @Nullable String database;

  public Dynaferry(Construct scope, String id) {
    this(scope, id, DynaferryProps.DEFAULTS);
  }

  public Dynaferry(Construct scope, String id, DynaferryProps props) {
    super(scope, id);
    this.props = props;
    bucket =
        props.bucket() == null ? Storage.create(this, props.key()) : Storage.adopt(props.bucket());
    monitoring = new Monitoring(this, "Monitoring", props.alarmTopic());
    missedEvents =
        Queue.Builder.create(this, "MissedEvents")
            .encryption(QueueEncryption.SQS_MANAGED)
            .enforceSsl(true)
            .retentionPeriod(Duration.days(14))
            .build();
    missedEvents.addToResourcePolicy(
        PolicyStatement.Builder.create()
            .principals(List.of(new ServicePrincipal("events.amazonaws.com")))
            .actions(List.of("sqs:SendMessage"))
            .resources(List.of(missedEvents.getQueueArn()))
            .conditions(
                Map.of(
                    "ArnLike",
                    Map.of(
                        "aws:SourceArn",
                        Stack.of(this)
                            .formatArn(
                                ArnComponents.builder()
                                    .service("events")
                                    .resource("rule/*")
                                    .build()))))
            .build());
    monitoring.watchMissedEvents(this, missedEvents);
    schedulerRole =
        Role.Builder.create(this, "SchedulerRole")
            .assumedBy(
                new ServicePrincipal("scheduler.amazonaws.com")
                    .withConditions(
                        Map.of(
                            "StringEquals",
                            Map.of("aws:SourceAccount", Stack.of(this).getAccount()))))
            .build();
    Grants.allow(schedulerRole, "sqs:SendMessage", missedEvents.getQueueArn());
    maskKey = requireNonNullElseGet(props.maskSecret(), this::createMaskKey);
    output("Bucket", bucket.getBucketName(), "Holds snapshots, backups, rejects and inboxes");
    output("MaskSecret", maskKey.getSecretArn(), "Holds the key of masks");
  }

  private Secret createMaskKey() {
    return Secret.Builder.create(this, "MaskKey")
        .description(
            "Dynaferry: the key of hash() and fake_email(). Another one changes every mask")
        // CloudFormation generates another text when these change.
        .generateSecretString(
            SecretStringGenerator.builder().passwordLength(64).excludePunctuation(true).build())
        .encryptionKey(props.key())
        .removalPolicy(LASTING)
        .build();
  }

  public IBucket bucket() {
    return bucket;
  }

  DynaferryProps props() {
    return props;
  }

  Code code() {
    return code;
  }

  Monitoring monitoring() {
    return monitoring;
  }

  /** Keeps the schedule and upload events that a Planner could not be given, or failed on. */
  Queue missedEvents() {
    return missedEvents;
  }

  String maskKeyArn() {
    return maskKey.getSecretArn();
  }

  Role schedulerRole() {
    return schedulerRole;
  }

  /**
   * Holds the schedules back until the rest of the stack exists. A sweep fires as soon as it is
   * created and writes to the bucket, which a rollback could then not delete.
   *
   * <p>Every schedule waits for its role's policy, so that alone lists the others, and the template
   * stays small. This is only for a stack that holds nothing else: an app's own dependencies could
   * close a cycle.
   */
  void startSchedulesLast() {
    IConstruct policy = schedulerRole.getNode().findChild("DefaultPolicy");
    IConstruct own = policy.getNode().getDefaultChild();
    policy
        .getNode()
        .addDependency(
            Stack.of(this).getNode().findAll().stream()
                .filter(
                    each ->
                        each instanceof CfnResource resource
                            && !resource.equals(own)
                            && !(resource instanceof CfnSchedule)
                            && !AWAITED_THROUGH_OTHERS.contains(resource.getCfnResourceType()))
                .toArray(IConstruct[]::new));
  }

  /** The Glue database's name. Unless it exists, it is created for the first caller. */
  String glueDatabase() {
    if (database == null) {
      database =
          props.glueDatabaseExists() ? requireNonNull(props.glueDatabase()) : createDatabase();
      output("GlueDatabase", database, "Holds the tables of Parquet snapshots");
    }
    return database;
  }

  private String createDatabase() {
    Stack stack = Stack.of(this);
    if (props.glueDatabase() == null && Token.isUnresolved(stack.getStackName())) {
      throw Failure.badInput(
          "Cannot name the Glue database: a nested stack has no name yet; set glueDatabase");
    }
    String name =
        requireNonNullElse(
            props.glueDatabase(), stack.getStackName().toLowerCase(Locale.ROOT).replace('-', '_'));
    CfnDatabase created =
        CfnDatabase.Builder.create(this, "Database")
            .catalogId(stack.getAccount())
            .databaseInput(CfnDatabase.DatabaseInputProperty.builder().name(name).build())
            .build();
    created.applyRemovalPolicy(LASTING);
    return created.getRef();
  }

  /** Checks a new dataset against the others, and returns the target that it sends to. */
  @Nullable Target admit(DatasetConfig dataset) {
    datasets.add(dataset);
    ConfigRules.checkDeployable(datasets, targets);
    SettingsInWords.addTo(Stack.of(this), dataset.name(), dataset);
    return targetsByName.get(dataset.sendTo());
  }

  void admit(TargetConfig config, Target target) {
    targets.add(config);
    ConfigRules.checkDeployable(datasets, targets);
    SettingsInWords.addTo(Stack.of(this), config.name(), config);
    targetsByName.put(config.name(), target);
  }

  /** A stack output under this very name, by which the command line finds things. */
  void output(String name, String value, String description) {
    CfnOutput.Builder.create(this, name + "Output")
        .value(value)
        .description(description)
        .build()
        .overrideLogicalId(name);
  }
}
