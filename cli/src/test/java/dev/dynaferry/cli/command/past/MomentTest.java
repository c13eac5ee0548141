package dev.dynaferry.cli.command.past;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MomentTest {
  private static final Instant NOW = Instant.parse("2026-03-02T15:00:00.400Z");

  @ParameterizedTest
  @CsvSource({
    "14:00, 14:20, 2026-03-02T14:00:00Z, 2026-03-02T14:20:00Z",
    "9:05, 14:20:30z, 2026-03-02T09:05:00Z, 2026-03-02T14:20:30Z",
    "14:00 UTC, now, 2026-03-02T14:00:00Z, 2026-03-02T15:00:01Z",
    "14:00+02:00, 14:20+0200, 2026-03-02T12:00:00Z, 2026-03-02T12:20:00Z",
    "0:30+11, 0:40+11, 2026-03-02T13:30:00Z, 2026-03-02T13:40:00Z",
    "2026-03-01 14:00, 14:20, 2026-03-01T14:00:00Z, 2026-03-01T14:20:00Z",
    "2026-03-01, 30m, 2026-03-01T00:00:00Z, 2026-03-02T14:30:00Z"
  })
  void readsAWindowAsItIsTyped(String from, String to, Instant start, Instant end) {
    Moment first = Moment.parse("--from", from, NOW);

    assertThat(first.time()).isEqualTo(start);
    assertThat(first.until(to, NOW).time()).isEqualTo(end);
  }

  @ParameterizedTest
  @CsvSource({
    "14:00+02:00, 14:20, End it in +02:00",
    "2026-03-01T14:00-05:00, 2026-03-01T14:20, End it in -05:00",
    "9:00, 9:20-05:00, Cannot use --from",
    "14:00, 25:00, no such time of day",
    "14:00, 2pm, give an age"
  })
  void refusesAnEndThatIsUnclear(String from, String to, String advice) {
    Moment first = Moment.parse("--from", from, NOW);

    assertThatThrownBy(() -> first.until(to, NOW)).hasMessageContaining(advice);
  }
}
