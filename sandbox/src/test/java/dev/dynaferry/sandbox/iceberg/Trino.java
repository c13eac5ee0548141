package dev.dynaferry.sandbox.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.base.Lists;
import dev.dynaferry.sandbox.cli.ChildJava;
import dev.dynaferry.sandbox.server.Checkout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Trino, on which Athena is built, in a JVM of its own. It needs Java 25, and about 500 MB of jars
 * from Maven.
 */
public final class Trino {
  private Trino() {}

  /**
   * The rows of each query, as text, or "failed: " and the reason.
   *
   * @param tables the folders of Iceberg tables, by their names in the schema "dynaferry"
   */
  public static List<String> ask(Path scratch, Map<String, Path> tables, List<String> queries)
      throws IOException, InterruptedException {
    Path java =
        ChildJava.homeOfAtLeast(25)
            .orElseThrow(
                () -> new AssertionError("Trino needs a JDK 25 or later beside the build's"));
    Path sources = Checkout.root().resolve("sandbox/src/test/trino");
    Path jars = scratch.resolve("jars.txt");
    OutsideProgram.run(
        scratch,
        List.of(
            "mvn",
            "-B",
            "-q",
            "-f",
            sources.resolve("pom.xml").toString(),
            "dependency:build-classpath",
            "-Dmdep.outputFile=" + jars));
    List<String> setUp = new ArrayList<>(List.of("CREATE SCHEMA dynaferry"));
    tables.forEach(
        (name, folder) ->
            setUp.add(
                "CALL system.register_table('dynaferry', '%s', 'file://%s')"
                    .formatted(name, folder)));
    Files.write(
        scratch.resolve("queries.txt"),
        Lists.join(setUp, queries).stream().map(sql -> sql.replace('\n', ' ')).toList());
    OutsideProgram.run(
        scratch,
        List.of(
            java.resolve("bin/java").toString(),
            "-Xmx2g",
            "-XX:TieredStopAtLevel=1",
            "--add-modules=jdk.incubator.vector",
            "-cp",
            Files.readString(jars),
            sources.resolve("Ask.java").toString(),
            scratch.toString()));
    List<String> answers = Files.readAllLines(scratch.resolve("answers.txt"));
    assertThat(answers.subList(0, setUp.size())).noneMatch(answer -> answer.startsWith("failed"));
    return answers.subList(setUp.size(), answers.size());
  }
}
