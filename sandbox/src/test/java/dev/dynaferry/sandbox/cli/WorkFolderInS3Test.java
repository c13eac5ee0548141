package dev.dynaferry.sandbox.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.sandbox.gateway.Fault;
import dev.dynaferry.sandbox.server.Folders;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A work folder that outlives the machine which used it. */
class WorkFolderInS3Test extends AtTheCommandLine {
  private final String root = newBucket();
  private final String work = " --work-dir " + root;

  @Test
  void anotherMachineResumesAndRestoresFromIt(@TempDir Path otherMachine) {
    fill(table, items(0, 10, 1));
    String load =
        "load "
            + file(items(5, 15, 2))
            + " --table-handling TRUNCATE_EXISTING --yes --json --table "
            + table
            + work;

    Result failed = runUnder(Fault.accessDenied(), this::isWrite, load).exits(1);

    assertThat(failed.text("backup")).startsWith(root + "/" + table + "/backups/");
    assertThat(folder.toFile().list()).doesNotContain("s3:", ".dynaferry");
    folder = otherMachine;
    run("resume " + failed.text("run") + work).exits(0);
    assertHolds(table, items(5, 15, 2));
    assertThat(run("status " + failed.text("run") + work).exits(0).out())
        .contains("undo " + failed.text("run") + work);
    run("restore --yes " + failed.text("run") + work).exits(0);
    assertHolds(table, items(0, 10, 1));
    assertThat(aws.open(root).list("_staging/")).isEmpty();
  }

  @Test
  void standardInputAndOutputWork() {
    run("load - --partition-key id:S --table " + table + work, lines(items(0, 3, 1)), false)
        .exits(0);

    assertThat(run("export " + table + " --to -" + work).exits(0).out().lines()).hasSize(3);
  }

  @Test
  void anExportIsNotPublishedWithoutTheFilesThatALostMachineHeld() throws IOException {
    fill(table, items(0, 10, 1));
    String id =
        runUnder(
                Fault.accessDenied(),
                call ->
                    call.action().equals("PutObject")
                        && call.resource().contains("/publish/steps/"),
                "export " + table + " --to out --json" + work)
            .exits(1)
            .text("run");
    Folders.delete(folder.resolve("out"));

    assertThat(run("resume " + id + work).exits(1).err()).contains("is gone");
    assertThat(folder.resolve("out/" + table + "/latest.json")).doesNotExist();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"runs --work-dir gs://bucket/ci", "check --config s3://bucket/dynaferry.yaml"})
  void noOtherUrlIsTakenForALocalPath(String command) {
    assertThat(run(command).exits(2).err()).contains("://bucket/", "local path");
  }
}
