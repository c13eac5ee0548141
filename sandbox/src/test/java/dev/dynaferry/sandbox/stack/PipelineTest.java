package dev.dynaferry.sandbox.stack;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.sun.net.httpserver.HttpServer;
import dev.dynaferry.base.Json;
import dev.dynaferry.config.deploy.Deployment;
import dev.dynaferry.handler.WriterHandler;
import dev.dynaferry.sandbox.gateway.LoopbackServer;
import dev.dynaferry.sandbox.gateway.protocol.Wire;
import dev.dynaferry.sandbox.runtime.EventSerialization;
import dev.dynaferry.sandbox.server.Checkout;
import dev.dynaferry.sandbox.server.LocalAws;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.sqs.SqsClient;

/** The root config, with Dynaferry's own handlers, under the template's policies. */
class PipelineTest {
  private LocalAws aws;
  private DeployedStack stack;

  @BeforeEach
  void deploy() {
    Synthesis synthesis = Synthesis.start(Checkout.root().resolve("dynaferry.yaml"));
    aws = LocalAws.startTemporary();
    stack = DeployedStack.deploy(aws, synthesis.template(), StackOptions.ON_DEMAND);
  }

  @AfterEach
  void close() {
    stack.close();
    aws.close();
  }

  @Test
  void takesRecordsThroughATableAndASnapshotToAReplica() throws IOException {
    SqsClient sqs = aws.client(SqsClient.builder());
    for (int message = 0; message < 12; message++) {
      ArrayNode records = Json.object().arrayNode();
      for (int placed = 0; placed < 25; placed++) {
        records
            .addObject()
            .put("fme_db_operation", "PUT")
            .put("customer", "c" + message)
            .put("placed", placed)
            .put("status", "NEW")
            .put(
                "total",
                new BigDecimal("0.1234567890123456789012345678").add(BigDecimal.valueOf(placed)));
      }
      String id = "m" + message;
      sqs.sendMessage(
          send ->
              send.queueUrl(stack.queueUrl("orders-in"))
                  .messageGroupId(id)
                  .messageDeduplicationId(id)
                  .messageBody(records.toString()));
    }
    stack.awaitIdle();
    assertThat(items("Orders"))
        .hasSize(300)
        .anyMatch(item -> item.get("total").n().equals("24.1234567890123456789012345678"));

    stack.fire("orders", Instant.now());
    stack.awaitIdle();

    assertThat(stack.denials()).isEmpty();
    assertThat(aws.gateway().events().received())
        .as(() -> String.join("\n", stack.logs()))
        .extracting(event -> event.at("/detail/status").asText())
        .containsExactly("succeeded");
    JsonNode latest =
        Wire.parse(Files.readAllBytes(stack.bucketFolder().resolve("orders/latest.json")));
    assertThat(latest.path("item_count").asInt()).isEqualTo(300);
    assertThat(latest.path("files"))
        .isNotEmpty()
        .allSatisfy(
            file ->
                assertThat(
                        stack.bucketFolder().resolve("orders").resolve(file.path("path").asText()))
                    .hasSize(file.path("bytes").asLong()));
    String database = Deployment.fromEnvironment(stack.environment("OrdersScanner")).glueDatabase();
    assertThat(
            aws.gateway()
                .glue()
                .table(database, "orders")
                .orElseThrow()
                .at("/StorageDescriptor/Location")
                .asText())
        .contains(latest.path("run").asText());
    assertThat(items("OrdersReplica")).isEqualTo(items("Orders"));
    assertThat(stack.calls().itemsWritten("OrdersReplica")).isEqualTo(300);
    assertThat(stack.invocations()).noneMatch(Invocation::failed);
    assertThat(stack.messagesByQueue()).isEmpty();
  }

  @Test
  void pointsAFunctionUnderSamAtTheSandbox(@TempDir Path folder) throws IOException {
    Path file = folder.resolve("env.json");
    SamVariables.write(stack, "localhost", file);
    FunctionSettings writer =
        stack.functions().stream()
            .filter(function -> function.shortName().equals("OrdersInWriter"))
            .findFirst()
            .orElseThrow();
    // Where calls would go without the file: a server that answers 404 stands in for AWS.
    HttpServer elsewhere = LoopbackServer.bind();
    elsewhere.start();
    try {
      Map<String, String> environment = new HashMap<>(aws.environment());
      environment.put("AWS_ENDPOINT_URL", "http://127.0.0.1:" + elsewhere.getAddress().getPort());
      environment.put("AWS_SAM_LOCAL", "true");
      JsonNode overrides = Wire.parse(Files.readAllBytes(file)).path(writer.shortName());
      // SAM passes on only the variables that the template declares.
      writer
          .variables()
          .keySet()
          .forEach(name -> environment.put(name, overrides.path(name).asText()));
      PrintStream log = new PrintStream(OutputStream.nullOutputStream(), true, UTF_8);
      EventSerialization.around(new WriterHandler(environment, Clock.systemUTC(), log))
          .handleRequest(
              new ByteArrayInputStream(
                  Files.readAllBytes(Checkout.root().resolve("events/writer-records.json"))),
              OutputStream.nullOutputStream(),
              new InvocationContext(writer, writer.timeout(), log));
    } finally {
      elsewhere.stop(0);
    }

    assertThat(items("Orders")).hasSize(1);
  }

  private Set<Map<String, AttributeValue>> items(String table) {
    return aws
        .client(DynamoDbClient.builder())
        .scanPaginator(scan -> scan.tableName(table))
        .items()
        .stream()
        .collect(Collectors.toSet());
  }
}
