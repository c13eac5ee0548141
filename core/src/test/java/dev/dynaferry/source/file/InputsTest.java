package dev.dynaferry.source.file;

import static dev.dynaferry.source.file.Reading.gzip;
import static dev.dynaferry.source.file.Reading.json;
import static dev.dynaferry.source.file.Reading.write;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dynaferry.base.Digests;
import dev.dynaferry.base.Json;
import dev.dynaferry.config.Format;
import dev.dynaferry.format.DataFile;
import dev.dynaferry.format.ItemWriter;
import dev.dynaferry.format.Manifest;
import dev.dynaferry.format.schema.Schema;
import dev.dynaferry.format.schema.Shape;
import dev.dynaferry.item.Change;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.Operation;
import dev.dynaferry.sink.snapshot.ItemWriters;
import dev.dynaferry.source.InputRecord;
import dev.dynaferry.source.file.common.Cursor;
import dev.dynaferry.source.file.common.InputFile;
import dev.dynaferry.source.file.common.RecordReader;
import dev.dynaferry.source.file.tabular.ColumnTypes;
import dev.dynaferry.store.FileInfo;
import dev.dynaferry.store.FolderStore;
import dev.dynaferry.store.Stores;
import dev.dynaferry.table.TableDefinition;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.time.Instant;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class InputsTest {
  private static final String LINE = json("{'Item':{'id':{'S':'a'}}}\n");
  @TempDir Path folder;
  private final Reading reading = new Reading();
  private final TableDefinition table = new TableDefinition(reading.key, List.of(), null);
  private final List<Item> items =
      List.of(
          Item.parse(
              json(
                  "{'id':{'S':'1'},'code':{'S':'12'},'tags':{'SS':['=a','b']},'fme_db_operation':{'S':'DELETE'}}")),
          Item.parse(
              json(
                  "{'id':{'S':'2'},'bytes':{'B':'+/8A'},'n':{'N':'1.299'},'formula':{'S':'=1'}}")));

  private static String sha256(byte[] bytes) {
    return HexFormat.of().formatHex(Digests.sha256().digest(bytes));
  }

  /** Publishes a run of the dataset {@code orders}, and gives its data file. */
  private Path snapshot(Format format) {
    Shape shape = new Shape();
    items.forEach(shape::add);
    Schema schema = Schema.of(reading.key, shape, null);
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try (ItemWriter writer = ItemWriters.open(format, schema, out, Long.MAX_VALUE, true)) {
      items.forEach(writer::write);
    }
    byte[] changes =
        gzip(new Change(Operation.DELETE, Item.parse(json("{'id':{'S':'3'}}")), List.of()).json());
    DataFile data =
        new DataFile(
            "runs/r1/data/part-00000" + format.extension(),
            2,
            out.size(),
            sha256(out.toByteArray()));
    DataFile changed =
        new DataFile("runs/r1/changes/part-00000.json.gz", 1, changes.length, sha256(changes));
    Manifest manifest =
        new Manifest(
            1,
            "r1",
            1,
            Instant.EPOCH,
            format,
            2,
            List.of(data),
            "Orders",
            table,
            null,
            Json.tree(schema),
            null,
            new Manifest.Changes(null, 0, 0, 1, List.of(changed)),
            null,
            null,
            null,
            Map.of(),
            0,
            false);
    write(folder.resolve("orders/latest.json"), Json.bytes(manifest));
    write(folder.resolve("orders/runs/r1/manifest.json"), Json.bytes(manifest));
    write(folder.resolve("orders").resolve(changed.path()), changes);
    return write(folder.resolve("orders").resolve(data.path()), out.toByteArray());
  }

  private void assertHoldsTheItems(List<InputRecord> records) {
    assertThat(records)
        .extracting(record -> ((InputRecord.Parsed) record).change())
        .isEqualTo(items.stream().map(item -> Change.of(null, item)).toList());
  }

  private static void edit(Path file, String from, String to) throws IOException {
    assertThat(file).content().contains(from);
    write(file, Files.readString(file).replace(from, to));
  }

  @ParameterizedTest
  @EnumSource(Format.class)
  void aSnapshotGivesItsItemsFromAnyOfItsPaths(Format format) throws IOException {
    snapshot(format);
    write(folder.resolve("orders/runs/r2/data/part-00000.csv"), "id\nunfinished");
    for (String path :
        List.of(
            "",
            "orders",
            "orders/latest.json",
            "orders/runs/r1",
            "orders/runs/r1/manifest.json",
            "orders/runs/r1/data")) {
      assertHoldsTheItems(reading.read(1, folder.resolve(path)));
      assertThat(Reading.plan(folder.resolve(path)).definition()).isEqualTo(table);
    }
    assertThat(reading.shown(folder.resolve("orders/runs/r1/changes")))
        .containsExactly("DELETE id=S:3");
    reading.assertRefused(folder.resolve("orders/runs/r2"), "unfinished");
    assertHoldsTheItems(
        reading.read(Files.move(folder.resolve("orders/runs/r1"), folder.resolve("copy"))));
  }

  @ParameterizedTest
  @EnumSource(Format.class)
  void aWrongChecksumOrCountOrAMissingFileIsRefused(Format format) throws IOException {
    Path data = snapshot(format);
    Path latest = folder.resolve("orders/latest.json");
    edit(latest, sha256(Files.readAllBytes(data)), "0".repeat(64));
    reading.assertRefused(latest, "part-00000", "checksum");
    snapshot(format);
    edit(latest, "\"items\":2", "\"items\":3");
    reading.assertRefused(latest, "item_count is 2");
    edit(latest, "\"item_count\":2", "\"item_count\":3");
    reading.assertRefused(latest, "holds 2 records");
    Files.delete(data);
    reading.assertRefused(latest, "missing");
  }

  @Test
  void aChecksumCoversWhatEarlierStepsRead() {
    byte[] bytes = LINE.repeat(10_000).getBytes(UTF_8);
    InputFile plain = Reading.plan(write(folder.resolve("a.jsonl"), bytes)).files().get(0);
    Cursor end = new Cursor(bytes.length, 10_001, 10_000, 0, Cursor.Enclosure.LINES);
    Function<String, InputRecord> finish =
        checksum -> {
          InputFile file =
              new InputFile(
                  plain.root(),
                  plain.file(),
                  "a",
                  plain.kind(),
                  plain.compression(),
                  true,
                  new InputFile.Expected("SHA-256", checksum, 10_000, Map.of(), null));
          try (RecordReader reader =
              RecordReaders.open(
                  file, reading.options(), ColumnTypes.NONE, end, Reading.STORES, Long.MAX_VALUE)) {
            return reader.next();
          }
        };
    assertThat(finish.apply(sha256(bytes))).isNull();
    assertThatThrownBy(() -> finish.apply("00")).hasMessageContaining("checksum");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "../a.jsonl",
        "/a.jsonl",
        "runs/r1/../../../a.jsonl",
        "runs/../a.jsonl",
        "runs/r1//a.jsonl",
        "runs/r1/..\\\\a.jsonl"
      })
  void aManifestsPathsCannotLeaveItsRoot(String path) throws IOException {
    snapshot(Format.JSONL);
    write(folder.resolve("a.jsonl"), LINE);
    edit(folder.resolve("orders/latest.json"), "runs/r1/data/part-00000.jsonl", path);
    reading.assertRefused(folder.resolve("orders"), "leads outside");
  }

  @Test
  void aFolderLoadsInPathOrderAndListsWhatItSkips() {
    write(folder.resolve("b/2.csv.gz"), gzip("id\nb"));
    write(folder.resolve("a.jsonl"), LINE);
    write(folder.resolve("licenses.csv"), "id\nc");
    write(folder.resolve("manifest.json"), json("{'id':'d'}"));
    List<String> others = List.of(".DS_Store", "LICENSE", "README.md", "_READY");
    others.forEach(name -> write(folder.resolve(name), "words"));
    assertThat(reading.shown(folder)).containsExactly("id=S:a", "id=S:b", "id=S:c", "id=S:d");
    assertThat(Reading.plan(folder).skipped()).isEqualTo(others);
    write(folder.resolve("more.xlsx"), "PK");
    reading.assertRefused(folder, "more.xlsx", "CSV");
  }

  @Test
  void refusesByContentWhatHasNoName() {
    reading.assertRefused(write(folder.resolve("in"), gzip("PK\u0003\u0004")), "zip");
    reading.assertRefused(write(folder.resolve("a.xls"), "x"), ".xls,", "Save it as .xlsx");
    reading.assertRefused(write(folder.resolve("a.ods"), "PK\u0003\u0004"), ".ods");
    reading.assertRefused(
        write(folder.resolve("in"), new byte[] {(byte) 0xe0, 1, 0, (byte) 0xea}), "binary Ion");
    reading.assertRefused(folder.resolve("absent.csv"), "absent.csv", "no such file");
  }

  @Test
  void filesOfOneNameHaveDistinctPositions() {
    Path first = write(folder.resolve("x/a.jsonl"), LINE);
    assertThat(reading.read(first, write(folder.resolve("y/a.jsonl"), LINE), first))
        .extracting(InputRecord::position)
        .hasSize(3)
        .doesNotHaveDuplicates();
  }

  @Test
  void findsFilesFoldersAndPrefixesInS3() {
    Stores stores = root -> new FolderStore(folder.resolve(root.substring("s3://".length())));
    List.of("b/in/day-1.jsonl", "b/in/day-2.jsonl", "b/in/other.jsonl")
        .forEach(path -> write(folder.resolve(path), LINE));
    Map.of("s3://b", 3, "s3://b/in/", 3, "s3://b/in/day-", 2, "s3://b/in/other.jsonl", 1)
        .forEach(
            (source, count) ->
                assertThat(Inputs.discover(List.of(source), stores).files()).hasSize(count));
    FileInfo upload = stores.open("s3://b").stat("in/other.jsonl").orElseThrow();
    assertThat(Inputs.of("s3://b", upload, stores).files())
        .extracting(InputFile::name)
        .containsExactly("other.jsonl");
  }

  /** Writes a native export of one line; a full one if {@code fromHour} is 0. */
  private Path export(String id, int fromHour, int toHour, String line) throws Exception {
    byte[] data = gzip(json(line));
    String key = "AWSDynamoDB/" + (fromHour == 0 ? id + "/" : "") + "data/" + id + ".json.gz";
    write(folder.resolve(key), data);
    Path export = folder.resolve("AWSDynamoDB/" + id);
    String md5 = Base64.getEncoder().encodeToString(MessageDigest.getInstance("MD5").digest(data));
    write(
        export.resolve("manifest-files.json"),
        json(
            "{'itemCount':1,'md5Checksum':'"
                + md5
                + "','dataFileS3Key':'any/prefix/"
                + key
                + "'}\n"));
    String to = "'2026-01-01T0" + toHour + ":00:00.000Z'";
    String times =
        fromHour == 0
            ? "'exportTime':" + to
            : "'exportFromTime':'2026-01-01T0" + fromHour + ":00:00.000Z','exportToTime':" + to;
    write(
        export.resolve("manifest-summary.json"),
        json("{'tableArn':'t','itemCount':1,'outputFormat':'DYNAMODB_JSON'," + times + "}"));
    write(export.resolve("_started"), "");
    return export;
  }

  @Test
  void nativeExportsApplyInTimeOrderWithNoGap() throws Exception {
    String keys = "{'Metadata':{'WriteTimestampMicros':{'N':'1'}},'Keys':{'id':{'S':'a'}}";
    Path full = export("z", 0, 2, LINE);
    Path last = export("a", 3, 4, keys + ",'OldImage':{'id':{'S':'a'}}}");
    reading.assertRefused(
        folder,
        "gap",
        "export from 2026-01-01T02:00:00Z to 2026-01-01T03:00:00Z",
        "new full export");
    Path middle = export("b", 2, 3, keys + ",'NewImage':{'id':{'S':'a'},'n':{'N':'1'}}}");
    Path early = export("c", 1, 2, keys + "}");
    assertThat(reading.shown(folder))
        .containsExactly("id=S:a", "PUT id=S:a n=N:1", "DELETE id=S:a")
        .isEqualTo(reading.shown(last, full, middle));
    assertThat(Reading.plan(folder).skipped()).contains(early.toString());
    reading.assertRefused(folder.resolve("AWSDynamoDB/data"), "manifest");
    export("d", 2, 4, keys + "}");
    reading.assertRefused(folder, "overlap");
    export("y", 0, 1, LINE);
    reading.assertRefused(folder, "both are full exports");
  }

  @Test
  void aNativeExportIsCheckedAgainstItsManifests() throws Exception {
    Path export = export("z", 0, 2, LINE);
    write(export.resolve("data/z.json.gz"), gzip(LINE.replace("a", "b")));
    reading.assertRefused(export, "MD5 checksum");
    edit(export.resolve("manifest-files.json"), "AWSDynamoDB/z", "AWSDynamoDB/..");
    reading.assertRefused(export, "leads outside");
  }

  @Test
  void aNativeExportMayBeInIon() throws Exception {
    Path export = export("z", 0, 2, "$ion_1_0 {Item:{id:'a',n:1.5}}\n");
    edit(export.resolve("manifest-summary.json"), "DYNAMODB_JSON", "ION");
    assertThat(reading.shown(export)).containsExactly("id=S:a n=N:1.5");
  }
}
