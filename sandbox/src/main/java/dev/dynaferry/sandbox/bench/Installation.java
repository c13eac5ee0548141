package dev.dynaferry.sandbox.bench;

import dev.dynaferry.base.Failure;
import dev.dynaferry.sandbox.server.Checkout;
import dev.dynaferry.sandbox.server.Folders;
import java.io.File;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The archive with its own Java, unpacked as the README says, once its class archive is ready. */
final class Installation {
  private static final Duration LONGEST_REHEARSAL = Duration.ofMinutes(5);
  private static @Nullable Installation shared;

  private final Path folder;

  private Installation(Path folder) {
    this.folder = folder;
  }

  /** The first call in a process installs it. */
  static synchronized Installation get() throws IOException, InterruptedException {
    if (shared == null) {
      Installation fresh = new Installation(Checkout.buildFolder("bench").resolve("installed"));
      fresh.install();
      shared = fresh;
    }
    return shared;
  }

  Path command() {
    return folder.resolve("bin/dynaferry");
  }

  Map<String, String> environment() {
    return Map.of("DYNAFERRY_CACHE_DIR", cache().toString());
  }

  String javaVersion() throws IOException {
    Properties release = new Properties();
    try (Reader text = Files.newBufferedReader(folder.resolve("runtime/release"))) {
      release.load(text);
    }
    return release.getProperty("JAVA_VERSION").replace("\"", "");
  }

  private Path cache() {
    return folder.resolve("cache");
  }

  private void install() throws IOException, InterruptedException {
    Folders.delete(folder);
    Files.createDirectories(cache());
    run(List.of("tar", "-xzf", archive().toString(), "--strip-components=1"));
    run(List.of(command().toString(), "--version"));
    Instant deadline = Instant.now().plus(LONGEST_REHEARSAL);
    while (!hasClassArchive()) {
      if (Instant.now().isAfter(deadline)) {
        throw Failure.failed("Cannot run the benchmark: no class archive was made in " + cache());
      }
      Thread.sleep(200);
    }
  }

  /** The launcher moves it up to this depth once it is complete. */
  private boolean hasClassArchive() {
    return children(cache().toFile())
        .flatMap(Installation::children)
        .flatMap(Installation::children)
        .anyMatch(file -> file.getName().endsWith(".jsa"));
  }

  private static Stream<File> children(File folder) {
    return Stream.ofNullable(folder.listFiles()).flatMap(Stream::of);
  }

  private static Path archive() {
    return children(Checkout.root().resolve("target/packages").toFile())
        .filter(file -> file.getName().matches("dynaferry-.+-.+\\.tar\\.gz"))
        .findFirst()
        .orElseThrow(
            () -> Failure.badInput("Cannot run the benchmark: run `npm run packages` first"))
        .toPath();
  }

  private void run(List<String> command) throws IOException, InterruptedException {
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .redirectError(ProcessBuilder.Redirect.INHERIT);
    builder.environment().remove("JAVA_TOOL_OPTIONS");
    builder.environment().putAll(environment());
    Checks.same("the exit code of " + command, 0, builder.start().waitFor());
  }
}
