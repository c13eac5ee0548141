package dev.dynaferry.cli.backend.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dynaferry.fake.FakeHost;
import dev.dynaferry.fake.FakeStore;
import dev.dynaferry.store.FileStore;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class BucketLockTest {
  private final FakeHost host = new FakeHost(1);
  private final FileStore store = new FakeStore();

  private Optional<BucketLock> take() {
    return BucketLock.tryToTake(store, "lock", host);
  }

  @Test
  void isHeldWhileItIsRenewedAndFreeOnceItIsClosed() {
    BucketLock lock = take().orElseThrow();
    for (int i = 0; i < 10; i++) {
      lock.host().sleep(Duration.ofSeconds(20));
      lock.renew();
      assertThat(take()).isEmpty();
    }

    lock.close();

    assertThat(take()).isPresent();
  }

  @Test
  void aHolderThatStallsStopsBeforeAnotherMayTakeOverAndNeverGetsItBack() {
    BucketLock stalled = take().orElseThrow();
    Runnable write =
        () -> stalled.host().runAll(List.<Runnable>of(() -> store.put("written", new byte[0])), 1);

    host.sleep(Duration.ofSeconds(45));
    assertThat(take()).isEmpty();
    assertThatThrownBy(write::run).hasMessageContaining("could not be renewed");

    host.sleep(Duration.ofSeconds(20));
    assertThat(take()).isPresent();
    stalled.renew();
    assertThatThrownBy(write::run).hasMessageContaining("could not be renewed");
    stalled.close();
    assertThat(take()).isEmpty();
    assertThat(store.stat("written")).isEmpty();
  }
}
