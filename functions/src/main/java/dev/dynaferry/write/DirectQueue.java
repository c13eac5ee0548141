package dev.dynaferry.write;

import dev.dynaferry.base.Host;
import dev.dynaferry.queue.Message;
import dev.dynaferry.queue.MessageQueue;
import dev.dynaferry.run.Counts;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/**
 * Stands in for a target's record queue where there is none, by writing each message as it is sent.
 */
public final class DirectQueue implements MessageQueue {
  private static final Duration TIME_LIMIT = Duration.ofHours(12);

  private final QueueWriter writer;
  private final Host host;
  private Counts counts = Counts.NONE;
  private boolean failed;

  public DirectQueue(QueueWriter writer, Host host) {
    this.writer = writer;
    this.host = host;
  }

  @Override
  public synchronized void send(List<Message> messages) {
    Instant now = host.now();
    List<QueueWriter.Delivery> deliveries =
        messages.stream()
            .map(
                message ->
                    new QueueWriter.Delivery(
                        message.deduplicationId().substring(0, 16),
                        message.group(),
                        message.body(),
                        failed ? 2 : 1,
                        now))
            .toList();
    QueueWriter.Outcome outcome = writer.write(deliveries, now.plus(TIME_LIMIT));
    failed = outcome.failure() != null;
    if (outcome.failure() != null) {
      throw outcome.failure();
    }
    counts = counts.plus(outcome.counts());
  }

  @Override
  public long backlog() {
    return 0;
  }

  /** What has happened to the records sent so far. */
  public synchronized Counts counts() {
    return counts;
  }
}
