package dev.dynaferry.cli.backend;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PauseSignalTest {
  /** Under npx, one Ctrl-C comes from the terminal, and again from each program in between. */
  @Test
  void signalsThatFollowTheFirstAtOnceAreNoSecondCtrlC() {
    assertThat(Stream.of(5000, 5001, 5040, 6000))
        .map(millis -> PauseSignal.isEcho(Duration.ofMillis(millis).toNanos()))
        .containsExactly(false, true, true, false);
  }
}
