package dev.dynaferry.infra;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.config.Names;
import dev.dynaferry.config.Workers;
import dev.dynaferry.config.deploy.Access;
import dev.dynaferry.config.deploy.Deployment;
import dev.dynaferry.store.StorageLayout;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import software.amazon.awscdk.CfnResource;
import software.amazon.awscdk.Duration;
import software.amazon.awscdk.Stack;
import software.amazon.awscdk.services.iam.Role;
import software.amazon.awscdk.services.iam.ServicePrincipal;
import software.amazon.awscdk.services.lambda.Architecture;
import software.amazon.awscdk.services.lambda.Function;
import software.amazon.awscdk.services.lambda.RecursiveLoop;
import software.amazon.awscdk.services.lambda.Runtime;
import software.amazon.awscdk.services.logs.LogGroup;
import software.amazon.awscdk.services.scheduler.CfnSchedule;
import software.constructs.Construct;

/** What datasets and targets have alike: a Planner with its sweep, and a worker of tasks. */
final class RunFunctions {
  private static final int LEAST_CONCURRENCY = 2;

  private final Construct scope;
  private final Dynaferry shared;
  private final Deployment deployment;
  private final String name;
  private final StorageLayout layout;
  private final Workers workers;
  private final Queues tasks;
  private final Map<String, String> environment;
  private final LogGroup logs;

  RunFunctions(
      Construct scope, Dynaferry shared, Deployment deployment, Workers workers, Queues tasks) {
    this.scope = scope;
    this.shared = shared;
    this.deployment = deployment;
    this.name = deployment.name();
    this.layout = new StorageLayout(name);
    this.workers = workers;
    this.tasks = tasks;
    this.environment = new TreeMap<>(deployment.toEnvironment());
    environment.put(Deployment.MASK_SECRET, shared.maskKeyArn());
    this.logs = LogGroup.Builder.create(scope, "Logs").removalPolicy(Dynaferry.LASTING).build();
    ((CfnResource) requireNonNull(logs.getNode().getDefaultChild()))
        .addPropertyOverride("RetentionInDays", shared.props().logRetentionDays());
  }

  Worker planner() {
    Worker planner = worker(Worker.Kind.PLANNER);
    // A sweep may be the one to see off a run, and so to remove what that must not keep.
    planner
        .grants()
        .writeAndDelete(layout.state() + "*")
        .read(layout.staging() + "*")
        .delete(layout.staging() + "*")
        .send(tasks.queue())
        .send(shared.missedEvents())
        .putEvents();
    planner.consume(tasks.deadLetters(), 1, LEAST_CONCURRENCY);
    Grants.allow(
        shared.schedulerRole(), "lambda:InvokeFunction", planner.function().getFunctionArn());
    String input = shared.monitoring().watchSweeps(deployment, planner.function());
    schedule("Sweep", planner, "rate(5 minutes)", "UTC", input);
    shared.output(
        Names.pascalCase(name) + "Planner",
        planner.function().getFunctionName(),
        Deployment.PLANNER_OUTPUT + name);
    return planner;
  }

  Worker taskWorker(Worker.Kind kind) {
    Worker worker = worker(kind);
    worker
        .grants()
        .writeAndDelete(layout.state() + "*", layout.staging() + "*", layout.folder() + "*")
        .send(tasks.queue())
        .putEvents();
    worker.consume(tasks.queue(), 1, workers.concurrency());
    return worker;
  }

  Worker worker(Worker.Kind kind) {
    Stack stack = Stack.of(scope);
    Grants grants =
        new Grants(stack, shared.bucket())
            .allow(
                List.of("logs:CreateLogStream", "logs:PutLogEvents"),
                List.of(logs.getLogGroupArn()));
    Role role =
        Role.Builder.create(scope, kind.label + "Role")
            .assumedBy(new ServicePrincipal("lambda.amazonaws.com"))
            .path(Access.rolePath(stack.getStackName(), name))
            .inlinePolicies(Map.of(kind.label, grants.document()))
            .build();
    Function function =
        Function.Builder.create(scope, kind.label)
            .description("Dynaferry: the " + kind.label + " of " + name)
            .runtime(Runtime.JAVA_25)
            .architecture(Architecture.ARM_64)
            .code(shared.code())
            .handler(kind.handler)
            .memorySize(workers.memoryMb())
            .timeout(Duration.seconds(kind.timeoutSeconds))
            .environment(kind.takesSteps() ? Deployment.forTasks(environment) : environment)
            .role(role.withoutPolicyUpdates())
            .logGroup(logs)
            // A task continues by sending itself a message, and all that follows carries its trace.
            .recursiveLoop(RecursiveLoop.ALLOW)
            .deadLetterQueue(kind == Worker.Kind.PLANNER ? shared.missedEvents() : null)
            .build();
    ((CfnResource) requireNonNull(function.getNode().getDefaultChild()))
        .addMetadata("SamResourceId", Names.pascalCase(name) + kind.label);
    shared.monitoring().watchFunction(function, name + " " + kind.label);
    Worker worker = new Worker(function, grants);
    Optional.ofNullable(shared.props().key()).ifPresent(worker::useKey);
    Optional.ofNullable(shared.props().vpc()).ifPresent(worker::runIn);
    return worker;
  }

  void schedule(String id, Worker planner, String expression, String timezone, String input) {
    CfnSchedule.Builder.create(scope, id)
        .scheduleExpression(expression)
        .scheduleExpressionTimezone(timezone)
        .flexibleTimeWindow(CfnSchedule.FlexibleTimeWindowProperty.builder().mode("OFF").build())
        .target(
            CfnSchedule.TargetProperty.builder()
                .arn(planner.function().getFunctionArn())
                .roleArn(shared.schedulerRole().getRoleArn())
                .input(input)
                .deadLetterConfig(
                    CfnSchedule.DeadLetterConfigProperty.builder()
                        .arn(shared.missedEvents().getQueueArn())
                        .build())
                .build())
        .build()
        .getNode()
        .addDependency(shared.schedulerRole());
  }
}
