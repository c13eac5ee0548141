package dev.dynaferry.sandbox.gateway;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.base.Json;
import dev.dynaferry.sandbox.gateway.protocol.Reply;

/** StartMessageMoveTask, which ElasticMQ accepts for FIFO queues without moving anything. */
final class MessageMove {
  private final Queues queues;

  MessageMove(Queues queues) {
    this.queues = queues;
  }

  /** Moves all that can be received, as new messages in their old groups. */
  Reply run(String source, String destination) {
    String from = url(source);
    String to = url(destination);
    ObjectNode receive = Json.object().put("QueueUrl", from).put("MaxNumberOfMessages", 10);
    receive.put("WaitTimeSeconds", 0).putArray("MessageSystemAttributeNames").add("All");
    JsonNode messages;
    do {
      messages = queues.call("ReceiveMessage", receive).path("Messages");
      for (JsonNode message : messages) {
        queues.call(
            "SendMessage",
            Json.object()
                .put("QueueUrl", to)
                .put("MessageBody", message.path("Body").asText())
                .put("MessageGroupId", message.path("Attributes").path("MessageGroupId").asText())
                .put("MessageDeduplicationId", message.path("MessageId").asText()));
        queues.call(
            "DeleteMessage",
            Json.object()
                .put("QueueUrl", from)
                .put("ReceiptHandle", message.path("ReceiptHandle").asText()));
      }
    } while (!messages.isEmpty());
    return Reply.json(Json.object().put("TaskHandle", source));
  }

  private String url(String queue) {
    return queues
        .call("GetQueueUrl", Json.object().put("QueueName", queue))
        .path("QueueUrl")
        .asText();
  }
}
