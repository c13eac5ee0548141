package dev.dynaferry.sandbox.bench;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Json;
import dev.dynaferry.base.Lists;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Runs and measures the installed command and other programs, as users would start them. */
final class Programs {
  private static final String HEAP = "256m";

  /** A process that has ended well, with what it printed. */
  record Finished(Measurement.Usage usage, String output) {}

  private final Path folder;

  /** Runs processes in this folder, and keeps their output there. */
  Programs(Path folder) {
    this.folder = folder;
  }

  Finished dynaferry(Map<String, String> environment, int exitCode, List<String> arguments)
      throws IOException, InterruptedException {
    Installation installed = Installation.get();
    Map<String, String> all = new HashMap<>(environment);
    all.putAll(installed.environment());
    return run(all, exitCode, Lists.join(List.of(installed.command().toString()), arguments));
  }

  Finished run(Map<String, String> environment, int exitCode, List<String> command)
      throws IOException, InterruptedException {
    Path usage = folder.resolve("usage.json");
    Path output = folder.resolve("output.txt");
    Path errors = folder.resolve("errors.txt");
    ProcessBuilder builder =
        new ProcessBuilder(
                Lists.join(Scripts.measure(), Lists.join(List.of(usage.toString()), command)))
            .directory(folder.toFile())
            .redirectOutput(output.toFile())
            .redirectError(errors.toFile());
    Map<String, String> variables = builder.environment();
    variables
        .keySet()
        .removeIf(
            name ->
                name.startsWith("AWS_")
                    || name.startsWith("DYNAFERRY_")
                    || name.equals("JAVA_TOOL_OPTIONS"));
    variables.putAll(environment);
    variables.put("AWS_CONFIG_FILE", folder.resolve("no-profiles").toString());
    variables.put("AWS_SHARED_CREDENTIALS_FILE", folder.resolve("no-profiles").toString());
    variables.put("DYNAFERRY_MAX_HEAP_SIZE", HEAP);
    int status = builder.start().waitFor();
    if (status != exitCode) {
      throw Failure.failed(
          "Cannot measure `"
              + String.join(" ", command)
              + "`: it exited with "
              + status
              + "\n"
              + Files.readString(errors)
              + Files.readString(output));
    }
    return new Finished(
        Json.read(Files.readAllBytes(usage), Measurement.Usage.class, usage.toString()),
        Files.readString(output));
  }
}
