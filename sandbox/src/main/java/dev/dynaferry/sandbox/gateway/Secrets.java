package dev.dynaferry.sandbox.gateway;

import dev.dynaferry.base.Json;
import dev.dynaferry.sandbox.gateway.protocol.Intent;
import dev.dynaferry.sandbox.gateway.protocol.Protocol;
import dev.dynaferry.sandbox.gateway.protocol.Refusal;
import dev.dynaferry.sandbox.gateway.protocol.Reply;
import dev.dynaferry.sandbox.gateway.protocol.Request;
import dev.dynaferry.sandbox.gateway.protocol.Service;
import dev.dynaferry.sandbox.iam.Permission;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/** Secrets Manager's GetSecretValue, for the secrets that deployed stacks have generated. */
public final class Secrets extends Service {
  private final Map<String, String> byArn = new ConcurrentHashMap<>();

  Secrets() {}

  /** Creates a secret with a random text, or gives it a new one. */
  public void generate(String arn) {
    byArn.put(arn, UUID.randomUUID().toString());
  }

  @Override
  public Protocol protocol() {
    return Protocol.JSON;
  }

  @Override
  public Intent intent(Request request) {
    String arn = request.json().path("SecretId").asText();
    return new Intent(
        request.target(), arn, new Permission("secretsmanager:" + request.target(), arn));
  }

  @Override
  public Reply serve(Request request) {
    if (!request.target().equals("GetSecretValue")) {
      throw Refusal.unsupported("secretsmanager:" + request.target());
    }
    String arn = request.json().path("SecretId").asText();
    String text = byArn.get(arn);
    if (text == null) {
      throw new Refusal(400, "ResourceNotFoundException", "There is no secret " + arn);
    }
    return Reply.json(Json.object().put("ARN", arn).put("SecretString", text));
  }
}
