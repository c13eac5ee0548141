package dev.dynaferry.format.parquet;

import static dev.dynaferry.format.Snapshots.duckDb;
import static dev.dynaferry.format.Snapshots.items;
import static dev.dynaferry.format.Snapshots.open;
import static dev.dynaferry.format.Snapshots.parquet;
import static dev.dynaferry.format.Snapshots.plain;
import static dev.dynaferry.format.Snapshots.read;
import static dev.dynaferry.format.Snapshots.rows;
import static dev.dynaferry.format.Snapshots.schema;
import static dev.dynaferry.format.Snapshots.shape;
import static dev.dynaferry.format.Snapshots.typed;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dynaferry.base.Json;
import dev.dynaferry.format.ItemWriter;
import dev.dynaferry.format.schema.Schema;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.RandomItems;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What Dynaferry writes, as DuckDB reads it and as Dynaferry reads it back. */
class ParquetSnapshotTest {
  private static final Path GOLDEN = Path.of("src/test/resources/golden").toAbsolutePath();
  private static final List<Item> SAMPLE =
      List.of(
          plain(
              "{'id':1,'price':-1.5,'huge':5E+100,'flag':true,'d':{'a-b':1},'l':[[1,null],[]],'e':{}}"),
          plain("{'id':2,'ID':'x','flag':'yes','d':{'b':[{'c':2}]},'_exact':true,'none':null}"),
          typed(
              "{'id':{'N':'3'},'b':{'B':'gP8A'},'ss':{'SS':['a']},'ns':{'NS':['1']},'bs':{'BS':['AA==']}}"));

  @TempDir Path folder;

  @Test
  void randomItemsComeBackTheVerySame() throws Exception {
    for (int seed = 0; seed < 150; seed++) {
      List<Item> items = new RandomItems(seed).next(1 + seed);
      Schema previous =
          seed % 2 == 0
              ? null
              : Schema.of(RandomItems.KEY, shape(new RandomItems(-seed).next(20)), null);
      Path file =
          parquet(
              folder.resolve(seed + ".parquet"),
              Schema.of(RandomItems.KEY, shape(items), previous),
              items);

      assertThat(read(file)).as("seed %d", seed).isEqualTo(items);
      if (seed % 10 == 9) {
        assertThat(duckDb("SELECT count(DISTINCT sk), count(t::VARCHAR) FROM FILE t", file))
            .containsExactly(items.size() + "|" + items.size());
      }
    }
  }

  @Test
  void itemsThatTheSchemaDoesNotCoverStillComeBack() throws Exception {
    for (int seed = 0; seed < 60; seed++) {
      RandomItems random = new RandomItems(seed);
      Schema schema = Schema.of(RandomItems.KEY, shape(random.next(2)), null);
      List<Item> items = random.next(100);

      assertThat(read(parquet(folder.resolve(seed + ".parquet"), schema, items))).isEqualTo(items);
    }
  }

  @Test
  void resumesAtAnyRowOfAnyRowGroup() throws Exception {
    List<Item> items = new RandomItems(1).next(40);
    Path file = folder.resolve("groups.parquet");
    try (OutputStream out = Files.newOutputStream(file);
        ItemWriter writer =
            new ParquetItemWriter(Schema.of(RandomItems.KEY, shape(items), null), out, 2000)) {
      items.forEach(writer::write);
    }

    assertThat(duckDb("SELECT max(row_group_id) > 1 FROM parquet_metadata(FILE)", file))
        .containsExactly("true");
    for (int from = 0; from <= items.size(); from++) {
      assertThat(rows(file, from))
          .extracting(ParquetItems.Row::item)
          .isEqualTo(items.subList(from, items.size()));
    }
  }

  @Test
  void duckDbSeesTypedColumns() throws Exception {
    Path file = write(SAMPLE);

    assertThat(duckDb("SELECT column_name, column_type FROM (DESCRIBE FROM FILE)", file))
        .containsExactly(
            "id|BIGINT",
            "ID_2|VARCHAR",
            "_exact_2|BOOLEAN",
            "b|BLOB",
            "bs|BLOB[]",
            "d|STRUCT(a_b BIGINT, b STRUCT(c BIGINT)[])",
            "e|VARCHAR",
            "flag|VARCHAR",
            "huge|VARCHAR",
            "l|BIGINT[][]",
            "none|VARCHAR",
            "ns|BIGINT[]",
            "price|DECIMAL(38,1)",
            "ss|VARCHAR[]",
            "_exact|VARCHAR");
    assertThat(
            duckDb(
                "SELECT price, flag, d.a_b, d.b[1].c, l::VARCHAR, hex(b), ss[1], _exact FROM FILE",
                file))
        .containsExactly(
            "-1.5|true|1|null|[[1, NULL], []]|null|null|{\"flag\":{\"BOOL\":true}}",
            "null|yes|null|2|null|null|null|{\"none\":{\"NULL\":true}}",
            "null|null|null|null|null|80FF00|a|null");
  }

  @Test
  void keepsNumbersExact() throws Exception {
    Path file =
        write(
            items(
                "{'id':9007199254740992,'a':18446744073709551615,'b':5E+100,'c':0.1,'d':1.7E12}",
                "{'id':9007199254740993}"));

    assertThat(duckDb("SELECT * FROM FILE", file))
        .containsExactly(
            "9007199254740992|18446744073709551615|5" + "0".repeat(100) + "|0.1|1700000000000|null",
            "9007199254740993|null|null|null|null|null");
  }

  @Test
  void oneGlobReadsARareAttributeAmongSeveralFiles() throws Exception {
    List<Item> items =
        IntStream.range(0, 50_000)
            .mapToObj(
                i ->
                    plain(
                        "{'id':%d,'s':'v%d'%s}"
                            .formatted(i - 9, i % 7, i == 49_000 ? ",'rare':-0.5" : "")))
            .toList();
    Schema schema = schema(items);
    parquet(folder.resolve("0.parquet"), schema, items.subList(0, 45_000));
    parquet(folder.resolve("1.parquet"), schema, List.of());
    parquet(folder.resolve("2.parquet"), schema, items.subList(45_000, 50_000));
    Path glob = folder.resolve("*.parquet");

    assertThat(
            duckDb(
                "SELECT count(DISTINCT id), count(DISTINCT s), sum(rare), count(_exact) FROM FILE",
                glob))
        .containsExactly("50000|7|-0.5|0");
    // These filters skip row groups by their least and greatest values.
    assertThat(duckDb("SELECT id FROM FILE WHERE rare < 0 AND s = 'v0'", glob))
        .containsExactly("48991");
    assertThat(duckDb("SELECT s FROM FILE WHERE id = -8", glob)).containsExactly("v1");
    assertThat(read(folder.resolve("0.parquet"))).isEqualTo(items.subList(0, 45_000));
  }

  @Test
  void exactHoldsOnlyWhatColumnsCannotRestore() throws Exception {
    List<Item> items = new ArrayList<>();
    items.addAll(
        items(
            "{'id':1,'m':{},'l':[],'s':''}",
            "{'id':2,'m':{'x':1},'l':[null,{}]}",
            "{'id':3,'m':{'x':null}}",
            "{'id':4,'s':null}"));
    IntStream.range(0, 101)
        .forEach(i -> items.add(plain("{'id':5,'byId':{'u" + i + "':[null,0.1]}}")));
    items.add(typed("{'id':{'N':'6'},'byId':{'M':{'u':{'SS':['a']}}}}"));
    Path file = write(items);

    assertThat(duckDb("SELECT id, byId FROM FILE WHERE _exact IS NOT NULL", file))
        .containsExactly("3|null", "4|null", "6|{\"u\":[\"a\"]}");
  }

  @Test
  void keepsAttributesPastAThousandColumns() throws Exception {
    Path file =
        write(IntStream.range(0, 1200).mapToObj(i -> plain("{'id':1,'a" + i + "':1}")).toList());

    assertThat(duckDb("SELECT count(*) FROM (DESCRIBE FROM FILE)", file)).containsExactly("1001");
    assertThat(duckDb("SELECT count(_exact) FROM FILE", file)).containsExactly("201");
  }

  @Test
  void keepsTheDeepestMapsAsStructsAndListsPastEightLevelsAsJson() throws Exception {
    Path file =
        write(
            items(
                "{'l':"
                    + "[".repeat(31)
                    + "7"
                    + "]".repeat(31)
                    + ",'m':"
                    + "{'a':".repeat(31)
                    + "8"
                    + "}".repeat(32)));

    assertThat(
            duckDb(
                "SELECT l" + "[1]".repeat(8) + ", m" + "['a']".repeat(31) + ", _exact FROM FILE",
                file))
        .containsExactly("[".repeat(23) + "7" + "]".repeat(23) + "|8|null");
  }

  @Test
  void anEmptyTableHasItsKeyColumns() throws Exception {
    assertThat(duckDb("SELECT count(id) FROM FILE", write(List.of()))).containsExactly("0");
  }

  @Test
  void readsAndWritesVersionOneAsItWasFirstWritten() throws Exception {
    Path golden = GOLDEN.resolve("snapshot-v1.parquet");
    String describe = "SELECT * EXCLUDE (file_name) FROM parquet_schema(FILE)";

    assertThat(Json.pretty(schema(SAMPLE)))
        .isEqualToNormalizingNewlines(Files.readString(GOLDEN.resolve("schema-v1.json")));
    assertThat(open(golden, 0).isDynaferrys()).isTrue();
    assertThat(read(golden)).isEqualTo(SAMPLE);
    assertThat(duckDb(describe, write(SAMPLE))).isEqualTo(duckDb(describe, golden));
  }

  @Test
  void refusesAFileFromALaterRelease() throws Exception {
    Path file =
        parquet(
            folder.resolve("later.parquet"),
            new Schema(2, schema(SAMPLE).columns(), false, 0),
            SAMPLE);

    assertThatThrownBy(() -> open(file, 0))
        .hasMessageContaining("version is 2, but this release reads 1");
  }

  /** Writes items, and checks that they come back. */
  private Path write(List<Item> items) throws IOException {
    Path file = parquet(folder.resolve("items.parquet"), schema(items), items);
    assertThat(read(file)).isEqualTo(items);
    return file;
  }
}
