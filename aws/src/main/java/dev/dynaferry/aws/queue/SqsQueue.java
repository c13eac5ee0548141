package dev.dynaferry.aws.queue;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.dynaferry.aws.client.AwsErrors;
import dev.dynaferry.aws.client.Retries;
import dev.dynaferry.base.Failure;
import dev.dynaferry.queue.Message;
import dev.dynaferry.queue.MessageQueue;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.BatchResultErrorEntry;
import software.amazon.awssdk.services.sqs.model.QueueAttributeName;
import software.amazon.awssdk.services.sqs.model.SendMessageBatchRequestEntry;
import software.amazon.awssdk.services.sqs.model.SendMessageBatchResponse;

/** An SQS FIFO queue. Bodies are sent as they are, so they must hold only what SQS allows. */
public record SqsQueue(Supplier<SqsClient> client, String url) implements MessageQueue {
  private static final int MAX_ENTRIES = 10;
  private static final Duration MAX_VISIBILITY = Duration.ofHours(12);
  private static final List<QueueAttributeName> DEPTHS =
      List.of(
          QueueAttributeName.APPROXIMATE_NUMBER_OF_MESSAGES,
          QueueAttributeName.APPROXIMATE_NUMBER_OF_MESSAGES_NOT_VISIBLE,
          QueueAttributeName.APPROXIMATE_NUMBER_OF_MESSAGES_DELAYED);

  private record Sized(Message message, int bytes) {}

  /**
   * A call carries at most one message of each group. Any entry can fail alone, and a later one of
   * its group in the same call would overtake it.
   */
  @Override
  public void send(List<Message> messages) {
    Map<String, Deque<Sized>> byGroup = new LinkedHashMap<>();
    for (Message message : messages) {
      byGroup.computeIfAbsent(message.group(), group -> new ArrayDeque<>()).add(sized(message));
    }
    Deque<Deque<Sized>> groups = new ArrayDeque<>(byGroup.values());
    while (!groups.isEmpty()) {
      List<Message> batch = new ArrayList<>();
      List<Deque<Sized>> taken = new ArrayList<>();
      int room = MAX_BYTES;
      while (batch.size() < MAX_ENTRIES
          && !groups.isEmpty()
          && groups.getFirst().getFirst().bytes() <= room) {
        Deque<Sized> group = groups.removeFirst();
        Sized next = group.removeFirst();
        room -= next.bytes();
        batch.add(next.message());
        taken.add(group);
      }
      sendAll(batch);
      taken.stream().filter(group -> !group.isEmpty()).forEach(groups::add);
    }
  }

  private Sized sized(Message message) {
    int bytes = message.body().getBytes(UTF_8).length;
    if (bytes == 0 || bytes > MAX_BYTES) {
      throw Failure.failed(
          "Cannot send " + bytes + " bytes to " + url + ": a message holds 1 to " + MAX_BYTES);
    }
    return new Sized(message, bytes);
  }

  private void sendAll(List<Message> batch) {
    Map<String, SendMessageBatchRequestEntry> unsent = new LinkedHashMap<>();
    for (Message message : batch) {
      String id = Integer.toString(unsent.size());
      unsent.put(
          id,
          SendMessageBatchRequestEntry.builder()
              .id(id)
              .messageGroupId(message.group())
              .messageDeduplicationId(message.deduplicationId())
              .messageBody(message.body())
              .build());
    }
    String what = "send to the queue " + url;
    Retries retries = new Retries();
    while (true) {
      SendMessageBatchResponse reply =
          call(
              what,
              "sqs:SendMessage",
              sqs -> sqs.sendMessageBatch(ask -> ask.queueUrl(url).entries(unsent.values())));
      reply.successful().forEach(entry -> unsent.remove(entry.id()));
      if (unsent.isEmpty()) {
        return;
      }
      Optional<BatchResultErrorEntry> error = reply.failed().stream().findFirst();
      retries.pauseOrThrow(
          AwsErrors.ofEntry(
              what,
              "sqs:SendMessage",
              error.map(BatchResultErrorEntry::code).orElse(null),
              error.map(BatchResultErrorEntry::senderFault).orElse(false)));
    }
  }

  @Override
  public long backlog() {
    Map<QueueAttributeName, String> depths = attributes("measure", DEPTHS);
    return DEPTHS.stream().mapToLong(name -> Long.parseLong(depths.getOrDefault(name, "0"))).sum();
  }

  /**
   * The text attributes of up to ten messages, which stay visible. It counts as a receive, so it is
   * only for a queue that has no dead-letter queue.
   */
  public List<Map<String, String>> peekAtAttributes() {
    // Only a long poll is sure to find one of a few messages.
    return call(
            "look into the queue " + url,
            "sqs:ReceiveMessage",
            sqs ->
                sqs.receiveMessage(
                    ask ->
                        ask.queueUrl(url)
                            .maxNumberOfMessages(MAX_ENTRIES)
                            .messageAttributeNames("All")
                            .visibilityTimeout(0)
                            .waitTimeSeconds(1)))
        .messages()
        .stream()
        .map(
            message ->
                message.messageAttributes().entrySet().stream()
                    .filter(attribute -> attribute.getValue().stringValue() != null)
                    .collect(
                        Collectors.toMap(
                            Map.Entry::getKey, attribute -> attribute.getValue().stringValue())))
        .toList();
  }

  /** Makes a received message come back after this long. */
  public void changeVisibility(String receiptHandle, Duration delay) {
    int seconds = (int) Math.max(0, Math.min(delay.toSeconds(), MAX_VISIBILITY.toSeconds()));
    call(
        "put off a message of the queue " + url,
        "sqs:ChangeMessageVisibility",
        sqs ->
            sqs.changeMessageVisibility(
                ask -> ask.queueUrl(url).receiptHandle(receiptHandle).visibilityTimeout(seconds)));
  }

  /** Has SQS begin to move the messages of this dead-letter queue to another queue. */
  public void startMoveTo(SqsQueue destination) {
    String from = arn();
    String to = destination.arn();
    call(
        "move the messages of " + url,
        "sqs:StartMessageMoveTask, ReceiveMessage, DeleteMessage, GetQueueAttributes and SendMessage",
        sqs -> sqs.startMessageMoveTask(ask -> ask.sourceArn(from).destinationArn(to)));
  }

  private String arn() {
    QueueAttributeName name = QueueAttributeName.QUEUE_ARN;
    return requireNonNull(attributes("describe", List.of(name)).get(name));
  }

  private Map<QueueAttributeName, String> attributes(String verb, List<QueueAttributeName> names) {
    return call(
        verb + " the queue " + url,
        "sqs:GetQueueAttributes",
        sqs -> sqs.getQueueAttributes(ask -> ask.queueUrl(url).attributeNames(names)).attributes());
  }

  private <T> T call(String what, String action, Function<SqsClient, T> call) {
    return AwsErrors.call(what, action, () -> call.apply(client.get()));
  }
}
