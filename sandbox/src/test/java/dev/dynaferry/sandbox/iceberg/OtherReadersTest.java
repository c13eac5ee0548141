package dev.dynaferry.sandbox.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.base.Json;
import dev.dynaferry.base.Lists;
import dev.dynaferry.format.Manifest;
import dev.dynaferry.iceberg.ApacheIceberg;
import dev.dynaferry.job.JobsOnFakes;
import dev.dynaferry.sandbox.server.Checkout;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Other projects' readers, on the Iceberg tables of four snapshots of which the first is pruned.
 */
class OtherReadersTest extends JobsOnFakes {
  private static final String DIGITS = "12345678901234567890123456789012345678";

  private final List<Manifest> snapshots = new ArrayList<>();

  @BeforeEach
  void exportAHistory() {
    iceberg = new ApacheIceberg();
    create(
        "partition_key: 'id:N'",
        items("{'id':1,'kind':'order','total':1}", "{'id':2,'kind':'user','name':'Ann'}"));
    export();
    put(
        items(
            "{'id':1,'kind':'order','total':7,'big':"
                + DIGITS
                + ",'to':{'city':'Lyon','zip':69001},'lines':[{'qty':2,'tags':['a']}],'sizes':[1]}"));
    export();
    // The column total, the field zip and the elements of sizes get types to which Iceberg cannot
    // widen.
    put(items("{'id':3,'kind':'order','total':0.25,'to':{'zip':'K1A'},'sizes':[1.5],'paid':true}"));
    export();
    put(items("{'id':2,'kind':'order','total':'n/a'}"));
    export();
  }

  private void export() {
    host.sleep(Duration.ofDays(1));
    succeeded(export("iceberg: true, split_by: kind, keep_snapshots: 3"));
    snapshots.add(latest());
  }

  private Path tableOf(String part) {
    return Path.of(store.locate("data/iceberg/" + part));
  }

  /** It has numbers as doubles, so the 38 digits are left to Trino. */
  @Test
  void icebirdReadsEachKeptCommitAndFindsItsFieldIdsInTheFiles() throws Exception {
    Path reader = Checkout.buildFolder("icebird");
    FileUtils.copyDirectory(
        Checkout.root().resolve("sandbox/src/test/icebird").toFile(), reader.toFile());
    Checkout.installNodePackages(reader);

    JsonNode tables =
        json(
            OutsideProgram.run(
                folder,
                List.of(
                    "node",
                    reader.resolve("read.js").toString(),
                    tableOf("order").toString(),
                    tableOf("user").toString())));

    String same =
        "'id':1,'kind':'order','big':1.2345678901234568e+37,'lines':[{'qty':2,'tags':['a']}],'sizes':[1],";
    String third = "'id':3,'kind':'order','to':{'zip':'K1A'},'sizes':[1.5],'paid':true,";
    String zipAsText = "'to':{'city':'Lyon','zip':'69001'},";
    assertThat(tables.at("/0/current").asText()).isEqualTo("10000000004");
    assertThat(tables.at("/0/commits").fieldNames())
        .toIterable()
        .containsExactly("10000000002", "10000000003", "10000000004");
    assertThat(rows(tables.at("/0/commits/10000000002")))
        .containsExactly(json("{" + same + "'to':{'city':'Lyon','zip':69001},'total':7}"));
    assertThat(rows(tables.at("/0/commits/10000000003")))
        .containsExactlyInAnyOrder(
            json("{" + same + zipAsText + "'total':7}"), json("{" + third + "'total':0.25}"));
    assertThat(rows(tables.at("/0/commits/10000000004")))
        .containsExactlyInAnyOrder(
            json("{" + same + zipAsText + "'total':'7'}"),
            json("{" + third + "'total':'0.25'}"),
            json("{'id':2,'kind':'order','total':'n/a'}"));
    String ann = "[{'id':2,'kind':'user','name':'Ann'}]";
    assertThat(tables.get(1))
        .isEqualTo(
            json(
                "{'current':10000000004,'commits':{'10000000002':"
                    + ann
                    + ",'10000000003':"
                    + ann
                    + ",'10000000004':[]}}"));
  }

  @Test
  @Tag("outside")
  void trinoReadsEachKeptCommitExactlyByIdAndByTime() throws Exception {
    String columns = "SELECT id, total, typeof(total), \"to\".zip, sizes FROM orders ";
    Map<String, String> expected = new LinkedHashMap<>();
    expected.put(
        columns + "ORDER BY id",
        "[[1, 7, varchar, 69001, [1.0]], [2, n/a, varchar, null, null], [3, 0.25, varchar, K1A, [1.5]]]");
    expected.put(
        columns + "FOR VERSION AS OF 10000000003 ORDER BY id",
        "[[1, 7.00, decimal(38,2), 69001, [1.0]], [3, 0.25, decimal(38,2), K1A, [1.5]]]");
    expected.put(columns + asOf(1), "[[1, 7, bigint, 69001, [1]]]");
    expected.put(
        "SELECT big, typeof(big), \"to\".city, lines[1].qty, lines[1].tags FROM orders WHERE big = DECIMAL '"
            + DIGITS
            + "'",
        "[[" + DIGITS + ", decimal(38,0), Lyon, 2, [a]]]");
    expected.put("SELECT id FROM orders WHERE paid", "[[3]]");
    expected.put("SELECT count(*) FROM users", "[[0]]");
    expected.put("SELECT name FROM users " + asOf(2), "[[Ann]]");
    expected.put(
        "SELECT snapshot_id FROM \"orders$snapshots\" ORDER BY 1",
        "[[10000000002], [10000000003], [10000000004]]");
    List<String> ofThePruned =
        List.of(columns + "FOR VERSION AS OF 10000000001", columns + asOf(0));

    List<String> answers =
        Trino.ask(
            folder,
            Map.of("orders", tableOf("order"), "users", tableOf("user")),
            Lists.join(List.copyOf(expected.keySet()), ofThePruned));

    assertThat(answers.subList(0, expected.size())).containsExactlyElementsOf(expected.values());
    assertThat(answers.get(expected.size())).contains("snapshot ID does not exist");
    assertThat(answers.get(expected.size() + 1)).contains("No version history");
  }

  /** An hour after one of the snapshots, counted from 0. */
  private String asOf(int snapshot) {
    return "FOR TIMESTAMP AS OF from_iso8601_timestamp('"
        + snapshots.get(snapshot).time().plusSeconds(3600)
        + "')";
  }

  /** Without the column that only a load needs. */
  private static List<JsonNode> rows(JsonNode commit) {
    return commit.valueStream().<JsonNode>map(row -> ((ObjectNode) row).without("_exact")).toList();
  }

  /** Single quotes stand for double ones. */
  private static JsonNode json(String text) {
    return Json.read(text.replace('\'', '"').getBytes(UTF_8), JsonNode.class, "JSON");
  }
}
