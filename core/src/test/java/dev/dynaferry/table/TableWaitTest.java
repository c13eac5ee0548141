package dev.dynaferry.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dynaferry.base.Failure;
import dev.dynaferry.fake.FakeHost;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class TableWaitTest {
  private final FakeHost host = new FakeHost(1);
  private final TableWait wait = new TableWait(host, () -> millis() >= 200);
  private final List<Long> tries = new ArrayList<>();

  private long millis() {
    return Duration.between(FakeHost.START, host.now()).toMillis();
  }

  /** Records a try, and gives its number. */
  private int nextTry() {
    tries.add(millis());
    return tries.size();
  }

  @Test
  void looksLessAndLessOftenUntilThereIsAResult() {
    assertThat(wait.until(() -> Optional.of(nextTry()).filter(number -> number == 3))).contains(3);
    assertThat(tries).containsExactly(0L, 50L, 125L);
  }

  @Test
  void stopsLookingWhenTheTimeIsUp() {
    assertThat(wait.until(() -> Optional.of(nextTry()).filter(number -> number > 9))).isEmpty();
    assertThat(tries).hasSize(3);
  }

  @Test
  void looksOnceEvenWithNoTimeLeft() {
    assertThat(new TableWait(host, () -> true).until(() -> Optional.of(nextTry()))).contains(1);
  }

  @Test
  void aResultThatIsNotTooEarlyCostsNoPause() {
    assertThat(wait.repeatWhile(number -> number < 1, nextTry(), this::nextTry)).isEqualTo(1);
    assertThat(millis()).isZero();
  }

  @Test
  void givesTheLastResultWhenTheTimeIsUp() {
    assertThat(wait.repeatWhile(number -> true, nextTry(), this::nextTry)).isEqualTo(4);
    assertThat(tries).containsExactly(0L, 50L, 125L, 237L);
  }

  @Test
  void repeatsAChangeThatFindsTheTableMissingOrBusy() {
    Runnable change =
        () -> {
          if (tries.size() < 3) {
            throw new Failure(
                tries.size() == 1 ? Failure.Kind.MISSING : Failure.Kind.UNAVAILABLE, "not yet");
          }
        };

    assertThat(wait.changeSettings(this::nextTry, change)).isEmpty();
    assertThat(tries).hasSize(3);
  }

  @Test
  void givesARefusalAtOnce() {
    Failure denied = new Failure(Failure.Kind.DENIED, "not allowed");

    assertThat(wait.changeSettings(this::nextTry, throwing(denied))).containsSame(denied);
    assertThat(tries).hasSize(1);
  }

  @Test
  void throwsIfTheTableIsStillBusyWhenTheTimeIsUp() {
    Failure busy = new Failure(Failure.Kind.UNAVAILABLE, "busy");

    assertThatThrownBy(() -> wait.changeSettings(this::nextTry, throwing(busy))).isSameAs(busy);
    assertThat(tries).hasSize(4);
  }

  @Test
  void aFailedCheckEndsTheWaitBeforeTheChange() {
    Failure gone = new Failure(Failure.Kind.MISSING, "gone");

    assertThatThrownBy(() -> wait.changeSettings(throwing(gone), this::nextTry)).isSameAs(gone);
    assertThat(tries).isEmpty();
    assertThat(millis()).isZero();
  }

  private static Runnable throwing(Failure failure) {
    return () -> {
      throw failure;
    };
  }
}
