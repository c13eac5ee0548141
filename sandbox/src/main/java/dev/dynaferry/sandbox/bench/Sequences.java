package dev.dynaferry.sandbox.bench;

import dev.dynaferry.sandbox.bench.Job.Program;
import java.util.List;
import java.util.stream.Stream;

/** The jobs of each part of the benchmark, in the order in which they run on a {@link Workload}. */
final class Sequences {
  /**
   * @param isKept false if the job only prepares the next
   */
  record Step(Job job, boolean isKept) {}

  private static final Step FILL = new Step(Job.ours(Work.LOAD), false);

  static final List<Step> BOTO3_BULK =
      List.of(kept(Program.BOTO3, Work.LOAD, false), kept(Program.BOTO3, Work.EXPORT_JSON, false));
  static final List<Step> BOTO3_UPDATE = List.of(FILL, kept(Program.BOTO3, Work.UPDATE, false));
  static final List<Step> TRUNCATE = ours(Work.LOAD, Work.TRUNCATE);
  static final List<Step> GROWTH =
      ours(Work.LOAD_BEHIND_GATEWAY, Work.EXPORT_PARTS, Work.REWIND, Work.MOVE);
  static final List<Step> MORE_GROWTH =
      ours(
          Work.LOAD,
          Work.EXPORT_JSON,
          Work.EXPORT_PARQUET,
          Work.EXPORT_CHANGES,
          Work.DIFF,
          Work.TRUNCATE,
          Work.EXPORT_CHANGES_AGAIN,
          Work.UPDATE,
          Work.UNDO,
          Work.MASKED_COPY);

  private Sequences() {}

  static List<Step> bulk(boolean delayed) {
    return List.of(
        kept(Program.DYNAFERRY, Work.LOAD, delayed),
        kept(Program.DYNAFERRY, Work.EXPORT_JSON, delayed),
        kept(Program.DYNAFERRY, Work.EXPORT_PARQUET, delayed),
        kept(Program.NODE, Work.LOAD, delayed),
        kept(Program.NODE, Work.EXPORT_JSON, delayed));
  }

  static List<Step> updates(boolean delayed) {
    return List.of(
        FILL,
        kept(Program.DYNAFERRY, Work.UPDATE, delayed),
        FILL,
        kept(Program.NODE, Work.UPDATE, delayed));
  }

  private static List<Step> ours(Work... works) {
    return Stream.of(works).map(work -> kept(Program.DYNAFERRY, work, false)).toList();
  }

  private static Step kept(Program program, Work work, boolean delayed) {
    return new Step(new Job(program, work, delayed), true);
  }
}
