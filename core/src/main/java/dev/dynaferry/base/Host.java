package dev.dynaferry.base;

import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;

/** Time, chance and threads: all that the engine takes from the machine that runs it. */
public interface Host {

  Instant now();

  /** Waits. A duration of zero or less returns at once. */
  void sleep(Duration duration);

  long randomLong();

  /**
   * Runs the jobs in any order, at most {@code width} at a time. After one throws, no more start;
   * the first error is thrown once none is running.
   */
  void runAll(List<? extends Runnable> jobs, int width);

  /** Whether someone has asked the work to stop, at the next point from which it can go on. */
  default boolean isPausing() {
    return false;
  }

  /** Sixteen hex digits that no other worker will pick. */
  default String uniqueName() {
    return HexFormat.of().toHexDigits(randomLong());
  }
}
