package dev.dynaferry.sandbox.runtime;

import com.amazonaws.services.lambda.runtime.Context;
import com.amazonaws.services.lambda.runtime.api.client.AWSLambda;
import dev.dynaferry.sandbox.gateway.Functions;
import dev.dynaferry.sandbox.server.Checkout;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * One instance of a function: a JVM that has AWS's runtime interface client on its class path and
 * the function's code in its working folder, as on Lambda. The client runs on Linux only.
 */
public final class RuntimeProcess implements AutoCloseable {
  private static final List<String> CLIENT_LIBRARIES =
      List.of(
          AWSLambda.class.getName(),
          Context.class.getName(),
          "com.amazonaws.services.lambda.runtime.serialization.PojoSerializer",
          "software.amazon.awssdk.utilslite.SdkInternalThreadLocal");

  private final RuntimeApi api;
  private final Process process;

  private RuntimeProcess(RuntimeApi api, Process process) {
    this.api = api;
    this.process = process;
  }

  /**
   * Starts the JVM and returns at once, so the time to the first reply is a cold start.
   *
   * @param code the unpacked asset: classes, and jars under lib/
   * @param environment the process's whole environment; nothing is inherited. Its JAVA_HOME, if
   *     any, takes the place of this JVM's.
   * @param log the file that takes its output
   */
  public static RuntimeProcess start(
      Path code, String handler, Map<String, String> environment, Duration timeout, Path log) {
    // Lambda's own flags come first, so that the function's JAVA_TOOL_OPTIONS can override them.
    String options =
        "-XX:+UseSerialGC -XX:TieredStopAtLevel=1 "
            + environment.getOrDefault("JAVA_TOOL_OPTIONS", "");
    ProcessBuilder builder =
        new ProcessBuilder(
                Path.of(
                        environment.getOrDefault("JAVA_HOME", System.getProperty("java.home")),
                        "bin",
                        "java")
                    .toString(),
                "--add-opens=java.base/java.util=ALL-UNNAMED",
                "-cp",
                clientClassPath(),
                AWSLambda.class.getName(),
                handler)
            .directory(code.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    RuntimeApi api = new RuntimeApi(timeout);
    builder.environment().clear();
    builder.environment().putAll(environment);
    builder.environment().put("JAVA_TOOL_OPTIONS", options);
    builder.environment().put("AWS_LAMBDA_RUNTIME_API", api.address());
    builder.environment().put("LAMBDA_TASK_ROOT", code.toString());
    try {
      Process process = builder.start();
      CompletableFuture<?> unused = process.onExit().thenRun(api::runtimeExited);
      return new RuntimeProcess(api, process);
    } catch (IOException e) {
      api.close();
      throw new UncheckedIOException(e);
    }
  }

  /** Gives the function an event and waits for its reply. */
  public Functions.Result invoke(String event) throws InterruptedException {
    return api.invoke(event);
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
    api.close();
  }

  private static String clientClassPath() {
    List<String> jars = new ArrayList<>();
    for (String name : CLIENT_LIBRARIES) {
      try {
        jars.add(
            Checkout.locationOf(Class.forName(name, false, RuntimeProcess.class.getClassLoader()))
                .toString());
      } catch (ClassNotFoundException e) {
        throw new IllegalStateException(e);
      }
    }
    return String.join(File.pathSeparator, jars);
  }
}
