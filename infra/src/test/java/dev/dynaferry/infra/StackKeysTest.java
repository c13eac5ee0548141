package dev.dynaferry.infra;

import static dev.dynaferry.infra.Synthesized.text;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.base.Digests;
import dev.dynaferry.config.deploy.Deployment;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What a config's top-level keys do to its stack, and what the template says of the others. */
class StackKeysTest {
  private static final String KEY = "arn:aws:kms:eu-west-1:123456789012:key/1234abcd";
  private static final String SECRET =
      "arn:aws:secretsmanager:eu-west-1:123456789012:secret:masks-Ab12Cd";

  /** The released config, with every key that can be added to a live stack. */
  static final String IN_A_COMPANY =
      LogicalIdsTest.CONFIG
          + """
      tags: {team: orders}
      kms_key: %s
      vpc: {subnets: [subnet-0a1b2c3d, subnet-0a1b2c3e], security_groups: [sg-0a1b2c3d]}
      log_retention_days: 400
      """
              .formatted(KEY);

  static final String MASKED =
      """
      stack: Second-one
      datasets:
        - name: people
          table: People
          format: jsonl
          schedule_interval: "@daily"
          where: status = 'PAID' AND note <> '{{resolve:ssm:x}} ${Token[TOKEN.1]} Größe'
          set: [email = fake_email(email), phone = hash(phone)]
          remove: [street, zip]
          aws_role_arn: arn:aws:iam::111122223333:role/reader
          external_id: orders-7f3a
      """;

  private static final String ON_WHAT_EXISTS =
      """
      bucket: shop.ferry
      mask_secret: %s
      glue_database: lake
      kms_key: %s
      datasets: [{name: people, table: People, scrub: [email]}]
      """
          .formatted(SECRET, KEY);

  @Test
  void tagsWhatCostsMoney() {
    Synthesized stack = Synthesized.of(IN_A_COMPANY);
    for (String type :
        List.of(
            "Lambda::Function",
            "SQS::Queue",
            "S3::Bucket",
            "Logs::LogGroup",
            "IAM::Role",
            "SecretsManager::Secret",
            "CloudWatch::Alarm")) {
      assertThat(stack.all(type).values())
          .as(type)
          .isNotEmpty()
          .allSatisfy(
              resource ->
                  assertThat(resource.at("/Properties/Tags"))
                      .hasToString("[{\"Key\":\"team\",\"Value\":\"orders\"}]"));
    }
  }

  @Test
  void encryptsWhatCanHoldItemsWithAKeyThatEveryFunctionMayUse() {
    Synthesized stack = Synthesized.of(IN_A_COMPANY);
    assertThat(stack.properties("SharedBucket").findValuesAsText("KMSMasterKeyID"))
        .containsExactly(KEY);
    assertThat(stack.properties("SharedMaskKey").path("KmsKeyId").asText()).isEqualTo(KEY);
    // EventBridge writes to the one other queue, and could not use a key whose policy defers to
    // IAM.
    assertThat(stack.all("SQS::Queue"))
        .allSatisfy(
            (id, queue) ->
                assertThat(queue.at("/Properties/KmsMasterKeyId").asText())
                    .as(id)
                    .isEqualTo(id.startsWith("SharedMissedEvents") ? "" : KEY));
    assertThat(stack.all("Lambda::Function").keySet())
        .isNotEmpty()
        .allSatisfy(
            id ->
                assertThat(stack.grants(Synthesized.withoutHash(id)))
                    .contains("kms:Decrypt " + KEY, "kms:GenerateDataKey " + KEY));
  }

  @Test
  void runsEveryFunctionInTheVpc() {
    Synthesized stack = Synthesized.of(IN_A_COMPANY);
    assertThat(stack.all("Lambda::Function"))
        .isNotEmpty()
        .allSatisfy(
            (id, function) -> {
              JsonNode vpc = function.at("/Properties/VpcConfig");
              assertThat(vpc.path("SubnetIds"))
                  .map(JsonNode::asText)
                  .containsExactly("subnet-0a1b2c3d", "subnet-0a1b2c3e");
              assertThat(vpc.path("SecurityGroupIds"))
                  .map(JsonNode::asText)
                  .containsExactly("sg-0a1b2c3d");
              assertThat(stack.grants(Synthesized.withoutHash(id)))
                  .contains("ec2:CreateNetworkInterface *", "ec2:DeleteNetworkInterface *");
            });
    assertThat(Synthesized.of(MASKED).template().toString()).doesNotContain("VpcConfig", "ec2:");
  }

  @Test
  void keepsLogsAsLongAsItIsTold() {
    assertThat(Synthesized.of(IN_A_COMPANY).template().findValuesAsText("RetentionInDays"))
        .containsOnly("400");
    assertThat(Synthesized.of(MASKED).template().findValuesAsText("RetentionInDays"))
        .containsOnly("90");
  }

  @Test
  void usesTheBucketSecretAndDatabaseThatExist() {
    Synthesized stack = Synthesized.of(ON_WHAT_EXISTS);
    assertThat(
            Stream.of("S3::Bucket", "S3::BucketPolicy", "SecretsManager::Secret", "Glue::Database"))
        .allMatch(type -> stack.all(type).isEmpty());
    assertThat(stack.deployment("PeopleDatasetScanner").bucket()).isEqualTo("shop.ferry");
    assertThat(stack.deployment("PeopleDatasetScanner").glueDatabase()).isEqualTo("lake");
    assertThat(stack.properties("PeopleDatasetScanner").findValuesAsText(Deployment.MASK_SECRET))
        .containsExactly(SECRET);
    assertThat(stack.grants("PeopleDatasetScanner"))
        .contains(
            "secretsmanager:GetSecretValue " + SECRET,
            "kms:Decrypt " + KEY,
            "s3:PutObject arn:Partition:s3:::shop.ferry/people/*",
            "glue:UpdateTable arn:Partition:glue:Region:AccountId:table/lake/*");
  }

  @Test
  void claimsAnExistingBucketByANameThatNoSecondStackCanExport() {
    assertThat(Synthesized.of(ON_WHAT_EXISTS).template().findValues("Export"))
        .map(export -> export.path("Name").asText())
        .containsExactly("dynaferry-one-stack-for-bucket:shop:ferry");
  }

  @Test
  void twoStacksShareNoName() {
    Synthesized second = Synthesized.of(MASKED);
    assertThat(second.deployment("PeopleDatasetScanner").stack()).isEqualTo("Second-one");
    assertThat(names(second))
        .contains("second_one", "/dynaferry/Second-one/people/")
        .doesNotContainAnyElementsOf(names(Synthesized.of(MASKED.replace("Second-one", "First"))));
  }

  @Test
  void saysItsSettingsInWordsThatNothingTakesForAReference() {
    JsonNode words = Synthesized.of(MASKED).template().path("Metadata");
    assertThat(text(words.path("Dynaferry.people.set.email"))).isEqualTo("fake_email(email)");
    assertThat(text(words.path("Dynaferry.people.set.phone"))).isEqualTo("hash(phone)");
    assertThat(text(words.path("Dynaferry.people.remove"))).isEqualTo("street, zip");
    assertThat(text(words.path("Dynaferry.people.where")))
        .isEqualTo(
            "status = 'PAID' AND note <> '<U+007B>{resolve:ssm:x}} <U+0024>{Token[TOKEN.1]} Gr<U+00F6><U+00DF>e'");
    assertThat(
            text(
                Synthesized.of(LogicalIdsTest.CONFIG)
                    .template()
                    .at("/Metadata/Dynaferry.prices.table_handling")))
        .isEqualTo("TRUNCATE_EXISTING");
  }

  @Test
  void showsOnlyADigestOfAnExternalId() {
    assertThat(Synthesized.of(MASKED).template().path("Metadata").toString())
        .contains("external_id\":\"sha256:" + Digests.hex("orders-7f3a").substring(0, 8))
        .doesNotContain("orders-7f3a");
  }

  /** The names that the template chooses itself, and does not leave to CloudFormation. */
  private static List<String> names(Synthesized stack) {
    List<JsonNode> names = new ArrayList<>(stack.template().findValues("Export"));
    for (JsonNode resource : stack.template().get("Resources")) {
      String kind = resource.get("Type").asText().replaceFirst(".*::", "");
      Stream.of("Name", kind + "Name", "DatabaseInput/Name", "Path")
          // An attached policy's name has only to differ from others of the same role.
          .filter(property -> !property.equals("PolicyName"))
          .forEach(property -> names.add(resource.at("/Properties/" + property)));
    }
    return names.stream().filter(name -> !name.isMissingNode()).map(Synthesized::text).toList();
  }
}
