package dev.dynaferry.sandbox.gateway;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.sandbox.gateway.protocol.Intent;
import dev.dynaferry.sandbox.gateway.protocol.Protocol;
import dev.dynaferry.sandbox.gateway.protocol.Refusal;
import dev.dynaferry.sandbox.gateway.protocol.Reply;
import dev.dynaferry.sandbox.gateway.protocol.Request;
import dev.dynaferry.sandbox.gateway.protocol.Service;
import dev.dynaferry.sandbox.gateway.protocol.Wire;
import dev.dynaferry.sandbox.iam.Permission;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** CloudFormation's DescribeStacks, for the stacks deployed in the sandbox. */
public final class Stacks extends Service {
  private final Map<String, String> descriptions = new ConcurrentHashMap<>();

  Stacks() {}

  /** Makes a stack known, with the resolved Outputs section of its template. */
  public void add(String name, String id, JsonNode outputs) {
    String members =
        outputs
            .propertyStream()
            .map(
                output ->
                    Wire.element(
                        "member",
                        Wire.text("OutputKey", output.getKey()),
                        Wire.text("OutputValue", output.getValue().path("Value").asText()),
                        Wire.text("Description", output.getValue().path("Description").asText())))
            .collect(Collectors.joining());
    descriptions.put(
        name,
        Wire.element(
            "member",
            Wire.text("StackName", name),
            Wire.text("StackId", id),
            Wire.text("StackStatus", "CREATE_COMPLETE"),
            Wire.text("CreationTime", Instant.ofEpochMilli(System.currentTimeMillis())),
            Wire.element("Outputs", members)));
  }

  public void remove(String name) {
    descriptions.remove(name);
  }

  @Override
  public Protocol protocol() {
    return Protocol.QUERY;
  }

  @Override
  public Intent intent(Request request) {
    String action = request.form().getOrDefault("Action", "");
    String name = request.form().getOrDefault("StackName", "");
    return new Intent(
        action,
        name,
        new Permission("cloudformation:" + action, request.arn("stack/" + name + "/*")));
  }

  @Override
  public Reply serve(Request request) {
    String action = request.form().getOrDefault("Action", "");
    if (!action.equals("DescribeStacks")) {
      throw Refusal.unsupported("cloudformation:" + action);
    }
    String name = request.form().get("StackName");
    String members = name == null ? String.join("", descriptions.values()) : descriptions.get(name);
    if (members == null) {
      throw new Refusal(400, "ValidationError", "Stack with id " + name + " does not exist");
    }
    return Reply.result(action, Wire.element("Stacks", members));
  }
}
