package dev.dynaferry.sandbox.stack;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.base.Failure;
import dev.dynaferry.sandbox.gateway.CallLog;
import dev.dynaferry.sandbox.gateway.Denial;
import dev.dynaferry.sandbox.gateway.Functions;
import dev.dynaferry.sandbox.gateway.Gateway;
import dev.dynaferry.sandbox.server.LocalAws;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A template at work in the sandbox. Datasets and targets go by their names in the config, and
 * functions by their short names, such as {@code OrdersScanner}.
 */
public final class DeployedStack implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private final Platform platform;
  private final Gateway gateway;
  private final CallLog calls;
  private final Map<String, LocalFunction> functions = new TreeMap<>();
  private final Map<String, StackQueue> queuesByArn = new LinkedHashMap<>();
  private final List<EventSourceMapping> mappings = new ArrayList<>();
  private final Map<String, String> outputs = new LinkedHashMap<>();
  private final Triggers triggers;

  private DeployedStack(LocalAws aws, Template template, StackOptions options) {
    platform = new Platform(aws, template, options);
    gateway = aws.gateway();
    for (Resource function : template.functions()) {
      FunctionSettings settings = FunctionSettings.read(function, template, platform.resolver());
      functions.put(settings.shortName(), new LocalFunction(platform, settings));
    }
    triggers = new Triggers(platform, this::functionAt);
    calls = gateway.record();
  }

  /** Creates the template's resources, under names of their own, and starts its triggers. */
  public static DeployedStack deploy(LocalAws aws, Template template, StackOptions options) {
    DeployedStack stack = new DeployedStack(aws, template, options);
    try {
      stack.createStorage();
      stack.connect();
      return stack;
    } catch (RuntimeException e) {
      stack.close();
      throw e;
    }
  }

  /** Deploys a config to {@link LocalAws#shared}, as tests do. */
  public static DeployedStack deploy(Path config, StackOptions options) {
    Synthesis synthesis = Synthesis.start(config);
    return deploy(LocalAws.shared(), synthesis.template(), options);
  }

  private void createStorage() {
    Template template = platform.template();
    Resolver resolver = platform.resolver();
    for (Resource bucket : template.resources("AWS::S3::Bucket")) {
      gateway
          .buckets()
          .create(
              resolver.name(bucket),
              bucket.property("VersioningConfiguration").path("Status").asText().equals("Enabled"),
              bucket.properties().findPath("EventBridgeEnabled").asBoolean());
    }
    template
        .resources("AWS::Glue::Database")
        .forEach(each -> createEmptyDatabase(resolver.name(each)));
    template
        .resources("AWS::SecretsManager::Secret")
        .forEach(each -> gateway.secrets().generate(resolver.arn(each)));
    // What a config names as existing is made up here.
    givenOutput("Bucket").ifPresent(name -> gateway.buckets().create(name, true, true));
    givenOutput("GlueDatabase").ifPresent(gateway.glue()::createDatabase);
    givenOutput("MaskSecret").ifPresent(gateway.secrets()::generate);
    template.resources("AWS::SQS::Queue").stream()
        .sorted(Comparator.comparing(queue -> queue.properties().has("RedrivePolicy")))
        .forEachOrdered(
            queue -> queuesByArn.put(resolver.arn(queue), StackQueue.create(queue, platform)));
  }

  /** An output's value, unless it comes from one of the stack's resources. */
  private Optional<String> givenOutput(String name) {
    return Optional.ofNullable(template().section("Outputs").path(name).path("Value").textValue());
  }

  private void connect() {
    Resolver resolver = platform.resolver();
    for (Resource mapping : platform.template().resources("AWS::Lambda::EventSourceMapping")) {
      mappings.add(
          new EventSourceMapping(
              platform,
              mapping,
              requireNonNull(
                  queuesByArn.get(resolver.property(mapping, "EventSourceArn").asText())),
              functionAt(resolver.property(mapping, "FunctionName").asText()).orElseThrow()));
    }
    JsonNode resolved = resolver.resolve(platform.template().section("Outputs"));
    resolved.forEachEntry((key, output) -> outputs.put(key, output.path("Value").asText()));
    ConfiguredRoles.register(functions(), gateway.roles());
    gateway.stacks().add(name(), resolver.stackId(), resolved);
    functions
        .values()
        .forEach(function -> gateway.functions().add(function.settings().name(), function));
    gateway.events().subscribe(triggers);
    mappings.forEach(gateway.queues()::watch);
    mappings.forEach(EventSourceMapping::start);
    if (platform.options().byTheClock()) {
      triggers.followTheClock();
    }
  }

  public LocalAws aws() {
    return platform.aws();
  }

  public Template template() {
    return platform.template();
  }

  public String name() {
    return platform.options().name();
  }

  public Map<String, String> outputs() {
    return Collections.unmodifiableMap(outputs);
  }

  /**
   * The properties of its resources of a type, as CloudFormation would pass them, by logical id.
   */
  public Map<String, JsonNode> deployed(String type) {
    Map<String, JsonNode> found = new TreeMap<>();
    for (Resource resource : template().resources(type)) {
      found.put(resource.id(), platform.resolver().resolve(resource.properties()));
    }
    return found;
  }

  /** The name of the bucket that is the root of snapshots, rejects and inboxes. */
  public String bucket() {
    return requireNonNull(outputs.get("Bucket"));
  }

  /** The bucket's objects, as files. */
  public Path bucketFolder() {
    return aws().bucketFolder(bucket());
  }

  /** The URL of a target's record queue. */
  public String queueUrl(String target) {
    return mappingOf(functionOf(target, "Writer")).queue().url();
  }

  public List<FunctionSettings> functions() {
    return functions.values().stream().map(LocalFunction::settings).toList();
  }

  /** All that Lambda would set for a new instance of a function, with its role's credentials. */
  public Map<String, String> environment(String function) {
    return function(function).environment(function(function).startSession());
  }

  /** Sends a dataset's planner its schedule's own input, and does not wait. */
  public void fire(String dataset, Instant scheduledTime) {
    triggers.fire(functionOf(dataset, "Planner"), scheduledTime);
  }

  /** Fires the sweep of every dataset and target, and does not wait. */
  public void sweep() {
    triggers.sweep(planner -> true);
  }

  public void sweep(String datasetOrTarget) {
    triggers.sweep(functionOf(datasetOrTarget, "Planner")::equals);
  }

  /** Runs a function and waits. An event from {@link #invocations} makes this a duplicate. */
  public Functions.Result invoke(String function, String event) {
    return function(function).invoke(event);
  }

  /** Leaves the next batches that a function completes on its queue, so that they come again. */
  public void redeliver(String function, int batches) {
    mappingOf(function(function)).loseAcknowledgements(batches);
  }

  /** Lets messages wait on a function's queue until {@link #resume}. */
  public void pause(String function) {
    mappingOf(function(function)).setPaused(true);
  }

  public void resume(String function) {
    mappingOf(function(function)).setPaused(false);
  }

  /** Waits until nothing runs and no message waits for a function that is not paused. */
  public void awaitIdle() {
    awaitIdle(PATIENCE);
  }

  public void awaitIdle(Duration timeout) {
    await(
        "the stack is idle",
        timeout,
        () ->
            platform.isIdleAnd(
                () -> mappings.stream().allMatch(EventSourceMapping::hasNothingToDeliver)));
  }

  /** Waits for a condition; or fails, with the denials and the end of the log. */
  public void await(String what, BooleanSupplier condition) {
    await(what, PATIENCE, condition);
  }

  private void await(String what, Duration timeout, BooleanSupplier condition) {
    long start = System.nanoTime();
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() - start > timeout.toNanos()) {
        throw Failure.failed("Cannot wait any longer until " + what + ".\n" + diagnosis());
      }
      try {
        Thread.sleep(25);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw Failure.failed("Cannot wait until " + what + ": interrupted");
      }
    }
  }

  private String diagnosis() {
    List<String> lines = logs();
    return Stream.of(
            messagesByQueue().entrySet().stream()
                .map(queue -> queue.getKey() + " holds " + queue.getValue()),
            denials().stream().map(Denial::message).distinct(),
            lines.stream().skip(Math.max(0, lines.size() - 20)))
        .flatMap(Function.identity())
        .collect(Collectors.joining("\n"));
  }

  /**
   * How many messages each queue holds that holds any, by URL. When idle, they are dead letters.
   */
  public Map<String, Long> messagesByQueue() {
    Map<String, Long> sizes = new TreeMap<>();
    queuesByArn.values().forEach(queue -> sizes.put(queue.url(), queue.size()));
    sizes.values().removeIf(size -> size == 0);
    return sizes;
  }

  /** The finished invocations of all functions, oldest first. */
  public List<Invocation> invocations() {
    return platform.history().invocations();
  }

  public List<Invocation> invocations(String function) {
    String known = function(function).settings().shortName();
    return invocations().stream().filter(each -> each.function().equals(known)).toList();
  }

  /** The lines that the functions have logged, metrics among them. */
  public List<String> logs() {
    return platform.history().lines();
  }

  /** Every call to the sandbox since the stack was deployed, whoever made it. */
  public CallLog calls() {
    return calls;
  }

  /** The calls, and the triggers, that were refused for want of a permission. */
  public List<Denial> denials() {
    return Stream.concat(calls.denials().stream(), platform.history().denials().stream()).toList();
  }

  /** Stops the functions and removes the queues. The bucket and the tables stay, as on AWS. */
  @Override
  public void close() {
    gateway.events().unsubscribe(triggers);
    mappings.forEach(mapping -> mapping.setPaused(true));
    mappings.forEach(gateway.queues()::unwatch);
    platform.close();
    functions().forEach(function -> gateway.functions().remove(function.name()));
    gateway.stacks().remove(name());
    queuesByArn.values().forEach(StackQueue::remove);
    queuesByArn.clear();
    calls.close();
  }

  /** The tables of an earlier stack of this name would show that stack's bucket. */
  private void createEmptyDatabase(String name) {
    gateway.glue().deleteDatabase(name);
    gateway.glue().createDatabase(name);
  }

  private LocalFunction function(String name) {
    return functionOf(name, "");
  }

  /** Finds OrdersReplicaWriter from "orders-replica" and "Writer". */
  private LocalFunction functionOf(String owner, String role) {
    String wanted = owner.replaceAll("[^A-Za-z0-9]", "") + role;
    return functions.values().stream()
        .filter(function -> function.settings().shortName().equalsIgnoreCase(wanted))
        .findFirst()
        .orElseThrow(
            () ->
                Failure.failed(
                    "Cannot find the function "
                        + wanted
                        + ": the stack has "
                        + functions.keySet()));
  }

  private Optional<LocalFunction> functionAt(String arnOrName) {
    return functions.values().stream()
        .filter(
            function ->
                List.of(function.settings().arn(), function.settings().name()).contains(arnOrName))
        .findFirst();
  }

  private EventSourceMapping mappingOf(LocalFunction function) {
    String name = function.settings().shortName();
    return mappings.stream()
        .filter(mapping -> mapping.functionName().equals(name))
        .findFirst()
        .orElseThrow(() -> Failure.failed("Cannot find the queue of " + name + ": it has none"));
  }
}
