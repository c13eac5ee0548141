package dev.dynaferry.sandbox.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import dev.dynaferry.cli.Cli;
import dev.dynaferry.sandbox.server.Checkout;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** The launchers' options on Java 24 and later, which warn of native code and of Unsafe. */
@DisabledOnOs(OS.WINDOWS)
class LaterJavaTest extends AtTheCommandLine {
  private static final String LAUNCH =
      "lib=$0; . \"$lib/launch.sh\"; find_java; choose_options;"
          + " exec \"$java\" \"${options[@]}\" \"$@\"";

  /** A load stages its records with zstd, which is native, and Snappy's decoder uses Unsafe. */
  @Test
  void aLoadOfSnappyParquetPrintsNoWarning() throws Exception {
    environment.put(
        "JAVA_HOME",
        ChildJava.homeOfAtLeast(24)
            .orElseGet(() -> abort("No Java 24 or later is installed beside the build's JDK"))
            .toString());
    try (Connection duckDb = DriverManager.getConnection("jdbc:duckdb:");
        Statement sql = duckDb.createStatement()) {
      sql.execute(
          "COPY (SELECT 'k' AS id) TO '%s' (COMPRESSION snappy)"
              .formatted(folder.resolve("x.parquet")));
    }
    List<String> launcher =
        List.of(
            "bash",
            "-c",
            LAUNCH,
            Checkout.root().resolve("cli/src/dist/lib").toString(),
            "-cp",
            System.getProperty("java.class.path"),
            Cli.class.getName());

    Result result =
        finish(start(launcher, "load x.parquet --json --partition-key id:S --table " + table));

    assertThat(result.exits(0).count("written")).isEqualTo(1);
    assertThat(result.err()).doesNotContainIgnoringCase("warning");
  }
}
