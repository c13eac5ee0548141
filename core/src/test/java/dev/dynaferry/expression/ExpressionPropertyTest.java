package dev.dynaferry.expression;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dynaferry.fake.MaskKeys;
import dev.dynaferry.item.InvalidRecord;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.RandomItems;
import dev.dynaferry.item.Value;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.FutureTask;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ExpressionPropertyTest {
  private static final Scope SCOPE = new Scope(Instant.EPOCH, MaskKeys.FIXED);
  private static final Item ITEM =
      Item.of(
          Map.of(
              "one", Value.Num.of(1), "abc", new Value.Text("abc"), "smile", new Value.Text("😀")));

  private static final List<Builtin> FUNCTIONS = List.copyOf(Functions.ALL.values());
  private static final List<String> LEAVES =
      words(
          "a b c absent a.b b[0] c['x'][1] \"order-id\" 0 1 -1 2 0.5 1e125 1e-130 2147483647 -2147483648 '' 'x' 'S' '😀é' '$1$' '(.)|' '12' '2026-03-01' TRUE FALSE NULL MISSING [] {} <<1>> <<'x'>>");
  private static final List<String> INFIXES = words("+ - * / % || = <> != < <= > >= AND OR");
  private static final List<String> FORMS =
      List.of(
          "(NOT @)",
          "-(@)",
          "(@ IS NULL)",
          "(@ IS NOT MISSING)",
          "(@ BETWEEN @ AND @)",
          "(@ NOT IN (@, @))",
          "(@ LIKE '%x_')",
          "CASE WHEN @ THEN @ ELSE @ END",
          "CASE a WHEN @ THEN @ END",
          "[@, @]",
          "<< @, @ >>",
          "{'k': @}",
          "regexp_replace(@, '(x)?', @)");
  private static final List<String> NOISE =
      words("( ) [ ] { } << >> , . : ' \" \\ % $ e 9 😀 & \0 \n NOT IS IN CASE END ESCAPE LIKE");

  private final Random random = new Random(1);

  @ParameterizedTest
  @ValueSource(strings = {"+", "-", "*", "/", "%"})
  void calculatesAsBigDecimalDoesOrRefusesWhatDynamoDbCannotHold(String sign) {
    BinaryOperator<BigDecimal> oracle =
        switch (sign) {
          case "+" -> BigDecimal::add;
          case "-" -> BigDecimal::subtract;
          case "*" -> BigDecimal::multiply;
          case "/" -> (a, b) -> a.divide(b, new MathContext(38, RoundingMode.HALF_EVEN));
          default -> BigDecimal::remainder;
        };
    for (int i = 0; i < 1500; i++) {
      BigDecimal a = number();
      BigDecimal b = number();
      String text = a + " " + sign + " " + b;
      if (b.signum() == 0 && "/%".contains(sign)) {
        assertThatThrownBy(() -> valueOf(text)).hasMessage(sign + " cannot divide by zero");
      } else {
        assertGives(text, oracle.apply(a, b));
      }
    }
  }

  @Test
  void keepsEveryDigitOnTheWayToAResult() {
    for (int i = 0; i < 1000; i++) {
      BigDecimal a = number();
      BigDecimal b = number();
      BigDecimal c = number();
      assertGives("%s + %s - %s".formatted(a, b, a), b);
      assertGives("%s - %s * %s".formatted(a, b, c), a.subtract(b.multiply(c)));
    }
  }

  @Test
  void roundsTiesAwayFromZero() {
    for (int i = 0; i < 1500; i++) {
      BigDecimal a = number();
      int places = Math.max(-130, a.scale() - random.nextInt(-1, 4));
      assertGives("round(%s, %s)".formatted(a, places), a.setScale(places, RoundingMode.HALF_UP));
    }
    assertGives("round(-2.5)", new BigDecimal(-3));
    assertGives("round(9.5e125, -125)", new BigDecimal("1e126"));
  }

  @Test
  void comparesAsBigDecimalDoes() {
    for (int i = 0; i < 1000; i++) {
      BigDecimal a = number();
      BigDecimal b = random.nextInt(4) == 0 ? a.setScale(a.scale() + 2) : number();
      int order = a.compareTo(b);
      Map.of(
              "= @",
              order == 0,
              "<> @",
              order != 0,
              "< @",
              order < 0,
              "<= @",
              order <= 0,
              "> @",
              order > 0,
              ">= @",
              order >= 0,
              "IN (@)",
              order == 0,
              "BETWEEN @ AND @ * 1",
              order == 0)
          .forEach(
              (form, truth) -> {
                String text = "a " + form.replace("@", b.toString());
                Item item = Item.of(Map.of("a", new Value.Num(a.toString())));
                assertThat(Expression.parse(text).evaluate(item, SCOPE).value())
                    .as("%s of %s", text, a)
                    .isEqualTo(new Value.Bool(truth));
              });
    }
  }

  @Test
  void takesValuesOfTwoTypesForUnequal() {
    RandomItems values = new RandomItems(2);
    for (int i = 0; i < 1000; i++) {
      Value a = values.value();
      Value b = i % 4 == 0 ? a : values.value();
      Item item = Item.of(Map.of("a", a, "b", b));
      for (String text : List.of("a <> b", "NOT a = b", "a NOT IN (b, b)")) {
        assertThat(Expression.parse(text).evaluate(item, SCOPE).value())
            .as("%s of %s", text, item)
            .isEqualTo(new Value.Bool(!a.equals(b)));
      }
    }
  }

  @Test
  void endsACommentWithItsLine() {
    assertThat(valueOf("1 -- it's one\n + 2 /* and\n two */ -- and\r\n + 3"))
        .isEqualTo(Value.Num.of(6));
  }

  @Test
  void followsThreeValuedLogic() {
    List<String> ascending = List.of("FALSE", "MISSING", "TRUE");
    for (int a = 0; a < 3; a++) {
      assertThat(valueOf("NOT " + ascending.get(a))).isEqualTo(valueOf(ascending.get(2 - a)));
      for (int b = 0; b < 3; b++) {
        assertThat(valueOf(ascending.get(a) + " AND " + ascending.get(b)))
            .isEqualTo(valueOf(ascending.get(Math.min(a, b))));
        assertThat(valueOf(ascending.get(a) + " OR " + ascending.get(b)))
            .isEqualTo(valueOf(ascending.get(Math.max(a, b))));
      }
    }
  }

  @Test
  void endsAnyTextInAValueOrAClearError() {
    RandomItems values = new RandomItems(1);
    Map<String, Integer> outcomes = new TreeMap<>();
    for (int i = 0; i < 30_000; i++) {
      String sound = expression(random.nextInt(1, 4));
      String text = i % 3 == 0 ? damaged(sound) : sound;
      Item item = Item.of(Map.of("a", values.value(), "b", values.value(), "c", values.value()));
      String outcome;
      try {
        Value value = Expression.parse(text).evaluate(item, SCOPE).value();
        outcome = value == null ? "missing" : "value";
        if (value != null) {
          Item stored = Item.of(Map.of("v", value));
          assertThat(Item.parse(stored.toString()).get("v")).as(text).isEqualTo(value);
        }
      } catch (BadExpression e) {
        assertThat(e.getMessage()).as(text).startsWith("has a mistake at character ").endsWith("^");
        outcome = "mistake";
      } catch (InvalidRecord e) {
        assertThat(e.getMessage()).as(text).isNotBlank().doesNotContain("null");
        outcome = "invalid";
      } catch (RuntimeException e) {
        throw new AssertionError(text + " of " + item, e);
      }
      outcomes.merge(outcome, 1, Integer::sum);
    }
    assertThat(outcomes)
        .hasSize(4)
        .allSatisfy((outcome, count) -> assertThat(count).as(outcome).isGreaterThan(1000));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
          1 + 2 * 3 - -4 / 2; 9
          10 - 3 - 2; 5
          TRUE OR TRUE AND FALSE; TRUE
          FALSE AND 1 / 0 = one; FALSE
          coalesce(1 + 1, 1 / 0); 2
          CASE WHEN one = 2 THEN 1 / 0 ELSE 5 END; 5
          smile > '\uFFFD'; TRUE
          size('a😀'); 2
          substring('a😀b', 2, 1); '😀'
          substring('ab', 5); ''
          mask('😀😀😀', 1); '**😀'
          smile LIKE '_'; TRUE
          abc LIKE 'ab'; FALSE
          abc LIKE 'a.c'; FALSE
          .73e1 + 1. + +1.E1; 18.3
          12 -- one; 12
          12 - -one; 13
          12 /* - 2 */ - /**/ 1; 11
          '--' || '/*'; '--/*'
          floor(-1.5); -2
          ceil(-0.5); 0
          floor(1e-130) + ceil(1e-130); 1
          one IS DECIMAL AND abc is string AND [one] IS LIST AND {'a': one} IS TUPLE; TRUE
          <<one>> IS SET AND (one = 1) IS BOOLEAN AND one IS NOT BLOB; TRUE
          absent IS NOT STRING; MISSING
          attribute_exists(absent.a) OR attribute_not_exists(one); FALSE
          now() < 1 AND '1969' < to_iso(now()) AND item_size() > 0; TRUE
          regexp_replace('😀a', 'x*', '-'); '-😀-a-'
          regexp_replace('aaa', '^a', '$$$0'); '$aaa'
          regexp_replace('1-2-3-4-5-6', '(\\d){1,9}-(\\d){1,9}-(\\d){1,9}-(\\d){1,9}-', ''); '5-6'
          regexp_replace('a)', '[(][)]{900}|[)]', ''); 'a'
          to_epoch('1970-01-02'); 86400
          to_epoch('1970-01-01 00:01'); 60
          to_epoch('1970-01-01T01:00:00+0100'); 0
          to_epoch('1970-01-01T01:00:00+01'); 0
          to_epoch('1969-12-31T23:59:59.75Z'); -0.25
          to_iso(-0.25); '1969-12-31T23:59:59.750Z'
          """)
  void handlesEdges(String text, String literal) {
    assertThat(valueOf(text)).isEqualTo(valueOf(literal));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
          a = ; 4; a name or a value should come here
          a == 1; 3; write = to compare
          a = 'x; 5; this quote is never closed
          (a = 1; 7; ) should come here
          a = 1 b; 7; an operator, or the end
          end = 1; 1; goes in double quotes
          a = lowr(b); 5; did you mean lower?
          lower(a, b); 1; lower takes 1 operand, but has 2
          a IS INT; 6; STRING, NUMBER, BOOL
          a = 1 /* b; 7; this comment is never closed
          'status' <> 'PAID'; 1; For the attribute, write status
          a = 1 OR 'order-id' NOT IN ('x'); 10; For the attribute, write "order-id"
          'a' IS NOT MISSING; 1; reads no attribute
          'a' IS STRING; 1; reads no attribute
          'a' LIKE '%'; 1; reads no attribute
          'a' BETWEEN 'A' AND 'z'; 1; reads no attribute
          size('tags') > 0; 1; For the attribute, write tags
          NOT begins_with('SK', 'A'); 5; For the attribute, write SK
          contains('tags', 'a'); 1; reads no attribute
          attribute_exists('a'); 1; reads no attribute
          attribute_not_exists('a'); 1; reads no attribute
          attribute_type('a', 'S'); 1; reads no attribute
          'created' > to_iso(now()); 1; For the attribute, write created
          CASE WHEN 1 = 1 THEN a END; 11; write TRUE or FALSE
          a = 1e126; 5; outside DynamoDB's range
          a LIKE 'x!' ESCAPE '!'; 8; ends with its ESCAPE character
          regexp_replace(a, '(', ''); 1; no RE2 pattern
          regexp_replace(a, '((a{99}){99}){99}', ''); 1; too large
          regexp_replace(a, '(a*b*c*d*e*f*g*h*){300}', ''); 1; too large
          regexp_replace(a, 'a{999}\\Q\\E{999}', ''); 1; too large
          status = "PAID"; 10; For text, write single quotes: 'PAID'
          status IN ('NEW', "PAID"); 19; For text, write single quotes: 'PAID'
          """)
  void showsThePlaceOfAMistake(String text, int place, String advice) {
    assertThatThrownBy(() -> Expression.parse(text))
        .isInstanceOf(BadExpression.class)
        .hasMessageStartingWith("has a mistake at character " + place + ": ")
        .hasMessageContaining(advice)
        .hasMessageEndingWith("\n    " + text + "\n    " + " ".repeat(place - 1) + "^");
  }

  @Test
  void takesDoubleQuotesForANameWhereTheyAreNeededOrUsedThroughout() {
    assertThat(Expression.parse("a = \"order-id\" AND \"b\" = \"c\"").reads())
        .extracting(AttributePath::root)
        .containsExactly("a", "order-id", "b", "c");
    assertThatThrownBy(() -> Assignment.parse("status = \"PAID\"")).hasMessageContaining("'PAID'");
  }

  @Test
  void refusesWhatIsTooLongOrTooDeep() {
    String longest = "1" + " ".repeat(Parser.MAX_LENGTH - 1);
    assertThat(valueOf(longest)).isEqualTo(Value.Num.of(1));
    assertThatThrownBy(() -> valueOf(longest + " ")).hasMessageContaining("4096 characters");
    int most = Parser.MAX_DEPTH - 1;
    assertThat(valueOf("(".repeat(most) + "1" + ")".repeat(most))).isEqualTo(Value.Num.of(1));
    for (String opening : List.of("(", "[", "<< ", "{'a':", "NOT ", "- ", "trim(", "CASE WHEN ")) {
      assertThatThrownBy(() -> valueOf(opening.repeat(Parser.MAX_DEPTH) + "a"))
          .isInstanceOf(BadExpression.class)
          .hasMessageContaining("nested 40 deep");
    }
    assertThatThrownBy(() -> valueOf("a" + ".a".repeat(32))).hasMessageContaining("32 levels");
  }

  @Test
  void refusesToBuildWhatNoItemCanHold() {
    Item item = Item.of(Map.of("a", new Value.Text("x".repeat(300_000))));
    for (String text :
        List.of(
            "a || a",
            "[a, a]",
            "list_append([a], [a])",
            "replace(a, 'x', a)",
            "regexp_replace(a, 'x', a)")) {
      assertThatThrownBy(() -> Expression.parse(text).evaluate(item, SCOPE))
          .hasMessageEndingWith("gives more than an item can hold");
    }
    assertThatThrownBy(() -> valueOf("1e125" + " * 1e125".repeat(20)))
        .hasMessageContaining("over 1000 digits");
  }

  @Test
  void worksOutTheLongestChainOnASmallStack() throws Exception {
    Expression chain = Expression.parse("1" + "+1".repeat(2047));
    FutureTask<Value> sum = new FutureTask<>(() -> chain.evaluate(ITEM, SCOPE).value());
    new Thread(null, sum, "small stack", 256 * 1024).start();
    assertThat(sum.get()).isEqualTo(Value.Num.of(2048));
  }

  private static Value valueOf(String text) {
    return Expression.parse(text).evaluate(ITEM, SCOPE).value();
  }

  private static void assertGives(String text, BigDecimal exact) {
    BigDecimal size = exact.abs().stripTrailingZeros();
    if (size.signum() == 0
        || (size.precision() <= 38
            && size.compareTo(new BigDecimal("1e-130")) >= 0
            && size.compareTo(new BigDecimal("1e126")) < 0)) {
      assertThat(((Value.Num) valueOf(text)).decimal()).as(text).isEqualByComparingTo(exact);
    } else {
      assertThatThrownBy(() -> valueOf(text), "%s", text)
          .isInstanceOf(InvalidRecord.class)
          .hasMessageContaining("no number that DynamoDB can hold");
    }
  }

  /** One that DynamoDB can hold: an everyday one, or one from anywhere in its range. */
  private BigDecimal number() {
    boolean everyday = random.nextBoolean();
    BigDecimal digits =
        new BigDecimal(new BigInteger(random.nextInt(1, everyday ? 30 : 127), random));
    int exponent = everyday ? random.nextInt(-4, 8) : random.nextInt(-130, 126);
    BigDecimal number = digits.scaleByPowerOfTen(exponent + 1 - digits.precision());
    return random.nextBoolean() ? number : number.negate();
  }

  private String expression(int depth) {
    if (depth == 0 || random.nextInt(6) == 0) {
      return pick(LEAVES);
    }
    Builtin function = pick(FUNCTIONS);
    int operands = random.nextInt(function.least(), Math.min(function.most(), 3) + 1);
    String form =
        switch (random.nextInt(4)) {
          case 0 -> pick(FORMS);
          case 1 -> "(@ " + pick(INFIXES) + " @)";
          default ->
              Stream.generate(() -> "@")
                  .limit(operands)
                  .collect(Collectors.joining(", ", function.name() + "(", ")"));
        };
    return form.chars()
        .mapToObj(sign -> sign == '@' ? expression(depth - 1) : Character.toString(sign))
        .collect(Collectors.joining());
  }

  private String damaged(String text) {
    List<String> signs = new ArrayList<>(text.codePoints().mapToObj(Character::toString).toList());
    for (int i = random.nextInt(1, 4); i > 0; i--) {
      int at = random.nextInt(signs.size());
      signs.set(at, pick(List.of("", pick(NOISE), signs.get(at) + pick(NOISE))));
    }
    return String.join("", random.nextInt(5) > 0 ? signs : signs.subList(0, signs.size() / 2));
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private static List<String> words(String text) {
    return List.of(text.split(" "));
  }
}
