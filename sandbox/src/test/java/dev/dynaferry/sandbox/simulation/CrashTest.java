package dev.dynaferry.sandbox.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.base.Failure;
import dev.dynaferry.sandbox.simulation.cloud.Fault;
import dev.dynaferry.sandbox.simulation.cloud.Faults;
import dev.dynaferry.sandbox.simulation.cloud.Tampering;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CrashTest {
  /** The build has time for a third of the points. The profile {@code outside} tries them all. */
  private static final int STRIDE = Integer.getInteger("crash.stride", 3);

  @ParameterizedTest
  @EnumSource
  void aRunSurvivesACrashAtItsSideEffects(Scenario scenario) {
    assertThat(crashAt(STRIDE, scenario, Tampering.NONE, Long.MAX_VALUE)).isGreaterThan(10);
  }

  /** A message that was sent twice has a count of its own. */
  @Test
  void aLoadKnowsARepeatedStepWhateverTheQueueCounts() {
    Tampering alwaysFirst = Interceptor.withEveryReceiveTheFirst(Tampering.NONE);
    crashEverywhere(Scenario.USE_EXISTING, alwaysFirst, Long.MAX_VALUE);
    crashEverywhere(Scenario.EDIT, alwaysFirst, Long.MAX_VALUE);
  }

  @Test
  void anUploadThatWasRefusedHalfWayIsNeverLoadedAsEmpty() {
    Tampering deniedAtFirst =
        Interceptor.ofStores(
            "open",
            cloud ->
                (store, arguments, proceed) -> {
                  if (cloud.faults.struck().containsKey(Fault.DENIAL)) {
                    return proceed.get();
                  }
                  cloud.faults.note(Fault.DENIAL);
                  throw cloud.network.failure(Failure.Kind.DENIED, "access is denied");
                });
    crashEverywhere(Scenario.USE_EXISTING, deniedAtFirst, 12);
  }

  @Test
  void aRunEndsEvenIfItsPlannerDiesOnEveryTry() {
    AtomicInteger deaths = new AtomicInteger();
    Tampering dying =
        Interceptor.ofStores(
            "create",
            cloud ->
                (store, arguments, proceed) -> {
                  Object created = proceed.get();
                  if (arguments[0].toString().endsWith("/run.json")
                      && deaths.incrementAndGet() <= 3) {
                    throw cloud.scheduler.worker().crash();
                  }
                  return created;
                });
    Trials.assertPassed(Trials.small(Scenario.EXPORT, Faults.only(0), dying));
    assertThat(deaths).hasPositiveValue();
  }

  private static void crashEverywhere(Scenario scenario, Tampering tampering, long most) {
    crashAt(1, scenario, tampering, most);
  }

  /** Tries every so many of the points, and gives how many there are. */
  private static long crashAt(int stride, Scenario scenario, Tampering tampering, long most) {
    Trial calm = Trials.small(scenario, Faults.only(0), tampering);
    Trials.assertPassed(calm);
    long points = Math.min(most, calm.cloud().faults.crashPoints());
    for (long point = 0; point < points; point += stride) {
      Trial trial = Trials.small(scenario, Faults.crashingAt(point), tampering);
      assertThat(trial.cloud().verdict.violations())
          .as("after a crash at point %d", point)
          .isEmpty();
      assertThat(trial.cloud().faults.struck().keySet())
          .containsAnyOf(Fault.CRASH_BEFORE_EFFECT, Fault.CRASH_AFTER_EFFECT);
    }
    return points;
  }
}
