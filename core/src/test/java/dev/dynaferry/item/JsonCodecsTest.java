package dev.dynaferry.item;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.dynaferry.base.Json;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JsonCodecsTest {
  @Test
  void dynamoDbJsonGivesBackTheSameValues() {
    for (int seed = 0; seed < 100; seed++) {
      for (Item item : new RandomItems(seed).next(30)) {
        Value whole = new Value.MapOf(item.attributes());

        assertThat(Item.fromCanonicalJson(item.json()).attributes()).isEqualTo(item.attributes());
        assertThat(TypedJson.decode(PlainJson.parse(TypedJson.text(whole)))).isEqualTo(whole);
        assertThat(Json.read(Json.bytes(item), Item.class, "a checkpoint")).isEqualTo(item);
        assertThat(PlainJson.text(PlainJson.parse(PlainJson.text(whole))))
            .isEqualTo(PlainJson.text(whole));
      }
    }
  }

  @Test
  void equalItemsHaveTheSameJsonHoweverTheyWereSpelt() {
    assertThat(Item.parse("{\"s\":{\"SS\":[\"b\",\"a\"]}, \"n\":{\"NS\":[\"1E1\",\"9.0\"]}}"))
        .hasToString("{\"n\":{\"NS\":[\"9\",\"10\"]},\"s\":{\"SS\":[\"a\",\"b\"]}}");
  }

  @Test
  void ordersTextByItsUtf8Bytes() {
    assertThat(Value.compare(new Value.Text("\uFFFD"), new Value.Text("😀"))).isNegative();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {'SS':[]}            | empty set
          {'NS':['1','1.0']}   | twice
          {'SS':[1]}           | not a value of type S
          {'B':'*'}            | not base64
          {'NULL':false}       | not a value of type NULL
          {'S':'a','N':'1'}    | one type
          {'S':'a','S':'b'}    | appears twice
          {'X':'a'}            | not one of DynamoDB
          {'S':'a'} 1          | more follows
          {'S':'a'             | not valid JSON
          """)
  void saysWhyAValueIsInvalid(String json, String reason) {
    assertThatThrownBy(() -> TypedJson.decode(PlainJson.parse(json.replace('\'', '"'))))
        .isInstanceOf(InvalidRecord.class)
        .hasMessageContaining(reason);
  }

  @Test
  void refusesAbsurdNestingAndNumbers() {
    for (String json : List.of("[".repeat(1_000_000), "1".repeat(1_000_000))) {
      assertThatThrownBy(() -> PlainJson.parse(json)).hasMessageContaining("too deeply, or");
    }
  }

  @Test
  void mutatedJsonIsAValueOrAnInvalidRecord() {
    Random random = new Random(1);
    RandomItems values = new RandomItems(1);
    List<String> pieces =
        List.of(
            "", "{", "}", "[", "]", "\"", ":", ",", "\\", "\\ud800", "-", "E999", "null", "S", "N",
            "B", "L", "M", "\0");
    int accepted = 0;
    for (int i = 0; i < 30_000; i++) {
      StringBuilder json = new StringBuilder(TypedJson.text(values.value()));
      for (int edits = 1 + random.nextInt(2); edits > 0; edits--) {
        int at = random.nextInt(json.length());
        json.replace(at, at + random.nextInt(3), pieces.get(random.nextInt(pieces.size())));
      }
      Value value;
      try {
        value = TypedJson.decode(PlainJson.parse(json.toString()));
        ItemLimits.size(value);
      } catch (InvalidRecord e) {
        assertThat(e.getMessage()).isNotBlank();
        continue;
      }
      assertThat(TypedJson.decode(PlainJson.parse(TypedJson.text(value)))).isEqualTo(value);
      accepted++;
    }
    assertThat(accepted).isBetween(1000, 29_000);
  }

  /** Masks and stored change indexes are hashes of this text, so no byte of it may change. */
  @Test
  void canonicalTextIsWhatAJsonGeneratorWrites() {
    List<Value> values = new ArrayList<>();
    RandomItems random = new RandomItems(1);
    Stream.generate(random::value).limit(5000).forEach(values::add);
    List<String> texts =
        new ArrayList<>(List.of("😀".repeat(9000), "a😀".repeat(9000), "é".repeat(9000)));
    IntStream.rangeClosed(0, 0xFFFF)
        .filter(c -> !Character.isSurrogate((char) c))
        .mapToObj(Character::toString)
        .forEach(texts::add);
    texts.forEach(
        text -> values.add(new Value.MapOf(new TreeMap<>(Map.of(text, new Value.Text(text))))));

    for (Value value : values) {
      assertThat(TypedJson.text(value))
          .isEqualTo(new String(PlainJson.generate(out -> generate(value, out)), UTF_8));
    }
  }

  private static void generate(Value value, JsonGenerator out) throws IOException {
    out.writeStartObject();
    out.writeFieldName(value.type().name());
    if (value instanceof Value.MapOf map) {
      out.writeStartObject();
      for (Map.Entry<String, Value> entry : map.entries().entrySet()) {
        out.writeFieldName(entry.getKey());
        generate(entry.getValue(), out);
      }
      out.writeEndObject();
    } else if (value instanceof Value.ListOf list) {
      out.writeStartArray();
      for (Value element : list.elements()) {
        generate(element, out);
      }
      out.writeEndArray();
    } else if (value instanceof Value.SetOf set) {
      String[] members = set.members().stream().map(PlainJson::display).toArray(String[]::new);
      out.writeArray(members, 0, members.length);
    } else if (value.type().isScalarKey()) {
      out.writeString(PlainJson.display(value));
    } else {
      out.writeBoolean(!value.equals(new Value.Bool(false)));
    }
    out.writeEndObject();
  }
}
