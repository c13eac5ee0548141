package dev.dynaferry.sandbox.bench;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.aws.Aws;
import dev.dynaferry.base.Json;
import dev.dynaferry.sandbox.gateway.Call;
import dev.dynaferry.sandbox.gateway.CallLog;
import dev.dynaferry.sandbox.gateway.Gateway;
import dev.dynaferry.sandbox.server.Dynalite;
import dev.dynaferry.sandbox.server.LocalAws;
import dev.dynaferry.table.ChangeStream;
import dev.dynaferry.table.Connection;
import dev.dynaferry.table.Table;
import java.io.IOException;
import java.io.InputStream;
import java.net.Proxy;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A DynamoDB server that counts its requests, and can delay them. */
final class MeteredServer implements AutoCloseable {
  /** The round trip that a delayed job has added to each request. */
  static final Duration DELAY = Duration.ofMillis(20);

  private final Dynalite dynalite;
  private final Aws aws;

  /** In front of dynalite, for jobs that need its streams or transactions. It is much slower. */
  private final @Nullable Gateway gateway;

  private @Nullable CallLog calls;

  MeteredServer() throws IOException {
    this(false);
  }

  MeteredServer(boolean behindGateway) throws IOException {
    dynalite = Dynalite.start(Scripts.text("meter.js"));
    aws = Aws.fromEnvironment(dynalite.environment());
    gateway = behindGateway ? new Gateway() : null;
    if (gateway != null) {
      // A local run needs no queues or buckets.
      gateway.open(dynalite.endpoint(), dynalite.endpoint(), dynalite.endpoint());
    }
  }

  String endpoint() {
    return front().toString();
  }

  Map<String, String> environment() {
    return LocalAws.environmentFor(front());
  }

  private URI front() {
    return gateway == null ? dynalite.endpoint() : gateway.endpoint();
  }

  void turnStreamOn(String table) {
    LocalAws.turnStreamOn(front(), table, ChangeStream.View.NEW_AND_OLD_IMAGES);
  }

  Table table(String name) {
    return aws.open(Connection.OWN, name);
  }

  /** Gives the requests by action since the last call, and sets the delay of those to come. */
  Map<String, Long> restart(Duration delay) throws IOException {
    Map<String, Long> atDynalite = restartDynalite(delay);
    return gateway == null ? atDynalite : restartLog(gateway);
  }

  /** dynalite's own counts would include the calls that the gateway adds. */
  private Map<String, Long> restartLog(Gateway front) {
    try (CallLog ended = calls) {
      calls = front.record();
      return (ended == null ? List.<Call>of() : ended.calls())
          .stream().collect(groupingBy(Call::action, TreeMap::new, counting()));
    }
  }

  private Map<String, Long> restartDynalite(Duration delay) throws IOException {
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
    if (gateway != null) {
      gateway.close();
    }
    dynalite.close();
  }
}
