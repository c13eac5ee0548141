package dev.dynaferry.sandbox.outside;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.base.Lists;
import dev.dynaferry.sandbox.gateway.protocol.Wire;
import dev.dynaferry.sandbox.server.Checkout;
import dev.dynaferry.sandbox.server.Folders;
import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.List;

/**
 * A program that the {@code python3} on the PATH can import. Where it cannot, and micromamba is
 * there, its missing parts that are pure Python come from conda-forge, into the build's folder.
 */
record PythonTool(String module, String pipName, List<String> condaNames) {
  static final PythonTool CFN_LINT =
      new PythonTool("cfnlint.runner", "cfn-lint", List.of("cfn-lint", "aws-sam-translator"));
  static final PythonTool MOTO =
      new PythonTool(
          "moto.server", "'moto[server]'", List.of("flask-cors", "joserfc", "aws-xray-sdk"));

  /** Fails on any error or warning of cfn-lint's but one: CDK spells out needless dependencies. */
  static void assertPassesCfnLint(Path template) throws IOException, InterruptedException {
    Workplace place = new Workplace(template.getParent());
    place
        .attempt(
            CFN_LINT.commandIn(
                place, "--ignore-checks", "W3005", "--template", template.toString()))
        .succeeded();
  }

  /** The command that runs it in that place, whose environment it prepares. */
  synchronized List<String> commandIn(Workplace place, String... arguments)
      throws IOException, InterruptedException {
    Path packages = Checkout.buildFolder("python").resolve(module);
    place.environment.merge(
        "PYTHONPATH", packages.toString(), (own, added) -> own + File.pathSeparator + added);
    List<String> probe = List.of("python3", "-c", "import " + module);
    try (FileChannel unused = Checkout.lock(module)) {
      if (place.attempt(probe).exitCode() != 0) {
        install(place, packages);
        Workplace.Finished again = place.attempt(probe);
        assertThat(again.exitCode())
            .withFailMessage(
                "Cannot run %s: put a python3 on the PATH that has had `pip install %s`\n%s",
                module, pipName, again.err())
            .isZero();
      }
    }
    return Lists.join(
        List.of("python3", "-c", "import sys, %1$s; sys.exit(%1$s.main())".formatted(module)),
        List.of(arguments));
  }

  /**
   * Takes only the packages named, since conda-forge cannot solve for the rest on every platform.
   */
  private void install(Workplace place, Path packages) throws IOException, InterruptedException {
    StringBuilder list = new StringBuilder("@EXPLICIT\n");
    for (String name : condaNames) {
      Workplace.Finished search =
          place.attempt(List.of("micromamba", "search", "--json", "-c", "conda-forge", name));
      if (search.exitCode() != 0) {
        return;
      }
      JsonNode newest = Wire.parse(search.out()).at("/result/pkgs/0");
      list.append(newest.path("url").asText()).append('\n');
    }
    Folders.delete(packages);
    place.run(
        "micromamba",
        "create",
        "-y",
        "-q",
        "-p",
        packages.toString(),
        "-f",
        place.write("packages.txt", list.toString()).toString());
  }
}
