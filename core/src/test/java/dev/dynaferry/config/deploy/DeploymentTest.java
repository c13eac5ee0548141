package dev.dynaferry.config.deploy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dynaferry.base.Digests;
import dev.dynaferry.base.Json;
import dev.dynaferry.config.Config;
import dev.dynaferry.config.ConfigTest;
import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.config.TargetConfig;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeploymentTest {
  private static final Config CONFIG = Config.parse(ConfigTest.FULL, "c.yaml");

  @Test
  void comesBackFromItsEnvironment() {
    for (Deployment deployment :
        List.of(
            new Deployment(
                "S",
                "b",
                CONFIG.datasets().get(0),
                CONFIG.targets().get(0),
                "tasks",
                "records",
                "db",
                "place"),
            new Deployment(
                "S",
                "b",
                DatasetConfig.of(Map.of("name", "all", "tables", "A*")),
                null,
                "tasks",
                null,
                null,
                null),
            renaming(Map.of()))) {
      assertThat(Deployment.fromEnvironment(deployment.toEnvironment())).isEqualTo(deployment);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"Größe", "{{resolve:ssm:secret}}", "${Token[TOKEN.1]}"})
  void hidesTextThatATemplateWouldAlter(String name) {
    Deployment deployment = renaming(Map.of(name, "x"));
    assertThat(deployment.toEnvironment().get("DYNAFERRY_SETTINGS")).isBase64();
    assertThat(Deployment.fromEnvironment(deployment.toEnvironment())).isEqualTo(deployment);
  }

  @Test
  void compressesLongSettingsAndRefusesWhatStillDoesNotFit() {
    Deployment fits =
        renaming(
            IntStream.range(0, 200)
                .boxed()
                .collect(Collectors.toMap(i -> "Column " + i, i -> "column_" + i)));
    assertThat(fits.toEnvironment().toString()).hasSizeLessThan(4096);
    assertThat(Deployment.fromEnvironment(fits.toEnvironment())).isEqualTo(fits);

    Deployment tooLong =
        renaming(
            IntStream.range(0, 200)
                .boxed()
                .collect(Collectors.toMap(i -> Digests.hex("" + i), i -> "c" + i)));
    assertThatThrownBy(tooLong::toEnvironment).hasMessageContainingAll("4 KB", "rename");
  }

  @Test
  void fitsAsLambdaMeasuresItWithEveryQuoteEscaped() {
    Map<String, String> rename = new HashMap<>();
    String queue = "https://sqs.ap-southeast-2.amazonaws.com/123456789012/" + "q".repeat(80);
    for (int i = 0; i < 260; i++) {
      rename.put("a" + i, "b" + i);
      TargetConfig target =
          TargetConfig.of(Map.of("name", "t", "table", "T".repeat(255), "rename", rename));
      Deployment deployment =
          new Deployment(
              "S".repeat(128),
              "b".repeat(63),
              null,
              target,
              queue,
              queue,
              null,
              "123456789012-ap-southeast-2");

      Map<String, String> variables = Deployment.forTasks(deployment.toEnvironment());
      variables.put(
          Deployment.MASK_SECRET,
          "arn:aws-us-gov:secretsmanager:ap-southeast-2:123456789012:secret:" + "s".repeat(100));

      assertThat(Json.bytes(variables).length).isLessThanOrEqualTo(4096);
    }
  }

  @Test
  void packsWithoutATimestampSoThatTheTemplateChangesOnlyWithTheConfig() {
    String packed = renaming(Map.of()).toEnvironment().get("DYNAFERRY_SETTINGS");
    // The gzip header: its magic number, deflate, no flags, and four bytes of time.
    assertThat(Base64.getDecoder().decode(packed)).startsWith(0x1f, 0x8b, 8, 0, 0, 0, 0, 0);
    assertThat(renaming(Map.of()).toEnvironment()).containsEntry("DYNAFERRY_SETTINGS", packed);
  }

  /** As 0.1.0 and 0.2.0 wrote them. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "{\"target\":{\"name\":\"Orders\"}}",
        "H4sIAAAAAAAA/02QzU7EMAyE38XnHADxI3JDbJG4gIS4IRSliXdbSGzkpEBZ9d1xWg7cnHwTz0yOsGfJvoI9"
            + "NVC9HFDHI5DPCBYeJaIUMBCYCEMdmZQuBr5Y3htRqaIwiSCFGey5gYyZZXa515VXl9cq5g8U3946HZxgYIlg"
            + "9z4VbJ59Qjd4immkg3rePnU3z527v3MPXbfrdure+xoGV8YfzXR2oRbrOXCaMmmGl1cDgj5uaf4uW8oqnkrr"
            + "14gmXEs1UFrL7VnmT9xmpjT/X6q6QbeibDiPpawJV5L9tzZ50z9R7YmBiSKDrTLhsvwCQOpV9FQBAAA="
      })
  void asksToDeployAgainWhereAnEarlierReleaseLeftItsSettings(String settings) {
    assertThatThrownBy(() -> withSettings(settings))
        .hasMessageContainingAll(
            "the stack S: an earlier release of Dynaferry deployed it", "`npx cdk deploy`");
  }

  @Test
  void asksForAnUpgradeWhereALaterReleaseLeftItsSettings() {
    String settings = new PackedSettings(Deployment.FORMAT_VERSION + 1, null, null).pack("t", 0);
    assertThatThrownBy(() -> withSettings(settings))
        .hasMessageContainingAll("a later release", "Upgrade this command line");
  }

  private static Deployment withSettings(String settings) {
    Map<String, String> variables = new HashMap<>(renaming(Map.of()).toEnvironment());
    variables.put("DYNAFERRY_SETTINGS", settings);
    return Deployment.fromEnvironment(variables);
  }

  @Test
  void underSamNeedsAnEndpointOrAnOptIn() {
    Deployment deployment = renaming(Map.of());
    Map<String, String> variables = new HashMap<>(deployment.toEnvironment());
    assertThat(Deployment.endpoint(variables)).isEmpty();
    variables.put("AWS_SAM_LOCAL", "true");
    assertThatThrownBy(() -> Deployment.fromEnvironment(variables))
        .hasMessageContaining("real AWS");

    Map<String, String> optedIn = new HashMap<>(variables);
    optedIn.put(Deployment.ALLOW_REAL_AWS, "true");
    assertThat(Deployment.fromEnvironment(optedIn)).isEqualTo(deployment);

    variables.put(Deployment.ENDPOINT_URL, "http://127.0.0.1:9");
    assertThat(Deployment.fromEnvironment(variables)).isEqualTo(deployment);
    assertThat(Deployment.endpoint(variables)).contains("http://127.0.0.1:9");
  }

  private static Deployment renaming(Map<String, String> rename) {
    return new Deployment(
        "S",
        "b",
        null,
        TargetConfig.of(Map.of("table", "Orders", "rename", rename)),
        "tasks",
        null,
        null,
        null);
  }

  @Test
  void aUsersJvmOptionsComeAfterThoseOfTasks() {
    assertThat(
            Deployment.forTasks(Map.of("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1"))
                .get("JAVA_TOOL_OPTIONS"))
        .startsWith("-XX:+TieredCompilation -XX:TieredStopAtLevel=4 ")
        .endsWith(" -XX:TieredStopAtLevel=1");
  }
}
