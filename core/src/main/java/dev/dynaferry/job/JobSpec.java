package dev.dynaferry.job;

import dev.dynaferry.config.Pacing;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.config.TransformSettings;
import dev.dynaferry.config.Workers;
import dev.dynaferry.engine.run.Admission;
import dev.dynaferry.engine.run.Invocation;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.engine.run.RunRequest;
import dev.dynaferry.report.Action;
import dev.dynaferry.source.file.InputFiles;
import dev.dynaferry.store.Stores;
import dev.dynaferry.table.Alarms;
import dev.dynaferry.table.Tables;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * What a run is to do. It is stored with the run, and is all that a backend needs to know to submit
 * one, here or to a stack.
 */
public interface JobSpec {
  /** Tells a stored spec's class. */
  String kind();

  /** The dataset or target. */
  String owner();

  /** See {@link RunRequest}. */
  String lane();

  Action command();

  TransformSettings transform();

  Workers workers();

  /** What becomes of a person's request for it, if its lane is not free. */
  Admission admission();

  /** The target that owns it, whose table it writes or compares with; empty for a dataset's job. */
  Optional<TargetConfig> ownTarget();

  /** The target to which it sends what it has read. */
  default Optional<TargetConfig> recipient() {
    return Optional.empty();
  }

  /** The table that it reads, apart from those two targets'. */
  Optional<SourceTable> sourceTable();

  /** The alarms that hold it. */
  List<Alarms> alarms();

  /** The same job, with the same stages. BAD_INPUT for a budget that it does not have. */
  JobSpec with(Pacing pacing);

  /** The whole tables that it is likely to read and write. */
  WorkAhead workAhead(Tables tables, Stores stores);

  /** The same job, given what tells its own target's table from its namesakes. */
  default JobSpec at(String place) {
    return this;
  }

  /** The same job, once its input files, if any, have been put where its workers can read them. */
  default JobSpec withFilesMoved(UnaryOperator<InputFiles> move) {
    return this;
  }

  /** The {@code s3://} prefix under which it may have DynamoDB write exports. */
  default Optional<String> nativeExportRoot() {
    return Optional.empty();
  }

  /** See {@link Invocation}. */
  default boolean leavesNoTrace() {
    return false;
  }

  /** Whether it goes on until someone stops it, so that cancelling it must be final. */
  default boolean follows() {
    return false;
  }

  /**
   * The job that takes over from a run of this one which has ended so, if any does.
   *
   * @param asks whether that waits for agreement
   */
  default Optional<? extends JobSpec> sequel(RunReport ended, boolean asks) {
    return Optional.empty();
  }

  default RunRequest request(String trigger, Instant time, Admission admission, String caller) {
    return new RunRequest(
        lane(),
        trigger,
        time,
        kind(),
        admission,
        new Invocation(
            command(), transform().inWords(), caller, leavesNoTrace(), undoneRun().orElse(null)),
        this);
  }

  /** The id of the run that it takes back, if any. */
  default Optional<String> undoneRun() {
    return Optional.empty();
  }

  /** A person's request. */
  default RunRequest commandRequest(String trigger, Instant time, String caller) {
    return request(trigger, time, admission(), caller);
  }
}
