package dev.dynaferry.sandbox.simulation.cloud;

import dev.dynaferry.engine.Tuning;
import java.time.Duration;
import java.util.Random;

/**
 * How one trial's machines behave when nothing goes wrong.
 *
 * @param slowCalls the share of calls that take time, and so let other workers in
 * @param parallelCalls whether one worker's parallel calls interleave too
 * @param itemWeight how many times the usual capacity an item costs, as large items and indexes do
 */
public record Conditions(Tuning tuning, double slowCalls, boolean parallelCalls, int itemWeight) {
  /** Sizes so small that a few dozen items meet many steps, sorted files, rounds and ranges. */
  public static Conditions drawn(Random random) {
    Tuning tuning =
        new Tuning(
            2 + random.nextInt(3),
            Duration.ofMillis(oneOf(random, 0, 15, 200, 5000, 180_000)),
            oneOf(random, 700, 2500, 1 << 20),
            oneOf(random, 600, 3000, 1 << 20),
            oneOf(random, 2, 3, 32),
            oneOf(random, 1, 4),
            false);
    // A write's true cost shows only in its reply, so calls in flight together have true estimates.
    boolean parallelCalls = random.nextInt(5) == 0;
    return new Conditions(
        tuning,
        oneOf(random, 0.02, 0.05, 0.1, 0.2, 1.0),
        parallelCalls,
        parallelCalls ? 1 : oneOf(random, 1, 8));
  }

  @SafeVarargs
  public static <T> T oneOf(Random random, T... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
