package dev.dynaferry.plan.damage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.item.PlainJson;
import dev.dynaferry.item.Type;
import dev.dynaferry.item.Value;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DamageTest {
  private static Value value(String json) {
    return PlainJson.parse(json.replace('\'', '"'));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          4006381333931              | 4,00638E+12
          4000001234567              | 4E+12
          123456                     | 1.23E+05
          4006381333931              | 4.01E+12
          4001381333931              | 4.00E+12
          '10:15'                    | 0.427083333
          '10:15:00'                 | 0,427083333333333
          '2310009E13'               | 2.31E+19
          1234567890123456789        | 1234567890123450000
          1234567890123456789        | 1.2345678901234568e+18
          9007199254740993           | 9007199254740992.0
          51.507350912345            | 51.50735091
          19.99                      | 19.989999999999998
          '00501'                    | 501
          '00501'                    | 501.0
          '+4930123456'              | 4930123456
          '101'                      | 101.0
          '1.10'                     | 1.1
          'true'                     | TRUE
          '1-2'                      | 2-Jan
          '1/2'                      | 01-Feb
          '1-2'                      | 01. Feb
          '3-45'                     | Mar-45
          '12-2020'                  | Dec-20
          'SEPT2'                    | 2-Sep
          '2024-02-03'               | 03.02.2024
          '2024-02-03'               | 03-Feb-24
          '2024-02-03'               | February 3, 2024
          '2024-02-03'               | 2024/2/3
          '2024-02-03'               | 2024-02-03 00:00:00
          '2024-02-03'               | 45325
          '2024-02-03'               | 43863
          '2024-02'                  | Feb-24
          '02/03/2024'               | 2/3/24
          '2/3/2024'                 | 2024-02-03
          '09:30:00'                 | 9:30
          '2024-02-03 22:15:30'      | 2/3/2024 10:15 PM
          '2024-02-03T12:00:00'      | 45325.5
          '2024-02-03T10:15:30.120Z' | 2024-02-03 11:15:30.120000+01:00
          """)
  void knowsAnotherSpellingOfTheStoredValue(String stored, String cell) {
    assertThat(Damage.match(cell, false, value(stored))).isNotNull();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          4.56                       | 4.6
          1.234                      | 1,234
          1200                       | 1e+3
          '10:15'                    | 10:16
          '1970-01-01T00:00:00Z'     | 0
          0.00000012                 | 1e-07
          1234567890123456789        | 1234567890123456790
          '501'                      | 00501
          '1.1'                      | 1.10
          '1.2.24'                   | 1.10.25
          'true'                     | false
          '1-2'                      | 2-1
          '1-2'                      | 10-20
          'SEPT2'                    | SEPT3
          '2024-02-03'               | 2024-03-02
          '2024-02-03'               | unknown
          '02/03/2024'               | 03/02/2024
          '2/3/2024'                 | 12/11/2024
          '2024-02-03T10:15:30.120Z' | 2024-02-03T10:16:00Z
          """)
  void takesAnEditForNoDamage(String stored, String cell) {
    assertThat(Damage.match(cell, false, value(stored))).isNull();
    assertThat(Damage.sign(cell, value(stored).type(), value(stored), Set.of())).isNull();
  }

  @ParameterizedTest
  @CsvSource({
    "00501 10115,         2134,                LOST_ZEROS",
    "007 12,              7,                   LOST_ZEROS",
    "00501,               10115,",
    "007 7,               8,",
    "100,                 99,",
    "=\"0012\",            0012,                UNGUARDED",
    "ORDER#007,           ORDER#7,             LOST_ZEROS",
    "ORDER#007,           USER#7,",
    "101,                 102.0,               FLOAT",
    "1 1.5,               2.0,",
    "4006381333931,       5.90123E+12,         EXPONENT",
    "12,                  1E+12,",
    "1234567890123456789, 1234567890123450000, ZEROED_DIGITS",
    "2024-02-03,          2024-12-31,",
    "2024-02-03,          2024-2-3,            OTHER_DATE",
    "2024-02-03,          45325,               OTHER_DATE",
    "10-11-12 AB-1,       45325,",
    "1-2 15-20,           4-Mar,               CODE_AS_DATE",
    "1-2 15-20,           2026-03-04,          CODE_AS_DATE",
    "MARCH1 TP53,         2-Sep,               CODE_AS_DATE",
    "1-2 5-Jun,           4-Mar,",
    "AB-1,                4-Mar,",
    "2024-02-03,          4-Mar,               OTHER_DATE",
    "31/01/2024,          01/31/2024,          OTHER_DATE",
    "31/01/2024,          01/02/2024,",
    "2024-02-03 2/3/2024, 3/4/2024,",
    "09:30:00,            9:45,                OTHER_DATE",
    "09:30:00,            0.40625,             OTHER_DATE"
  })
  void judgesACellByTheSample(String sample, String cell, Damage.Sign sign) {
    assertThat(
            Damage.sign(
                cell, Type.S, null, Stream.of(sample.split(" ")).map(Spelling::of).toList()))
        .isEqualTo(sign);
  }

  @Test
  void anyDayInAnySpellingIsItselfAndNotTheNext() {
    Random random = new Random(1);
    for (int round = 0; round < 200; round++) {
      LocalDate day = LocalDate.of(1930, 1, 1).plusDays(random.nextInt(40_000));
      List<String> cells = new ArrayList<>();
      cells.add(Long.toString(ChronoUnit.DAYS.between(LocalDate.of(1899, 12, 30), day)));
      for (String pattern :
          List.of("M/d/yy", "dd/MM/yyyy", "dd.MM.yy", "d-MMM-yy", "MMMM d, yyyy", "yyyy/M/d")) {
        cells.add(DateTimeFormatter.ofPattern(pattern, Locale.US).format(day));
      }
      Value next = new Value.Text(day.plusDays(1).toString());

      for (String cell : cells) {
        assertThat(Damage.match(cell, false, new Value.Text(day.toString()))).as(cell).isNotNull();
        assertThat(Damage.match(cell, false, next)).as(cell).isNull();
        assertThat(Damage.sign(cell, Type.S, next, Set.of()))
            .as(cell)
            .isEqualTo(Damage.Sign.OTHER_DATE);
      }
    }
  }

  @Test
  void noTextIsDamagedBesideItself() {
    Random random = new Random(1);
    List<String> pieces =
        List.of(
            "0", "1", "12", "31", "99", "2024", "-", "/", ".", ",", ":", " ", "T", "Z", "+", "E+",
            "Feb", "PM", "#");
    for (int round = 0; round < 50_000; round++) {
      String cell =
          random
              .ints(1 + random.nextInt(9), 0, pieces.size())
              .mapToObj(pieces::get)
              .collect(Collectors.joining())
              .strip();

      assertThat(Damage.match(cell, false, new Value.Text(cell))).as(cell).isNull();
      assertThat(Damage.sign(cell, Type.S, null, Set.of(Spelling.of(cell)))).as(cell).isNull();
    }
  }
}
