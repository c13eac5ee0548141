package dev.dynaferry.sandbox.bench;

import dev.dynaferry.cli.cost.Prices;

/**
 * What a deployed run of one size would take.
 *
 * @param passes how often the data is staged or merged, and so read or written whole
 * @param workerSeconds the time of all steps together
 * @param stateBytes the plans, checkpoints and manifests that are read and written
 * @param largestStateBytes the largest of them, which a function must hold in memory
 */
record ScaleRow(
    String job,
    long tableBytes,
    int concurrency,
    long tasks,
    int passes,
    long steps,
    long s3Writes,
    long s3Reads,
    long sqsRequests,
    double workerSeconds,
    double seconds,
    double readUnits,
    double writeUnits,
    long stateBytes,
    long largestStateBytes) {
  static final int MEMORY_MB = 1769;

  double tableDollars() {
    return Prices.ofUnits(readUnits, writeUnits).doubleValue();
  }

  double lambdaDollars() {
    return steps * Prices.LAMBDA_INVOCATION
        + workerSeconds * MEMORY_MB / 1024 * Prices.LAMBDA_GB_SECOND;
  }

  double requestDollars() {
    return s3Writes * Prices.S3_WRITE_OR_LIST
        + s3Reads * Prices.S3_READ
        + sqsRequests * Prices.SQS_REQUEST;
  }
}
