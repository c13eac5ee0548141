package dev.dynaferry.infra;

import static dev.dynaferry.infra.Synthesized.text;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.base.Lists;
import dev.dynaferry.config.Config;
import dev.dynaferry.config.deploy.Access;
import io.github.cdklabs.cdknag.AwsSolutionsChecks;
import io.github.cdklabs.cdknag.NagPackSuppression;
import io.github.cdklabs.cdknag.NagSuppressions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import software.amazon.awscdk.App;
import software.amazon.awscdk.Aspects;
import software.amazon.awscdk.Stack;
import software.amazon.awscdk.assertions.Annotations;
import software.amazon.awscdk.assertions.Match;

/** One stack with a dataset and a target of each kind. */
class StackTest {
  private static final String CONFIG =
      """
      notify: ops@example.com
      datasets:
        - {name: orders, table: Orders, schedule_interval: 0 0 1 * 1, timezone: Europe/Berlin, send_to: replica}
        - {name: nightly, table: Orders, format: dynamodb-json, send_to: staging, scan_kwargs: {IndexName: by-status}}
        - {name: logs, tables: [log-*], aws_region: eu-west-1}
        - {name: theirs, tables: [Theirs], aws_role_arn: "arn:aws:iam::123456789012:role/reader"}
      targets:
        - {name: replica, table: Replica, operation: fme_db_operation, concurrency: 3}
        - {name: staging, table: Staging, table_handling: DROP_AND_CREATE}
        - {name: prices, table: Prices, table_handling: TRUNCATE_EXISTING, indexes: [{name: by-sku, partition_key: sku:S}]}
      """;
  private static final String TABLES = "arn:Partition:dynamodb:Region:AccountId:table/";

  private static List<String> findings;
  private static Synthesized synthesized;

  @BeforeAll
  static void synthesize(@TempDir Path outdir) {
    App app = App.Builder.create().outdir(outdir.toString()).build();
    Stack stack = ConfiguredStack.create(app, "Dynaferry", Config.parse(CONFIG, "test"));
    Aspects.of(stack).add(new AwsSolutionsChecks());
    NagSuppressions.addStackSuppressions(
        stack,
        List.of(
            NagPackSuppression.builder()
                .id("AwsSolutions-IAM5")
                .reason(
                    "Objects and Glue tables are named at run time under fixed prefixes, and `tables`"
                        + " takes globs. Only ListTables and the reads of CloudWatch, which have no resource, and KMS through DynamoDB use *.")
                .build(),
            NagPackSuppression.builder()
                .id("AwsSolutions-SMG4")
                .reason("Rotating the mask key would change every mask.")
                .build(),
            NagPackSuppression.builder()
                .id("AwsSolutions-S1")
                .reason(
                    "Access logs would record every checkpoint. Who needs them passes in a bucket.")
                .build()));
    synthesized =
        Synthesized.read(Path.of(app.synth().getDirectory()).resolve(stack.getTemplateFile()));
    Annotations annotations = Annotations.fromStack(stack);
    findings =
        Stream.of(
                annotations.findError("*", Match.anyValue()),
                annotations.findWarning("*", Match.anyValue()))
            .flatMap(List::stream)
            .map(message -> message.getId() + ": " + message.getEntry().getData())
            .toList();
  }

  @Test
  void passesTheAwsSolutionsChecks() {
    assertThat(findings).isEmpty();
  }

  @Test
  void aDatasetCanOnlyReadItsSource() {
    assertThat(grants("OrdersDatasetScanner", "dynamodb:"))
        .containsExactly(
            "dynamodb:DescribeTable " + TABLES + "Orders",
            "dynamodb:DescribeTimeToLive " + TABLES + "Orders",
            "dynamodb:Scan " + TABLES + "Orders",
            "dynamodb:DescribeTable " + TABLES + "Replica",
            "dynamodb:GetItem " + TABLES + "Replica",
            "dynamodb:Scan " + TABLES + "Replica");
    assertThat(grants("NightlyDatasetScanner", "dynamodb:"))
        .contains("dynamodb:Scan " + TABLES + "Orders/index/by-status");
    assertThat(grants("LogsDatasetScanner", "dynamodb:Scan"))
        .containsExactly("dynamodb:Scan " + TABLES.replace("Region", "eu-west-1") + "log-*");
    assertThat(holders("dynamodb:ListTables")).containsExactly("LogsDatasetPlanner");
  }

  @Test
  void aRoleToAssumeReplacesAllTableAccess() {
    assertThat(holders("sts:AssumeRole arn:aws:iam::123456789012:role/reader"))
        .containsExactly("TheirsDatasetPlanner", "TheirsDatasetScanner");
    assertThat(holders("dynamodb:")).noneMatch(function -> function.startsWith("Theirs"));
    assertThat(
            "arn:aws:iam::1:role"
                + synthesized.properties("TheirsDatasetScannerRole").get("Path").asText()
                + "*")
        .isEqualTo(Access.principalPattern("aws", "1", "Dynaferry", "theirs"));
  }

  @Test
  void onlyTheTargetsThatNeedToMayChangeATable() {
    assertThat(holders("dynamodb:DeleteTable")).containsExactly("StagingTargetLoader");
    assertThat(holders("dynamodb:DescribeKinesisStreamingDestination"))
        .containsExactly("StagingTargetLoader");
    assertThat(holders("kms:CreateGrant")).containsExactly("StagingTargetLoader");
    assertThat(holders("dynamodb:UpdateTable")).containsExactly("PricesTargetLoader");
    assertThat(holders("dynamodb:CreateTable"))
        .containsExactly("ReplicaTargetLoader", "ReplicaTargetWriter", "StagingTargetLoader");
    assertThat(holders("dynamodb:DescribeTimeToLive"))
        .filteredOn(function -> !function.endsWith("DatasetScanner"))
        .containsExactly("PricesTargetLoader", "StagingTargetLoader");
  }

  @Test
  void aTargetThatDropsMayCreateItsTableUnderTheSameKey() {
    assertThat(grants("StagingTargetLoader", "kms:"))
        .containsExactlyInAnyOrder(
            "kms:Decrypt *",
            "kms:Encrypt *",
            "kms:ReEncryptFrom *",
            "kms:ReEncryptTo *",
            "kms:GenerateDataKey *",
            "kms:GenerateDataKeyWithoutPlaintext *",
            "kms:DescribeKey *",
            "kms:CreateGrant *");
    assertThat(grants("PricesTargetLoader", "kms:")).containsExactly("kms:Decrypt *");
  }

  @Test
  void wildcardsAloneAreOnlyForActionsWithNoResourceAndForKeysThroughDynamoDb() {
    for (JsonNode role : synthesized.all("IAM::Role").values()) {
      for (JsonNode statement : role.at("/Properties/Policies/0/PolicyDocument/Statement")) {
        assertThat(statement.get("Action").toString()).doesNotContain("*");
        if (statement.get("Resource").asText().equals("*")
            && !Lists.join(List.of(Access.LIST_TABLES), Access.CLOUDWATCH_ACTIONS)
                .containsAll(actionsOf(statement))) {
          assertThat(statement.at("/Condition/StringLike/kms:ViaService").asText())
              .startsWith("dynamodb.");
        }
      }
    }
  }

  private static List<String> actionsOf(JsonNode statement) {
    JsonNode action = statement.get("Action");
    return (action.isArray() ? action.valueStream() : Stream.of(action))
        .map(JsonNode::asText)
        .toList();
  }

  @Test
  void whoeverTakesStepsMayReadMetricsAndAlarms() {
    assertThat(grants("PricesTargetLoader", "cloudwatch:"))
        .containsExactlyInAnyOrder(
            "cloudwatch:GetMetricStatistics *", "cloudwatch:DescribeAlarms *");
    assertThat(grants("PricesTargetPlanner", "cloudwatch:")).isEmpty();
  }

  @Test
  void functionsWriteOnlyTheirOwnPrefixes() {
    assertThat(objects("OrdersDatasetPlanner", "s3:PutObject")).containsExactly("_state/orders/*");
    assertThat(objects("OrdersDatasetPlanner", "s3:DeleteObject"))
        .containsExactly("_state/orders/*", "_staging/orders/*");
    assertThat(objects("OrdersDatasetScanner", "s3:PutObject"))
        .containsExactly(
            "_state/orders/*",
            "_staging/orders/*",
            "orders/*",
            "_state/replica/source.json",
            "_staging/replica/large/*");
    assertThat(objects("ReplicaTargetPlanner", "s3:PutObject"))
        .containsExactly(
            "_state/replica/*", "replica/results/*", "_state/_tables/AccountId-Region/Replica/*");
    assertThat(objects("ReplicaTargetWriter", "s3:PutObject"))
        .containsExactlyInAnyOrder(
            "replica/rejects/*",
            "_staging/replica/bookmarks/*",
            "_state/replica/writer-error.json");
    assertThat(objects("ReplicaTargetWriter", "s3:DeleteObject")).isEmpty();
    assertThat(objects("ReplicaTargetLoader", "s3:GetObjectVersion"))
        .containsExactly("inbox/replica/*");
  }

  /** Commands use a bucket through the same code as the functions, and so need the same actions. */
  @ParameterizedTest
  @CsvSource({"Read input, inbox/replica/*", "Export to a prefix, _staging/replica/*"})
  void thePermissionsPageGivesCommandsWhatALoaderHasOnFiles(String row, String keys)
      throws IOException {
    String line =
        Files.readAllLines(Path.of("../docs/permissions.md")).stream()
            .filter(each -> each.startsWith("| " + row))
            .findFirst()
            .orElseThrow();

    assertThat(Pattern.compile("s3:\\w+").matcher(line).results().map(MatchResult::group))
        .containsExactlyInAnyOrderElementsOf(
            grants("ReplicaTargetLoader", "s3:").stream()
                .filter(grant -> grant.endsWith("/" + keys) || !grant.contains("/"))
                .map(grant -> grant.split(" ", 2)[0])
                .distinct()
                .toList());
  }

  @Test
  void aDatasetSendsRecordsToAQueueAndLoadsToATargetWithoutOne() {
    assertThat(synthesized.deployment("OrdersDatasetScanner").targetQueueUrl())
        .isEqualTo("ReplicaTargetRecords");
    assertThat(synthesized.deployment("NightlyDatasetScanner").targetQueueUrl())
        .isEqualTo("StagingTargetTasks");
    assertThat(holders("sqs:SendMessage ReplicaTargetRecords"))
        .containsExactly("OrdersDatasetScanner");
    assertThat(holders("sqs:SendMessage StagingTargetTasks")).contains("NightlyDatasetScanner");
    assertThat(objects("StagingTargetLoader", "s3:GetObject")).contains("nightly/*");
    assertThat(synthesized.all("Lambda::Function").keySet())
        .filteredOn(id -> id.contains("Writer"))
        .hasSize(1);
  }

  @Test
  void onlyDatasetsThatNeedTheCatalogReachIt() {
    assertThat(synthesized.properties("SharedDatabase").at("/DatabaseInput/Name").asText())
        .isEqualTo("dynaferry");
    assertThat(holders("glue:UpdateTable"))
        .containsExactly("LogsDatasetScanner", "OrdersDatasetScanner", "TheirsDatasetScanner");
    assertThat(synthesized.deployment("NightlyDatasetScanner").glueDatabase()).isNull();
  }

  @Test
  void aDatasetOfAnotherFormatThatDeletesSnapshotsCanExpireTheirCommitsInTheCatalog() {
    Synthesized stack =
        Synthesized.of("datasets: [{name: log, table: Log, format: jsonl, keep_snapshots: 3}]");

    assertThat(stack.deployment("LogDatasetScanner").glueDatabase()).isNotNull();
    assertThat(stack.grants("LogDatasetScanner").toString()).contains("glue:UpdateTable");
  }

  @Test
  void schedulesFollowTheCrontabLineAndEveryPlannerIsSwept() {
    assertThat(synthesized.all("Scheduler::Schedule").values())
        .extracting(
            schedule ->
                Stream.of(
                        "Target/Arn",
                        "ScheduleExpression",
                        "ScheduleExpressionTimezone",
                        "Target/Input")
                    .map(path -> text(schedule.at("/Properties/" + path)))
                    .collect(Collectors.joining(" ")))
        .hasSize(2 + 7)
        .contains(
            "OrdersDatasetPlanner cron(0 0 1 * ? *) Europe/Berlin {\"scheduled_time\":\"<aws.scheduler.scheduled-time>\"}",
            "OrdersDatasetPlanner cron(0 0 ? * MON *) Europe/Berlin {\"scheduled_time\":\"<aws.scheduler.scheduled-time>\"}",
            "LogsDatasetPlanner rate(5 minutes) UTC {\"sweep\":true}");
  }

  @Test
  void everyMappingIsOneThatLambdaAcceptsOnANewAccount() {
    assertThat(synthesized.all("Lambda::EventSourceMapping").values())
        .hasSize(7 + 7 + 1)
        .allSatisfy(
            resource -> {
              JsonNode mapping = resource.get("Properties");
              JsonNode function = synthesized.properties(text(mapping.get("FunctionName")));
              JsonNode queue = synthesized.properties(text(mapping.get("EventSourceArn")));
              assertThat(queue.get("VisibilityTimeout").asInt())
                  .isGreaterThan(function.get("Timeout").asInt());
              assertThat(queue.get("FifoQueue").asBoolean()).isTrue();
              assertThat(queue.has("ContentBasedDeduplication")).isFalse();
              assertThat(mapping.at("/ScalingConfig/MaximumConcurrency").asInt()).isBetween(2, 4);
              assertThat(mapping.at("/FunctionResponseTypes/0").asText())
                  .isEqualTo("ReportBatchItemFailures");
              assertThat(function.has("ReservedConcurrentExecutions")).isFalse();
              assertThat(function.get("MemorySize").asInt()).isLessThanOrEqualTo(3008);
              assertThat(function.get("RecursiveLoop").asText()).isEqualTo("Allow");
            });
  }

  @Test
  void onlyTheFunctionsThatTakeStepsGetTheOptimisingCompiler() {
    Map<Boolean, Set<String>> handlers =
        synthesized.all("Lambda::Function").values().stream()
            .map(function -> function.get("Properties"))
            .filter(function -> function.path("Handler").asText().startsWith("dev.dynaferry"))
            .collect(
                Collectors.partitioningBy(
                    function ->
                        function
                            .at("/Environment/Variables/JAVA_TOOL_OPTIONS")
                            .asText()
                            .contains("-XX:+TieredCompilation -XX:TieredStopAtLevel=4"),
                    Collectors.mapping(
                        function -> function.get("Handler").asText(), Collectors.toSet())));

    assertThat(handlers.get(true)).singleElement().asString().contains("TaskHandler");
    assertThat(handlers.get(false))
        .hasSize(2)
        .noneMatch(handler -> handler.contains("TaskHandler"));
  }

  @Test
  void aRecordIsRetriedForADay() {
    int receives =
        synthesized.properties("ReplicaTargetRecords").at("/RedrivePolicy/maxReceiveCount").asInt();
    assertThat(
            IntStream.range(1, receives)
                .mapToDouble(count -> Math.min(Math.pow(2, count), 900))
                .sum())
        .isGreaterThan(86_400);
  }

  @Test
  void theStuckAlarmStaysOnBetweenTheWritersTries() {
    JsonNode alarm = synthesized.properties("SharedMonitoringStuckAlarm");
    assertThat(alarm.get("MetricName").asText()).isEqualTo("Stuck");
    assertThat(alarm.get("EvaluationPeriods").asInt()).isOne();
    assertThat(alarm.get("Period").asInt()).isGreaterThan(900 + Worker.WRITER_SECONDS);
  }

  @Test
  void anUploadReachesItsPlannerOrIsKept() {
    JsonNode rule = synthesized.properties("PricesTargetUploads");
    assertThat(
            synthesized
                .properties("SharedBucket")
                .at("/NotificationConfiguration/EventBridgeConfiguration/EventBridgeEnabled")
                .asBoolean())
        .isTrue();
    assertThat(rule.at("/EventPattern/detail/object/key/0/prefix").asText())
        .isEqualTo("inbox/prices/");
    assertThat(text(rule.at("/Targets/0/Arn"))).isEqualTo("PricesTargetPlanner");
    assertThat(text(rule.at("/Targets/0/DeadLetterConfig/Arn"))).isEqualTo("SharedMissedEvents");
    assertThat(
            text(synthesized.properties("PricesTargetPlanner").at("/DeadLetterConfig/TargetArn")))
        .isEqualTo("SharedMissedEvents");
  }

  @Test
  void onlyStagingFilesAndOldVersionsExpire() {
    JsonNode rules = synthesized.properties("SharedBucket").at("/LifecycleConfiguration/Rules");
    assertThat(rules)
        .filteredOn(rule -> rule.has("ExpirationInDays"))
        .extracting(rule -> rule.path("Prefix").asText())
        .containsExactly("_staging/");
    assertThat(rules)
        .anyMatch(
            rule ->
                !rule.has("Prefix")
                    && rule.has("NoncurrentVersionExpiration")
                    && rule.has("AbortIncompleteMultipartUpload"));
  }

  @Test
  void everyAlarmCanReachNotify() {
    assertThat(synthesized.all("CloudWatch::Alarm").values())
        .allSatisfy(
            alarm -> assertThat(text(alarm.at("/Properties/AlarmActions/0"))).isEqualTo("Notify"))
        .extracting(alarm -> alarm.at("/Properties/MetricName").asText())
        .contains(
            "RunsFailed",
            "RunsSkipped",
            "Rejected",
            "ApproximateAgeOfOldestMessage",
            "ApproximateNumberOfMessagesVisible");
    assertThat(synthesized.properties("NotifyPolicy").toString())
        .contains("cloudwatch.amazonaws.com");
    assertThat(synthesized.all("SNS::Subscription").toString()).contains("ops@example.com");
  }

  private static List<String> grants(String function, String start) {
    return synthesized.grants(function).stream().filter(grant -> grant.startsWith(start)).toList();
  }

  private static List<String> objects(String function, String action) {
    return grants(function, action + " ").stream()
        .map(grant -> grant.substring(grant.indexOf('/') + 1))
        .toList();
  }

  private static List<String> holders(String start) {
    return synthesized.all("Lambda::Function").keySet().stream()
        .map(id -> id.substring(0, id.length() - 8))
        .filter(function -> !grants(function, start).isEmpty())
        .toList();
  }

  @Test
  void theDashboardHasEachFunctionsErrorsAndThrottles() {
    String body = text(synthesized.properties("SharedMonitoringDashboard").get("DashboardBody"));

    for (String function : synthesized.all("Lambda::Function").keySet()) {
      for (String metric : List.of("Errors", "Throttles")) {
        assertThat(body)
            .contains(
                "\"%s\",\"FunctionName\",\"%s\""
                    .formatted(metric, Synthesized.withoutHash(function)));
      }
    }
  }

  @Test
  void onePlannerLooksOutForTheStackAndItsSilenceIsToldOf() {
    assertThat(synthesized.all("Scheduler::Schedule").values())
        .filteredOn(schedule -> schedule.toString().contains("inboxes"))
        .singleElement()
        .extracting(schedule -> text(schedule.at("/Properties/Target/Input")))
        .isEqualTo("{\"sweep\":true,\"inboxes\":[\"replica\",\"staging\",\"prices\"]}");
    JsonNode silent = synthesized.properties("SharedMonitoringSilentAlarm");
    assertThat(text(silent.at("/Dimensions/0/Value"))).isEqualTo("OrdersDatasetPlanner");
    assertThat(text(silent.at("/InsufficientDataActions/0"))).isEqualTo("Notify");
  }
}
