package dev.dynaferry.transform;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.ShellWords;
import dev.dynaferry.config.TransformSettings;
import dev.dynaferry.expression.Expression;
import dev.dynaferry.expression.Scope;
import dev.dynaferry.fake.MaskKeys;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.Value;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LeakRuleTest {
  private static final Scope SCOPE = new Scope(Instant.EPOCH, MaskKeys.FIXED);
  private static final String MASK = "v = hash(v)";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          'a': 'secret'                                  | a
          'a': 'KEY#secret#1'                            | a
          'a': 'My SECRET.'                              | a
          'a': <<'x', 'secret'>>                         | a
          'a-b': [1, {'c': ['x', 'secret']}]             | "a-b"[*].c[*]
          'a': {'secret': 1}                             | a
          'a': {'b': {'is secret': {'c': 'secret'}}}     | a.b
          'a': {'bob@x.example': {'note': 'secret'}}     | a
          'secret': 1                                    | (names)
          """)
  void namesThePathOfAnOriginalAndTakesThatAsAccepted(String other, String path) {
    Item item = item("{'v': 'secret', " + other + "}");

    assertThatThrownBy(() -> check(item, MASK))
        .isInstanceOfSatisfying(
            Failure.class, stop -> assertThat(stop.kind().exitCode()).isEqualTo(2))
        .hasMessageContainingAll(
            "still in " + path + " of",
            "--scrub email",
            "--accept " + ShellWords.quoted("leak:" + path))
        .hasMessageNotContainingAny("secret", "bob");
    assertThatThrownBy(() -> check(item, MASK, "leak:other")).isInstanceOf(Failure.class);
    check(item, MASK, "leak:" + path);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
          v = hash(trim(v))                        ; 'v': 'secret ', 'a': 'secret'
          v = hash(substring(v, 1, 2))             ; 'v': 'secret', 'a': 'secret'
          v = 'U#' || hash(split_part(v, '#', 2))  ; 'v': 'U#secret', 'a': 'secret'
          v[*] = mask(v[*], 1)                     ; 'v': ['x', 'secret'], 'a': 'secret'
          v = fake_email(v)                        ; 'v': <<'x', 'secret'>>, 'a': 'secret'
          v = hash(v)                              ; 'v': {'street': 'secret'}, 'a': 'secret'
          v = hash(v)                              ; 'v': 5550101, 'a': 'TEL#5550101'
          v = hash(v)                              ; 'v': '5550101', 'a': 5550101
          v = mask(v, 2)                           ; 'v': '+1 (555) 010-1234', 'a': 15550101234
          v = hash(v)                              ; 'v': '07700 900123', 'a': <<1, 7700900123>>
          v = hash(v)                              ; 'v': '07700-900123', 'a': 'TEL#07700900123'
          v = hash(v)                              ; 'v': 5550101234, 'a': '(555) 010-1234'
          """)
  void takesWhateverAMaskReadsForAnOriginal(String set, String attributes) {
    assertThatThrownBy(() -> check(item("{" + attributes + "}"), set))
        .hasMessageContaining("--accept leak:a ");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
          v = hash(v)                                ; 'v': 'short', 'a': 'short'
          v = hash(v)                                ; 'v': 'secret', 'a': 'secrets topsecret secret1 ésecret'
          v = hash(v), a = 'KEY#' || v               ; 'v': 'secret'
          v = hash(v), a[*].b = a[*].b               ; 'v': 'secret', 'a': [{'b': ['secret']}]
          v = CASE WHEN k = 1 THEN hash(v) ELSE v END ; 'v': 'secret', 'a': 'secret', 'k': 2
          v = hash(v)                                ; 'v': '000-0101', 'a': 101, 'b': 1000101
          v = hash(v)                                ; 'v': 'A-555-0101', 'a': 5550101
          v = upper(v)                               ; 'v': 'secret', 'a': 'secret'
          """)
  void letsPassWhatIsShortPartOfAWordSetOrNotMasked(String set, String attributes) {
    assertThatCode(() -> check(item("{" + attributes + "}"), set)).doesNotThrowAnyException();
  }

  @Test
  void looksIntoBinary() {
    Item item =
        item("{'v': 'secret'}")
            .with(Item.of(Map.of("a", new Value.Binary("\0secret\0".getBytes(UTF_8)))));

    assertThatThrownBy(() -> check(item, MASK)).hasMessageContaining("leak:a");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
          \\d{3}-\\d{4} ; 'v': 'TEL#555-0101', 'a': 5550101        ; true
          \\d{3}-\\d{4} ; 'v': 'TEL#555-0101', 'a': 5550102        ; false
          \\d{10}      ; 'a': <<1, 5550101234>>                   ; true
          \\d{10}      ; 'a': 1767225600000                       ; false
          \\d+         ; 'a': 12345                               ; false
          """)
  void stopsAtANumberThatScrubWouldHaveHiddenAsText(
      String pattern, String attributes, boolean leaks) {
    Item item = item("{" + attributes + "}");

    assertThat(leaksOf(item, scrubbing(pattern)).paths())
        .isEqualTo(leaks ? List.of("a") : List.of());
    assertThat(leaksOf(item, scrubbing(pattern), "leak:a").any()).isFalse();
  }

  @Test
  void stopsAtBinaryThatHoldsWhatScrubHides() {
    Item item =
        Item.of(
            Map.of(
                "v", new Value.Text("ada@tea.example"),
                "copy", new Value.Binary("\u00ff\u00feada@tea.example".getBytes(ISO_8859_1)),
                "noise", new Value.Binary("\u00ff\u00fex@y.zz".getBytes(ISO_8859_1)),
                "text", new Value.Binary("To: bob@tea.example".getBytes(UTF_8))));

    assertThat(leaksOf(item, scrubbing("email")).paths()).containsExactly("copy", "text");
  }

  @Test
  void findsWhatARegularExpressionFinds() {
    Random random = new Random(1);
    Function<Integer, String> text =
        length ->
            random
                .ints(length, 0, 12)
                .mapToObj(i -> "aaaaaaaAAb# ".substring(i, i + 1))
                .collect(Collectors.joining());
    int found = 0;
    for (int i = 0; i < 5000; i++) {
      String original = text.apply(5 + random.nextInt(3));
      String other =
          text.apply(random.nextInt(4))
              + (random.nextBoolean() ? original : "")
              + text.apply(random.nextInt(12));
      Originals originals = new Originals();
      originals.add(new Value.Text(original));
      boolean expected =
          original.length() >= 6
              && Pattern.compile("(?i)(?<![ab])" + original + "(?![ab])").matcher(other).find();

      assertThat(originals.areIn(other)).as("%s in %s", original, other).isEqualTo(expected);
      found += expected ? 1 : 0;
    }
    assertThat(found).isBetween(50, 2500);
  }

  /** A search for each original by itself would not end. */
  @Test
  void getsThroughManyOriginalsAndLongOnes() {
    List<Value> many =
        IntStream.range(0, 20_000).<Value>mapToObj(i -> new Value.Text("a a a a " + i)).toList();
    String repeated = "a ".repeat(50_000);

    check(
        Item.of(Map.of("v", new Value.ListOf(many), "a", new Value.Text(repeated))),
        "v[*] = mask(v[*], 0)");
    check(Item.of(Map.of("v", new Value.ListOf(many))), "v[*] = mask(v[*], size(v))");
    assertThatThrownBy(
            () ->
                check(
                    Item.of(
                        Map.of("v", new Value.Text(repeated), "a", new Value.Text("#" + repeated))),
                    MASK))
        .hasMessageContaining("leak:a");
  }

  @Test
  void anAcceptedLeakLiftsTheStopForSettingsToo() {
    Transform beside = transform("h = hash(v)");

    assertThatThrownBy(() -> LeakRule.checkSettings(beside, List.of()))
        .hasMessageContaining("--accept leak:v ");
    LeakRule.checkSettings(beside, List.of("leak:v"));
  }

  private static void check(Item item, String set, String... accepted) {
    leaksOf(item, transform(set), accepted).refuse();
  }

  private static Leaks leaksOf(Item item, Transform transform, String... accepted) {
    MaskTrace trace = new MaskTrace();
    return new LeakRule(List.of(accepted), LeakRule.Action.STOP)
        .check(
            new Transformer(transform, SCOPE).shape(item, trace), transform, trace, () -> "item");
  }

  private static Transform scrubbing(String entry) {
    return Transform.of(
        new TransformSettings(Map.of(), null, List.of(), List.of(), List.of(), List.of(entry)));
  }

  private static Transform transform(String set) {
    return Transform.of(
        new TransformSettings(Map.of(), null, List.of(set), List.of(), List.of(), List.of()));
  }

  private static Item item(String literal) {
    return Item.wrap(
        ((Value.MapOf) Expression.parse(literal).evaluate(Item.of(Map.of()), SCOPE).value())
            .entries());
  }
}
