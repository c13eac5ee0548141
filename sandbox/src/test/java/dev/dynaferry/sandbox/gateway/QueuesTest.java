package dev.dynaferry.sandbox.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dynaferry.sandbox.server.LocalAws;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.BatchRequestTooLongException;
import software.amazon.awssdk.services.sqs.model.InvalidMessageContentsException;
import software.amazon.awssdk.services.sqs.model.Message;
import software.amazon.awssdk.services.sqs.model.SendMessageBatchRequestEntry;
import software.amazon.awssdk.services.sqs.model.SendMessageBatchResponse;
import software.amazon.awssdk.services.sqs.model.SqsException;

class QueuesTest {
  private static final LocalAws AWS = LocalAws.shared();
  private static final SqsClient SQS = AWS.client(SqsClient.builder());

  private final String name = "queue-" + UUID.randomUUID();
  private final String url = SQS.createQueue(create -> create.queueName(name)).queueUrl();

  @Test
  void carriesAMessageOfExactlyOneMebibyte() {
    String body = "é".repeat(1 << 19);
    send(body);

    assertThat(url).startsWith(AWS.endpoint().toString());
    assertThat(receive()).containsExactly(body);
    assertThatThrownBy(() -> send(body + "x")).isInstanceOf(SqsException.class);
  }

  @Test
  void refusesEmptyBodiesAndForbiddenCharacters() {
    assertThatThrownBy(() -> send("")).isInstanceOf(SqsException.class);
    for (int character : new int[] {1, 0xFFFE, 0xFFFF}) {
      assertThatThrownBy(() -> send("a" + (char) character))
          .isInstanceOf(InvalidMessageContentsException.class);
    }
    assertThat(receive()).isEmpty();
  }

  @Test
  void limitsTheSizeOfAWholeBatch() {
    assertThatThrownBy(() -> sendBatch(Collections.nCopies(2, "x".repeat(600_000))))
        .isInstanceOf(BatchRequestTooLongException.class);
  }

  @Test
  void sendsJustTheEntriesThatItReportsAsSent() {
    try (CallLog log = AWS.gateway().record()) {
      AWS.gateway()
          .faults()
          .times(1, Fault.partlyApplied(0.5), call -> call.resource().equals(name));
      SendMessageBatchResponse reply = sendBatch(List.of("0", "1", "2", "3"));

      assertThat(reply.failed()).hasSize(2).noneMatch(entry -> entry.senderFault());
      assertThat(log.calls(call -> call.is(name, "SendMessageBatch")))
          .extracting(Call::written)
          .containsExactly(2);
      assertThat(receive())
          .containsExactlyInAnyOrderElementsOf(
              reply.successful().stream().map(entry -> entry.id()).toList());
    }
  }

  private void send(String body) {
    SQS.sendMessage(send -> send.queueUrl(url).messageBody(body));
  }

  private SendMessageBatchResponse sendBatch(List<String> bodies) {
    List<SendMessageBatchRequestEntry> entries =
        IntStream.range(0, bodies.size())
            .mapToObj(
                id ->
                    SendMessageBatchRequestEntry.builder()
                        .id("" + id)
                        .messageBody(bodies.get(id))
                        .build())
            .toList();
    return SQS.sendMessageBatch(batch -> batch.queueUrl(url).entries(entries));
  }

  private List<String> receive() {
    return SQS
        .receiveMessage(receive -> receive.queueUrl(url).maxNumberOfMessages(10))
        .messages()
        .stream()
        .map(Message::body)
        .toList();
  }
}
