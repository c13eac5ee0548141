package dev.dynaferry.job.export;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.base.Json;
import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.format.schema.Column;
import dev.dynaferry.format.schema.Schema;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.RandomItems;
import dev.dynaferry.item.Type;
import dev.dynaferry.job.JobsOnFakes;
import dev.dynaferry.table.TableDefinition;
import dev.dynaferry.table.TableSettings;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Pins, columns that are mixed for a while, and field ids. */
class ColumnTypesTest extends JobsOnFakes {
  private static final String KEY = "partition_key: 'id:N'";

  private Column column(String attribute) {
    return Json.fromTree(latest().schema(), Schema.class).columns().stream()
        .filter(column -> column.attribute().equals(attribute))
        .findFirst()
        .orElseThrow();
  }

  /** The one value that DuckDB answers, with FILES for those of the latest snapshot. */
  private String ask(String sql) throws SQLException {
    String files = "'" + store.locate("data/runs/" + latest().run() + "/data") + "/*.parquet'";
    try (var duck = DriverManager.getConnection("jdbc:duckdb:");
        var statement = duck.createStatement();
        var rows = statement.executeQuery(sql.replace("FILES", files))) {
      rows.next();
      return rows.getString(1);
    }
  }

  @Test
  void aMixedColumnNamesTheOddItemAndRecoversOnceThatIsMended() {
    create(KEY, items(40, id -> "{'id':%d,'total':1.25,'lines':[{'n':1}]}".formatted(id)));
    put(items("{'id':17,'total':'n/a','lines':[{'n':'one'}]}"));

    assertThat(warnings(succeeded(export("format: parquet"))))
        .contains(
            "column \"total\" is text, since its values have several types (39 N, 1 S); in item {\"id\":{\"N\":\"17\"}} it is S",
            "\"lines[].n\" is text");
    assertThat(warnings(succeeded(export("format: parquet"))))
        .contains("\"total\"")
        .doesNotContain("lines");
    put(items("{'id':17,'total':2}"));

    assertThat(warnings(succeeded(export("format: parquet")))).isEmpty();
    assertThat(column("total").type().describe()).isEqualTo("decimal(38,2)");
    assertThat(column("lines").type().element().fields().get(0).type().describe())
        .isEqualTo("int64");
  }

  @Test
  void aPinKeepsOtherValuesOutOfItsColumnAndLosesNone() throws SQLException {
    List<Item> items =
        items(
            "{'id':1,'total':1.5,'zip':'01701'}",
            "{'id':2,'total':'n/a','zip':1701}",
            "{'id':3,'total':[1],'zip':null}");
    create(KEY, items);
    succeeded(export("format: parquet"));

    RunReport report = succeeded(export("columns: {total: N, zip: S, totl: N}"));

    assertThat(ask("select sum(total) || ' ' || count(zip) || ' ' || count(_exact) from FILES"))
        .isEqualTo("1.5 1 2");
    assertThat(warnings(report))
        .contains(
            "\"total\" is pinned to N",
            "_exact: 2, as in item {\"id\":{\"N\":\"2\"}}",
            "_exact: 1,",
            "pins \"totl\", which no item has");
    assertThat(snapshot()).containsExactlyInAnyOrderElementsOf(items);
  }

  @ParameterizedTest
  @EnumSource(Type.class)
  void anyItemsComeBackTheSameUnderAnyPin(Type pin) {
    List<Item> items = new RandomItems(pin.name().hashCode()).next(40);
    create(new TableDefinition(RandomItems.KEY, List.of(), null), TableSettings.NONE, items);
    Map<String, Type> pins = new TreeMap<>();
    items.forEach(
        item ->
            item.without(RandomItems.KEY.names()).names().stream()
                .filter(each -> !each.isBlank())
                .forEach(each -> pins.put(each, pin)));
    DatasetConfig dataset =
        DatasetConfig.of(Map.of("name", "data", "table", name, "columns", pins));

    succeeded(
        export(new ExportSpec(dataset, name, store.locate(""), null, null, false, false), null));

    assertThat(snapshot()).containsExactlyInAnyOrderElementsOf(items);
  }

  @Test
  void aPinCannotContradictTheKeyAndMeansNothingToText() {
    List<Item> items = items("{'id':1,'total':'n/a'}");
    create(KEY, items);

    assertThat(export("columns: {id: S}").toJson().path("error").asText())
        .contains("always has type N");
    succeeded(export("columns: {total: N}, format: csv"));
    assertThat(snapshot()).isEqualTo(items);
  }

  @Test
  void aFieldKeepsItsIdUntilItIsStoredInAnotherWayAndNoIdIsUsedTwice() throws SQLException {
    create(KEY, items("{'id':1,'l':[1],'m':{'a':1,'b':1},'n':1,'s':'x'}"));
    String ids =
        "select string_agg(distinct field_id || name, ' ' order by field_id || name) from parquet_schema(FILES)";
    succeeded(export("format: parquet"));
    assertThat(ask(ids).split(" "))
        .containsExactlyInAnyOrder(
            "1id", "2l", "3element", "4m", "5a", "6b", "7n", "8s", "9_exact");

    put(items("{'id':2,'l':[0.5],'m':{'a':0.5},'n':0.5,'s':1}"));
    succeeded(export("format: parquet"));
    assertThat(ask(ids).split(" "))
        .containsExactlyInAnyOrder(
            "1id", "10l", "11element", "4m", "12a", "6b", "13n", "8s", "9_exact");

    succeeded(export("format: csv"));
    succeeded(export("format: parquet"));
    assertThat(column("id").id()).isEqualTo(14);
    assertThat(latest().lastFieldId()).isEqualTo(22);
  }
}
