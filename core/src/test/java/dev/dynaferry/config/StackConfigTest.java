package dev.dynaferry.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dynaferry.base.Failure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class StackConfigTest {
  private static final String KEY = "arn:aws:kms:eu-west-1:123456789012:key/1234abcd-12ab";
  private static final String SECRET =
      "arn:aws:secretsmanager:eu-west-1:123456789012:secret:masks-Ab12Cd";

  @ParameterizedTest
  @ValueSource(strings = {"datasets: [{table: Orders}]", "table: Orders"})
  void readsEveryKeyBesideAListOrOneDataset(String datasets) {
    String keys =
        """
        stack: Orders-prod
        tags: {team: orders, cost centre: 0042}
        bucket: shop.ferry
        mask_secret: %s
        glue_database: lake
        kms_key: %s
        vpc: {subnets: [subnet-0a1b2c3d, subnet-0a1b2c3e], security_groups: sg-0a1b2c3d}
        log_retention_days: 400
        """
            .formatted(SECRET, KEY);

    assertThat(Config.parse(keys + datasets, "c.yaml").stack())
        .isEqualTo(
            new StackConfig(
                "Orders-prod",
                null,
                Map.of("team", "orders", "cost centre", "0042"),
                "shop.ferry",
                SECRET,
                "lake",
                KEY,
                new StackConfig.Vpc(
                    List.of("subnet-0a1b2c3d", "subnet-0a1b2c3e"), List.of("sg-0a1b2c3d")),
                400));
  }

  @Test
  void describesTheReleasedStackByDefault() {
    assertThat(Config.parse("table: Orders", "c.yaml").stack())
        .isEqualTo(new StackConfig("Dynaferry", null, Map.of(), null, null, null, null, null, 90));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      stack: my_stack | stack must be up to 128 letters
      stack: | stack has no value
      bucket: s3://ferry | with no s3://
      mask_secret: masks | whole ARN
      kms_key: arn:aws:kms:eu-west-1:123456789012:alias/ferry | not an alias
      tags: {'aws:team': x} | does not start with aws:
      tags: {team: '{{resolve:ssm:x}}'} | up to 256 letters
      vpc: {subnets: [subnet-0a1b2c3d]} | security_groups is required
      vpc: {subnets: [vpc-0a1b2c3d], security_groups: [sg-0a1b2c3d]} | ids like subnet-
      log_retention_days: 45 | one of 1, 3, 5
      log_retention_days: -30 | one of 1, 3, 5
      """)
  void refusesWhatCloudFormationWould(String key, String message) {
    assertThatThrownBy(() -> Config.parse(key + "\ntable: Orders", "c.yaml"))
        .isInstanceOf(Failure.class)
        .hasMessageContaining(message);
  }

  @Test
  void findsTheStacksNameInAConfigThatIsBeingEdited(@TempDir Path folder) throws IOException {
    Path file = folder.resolve("dynaferry.yaml");
    assertThat(Config.stackNameIn(Files.writeString(file, "stack: Shop\ntargets: [{tabel: x}]")))
        .isEqualTo("Shop");
    assertThat(Config.stackNameIn(Files.writeString(file, "table: Orders"))).isEqualTo("Dynaferry");
    Files.writeString(file, "stack: [Shop");
    assertThatThrownBy(() -> Config.stackNameIn(file)).hasMessageContaining("Cannot use " + file);
  }

  @Test
  void eachExampleDeploysAStackOfItsOwn() throws IOException {
    Pattern deploy = Pattern.compile("cdk deploy -c config=(\\S+)(?: -c stack=(\\S+))?");
    List<String> stacks =
        new ArrayList<>(List.of(Config.stackNameIn(Path.of("../dynaferry.yaml"))));
    try (Stream<Path> files = Files.walk(Path.of("../examples"))) {
      for (Path page : files.filter(file -> file.endsWith("README.md")).toList()) {
        deploy
            .matcher(Files.readString(page))
            .results()
            .forEach(
                command ->
                    stacks.add(
                        command.group(2) != null
                            ? command.group(2)
                            : Config.stackNameIn(Path.of("..", command.group(1)))));
      }
    }
    assertThat(stacks).hasSizeGreaterThan(3).doesNotHaveDuplicates();
  }
}
