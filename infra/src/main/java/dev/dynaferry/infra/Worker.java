package dev.dynaferry.infra;

import software.amazon.awscdk.services.lambda.EventSourceMapping;
import software.amazon.awscdk.services.lambda.Function;
import software.amazon.awscdk.services.sqs.IQueue;

/** A function and its permissions. */
record Worker(Function function, Grants grants) {
  static final int PLANNER_SECONDS = 300;
  static final int TASK_SECONDS = 900;
  static final int WRITER_SECONDS = 120;

  /** The jobs that functions have. */
  enum Kind {
    PLANNER("Planner", "PlannerHandler", PLANNER_SECONDS),
    SCANNER("Scanner", "TaskHandler", TASK_SECONDS),
    LOADER("Loader", "TaskHandler", TASK_SECONDS),
    WRITER("Writer", "WriterHandler", WRITER_SECONDS);

    final String label;
    final String handler;
    final int timeoutSeconds;

    Kind(String label, String handlerClass, int timeoutSeconds) {
      this.label = label;
      this.handler = "dev.dynaferry.handler." + handlerClass + "::handleRequest";
      this.timeoutSeconds = timeoutSeconds;
    }

    boolean takesSteps() {
      return this == SCANNER || this == LOADER;
    }
  }

  /** Delivers a queue. Its concurrency is capped here, since a new account can reserve none. */
  void consume(IQueue queue, int batchSize, int concurrency) {
    grants.consume(queue);
    EventSourceMapping.Builder.create(function, "Queue")
        .target(function)
        .eventSourceArn(queue.getQueueArn())
        .batchSize(batchSize)
        .maxConcurrency(concurrency)
        .reportBatchItemFailures(true)
        .build();
  }
}
