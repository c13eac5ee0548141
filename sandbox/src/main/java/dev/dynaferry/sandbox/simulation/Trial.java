package dev.dynaferry.sandbox.simulation;

import dev.dynaferry.sandbox.simulation.cloud.Checker;
import dev.dynaferry.sandbox.simulation.cloud.Cloud;
import dev.dynaferry.sandbox.simulation.cloud.Conditions;
import dev.dynaferry.sandbox.simulation.cloud.Faults;
import dev.dynaferry.sandbox.simulation.cloud.Tampering;
import dev.dynaferry.sandbox.simulation.scene.Operator;
import dev.dynaferry.sandbox.simulation.scene.RunChecker;
import dev.dynaferry.sandbox.simulation.scene.Scene;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One simulated history, which has been played and checked. */
record Trial(Scenario scenario, long seed, Cloud cloud) {
  private static final int VIOLATIONS_SHOWN = 5;

  /** The trial that a seed stands for. */
  static Trial of(Scenario scenario, long seed, @Nullable Consumer<String> trace) {
    return of(scenario, seed, Faults.drawn(seed), Tampering.NONE, trace);
  }

  static Trial of(
      Scenario scenario,
      long seed,
      Faults faults,
      Tampering tampering,
      @Nullable Consumer<String> trace) {
    SplittableRandom seeds = new SplittableRandom(seed);
    Random script = new Random(seeds.nextLong());
    Cloud cloud = new Cloud(new Random(seeds.nextLong()), Conditions.drawn(script), faults, trace);
    play(new Scene(cloud, tampering, script, false), scenario::play);
    return new Trial(scenario, seed, cloud);
  }

  /** Plays a script, and leaves the findings in the cloud's verdict. */
  static void play(Scene scene, Consumer<Scene> script) {
    Cloud cloud = scene.cloud;
    cloud.watchedBy(new RunChecker(cloud));
    try {
      script.accept(scene);
      cloud.tell(Checker::finish);
    } catch (Operator.GaveUp e) {
      // The verdict says why.
    } catch (RuntimeException e) {
      cloud.verdict.broke(e);
    } finally {
      cloud.scheduler.stop();
    }
  }

  boolean passed() {
    return cloud.verdict.isClean();
  }

  /** What went wrong, and how to see it again. */
  String account() {
    return "Seed %d of %s fails (items: %s) after the faults %s:%n%s  To see each call: ./dynaferry simulate --scenario %s --from %d --seeds 1 --trace"
        .formatted(
            seed,
            scenario,
            cloud.verdict.itemCounts(),
            cloud.faults.struck(),
            cloud.verdict.violations().stream()
                .limit(VIOLATIONS_SHOWN)
                .map(line -> "  " + line + "\n")
                .collect(Collectors.joining()),
            scenario,
            seed);
  }
}
