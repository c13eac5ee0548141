package dev.dynaferry.sandbox.simulation.cloud;

import java.util.Arrays;
import java.util.Collection;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;

/** Decides when faults strike in one trial, and counts them. */
public final class Faults {
  private final Random random;
  private final Set<Fault> enabled = EnumSet.noneOf(Fault.class);
  private final Map<Fault, Integer> struck = new EnumMap<>(Fault.class);
  private final double intensity;
  private final long crashPoint;
  private long points;
  private long lastWorker;
  private int total;

  private Faults(Random random, Collection<Fault> enabled, double intensity, long crashPoint) {
    this.random = random;
    this.enabled.addAll(enabled);
    this.intensity = intensity;
    this.crashPoint = crashPoint;
  }

  /** Some of the faults. Leaving others out lets rare sequences of the rest come up. */
  public static Faults drawn(long seed) {
    Random random = new Random(new SplittableRandom(~seed).nextLong());
    double share = 0.15 + 0.7 * random.nextDouble();
    List<Fault> chosen =
        Arrays.stream(Fault.values()).filter(fault -> random.nextDouble() < share).toList();
    return new Faults(random, chosen, 0.5 + 2 * random.nextDouble(), -1);
  }

  /** These faults alone, and often. */
  public static Faults only(long seed, Fault... faults) {
    return new Faults(new Random(new SplittableRandom(~seed).nextLong()), List.of(faults), 4, -1);
  }

  /** One crash, at this one of the {@link #crashPoints} before and after side effects. */
  public static Faults crashingAt(long point) {
    return new Faults(new Random(0), List.of(), 1, point);
  }

  public boolean allows(Fault fault) {
    return enabled.contains(fault);
  }

  public boolean strikes(Fault fault) {
    return strikes(fault, 1);
  }

  /** Whether a fault strikes at an opportunity that counts {@code weight} times. */
  public boolean strikes(Fault fault, int weight) {
    if (!enabled.contains(fault)
        || random.nextDouble() >= fault.chance * intensity * weight
        || struck.getOrDefault(fault, 0) >= fault.most) {
      return false;
    }
    note(fault);
    return true;
  }

  /** Whether a worker crashes now, just before or just after a side effect. */
  boolean crashes(Worker worker, Fault fault, int weight) {
    // Between two effects of one worker, a crash after the first is one before the second.
    boolean isNewPoint = fault == Fault.CRASH_AFTER_EFFECT || worker.number() != lastWorker;
    lastWorker = worker.number();
    if (isNewPoint && points++ == crashPoint) {
      note(fault);
      return true;
    }
    return strikes(fault, weight);
  }

  public void note(Fault fault) {
    struck.merge(fault, 1, Integer::sum);
    total++;
  }

  public void stop() {
    enabled.clear();
  }

  public int total() {
    return total;
  }

  public long crashPoints() {
    return points;
  }

  public Map<Fault, Integer> struck() {
    return struck;
  }
}
