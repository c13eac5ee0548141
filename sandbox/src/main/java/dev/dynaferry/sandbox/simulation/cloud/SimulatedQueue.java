package dev.dynaferry.sandbox.simulation.cloud;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.base.Json;
import dev.dynaferry.fake.FakeQueue;
import dev.dynaferry.fake.FakeQueue.Delivery;
import dev.dynaferry.queue.Message;
import dev.dynaferry.queue.MessageQueue;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A FIFO queue, and the event source mapping that hands its messages to a function. */
public final class SimulatedQueue implements MessageQueue {
  /** Two workers on one of these could reorder writes, which is why the task queue is FIFO. */
  private static final Set<String> REACHING_A_TABLE =
      Set.of(
          "prepare",
          "write-canary",
          "delete-canary",
          "write",
          "delete",
          "send",
          "send-earlier",
          "follow");

  /**
   * Who takes the messages, and how.
   *
   * @param owner the dataset or target, if the messages are its tasks
   */
  record Mapping(
      SimulatedFunction function, int batchSize, int concurrency, @Nullable String owner) {}

  private final Cloud cloud;
  private final FakeQueue queue;
  private final @Nullable SimulatedQueue deadLetters;
  private final Map<String, Instant> sent = new HashMap<>();
  private @Nullable Mapping mapping;
  private Instant nextPoll = Instant.MAX;
  private int busy;
  private boolean deliveredAgain;

  SimulatedQueue(
      Cloud cloud, Duration visibility, int maxReceives, @Nullable SimulatedQueue deadLetters) {
    this.cloud = cloud;
    this.deadLetters = deadLetters;
    this.queue =
        new FakeQueue(
            cloud.scheduler,
            visibility,
            maxReceives,
            deadLetters == null ? null : deadLetters.queue);
  }

  void deliverTo(Mapping chosen) {
    mapping = chosen;
  }

  @Override
  public void send(List<Message> messages) {
    queue.send(messages);
    pollSoon();
  }

  @Override
  public long backlog() {
    return queue.backlog();
  }

  void changeVisibility(String receipt, Duration delay) {
    queue.changeVisibility(receipt, delay);
    pollSoon();
  }

  public List<Message> messages() {
    return queue.messages();
  }

  public boolean hasDeliveredAgain() {
    return deliveredAgain;
  }

  boolean hasWork() {
    return mapping != null && backlog() > 0;
  }

  private void pollSoon() {
    Mapping to = mapping;
    if (to == null || busy >= to.concurrency()) {
      return;
    }
    Instant due = queue.nextDelivery().orElse(Instant.MAX);
    if (due.isBefore(nextPoll)) {
      nextPoll = due;
      cloud.scheduler.after(
          Duration.between(cloud.scheduler.now(), due),
          () -> {
            nextPoll = Instant.MAX;
            poll(to);
          });
    }
  }

  private void poll(Mapping to) {
    long dead = deadLetters == null ? 0 : deadLetters.backlog();
    while (busy < to.concurrency()) {
      List<Delivery> batch = queue.receive(1 + cloud.random.nextInt(to.batchSize()));
      if (batch.isEmpty()) {
        break;
      }
      if (!cloud.faults.strikes(Fault.WASTED_DELIVERY)) {
        deliver(batch, to);
      }
    }
    if (deadLetters != null && deadLetters.backlog() > dead) {
      cloud.faults.note(Fault.DEAD_LETTER);
      deadLetters.pollSoon();
    }
    pollSoon();
  }

  private void deliver(List<Delivery> batch, Mapping to) {
    JsonNode event = event(batch);
    Message first = batch.get(0).message();
    Worker.Task task = to.owner() == null ? null : taskOf(to.owner(), first);
    deliveredAgain |= batch.stream().anyMatch(delivery -> delivery.receiveCount() > 1);
    busy++;
    to.function()
        .invoke(
            event,
            task,
            reply -> {
              busy--;
              reply.ifPresent(handled -> acknowledge(batch, handled));
              pollSoon();
            });
    if (task != null
        && !REACHING_A_TABLE.contains(task.stage())
        && cloud.faults.strikes(Fault.SECOND_WORKER)) {
      // Its receipt is outdated, so it cannot free the group for a third.
      JsonNode outdated = event.deepCopy();
      ((ObjectNode) outdated.path("Records").path(0)).put("receiptHandle", "outdated");
      to.function().invoke(outdated, task, reply -> {});
    }
    if (task != null && cloud.faults.strikes(Fault.LATE_DUPLICATE)) {
      Message again = new Message(first.group(), cloud.scheduler.uniqueName(), first.body());
      cloud.later(Duration.ofMillis(1L << cloud.random.nextInt(21)), () -> send(List.of(again)));
    }
  }

  private void acknowledge(List<Delivery> batch, JsonNode reply) {
    List<String> failed = reply.findValuesAsText("itemIdentifier");
    int kept =
        cloud.faults.strikes(Fault.LOST_ACKNOWLEDGEMENT, batch.size())
            ? cloud.random.nextInt(batch.size())
            : batch.size();
    for (Delivery delivery : batch.subList(0, kept)) {
      if (!failed.contains(delivery.id())) {
        queue.delete(delivery.receipt());
      }
    }
  }

  private JsonNode event(List<Delivery> batch) {
    ObjectNode event = Json.object();
    ArrayNode records = event.putArray("Records");
    for (Delivery delivery : batch) {
      Instant time = sent.computeIfAbsent(delivery.id(), id -> cloud.scheduler.now());
      records
          .addObject()
          .put("messageId", delivery.id())
          .put("receiptHandle", delivery.receipt())
          .put("body", delivery.message().body())
          .putObject("attributes")
          .put("MessageGroupId", delivery.message().group())
          .put("ApproximateReceiveCount", Integer.toString(delivery.receiveCount()))
          .put("SentTimestamp", Long.toString(time.toEpochMilli()));
    }
    return event;
  }

  private static Worker.@Nullable Task taskOf(String owner, Message message) {
    JsonNode body = Json.read(message.body().getBytes(UTF_8), JsonNode.class, "a task");
    JsonNode attempt = body.path("attempt");
    return attempt.isMissingNode()
        ? null
        : new Worker.Task(
            owner,
            attempt.path("run").asText(),
            attempt.path("number").asInt(),
            body.path("step").path("stage").asText());
  }
}
