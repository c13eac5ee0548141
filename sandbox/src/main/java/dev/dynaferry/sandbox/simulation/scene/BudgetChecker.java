package dev.dynaferry.sandbox.simulation.scene;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.dynaferry.sandbox.simulation.cloud.Checker;
import dev.dynaferry.sandbox.simulation.cloud.Cloud;
import dev.dynaferry.sandbox.simulation.cloud.Fault;
import dev.dynaferry.sandbox.simulation.cloud.Network;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Meters one table's scans, or its writes, against a budget in units a second. */
public final class BudgetChecker implements Checker {
  private final Cloud cloud;
  private final String table;
  private final boolean scans;
  private final double budget;
  private @Nullable Instant first;
  private Instant last = Instant.EPOCH;
  private double total;
  private double unpaid;
  private double largest;

  public BudgetChecker(Cloud cloud, String table, boolean scans, double budget) {
    this.cloud = cloud;
    this.table = table;
    this.scans = scans;
    this.budget = budget;
  }

  /**
   * Over any stretch of time, each worker may be a request ahead. Each fault loses track of one
   * more, and requests that left evenly spaced can arrive together.
   */
  @Override
  public void consumed(String name, boolean scan, double units) {
    if (!name.equals(table) || scan != scans) {
      return;
    }
    Instant now = cloud.scheduler.now();
    unpaid = (first == null ? 0 : Math.max(0, unpaid - budget * seconds(last, now))) + units;
    first = requireNonNullElse(first, now);
    last = now;
    total += units;
    largest = Math.max(largest, units);
    double allowed =
        (cloud.conditions.tuning().concurrency() + cloud.faults.total()) * largest
            + budget * Network.USUAL_LATENCY.toMillis() / 1000;
    // A second worker on one step, which a FIFO queue rules out, would use its share twice.
    if (unpaid > allowed * 1.001
        && !(scans && cloud.faults.struck().containsKey(Fault.SECOND_WORKER))) {
      cloud.verdict.require(
          false,
          () ->
              (scans ? "scans of " : "writes to ")
                  + table
                  + " overshoot the budget of "
                  + budget
                  + " by more than a request for each worker");
    }
  }

  /** The share of the budget that was used, from the first request to the last. */
  public double use() {
    return total / (budget * seconds(requireNonNull(first), last));
  }

  private static double seconds(Instant from, Instant to) {
    return Duration.between(from, to).toNanos() / 1e9;
  }
}
