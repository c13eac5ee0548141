package dev.dynaferry.aws.client;

import static dev.dynaferry.contract.Failures.assertFails;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.dynaferry.aws.Loopback;
import dev.dynaferry.aws.http.HttpConnections;
import dev.dynaferry.aws.http.ProxySettings;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Json;
import dev.dynaferry.base.Lists;
import dev.dynaferry.base.SystemHost;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProxySelector;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Scanner;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Phaser;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;

/** What the SDK's clients do for their calls, and a {@link JsonClient} must do for its own. */
class JsonClientTest {
  private static final byte[] EMPTY = "{}".getBytes(UTF_8);

  private final List<HttpServer> servers = new ArrayList<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Queue<HttpExchange> seen = new ConcurrentLinkedQueue<>();
  private volatile HttpHandler behaviour = exchange -> reply(exchange, 200, "{}");

  @AfterEach
  void stop() {
    servers.forEach(server -> server.stop(0));
    threads.shutdownNow();
  }

  @Test
  void sendsTheSessionsTokenToThePathOfTheEndpoint() {
    client("http://" + serve(Loopback.bind()) + "/base").send("Scan", null, EMPTY);

    assertThat(seen.element().getRequestURI()).hasToString("/base/");
    assertThat(seen.element().getRequestHeaders().getFirst("X-Amz-Security-Token"))
        .isEqualTo("token");
  }

  /** The JDK's server puts its own Date on every reply, so this one is a bare socket. */
  @Test
  void signsWithTheServicesClockOnceThatHasRefusedOurs() throws Exception {
    Instant serverTime = Instant.now().plus(Duration.ofDays(400));
    String error = "{\"__type\":\"com.amazon.coral.service#InvalidSignatureException\"}";
    String refusal =
        "HTTP/1.1 400 Bad\r\nConnection: close\r\nDate: %s\r\nContent-Length: %s\r\n\r\n%s"
            .formatted(
                DateTimeFormatter.RFC_1123_DATE_TIME.format(serverTime.atOffset(ZoneOffset.UTC)),
                error.length(),
                error);
    List<Instant> signedAt = new CopyOnWriteArrayList<>();
    try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      Future<?> server =
          threads.submit(
              () -> {
                for (int call = 0; call < 2; call++) {
                  try (Socket socket = listener.accept()) {
                    Scanner request = new Scanner(socket.getInputStream(), UTF_8);
                    String date = request.findWithinHorizon("(?<=X-Amz-Date: )\\d{8}T\\d{6}Z", 0);
                    request.findWithinHorizon("\\{}", 0);
                    signedAt.add(
                        DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmssX")
                            .parse(date, Instant::from));
                    socket.getOutputStream().write(refusal.getBytes(UTF_8));
                  }
                }
                return null;
              });
      JsonClient client = client("http://127.0.0.1:" + listener.getLocalPort());

      // The second refusal is no longer the clock's fault, and so is not tried again.
      assertFails(Failure.Kind.DENIED, () -> client.call("scan", "Scan", Json.object()));
      server.get();
    }
    assertThat(signedAt.get(0)).isBefore(serverTime.minus(Duration.ofDays(399)));
    assertThat(Duration.between(signedAt.get(1), serverTime).abs())
        .isLessThan(Duration.ofMinutes(1));
  }

  @Test
  void triesACallAgainOnlyAfterAPassingFault() {
    JsonClient client = client("http://" + serve(Loopback.bind()));
    behaviour =
        exchange ->
            reply(exchange, seen.size() == 1 ? 503 : 200, seen.size() == 1 ? "" : "{\"a\":1}");
    assertThat(client.call("scan", "Scan", Json.object())).hasToString("{\"a\":1}");

    behaviour =
        exchange ->
            reply(
                exchange, 400, "{\"__type\":\"x#AccessDeniedException\",\"Message\":\"not you\"}");
    assertFails(Failure.Kind.DENIED, () -> client.call("scan", "Scan", Json.object()))
        .hasMessageContainingAll("dynamodb:Scan", "not you");
    assertThat(seen).hasSize(3);
  }

  @Test
  void givesUpOnAReplyThatTricklesForEver() {
    behaviour =
        exchange -> {
          exchange.sendResponseHeaders(200, 0);
          while (true) {
            exchange.getResponseBody().write(' ');
            exchange.getResponseBody().flush();
            SystemHost.INSTANCE.sleep(Duration.ofMillis(10));
          }
        };
    JsonClient client = client("http://" + serve(Loopback.bind()), Duration.ofMillis(500));

    assertThatThrownBy(() -> client.send("Scan", null, EMPTY))
        .isInstanceOf(UncheckedIOException.class);
  }

  @Test
  void aServerThatHasDroppedAllConnectionsFailsOneCall() throws IOException {
    HttpServer first = Loopback.bind();
    JsonClient client = client("http://" + serve(first));
    Phaser allInFlight = new Phaser(8);
    behaviour =
        exchange -> {
          allInFlight.arriveAndAwaitAdvance();
          reply(exchange, 200, "{}");
        };
    SystemHost.INSTANCE.runAll(
        Collections.<Runnable>nCopies(8, () -> client.send("Scan", null, EMPTY)), 8);
    first.stop(0);
    behaviour = exchange -> reply(exchange, 200, "{}");
    serve(HttpServer.create(first.getAddress(), 0));

    // Eight dead connections would use up the six attempts.
    assertThat(client.call("scan", "Scan", Json.object())).isEmpty();
  }

  @Test
  void keepsABusyConnectionAndDropsAnIdleOne() {
    List<Integer> ports = new CopyOnWriteArrayList<>();
    behaviour =
        exchange -> {
          ports.add(exchange.getRemoteAddress().getPort());
          SystemHost.INSTANCE.sleep(Duration.ofMillis(ports.size() == 1 ? 3100 : 0));
          reply(exchange, 200, "{}");
        };
    JsonClient client = client("http://" + serve(Loopback.bind()));

    client.send("Scan", null, EMPTY);
    client.send("Scan", null, EMPTY);
    SystemHost.INSTANCE.sleep(Duration.ofMillis(3100));
    client.send("Scan", null, EMPTY);

    assertThat(ports.get(1)).isEqualTo(ports.get(0)).isNotEqualTo(ports.get(2));
  }

  @Test
  void goesThroughAProxyThatIsSetInTheJvm() {
    HttpServer proxy = Loopback.bind();
    serve(proxy);
    ProxySelector before = ProxySelector.getDefault();
    ProxySelector.setDefault(ProxySelector.of(proxy.getAddress()));
    try {
      client("http://127.0.0.1:9").send("Scan", null, EMPTY);
    } finally {
      ProxySelector.setDefault(before);
    }
    assertThat(seen.element().getRequestURI()).hasToString("http://127.0.0.1:9/");
  }

  @Test
  void needsATrustedCertificateForTheEndpointsOwnName(@TempDir Path folder) throws Exception {
    SSLContext tls = tlsForLoopbackAddress(folder.resolve("keys.p12"));
    HttpsServer server =
        HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setHttpsConfigurator(new HttpsConfigurator(tls));
    String named = "https://" + serve(server);
    String misnamed = named.replace("127.0.0.1", "localhost");

    assertThatThrownBy(() -> client(named).send("Scan", null, EMPTY))
        .hasStackTraceContaining("SSLHandshakeException");
    SSLContext before = SSLContext.getDefault();
    SSLContext.setDefault(tls);
    try {
      assertThatThrownBy(() -> client(misnamed).send("Scan", null, EMPTY))
          .rootCause()
          .hasMessageContaining("localhost");
      assertThat(seen).isEmpty();
      assertThat(client(named).send("Scan", null, EMPTY)).isEqualTo(EMPTY);
    } finally {
      SSLContext.setDefault(before);
    }
  }

  /** Both holds and trusts a new certificate for 127.0.0.1. */
  private static SSLContext tlsForLoopbackAddress(Path file) throws Exception {
    String keytool = Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
    String options =
        "-genkeypair -keyalg EC -dname CN=test -ext san=ip:127.0.0.1 -storepass test-only -keystore";
    List<String> command =
        Lists.join(
            List.of(keytool), Lists.join(List.of(options.split(" ")), List.of(file.toString())));
    assertThat(new ProcessBuilder(command).start().waitFor()).isZero();
    char[] password = "test-only".toCharArray();
    KeyStore keys = KeyStore.getInstance(file.toFile(), password);
    KeyManagerFactory own = KeyManagerFactory.getInstance("PKIX");
    own.init(keys, password);
    TrustManagerFactory trusted = TrustManagerFactory.getInstance("PKIX");
    trusted.init(keys);
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(own.getKeyManagers(), trusted.getTrustManagers(), null);
    return tls;
  }

  /** Starts a server, and gives its host and port. */
  private String serve(HttpServer server) {
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            exchange.getRequestBody().readAllBytes();
            seen.add(exchange);
            behaviour.handle(exchange);
          }
        });
    server.setExecutor(threads);
    server.start();
    servers.add(server);
    return "127.0.0.1:" + server.getAddress().getPort();
  }

  private static void reply(HttpExchange exchange, int status, String body) throws IOException {
    exchange.sendResponseHeaders(status, body.isEmpty() ? -1 : body.length());
    exchange.getResponseBody().write(body.getBytes(UTF_8));
  }

  private static JsonClient client(String endpoint) {
    return client(endpoint, Duration.ofMinutes(1));
  }

  private static JsonClient client(String endpoint, Duration timeout) {
    return new JsonClient(
        JsonService.DYNAMODB,
        () -> AwsSessionCredentials.create("test", "test", "token"),
        subject -> new EndpointRules.Address(URI.create(endpoint), "us-east-1"),
        new HttpConnections(ProxySettings.of(Map.of())),
        timeout);
  }
}
