package dev.dynaferry.config.schedule;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.cronutils.model.CronType;
import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;
import dev.dynaferry.base.Failure;
import dev.dynaferry.config.DatasetConfig;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CrontabTest {
  /** Quartz has EventBridge's fields, weekday numbers and question marks, after one for seconds. */
  private static final CronParser QUARTZ =
      new CronParser(CronDefinitionBuilder.instanceDefinitionFor(CronType.QUARTZ));

  private static final ZonedDateTime START =
      LocalDate.of(2027, 12, 25).atStartOfDay(ZoneOffset.UTC);
  private static final int FIRINGS = 25;

  /** A field's text, and the values that it was built to mean. */
  private record Field(String text, Set<Integer> values) {}

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          0 9 * * 1-5       | cron(0 9 ? * MON-FRI *)
          0 0 * * 7         | cron(0 0 ? * SUN *)
          0 0 1 * 1         | cron(0 0 1 * ? *) cron(0 0 ? * MON *)
          0 0 * * sat-sun   | cron(0 0 ? * SUN,SAT *)
          0 0 * * */2       | cron(0 0 ? * SUN,TUE,THU,SAT *)
          5/20 * * jan ?    | cron(5,25,45 * * 1 ? *)
          0 0 30 2 1        | cron(0 0 ? 2 MON *)
          @Hourly           | cron(0 * * * ? *)
          @daily            | cron(0 0 * * ? *)
          @weekly           | cron(0 0 ? * SUN *)
          @monthly          | cron(0 0 1 * ? *)
          @yearly           | cron(0 0 1 1 ? *)
          """)
  void translates(String line, String expressions) {
    assertThat(String.join(" ", Crontab.expressions(line))).isEqualTo(expressions);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          60 * * * *      | "60" as its minute: use 0 to 59
          0 0 L * *       | "L" as its day of the month
          0 22-2 * * *    | cannot wrap around
          */90 * * * *    | a step must be from 1 to 60
          0 0 30 2 *      | never fire
          0 0 */2 * 1     | 1-31/2
          rate(1 day)     | five crontab fields
          """)
  void explains(String line, String message) {
    assertThatThrownBy(() -> Crontab.expressions(line)).hasMessageContaining(message);
  }

  @Test
  void firesWhenTheCrontabLineDoes() {
    Random random = new Random(1);
    for (int i = 0; i < 400; i++) {
      Field[] fields = {
        field(random, 0, 59),
        field(random, 0, 23),
        field(random, 1, 28),
        field(random, 1, 12),
        field(random, 0, 7)
      };
      if (i % 2 == 0) {
        // One firing a day, so that the comparison covers many days.
        fields[0] = new Field("30", Set.of(30));
        fields[1] = new Field("6", Set.of(6));
      }
      String line = Stream.of(fields).map(Field::text).collect(Collectors.joining(" "));
      List<String> expressions = Crontab.expressions(line);
      assertThat(expressions)
          .allSatisfy(text -> assertThat(text).hasSizeLessThanOrEqualTo(256).containsOnlyOnce("?"));
      assertThat(
              expressions.stream().flatMap(CrontabTest::firings).distinct().sorted().limit(FIRINGS))
          .as("%s as %s", line, expressions)
          .containsExactlyElementsOf(firings(fields));
    }
  }

  @Test
  void failsOnlyWithBadInputOnRandomLines() {
    List<String> pieces =
        List.of(
            "*",
            "*",
            "?",
            "/",
            "-",
            ",",
            "0",
            "1",
            "2",
            "7",
            "31",
            "99999999999",
            "SUN",
            "dec",
            "#",
            "٣");
    Random random = new Random(2);
    int accepted = 0;
    for (int i = 0; i < 20_000; i++) {
      String[] fields = {"0", "0", "*", "*", "*"};
      for (int edits = 0; edits < 2; edits++) {
        fields[random.nextInt(5)] =
            random
                .ints(1 + random.nextInt(4), 0, pieces.size())
                .mapToObj(pieces::get)
                .collect(Collectors.joining());
      }
      try {
        DatasetConfig dataset =
            DatasetConfig.of(
                Map.of("table", "Orders", "schedule_interval", String.join(" ", fields)));
        dataset
            .scheduleExpressions()
            .forEach(
                expression ->
                    assertThat(quartz(expression).nextExecution(START)).as(expression).isPresent());
        accepted++;
      } catch (Failure e) {
        assertThat(e.kind()).isEqualTo(Failure.Kind.BAD_INPUT);
      }
    }
    assertThat(accepted).isPositive();
  }

  private static Field field(Random random, int first, int last) {
    Set<Integer> values = new TreeSet<>();
    if (random.nextInt(3) == 0) {
      IntStream.rangeClosed(first, Math.max(last, 31)).forEach(values::add);
      return new Field("*", values);
    }
    List<String> parts = new ArrayList<>();
    for (int count = 1 + random.nextInt(3); count > 0; count--) {
      int from = random.nextInt(first, last + 1);
      int to = random.nextBoolean() ? from : random.nextInt(from, last + 1);
      int step = random.nextInt(1, 4);
      IntStream.iterate(from, value -> value <= to, value -> value + step).forEach(values::add);
      parts.add(from == to ? "" + from : from + "-" + to + (step == 1 ? "" : "/" + step));
    }
    return new Field(String.join(",", parts), values);
  }

  /** The rule of crontab(5), applied to the values that the fields were built from. */
  private static List<ZonedDateTime> firings(Field[] fields) {
    boolean either = !fields[2].text().equals("*") && !fields[4].text().equals("*");
    return Stream.iterate(START, day -> day.plusDays(1))
        .filter(day -> fields[3].values().contains(day.getMonthValue()))
        .filter(
            day -> {
              int weekday = day.getDayOfWeek().getValue();
              boolean byWeekday =
                  fields[4].values().contains(weekday) || fields[4].values().contains(weekday % 7);
              boolean byDay = fields[2].values().contains(day.getDayOfMonth());
              return either ? byDay || byWeekday : byDay && byWeekday;
            })
        .flatMap(
            day ->
                IntStream.range(0, 24).filter(fields[1].values()::contains).mapToObj(day::withHour))
        .flatMap(hour -> fields[0].values().stream().map(hour::withMinute))
        .limit(FIRINGS)
        .toList();
  }

  private static Stream<ZonedDateTime> firings(String expression) {
    ExecutionTime schedule = quartz(expression);
    return Stream.iterate(START.minusSeconds(1), time -> schedule.nextExecution(time).orElseThrow())
        .skip(1)
        .limit(FIRINGS);
  }

  private static ExecutionTime quartz(String expression) {
    return ExecutionTime.forCron(
        QUARTZ.parse("0 " + expression.substring("cron(".length(), expression.length() - 1)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          @daily      | UTC           | 2027-01-01T00:00:00Z | 2027-01-02T00:00:00Z
          0 9 * * 1-5 | Asia/Tokyo    | 2027-01-01T00:00:00Z | 2027-01-04T00:00:00Z
          0 0 2 * 1   | UTC           | 2027-01-01T00:00:00Z | 2027-01-02T00:00:00Z
          0 0 9 * 7   | UTC           | 2027-01-01T00:00:00Z | 2027-01-03T00:00:00Z
          0 0 */9 * * | UTC           | 2027-01-01T00:00:00Z | 2027-01-10T00:00:00Z
          0 0 29 2 *  | UTC           | 2096-03-01T00:00:00Z | 2104-02-29T00:00:00Z
          30 2 * * *  | Europe/Berlin | 2027-03-27T12:00:00Z | 2027-03-29T00:30:00Z
          30 2 * * *  | Europe/Berlin | 2027-10-31T00:30:00Z | 2027-11-01T01:30:00Z
          """)
  void tellsWhenItNextFires(String line, ZoneId zone, Instant after, Instant next) {
    assertThat(Crontab.next(line, zone, after)).isEqualTo(next);
  }
}
