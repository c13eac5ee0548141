package dev.dynaferry.source.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Json;
import dev.dynaferry.format.DataFile;
import dev.dynaferry.format.Manifest;
import dev.dynaferry.format.schema.Column;
import dev.dynaferry.format.schema.Schema;
import dev.dynaferry.item.Type;
import dev.dynaferry.source.file.common.InputFile;
import dev.dynaferry.source.file.common.InputFile.Compression;
import dev.dynaferry.source.file.common.InputFile.Kind;
import dev.dynaferry.source.file.common.SnapshotOrigin;
import dev.dynaferry.store.FileInfo;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A snapshot or backup of Dynaferry's own, and the folder in which its manifest was found. */
record SnapshotInput(InputFolder folder, String manifestName, Manifest manifest) {
  private static final Pattern RUN_FOLDER = Pattern.compile("(?:runs|backups)/[^/]+/");
  private static final Pattern MANIFEST_FIELD = Pattern.compile("\"format_version\"\\s*:");

  /** Empty if there is no such file, or if it is somebody else's that has the same name. */
  static Optional<SnapshotInput> read(InputFolder folder, String name) {
    return new ManifestFile(folder, name)
        .read()
        .filter(json -> MANIFEST_FIELD.matcher(new String(json, UTF_8)).find())
        .map(json -> new SnapshotInput(folder, name, parse(json, folder.store().locate(name))));
  }

  private static Manifest parse(byte[] json, String location) {
    try {
      JsonNode tree = Json.read(json, JsonNode.class, location);
      Manifest manifest = Manifest.read(json, location);
      if (!tree.hasNonNull("format")
          || !tree.path("table").hasNonNull("key")
          || !listsFiles(tree)
          || !tree.path("parts")
              .valueStream()
              .allMatch(
                  part -> part.hasNonNull("name") && part.hasNonNull("schema") && listsFiles(part))
          || (tree.hasNonNull("changes") && !listsFiles(tree.path("changes")))) {
        throw Failure.badSetup("Cannot read " + location + ": the manifest is incomplete");
      }
      return manifest;
    } catch (Failure e) {
      throw new Failure(Failure.Kind.BAD_INPUT, e.getMessage(), e).loggedAs(e.loggable());
    }
  }

  private static boolean listsFiles(JsonNode holder) {
    return holder.path("files").isArray()
        && holder
            .path("files")
            .valueStream()
            .allMatch(file -> file.hasNonNull("path") && file.hasNonNull("sha256"));
  }

  List<InputFile> data() {
    ManifestFile listed = new ManifestFile(folder, manifestName);
    long items = DataFile.items(manifest.files());
    if (items != manifest.itemCount()) {
      throw listed.failure(
          "its files hold " + items + " items, but its item_count is " + manifest.itemCount());
    }
    return data(manifest.files(), SnapshotOrigin.of(manifest));
  }

  boolean hasPart(String name) {
    return manifest.tables().stream().anyMatch(part -> part.name().equals(name));
  }

  /** The files of one part, which are only some of the table's items. */
  List<InputFile> part(String name) {
    return data(
        manifest.tables().stream()
            .filter(part -> part.name().equals(name))
            .flatMap(part -> part.files().stream())
            .toList(),
        SnapshotOrigin.of(manifest).asFiltered());
  }

  private List<InputFile> data(List<DataFile> files, SnapshotOrigin origin) {
    ManifestFile listed = new ManifestFile(folder, manifestName);
    Kind kind =
        switch (manifest.format()) {
          case PARQUET -> Kind.PARQUET;
          case CSV -> Kind.CSV;
          case DYNAMODB_JSON, JSONL -> Kind.JSON;
        };
    Map<String, Map<String, Type>> types = new HashMap<>();
    if (!manifest.format().isLossless()) {
      for (Manifest.Part part : manifest.tables()) {
        Map<String, Type> own = typesIn(part.schema());
        part.files().forEach(file -> types.put(file.path(), own));
      }
    }
    return files.stream()
        .map(
            file ->
                input(listed, file, kind, true, types.getOrDefault(file.path(), Map.of()), origin))
        .toList();
  }

  List<InputFile> changes() {
    ManifestFile listed = new ManifestFile(folder, manifestName);
    Manifest.Changes changes = manifest.changes();
    if (changes == null) {
      throw listed.failure("this snapshot has no changes. Set changes on its dataset");
    }
    return changes.files().stream()
        .map(file -> input(listed, file, Kind.JSON, false, Map.of(), SnapshotOrigin.of(manifest)))
        .toList();
  }

  /** The attributes that have one type, apart from NULL. */
  private Map<String, Type> typesIn(JsonNode schema) {
    Map<String, Type> types = new TreeMap<>();
    for (Column column : Json.read(Json.bytes(schema), Schema.class, manifestName).columns()) {
      if (column.type().dynamodbTypes().stream().filter(type -> type != Type.NULL).count() == 1) {
        types.put(column.attribute(), column.type().valueType());
      }
    }
    return types;
  }

  private InputFile input(
      ManifestFile listed,
      DataFile file,
      Kind kind,
      boolean tableData,
      Map<String, Type> types,
      SnapshotOrigin origin) {
    Matcher run = RUN_FOLDER.matcher(file.path());
    if (!run.lookingAt()) {
      throw listed.outside(file.path());
    }
    // A run's own manifest finds its files beside it, so its folder can be copied anywhere.
    String inRun = file.path().substring(run.end());
    FileInfo found =
        listed.find(folder, manifestName.equals(Manifest.LATEST) ? file.path() : inRun);
    if (found.size() != file.bytes()) {
      throw listed.failure(
          "%s has %s bytes, not the %s listed, so its checksum cannot match. It is cut off or was changed"
              .formatted(file.path(), found.size(), file.bytes()));
    }
    return new InputFile(
        folder.root(),
        found,
        inRun,
        kind,
        inRun.endsWith(".gz") ? Compression.GZIP : Compression.NONE,
        tableData,
        new InputFile.Expected("SHA-256", file.sha256(), file.items(), types, origin));
  }
}
