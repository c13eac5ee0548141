package dev.dynaferry.infra;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.base.Failure;
import dev.dynaferry.config.Config;
import dev.dynaferry.config.deploy.Deployment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DynaferryAppTest {
  private static final Path EXAMPLE = Path.of("../dynaferry.yaml");
  private static final long MEGABYTE = 1024 * 1024;

  @TempDir static Path outdir;
  private static Path template;
  private static Synthesized example;

  @BeforeAll
  static void synthesize() {
    template = DynaferryApp.synthesize(EXAMPLE, outdir);
    example = Synthesized.read(template);
  }

  /** A changed id would replace the resource, and lose what it holds. */
  @Test
  void keepsTheIdsOfTheBucketAndQueues() {
    assertThat(example.all("S3::Bucket")).containsOnlyKeys("SharedBucketE0A46A06");
    assertThat(example.all("SQS::Queue"))
        .containsOnlyKeys(
            "SharedMissedEvents8BF218BA",
            "OrdersDatasetTasks5C927FB3",
            "OrdersDatasetTaskDeadLetters1C5E24A7",
            "OrdersInTargetTasksFC3EC57E",
            "OrdersInTargetTaskDeadLettersC776DE69",
            "OrdersInTargetRecords296073A8",
            "OrdersInTargetDeadLetters9D847FF2",
            "OrdersReplicaTargetTasksC983424A",
            "OrdersReplicaTargetTaskDeadLettersC968570E",
            "OrdersReplicaTargetRecords29A6942E",
            "OrdersReplicaTargetDeadLetters434A7248");
  }

  @Test
  void namesItsOutputs() {
    assertThat(example.template().get("Outputs").fieldNames())
        .toIterable()
        .containsExactlyInAnyOrder(
            "Bucket",
            "MaskSecret",
            "GlueDatabase",
            "MissedEvents",
            "OrdersPlanner",
            "OrdersInPlanner",
            "OrdersInQueueUrl",
            "OrdersInInbox",
            "OrdersInDeadLetters",
            "OrdersReplicaPlanner",
            "OrdersReplicaQueueUrl",
            "OrdersReplicaInbox",
            "OrdersReplicaDeadLetters");
    assertThat(Synthesized.text(example.template().at("/Outputs/OrdersInInbox/Value")))
        .isEqualTo("s3://SharedBucket/inbox/orders-in/");
  }

  @Test
  void tellsEachFunctionItsSettings() {
    Config config = Config.read(EXAMPLE);
    assertThat(example.deployment("OrdersDatasetScanner"))
        .isEqualTo(
            new Deployment(
                "Dynaferry",
                "SharedBucket",
                config.dataset("orders"),
                config.target("orders-replica"),
                "OrdersDatasetTasks",
                "OrdersReplicaTargetRecords",
                "SharedDatabase",
                "AccountId-Region"));
    assertThat(example.deployment("OrdersInTargetWriter"))
        .isEqualTo(
            new Deployment(
                "Dynaferry",
                "SharedBucket",
                null,
                config.target("orders-in"),
                "OrdersInTargetTasks",
                "OrdersInTargetRecords",
                null,
                "AccountId-Region"));
  }

  @Test
  void givesSamWhatItReads() throws IOException {
    assertThat(example.all("Lambda::Function").values())
        .allSatisfy(
            function -> {
              assertThat(outdir.resolve(function.at("/Metadata/aws:asset:path").asText()))
                  .isRegularFile()
                  .hasExtension("zip");
              assertThat(function.at("/Metadata/aws:asset:property").asText()).isEqualTo("Code");
              assertThat(function.at("/Properties/Environment/Variables").fieldNames())
                  .toIterable()
                  .contains(Deployment.ENDPOINT_URL, Deployment.ALLOW_REAL_AWS);
            })
        .extracting(function -> function.at("/Metadata/SamResourceId").asText())
        .containsExactlyInAnyOrder(
            "OrdersPlanner",
            "OrdersScanner",
            "OrdersInPlanner",
            "OrdersInLoader",
            "OrdersInWriter",
            "OrdersReplicaPlanner",
            "OrdersReplicaLoader",
            "OrdersReplicaWriter");
    assertThat(Files.readAllLines(Path.of("../samplconfig.toml")))
        .containsSubsequence(
            "version = 0.1",
            "[default.local_invoke.parameters]",
            "template_file = \"cdk.out/" + template.getFileName() + "\"",
            "env_vars = \".dynaferry/sandbox-env.json\"",
            "add_host = [\"host.docker.internal:host-gateway\"]");
    assertThat(Path.of("../samconfig.toml"))
        .hasSameTextualContentAs(Path.of("../samplconfig.toml"));
  }

  @Test
  void packagesTheFunctionsWithinLambdasLimitAndWithArmLibraries() throws IOException {
    try (ZipFile asset = new ZipFile(LambdaAsset.file().toFile())) {
      assertThat(asset.stream().mapToLong(ZipEntry::getSize).sum()).isLessThan(125 * MEGABYTE);
      assertThat(asset.stream().map(ZipEntry::getName))
          .contains(
              "dev/dynaferry/config/deploy/Deployment.class",
              "lib/com.amazonaws.aws-lambda-java-core.jar")
          .noneMatch(
              name -> name.contains("junit") || name.contains("duckdb") || name.contains("netty"));
      assertThat(asset.stream().map(ZipEntry::getName))
          .anyMatch(name -> name.startsWith("linux/aarch64/") && name.endsWith(".so"));
    }
  }

  @Test
  void namesHandlersThatThePackageHolds() throws IOException {
    try (ZipFile asset = new ZipFile(LambdaAsset.file().toFile())) {
      assertThat(example.all("Lambda::Function").values())
          .extracting(
              function ->
                  function.at("/Properties/Handler").asText().replace("::handleRequest", ""))
          .allMatch(handler -> asset.getEntry(handler.replace('.', '/') + ".class") != null);
    }
  }

  @Test
  void fitsTwentyDatasetsAndTenTargetsInOneStack(@TempDir Path folder) throws IOException {
    Path large = DynaferryApp.synthesize(config(folder, 20, 10), folder.resolve("out"));
    JsonNode tree = Synthesized.read(large).template();
    assertThat(tree.get("Resources").size()).isBetween(400, 499);
    assertThat(tree.get("Outputs").size()).isLessThanOrEqualTo(200);
    assertThat(Files.size(large)).isLessThan(1_000_000);
  }

  @ParameterizedTest
  @CsvSource({"0, 26, resources", "500, 1, datasets and targets"})
  void refusesTooLargeAConfigWithAdvice(
      int datasets, int targets, String limit, @TempDir Path folder) throws IOException {
    Path config = config(folder, datasets, targets);
    assertThatThrownBy(() -> DynaferryApp.synthesize(config, folder.resolve("out")))
        .isInstanceOf(Failure.class)
        .hasMessageContainingAll(
            limit + ", and one CloudFormation stack", "each name their own stack");
  }

  /** Each dataset has the most resources that one can: two schedules, Parquet and a target. */
  private static Path config(Path folder, int datasets, int targets) throws IOException {
    StringBuilder text = new StringBuilder("notify: ops@example.com\ndatasets:\n");
    for (int i = 0; i < datasets; i++) {
      text.append(
          "- {name: customer-orders-%d, table: Source%d, schedule_interval: 0 0 1 * 1, send_to: replica-%d}\n"
              .formatted(i, i, i % targets));
    }
    text.append("targets:\n");
    for (int i = 0; i < targets; i++) {
      text.append(
          "- {name: replica-%d, table: Replica%d, operation: fme_db_operation}\n".formatted(i, i));
    }
    return Files.writeString(folder.resolve("large.yaml"), text);
  }
}
