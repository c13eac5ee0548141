package dev.dynaferry.engine.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dynaferry.base.Failure;
import dev.dynaferry.engine.Engine;
import dev.dynaferry.engine.EngineServices;
import dev.dynaferry.engine.LocalQueue;
import dev.dynaferry.engine.RunObserver;
import dev.dynaferry.engine.Tuning;
import dev.dynaferry.fake.BareRun;
import dev.dynaferry.fake.FakeHost;
import dev.dynaferry.fake.FakeStore;
import dev.dynaferry.fake.Proxies;
import dev.dynaferry.report.RunStatus;
import dev.dynaferry.store.FileStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Cancelling a run that has stopped takes two writes, and its caller may die after either. */
class CancellingTest {
  private static final String OWNER = "orders";

  private final FakeHost host = new FakeHost(1);
  private final FileStore store = new FakeStore();
  private final List<RunStatus> announced = new ArrayList<>();
  private final LocalQueue tasks = new LocalQueue();
  private final RunObserver observer =
      new RunObserver() {
        @Override
        public void finished(Run run, RunReport report) {
          announced.add(report.status());
        }
      };
  private final Engine engine =
      new Engine(
          OWNER,
          new EngineServices(store, tasks, host, Tuning.inProcess(1, 1 << 28), observer),
          run -> {
            throw new AssertionError("No step is taken");
          });

  @ParameterizedTest
  @CsvSource({
    "1, false, false",
    "1, true, false",
    "1, true, true",
    "2, false, false",
    "2, true, true"
  })
  void theRunIsAnnouncedAsCancelledAndDoesNotGoOn(int writes, boolean forGood, boolean recovers) {
    Run run = paused();

    assertThatThrownBy(() -> new Runs(failingAfter(writes), OWNER, host).cancel(run, forGood))
        .hasMessage("died");
    if (recovers) {
      engine.recover(run.lane());
    }
    engine.sweep();

    assertThat(announced).containsExactly(RunStatus.PAUSED, RunStatus.CANCELLED);
    assertThat(engine.runs().report(run).isResumable()).isEqualTo(!forGood);
  }

  private Run paused() {
    Run run = engine.runs().submit(BareRun.request(host));
    engine.runs().pause(run);
    engine.sweep();
    return run;
  }

  private FileStore failingAfter(int writes) {
    AtomicInteger left = new AtomicInteger(writes);
    return Proxies.around(
        FileStore.class,
        store,
        Set.of("put", "createOrRead")::contains,
        (name, arguments, proceed) -> {
          Object result = proceed.get();
          if (left.decrementAndGet() == 0) {
            throw Failure.failed("died");
          }
          return result;
        });
  }
}
