package dev.dynaferry.sandbox.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.dynaferry.base.Failure;
import dev.dynaferry.sandbox.server.Checkout;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The benchmark's Python and JavaScript, which are resources, as files that can be run. */
final class Scripts {
  private Scripts() {}

  static String text(String name) throws IOException {
    try (InputStream in = requireNonNull(Scripts.class.getResourceAsStream(name))) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }

  static List<String> measure() throws IOException {
    return List.of("python3", file("measure.py").toString());
  }

  static List<String> boto3() throws IOException {
    return List.of("python3", file("boto3_baseline.py").toString());
  }

  /** The first call installs the JavaScript SDK. */
  static List<String> node() throws IOException, InterruptedException {
    file("node/package.json");
    Checkout.installNodePackages(requireNonNull(file("node/package-lock.json").getParent()));
    return List.of("node", file("node/baseline.js").toString());
  }

  /** The versions of Node, Python and boto3, or a failure that says what to install. */
  static String versions() throws InterruptedException {
    String code =
        "import boto3, sys; assert sys.version_info >= (3, 9); print(f'Python {sys.version.split()[0]}, boto3 {boto3.__version__}')";
    return firstLine("Node 20 or later", "node", "-p", "'Node ' + process.versions.node")
        + ", "
        + firstLine(
            "Python 3.9 or later, and `python3 -m pip install boto3`", "python3", "-c", code);
  }

  private static String firstLine(String needed, String... command) throws InterruptedException {
    String refusal = "Cannot run the benchmark: its scripts need " + needed;
    try {
      Process process =
          new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.DISCARD).start();
      String line = process.inputReader(UTF_8).readLine();
      if (process.waitFor() != 0) {
        throw Failure.badInput(refusal);
      }
      return line;
    } catch (IOException e) {
      throw new Failure(Failure.Kind.BAD_INPUT, refusal, e);
    }
  }

  private static Path file(String name) throws IOException {
    Path file = Checkout.buildFolder("bench/scripts").resolve(name);
    Files.createDirectories(file.getParent());
    return Files.writeString(file, text(name));
  }
}
