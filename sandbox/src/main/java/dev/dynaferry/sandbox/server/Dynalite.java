package dev.dynaferry.sandbox.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.dynaferry.base.Failure;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.Map;

/** A DynamoDB server in a Node process, which keeps its tables in memory and ends with this JVM. */
public final class Dynalite implements AutoCloseable {
  private final Process process;
  private final URI endpoint;

  private Dynalite(Process process, URI endpoint) {
    this.process = process;
    this.endpoint = endpoint;
  }

  /** Starts a server on a free loopback port, with no gateway in front of it. */
  public static Dynalite start() {
    return start("");
  }

  /** As {@link #start()}, and then runs more JavaScript, which can use {@code server}. */
  public static Dynalite start(String extension) {
    try (InputStream script = requireNonNull(Dynalite.class.getResourceAsStream("dynalite.js"))) {
      Checkout.installNodePackages();
      Process process =
          new ProcessBuilder(
                  "node",
                  "--max-old-space-size=6144",
                  "-e",
                  new String(script.readAllBytes(), UTF_8) + extension)
              .directory(Checkout.root().toFile())
              .redirectError(ProcessBuilder.Redirect.INHERIT)
              .start();
      String port = process.inputReader(UTF_8).readLine();
      if (port == null) {
        throw Failure.failed("Cannot start dynalite: run `npm ci` in " + Checkout.root());
      }
      return new Dynalite(process, URI.create("http://127.0.0.1:" + port));
    } catch (IOException e) {
      throw Failure.failed(
          "Cannot start dynalite, which needs Node 20 or later on the PATH: " + e.getMessage());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw Failure.failed("Cannot start dynalite: interrupted");
    }
  }

  public URI endpoint() {
    return endpoint;
  }

  /** The variables that point an AWS client or a child process at this server. */
  public Map<String, String> environment() {
    return LocalAws.environmentFor(endpoint);
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
