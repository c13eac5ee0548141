package dev.dynaferry.handler;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.amazonaws.services.lambda.runtime.events.SQSBatchResponse;
import com.amazonaws.services.lambda.runtime.events.SQSEvent;
import dev.dynaferry.base.Backoff;
import dev.dynaferry.base.Failure;
import dev.dynaferry.sink.queue.QueueWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The messages of an SQS event, and the reply that has some of them delivered again. */
final class SqsBatch {
  /** No message is put off for longer. A record queue's own timeout is shorter. */
  static final Duration LONGEST_DELAY = Duration.ofMinutes(15);

  private static final Backoff BACKOFF = new Backoff(Duration.ofSeconds(2), 2, LONGEST_DELAY);

  private final List<QueueWriter.Delivery> messages = new ArrayList<>();
  private final Map<String, String> receipts = new HashMap<>();

  /** An event that a person wrote needs no more of a message than its body. */
  SqsBatch(@Nullable SQSEvent event) {
    if (event == null || event.getRecords() == null || event.getRecords().isEmpty()) {
      throw Failure.failed("Cannot handle the event: it has no SQS Records");
    }
    for (SQSEvent.SQSMessage message : event.getRecords()) {
      Map<String, String> attributes = requireNonNullElse(message.getAttributes(), Map.of());
      String id = requireNonNullElse(message.getMessageId(), "");
      messages.add(
          new QueueWriter.Delivery(
              id,
              attributes.getOrDefault("MessageGroupId", ""),
              requireNonNullElse(message.getBody(), ""),
              Integer.parseInt(attributes.getOrDefault("ApproximateReceiveCount", "1")),
              Instant.ofEpochMilli(Long.parseLong(attributes.getOrDefault("SentTimestamp", "0")))));
      receipts.put(id, requireNonNullElse(message.getReceiptHandle(), ""));
    }
  }

  List<QueueWriter.Delivery> messages() {
    return messages;
  }

  /**
   * Has messages come back after a growing delay, rather than after the queue's long timeout.
   *
   * @return the time within which all are back
   */
  Duration retrySoon(List<QueueWriter.Delivery> failed, String queueUrl, FunctionParts parts) {
    try {
      Map<String, Duration> delays =
          new HashMap<>(); // One for each group, which comes back together.
      for (QueueWriter.Delivery message : failed) {
        Duration delay =
            delays.computeIfAbsent(message.group(), group -> BACKOFF.after(message.receives()));
        parts.services.changeVisibility(
            queueUrl, requireNonNull(receipts.get(message.id())), delay);
      }
      return delays.values().stream().max(Duration::compareTo).orElse(Duration.ZERO);
    } catch (Failure e) {
      parts.telemetry.warn("retry not brought forward", null, e);
      return LONGEST_DELAY;
    }
  }

  static SQSBatchResponse reply(List<QueueWriter.Delivery> failed) {
    return new SQSBatchResponse(
        failed.stream()
            .map(message -> new SQSBatchResponse.BatchItemFailure(message.id()))
            .toList());
  }
}
