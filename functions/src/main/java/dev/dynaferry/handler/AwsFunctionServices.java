package dev.dynaferry.handler;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.aws.Aws;
import dev.dynaferry.aws.catalog.GlueCatalog;
import dev.dynaferry.aws.client.AwsErrors;
import dev.dynaferry.aws.client.JsonClient;
import dev.dynaferry.aws.client.JsonService;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Host;
import dev.dynaferry.base.Json;
import dev.dynaferry.base.SystemHost;
import dev.dynaferry.config.Workers;
import dev.dynaferry.config.deploy.Deployment;
import dev.dynaferry.engine.Tuning;
import dev.dynaferry.expression.MaskKey;
import dev.dynaferry.queue.MessageQueue;
import dev.dynaferry.sink.snapshot.Catalog;
import dev.dynaferry.store.Stores;
import dev.dynaferry.table.Tables;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The services that a function's environment points to. */
final class AwsFunctionServices implements FunctionServices {
  private final Host host;
  private final Aws aws;
  private final JsonClient glue;
  private final JsonClient secrets;
  private final JsonClient events;
  private final Map<String, String> environment;
  private @Nullable MaskKey maskKey;
  private Instant maskKeyExpires = Instant.MIN;

  AwsFunctionServices(Map<String, String> environment, Clock clock) {
    this.host = SystemHost.on(clock);
    Map<String, String> variables = new HashMap<>(environment);
    Deployment.endpoint(environment).ifPresent(url -> variables.put("AWS_ENDPOINT_URL", url));
    this.aws = Aws.fromEnvironment(variables);
    this.glue = aws.client(JsonService.GLUE);
    this.secrets = aws.client(JsonService.SECRETS_MANAGER);
    this.events = aws.client(JsonService.EVENTBRIDGE);
    this.environment = environment;
  }

  @Override
  public Host host() {
    return host;
  }

  @Override
  public Tuning tuning(Workers workers) {
    return Tuning.onLambda(workers.concurrency(), workers.memoryMb()).withStepTimeFrom(environment);
  }

  @Override
  public Stores stores() {
    return aws;
  }

  @Override
  public Tables tables() {
    return aws;
  }

  @Override
  public Catalog catalog(String database) {
    return new GlueCatalog(glue, database);
  }

  @Override
  public MessageQueue queue(String url) {
    return aws.queue(url);
  }

  /**
   * Read again now and then, since a follower keeps its instance warm for long after a new key is
   * stored.
   */
  @Override
  public synchronized MaskKey maskKey() {
    if (maskKey == null || host().now().isAfter(maskKeyExpires)) {
      maskKey = new MaskKey(secret(environment.getOrDefault(Deployment.MASK_SECRET, "")));
      maskKeyExpires = host().now().plus(Duration.ofMinutes(5));
    }
    return maskKey;
  }

  @Override
  public void changeVisibility(String queueUrl, String receipt, Duration delay) {
    aws.queue(queueUrl).changeVisibility(receipt, delay);
  }

  @Override
  public void putEvent(String source, String detailType, String detailJson) {
    String what = "put an event on the default bus";
    ObjectNode request = Json.object();
    request
        .putArray("Entries")
        .addObject()
        .put("Source", source)
        .put("DetailType", detailType)
        .put("Detail", detailJson);
    for (JsonNode result : events.call(what, "PutEvents", request).path("Entries")) {
      if (result.hasNonNull("ErrorCode")) {
        throw AwsErrors.ofEntry(what, "events:PutEvents", result.path("ErrorCode").asText(), true);
      }
    }
  }

  /** The current text of a secret in Secrets Manager. */
  private String secret(String arn) {
    String text =
        secrets
            .call("read the secret " + arn, "GetSecretValue", Json.object().put("SecretId", arn))
            .path("SecretString")
            .textValue();
    if (text == null || text.isEmpty()) {
      throw Failure.failed("Cannot use the secret %s: it holds no text", arn);
    }
    return text;
  }
}
