package dev.dynaferry.sandbox.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.dynaferry.base.Json;
import dev.dynaferry.sandbox.gateway.Functions;
import dev.dynaferry.sandbox.gateway.Gateway;
import dev.dynaferry.sandbox.gateway.LoopbackServer;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** Lambda's side of the runtime API, for one runtime process. */
final class RuntimeApi implements AutoCloseable {
  private final HttpServer server = LoopbackServer.bind();
  private final ExecutorService threads = LoopbackServer.threads("sandbox-runtime-api");
  private final BlockingQueue<String> events = new LinkedBlockingQueue<>();
  private final BlockingQueue<Functions.Result> results = new LinkedBlockingQueue<>();
  private final Duration timeout;

  RuntimeApi(Duration timeout) {
    this.timeout = timeout;
    server.createContext("/2018-06-01/runtime/", this::handle);
    server.setExecutor(threads);
    server.start();
  }

  /** The value of AWS_LAMBDA_RUNTIME_API. */
  String address() {
    return "127.0.0.1:" + server.getAddress().getPort();
  }

  Functions.Result invoke(String event) throws InterruptedException {
    events.add(event);
    Functions.Result result = results.poll(timeout.toMillis(), TimeUnit.MILLISECONDS);
    return result == null ? error("Sandbox.Timedout") : result;
  }

  /** Ends the invocation that is waiting, since no reply will come. */
  void runtimeExited() {
    results.add(error("Runtime.ExitError"));
  }

  private static Functions.Result error(String type) {
    return new Functions.Result(Json.object().put("errorType", type).toString(), true);
  }

  private void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      String path = exchange.getRequestURI().getPath();
      byte[] body = exchange.getRequestBody().readAllBytes();
      // The client's native code crashes on a reply that has no Content-Type.
      exchange.getResponseHeaders().set("Content-Type", "application/json");
      if (path.endsWith("/invocation/next")) {
        sendNext(exchange, events.take().getBytes(UTF_8));
      } else {
        exchange.sendResponseHeaders(202, -1);
        results.add(new Functions.Result(new String(body, UTF_8), path.endsWith("/error")));
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void sendNext(HttpExchange exchange, byte[] event) throws IOException {
    Map.of(
            "Lambda-Runtime-Aws-Request-Id", UUID.randomUUID().toString(),
            "Lambda-Runtime-Deadline-Ms",
                Long.toString(System.currentTimeMillis() + timeout.toMillis()),
            "Lambda-Runtime-Invoked-Function-Arn",
                "arn:aws:lambda:" + Gateway.REGION + ":" + Gateway.ACCOUNT + ":function:sandbox")
        .forEach(exchange.getResponseHeaders()::set);
    exchange.sendResponseHeaders(200, event.length);
    exchange.getResponseBody().write(event);
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }
}
