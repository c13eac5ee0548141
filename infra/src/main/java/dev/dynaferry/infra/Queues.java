package dev.dynaferry.infra;

import org.jspecify.annotations.Nullable;
import software.amazon.awscdk.Duration;
import software.amazon.awscdk.services.kms.IKey;
import software.amazon.awscdk.services.sqs.DeadLetterQueue;
import software.amazon.awscdk.services.sqs.DeduplicationScope;
import software.amazon.awscdk.services.sqs.FifoThroughputLimit;
import software.amazon.awscdk.services.sqs.Queue;
import software.amazon.awscdk.services.sqs.QueueEncryption;
import software.amazon.awscdk.services.sqs.QueueProps;
import software.constructs.Construct;

/** A FIFO queue and its dead-letter queue. */
record Queues(Queue queue, Queue deadLetters) {
  private static final int MAX_MESSAGE_BYTES = 1024 * 1024;

  /** A throttled delivery uses up a receive too, so a busy account gets hours of them. */
  private static final int TASK_RECEIVES = 20;

  /** The Writer waits 2^receives seconds, at most 15 minutes: this many outlast a day. */
  private static final int RECORD_RECEIVES = 120;

  static Queues forTasks(Construct scope, @Nullable IKey key) {
    TlsOnlyQueues queues = new TlsOnlyQueues(scope, "TasksPolicy");
    // A crashed step's task comes back as soon as its function can no longer be running.
    Queue dead = queues.create("TaskDeadLetters", fifo(Worker.PLANNER_SECONDS + 60, key).build());
    return new Queues(
        queues.create(
            "Tasks",
            fifo(Worker.TASK_SECONDS + 60, key)
                .deadLetterQueue(after(TASK_RECEIVES, dead))
                .build()),
        dead);
  }

  /** These outlast their target, since they may hold the only copy of a record. */
  static Queues forRecords(Construct scope, @Nullable IKey key) {
    TlsOnlyQueues queues = new TlsOnlyQueues(scope, "RecordsPolicy");
    Queue dead =
        queues.create("DeadLetters", fifo(60, key).removalPolicy(Dynaferry.LASTING).build());
    return new Queues(
        queues.create(
            "Records",
            fifo(6 * Worker.WRITER_SECONDS, key)
                .removalPolicy(Dynaferry.LASTING)
                .deduplicationScope(DeduplicationScope.MESSAGE_GROUP)
                .fifoThroughputLimit(FifoThroughputLimit.PER_MESSAGE_GROUP_ID)
                .deadLetterQueue(after(RECORD_RECEIVES, dead))
                .build()),
        dead);
  }

  private static QueueProps.Builder fifo(int visibilitySeconds, @Nullable IKey key) {
    return QueueProps.builder()
        .fifo(true)
        .encryption(key == null ? QueueEncryption.SQS_MANAGED : QueueEncryption.KMS)
        .encryptionMasterKey(key)
        .maxMessageSizeBytes(MAX_MESSAGE_BYTES)
        .retentionPeriod(Duration.days(14))
        .visibilityTimeout(Duration.seconds(visibilitySeconds));
  }

  private static DeadLetterQueue after(int receives, Queue dead) {
    return DeadLetterQueue.builder().queue(dead).maxReceiveCount(receives).build();
  }
}
