package dev.dynaferry.infra;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awscdk.App;
import software.amazon.awscdk.Stack;
import software.amazon.awscdk.services.dynamodb.ITable;
import software.amazon.awscdk.services.dynamodb.Table;
import software.amazon.awscdk.services.s3.Bucket;
import software.amazon.awscdk.services.sns.Topic;

/**
 * CloudFormation replaces a resource whose logical id changes, and a replaced queue loses its
 * messages. The lists in {@code logical-ids/0.1.0} are what that release synthesized for the stacks
 * below, so neither the lists nor the stacks may be edited.
 */
class LogicalIdsTest {
  private static final Path RELEASED = Path.of("src/test/resources/logical-ids/0.1.0");
  static final String CONFIG =
      """
      notify: ops@example.com
      datasets:
        - {name: orders, table: Orders, schedule_interval: 0 0 1 * 1, changes: true, send_to: orders-replica}
        - {name: nightly, table: Orders, schedule_interval: "@daily", format: dynamodb-json, send_to: staging}
        - {name: logs, tables: [log-*], format: jsonl, aws_region: eu-west-1}
        - {table: Theirs, format: csv, aws_role_arn: "arn:aws:iam::123456789012:role/reader"}
      targets:
        - {name: orders-replica, table: Replica, operation: fme_db_operation}
        - {table: Existing, operation: PUT, table_handling: USE_EXISTING, aws_role_arn: "arn:aws:iam::123456789012:role/writer"}
        - {name: staging, table: Staging, table_handling: DROP_AND_CREATE}
        - {name: prices, table: Prices, table_handling: TRUNCATE_EXISTING}
      """;

  private App app;

  @BeforeEach
  void createApp(@TempDir Path outdir) {
    app = App.Builder.create().outdir(outdir.toString()).build();
  }

  @Test
  void aStackFromAConfigKeepsItsResources() throws IOException {
    assertKeepsResources(Synthesized.of(CONFIG), "config.txt");
  }

  @Test
  void constructsInAnAppKeepTheirResources() throws IOException {
    Stack stack = new Stack(app, "Shop");
    addConstructs(stack, DynaferryProps.DEFAULTS);
    assertKeepsResources(stack, "constructs.txt");
  }

  @Test
  void constructsAroundTheAppsOwnBucketAndTopicKeepTheirResources() throws IOException {
    Stack stack = new Stack(app, "Shop");
    addConstructs(
        stack,
        DynaferryProps.DEFAULTS
            .withBucket(Bucket.Builder.create(stack, "Lake").versioned(true).build())
            .withAlarmTopic(new Topic(stack, "Alarms"))
            .withGlueDatabase("lake"));
    assertKeepsResources(stack, "constructs-with-props.txt");
  }

  private static void addConstructs(Stack stack, DynaferryProps props) {
    Dynaferry shared = new Dynaferry(stack, "Dynaferry", props);
    ITable orders = Table.fromTableName(stack, "Orders", "Orders");
    ITable prices = Table.fromTableName(stack, "Prices", "Prices");
    new Target(stack, "orders-in", shared, orders, Map.of("operation", "UPSERT"));
    new Target(stack, "prices-in", shared, prices, Map.of("table_handling", "TRUNCATE_EXISTING"));
    new Dataset(stack, "daily", shared, orders, Map.of("schedule_interval", "@daily"));
  }

  private void assertKeepsResources(Stack stack, String list) throws IOException {
    Path template = Path.of(app.synth().getDirectory()).resolve(stack.getTemplateFile());
    assertKeepsResources(Synthesized.read(template), list);
  }

  private static void assertKeepsResources(Synthesized stack, String list) throws IOException {
    List<String> idsAndTypes =
        stack.template().get("Resources").properties().stream()
            .map(resource -> resource.getKey() + " " + resource.getValue().get("Type").asText())
            .toList();
    assertThat(Files.readAllLines(RELEASED.resolve(list))).isNotEmpty().isSubsetOf(idsAndTypes);
  }
}
