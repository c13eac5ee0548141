package dev.dynaferry.format.schema;

import static dev.dynaferry.format.Snapshots.KEY;
import static dev.dynaferry.format.Snapshots.items;
import static dev.dynaferry.format.Snapshots.plain;
import static dev.dynaferry.format.Snapshots.schema;
import static dev.dynaferry.format.Snapshots.shape;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.base.Json;
import dev.dynaferry.item.RandomItems;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SchemaTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          9223372036854775807  | -9223372036854775808 | int64
          9223372036854775808  | 1                    | decimal(38,0)
          -9223372036854775809 | null                 | decimal(38,0)
          1E36                 | 0.1                  | decimal(38,1)
          1E37                 | 0.1                  | string (number)
          1E-38                | 0                    | decimal(38,38)
          1E-39                | 0                    | string (number)
          []                   | [null,1]             | list<int64>
          {}                   | {}                   | string (empty map)
          {}                   | {'a':1}              | struct
          null                 | null                 | string (no value yet)
          """)
  void picksTheNarrowestTypeWithinARunAndAcrossRuns(String first, String second, String type) {
    String one = "{'v':" + first + "}";
    String other = "{'v':" + second + "}";

    assertThat(
            List.of(
                schema(items(one, other)),
                after(schema(items(one)), other),
                after(schema(items(other)), one)))
        .extracting(schema -> schema.columns().get(1).type().describe())
        .containsOnly(type);
  }

  @Test
  void aColumnIsMixedOnlyWhileItsValuesAre() {
    Schema mixed = schema(items("{'v':true,'l':[1]}", "{'v':'yes','l':['a']}"));
    Schema mended = after(mixed, "{'v':true,'l':[1]}");

    assertThat(List.of(mixed, after(mixed, "{}"), mended, after(mended, "{'v':1,'l':['a']}")))
        .extracting(
            schema ->
                schema.columns().get(1).type().describe()
                    + " "
                    + schema.columns().get(2).type().describe())
        .containsExactly(
            "list<string (mixed)> string (mixed)",
            "list<string (mixed)> string (mixed)",
            "list<int64> boolean",
            "list<string> int64");
  }

  @Test
  void putsTheKeyFirstEvenWhenNoItemHasIt() {
    Schema schema = Schema.of(RandomItems.KEY, shape(items("{'a':1}")), null);

    assertThat(schema.columns())
        .extracting(column -> column.name() + " " + column.type().describe() + " " + column.count())
        .containsExactly("pk string 0", "sk int64 0", "a int64 1");
  }

  @Test
  void renamesOnlyWhatAthenaCannotTakeOrTellApart() {
    Schema schema =
        schema(
            items(
                "{'ID':1,'id_2':1,'_exact':1,'a,b':1,'order-id':1,'%s':1,'m':{'a-b':1,'a_b':1,'A_B':1}}"
                    .formatted("é".repeat(200))));

    assertThat(schema.columns())
        .extracting(Column::name)
        .containsExactly("id", "ID_3", "_exact_2", "a_b", "id_2", "m", "order-id", "é".repeat(124));
    assertThat(schema.columns().get(5).type().fields())
        .extracting(Column::name)
        .containsExactly("A_B", "a_b_2", "a_b_3");
  }

  @Test
  void keepsColumnsAndTheirNamesBetweenRuns() {
    Schema second = after(schema(items("{'user':1,'m':{'x':1}}")), "{'USER':1,'m':{'X':1}}");

    assertThat(second.columns())
        .extracting(Column::name)
        .containsExactly("id", "m", "user", "USER_2");
    assertThat(second.columns().get(1).type().fields())
        .extracting(Column::name)
        .containsExactly("x", "X_2");
  }

  @Test
  void givesTheRoomOfUnusedColumnsToNewAttributes() {
    Schema full =
        schema(IntStream.range(1, 1000).mapToObj(i -> plain("{'a" + i + "':1}")).toList());

    Schema next = after(full, "{'b12345':1}");

    assertThat(next.columns()).hasSize(1000).extracting(Column::name).contains("b12345");
    assertThat(next.overflow()).isFalse();
  }

  @Test
  void reportsDriftOnce() {
    Schema first = schema(items("{'id':1,'old':1,'n':1,'l':[{'a':1}]}"));
    String later = "{'id':1,'new':1,'n':0.5,'l':[{'a':'x','b':1}]}";
    Schema second = after(first, later);

    assertThat(Json.text(second.driftFrom(first)).replace('"', '\''))
        .isEqualTo(
            "{'added':['l[].b','new'],'no_longer_seen':['old'],'widened':["
                + "{'attribute':'l[].a','from':'int64','to':'string'},"
                + "{'attribute':'n','from':'int64','to':'decimal(38,1)'}]}");
    Drift none = new Drift(List.of(), List.of(), List.of());
    assertThat(after(second, later).driftFrom(second)).isEqualTo(none);
    assertThat(first.driftFrom(null)).isEqualTo(none);
  }

  @Test
  void staysTheSameWhenTheItemsDo() {
    for (int seed = 0; seed < 50; seed++) {
      Shape shape = shape(new RandomItems(seed).next(100));
      Schema first = Schema.of(RandomItems.KEY, shape, null);

      assertThat(Schema.of(RandomItems.KEY, shape, stored(first))).isEqualTo(first);
    }
  }

  @Test
  void declaresAsManyFieldsAsFitGluesLimit() {
    Schema schema = schema(items("{'M':{'A':[0.5],'b':{'c':true,'d':'x'}}}"));

    assertThat(HiveTypes.of(schema, 1000))
        .containsEntry("m", "struct<a:array<decimal(38,1)>,b:struct<c:boolean,d:string>>");
    assertThat(HiveTypes.of(schema, 50))
        .containsEntry("m", "struct<a:array<decimal(38,1)>,b:struct<c:boolean>>");
    assertThat(HiveTypes.of(schema, 49)).containsEntry("m", "struct<a:array<decimal(38,1)>>");
  }

  private static Schema after(Schema previous, String item) {
    return Schema.of(KEY, shape(items(item)), stored(previous));
  }

  private static Schema stored(Schema schema) {
    return Json.fromTree(Json.tree(schema), Schema.class);
  }
}
