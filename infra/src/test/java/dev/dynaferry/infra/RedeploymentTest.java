package dev.dynaferry.infra;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * No deployment loses what cannot be made again. The files in {@code released} are parts of what
 * those releases synthesized from {@link LogicalIdsTest#CONFIG}, and may not be edited.
 */
class RedeploymentTest {
  /**
   * By type, the properties that CloudFormation can only set on a new resource, and those from
   * which a secret gets a new text.
   */
  private static final Map<String, List<String>> REPLACING =
      Map.of(
          "SQS::Queue", List.of("QueueName", "FifoQueue"),
          "S3::Bucket",
              List.of("BucketName", "BucketNamePrefix", "BucketNamespace", "ObjectLockEnabled"),
          "SecretsManager::Secret", List.of("Name", "GenerateSecretString", "SecretString"),
          "Logs::LogGroup", List.of("LogGroupName"),
          "Glue::Database", List.of("CatalogId", "DatabaseName", "DatabaseInput/Name"),
          "SNS::Topic", List.of("TopicName", "FifoTopic"));

  @ParameterizedTest
  @CsvSource({"0.1.0, 0", "0.2.0, 1"})
  void anUpgradeReplacesNothingThatHoldsData(String release, int secrets) {
    Synthesized released =
        Synthesized.read(Path.of("src/test/resources/released", release + ".json"));
    assertThat(released.all("SQS::Queue")).hasSize(21);
    assertThat(released.all("S3::Bucket")).hasSize(1);
    assertThat(released.all("SecretsManager::Secret")).hasSize(secrets);

    for (String config : List.of(LogicalIdsTest.CONFIG, StackKeysTest.IN_A_COMPANY)) {
      assertThat(identities(Synthesized.of(config))).containsAllEntriesOf(identities(released));
    }
  }

  @Test
  void whatHoldsDataOutlivesARenameAndTheStackButNotAFailedFirstDeployment() {
    Synthesized stack = Synthesized.of(LogicalIdsTest.CONFIG);
    Map<String, JsonNode> lasting = new TreeMap<>(stack.all("SQS::Queue"));
    lasting.keySet().removeIf(id -> !id.matches(".*Target(Records|DeadLetters).*"));
    Stream.of(
            "S3::Bucket",
            "S3::BucketPolicy",
            "SecretsManager::Secret",
            "Logs::LogGroup",
            "Glue::Database")
        .forEach(type -> lasting.putAll(stack.all(type)));

    assertThat(lasting)
        .hasSize(4 + 1 + 1 + 1 + 8 + 1)
        .allSatisfy(
            (id, resource) -> {
              assertThat(resource.path("DeletionPolicy").asText())
                  .as(id)
                  .isEqualTo("RetainExceptOnCreate");
              assertThat(resource.path("UpdateReplacePolicy").asText()).as(id).isEqualTo("Retain");
            });
  }

  /** A sweep writes to the bucket at once, and a rollback can only delete an empty one. */
  @Test
  void noScheduleIsCreatedBeforeEverythingElse() {
    Synthesized stack = Synthesized.of(LogicalIdsTest.CONFIG);
    JsonNode resources = stack.template().get("Resources");
    Set<String> schedules = stack.all("Scheduler::Schedule").keySet();
    Set<String> others = new TreeSet<>();
    resources.fieldNames().forEachRemaining(others::add);
    others.removeAll(schedules);

    assertThat(schedules)
        .isNotEmpty()
        .allSatisfy(id -> assertThat(awaitedBy(id, resources, new TreeSet<>())).isEqualTo(others));
  }

  /** Adds the resources that one names, by reference or in DependsOn, and those that they name. */
  private static Set<String> awaitedBy(String id, JsonNode resources, Set<String> found) {
    for (String word : resources.get(id).toString().split("\"", -1)) {
      if (resources.has(word) && found.add(word)) {
        awaitedBy(word, resources, found);
      }
    }
    return found;
  }

  @Test
  void outputsNameWhatALaterStackMustBeGiven() {
    JsonNode outputs = Synthesized.of(LogicalIdsTest.CONFIG).template().get("Outputs");
    assertThat(Stream.of("Bucket", "MaskSecret", "GlueDatabase"))
        .map(name -> Synthesized.text(outputs.path(name).path("Value")))
        .containsExactly("SharedBucket", "SharedMaskKey", "SharedDatabase");
  }

  @Test
  void theDatabaseStaysWhenNoDatasetWritesParquet() {
    assertThat(Synthesized.of(StackKeysTest.MASKED).all("Glue::Database").keySet())
        .isEqualTo(Synthesized.of(LogicalIdsTest.CONFIG).all("Glue::Database").keySet());
  }

  /** By logical id, what makes each resource the one that it is. */
  private static Map<String, String> identities(Synthesized stack) {
    Map<String, String> identities = new TreeMap<>();
    REPLACING.forEach(
        (type, names) ->
            stack
                .all(type)
                .forEach(
                    (id, resource) ->
                        identities.put(
                            id,
                            type
                                + names.stream()
                                    .map(name -> name + "=" + resource.at("/Properties/" + name))
                                    .toList())));
    return identities;
  }
}
