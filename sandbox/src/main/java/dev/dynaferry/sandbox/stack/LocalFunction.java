package dev.dynaferry.sandbox.stack;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.amazonaws.services.lambda.runtime.RequestStreamHandler;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Json;
import dev.dynaferry.sandbox.gateway.Functions;
import dev.dynaferry.sandbox.gateway.protocol.Wire;
import dev.dynaferry.sandbox.iam.Credentials;
import dev.dynaferry.sandbox.runtime.EventSerialization;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.reflect.InvocationTargetException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A function whose handler runs in this JVM: warm instances, each with its own role session. */
final class LocalFunction implements Functions.Hosted {
  private static final int RECURSION_LIMIT = 16;
  private static final List<Duration> RETRIES =
      List.of(Duration.ofMinutes(1), Duration.ofMinutes(2));

  private final Platform platform;
  private final FunctionSettings settings;
  private final Deque<Instance> warm = new ConcurrentLinkedDeque<>();

  LocalFunction(Platform platform, FunctionSettings settings) {
    this.platform = platform;
    this.settings = settings;
  }

  FunctionSettings settings() {
    return settings;
  }

  Credentials startSession() {
    return platform
        .aws()
        .gateway()
        .roles()
        .startSession(
            settings.shortName(),
            settings.roleArn(),
            settings.name(),
            settings.policy(),
            Instant.MAX);
  }

  /** The template's variables and Lambda's own, with the sandbox's endpoint. */
  Map<String, String> environment(Credentials credentials) {
    Map<String, String> environment = new TreeMap<>(settings.variables());
    environment.putAll(platform.aws().environment());
    environment.putAll(credentials.environment());
    environment.put("AWS_LAMBDA_FUNCTION_NAME", settings.name());
    environment.put("AWS_LAMBDA_FUNCTION_VERSION", "$LATEST");
    environment.put(
        "AWS_LAMBDA_FUNCTION_MEMORY_SIZE", Integer.toString(settings.memoryMegabytes()));
    environment.putAll(platform.options().environment());
    return environment;
  }

  @Override
  public JsonNode configuration() {
    return settings.describe();
  }

  @Override
  public Functions.Result invoke(String event) {
    try {
      Invocation invocation = invoke(event, Stream.of());
      return new Functions.Result(invocation.reply(), invocation.failed());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw Failure.failed("Cannot invoke " + settings.shortName() + ": interrupted");
    }
  }

  /** Invokes the function in the chains of the messages that the event holds. */
  Invocation invoke(String event, Stream<Map<String, Integer>> chains) throws InterruptedException {
    Map<String, Integer> chain = Lineages.extend(chains, settings.shortName());
    Invocation invocation =
        settings.mayRecurse() || chain.getOrDefault(settings.shortName(), 0) <= RECURSION_LIMIT
            ? run(event, chain)
            : failure(event, "RecursiveInvocationException", "Lambda has stopped a recursive loop");
    platform.history().add(invocation);
    return invocation;
  }

  @Override
  public void invokeLater(String event) {
    platform.asJob(
        () -> {
          Iterator<Duration> retries = RETRIES.iterator();
          for (Invocation last = invoke(event, Stream.of());
              last.failed();
              last = invoke(event, Stream.of())) {
            if (!retries.hasNext()) {
              keepAsDeadLetter(last);
              return;
            }
            Thread.sleep(platform.options().retryAfter(retries.next()).toMillis());
          }
        });
  }

  /** As Lambda does, it keeps the last error's message beside the event. */
  private void keepAsDeadLetter(Invocation failed) {
    Resolver resolver = platform.resolver();
    ObjectNode message = Json.object().put("MessageBody", failed.event());
    message
        .putObject("MessageAttributes")
        .putObject("ErrorMessage")
        .put("DataType", "String")
        .put("StringValue", Wire.parse(failed.reply()).path("errorMessage").asText("none"));
    resolver
        .find("AWS::SQS::Queue", settings.deadLetterArn())
        .ifPresent(
            queue ->
                platform
                    .aws()
                    .gateway()
                    .queues()
                    .call("SendMessage", message.put("QueueUrl", resolver.queueUrl(queue))));
  }

  private Invocation run(String event, Map<String, Integer> chain) throws InterruptedException {
    Duration timeout = requireNonNullElse(platform.options().timeout(), settings.timeout());
    Instance instance;
    try {
      instance = warm.pollFirst();
      if (instance == null) {
        instance = start();
      }
    } catch (ReflectiveOperationException e) {
      return failure(
          event, e instanceof InvocationTargetException wrapper ? wrapper.getTargetException() : e);
    }
    platform.lineages().invoking(instance.accessKeyId(), chain);
    Instance serving = instance;
    Future<String> reply =
        platform
            .threads()
            .submit(
                () ->
                    serving.handle(event, new InvocationContext(settings, timeout, serving.log())));
    try {
      Invocation invocation =
          new Invocation(
              settings.shortName(),
              event,
              reply.get(timeout.toMillis(), TimeUnit.MILLISECONDS),
              false);
      warm.addFirst(instance);
      return invocation;
    } catch (ExecutionException e) {
      warm.addFirst(instance);
      return failure(event, requireNonNullElse(e.getCause(), e));
    } catch (TimeoutException e) {
      return failure(
          event, "Sandbox.Timedout", "Task timed out after " + timeout.toMillis() + " ms");
    } finally {
      // A thread cannot be killed as Lambda kills a process, but it can lose its credentials.
      if (!reply.isDone()) {
        platform.aws().gateway().roles().expireSession(instance.accessKeyId());
        reply.cancel(true);
      }
    }
  }

  private Instance start() throws ReflectiveOperationException {
    Credentials credentials = startSession();
    PrintStream log =
        new PrintStream(
            new LineStream(line -> platform.log(settings.shortName(), line)), true, UTF_8);
    Object handler =
        Class.forName(settings.handler().split("::")[0])
            .getConstructor(Map.class, Clock.class, PrintStream.class)
            .newInstance(environment(credentials), platform.options().clock(), log);
    return new Instance(EventSerialization.around(handler), credentials.accessKeyId(), log);
  }

  /** Logs an error that leaves a handler in full, as Lambda does, so that tests can see a leak. */
  private Invocation failure(String event, Throwable error) {
    error.printStackTrace(
        new PrintStream(
            new LineStream(line -> platform.log(settings.shortName(), line)), true, UTF_8));
    return new Invocation(
        settings.shortName(),
        event,
        errorObject(error.getClass().getName(), error.getMessage()),
        true);
  }

  private Invocation failure(String event, String type, String message) {
    platform.log(settings.shortName(), message);
    return new Invocation(settings.shortName(), event, errorObject(type, message), true);
  }

  private static String errorObject(String type, @Nullable String message) {
    return Json.object().put("errorType", type).put("errorMessage", message).toString();
  }

  private record Instance(RequestStreamHandler handler, String accessKeyId, PrintStream log) {
    String handle(String event, InvocationContext context) throws IOException {
      ByteArrayOutputStream reply = new ByteArrayOutputStream();
      handler.handleRequest(new ByteArrayInputStream(event.getBytes(UTF_8)), reply, context);
      return reply.toString(UTF_8);
    }
  }
}
