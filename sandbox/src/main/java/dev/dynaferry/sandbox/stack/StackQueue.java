package dev.dynaferry.sandbox.stack;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Json;
import dev.dynaferry.sandbox.gateway.Gateway;
import dev.dynaferry.sandbox.gateway.Queues;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** One of the template's queues, as AWS's own services reach it. */
record StackQueue(Queues service, String name, String arn, String url, Duration visibility) {
  private static final List<String> ATTRIBUTES =
      List.of(
          "FifoQueue",
          "ContentBasedDeduplication",
          "VisibilityTimeout",
          "DelaySeconds",
          "RedrivePolicy");

  /** Creates the queue, whose dead-letter queue must be there already. */
  static StackQueue create(Resource queue, Platform platform) {
    Resolver resolver = platform.resolver();
    ObjectNode request = Json.object().put("QueueName", resolver.name(queue));
    ObjectNode attributes = request.putObject("Attributes");
    for (String name : ATTRIBUTES) {
      JsonNode value = resolver.property(queue, name);
      if (!value.isMissingNode()) {
        attributes.put(name, value.isObject() ? value.toString() : value.asText());
      }
    }
    String deadLetters =
        resolver.property(queue, "RedrivePolicy").path("deadLetterTargetArn").asText();
    if (!deadLetters.isEmpty()
        && deadLetters.endsWith(".fifo") != queue.property("FifoQueue").asBoolean()) {
      throw Failure.failed(
          "Cannot deploy " + queue.id() + ": its dead-letter queue is of another type");
    }
    Queues service = platform.aws().gateway().queues();
    service.call("CreateQueue", request);
    return new StackQueue(
        service,
        resolver.name(queue),
        resolver.arn(queue),
        resolver.queueUrl(queue),
        Duration.ofSeconds(queue.property("VisibilityTimeout").asInt(30)));
  }

  /** Receives messages, in the form of a Lambda event's records. */
  List<JsonNode> receive(int limit) {
    ObjectNode request = request().put("MaxNumberOfMessages", Math.min(limit, 10));
    request.putArray("AttributeNames").add("All");
    request.putArray("MessageAttributeNames").add("All");
    return service
        .call("ReceiveMessage", request)
        .path("Messages")
        .valueStream()
        .map(this::record)
        .toList();
  }

  void delete(List<JsonNode> records) {
    callForEach("DeleteMessageBatch", records);
  }

  /** Makes messages visible again. The last goes first, so that a group comes back whole. */
  void release(List<JsonNode> records) {
    for (int index = records.size() - 1; index >= 0; index--) {
      callForEach("ChangeMessageVisibilityBatch", List.of(records.get(index)));
    }
  }

  /** How many messages it holds, whether waiting, in flight or delayed. */
  long size() {
    ObjectNode request = request();
    request.putArray("AttributeNames").add("All");
    return service
        .call("GetQueueAttributes", request)
        .path("Attributes")
        .propertyStream()
        .filter(attribute -> attribute.getKey().startsWith("ApproximateNumberOfMessages"))
        .mapToLong(attribute -> attribute.getValue().asLong())
        .sum();
  }

  void remove() {
    service.call("DeleteQueue", request());
  }

  private void callForEach(String action, List<JsonNode> records) {
    ObjectNode request = request();
    for (JsonNode record : records) {
      request
          .withArrayProperty("Entries")
          .addObject()
          .put("Id", record.path("messageId").asText())
          .put("ReceiptHandle", record.path("receiptHandle").asText())
          .put("VisibilityTimeout", 0);
    }
    if (!records.isEmpty()) {
      service.call(action, request);
    }
  }

  private JsonNode record(JsonNode message) {
    ObjectNode record =
        Json.object()
            .put("messageId", message.path("MessageId").asText())
            .put("receiptHandle", message.path("ReceiptHandle").asText())
            .put("body", message.path("Body").asText());
    record.set("attributes", message.path("Attributes"));
    ObjectNode attributes = record.putObject("messageAttributes");
    for (Map.Entry<String, JsonNode> attribute : message.path("MessageAttributes").properties()) {
      ObjectNode value = attributes.putObject(attribute.getKey());
      attribute
          .getValue()
          .forEachEntry(
              (field, content) ->
                  value.set(Character.toLowerCase(field.charAt(0)) + field.substring(1), content));
    }
    return record
        .put("md5OfBody", message.path("MD5OfBody").asText())
        .put("eventSource", "aws:sqs")
        .put("eventSourceARN", arn)
        .put("awsRegion", Gateway.REGION);
  }

  private ObjectNode request() {
    return Json.object().put("QueueUrl", url);
  }
}
