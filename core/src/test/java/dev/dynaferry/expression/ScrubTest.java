package dev.dynaferry.expression;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.item.Value;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScrubTest {
  private static final MaskKey KEY = new MaskKey("test");

  /**
   * In what is expected, {@code <text>} stands for its fake address, and {@code (text)} for its
   * hash.
   */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          EMAIL#ada@x.example#2026             | EMAIL#<ada@x.example>#2026
          Write to a.b_c%d+e-f@mail.x.example. | Write to <a.b_c%d+e-f@mail.x.example>.
          a@x.example,b@x.example;c@x.example  | <a@x.example>,<b@x.example>;<c@x.example>
          mailto:Ada@X.EXAMPLE?subject=1       | mailto:<Ada@X.EXAMPLE>?subject=1
          ada@x.example_2026 ada@x.example-1   | <ada@x.example>_2026 <ada@x.example>-1
          josé@bücher.example 😀𝒶@x.example    | <josé@bücher.example> 😀<𝒶@x.example>
          ada@my-x.xn--p1ai                    | <ada@my-x.xn--p1ai>
          ada@example.com                      | <ada@example.com>
          a@b@x.example                        | a@<b@x.example>
          left-pad@1.3.0 @ada root@host a@.b   | left-pad@1.3.0 @ada root@host a@.b
          """)
  void replacesEachAddressAndThenFindsNoMore(String text, String expected) {
    String scrubbed = scrubbed(text, "email");

    assertThat(scrubbed).isEqualTo(filledIn(expected));
    assertThat(scrubbed(scrubbed, "email")).isEqualTo(scrubbed);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          TEL#555-0101, 555-0102 | \\d{3}-\\d{4} | TEL#(555-0101), (555-0102)
          a1b😀                  | \\d*          | a(1)b😀
          ada42@x.example 42     | email \\d+    | <ada42@x.example> (42)
          ada42@x.example        | \\d+          | ada(42)@x.example
          to=ada@x.example;      | email to=.*;  | (to=ada@x.example;)
          abcde abc              | abc cde       | (abcde) (abc)
          """)
  void hashesEachMatchWhateverTheOrderOfTheEntries(String text, String entries, String expected) {
    List<String> reversed = new ArrayList<>(List.of(entries.split(" ")));
    Collections.reverse(reversed);

    assertThat(scrubbed(text, entries.split(" ")))
        .isEqualTo(scrubbed(text, reversed.toArray(String[]::new)))
        .isEqualTo(filledIn(expected));
  }

  @Test
  void leavesAFakeAddressAloneWhateverItIsJoinedTo() {
    String text = filledIn("u-<ada@x.example>.pdf");

    assertThat(scrubbed(text, "email", "\\d+")).isEqualTo(text);
    assertThat(scrubbed(filledIn("<a@x.example>b@x.example"), "email"))
        .isEqualTo(filledIn("<a@x.example><b@x.example>"));
  }

  /** A search that went back over these would not end. */
  @Test
  void getsThroughLongTextsThatNearlyMatch() {
    for (String text :
        List.of("a".repeat(400_000), "a@".repeat(200_000), "a@" + "a.".repeat(200_000))) {
      assertThat(scrubbed(text, "email")).isSameAs(text);
    }
    assertThat(scrubbed("a".repeat(50_000), "(a+)+b")).hasSize(50_000);
  }

  private static String scrubbed(String text, String... entries) {
    return Scrub.of(List.of(entries)).apply(text, () -> KEY, Set.of(), replaced -> {});
  }

  private static String filledIn(String expected) {
    return Pattern.compile("<(.*?)>|\\((.*?)\\)")
        .matcher(expected)
        .replaceAll(
            part ->
                part.group(1) != null
                    ? KEY.fakeEmail(part.group(1))
                    : KEY.hash(new Value.Text(part.group(2))));
  }
}
