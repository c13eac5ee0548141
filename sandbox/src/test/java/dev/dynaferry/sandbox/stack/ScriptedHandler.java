package dev.dynaferry.sandbox.stack;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.amazonaws.services.lambda.runtime.Context;
import com.amazonaws.services.lambda.runtime.RequestStreamHandler;
import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.sandbox.gateway.protocol.Wire;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.time.Clock;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;

/** A handler that does what a test says, to show how the sandbox treats any function. */
public final class ScriptedHandler implements RequestStreamHandler {
  static final AtomicReference<Script> SCRIPT = new AtomicReference<>();

  private final Map<String, String> environment;

  interface Script {
    String reply(JsonNode event, Map<String, String> environment) throws InterruptedException;
  }

  public ScriptedHandler(Map<String, String> environment, Clock clock, PrintStream log) {
    this.environment = environment;
    log.println("started");
  }

  @Override
  public void handleRequest(InputStream event, OutputStream reply, Context context)
      throws IOException {
    try {
      reply.write(
          SCRIPT.get().reply(Wire.parse(event.readAllBytes()), environment).getBytes(UTF_8));
    } catch (InterruptedException e) {
      throw new IOException(e);
    }
  }
}
