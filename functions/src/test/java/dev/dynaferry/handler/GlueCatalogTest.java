package dev.dynaferry.handler;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.dynaferry.aws.Aws;
import dev.dynaferry.aws.catalog.GlueCatalog;
import dev.dynaferry.aws.client.JsonService;
import dev.dynaferry.aws.http.ProxySettings;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Json;
import dev.dynaferry.format.schema.Schema;
import dev.dynaferry.format.schema.Shape;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.KeyAttribute;
import dev.dynaferry.item.KeySchema;
import dev.dynaferry.item.Type;
import dev.dynaferry.sink.snapshot.Catalog;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.glue.GlueClient;
import software.amazon.awssdk.services.glue.model.TableInput;

/** Runs the catalog against a small server that keeps tables as Glue does. */
class GlueCatalogTest {
  private static final AwsBasicCredentials KEYS = AwsBasicCredentials.create("test", "test");

  private final List<String> heads = new CopyOnWriteArrayList<>();
  private final List<JsonNode> bodies = new CopyOnWriteArrayList<>();
  private final Map<String, JsonNode> tables = new ConcurrentHashMap<>();

  private volatile String createError;
  private HttpServer server;
  private GlueClient client;
  private Catalog catalog;

  @BeforeEach
  void start() throws IOException {
    server =
        HttpServer.create(
            new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), 0), 0);
    server.createContext("/", this::answer);
    server.start();
    String endpoint = "http://127.0.0.1:" + server.getAddress().getPort();
    client =
        GlueClient.builder()
            .region(Region.US_EAST_1)
            .credentialsProvider(StaticCredentialsProvider.create(KEYS))
            .endpointOverride(URI.create(endpoint))
            .build();
    Aws aws =
        new Aws(new Aws.Options("us-east-1", endpoint, null, KEYS, ProxySettings.of(Map.of())));
    catalog = new GlueCatalog(aws.client(JsonService.GLUE), "dynaferry");
  }

  @AfterEach
  void stop() {
    client.close();
    server.stop(0);
  }

  @Test
  void createsAParquetTableWithTheSnapshotsColumns() {
    point("shop-eu/Orders.v2", "", "s3://bucket/1/data/", 1);

    JsonNode storage = tables.get("shop_eu_orders_v2").path("StorageDescriptor");
    assertThat(storage.path("Location").asText()).isEqualTo("s3://bucket/1/data/");
    assertThat(storage.at("/SerdeInfo/SerializationLibrary").asText())
        .endsWith(".ParquetHiveSerDe");
    assertThat(storage.path("Columns"))
        .extracting(column -> column.path("Name").asText() + " " + column.path("Type").asText())
        .containsExactly("userid bigint", "tags array<string>", "_exact string");
  }

  /** The SDK drops a name that Glue does not know when it reads the table, and so sends less. */
  @Test
  void sendsWhatTheSdksClientWouldSend() {
    point("orders", "", "s3://bucket/1/", 1);
    var table = client.getTable(ask -> ask.databaseName("dynaferry").name("orders")).table();
    Consumer<TableInput.Builder> input =
        copy ->
            copy.name(table.name())
                .tableType(table.tableType())
                .parameters(table.parameters())
                .partitionKeys(table.partitionKeys())
                .storageDescriptor(table.storageDescriptor());
    client.createTable(ask -> ask.databaseName("dynaferry").tableInput(input));
    point("orders", "", "s3://bucket/1/", 1);
    client.getTable(ask -> ask.databaseName("dynaferry").name("orders"));
    client.updateTable(
        ask -> ask.databaseName("dynaferry").tableInput(input).versionId("7").skipArchive(true));

    for (int ours : List.of(0, 1, 4, 5)) {
      assertThat(heads.get(ours)).isEqualTo(heads.get(ours + 2));
      assertThat(bodies.get(ours)).isEqualTo(bodies.get(ours + 2));
    }
  }

  @Test
  void movesOnlyForwardsAndArchivesNothing() {
    point("orders", "", "s3://bucket/1/", 1);
    point("orders", "", "s3://bucket/3/", 3);
    assertThat(bodies.get(bodies.size() - 1).path("SkipArchive").asBoolean()).isTrue();
    point("orders", "", "s3://bucket/2/", 2);

    assertThat(locations()).containsExactly("s3://bucket/3/");
  }

  @Test
  void namesThatLookAlikeGetTablesOfTheirOwn() {
    point("all/Orders", "", "s3://bucket/a/", 1);
    point("all/orders", "", "s3://bucket/b/", 1);
    point("all/orders", "", "s3://bucket/c/", 2);

    assertThat(locations()).containsExactlyInAnyOrder("s3://bucket/a/", "s3://bucket/c/");
  }

  @Test
  void aLogGetsNoNameOfAPart() {
    createError = "AccessDeniedException";

    assertThatThrownBy(() -> point("shop", "secret", "s3://bucket/a/", 1))
        .hasMessageContaining("dynaferry.shop_secret")
        .extracting(Failure::forLog)
        .asString()
        .contains("dynaferry.shop_[withheld]")
        .doesNotContain("secret");
  }

  @Test
  void aPartNeverTakesTheTableOfADatasetOrOfAnotherPart() {
    point("shop_order_line", "", "s3://bucket/a/", 1);
    point("shop", "order_line", "s3://bucket/b/", 1);
    point("shop_order", "line", "s3://bucket/c/", 1);
    point("shop", "_other", "s3://bucket/d/", 1);

    assertThat(tables).hasSize(4).containsKeys("shop_order_line", "shop__other");
  }

  @Test
  void emptiesOnlyATableOfItsOwnAndFillsItAgain() {
    tables.put("shop_order", Json.object().put("Name", "shop_order"));
    point("shop", "order", "s3://bucket/1/", 1);

    catalog.empty(name("shop", "order"), "s3://bucket/none/", null, Instant.ofEpochSecond(2));
    catalog.empty(name("shop", "never"), "s3://bucket/none/", null, Instant.ofEpochSecond(2));
    point("shop", "order", "s3://bucket/1/", 1);
    assertThat(locations()).containsExactlyInAnyOrder("", "s3://bucket/none/");

    point("shop", "order", "s3://bucket/3/", 3);
    assertThat(locations()).containsExactlyInAnyOrder("", "s3://bucket/3/");
  }

  @Test
  void itsOwnTableBecomesAnIcebergTableAndAStrangersNever() {
    JsonNode strangers =
        Json.tree(
            Map.of(
                "Name",
                "orders",
                "Parameters",
                Map.of("table_type", "ICEBERG", "metadata_location", "s3://theirs")));
    tables.put("orders", strangers);
    Catalog.Name name = name("orders", "");
    point("orders", "", "s3://bucket/1/", 1);
    String own =
        tables.keySet().stream().filter(table -> !table.equals("orders")).findAny().orElseThrow();
    catalog.follow(name, "s3://bucket/iceberg/v0");
    assertThat(tables.get(own).path("Parameters").has("metadata_location")).isFalse();

    point("orders", "", "s3://bucket/iceberg", 2, "s3://bucket/iceberg/v1");
    catalog.follow(name, "s3://bucket/iceberg/v2");

    assertThat(tables).hasSize(2).containsEntry("orders", strangers);
    var table = client.getTable(ask -> ask.databaseName("dynaferry").name(own)).table();
    assertThat(table.parameters())
        .containsEntry("table_type", "ICEBERG")
        .containsEntry("metadata_location", "s3://bucket/iceberg/v2")
        .containsEntry("previous_metadata_location", "s3://bucket/iceberg/v1");
    assertThat(table.storageDescriptor().location()).isEqualTo("s3://bucket/iceberg");
    assertThat(table.storageDescriptor().serdeInfo()).isNull();
  }

  @Test
  void anIcebergTableIsEmptiedIntoAPlainOneAndBack() {
    Catalog.Name name = name("orders", "");
    point("orders", "", "s3://bucket/iceberg", 1, "s3://bucket/iceberg/v1");
    catalog.follow(name, "s3://bucket/iceberg/v2");
    JsonNode columns = tables.get("orders").at("/StorageDescriptor/Columns");

    catalog.empty(name, "s3://bucket/none/", null, Instant.ofEpochSecond(2));

    JsonNode plain = tables.get("orders");
    assertThat(plain.path("Parameters").fieldNames())
        .toIterable()
        .doesNotContain("table_type", "metadata_location", "previous_metadata_location");
    assertThat(plain.at("/StorageDescriptor/SerdeInfo").isObject()).isTrue();
    assertThat(plain.at("/StorageDescriptor/Columns")).isEqualTo(columns);
    assertThat(locations()).containsExactly("s3://bucket/none/");

    catalog.empty(name, "s3://bucket/iceberg", "s3://bucket/iceberg/v3", Instant.ofEpochSecond(3));

    JsonNode iceberg = tables.get("orders");
    assertThat(iceberg.at("/Parameters/table_type").asText()).isEqualTo("ICEBERG");
    assertThat(iceberg.at("/Parameters/metadata_location").asText()).endsWith("/v3");
    assertThat(iceberg.at("/StorageDescriptor/Columns")).isEqualTo(columns);
    assertThat(iceberg.path("StorageDescriptor").has("SerdeInfo")).isFalse();
    assertThat(locations()).containsExactly("s3://bucket/iceberg");
  }

  @Test
  void leavesAloneTheTableOfADatasetOfTheSameNameInAnotherBucket() {
    point("orders", "", "s3://bucket/iceberg", 1, "s3://bucket/iceberg/v1");
    JsonNode theirs = tables.get("orders");
    Catalog.Name other = new Catalog.Name("orders", "", "s3://buck/");
    Schema schema = new Schema(Schema.VERSION, List.of(), false, 0);
    Instant later = Instant.ofEpochSecond(2);

    catalog.follow(other, "s3://buck/iceberg/v2");
    catalog.empty(other, "s3://buck/none/", null, later);

    assertThatThrownBy(
            () ->
                catalog.point(
                    other, new Catalog.Content("run", later, schema, "s3://buck/2/", null)))
        .hasMessageContainingAll(
            "dynaferry.orders",
            "s3://bucket/iceberg",
            "s3://buck/",
            "bucket was replaced",
            "glue_database");
    assertThat(tables).isEqualTo(Map.of("orders", theirs));
  }

  private static Catalog.Name name(String dataset, String part) {
    return new Catalog.Name(dataset, part, "s3://bucket/");
  }

  @Test
  void aCreateThatLostToItsOwnRetrySucceeds() {
    createError = "AlreadyExistsException";

    point("orders", "", "s3://bucket/1/", 1);

    assertThat(tables).containsOnlyKeys("orders");
  }

  @Test
  void namesTheMissingPermission() {
    createError = "AccessDeniedException";

    assertThatThrownBy(() -> point("orders", "", "s3://bucket/1/", 1))
        .isInstanceOf(Failure.class)
        .hasMessageContainingAll("Cannot create Glue table dynaferry.orders", "glue:CreateTable");
  }

  private Stream<String> locations() {
    return tables.values().stream().map(table -> table.at("/StorageDescriptor/Location").asText());
  }

  private void point(String dataset, String part, String location, int sequence) {
    point(dataset, part, location, sequence, null);
  }

  private void point(String dataset, String part, String location, int sequence, String metadata) {
    Shape shape = new Shape();
    shape.add(Item.parse("{\"userId\":{\"N\":\"1\"},\"tags\":{\"SS\":[\"a\"]}}"));
    Schema schema = Schema.of(new KeySchema(new KeyAttribute("userId", Type.N), null), shape, null);
    catalog.point(
        name(dataset, part),
        new Catalog.Content(
            "run-" + sequence, Instant.ofEpochSecond(sequence), schema, location, metadata));
  }

  private void answer(HttpExchange exchange) throws IOException {
    JsonNode request =
        Json.read(exchange.getRequestBody().readAllBytes(), JsonNode.class, "a request");
    bodies.add(request);
    String operation = exchange.getRequestHeaders().getFirst("X-Amz-Target");
    heads.add(operation + " " + exchange.getRequestHeaders().getFirst("Content-Type"));
    ObjectNode reply = Json.object();
    String error;
    if (operation.endsWith("GetTable")) {
      JsonNode table = tables.get(request.path("Name").asText());
      reply.set("Table", table);
      error = table == null ? "EntityNotFoundException" : null;
    } else {
      tables.put(
          request.at("/TableInput/Name").asText(),
          request.withObjectProperty("TableInput").deepCopy().put("VersionId", "7"));
      error = operation.endsWith("CreateTable") ? createError : null;
    }
    byte[] body = Json.bytes(error == null ? reply : Map.of("__type", error));
    exchange.sendResponseHeaders(error == null ? 200 : 400, body.length);
    exchange.getResponseBody().write(body);
    exchange.close();
  }
}
