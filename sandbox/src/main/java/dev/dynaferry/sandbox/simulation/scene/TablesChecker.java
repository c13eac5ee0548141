package dev.dynaferry.sandbox.simulation.scene;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.base.Json;
import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.config.Format;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.format.Manifest;
import dev.dynaferry.item.Item;
import dev.dynaferry.report.RunStatus;
import dev.dynaferry.sandbox.simulation.cloud.Checker;
import dev.dynaferry.sandbox.simulation.cloud.Cloud;
import dev.dynaferry.sandbox.simulation.cloud.Items;
import dev.dynaferry.sink.snapshot.Catalog;
import dev.dynaferry.store.FileInfo;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;

/**
 * Checks the tables that query engines see of a dataset: its parts, its Iceberg commits and its
 * catalog.
 */
public final class TablesChecker implements Checker {
  /** Items change their kind, some have none, and a small table lacks a kind now and then. */
  public static final String SPLIT_BY = "to_string(\"" + Items.LOCK + "\" % 3)";

  private static final int DELETED_ENTRY = 2;

  private final Cloud cloud;
  private final DatasetConfig dataset;
  private final String folder;

  /** By run, in the order in which they became the latest. */
  private final Map<String, Manifest> published = new LinkedHashMap<>();

  private final SortedSet<String> tables = new TreeSet<>();

  /** The newest metadata file of each Iceberg table. */
  private final Map<String, String> newest = new HashMap<>();

  public TablesChecker(Cloud cloud, DatasetConfig dataset) {
    this.cloud = cloud;
    this.dataset = dataset;
    this.folder = dataset.name() + "/";
  }

  @Override
  public void stored(String path) {
    if (path.equals(folder + Manifest.LATEST)) {
      Manifest manifest = Manifest.find(cloud.bucket, path).orElseThrow();
      published.put(manifest.run(), manifest);
      manifest.tables().forEach(table -> tables.add(table.name()));
      checkParts(manifest);
    } else if (path.endsWith(".metadata.json")) {
      String table =
          path.substring((folder + "iceberg").length(), path.indexOf("/metadata/"))
              .replace("/", "");
      newest.put(table, cloud.bucket.locate(path));
      checkCommits(table, cloud.bucket.locate(path));
    } else if (path.startsWith("_state/" + folder)
        && path.contains("/outcome-")
        && dataset.format() == Format.PARQUET) {
      RunReport report = cloud.bucket.readJson(path, RunReport.class).orElseThrow();
      if (report.status() == RunStatus.SUCCEEDED) {
        tables.forEach(table -> checkShown(table, requireNonNull(published.get(report.run()))));
      }
    }
  }

  /** Neither the folder nor the catalog may still offer a snapshot that is being deleted. */
  @Override
  public void deleted(String path) {
    if (path.startsWith(folder + "runs/") && !path.contains("/_private/")) {
      String run = path.split("/", -1)[2];
      newest.forEach(
          (table, metadata) ->
              Stream.concat(
                      Stream.of(metadata),
                      cloud.catalog.table(table).map(Catalog.Content::metadata).stream())
                  .forEach(
                      offered ->
                          cloud.verdict.require(
                              !runsIn(offered).contains(run),
                              () -> path + " is deleted while " + offered + " has its commit")));
    }
  }

  private void checkParts(Manifest manifest) {
    cloud.verdict.require(
        (manifest.parts() != null) == (dataset.splitBy() != null),
        () -> manifest.run() + " is not split as its dataset says");
    if (manifest.parts() == null) {
      return;
    }
    for (Manifest.Part part : manifest.parts()) {
      List<Item> rows =
          part.files().stream()
              .flatMap(file -> ManifestFiles.items(cloud, folder, file, manifest.format()).stream())
              .toList();
      cloud.verdict.require(
          rows.size() == part.itemCount()
              && rows.stream().map(TablesChecker::partOf).allMatch(part.name()::equals),
          () -> "the part " + part.name() + " of " + manifest.run() + " has the wrong items");
    }
  }

  private static String partOf(Item item) {
    Long lock = Items.number(item, Items.LOCK);
    return lock == null ? "_other" : Long.toString(lock % 3);
  }

  /**
   * Each commit is of a snapshot that became the latest, comes once and in order, and lists just
   * its files.
   */
  private void checkCommits(String table, String metadata) {
    long last = 0;
    for (JsonNode commit : commitsIn(metadata)) {
      Manifest manifest = published.get(runOf(commit));
      if (manifest == null || manifest.sequence() <= last) {
        cloud.verdict.require(false, () -> metadata + " commits " + runOf(commit) + " out of turn");
        return;
      }
      last = manifest.sequence();
      Set<String> files =
          tableOf(manifest, table).stream()
              .flatMap(part -> part.files().stream())
              .filter(file -> file.items() > 0)
              .map(file -> cloud.bucket.locate(folder + file.path()) + " " + file.items())
              .collect(Collectors.toSet());
      List<String> listed = filesOf(commit);
      cloud.verdict.require(
          listed.size() == files.size() && files.containsAll(listed),
          () -> metadata + " lists the wrong files for " + manifest.run());
    }
  }

  /** Once a run has succeeded, whatever earlier ones have left undone is made good. */
  private void checkShown(String table, Manifest latest) {
    Catalog.Content shown = cloud.catalog.table(table).orElse(null);
    if (!dataset.iceberg()) {
      List<String> files =
          shown == null
              ? List.of()
              : cloud.bucket.list(pathOf(shown.location())).stream().map(FileInfo::path).toList();
      cloud.verdict.require(
          Set.copyOf(files)
              .equals(
                  tableOf(latest, table).stream()
                      .flatMap(part -> part.files().stream())
                      .map(file -> folder + file.path())
                      .collect(Collectors.toSet())),
          () -> "the catalog shows the wrong files for the table " + table);
      return;
    }
    String metadata = newest.get(table);
    List<String> committed = metadata == null ? List.of() : runsIn(metadata);
    boolean hasBegun = false;
    for (Manifest manifest : published.values()) {
      hasBegun |= tableOf(manifest, table).isPresent();
      boolean isKept =
          cloud.bucket.stat(folder + "runs/" + manifest.run() + "/" + Manifest.FILE).isPresent();
      cloud.verdict.require(
          !isKept || !hasBegun || committed.contains(manifest.run()),
          () -> "the table " + table + " has lost the commit of " + manifest.run());
    }
    cloud.verdict.require(
        shown == null
            ? tableOf(latest, table).isEmpty()
            : Objects.equals(metadata, shown.metadata()),
        () -> "the catalog does not point to " + metadata);
  }

  private static Optional<Manifest.Part> tableOf(Manifest manifest, String name) {
    return manifest.tables().stream().filter(table -> table.name().equals(name)).findAny();
  }

  private List<JsonNode> commitsIn(String metadata) {
    return Json.read(read(metadata), JsonNode.class, metadata)
        .path("snapshots")
        .valueStream()
        .toList();
  }

  private List<String> runsIn(String metadata) {
    return commitsIn(metadata).stream().map(TablesChecker::runOf).toList();
  }

  private static String runOf(JsonNode commit) {
    return commit.path("summary").path("dynaferry.run").asText();
  }

  /** The location and the number of rows of each. */
  private List<String> filesOf(JsonNode commit) {
    return records(commit.path("manifest-list").asText()).stream()
        .flatMap(manifest -> records(manifest.get("manifest_path").toString()).stream())
        .filter(entry -> !entry.get("status").equals(DELETED_ENTRY))
        .map(entry -> (GenericRecord) entry.get("data_file"))
        .map(file -> file.get("file_path") + " " + file.get("record_count"))
        .toList();
  }

  private List<GenericRecord> records(String location) {
    try (DataFileStream<GenericRecord> file =
        new DataFileStream<>(
            new ByteArrayInputStream(read(location)), new GenericDatumReader<>())) {
      List<GenericRecord> records = new ArrayList<>();
      file.forEach(records::add);
      return records;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private byte[] read(String location) {
    return cloud
        .bucket
        .read(pathOf(location))
        .orElseThrow(() -> new IllegalStateException(location + " is not there"))
        .bytes();
  }

  private static String pathOf(String location) {
    return location.substring(("s3://" + Cloud.BUCKET + "/").length());
  }
}
