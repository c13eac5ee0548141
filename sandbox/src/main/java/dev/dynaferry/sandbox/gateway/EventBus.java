package dev.dynaferry.sandbox.gateway;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.base.Json;
import dev.dynaferry.sandbox.gateway.protocol.Intent;
import dev.dynaferry.sandbox.gateway.protocol.Protocol;
import dev.dynaferry.sandbox.gateway.protocol.Refusal;
import dev.dynaferry.sandbox.gateway.protocol.Reply;
import dev.dynaferry.sandbox.gateway.protocol.Request;
import dev.dynaferry.sandbox.gateway.protocol.Service;
import dev.dynaferry.sandbox.gateway.protocol.Wire;
import dev.dynaferry.sandbox.iam.Permission;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** EventBridge's default bus: PutEvents, and S3's events. */
public final class EventBus extends Service {
  private final List<JsonNode> received = Collections.synchronizedList(new ArrayList<>());
  private final List<Consumer<JsonNode>> subscribers = new CopyOnWriteArrayList<>();

  private volatile @Nullable List<JsonNode> withheld;

  EventBus() {}

  /** Runs an action whose S3 events reach nobody, and gives those events. */
  public List<JsonNode> withholdUploads(Runnable action) {
    List<JsonNode> lost = new CopyOnWriteArrayList<>();
    withheld = lost;
    try {
      action.run();
    } finally {
      withheld = null;
    }
    return lost;
  }

  /** The events that callers have put, oldest first, as a rule's target would get them. */
  public List<JsonNode> received() {
    return List.copyOf(received);
  }

  /** Passes on every event, before the call that causes it returns. */
  public void subscribe(Consumer<JsonNode> subscriber) {
    subscribers.add(subscriber);
  }

  public void unsubscribe(Consumer<JsonNode> subscriber) {
    subscribers.remove(subscriber);
  }

  JsonNode publish(String source, String detailType, List<String> resources, JsonNode detail) {
    ObjectNode event =
        Json.object()
            .put("version", "0")
            .put("id", UUID.randomUUID().toString())
            .put("detail-type", detailType)
            .put("source", source)
            .put("account", Gateway.ACCOUNT)
            .put("time", Instant.now().truncatedTo(ChronoUnit.SECONDS).toString())
            .put("region", Gateway.REGION);
    resources.forEach(event.putArray("resources")::add);
    event.set("detail", detail);
    List<JsonNode> lost = withheld;
    if (lost != null && source.equals("aws.s3")) {
      lost.add(event);
    } else {
      subscribers.forEach(subscriber -> subscriber.accept(event));
    }
    return event;
  }

  @Override
  public Protocol protocol() {
    return Protocol.JSON;
  }

  @Override
  public Intent intent(Request request) {
    List<Permission> permissions = new ArrayList<>();
    for (JsonNode entry : request.json().path("Entries")) {
      String bus = entry.path("EventBusName").asText("default");
      permissions.add(
          new Permission(
              "events:PutEvents",
              bus.startsWith("arn:") ? bus : request.arn("event-bus/" + bus),
              Map.of(
                  "events:source", entry.path("Source").asText(),
                  "events:detail-type", entry.path("DetailType").asText())));
    }
    return new Intent(request.target(), "", 0, permissions);
  }

  @Override
  public Reply serve(Request request) {
    if (!request.target().equals("PutEvents")) {
      throw Refusal.unsupported("events:" + request.target());
    }
    JsonNode entries = request.json().path("Entries");
    if (entries.isEmpty() || entries.size() > 10 || request.body().length > 256 * 1024) {
      throw Refusal.invalid("PutEvents takes 1 to 10 entries, of 256 KB in all");
    }
    ObjectNode reply = Json.object().put("FailedEntryCount", 0);
    for (JsonNode entry : entries) {
      JsonNode event =
          publish(
              entry.path("Source").asText(),
              entry.path("DetailType").asText(),
              entry.path("Resources").valueStream().map(JsonNode::asText).toList(),
              Wire.parse(entry.path("Detail").asText("{}")));
      received.add(event);
      reply.withArray("Entries").addObject().set("EventId", event.get("id"));
    }
    return Reply.json(reply);
  }
}
