package dev.dynaferry.sandbox.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

final class OutsideProgram {
  private OutsideProgram() {}

  /** Runs a command that must succeed, and gives its standard output. */
  static String run(Path folder, List<String> command) throws IOException, InterruptedException {
    Path output = folder.resolve("output.txt");
    Path errors = folder.resolve("errors.txt");
    int status =
        new ProcessBuilder(command)
            .redirectOutput(output.toFile())
            .redirectError(errors.toFile())
            .start()
            .waitFor();
    assertThat(status).as("%s%s", Files.readString(output), Files.readString(errors)).isZero();
    return Files.readString(output);
  }
}
