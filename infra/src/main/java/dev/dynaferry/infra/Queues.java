package dev.dynaferry.infra;

import java.util.List;
import java.util.Map;
import software.amazon.awscdk.Duration;
import software.amazon.awscdk.services.iam.AnyPrincipal;
import software.amazon.awscdk.services.iam.Effect;
import software.amazon.awscdk.services.iam.PolicyStatement;
import software.amazon.awscdk.services.sqs.DeadLetterQueue;
import software.amazon.awscdk.services.sqs.DeduplicationScope;
import software.amazon.awscdk.services.sqs.FifoThroughputLimit;
import software.amazon.awscdk.services.sqs.Queue;
import software.amazon.awscdk.services.sqs.QueueEncryption;
import software.amazon.awscdk.services.sqs.QueuePolicy;
import software.constructs.Construct;

/** A FIFO queue and its dead-letter queue. */
record Queues(Queue queue, Queue deadLetters) {
  private static final int MAX_MESSAGE_BYTES = 1024 * 1024;

  /** A throttled delivery uses up a receive too, so a busy account gets hours of them. */
  private static final int TASK_RECEIVES = 20;

  /** The Writer waits 2^receives seconds, at most 15 minutes: this many outlast a day. */
  private static final int RECORD_RECEIVES = 120;

  static Queues forTasks(Construct scope) {
    // A crashed step's task comes back as soon as its function can no longer be running.
    Queue dead = fifo(scope, "TaskDeadLetters", Worker.PLANNER_SECONDS + 60).build();
    return new Queues(
        fifo(scope, "Tasks", Worker.TASK_SECONDS + 60)
            .deadLetterQueue(after(TASK_RECEIVES, dead))
            .build(),
        dead);
  }

  static Queues forRecords(Construct scope) {
    Queue dead = fifo(scope, "DeadLetters", 60).build();
    return new Queues(
        fifo(scope, "Records", 6 * Worker.WRITER_SECONDS)
            .deduplicationScope(DeduplicationScope.MESSAGE_GROUP)
            .fifoThroughputLimit(FifoThroughputLimit.PER_MESSAGE_GROUP_ID)
            .deadLetterQueue(after(RECORD_RECEIVES, dead))
            .build(),
        dead);
  }

  /** One policy for both queues, where CDK's own switch would make one for each. */
  void requireTls(Construct scope, String id) {
    QueuePolicy.Builder.create(scope, id)
        .queues(List.of(queue, deadLetters))
        .build()
        .getDocument()
        .addStatements(
            PolicyStatement.Builder.create()
                .effect(Effect.DENY)
                .principals(List.of(new AnyPrincipal()))
                .actions(List.of("sqs:*"))
                .resources(List.of("*"))
                .conditions(Map.of("Bool", Map.of("aws:SecureTransport", "false")))
                .build());
  }

  private static Queue.Builder fifo(Construct scope, String id, int visibilitySeconds) {
    return Queue.Builder.create(scope, id)
        .fifo(true)
        .encryption(QueueEncryption.SQS_MANAGED)
        .maxMessageSizeBytes(MAX_MESSAGE_BYTES)
        .retentionPeriod(Duration.days(14))
        .visibilityTimeout(Duration.seconds(visibilitySeconds));
  }

  private static DeadLetterQueue after(int receives, Queue dead) {
    return DeadLetterQueue.builder().queue(dead).maxReceiveCount(receives).build();
  }
}
