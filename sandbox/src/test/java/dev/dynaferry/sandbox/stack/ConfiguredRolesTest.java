package dev.dynaferry.sandbox.stack;

import static org.assertj.core.api.Assertions.assertThat;
import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.fromS;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.sandbox.gateway.Call;
import dev.dynaferry.sandbox.gateway.protocol.Wire;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.retries.api.BackoffStrategy;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;

class ConfiguredRolesTest {
  private static final String TABLE = "ConfiguredRolesSource";
  private static final String ROLE = "arn:aws:iam::123456789012:role/configured-reader";

  @Test
  void letsADatasetReadThroughTheRoleInItsConfig(@TempDir Path folder) throws IOException {
    Path config =
        Files.writeString(
            folder.resolve("dynaferry.yaml"),
            """
            name: users
            table: %s
            aws_role_arn: %s
            aws_region: us-east-2
            external_id: agreed
            """
                .formatted(TABLE, ROLE));
    try (DeployedStack stack = DeployedStack.deploy(config, StackOptions.ON_DEMAND)) {
      createSource(stack.aws().client(DynamoDbClient.builder()));
      stack.sweep();
      stack.awaitIdle();

      assertThat(stack.denials()).isEmpty();
      assertThat(stack.calls().calls(call -> call.is(ROLE, "AssumeRole")))
          .extracting(Call::status)
          .containsOnly(200);
      JsonNode latest =
          Wire.parse(Files.readAllBytes(stack.bucketFolder().resolve("users/latest.json")));
      assertThat(latest.path("item_count").asInt()).isEqualTo(1);
    }
  }

  private static void createSource(DynamoDbClient client) {
    client.createTable(
        create ->
            create
                .tableName(TABLE)
                .billingMode("PAY_PER_REQUEST")
                .attributeDefinitions(id -> id.attributeName("id").attributeType("S"))
                .keySchema(id -> id.attributeName("id").keyType("HASH")));
    client
        .waiter()
        .waitUntilTableExists(
            it -> it.tableName(TABLE),
            wait ->
                wait.backoffStrategyV2(BackoffStrategy.fixedDelay(Duration.ofMillis(20)))
                    .maxAttempts(1000));
    client.putItem(put -> put.tableName(TABLE).item(Map.of("id", fromS("a"))));
  }
}
