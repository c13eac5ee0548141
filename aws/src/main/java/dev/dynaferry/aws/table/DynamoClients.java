package dev.dynaferry.aws.table;

import dev.dynaferry.aws.client.AssumedRole;
import dev.dynaferry.aws.client.AwsErrors;
import dev.dynaferry.aws.client.ClientFactory;
import dev.dynaferry.aws.client.CloudWatch;
import dev.dynaferry.aws.client.JsonClient;
import dev.dynaferry.aws.client.JsonService;
import dev.dynaferry.aws.client.Retries;
import dev.dynaferry.aws.client.SdkObjects;
import dev.dynaferry.aws.client.SdkSettings;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Json;
import dev.dynaferry.table.ChangeStream;
import dev.dynaferry.table.Connection;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.client.builder.AwsClientBuilder;
import software.amazon.awssdk.core.client.builder.SdkSyncClientBuilder;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.dynamodb.model.DescribeTableResponse;
import software.amazon.awssdk.services.dynamodb.model.TableDescription;
import software.amazon.awssdk.utils.Lazy;

/** DynamoDB through one connection: calls on tables are retried, and calls on items are not. */
public final class DynamoClients {
  private final ClientFactory aws;
  private final Connection asked;
  private final @Nullable AssumedRole role;
  private final Lazy<DynamoDbClient> tables;
  private final JsonClient json;
  private final CloudWatch cloudWatch;
  private final TableMetrics metrics = new TableMetrics(this::cloudWatch);
  private final Map<String, ChangeStream> streams = new ConcurrentHashMap<>();

  public DynamoClients(ClientFactory aws, Connection asked, @Nullable AssumedRole role) {
    this.aws = aws;
    this.asked = asked;
    this.role = role;
    tables =
        new Lazy<>(() -> SdkSettings.reading(() -> configure(DynamoDbClient.builder()).build()));
    json = jsonClient(JsonService.DYNAMODB, aws.givenEndpoint());
    cloudWatch = new CloudWatch(jsonClient(JsonService.CLOUDWATCH, aws.givenEndpoint()));
  }

  /** The connection that was asked for, with the caller's own settings filled in. */
  Connection connection() {
    return new Connection(
        aws.region(), asked.roleArn(), asked.externalId(), aws.dynamoEndpoint(), aws.profile());
  }

  <B extends AwsClientBuilder<B, ?> & SdkSyncClientBuilder<B, ?>> B configure(B builder) {
    aws.configure(builder);
    return role == null ? builder : builder.credentialsProvider(role);
  }

  JsonClient jsonClient(JsonService service, @Nullable String endpoint) {
    return aws.client(service, endpoint, role);
  }

  /** A table on a local server must not be taken for its namesake on AWS. */
  public CloudWatch cloudWatch() {
    if (aws.isRedirected(JsonService.DYNAMODB) && !aws.isRedirected(JsonService.CLOUDWATCH)) {
      throw Failure.failed(
          "Cannot use CloudWatch: DynamoDB has an endpoint of its own, and it has none. Set AWS_ENDPOINT_URL_CLOUDWATCH");
    }
    return cloudWatch;
  }

  TableMetrics metrics() {
    return metrics;
  }

  /** One handle for each stream, so that its callers share its limit on listings. */
  ChangeStream stream(String arn) {
    return streams.computeIfAbsent(
        arn, unknown -> new DynamoStream(this, aws.givenEndpoint(), arn));
  }

  /** A Writer describes its table for each batch, and for that it need not start an SDK client. */
  TableDescription describe(String table) {
    byte[] request = Json.bytes(Map.of("TableName", table));
    Supplier<DescribeTableResponse> call =
        () ->
            SdkObjects.reply(
                json.send("DescribeTable", table, request), DescribeTableResponse::builder);
    return Retries.of(() -> send("describe table " + table, "DescribeTable", call)).table();
  }

  /** Makes any other call that describes or changes tables. */
  public <T> T callOnTables(String what, String operation, Function<DynamoDbClient, T> call) {
    return sendRenewing(what, operation, () -> call.apply(tables.getValue()));
  }

  /** Makes one attempt at a call on items. */
  ItemReply callOnItems(String what, String operation, String table, byte[] body) {
    return send(what, operation, () -> ItemReply.parse(json.send(operation, table, body)));
  }

  /** If the role's session has expired, the call is repeated once with a new session. */
  <T> T sendRenewing(String what, String operation, Supplier<T> call) {
    try {
      return send(what, operation, call);
    } catch (Failure failure) {
      if (role == null || !AwsErrors.isExpiredToken(failure)) {
        throw failure;
      }
      return send(what, operation, call);
    }
  }

  private <T> T send(String what, String operation, Supplier<T> call) {
    // IAM knows a transaction only by its actions.
    String needs =
        operation.equals("TransactWriteItems")
            ? "dynamodb:PutItem and dynamodb:DeleteItem"
            : "dynamodb:" + operation;
    try {
      return AwsErrors.call(what, needs, call);
    } catch (Failure failure) {
      if (role != null && AwsErrors.isExpiredToken(failure)) {
        role.forget();
      }
      throw failure;
    }
  }
}
