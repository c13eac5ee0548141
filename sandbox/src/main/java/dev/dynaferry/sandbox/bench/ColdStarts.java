package dev.dynaferry.sandbox.bench;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.base.Failure;
import dev.dynaferry.config.deploy.Deployment;
import dev.dynaferry.sandbox.demo.StackUser;
import dev.dynaferry.sandbox.gateway.Call;
import dev.dynaferry.sandbox.gateway.CallLog;
import dev.dynaferry.sandbox.gateway.Functions;
import dev.dynaferry.sandbox.runtime.RuntimeProcess;
import dev.dynaferry.sandbox.stack.DeployedStack;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.Message;

/**
 * Times each packaged handler from the start of its JVM to its first reply. The calls that it made
 * are then made by a {@link BareHandler}, which is started in the same way.
 */
final class ColdStarts {
  static final List<String> FUNCTIONS =
      List.of(Deployed.PLANNER, Deployed.SCANNER, Deployed.WRITER);
  private static final int TRIES = 7;

  private final Deployed deployed;
  private final DeployedStack stack;
  private final Map<String, List<Double>> real = new HashMap<>();
  private final Map<String, List<Double>> bare = new HashMap<>();

  private ColdStarts(Deployed deployed) {
    this.deployed = deployed;
    this.stack = deployed.stack;
  }

  /** The timings by function. */
  static Map<String, Timing> measure(Deployed deployed) throws IOException, InterruptedException {
    String classFile = BareHandler.class.getName().replace('.', '/') + ".class";
    Path copy = deployed.code.resolve(classFile);
    Files.createDirectories(requireNonNull(copy.getParent()));
    try (InputStream in = requireNonNull(BareHandler.class.getResourceAsStream("/" + classFile))) {
      Files.copy(in, copy);
    }
    return new ColdStarts(deployed).measure();
  }

  private Map<String, Timing> measure() throws InterruptedException {
    StackUser user = new StackUser(stack);
    user.createTable(Deployed.TABLE, Deployed.KEY, List.of());
    user.createTable(BareHandler.NAME, Deployed.KEY, deployed.orders);
    user.bucket().put(BareHandler.NAME, new byte[1]);
    try (SqsClient sqs = stack.aws().client(SqsClient.builder())) {
      String spare = sqs.createQueue(queue -> queue.queueName(BareHandler.NAME)).queueUrl();
      for (int i = 0; i < TRIES; i++) {
        compare(Deployed.WRITER, Deployed.writerEvent(deployed.orders), spare);
        compare(Deployed.PLANNER, "{\"scheduled_time\":\"" + Instant.now() + "\"}", spare);
        scan(sqs, spare);
        Checks.same(
            "the snapshot",
            Fingerprint.of(deployed.orders.stream()),
            Fingerprint.of(user.snapshot("orders").stream()));
        Checks.same("the number of snapshots", i + 1L, user.latest("orders").sequence());
      }
    }
    return FUNCTIONS.stream()
        .collect(
            Collectors.toMap(
                function -> function,
                function ->
                    Timing.ofMedians(
                        requireNonNull(real.get(function)), requireNonNull(bare.get(function)))));
  }

  /** Takes a run to its end, with its first step of scanning in a new JVM. */
  private void scan(SqsClient sqs, String spare) throws InterruptedException {
    String tasks = Deployment.fromEnvironment(stack.environment(Deployed.SCANNER)).taskQueueUrl();
    for (boolean scanned = false; !scanned; ) {
      Message task =
          sqs.receiveMessage(call -> call.queueUrl(tasks).waitTimeSeconds(20)).messages().get(0);
      String event = Deployed.sqsEvent(List.of(task.body()));
      scanned = task.body().contains("\"stage\":\"scan\"");
      if (scanned) {
        compare(Deployed.SCANNER, event, spare);
      } else {
        stack.invoke(Deployed.SCANNER, event);
      }
      sqs.deleteMessage(call -> call.queueUrl(tasks).receiptHandle(task.receiptHandle()));
    }
    stack.resume(Deployed.SCANNER);
    stack.awaitIdle();
    stack.pause(Deployed.SCANNER);
  }

  private void compare(String function, String event, String spareQueue)
      throws InterruptedException {
    List<String> calls =
        time(
            () -> deployed.start(function, stack.environment(function)),
            event,
            real.computeIfAbsent(function, any -> new ArrayList<>()));
    Map<String, String> environment = new HashMap<>(stack.aws().environment());
    environment.putAll(Map.of("BUCKET", stack.bucket(), "QUEUE", spareQueue));
    List<String> repeated =
        time(
            () -> deployed.startHandler(deployed.code, BareHandler.class.getName(), environment),
            String.join(" ", calls),
            bare.computeIfAbsent(function, any -> new ArrayList<>()));
    Checks.same("the bare handler's calls", calls, repeated);
  }

  /** Adds the time of one cold start to a list, and gives the calls that it made. */
  private List<String> time(Supplier<RuntimeProcess> starter, String event, List<Double> millis)
      throws InterruptedException {
    long start = System.nanoTime();
    try (CallLog log = stack.aws().gateway().record();
        RuntimeProcess process = starter.get()) {
      Functions.Result result = process.invoke(event);
      millis.add(Timing.millisSince(start));
      if (result.failed() || result.payload().contains("itemIdentifier")) {
        throw Failure.failed("Cannot time a cold start: the function replied " + result.payload());
      }
      return log.calls().stream().map(Call::action).toList();
    }
  }
}
