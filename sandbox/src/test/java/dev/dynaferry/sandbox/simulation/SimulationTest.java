package dev.dynaferry.sandbox.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.base.Failure;
import dev.dynaferry.sandbox.simulation.cloud.Fault;
import dev.dynaferry.sandbox.simulation.cloud.Faults;
import dev.dynaferry.sandbox.simulation.cloud.Items;
import dev.dynaferry.sandbox.simulation.cloud.Tampering;
import dev.dynaferry.sandbox.simulation.scene.Scene;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;

class SimulationTest {
  @Test
  void theQuickSeedsMeetEveryFaultAndKeepEveryGuarantee() {
    Set<Fault> met = EnumSet.noneOf(Fault.class);
    for (long seed = 0; seed < 135; seed++) {
      Trial trial = Trial.of(Scenario.of(seed), seed, null);
      Trials.assertPassed(trial);
      met.addAll(trial.cloud().faults.struck().keySet());
    }
    assertThat(met).containsExactly(Fault.values());
  }

  /** The worker stalls in one look at the stream for longer than the copy is to wait. */
  @Test
  void aSlowLookAtAStreamIsNotTakenForSilence() {
    Trials.assertPassed(Trial.of(Scenario.FOLLOWED_COPY, 714, null));
  }

  /**
   * In one, a sweep's message comes twice. In the other, shards close faster than they are read.
   */
  @ParameterizedTest
  @ValueSource(longs = {6703, 6303})
  void aRewindEnds(long seed) {
    Trials.assertPassed(Trial.of(Scenario.REWIND, seed, null));
  }

  @ParameterizedTest
  @EnumSource
  void aSeedAlwaysGivesTheSameTrace(Scenario scenario) {
    long seed = 1001;
    assertThat(trace(scenario, seed))
        .isNotEmpty()
        .isEqualTo(trace(scenario, seed))
        .isNotEqualTo(trace(scenario, -seed));
  }

  @Test
  void noItemReachesALogAMetricOrAnEventOnAnyPath() {
    StringBuilder published = new StringBuilder();
    for (long seed = 0; seed < 18; seed++) {
      Faults faults =
          Faults.only(
              seed, Fault.SURPRISE, Fault.DENIAL, Fault.EXPIRED_CREDENTIALS, Fault.DEAD_LETTER);
      Trial trial = Trial.of(Scenario.of(seed), seed, faults, Tampering.NONE, null);
      Trials.assertPassed(trial);
      published.append(trial.cloud().logged()).append(trial.cloud().events);
    }
    assertThat(published)
        .contains(
            "step failed",
            "Network$Surprise",
            "access is denied",
            "\"RunsFailed\"",
            "\"Rejected\"",
            "\"stack\"")
        .doesNotContain(Items.MARKER);
  }

  @Test
  void aReplicaThatWasFilledOutOfSightIsFilledAgainOnceItsFollowerSeesIt() {
    AtomicInteger looks = new AtomicInteger();
    Tampering deniedAtFirst =
        Interceptor.ofTables(
            "describe",
            cloud ->
                (table, arguments, proceed) -> {
                  if (table.name().equals(Scene.TABLE) && looks.incrementAndGet() == 1) {
                    throw cloud.network.failure(Failure.Kind.DENIED, "access is denied");
                  }
                  return proceed.get();
                });

    Trial trial = Trials.small(Scenario.FOLLOW, Faults.only(0), deniedAtFirst);

    Trials.assertPassed(trial);
    assertThat(trial.cloud().logged()).contains("may not be the one that the last scan filled");
  }

  @Test
  void theCommandRunsTheSeedsThatItIsGiven() {
    StringWriter out = new StringWriter();
    int exitCode =
        new CommandLine(new SimulateCommand())
            .setOut(new PrintWriter(out))
            .execute("--seeds", "2", "--from", "7", "--scenario", "use-existing", "--trace");
    assertThat(exitCode).isZero();
    assertThat(out.toString())
        .contains("describe Replica", "2 seeds from 7", "Nothing was lost")
        .doesNotContain("Orders");
  }

  private static List<String> trace(Scenario scenario, long seed) {
    List<String> lines = new ArrayList<>();
    Trial.of(scenario, seed, lines::add);
    return lines;
  }
}
