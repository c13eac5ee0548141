package dev.dynaferry.sandbox.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.amazonaws.services.lambda.runtime.Context;
import com.amazonaws.services.lambda.runtime.RequestStreamHandler;
import dev.dynaferry.sandbox.gateway.Functions;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Passes a function's events to its packaged code. One process serves all its instances in turn.
 */
public final class PackagedHandler implements RequestStreamHandler {
  static final String CODE = "PACKAGED_CODE";
  static final String HANDLER = "PACKAGED_HANDLER";

  private static final Map<String, RuntimeProcess> PROCESSES = new ConcurrentHashMap<>();

  private final Path output;
  private final RuntimeProcess process;
  private final PrintStream log;

  public PackagedHandler(Map<String, String> environment, Clock clock, PrintStream log) {
    this.log = log;
    String function = environment.get("AWS_LAMBDA_FUNCTION_NAME");
    Path code = Path.of(environment.get(CODE));
    output = code.resolveSibling(function + ".log");
    process =
        PROCESSES.computeIfAbsent(
            function,
            name ->
                RuntimeProcess.start(
                    code, environment.get(HANDLER), environment, Duration.ofMinutes(1), output));
  }

  static void stopAll() {
    PROCESSES.values().forEach(RuntimeProcess::close);
    PROCESSES.clear();
  }

  @Override
  public void handleRequest(InputStream event, OutputStream reply, Context context)
      throws IOException {
    try {
      Functions.Result result = invoke(process, new String(event.readAllBytes(), UTF_8));
      if (result.failed()) {
        log.println(Files.readString(output));
        throw new IOException(result.payload());
      }
      reply.write(result.payload().getBytes(UTF_8));
    } catch (InterruptedException e) {
      throw new IOException(e);
    }
  }

  private static Functions.Result invoke(RuntimeProcess process, String event)
      throws InterruptedException {
    synchronized (process) {
      return process.invoke(event);
    }
  }
}
