package dev.dynaferry.cli.backend.stack;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.dynaferry.aws.Aws;
import dev.dynaferry.aws.catalog.GlueCatalog;
import dev.dynaferry.aws.client.AwsErrors;
import dev.dynaferry.aws.client.JsonService;
import dev.dynaferry.aws.queue.SqsQueue;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.ShellWords;
import dev.dynaferry.cli.backend.AwsContext;
import dev.dynaferry.config.Names;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.config.deploy.Access;
import dev.dynaferry.config.deploy.Deployment;
import dev.dynaferry.sink.snapshot.Catalog;
import dev.dynaferry.store.FileStore;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import software.amazon.awssdk.services.cloudformation.CloudFormationClient;
import software.amazon.awssdk.services.cloudformation.model.Output;
import software.amazon.awssdk.services.cloudformation.model.Stack;
import software.amazon.awssdk.services.lambda.LambdaClient;

/** A deployed stack, as its outputs and its Planners' environments describe it. */
public final class StackClient {
  private static final String PLANNER = "Planner";
  private static final String DEAD_LETTERS = "DeadLetters";

  private final String name;
  private final Aws aws;
  private final Instant deployedAt;
  private final Map<String, String> outputs = new TreeMap<>();
  private final Map<String, Deployment> byPlanner = new HashMap<>();

  public StackClient(String name, Aws aws) {
    this(describe(name, aws), aws);
  }

  private StackClient(Stack stack, Aws aws) {
    this.name = stack.stackName();
    this.aws = aws;
    this.deployedAt = requireNonNullElse(stack.lastUpdatedTime(), stack.creationTime());
    stack.outputs().stream()
        .filter(output -> !output.outputKey().endsWith(PLANNER) || namesAPlanner(output))
        .forEach(output -> outputs.put(output.outputKey(), output.outputValue()));
  }

  private static boolean namesAPlanner(Output output) {
    return requireNonNullElse(output.description(), "").startsWith(Deployment.PLANNER_OUTPUT);
  }

  /** Every stack of the caller's account and Region, whether or not it is Dynaferry's. */
  static List<StackClient> all(Aws aws) {
    try (CloudFormationClient client = aws.build(CloudFormationClient.builder())) {
      return AwsErrors.call(
          "list the stacks of Region " + aws.region(),
          "cloudformation:ListStacks and cloudformation:DescribeStacks",
          () ->
              client.describeStacksPaginator().stacks().stream()
                  .map(stack -> new StackClient(stack, aws))
                  .toList());
    }
  }

  private static Stack describe(String name, Aws aws) {
    try (CloudFormationClient client = aws.build(CloudFormationClient.builder())) {
      return AwsErrors.call(
              "describe the stack " + name,
              "cloudformation:DescribeStacks",
              () -> client.describeStacks(call -> call.stackName(name)))
          .stacks()
          .get(0);
    } catch (Failure e) {
      throw !AwsErrors.code(e).equals("ValidationError")
          ? e
          : Failure.badInput(
              "Cannot find the stack %s in Region %s. Check --stack and --region, or deploy "
                  + "it with `npx cdk deploy`",
              name, aws.region());
    }
  }

  public String name() {
    return name;
  }

  /** Whether a name is its own, or the one that its template was written for. */
  boolean answersTo(String other) {
    return name.equals(other)
        || deployments().stream().anyMatch(deployment -> deployment.stack().equals(other));
  }

  /** When it was last created or updated. */
  public Instant deployedAt() {
    return deployedAt;
  }

  /** What a printed command needs to come back to this stack, starting with a space. */
  public String flags(AwsContext context) {
    return ShellWords.flag("--stack", name) + context.givenFlags();
  }

  /** The queue of the events that no Planner could handle. */
  public SqsQueue missedEvents() {
    return aws.queue(output("MissedEvents"));
  }

  public FileStore bucket() {
    return aws.open("s3://" + output("Bucket"));
  }

  /** Each dataset's and target's deployment. */
  public List<Deployment> deployments() {
    return outputs.keySet().stream().filter(key -> key.endsWith(PLANNER)).map(this::read).toList();
  }

  /** Where its datasets publish their tables. */
  public Catalog catalog() {
    return deployments().stream()
        .flatMap(deployment -> Stream.ofNullable(deployment.glueDatabase()))
        .findAny()
        .<Catalog>map(database -> new GlueCatalog(aws.client(JsonService.GLUE), database))
        .orElse(Catalog.NONE);
  }

  public Deployment dataset(String dataset) {
    return find(dataset, "dataset", deployment -> deployment.dataset() != null);
  }

  Optional<Deployment> findDataset(String dataset) {
    return lookUp(dataset).filter(deployment -> deployment.dataset() != null);
  }

  /** The dataset or the target that has this name. */
  public Deployment named(String name) {
    return find(name, "dataset or target", deployment -> true);
  }

  public Deployment target(String target) {
    return find(target, "target", deployment -> deployment.dataset() == null);
  }

  /** The one target that writes a table. */
  public Deployment targetOfTable(String table) {
    List<Deployment> targets =
        deployments().stream()
            .filter(
                each ->
                    each.dataset() == null && requireNonNull(each.target()).table().equals(table))
            .toList();
    if (targets.size() != 1) {
      throw Failure.badInput(
          "Cannot use table %s through the stack %s: %s",
          table,
          name,
          targets.isEmpty()
              ? "none of its targets writes that table, so its functions may not. Add a target and deploy, or leave out --stack"
              : "several targets write it. Choose one with --target: "
                  + targets.stream().map(Deployment::name).collect(Collectors.joining(", ")));
    }
    return targets.get(0);
  }

  /** Refuses a load for which the target's deployed role lacks a permission. */
  public void checkAllowed(TargetConfig wanted) {
    TargetConfig deployed = requireNonNull(target(wanted.name()).target());
    String obstacle = null;
    List<String> lacking = new ArrayList<>(Access.loaderActions(wanted));
    lacking.removeAll(Access.loaderActions(deployed));
    if (!wanted.table().equals(deployed.table())
        || !wanted.connection().equals(deployed.connection())) {
      obstacle =
          "it is deployed for table %s, and reaches no other table, Region or role"
              .formatted(deployed.table());
    } else if (!lacking.isEmpty()) {
      obstacle =
          "it is deployed with %s, and its role lacks %s"
              .formatted(deployed.tableHandling(), String.join(", ", new TreeSet<>(lacking)));
    }
    if (obstacle != null) {
      throw Failure.badInput(
          "Cannot do that through the target %s: %s. Change the config and deploy, or leave "
              + "out --stack",
          wanted.name(), obstacle);
    }
  }

  /** The URL of a target's record queue. */
  public String queueOf(Deployment target) {
    if (target.targetQueueUrl() == null) {
      throw Failure.badInput(
          "Cannot use the queue of %s: a target that drops or truncates has none. Use "
              + "`dynaferry load --target %s --stack %s`",
          target.name(), target.name(), name);
    }
    return target.targetQueueUrl();
  }

  public String deadLettersOf(Deployment target) {
    queueOf(target);
    return output(Names.pascalCase(target.name()) + DEAD_LETTERS);
  }

  /** A target's record queue, for reading its health. */
  public DeployedQueue queue(Deployment target) {
    return new DeployedQueue(target.name(), queueOf(target), deadLettersOf(target), bucket(), aws);
  }

  private Optional<Deployment> lookUp(String wanted) {
    return Optional.of(Names.pascalCase(wanted) + PLANNER)
        .filter(outputs::containsKey)
        .map(this::read)
        .filter(deployment -> deployment.name().equals(wanted));
  }

  private Deployment find(String wanted, String kind, Predicate<Deployment> isOfKind) {
    return lookUp(wanted)
        .filter(isOfKind)
        .orElseThrow(
            () ->
                Names.notFound(
                    kind,
                    wanted,
                    " in the stack " + name,
                    deployments().stream().filter(isOfKind).map(Deployment::name).toList()));
  }

  private Deployment read(String plannerOutput) {
    return byPlanner.computeIfAbsent(
        plannerOutput,
        key -> {
          String function = output(key);
          try (LambdaClient client = aws.build(LambdaClient.builder())) {
            var environment =
                AwsErrors.call(
                        "read the settings of the function " + function,
                        "lambda:GetFunctionConfiguration",
                        () -> client.getFunctionConfiguration(call -> call.functionName(function)))
                    .environment();
            if (environment == null || !environment.hasVariables()) {
              throw Failure.failed(
                  "Cannot read the settings of the function %s: its environment is withheld."
                      + " Allow kms:Decrypt on its key",
                  function);
            }
            return Deployment.fromEnvironment(environment.variables());
          }
        });
  }

  private String output(String key) {
    String value = outputs.get(key);
    if (value == null) {
      throw Failure.badInput(
          "Cannot use the stack %s: it has no output %s, so it is not Dynaferry's, or not "
              + "yet deployed in full",
          name, key);
    }
    return value;
  }
}
