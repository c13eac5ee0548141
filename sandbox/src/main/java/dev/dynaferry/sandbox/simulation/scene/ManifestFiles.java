package dev.dynaferry.sandbox.simulation.scene;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.base.Digests;
import dev.dynaferry.base.Json;
import dev.dynaferry.config.Format;
import dev.dynaferry.config.ReadSettings;
import dev.dynaferry.format.DataFile;
import dev.dynaferry.format.Manifest;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.PlainJson;
import dev.dynaferry.item.Value;
import dev.dynaferry.sandbox.simulation.cloud.Cloud;
import dev.dynaferry.sandbox.simulation.cloud.Items;
import dev.dynaferry.source.InputRecord;
import dev.dynaferry.source.ReadOptions;
import dev.dynaferry.source.file.Inputs;
import dev.dynaferry.source.file.RecordReaders;
import dev.dynaferry.source.file.common.InputFile;
import dev.dynaferry.source.file.common.RecordReader;
import dev.dynaferry.source.file.tabular.ColumnTypes;
import dev.dynaferry.store.FileStore;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.zip.GZIPInputStream;

/** Reads what a manifest lists, and checks the files against it. */
final class ManifestFiles {
  private ManifestFiles() {}

  /** The items of a snapshot or a backup in {@code NAME/runs/RUN/} or {@code NAME/backups/RUN/}. */
  static List<Item> items(Cloud cloud, String folder, Manifest manifest) {
    String name = folder.substring(0, folder.indexOf('/') + 1);
    List<Item> items = new ArrayList<>();
    for (DataFile file : manifest.files()) {
      List<Item> read = items(cloud, name, file, manifest.format());
      cloud.verdict.require(
          read.size() == file.items(),
          () -> file.path() + " holds " + read.size() + " items, not " + file.items());
      items.addAll(read);
    }
    cloud.verdict.require(
        items.size() == manifest.itemCount(), () -> "the item_count of " + folder + " is wrong");
    // A backup that was taken again has its data in a folder of its own.
    String data =
        manifest.files().stream()
            .findFirst()
            .map(file -> name + file.path().replaceFirst("/data/.*", "/data/"))
            .orElse(folder + "data/");
    cloud.verdict.require(
        cloud.bucket.list(data).size() == manifest.files().size(),
        () -> folder + " holds files that its manifest does not list");
    return items;
  }

  static byte[] verified(Cloud cloud, String name, DataFile file) {
    byte[] bytes =
        cloud.bucket.read(name + file.path()).map(FileStore.Content::bytes).orElse(new byte[0]);
    cloud.verdict.require(
        bytes.length == file.bytes()
            && HexFormat.of().formatHex(Digests.sha256().digest(bytes)).equals(file.sha256()),
        () -> file.path() + " is not what its manifest says");
    return bytes;
  }

  static List<String> lines(byte[] bytes) {
    boolean gzipped = bytes.length > 0 && bytes[0] == 0x1f;
    try (InputStream in =
        gzipped
            ? new GZIPInputStream(new ByteArrayInputStream(bytes))
            : new ByteArrayInputStream(bytes)) {
      return new String(in.readAllBytes(), UTF_8).replace("\uFEFF", "").lines().toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The item of a line of DynamoDB JSON. */
  static Item itemOf(String line) {
    return Item.parse(
        Json.read(line.getBytes(UTF_8), JsonNode.class, "a line").path("Item").toString());
  }

  /** The items of one file, in the folder {@code NAME/}. */
  static List<Item> items(Cloud cloud, String name, DataFile file, Format format) {
    byte[] bytes = verified(cloud, name, file);
    return switch (format) {
      case DYNAMODB_JSON -> lines(bytes).stream().map(ManifestFiles::itemOf).toList();
      case JSONL ->
          lines(bytes).stream()
              .map(line -> Item.of(((Value.MapOf) PlainJson.parse(line)).entries()))
              .toList();
      case CSV -> rows(lines(bytes));
      case PARQUET -> parquet(cloud, name + file.path());
    };
  }

  /** No value of {@link Items} needs quotes. */
  private static List<Item> rows(List<String> lines) {
    String[] names = lines.get(0).split(",", -1);
    List<Item> items = new ArrayList<>();
    for (String line : lines.subList(1, lines.size())) {
      String[] cells = line.split(",", -1);
      Map<String, Value> attributes = new TreeMap<>();
      for (int i = 0; i < names.length; i++) {
        if (!cells[i].isEmpty()) {
          attributes.put(
              names[i],
              Set.of(Items.VERSION, Items.LOCK).contains(names[i])
                  ? new Value.Num(cells[i])
                  : new Value.Text(cells[i]));
        }
      }
      items.add(Item.of(attributes));
    }
    return items;
  }

  /** With the product's reader, which the format's own tests hold against DuckDB. */
  private static List<Item> parquet(Cloud cloud, String path) {
    InputFile file =
        Inputs.of(cloud.bucket.locate(""), cloud.bucket.stat(path).orElseThrow(), cloud.stores)
            .files()
            .get(0);
    ReadOptions options =
        new ReadOptions(ReadSettings.NONE, Items.DEFINITION.key(), List.of(), Map.of());
    List<Item> items = new ArrayList<>();
    try (RecordReader reader =
        RecordReaders.open(file, options, ColumnTypes.NONE, null, cloud.stores, Long.MAX_VALUE)) {
      for (InputRecord record; (record = reader.next()) != null; ) {
        items.add(((InputRecord.Parsed) record).change().item());
      }
    }
    return items;
  }
}
