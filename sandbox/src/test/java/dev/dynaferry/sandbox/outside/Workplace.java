package dev.dynaferry.sandbox.outside;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.base.Lists;
import dev.dynaferry.sandbox.server.Checkout;
import dev.dynaferry.sandbox.server.LocalAws;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A folder in which programs are run, with dummy credentials and no way to AWS. */
final class Workplace {
  private static final Duration PATIENCE = Duration.ofMinutes(15);

  /** Nothing listens on this port. */
  private static final URI NOWHERE = URI.create("http://127.0.0.1:9");

  final Path folder;
  final Map<String, String> environment = new HashMap<>(System.getenv());

  record Finished(int exitCode, String out, String err) {
    Finished succeeded() {
      assertThat(exitCode).as("%s%s", out, err).isZero();
      return this;
    }
  }

  Workplace(Path folder) {
    this.folder = folder;
    environment.keySet().removeIf(name -> name.matches("(AWS_(?!CA_BUNDLE)|CDK_|DYNAFERRY_).*"));
    environment.putAll(LocalAws.environmentFor(NOWHERE));
    environment.put("AWS_CONFIG_FILE", folder.resolve("no-config").toString());
    environment.put("AWS_SHARED_CREDENTIALS_FILE", folder.resolve("no-credentials").toString());
    environment.put("CDK_DISABLE_CLI_TELEMETRY", "true");
    environment.put("CDK_DISABLE_VERSION_CHECK", "true");
    environment.put("CDK_HOME", folder.resolve(".cdk").toString());
    environment.put("JSII_SILENCE_WARNING_END_OF_LIFE_NODE_VERSION", "20");
    // A class archive would be made in the background, and outlast the test.
    environment.put("DYNAFERRY_CACHE_DIR", "");
  }

  ProcessBuilder prepare(List<String> command) {
    ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
    builder.environment().clear();
    builder.environment().putAll(environment);
    return builder;
  }

  /** Runs a program, which must succeed. */
  Finished run(String... command) throws IOException, InterruptedException {
    return attempt(List.of(command)).succeeded();
  }

  /** Runs CDK's command line, which then asks no service about anything but the stack. */
  Finished cdk(List<String> program, String... arguments) throws IOException, InterruptedException {
    return attempt(
            Stream.of(program, List.of(arguments), List.of("--no-notices", "--no-lookups"))
                .flatMap(List::stream)
                .toList())
        .succeeded();
  }

  /** A program that is not installed has the exit code 127, as in a shell. */
  Finished attempt(List<String> command) throws IOException, InterruptedException {
    Path out = folder.resolve("out.log");
    Path err = folder.resolve("err.log");
    Process process =
        prepare(Lists.join(List.of("env"), command))
            .redirectOutput(out.toFile())
            .redirectError(err.toFile())
            .start();
    try {
      process.getOutputStream().close();
      assertThat(process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS))
          .as("whether %s has ended", command)
          .isTrue();
      return new Finished(process.exitValue(), Files.readString(out), Files.readString(err));
    } finally {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      process.destroyForcibly();
    }
  }

  Path write(String name, String text) throws IOException {
    return Files.writeString(folder.resolve(name), text);
  }

  /** Copies a file from the test resources' folder {@code outside}. */
  Path copy(String name) throws IOException {
    return Files.copy(
        Checkout.root().resolve("sandbox/src/test/resources/outside").resolve(name),
        folder.resolve(name));
  }
}
