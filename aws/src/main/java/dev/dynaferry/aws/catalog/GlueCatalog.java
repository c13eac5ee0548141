package dev.dynaferry.aws.catalog;

import static dev.dynaferry.aws.client.AwsErrors.hasCode;
import static dev.dynaferry.aws.client.AwsErrors.unless;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.aws.client.JsonClient;
import dev.dynaferry.base.Digests;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Json;
import dev.dynaferry.format.schema.HiveTypes;
import dev.dynaferry.job.load.input.Content;
import dev.dynaferry.sink.snapshot.Catalog;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one Glue table for each dataset, or each part, which Athena queries. A table that is
 * another's, or not Dynaferry's, is never touched: the name then gets a suffix.
 */
public record GlueCatalog(JsonClient glue, String database) implements Catalog {
  private static final String DATASET = "dynaferry.dataset";
  private static final String PART = "dynaferry.part";
  private static final String EMPTY = "dynaferry.empty";
  private static final String RUN = "dynaferry.run";
  private static final String TIME = "dynaferry.time";
  private static final String METADATA = "metadata_location";
  private static final String HIVE_PARQUET = "org.apache.hadoop.hive.ql.io.parquet.";
  private static final int MAX_NAME_LENGTH = 255;
  private static final int MAX_TYPE_LENGTH = 131_072;
  private static final int DIGEST_LENGTH = 8;

  /** The name in lower case, with {@code _} for each character that Athena would need quoted. */
  public static String tableName(String name) {
    String safe = name.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", "_");
    return safe.substring(0, Math.min(safe.length(), MAX_NAME_LENGTH - 1 - DIGEST_LENGTH));
  }

  @Override
  public void point(Name name, Content content) {
    for (String table : candidates(name)) {
      ObjectNode input = describe(table, name, content);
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
      if (isOf(name, existing)) {
        if (!showsLaterThan(content.time(), existing)) {
          update(table, input, existing);
        }
        return;
      }
    }
    throw Failure.failed(
        "Cannot create %s: another table has that name; rename it or the dataset",
        label(candidates(name).get(0)));
  }

  @Override
  public void empty(Name name, String location, Instant time) {
    findOwn(name)
        .filter(
            existing ->
                !showsLaterThan(time, existing)
                    && Stream.of(EMPTY, METADATA).noneMatch(existing.path("Parameters")::has))
        .ifPresent(
            existing -> {
              ObjectNode input = inputOf(existing);
              input.withObjectProperty("Parameters").put(TIME, time.toString()).put(EMPTY, "true");
              input.withObjectProperty("StorageDescriptor").put("Location", location);
              update(input.path("Name").asText(), input, existing);
            });
  }

  @Override
  public void follow(Name name, String metadata) {
    findOwn(name)
        .filter(
            existing ->
                !metadata.equals(existing.path("Parameters").path(METADATA).asText(metadata)))
        .ifPresent(
            existing -> {
              ObjectNode input = inputOf(existing);
              input.withObjectProperty("Parameters").put(METADATA, metadata);
              update(input.path("Name").asText(), input, existing);
            });
  }

  /** The usual name, and the one for when that is taken. */
  private static List<String> candidates(Name name) {
    String whole = name.part().isEmpty() ? name.dataset() : name.dataset() + ":" + name.part();
    return List.of(
        tableName(whole), tableName(whole) + "_" + Digests.hex(whole).substring(0, DIGEST_LENGTH));
  }

  private static boolean isOf(Name name, JsonNode table) {
    JsonNode parameters = table.path("Parameters");
    return name.dataset().equals(parameters.path(DATASET).textValue())
        && name.part().equals(parameters.path(PART).asText(""));
  }

  private static boolean showsLaterThan(Instant time, JsonNode table) {
    String shown = table.path("Parameters").path(TIME).textValue();
    return shown != null && Instant.parse(shown).isAfter(time);
  }

  private Optional<JsonNode> findOwn(Name name) {
    return candidates(name).stream()
        .flatMap(table -> Stream.ofNullable(find(table)))
        .filter(existing -> isOf(name, existing))
        .findFirst();
  }

  /** What UpdateTable takes of a table that GetTable has given. */
  private static ObjectNode inputOf(JsonNode table) {
    return table
        .<ObjectNode>deepCopy()
        .retain("Name", "TableType", "Parameters", "PartitionKeys", "StorageDescriptor");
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
  private void update(String table, ObjectNode input, JsonNode existing) {
    JsonNode shown = existing.path("Parameters").get(METADATA);
    ObjectNode parameters = input.withObjectProperty("Parameters");
    if (shown != null && parameters.has(METADATA) && !shown.equals(parameters.get(METADATA))) {
      parameters.set("previous_" + METADATA, shown);
    }
    String version = existing.path("VersionId").textValue();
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

  private static ObjectNode describe(String table, Name name, Content content) {
    ObjectNode input = Json.object().put("Name", table).put("TableType", "EXTERNAL_TABLE");
    input.putArray("PartitionKeys");
    ObjectNode parameters =
        input
            .putObject("Parameters")
            .put(DATASET, name.dataset())
            .put(RUN, content.run())
            .put(TIME, content.time().toString());
    if (!name.part().isEmpty()) {
      parameters.put(PART, name.part());
    }
    ObjectNode storage = input.putObject("StorageDescriptor").put("Location", content.location());
    if (content.metadata() != null) {
      parameters.put("table_type", "ICEBERG").put(METADATA, content.metadata());
    } else {
      parameters.put("EXTERNAL", "TRUE").put("classification", "parquet");
      storage
          .put("InputFormat", HIVE_PARQUET + "MapredParquetInputFormat")
          .put("OutputFormat", HIVE_PARQUET + "MapredParquetOutputFormat")
          .putObject("SerdeInfo")
          .put("SerializationLibrary", HIVE_PARQUET + "serde.ParquetHiveSerDe")
          .putObject("Parameters")
          .put("serialization.format", "1");
    }
    ArrayNode columns = storage.putArray("Columns");
    HiveTypes.of(content.schema(), MAX_TYPE_LENGTH)
        .forEach((column, type) -> columns.addObject().put("Name", column).put("Type", type));
    return input;
  }
}
