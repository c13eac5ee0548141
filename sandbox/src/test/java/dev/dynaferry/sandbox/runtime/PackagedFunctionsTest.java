package dev.dynaferry.sandbox.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.aws.Aws;
import dev.dynaferry.base.SystemHost;
import dev.dynaferry.cli.Cli;
import dev.dynaferry.cli.console.Shell;
import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.config.deploy.Deployment;
import dev.dynaferry.engine.run.Run;
import dev.dynaferry.engine.run.Runs;
import dev.dynaferry.job.export.ExportSpec;
import dev.dynaferry.report.RunStatus;
import dev.dynaferry.sandbox.demo.StackUser;
import dev.dynaferry.sandbox.gateway.Fault;
import dev.dynaferry.sandbox.gateway.Faults;
import dev.dynaferry.sandbox.gateway.Functions;
import dev.dynaferry.sandbox.gateway.protocol.Wire;
import dev.dynaferry.sandbox.server.Checkout;
import dev.dynaferry.sandbox.server.Folders;
import dev.dynaferry.sandbox.server.LocalAws;
import dev.dynaferry.sandbox.stack.DeployedStack;
import dev.dynaferry.sandbox.stack.Invocation;
import dev.dynaferry.sandbox.stack.StackOptions;
import dev.dynaferry.sandbox.stack.Synthesis;
import dev.dynaferry.sandbox.stack.Template;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.s3.S3Client;

/** The Lambda asset, under AWS's runtime interface client, on the files in events/. */
@EnabledOnOs(OS.LINUX)
class PackagedFunctionsTest {
  private static final Path EVENTS = Checkout.root().resolve("events");
  private static final String ALL_DONE = "{\"batchItemFailures\":[]}";

  @TempDir private static Path folder;
  private static LocalAws aws;
  private static Template template;
  private static Path code;
  private static FileChannel turn;

  private final Set<String> used = new TreeSet<>();
  private DeployedStack stack;

  @BeforeAll
  static void unpack() throws IOException {
    // The client unpacks its library to one path, so a subclass must not run at the same time.
    turn = Checkout.lock("runtime-client");
    Synthesis synthesis = Synthesis.start(Checkout.root().resolve("dynaferry.yaml"));
    aws = LocalAws.startTemporary();
    template =
        synthesis
            .template()
            .edited(json -> json.path("Resources").forEach(PackagedFunctionsTest::runPackaged));
    code = Asset.unpack(template.asset("OrdersScanner"), folder.resolve("code"));
  }

  /** Also turns off the inbox's rule, so that the example event is the only news of an upload. */
  private static void runPackaged(JsonNode resource) {
    String type = resource.path("Type").asText();
    ObjectNode properties = resource.withObjectProperty("Properties");
    if (type.equals("AWS::Lambda::Function")) {
      properties
          .withObject("/Environment/Variables")
          .set(PackagedHandler.HANDLER, properties.get("Handler"));
      properties.put("Handler", PackagedHandler.class.getName());
    } else if (type.equals("AWS::Events::Rule")) {
      properties.put("State", "DISABLED");
    }
  }

  @BeforeEach
  void deploy() throws IOException {
    stack =
        DeployedStack.deploy(
            aws,
            template,
            StackOptions.ON_DEMAND
                .withVariable(PackagedHandler.CODE, code.toString())
                .withVariable("JAVA_HOME", javaHome().toString()));
    stack.pause("OrdersInLoader");
    stack.pause("OrdersScanner");
  }

  Path javaHome() throws IOException {
    return Path.of(System.getProperty("java.home"));
  }

  int javaVersion() {
    return Runtime.version().feature();
  }

  @AfterEach
  void stopFunctions() {
    stack.close();
    PackagedHandler.stopAll();
  }

  @AfterAll
  static void stopServers() throws IOException {
    turn.close();
    aws.close();
  }

  @Test
  void writesLoadsAndExportsOnTheExampleEvents() throws IOException {
    assertThat(invoke("OrdersInWriter", "writer-records.json")).isEqualTo(ALL_DONE);
    assertThat(orders("Orders")).containsExactly("c-100 PAID 19.99");

    aws.client(S3Client.builder())
        .putObject(
            put -> put.bucket(stack.bucket()).key("inbox/orders-in/orders.csv"),
            EVENTS.resolve("orders.csv"));
    runOn("OrdersInPlanner", "planner-upload.json", "OrdersInLoader", "loader-task.json");
    assertThat(orders("Orders"))
        .containsExactly("c-100 PAID 19.99", "c-300 NEW 7.25", "c-400 PAID 120");

    runOn("OrdersPlanner", "planner-schedule.json", "OrdersScanner", "scanner-task.json");
    JsonNode latest =
        Wire.parse(Files.readAllBytes(stack.bucketFolder().resolve("orders/latest.json")));
    assertThat(latest.path("item_count").asInt()).isEqualTo(3);
    assertThat(latest.path("format").asText()).isEqualTo("parquet");
    assertThat(orders("OrdersReplica")).isEqualTo(orders("Orders"));

    invoke("OrdersPlanner", "planner-sweep.json");
    invoke("OrdersInPlanner", "planner-sweep.json");
    invoke("OrdersPlanner", "planner-dead-letter.json");
    assertThat(outcomeOf("scanner-task.json")).isEqualTo("succeeded");
    assertThat(stack.invocations()).noneMatch(Invocation::failed);
    assertThat(stack.denials()).isEmpty();
    assertThat(
            Files.readString(
                code.resolveSibling(
                    stack.environment("OrdersScanner").get("AWS_LAMBDA_FUNCTION_NAME") + ".log")))
        .containsOnlyOnce("\"java\":" + javaVersion() + ",\"compiler_level\":4");
    assertThat(Folders.files(EVENTS))
        .map(file -> file.getFileName().toString())
        .filteredOn(name -> name.endsWith(".json"))
        .containsExactlyElementsOf(used);
  }

  /**
   * The asset holds enough of Iceberg's library, and the Scanner's role needs nothing more for it.
   */
  @Test
  @Tag("outside")
  void keepsAnIcebergTableInGlueForEachPartWhichAPruneExpiresToo() throws IOException {
    StackUser user = new StackUser(stack);
    Deployment deployed = Deployment.fromEnvironment(stack.environment("OrdersScanner"));
    invoke("OrdersInWriter", "writer-records.json");
    DatasetConfig dataset =
        DatasetConfig.of(
            Map.of("name", "orders", "table", "Orders", "split_by", "status", "iceberg", true));
    ExportSpec export =
        new ExportSpec(dataset, "Orders", "s3://" + stack.bucket(), null, null, false, false);
    Runs runs = new Runs(user.bucket(), "orders", SystemHost.INSTANCE);
    stack.resume("OrdersScanner");
    for (String trigger : List.of("first", "second")) {
      Run run = runs.submit(export.scheduledRequest(trigger, Instant.now()));
      runs.wake(run, Aws.fromEnvironment(aws.environment()).queue(deployed.taskQueueUrl()));
      stack.awaitIdle();
      assertThat(runs.report(run).status())
          .as(runs.report(run).error())
          .isEqualTo(RunStatus.SUCCEEDED);
    }

    ByteArrayOutputStream said = new ByteArrayOutputStream();
    int status =
        Cli.run(
            List.of("prune", "orders", "--older-than", "0s", "--yes", "--stack", stack.name()),
            Shell.unattended(aws.environment(), folder, said, said));

    assertThat(status).as(said::toString).isZero();
    JsonNode table =
        aws.gateway().glue().table(deployed.glueDatabase(), "orders_paid").orElseThrow();
    String metadata = "orders/iceberg/paid/metadata/v3.metadata.json";
    assertThat(table.at("/Parameters/metadata_location").asText())
        .isEqualTo(user.bucket().locate(metadata));
    assertThat(
            Wire.parse(user.bucket().read(metadata).orElseThrow().bytes())
                .path("snapshots")
                .findValuesAsText("snapshot-id"))
        .containsExactly("10000000002");
    assertThat(stack.denials()).isEmpty();
  }

  @Test
  void failsARunThatIsUnderWayOnItsDeadLetter() throws IOException {
    invoke("OrdersPlanner", "planner-schedule.json");

    assertThat(invoke("OrdersPlanner", "planner-dead-letter.json")).isEqualTo(ALL_DONE);
    assertThat(outcomeOf("planner-dead-letter.json")).isEqualTo("failed");
  }

  @Test
  void namesTheMessagesThatFailedInTheShapeThatLambdaReads() throws IOException {
    try (Faults.Injection denial =
        aws.gateway().faults().always(Fault.accessDenied(), call -> call.writesItemsOf("Orders"))) {
      assertThat(invoke("OrdersInWriter", "writer-records.json"))
          .isEqualTo(
              """
              {"batchItemFailures":[\
              {"itemIdentifier":"00000000-0000-4000-8000-000000000001"},\
              {"itemIdentifier":"00000000-0000-4000-8000-000000000002"},\
              {"itemIdentifier":"00000000-0000-4000-8000-000000000003"}]}\
              """);
      assertThat(denial.hits()).isPositive();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"OrdersPlanner", "OrdersScanner"})
  void takesAMessageWithAttributesAndWithFieldsThatItsTypeLacks(String function)
      throws IOException {
    invoke("OrdersPlanner", "planner-schedule.json");
    JsonNode event = Wire.parse(Files.readAllBytes(EVENTS.resolve("scanner-task.json")));
    event
        .withObject("/Records/0")
        .put("addedLater", true)
        .set(
            "messageAttributes",
            Wire.parse(
                """
                {"text": {"stringValue": "a", "binaryListValues": [], "dataType": "String"},
                 "bytes": {"binaryValue": "AAEC", "stringListValues": [], "dataType": "Binary"}}
                """));

    assertThat(stack.invoke(function, event.toString()).payload()).isEqualTo(ALL_DONE);
  }

  @Test
  void saysThatAnEventIsNotFromSqs() {
    for (String event : List.of("{}", "null", "{\"Records\":[]}")) {
      assertThat(stack.invoke("OrdersInWriter", event).payload()).contains("it has no SQS Records");
    }
  }

  /** Asks for a run, takes its first step from a file, and lets the queue bring the rest. */
  private void runOn(String planner, String request, String worker, String task)
      throws IOException {
    assertThat(Wire.parse(invoke(planner, request)).path("runs"))
        .map(JsonNode::asText)
        .containsExactly(runOf(task));
    long waiting = waitingMessages();
    assertThat(invoke(worker, task)).isEqualTo(ALL_DONE);
    assertThat(waitingMessages()).as("the step's follow-ups").isGreaterThan(waiting);
    stack.resume(worker);
    stack.awaitIdle();
    assertThat(outcomeOf(task)).isEqualTo("succeeded");
  }

  private long waitingMessages() {
    return stack.messagesByQueue().values().stream().mapToLong(Long::longValue).sum();
  }

  private String invoke(String function, String event) throws IOException {
    used.add(event);
    Functions.Result result = stack.invoke(function, Files.readString(EVENTS.resolve(event)));
    assertThat(result.failed()).as(() -> event + "\n" + String.join("\n", stack.logs())).isFalse();
    return result.payload();
  }

  private static String runOf(String taskEvent) throws IOException {
    String body =
        Wire.parse(Files.readAllBytes(EVENTS.resolve(taskEvent))).at("/Records/0/body").asText();
    return Wire.parse(body).at("/attempt/run").asText();
  }

  /** The status in the latest event that announced the run. */
  private static String outcomeOf(String taskEvent) throws IOException {
    String run = runOf(taskEvent);
    return aws.gateway().events().received().stream()
        .filter(event -> event.at("/detail/run").asText().equals(run))
        .map(event -> event.at("/detail/status").asText())
        .reduce("not announced", (earlier, later) -> later);
  }

  private static List<String> orders(String table) {
    return aws.client(DynamoDbClient.builder()).scan(scan -> scan.tableName(table)).items().stream()
        .map(
            item ->
                item.get("customer").s()
                    + " "
                    + item.get("status").s()
                    + " "
                    + item.get("total").n())
        .sorted()
        .toList();
  }
}
