package dev.dynaferry.sandbox.bench;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.aws.Aws;
import dev.dynaferry.base.Json;
import dev.dynaferry.sandbox.server.Dynalite;
import dev.dynaferry.table.Connection;
import dev.dynaferry.table.Table;
import java.io.IOException;
import java.io.InputStream;
import java.net.Proxy;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;

/** A DynamoDB server that counts its requests, and can delay them. */
final class MeteredServer implements AutoCloseable {
  /** The round trip that a delayed job has added to each request. */
  static final Duration DELAY = Duration.ofMillis(20);

  private final Dynalite dynalite;
  private final Aws aws;

  MeteredServer() throws IOException {
    dynalite = Dynalite.start(Programs.resource("meter.js"));
    aws = Aws.fromEnvironment(environment());
  }

  String endpoint() {
    return dynalite.endpoint().toString();
  }

  Map<String, String> environment() {
    return dynalite.environment();
  }

  Table table(String name) {
    return aws.open(Connection.OWN, name);
  }

  /** Gives the requests by action since the last call, and sets the delay of those to come. */
  Map<String, Long> restart(Duration delay) throws IOException {
    try (InputStream reply =
        dynalite
            .endpoint()
            .resolve("/meter/" + delay.toMillis())
            .toURL()
            .openConnection(Proxy.NO_PROXY)
            .getInputStream()) {
      Map<String, Long> counts = new TreeMap<>();
      Json.read(reply.readAllBytes(), JsonNode.class, "the server's counts")
          .forEachEntry((action, count) -> counts.put(action, count.asLong()));
      return counts;
    }
  }

  @Override
  public void close() {
    dynalite.close();
  }
}
