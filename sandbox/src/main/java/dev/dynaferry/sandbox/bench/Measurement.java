package dev.dynaferry.sandbox.bench;

import dev.dynaferry.cli.cost.Prices;
import java.util.Map;

/**
 * What one job took.
 *
 * @param requests DynamoDB's, by action. A local run calls no other service.
 */
record Measurement(
    Job job,
    int orders,
    Usage usage,
    Map<String, Long> requests,
    double readUnits,
    double writeUnits) {
  /** What a process used, with the machine's load average when it began. */
  record Usage(double cpuSeconds, double wallSeconds, long peakMegabytes, double loadAverage) {}

  /** CPU time or, where the server delays its replies, wall time. */
  double comparedSeconds() {
    return job.delayed() ? usage.wallSeconds() : usage.cpuSeconds();
  }

  double dollars() {
    return Prices.ofUnits(readUnits, writeUnits).doubleValue();
  }
}
