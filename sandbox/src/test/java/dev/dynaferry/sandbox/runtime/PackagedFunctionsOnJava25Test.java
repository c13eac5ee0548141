package dev.dynaferry.sandbox.runtime;

import dev.dynaferry.sandbox.cli.ChildJava;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** The same checks, on the Java that Lambda runs. */
@EnabledOnOs(OS.LINUX)
@Tag("outside")
class PackagedFunctionsOnJava25Test extends PackagedFunctionsTest {
  @Override
  Path javaHome() throws IOException {
    return ChildJava.homeOfLambda();
  }

  @Override
  int javaVersion() {
    return 25;
  }
}
