package dev.dynaferry.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Json;
import dev.dynaferry.base.Lists;
import dev.dynaferry.config.Format;
import dev.dynaferry.store.FileStore;
import dev.dynaferry.table.TableDefinition;
import dev.dynaferry.table.TableSettings;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A complete snapshot or backup. It is stored as {@code runs/RUN/manifest.json} or {@code
 * backups/RUN/manifest.json}, and a dataset's newest also as {@code latest.json}.
 *
 * @param sequence one more than the previous snapshot's, or the last Iceberg commit's; 0 in a
 *     backup
 * @param settings a backup's table's other settings
 * @param files all data files, of whichever part
 * @param schema the columns of the data files, unless they are in parts
 * @param drift how the schema differs from the previous snapshot's
 * @param provenance null in a backup, and in the snapshots of releases that did not record it
 * @param previous the run of the snapshot that was the latest before this one
 * @param parts null unless the items are split
 * @param formerParts the names that parts of earlier snapshots had, each with a digest of its value
 * @param lastFieldId the greatest field id that this snapshot or an earlier one has used
 * @param iceberg whether it is to be committed to Iceberg tables
 */
public record Manifest(
    int formatVersion,
    String run,
    long sequence,
    Instant time,
    Format format,
    long itemCount,
    List<DataFile> files,
    String tableName,
    TableDefinition table,
    @Nullable TableSettings settings,
    @Nullable JsonNode schema,
    @Nullable JsonNode drift,
    @Nullable Changes changes,
    @Nullable Provenance provenance,
    @Nullable String previous,
    @Nullable List<Part> parts,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, String> formerParts,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) int lastFieldId,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean iceberg) {
  public static final int FORMAT_VERSION = 1;

  /** That of a snapshot in parts, which a reader of version 1 would take for one table. */
  public static final int VERSION_WITH_PARTS = 2;

  public static final String FILE = "manifest.json";
  public static final String LATEST = "latest.json";

  /**
   * What differs from an earlier snapshot. Its files apply in order.
   *
   * @param since that snapshot's run; null if there was none to compare with
   */
  public record Changes(
      @Nullable String since, long added, long changed, long removed, List<DataFile> files) {}

  /**
   * The items of one kind.
   *
   * @param value what {@code split_by} gives for them; empty for the items that have none
   */
  public record Part(
      String name,
      String value,
      long itemCount,
      JsonNode schema,
      JsonNode drift,
      List<DataFile> files) {}

  public Manifest {
    formerParts = requireNonNullElse(formerParts, Map.of());
  }

  /** A backup's, which has DynamoDB JSON and follows no other. */
  public static Manifest ofBackup(
      String run,
      Instant time,
      List<DataFile> files,
      String tableName,
      TableDefinition table,
      TableSettings settings) {
    return new Manifest(
        FORMAT_VERSION,
        run,
        0,
        time,
        Format.DYNAMODB_JSON,
        DataFile.items(files),
        files,
        tableName,
        table,
        settings,
        null,
        null,
        null,
        null,
        null,
        null,
        Map.of(),
        0,
        false);
  }

  /** The tables that readers see: each part, or else the whole snapshot, under the name "". */
  public List<Part> tables() {
    if (parts != null) {
      return parts;
    }
    return schema == null
        ? List.of()
        : List.of(
            new Part("", "", itemCount, schema, requireNonNullElse(drift, Json.object()), files));
  }

  /** The names of the tables that earlier snapshots may have had, and this one has not. */
  public List<String> formerTables() {
    return Lists.join(parts == null ? List.of() : List.of(""), List.copyOf(formerParts.keySet()));
  }

  /** That of the table that its items came from; null if it does not tell. */
  public Provenance.@Nullable TimeToLive timeToLive() {
    if (settings != null) {
      return new Provenance.TimeToLive(settings.timeToLiveAttribute());
    }
    return provenance == null ? null : provenance.timeToLive();
  }

  /** Reads the manifest at a path, if there is one. */
  public static Optional<Manifest> find(FileStore store, String path) {
    return store.read(path).map(content -> read(content.bytes(), store.locate(path)));
  }

  /** The stored form, indented for people. */
  public byte[] bytes() {
    return Json.pretty(this).getBytes(UTF_8);
  }

  /** Reads a manifest, and refuses one from a later release. */
  public static Manifest read(byte[] json, String source) {
    JsonNode tree = Json.read(json, JsonNode.class, source);
    int version = tree.path("format_version").asInt();
    if (version != FORMAT_VERSION && version != VERSION_WITH_PARTS) {
      throw Failure.badSetup(
          "Cannot read %s: its format_version is %s, but this release reads %s and %s",
          source, version, FORMAT_VERSION, VERSION_WITH_PARTS);
    }
    return Json.read(json, Manifest.class, source);
  }
}
