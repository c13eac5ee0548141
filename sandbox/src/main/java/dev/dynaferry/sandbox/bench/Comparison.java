package dev.dynaferry.sandbox.bench;

import dev.dynaferry.sandbox.bench.Job.Program;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Work that Dynaferry and the scripts all do. It is compared by CPU time or, with a delay, by wall
 * time.
 *
 * @param target how many times as long the Node script should take
 */
record Comparison(Work work, boolean delayed, double target) {
  static final List<Comparison> ALL =
      List.of(
          new Comparison(Work.LOAD, false, 2),
          new Comparison(Work.EXPORT_JSON, false, 2),
          new Comparison(Work.EXPORT_PARQUET, false, 1.5),
          new Comparison(Work.UPDATE, false, 2.5),
          new Comparison(Work.LOAD, true, 1),
          new Comparison(Work.EXPORT_JSON, true, 1),
          new Comparison(Work.EXPORT_PARQUET, true, 1),
          new Comparison(Work.UPDATE, true, 1));

  String label() {
    return work.label(delayed);
  }

  String unit() {
    return delayed ? "wall" : "CPU";
  }

  int orders(Sizes sizes) {
    return work == Work.UPDATE ? sizes.small() : sizes.orders();
  }

  /** The seconds of each program that has been measured. */
  Map<Program, Double> seconds(Results results, Sizes sizes) {
    Map<Program, Double> seconds = new EnumMap<>(Program.class);
    for (Program program : Program.values()) {
      seconds(program, results, sizes).ifPresent(found -> seconds.put(program, found));
    }
    return seconds;
  }

  /** How many times as long the Node script takes. Empty until both have been measured. */
  Optional<Double> ratio(Results results, Sizes sizes) {
    return seconds(Program.NODE, results, sizes)
        .flatMap(theirs -> seconds(Program.DYNAFERRY, results, sizes).map(ours -> theirs / ours));
  }

  private Optional<Double> seconds(Program program, Results results, Sizes sizes) {
    boolean lacksParquet = program != Program.DYNAFERRY && work == Work.EXPORT_PARQUET;
    return results
        .find(new Job(program, lacksParquet ? Work.EXPORT_JSON : work, delayed), orders(sizes))
        .map(Measurement::comparedSeconds);
  }
}
