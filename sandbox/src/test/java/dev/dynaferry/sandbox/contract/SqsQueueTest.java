package dev.dynaferry.sandbox.contract;

import static dev.dynaferry.contract.Failures.assertFails;
import static org.assertj.core.api.Assertions.assertThat;
import static software.amazon.awssdk.services.sqs.model.MessageSystemAttributeName.MESSAGE_GROUP_ID;

import dev.dynaferry.aws.Aws;
import dev.dynaferry.aws.queue.SqsQueue;
import dev.dynaferry.base.Failure;
import dev.dynaferry.contract.MessageQueueContract;
import dev.dynaferry.sandbox.gateway.Call;
import dev.dynaferry.sandbox.gateway.CallLog;
import dev.dynaferry.sandbox.gateway.Fault;
import dev.dynaferry.sandbox.gateway.Faults;
import dev.dynaferry.sandbox.server.LocalAws;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.QueueAttributeName;

class SqsQueueTest extends MessageQueueContract {
  private static final LocalAws LOCAL = LocalAws.shared();
  private static final Aws AWS = Aws.fromEnvironment(LOCAL.environment());
  private static final SqsClient SQS = AWS.configure(SqsClient.builder()).build();

  private final String name = "contract-" + UUID.randomUUID() + ".fifo";
  private final String url =
      SQS.createQueue(
              create ->
                  create.queueName(name).attributes(Map.of(QueueAttributeName.FIFO_QUEUE, "true")))
          .queueUrl();

  @Override
  public SqsQueue queue() {
    return AWS.queue(url);
  }

  @Override
  public List<Received> receive() {
    return SQS
        .receiveMessage(
            ask ->
                ask.queueUrl(url)
                    .maxNumberOfMessages(10)
                    .messageSystemAttributeNames(MESSAGE_GROUP_ID))
        .messages()
        .stream()
        .map(
            got ->
                new Received(
                    got.attributes().get(MESSAGE_GROUP_ID), got.body(), got.receiptHandle()))
        .toList();
  }

  @Override
  public void delete(String receipt) {
    SQS.deleteMessage(delete -> delete.queueUrl(url).receiptHandle(receipt));
  }

  @Override
  public void release(String receipt) {
    queue().changeVisibility(receipt, Duration.ZERO);
  }

  @Test
  void keepsOrderThroughPartlyFailedBatchesAndLostReplies() {
    Faults faults = LOCAL.gateway().faults();
    try (Faults.Injection partial = faults.times(3, Fault.partlyApplied(0.4), this::isSend);
        Faults.Injection lost = faults.times(2, Fault.lostReply(), this::isSend)) {
      queue().send(messages(30, 5));
      assertThat(partial.hits() + lost.hits()).isEqualTo(5);
    }
    assertDelivers(messages(30, 5));
  }

  @Test
  void sendsNothingPastAMessageThatKeepsFailing() {
    queue().send(messages(1, 1));
    try (Faults.Injection fault =
        LOCAL.gateway().faults().always(Fault.partlyApplied(0.1), this::isSend)) {
      assertFails(Failure.Kind.UNAVAILABLE, () -> queue().send(messages(5, 1).subList(1, 5)));
      assertThat(fault.hits()).isGreaterThan(1);
    }
    assertDelivers(messages(1, 1));
  }

  @Test
  void fillsCallsFromDifferentGroups() {
    try (CallLog log = LOCAL.gateway().record()) {
      queue().send(messages(25, 12));
      assertThat(log.calls(this::isSend)).extracting(Call::items).containsExactly(10, 10, 5);
    }
  }

  @Test
  void reportsAMissingQueue() {
    assertFails(
        Failure.Kind.MISSING,
        () -> AWS.queue(url.replace("contract", "absent")).send(messages(1, 1)));
  }

  private boolean isSend(Call call) {
    return call.is(name, "SendMessageBatch");
  }
}
