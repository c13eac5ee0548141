package dev.dynaferry.sandbox.stack;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.ZonedDateTime;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScheduleExpressionTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          cron(0 9 ? * MON-FRI *)    | 2027-01-04T09:00Z | 7 | true
          cron(0 9 ? * MON-FRI *)    | 2027-01-03T09:00Z | 7 | false
          cron(0 9 ? * 1 *)          | 2027-01-03T09:00Z | 7 | true
          cron(5/15 * 1,4 JAN ? *)   | 2027-01-04T03:35Z | 7 | true
          cron(5/15 * 1,4 JAN ? *)   | 2027-01-04T03:30Z | 7 | false
          cron(* * * * ? *)          | 2027-01-04T03:30Z | 0 | false
          cron(30 2 * * ? *)         | 2027-10-31T02:30+02:00[Europe/Berlin] | 7 | true
          cron(30 2 * * ? *)         | 2027-10-31T02:30+01:00[Europe/Berlin] | 7 | false
          rate(5 minutes)            | 2027-01-04T03:31Z | 0 | true
          rate(5 minutes)            | 2027-01-04T03:31Z | 7 | false
          """)
  void firesWhenEventBridgeWould(
      String text, ZonedDateTime minute, int minutesDeployed, boolean fires) {
    assertThat(new ScheduleExpression(text).firesAt(minute, Duration.ofMinutes(minutesDeployed)))
        .isEqualTo(fires);
  }
}
