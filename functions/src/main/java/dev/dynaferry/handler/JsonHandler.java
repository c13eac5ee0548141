package dev.dynaferry.handler;

import com.amazonaws.services.lambda.runtime.Context;
import com.amazonaws.services.lambda.runtime.RequestStreamHandler;
import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.aws.WarmUp;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Json;
import dev.dynaferry.config.deploy.Deployment;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.time.Instant;
import java.util.Map;

/** A function that takes and gives JSON. Its errors carry no item contents to the log. */
abstract class JsonHandler implements RequestStreamHandler {
  final FunctionParts parts;

  JsonHandler(Deployment deployment, FunctionServices services, PrintStream log) {
    this.parts = new FunctionParts(deployment, services, log);
  }

  /** Starts what can go on while a new instance reads its settings, and gives its variables. */
  static Map<String, String> coldStart(WarmUp... needed) {
    WarmUp.start(needed);
    return System.getenv();
  }

  abstract Object handle(JsonNode event, Instant deadline);

  @Override
  @SuppressWarnings("UnusedException") // Lambda logs a cause's message, which may quote an item.
  public void handleRequest(InputStream input, OutputStream output, Context context)
      throws IOException {
    Instant deadline = parts.host.now().plusMillis(context.getRemainingTimeInMillis());
    try {
      output.write(
          Json.bytes(
              handle(Json.read(input.readAllBytes(), JsonNode.class, "the event"), deadline)));
    } catch (RuntimeException e) {
      throw new IllegalStateException(Failure.forLog(e));
    }
  }
}
