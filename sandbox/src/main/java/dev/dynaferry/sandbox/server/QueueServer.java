package dev.dynaferry.sandbox.server;

import com.typesafe.config.ConfigFactory;
import dev.dynaferry.sandbox.gateway.Gateway;
import java.net.URI;
import org.apache.pekko.actor.ActorSystem;
import org.elasticmq.NodeAddress;
import org.elasticmq.rest.sqs.SQSRestServerBuilder;

/** ElasticMQ, an SQS server, in this JVM. */
final class QueueServer implements AutoCloseable {
  private static final String SETTINGS =
      """
      pekko.daemonic = on
      pekko.loglevel = OFF
      pekko.stdout-loglevel = OFF
      pekko.jvm-shutdown-hooks = off
      pekko.http.server.request-timeout = 25s
      pekko.http.server.parsing.max-content-length = 16m
      """;

  private final ActorSystem actors;
  private final URI endpoint;

  /** Starts a server whose queue URLs point at {@code gateway}. */
  QueueServer(URI gateway) {
    ClassLoader loader = QueueServer.class.getClassLoader();
    actors =
        ActorSystem.create(
            "elasticmq",
            ConfigFactory.parseString(SETTINGS).withFallback(ConfigFactory.load(loader)),
            loader);
    int port =
        SQSRestServerBuilder.withActorSystem(actors)
            .withInterface("127.0.0.1")
            .withPort(0)
            .withServerAddress(new NodeAddress("http", gateway.getHost(), gateway.getPort(), ""))
            .withAWSRegion(Gateway.REGION)
            .withAWSAccountId(Gateway.ACCOUNT)
            .start()
            .waitUntilStarted()
            .localAddress()
            .getPort();
    endpoint = URI.create("http://127.0.0.1:" + port);
  }

  URI endpoint() {
    return endpoint;
  }

  @Override
  public void close() {
    actors.terminate();
    actors.getWhenTerminated().toCompletableFuture().join();
  }
}
