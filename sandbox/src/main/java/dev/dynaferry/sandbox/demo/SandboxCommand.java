package dev.dynaferry.sandbox.demo;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.base.Failure;
import dev.dynaferry.config.Config;
import dev.dynaferry.fake.CapacityModel;
import dev.dynaferry.sandbox.server.Checkout;
import dev.dynaferry.sandbox.server.LocalAws;
import dev.dynaferry.sandbox.stack.DeployedStack;
import dev.dynaferry.sandbox.stack.SamVariables;
import dev.dynaferry.sandbox.stack.StackOptions;
import dev.dynaferry.sandbox.stack.Synthesis;
import java.io.PrintWriter;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.Deque;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Keeps a config's stack running until the process is stopped. */
@Command(
    name = "sandbox",
    description = {
      "Run your config's stack on local servers, with no AWS account, until Ctrl-C.",
      "Schedules and sweeps follow the clock. Tables, queues and files end with the sandbox."
    })
public final class SandboxCommand implements Callable<Integer> {
  @Spec @Nullable CommandSpec spec;

  @Option(
      names = "--config",
      paramLabel = "FILE",
      description = "The config to deploy. Default: ${DEFAULT-VALUE}.")
  Path config = Path.of("dynaferry.yaml");

  @Option(
      names = "--env-vars",
      paramLabel = "FILE",
      description =
          "Where to write the variables for `sam local invoke`. Default: where samplconfig.toml looks.")
  Path samVariables = Checkout.root().resolve(".dynaferry/sandbox-env.json");

  @Option(
      names = "--bridge-address",
      paramLabel = "ADDRESS",
      description =
          "Listen on Docker's bridge too, usually 172.17.0.1, as `sam local invoke` needs on Linux. Whoever can reach that address has full access. Default: loopback only.")
  @Nullable InetAddress bridge;

  @Option(
      names = "--enforce-capacity",
      description =
          "Throttle as DynamoDB does: by the capacity of each table, index and partition key, and the limits of each stream's shards. Default: never throttle.")
  boolean enforcesCapacity;

  @Override
  public Integer call() throws InterruptedException {
    PrintWriter out = requireNonNull(spec).commandLine().getOut();
    PrintWriter log = requireNonNull(spec).commandLine().getErr();
    if (bridge != null && bridge.isAnyLocalAddress()) {
      throw Failure.badInput(
          "Cannot listen on every address: the sandbox checks no credentials. Give --bridge-address the address of Docker's bridge, usually 172.17.0.1");
    }
    String name = Config.readDeployable(config).stack().name();
    log.println("Synthesizing " + config + " and starting the servers...");

    Deque<Runnable> stops = new ConcurrentLinkedDeque<>();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> stops.forEach(Runnable::run)));
    Synthesis synthesis = Synthesis.start(config);
    LocalAws aws = LocalAws.startTemporary();
    stops.push(aws::close);
    if (enforcesCapacity) {
      aws.gateway().capacities().enforce(CapacityModel.FULL_BURST);
      aws.gateway().streams().enforceLimits();
    }
    if (bridge != null) {
      aws.gateway().listenOn(bridge);
    }
    DeployedStack stack =
        DeployedStack.deploy(
            aws,
            synthesis.template(),
            StackOptions.REAL_TIME
                .named(name)
                .withLog((function, line) -> log.println(function + " " + line)));
    stops.push(stack::close);
    stack.calls().close(); // Nobody reads it here, and it would grow for as long as this runs.

    // The file outlives the sandbox, since a dead endpoint still keeps SAM from real AWS.
    SamVariables.write(stack, SamVariables.DOCKER_HOST, samVariables);
    describe(stack, out);
    new CountDownLatch(1).await();
    return 0;
  }

  private void describe(DeployedStack stack, PrintWriter out) {
    out.println();
    out.println(
        "The stack "
            + stack.name()
            + " is running, with every service at "
            + stack.aws().endpoint());
    out.println();
    Map<String, String> places = new TreeMap<>(stack.outputs());
    places.keySet().removeIf(output -> output.endsWith("Planner"));
    int width = places.keySet().stream().mapToInt(String::length).max().orElse(0);
    places.forEach(
        (name, value) -> out.println("  " + name + " ".repeat(width + 2 - name.length()) + value));
    out.println();
    out.println("The bucket's files:  " + stack.bucketFolder());
    out.println("SAM's --env-vars:    " + samVariables);
    out.println(
        "Docker's bridge:     "
            + (bridge == null
                ? "not served. SAM on Linux needs --bridge-address, except with Docker Desktop"
                : bridge.getHostAddress()));
    out.println();
    out.println("To point dynaferry, aws or an SDK here, in another shell:");
    out.println();
    out.println(
        "  unset AWS_PROFILE AWS_SESSION_TOKEN AWS_ENDPOINT_URL_DYNAMODB AWS_ENDPOINT_URL_S3 AWS_ENDPOINT_URL_SQS");
    stack
        .aws()
        .environment()
        .forEach((name, value) -> out.println("  export " + name + "=" + value));
    out.println("  ./dynaferry runs --stack " + stack.name());
    out.println();
    out.println(
        "Give `aws sqs` --endpoint-url too: in version 1 it ignores the variable, and calls AWS.");
    out.println("The functions' logs follow. Ctrl-C stops the sandbox, and discards its data.");
  }
}
