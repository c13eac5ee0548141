package dev.dynaferry.sandbox.deployed;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.cli.Cli;
import dev.dynaferry.cli.console.Shell;
import dev.dynaferry.report.RunStatus;
import dev.dynaferry.sandbox.stack.StackOptions;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A stack that is given its bucket, mask key and database, as after an earlier one was destroyed.
 */
class CompanyStackTest extends OnTheTemplate {
  @Override
  @BeforeEach
  void deploy() {
    deploy(
        template("sandbox/src/test/resources/company.yaml"),
        StackOptions.ON_DEMAND.named("Company"));
  }

  @Test
  void loadsAnUploadAndMasksItsSnapshot() {
    user.upload("people-in", "people.csv", "id,email\n1,ada@shop.example\n");
    stack.awaitIdle();
    fire("people");

    assertRuns("people", RunStatus.SUCCEEDED);
    assertThat(stack.bucket()).isEqualTo("company-ferry");
    assertThat(user.snapshot("people"))
        .singleElement()
        .asString()
        .contains("@example.com")
        .doesNotContain("ada");
  }

  @Test
  void commandsDefaultToTheStackOfTheConfigInTheirFolder(@TempDir Path folder) throws IOException {
    Files.writeString(folder.resolve("dynaferry.yaml"), "stack: Company");
    for (String command : List.of("status", "redrive")) {
      ByteArrayOutputStream out = new ByteArrayOutputStream();
      Shell shell = Shell.unattended(stack.aws().environment(), folder, out, out);
      assertThat(Cli.run(List.of(command, "people-in"), shell)).as("%s", out).isZero();
    }
  }
}
