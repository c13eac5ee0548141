package dev.dynaferry.engine;

import dev.dynaferry.base.Failure;
import java.time.Duration;
import java.util.Map;

/**
 * The limits on the time, memory and parallelism of a run's workers.
 *
 * @param concurrency the most workers at once
 * @param stepTime how long a step goes on before it checkpoints
 * @param sortBytes the items that a worker holds in memory to sort them. Its other buffers are
 *     fractions of this.
 * @param fileBytes the items, as DynamoDB JSON, in one merged or published file
 * @param fanIn the most sorted files that a worker reads at once, from one source
 * @param callsPerWorker the most writes that a worker has in flight
 * @param stepsCanOverrun whether a step may outlast its deadline to finish what cannot be resumed
 */
public record Tuning(
    int concurrency,
    Duration stepTime,
    long sortBytes,
    long fileBytes,
    int fanIn,
    int callsPerWorker,
    boolean stepsCanOverrun) {
  /** The most tasks in a stage, so that one S3 listing shows whether all are finished. */
  public static final int MAX_TASKS = 1000;

  /** The largest table or input whose list of staged files fits in a function's memory. */
  public static final long MAX_BYTES = 16L << 40;

  private static final String STEP_SECONDS = "DYNAFERRY_STEP_SECONDS";
  private static final long MB = 1 << 20;
  private static final int FILES_PER_TASK = 64;

  /** The least heap for a worker. Some of its buffers must hold a scan page or a whole item. */
  private static final long WORKER_BYTES = 30 * MB;

  /** The limits for Lambda functions, each of which has its own memory. */
  public static Tuning onLambda(int concurrency, int memoryMb) {
    return new Tuning(
        concurrency,
        Duration.ofMinutes(3),
        Math.min(64, memoryMb / 16) * MB,
        256 * MB,
        32,
        16,
        false);
  }

  /** The limits for threads that share one heap. A small heap lowers {@code concurrency}. */
  public static Tuning inProcess(int concurrency, long heapBytes) {
    int workers = (int) Math.max(1, Math.min(concurrency, heapBytes / WORKER_BYTES));
    long sortBytes = Math.max(MB, Math.min(64 * MB, heapBytes / 3 / workers));
    return new Tuning(workers, Duration.ofSeconds(20), sortBytes, 256 * MB, 32, 8, true);
  }

  /** What a worker may hold of one input or data file, such as a Parquet row group. */
  public long fileBufferBytes() {
    return sortBytes / 2;
  }

  public Tuning withStepTime(Duration time) {
    return new Tuning(
        concurrency, time, sortBytes, fileBytes, fanIn, callsPerWorker, stepsCanOverrun);
  }

  /** Takes the step time from the variable {@code DYNAFERRY_STEP_SECONDS}, if that is set. */
  public Tuning withStepTimeFrom(Map<String, String> environment) {
    String seconds = environment.getOrDefault(STEP_SECONDS, "");
    if (seconds.isBlank()) {
      return this;
    }
    if (!seconds.matches("\\d{1,3}(\\.\\d{1,3})?")) {
      throw Failure.badSetup(
          "Cannot use " + STEP_SECONDS + ": give a number of seconds below 1000");
    }
    return withStepTime(Duration.ofMillis((long) (Double.parseDouble(seconds) * 1000)));
  }

  /**
   * The number of tasks for this much data. It grows with the data until every worker has one, and
   * again when a task would have too many files.
   */
  public int tasksFor(long bytes) {
    long toKeepBusy = Math.min(concurrency, 1 + bytes / Math.max(1, fileBytes / 64));
    return (int) Math.min(MAX_TASKS, Math.max(toKeepBusy, bytes / (fileBytes * FILES_PER_TASK)));
  }

  /** Refuses a table or an input beyond {@link #MAX_BYTES}. */
  public static void checkSize(long bytes, String what) {
    if (bytes > MAX_BYTES) {
      throw Failure.badSetup(
          "Cannot read %s: it has %s GB, and a run takes at most %s TB",
          what, bytes >> 30, MAX_BYTES >> 40);
    }
  }
}
