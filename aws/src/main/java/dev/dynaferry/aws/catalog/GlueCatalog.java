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
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one Glue table for each dataset, or each part, which Athena queries. A table that is
 * another's, or not Dynaferry's, is never touched: the name then gets a suffix. One of a dataset
 * with the same name in another folder is refused, since it may be this one's from a former bucket,
 * which readers would go on querying.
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
    withholdingPart(name, () -> createOrUpdate(name, content));
  }

  @Override
  public void empty(Name name, String location, @Nullable String metadata, Instant time) {
    withholdingPart(name, () -> pointAtNothing(name, location, metadata, time));
  }

  @Override
  public void follow(Name name, String metadata) {
    withholdingPart(name, () -> pointAtMetadata(name, metadata));
  }

  /** A part is named after an item's value, so a log must not get its table's name. */
  private static void withholdingPart(Name name, Runnable calls) {
    try {
      calls.run();
    } catch (Failure e) {
      String shown = tableName(name.dataset()) + "_" + Failure.WITHHELD;
      throw name.part().isEmpty()
          ? e
          : e.loggedAs(e.loggable().replace(candidates(name).get(0), shown));
    }
  }

  private void createOrUpdate(Name name, Content content) {
    for (String table : candidates(name)) {
      ObjectNode input =
          describe(table, name, content.location(), content.metadata(), content.time());
      input.withObjectProperty("Parameters").put(RUN, content.run());
      ArrayNode columns = input.withObjectProperty("StorageDescriptor").putArray("Columns");
      HiveTypes.of(content.schema(), MAX_TYPE_LENGTH)
          .forEach((column, type) -> columns.addObject().put("Name", column).put("Type", type));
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
      if (isNamedFor(name, existing)) {
        if (!isInFolderOf(name, existing)) {
          throw Failure.failed(
              "Cannot update %s: it shows %s, but this dataset is in %s. If the stack's bucket was replaced, delete the dataset's Glue tables, and the next run makes them again. If they are another stack's, rename the dataset or use another glue_database",
              label(table), locationOf(existing), name.folder());
        }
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

  private void pointAtNothing(Name name, String location, @Nullable String metadata, Instant time) {
    JsonNode existing = findOwn(name).orElse(null);
    if (existing == null || showsLaterThan(time, existing)) {
      return;
    }
    JsonNode shown = existing.path("Parameters");
    if (shown.has(EMPTY) && Objects.equals(metadata, shown.path(METADATA).textValue())) {
      return;
    }
    String table = existing.path("Name").asText();
    ObjectNode input = describe(table, name, location, metadata, time);
    input.withObjectProperty("Parameters").put(EMPTY, "true");
    input
        .withObjectProperty("StorageDescriptor")
        .set("Columns", existing.path("StorageDescriptor").get("Columns"));
    update(table, input, existing);
  }

  private void pointAtMetadata(Name name, String metadata) {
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

  private static boolean isNamedFor(Name name, JsonNode table) {
    JsonNode parameters = table.path("Parameters");
    return name.dataset().equals(parameters.path(DATASET).textValue())
        && name.part().equals(parameters.path(PART).asText(""));
  }

  private static boolean isInFolderOf(Name name, JsonNode table) {
    return locationOf(table).startsWith(name.folder());
  }

  private static String locationOf(JsonNode table) {
    return table.at("/StorageDescriptor/Location").asText();
  }

  private static boolean showsLaterThan(Instant time, JsonNode table) {
    String shown = table.path("Parameters").path(TIME).textValue();
    return shown != null && Instant.parse(shown).isAfter(time);
  }

  private Optional<JsonNode> findOwn(Name name) {
    return candidates(name).stream()
        .flatMap(table -> Stream.ofNullable(find(table)))
        .filter(existing -> isNamedFor(name, existing) && isInFolderOf(name, existing))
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

  /** An Iceberg table if it has metadata, and else a plain one, as yet without columns. */
  private static ObjectNode describe(
      String table, Name name, String location, @Nullable String metadata, Instant time) {
    ObjectNode input = Json.object().put("Name", table).put("TableType", "EXTERNAL_TABLE");
    input.putArray("PartitionKeys");
    ObjectNode parameters =
        input.putObject("Parameters").put(DATASET, name.dataset()).put(TIME, time.toString());
    if (!name.part().isEmpty()) {
      parameters.put(PART, name.part());
    }
    ObjectNode storage = input.putObject("StorageDescriptor").put("Location", location);
    if (metadata != null) {
      parameters.put("table_type", "ICEBERG").put(METADATA, metadata);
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
    return input;
  }
}
