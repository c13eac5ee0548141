package dev.dynaferry.sandbox.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Json;
import dev.dynaferry.sandbox.gateway.protocol.Intent;
import dev.dynaferry.sandbox.gateway.protocol.Protocol;
import dev.dynaferry.sandbox.gateway.protocol.Refusal;
import dev.dynaferry.sandbox.gateway.protocol.Reply;
import dev.dynaferry.sandbox.gateway.protocol.Request;
import dev.dynaferry.sandbox.gateway.protocol.Service;
import dev.dynaferry.sandbox.gateway.protocol.Upstream;
import dev.dynaferry.sandbox.iam.Permission;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/** SQS: ElasticMQ, behind SQS's rules for message bodies and batches. */
public final class Queues extends Service {
  private static final int MAX_BYTES = 1 << 20;

  private final Upstream server;
  private final List<Watcher> watchers = new CopyOnWriteArrayList<>();

  Queues(Upstream server) {
    this.server = server;
  }

  /** Hears of what callers do to queues, which it knows by name. */
  public interface Watcher {
    /** A message is about to be sent by the holder of a key. */
    void sending(String accessKeyId, String queue, String body);

    /** A message in flight is about to be hidden for this long. */
    void hiding(String receiptHandle, Duration duration);

    /** A call may have made messages available. */
    void changed(String queue);
  }

  public void watch(Watcher watcher) {
    watchers.add(watcher);
  }

  public void unwatch(Watcher watcher) {
    watchers.remove(watcher);
  }

  /** Calls SQS as AWS's own services do: with no permission check, fault or entry in a log. */
  public JsonNode call(String action, JsonNode request) {
    Reply reply = send(action, request);
    if (!reply.succeeded()) {
      throw Failure.failed("Cannot call " + action + " in the sandbox: " + reply.object());
    }
    return reply.object();
  }

  @Override
  public Protocol protocol() {
    return Protocol.JSON;
  }

  @Override
  public Intent intent(Request request) {
    String action = request.target();
    String queue = queueName(request.json());
    String arn = String.join(":", "arn:aws:sqs", Gateway.REGION, Gateway.ACCOUNT, queue);
    Permission permission = new Permission("sqs:" + action.replaceFirst("Batch$", ""), arn);
    return new Intent(action, queue, messages(request).size(), List.of(permission));
  }

  @Override
  public Reply serve(Request request) {
    return servePartly(request, new BitSet());
  }

  @Override
  public Reply servePartly(Request request, BitSet leftOut) {
    String action = request.target();
    List<JsonNode> messages = messages(request);
    Reply reply;
    if (action.equals("SendMessageBatch")) {
      reply = sendBatch(request, messages, leftOut);
    } else if (action.equals("StartMessageMoveTask") && request.json().has("DestinationArn")) {
      String destination = lastName(request.json().path("DestinationArn").asText());
      reply = new MessageMove(this).run(queueName(request.json()), destination);
      watchers.forEach(watcher -> watcher.changed(destination));
    } else {
      for (JsonNode message : messages) {
        checkSize(size(message), "InvalidParameterValue");
        checkBody(message)
            .ifPresent(
                refusal -> {
                  throw refusal;
                });
        announce(request, message);
      }
      if (action.startsWith("ChangeMessageVisibility")) {
        announceHiding(request.json());
      }
      reply = server.call("AmazonSQS." + action, request.body());
    }
    if (!action.startsWith("Get") && !action.startsWith("List")) {
      watchers.forEach(watcher -> watcher.changed(queueName(request.json())));
    }
    return reply;
  }

  @Override
  public int written(Reply reply, int items) {
    return items - reply.object().path("Failed").size();
  }

  private Reply sendBatch(Request request, List<JsonNode> entries, BitSet leftOut) {
    checkEntries(entries);
    ObjectNode forwarded = Json.object().set("QueueUrl", request.json().get("QueueUrl"));
    ArrayNode accepted = forwarded.putArray("Entries");
    List<JsonNode> failed = new ArrayList<>();
    for (int position = 0; position < entries.size(); position++) {
      JsonNode entry = entries.get(position);
      Optional<Refusal> refusal =
          leftOut.get(position)
              ? Optional.of(new Refusal(500, "InternalError", "The sandbox injected this fault"))
              : checkBody(entry);
      if (refusal.isPresent()) {
        failed.add(
            Json.object()
                .put("Id", entry.path("Id").asText())
                .put("SenderFault", refusal.get().status() < 500)
                .put("Code", refusal.get().code())
                .put("Message", refusal.get().getMessage()));
      } else {
        announce(request, entry);
        accepted.add(entry);
      }
    }
    Reply reply =
        accepted.isEmpty() ? Reply.json(Json.object()) : send("SendMessageBatch", forwarded);
    if (!reply.succeeded() || failed.isEmpty()) {
      return reply;
    }
    ObjectNode merged = reply.object();
    merged.withArrayProperty("Successful");
    merged.withArrayProperty("Failed").addAll(failed);
    return Reply.json(merged);
  }

  private static void checkEntries(List<JsonNode> entries) {
    if (entries.isEmpty()) {
      throw new Refusal(400, "EmptyBatchRequest", "A batch needs at least one entry.");
    }
    if (entries.size() > 10) {
      throw new Refusal(400, "TooManyEntriesInBatchRequest", "A batch has at most 10 entries.");
    }
    Set<String> ids = new HashSet<>();
    for (JsonNode entry : entries) {
      String id = entry.path("Id").asText();
      if (!id.matches("[\\w-]{1,80}")) {
        throw new Refusal(400, "InvalidBatchEntryId", "An id is up to 80 of A-Z a-z 0-9 _ -");
      }
      if (!ids.add(id)) {
        throw new Refusal(400, "BatchEntryIdsNotDistinct", "Id " + id + " repeated.");
      }
    }
    checkSize(entries.stream().mapToLong(Queues::size).sum(), "BatchRequestTooLong");
  }

  private static void checkSize(long bytes, String code) {
    if (bytes > MAX_BYTES) {
      throw new Refusal(400, code, "At most " + MAX_BYTES + " bytes may be sent, not " + bytes);
    }
  }

  private static Optional<Refusal> checkBody(JsonNode message) {
    String body = message.path("MessageBody").asText();
    if (body.isEmpty()) {
      return Optional.of(new Refusal(400, "MissingParameter", "The message body is empty."));
    }
    return body.codePoints().allMatch(Queues::isAllowed)
        ? Optional.empty()
        : Optional.of(
            new Refusal(400, "InvalidMessageContents", "The body has a forbidden character."));
  }

  private static boolean isAllowed(int character) {
    return character == '\t'
        || character == '\n'
        || character == '\r'
        || (character >= 0x20 && character <= 0xD7FF)
        || (character >= 0xE000 && character <= 0xFFFD)
        || character >= 0x10000;
  }

  private static long size(JsonNode message) {
    long bytes = message.path("MessageBody").asText().getBytes(UTF_8).length;
    for (Map.Entry<String, JsonNode> attribute : message.path("MessageAttributes").properties()) {
      JsonNode value = attribute.getValue();
      String text =
          attribute.getKey() + value.path("DataType").asText() + value.path("StringValue").asText();
      bytes += text.getBytes(UTF_8).length;
      bytes += Base64.getDecoder().decode(value.path("BinaryValue").asText()).length;
    }
    return bytes;
  }

  private void announce(Request request, JsonNode message) {
    for (Watcher watcher : watchers) {
      watcher.sending(
          request.signature().accessKeyId(),
          queueName(request.json()),
          message.path("MessageBody").asText());
    }
  }

  private void announceHiding(JsonNode request) {
    Iterable<JsonNode> entries =
        request.has("Entries") ? request.path("Entries") : List.of(request);
    for (JsonNode entry : entries) {
      Duration duration = Duration.ofSeconds(entry.path("VisibilityTimeout").asLong());
      watchers.forEach(watcher -> watcher.hiding(entry.path("ReceiptHandle").asText(), duration));
    }
  }

  private Reply send(String action, JsonNode request) {
    return server.call("AmazonSQS." + action, Json.bytes(request));
  }

  private static List<JsonNode> messages(Request request) {
    return switch (request.target()) {
      case "SendMessage" -> List.of(request.json());
      case "SendMessageBatch" -> request.json().path("Entries").valueStream().toList();
      default -> List.of();
    };
  }

  private static String queueName(JsonNode request) {
    return Stream.of("QueueUrl", "QueueName", "SourceArn")
        .filter(request::has)
        .map(field -> lastName(request.path(field).asText()))
        .findFirst()
        .orElse("");
  }

  private static String lastName(String urlOrArn) {
    return urlOrArn.replaceFirst(".*[/:]", "");
  }
}
