package dev.dynaferry.sandbox.gateway;

import java.util.BitSet;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The faults now in force. Of those that would hit a call, the oldest does; delays add up. */
public final class Faults {
  private final List<Injection> injections = new CopyOnWriteArrayList<>();

  Faults() {}

  /** Hits every matching call. */
  public Injection always(Fault fault, Predicate<Call> when) {
    return add(new Injection(fault, when, Integer.MAX_VALUE, 1, 0));
  }

  /** Hits the next {@code count} matching calls. */
  public Injection times(int count, Fault fault, Predicate<Call> when) {
    return add(new Injection(fault, when, count, 1, 0));
  }

  /** Hits matching calls by chance. A seed gives the same hits for the same order of calls. */
  public Injection sometimes(double chance, long seed, Fault fault, Predicate<Call> when) {
    return add(new Injection(fault, when, Integer.MAX_VALUE, chance, seed));
  }

  public void clear() {
    injections.clear();
  }

  private Injection add(Injection injection) {
    injections.add(injection);
    return injection;
  }

  /** Waits out the delays that hit a call, and gives the other fault that hits it, if any. */
  @Nullable Injection strike(Call call) throws InterruptedException {
    for (Injection injection : injections) {
      if (injection.fault instanceof Fault.Delay delay && injection.strikes(call)) {
        TimeUnit.NANOSECONDS.sleep(delay.duration().toNanos());
      }
    }
    for (Injection injection : injections) {
      if (!(injection.fault instanceof Fault.Delay) && injection.strikes(call)) {
        return injection;
      }
    }
    return null;
  }

  /** One fault, in force until it is closed. */
  public final class Injection implements AutoCloseable {
    private final Fault fault;
    private final Predicate<Call> when;
    private final int limit;
    private final double chance;
    private final SplittableRandom random;
    private int hits;

    private Injection(Fault fault, Predicate<Call> when, int limit, double chance, long seed) {
      this.fault = fault;
      this.when = when;
      this.limit = limit;
      this.chance = chance;
      this.random = new SplittableRandom(seed);
    }

    /** How many calls it has hit, so that a test can show that it did. */
    public synchronized int hits() {
      return hits;
    }

    Fault fault() {
      return fault;
    }

    /** Picks the positions in a batch that are left out. */
    synchronized BitSet pick(int size, double share) {
      BitSet picked = new BitSet();
      long count = Math.min(size, Math.max(1, Math.round(size * share)));
      while (picked.cardinality() < count) {
        picked.set(random.nextInt(size));
      }
      return picked;
    }

    private boolean strikes(Call call) {
      boolean applies = !(fault instanceof Fault.Partial) || isBatch(call);
      return applies && when.test(call) && draw();
    }

    private synchronized boolean draw() {
      if (hits == limit || random.nextDouble() >= chance) {
        return false;
      }
      hits++;
      return true;
    }

    @Override
    public void close() {
      injections.remove(this);
    }
  }

  /** DynamoDB never leaves a whole batch unprocessed, so a batch of one cannot fail in part. */
  private static boolean isBatch(Call call) {
    return call.action().equals("SendMessageBatch")
        || (call.action().equals("BatchWriteItem") && call.items() > 1);
  }
}
