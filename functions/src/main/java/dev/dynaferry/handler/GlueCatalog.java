package dev.dynaferry.handler;

import static dev.dynaferry.aws.client.AwsErrors.hasCode;
import static dev.dynaferry.aws.client.AwsErrors.unless;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.aws.client.JsonClient;
import dev.dynaferry.base.Digests;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Json;
import dev.dynaferry.format.Manifest;
import dev.dynaferry.format.schema.HiveTypes;
import dev.dynaferry.format.schema.Schema;
import dev.dynaferry.sink.snapshot.Catalog;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Keeps one Glue table for each dataset, which Athena queries. */
public record GlueCatalog(JsonClient glue, String database) implements Catalog {
  private static final String DATASET = "dynaferry.dataset";
  private static final String RUN = "dynaferry.run";
  private static final String TIME = "dynaferry.time";
  private static final String HIVE_PARQUET = "org.apache.hadoop.hive.ql.io.parquet.";
  private static final int MAX_NAME_LENGTH = 255;
  private static final int MAX_TYPE_LENGTH = 131_072;
  private static final int DIGEST_LENGTH = 8;

  /** The name in lower case, with {@code _} for each character that Athena would need quoted. */
  public static String tableName(String name) {
    String safe = name.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", "_");
    return safe.substring(0, Math.min(safe.length(), MAX_NAME_LENGTH - 1 - DIGEST_LENGTH));
  }

  /**
   * {@inheritDoc}
   *
   * <p>A table that is another dataset's, or not Dynaferry's, is never touched: the name then gets
   * a suffix. A table that already shows a later snapshot is left as it is.
   */
  @Override
  public void point(String name, String dataLocation, Manifest manifest) {
    String usual = tableName(name);
    for (String table :
        List.of(usual, usual + "_" + Digests.hex(name).substring(0, DIGEST_LENGTH))) {
      ObjectNode input = describe(table, name, dataLocation, manifest);
      JsonNode existing = find(table);
      if (existing == null) {
        if (create(table, input)) {
          return;
        }
        existing = find(table);
      }
      if (existing == null) {
        throw new Failure(
            Failure.Kind.UNAVAILABLE, "Cannot create " + label(table) + ": it came and went");
      }
      if (name.equals(existing.path("Parameters").path(DATASET).textValue())) {
        String shown = existing.path("Parameters").path(TIME).textValue();
        if (shown == null || !Instant.parse(shown).isAfter(manifest.time())) {
          update(table, input, existing.path("VersionId").textValue());
        }
        return;
      }
    }
    throw Failure.failed(
        "Cannot create %s: another table has that name; rename it or the dataset", label(usual));
  }

  private @Nullable JsonNode find(String table) {
    return unless(
            hasCode("EntityNotFoundException"),
            () -> call("read", table, "GetTable", Json.object().put("Name", table)).path("Table"))
        .orElse(null);
  }

  private boolean create(String table, ObjectNode input) {
    return unless(
            hasCode("AlreadyExistsException"),
            () -> call("create", table, "CreateTable", Json.object().set("TableInput", input)))
        .isPresent();
  }

  /** Archived versions count against a quota, which a frequent schedule would use up. */
  private void update(String table, ObjectNode input, @Nullable String version) {
    ObjectNode request = Json.object().put("SkipArchive", true).set("TableInput", input);
    if (version != null) {
      request.put("VersionId", version);
    }
    call("update", table, "UpdateTable", request);
  }

  private JsonNode call(String verb, String table, String operation, ObjectNode request) {
    return glue.call(verb + " " + label(table), operation, request.put("DatabaseName", database));
  }

  private String label(String table) {
    return "Glue table " + database + "." + table;
  }

  private static ObjectNode describe(
      String table, String name, String location, Manifest manifest) {
    Schema schema = Json.fromTree(requireNonNull(manifest.schema()), Schema.class);
    ObjectNode input = Json.object().put("Name", table).put("TableType", "EXTERNAL_TABLE");
    input.putArray("PartitionKeys");
    input
        .putObject("Parameters")
        .put("EXTERNAL", "TRUE")
        .put("classification", "parquet")
        .put(DATASET, name)
        .put(RUN, manifest.run())
        .put(TIME, manifest.time().toString());
    ObjectNode storage =
        input
            .putObject("StorageDescriptor")
            .put("Location", location.endsWith("/") ? location : location + "/")
            .put("InputFormat", HIVE_PARQUET + "MapredParquetInputFormat")
            .put("OutputFormat", HIVE_PARQUET + "MapredParquetOutputFormat");
    storage
        .putObject("SerdeInfo")
        .put("SerializationLibrary", HIVE_PARQUET + "serde.ParquetHiveSerDe")
        .putObject("Parameters")
        .put("serialization.format", "1");
    ArrayNode columns = storage.putArray("Columns");
    HiveTypes.of(schema, MAX_TYPE_LENGTH)
        .forEach((column, type) -> columns.addObject().put("Name", column).put("Type", type));
    return input;
  }
}
