package dev.dynaferry.sandbox.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.engine.Tuning;
import dev.dynaferry.sandbox.simulation.cloud.Cloud;
import dev.dynaferry.sandbox.simulation.cloud.Conditions;
import dev.dynaferry.sandbox.simulation.cloud.Faults;
import dev.dynaferry.sandbox.simulation.cloud.Tampering;
import dev.dynaferry.sandbox.simulation.scene.Scene;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;

/** Ways for tests to play trials. */
final class Trials {
  private static final Conditions STEADY =
      new Conditions(
          new Tuning(2, Duration.ofMinutes(3), 1 << 20, 1 << 20, 32, 4, false), 0, false, 1);

  private Trials() {}

  /** The same short history each time, but for its faults. */
  static Trial small(Scenario scenario, Faults faults, Tampering tampering) {
    long seed = List.of(Scenario.values()).indexOf(scenario);
    Cloud cloud = new Cloud(new Random(seed), STEADY, faults, null);
    Trial.play(
        new Scene(cloud, tampering, new Random(new SplittableRandom(seed).nextLong()), true),
        scenario::play);
    return new Trial(scenario, seed, cloud);
  }

  static void assertPassed(Trial trial) {
    assertThat(trial.passed()).withFailMessage(trial::account).isTrue();
  }
}
