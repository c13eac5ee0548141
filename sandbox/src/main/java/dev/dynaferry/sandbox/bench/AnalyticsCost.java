package dev.dynaferry.sandbox.bench;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Compares the CPU of exports in parts, and of {@code describe --all}, with a plain export's, in
 * turns.
 */
final class AnalyticsCost {
  static final String FIVE_PARTS = "five parts";
  static final String HUNDRED_PARTS = "100 parts";
  static final String DESCRIBE = "describe --all";

  private static final int TRIES = 5;

  private AnalyticsCost() {}

  static Map<String, Timing> measure(Path folder, int orders)
      throws IOException, InterruptedException {
    List<Double> plain = new ArrayList<>();
    List<Double> five = new ArrayList<>();
    List<Double> hundred = new ArrayList<>();
    List<Double> described = new ArrayList<>();
    try (Workload workload = new Workload(folder, orders)) {
      workload.run(Job.ours(Work.LOAD));
      for (int round = 0; round < TRIES; round++) {
        plain.add(workload.own.exportInParts(0, round == 0).cpuMillis());
        five.add(workload.own.exportInParts(5, round == 0).cpuMillis());
        hundred.add(workload.own.exportInParts(100, round == 0).cpuMillis());
        described.add(workload.own.describe().cpuMillis());
      }
    }
    return Map.of(
        FIVE_PARTS,
        Timing.ofMedians(five, plain),
        HUNDRED_PARTS,
        Timing.ofMedians(hundred, plain),
        DESCRIBE,
        Timing.ofMedians(described, plain));
  }
}
