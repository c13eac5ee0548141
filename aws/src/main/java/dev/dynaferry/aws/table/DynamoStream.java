package dev.dynaferry.aws.table;

import dev.dynaferry.aws.client.AwsErrors;
import dev.dynaferry.aws.client.JsonClient;
import dev.dynaferry.aws.client.JsonService;
import dev.dynaferry.aws.client.SdkSettings;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Json;
import dev.dynaferry.base.SystemHost;
import dev.dynaferry.table.ChangeStream;
import java.net.URI;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.retry.ClockSkew;
import software.amazon.awssdk.services.dynamodb.model.DescribeStreamRequest;
import software.amazon.awssdk.services.dynamodb.model.DescribeStreamResponse;
import software.amazon.awssdk.services.dynamodb.model.GetShardIteratorRequest;
import software.amazon.awssdk.services.dynamodb.model.ShardIteratorType;
import software.amazon.awssdk.services.dynamodb.model.StreamDescription;
import software.amazon.awssdk.services.dynamodb.model.StreamStatus;
import software.amazon.awssdk.services.dynamodb.streams.DynamoDbStreamsClient;
import software.amazon.awssdk.services.dynamodb.streams.DynamoDbStreamsClientBuilder;
import software.amazon.awssdk.utils.Lazy;

/** A DynamoDB stream. Listings and iterators are retried; reads of records, like scans, are not. */
final class DynamoStream implements ChangeStream {
  /** DynamoDB allows 10, and the stream may have another reader. */
  private static final int LISTINGS_A_SECOND = 8;

  private final DynamoClients clients;
  private final String arn;
  private final Lazy<DynamoDbStreamsClient> retrying;
  private final JsonClient records;
  private final CallRate listings = new CallRate(SystemHost.INSTANCE, LISTINGS_A_SECOND);

  DynamoStream(DynamoClients clients, @Nullable String tableEndpoint, String arn) {
    this.clients = clients;
    this.arn = arn;
    String endpoint = tableEndpoint == null ? null : endpointFor(tableEndpoint);
    retrying =
        new Lazy<>(
            () -> {
              DynamoDbStreamsClientBuilder builder =
                  clients.configure(DynamoDbStreamsClient.builder());
              return SdkSettings.reading(
                  (endpoint == null ? builder : builder.endpointOverride(URI.create(endpoint)))
                      ::build);
            });
    records = clients.jsonClient(JsonService.DYNAMODB_STREAMS, endpoint);
  }

  /** AWS serves streams on hosts of their own. A local server has one endpoint for both. */
  static String endpointFor(String tableEndpoint) {
    return tableEndpoint
        .strip()
        .replaceFirst(
            "(?i)://(?:dynamodb|\\d{12}\\.ddb)(-fips)?(\\.[\\w-]+\\.amazonaws\\.com)",
            "://streams.dynamodb$1$2")
        .replaceFirst(
            "(?i)://(?:dynamodb|\\d{12}\\.ddb)(-fips)?(\\.[\\w-]+\\.api\\.aws)",
            "://streams-dynamodb$1$2");
  }

  @Override
  public ChangeStream.Listing list() {
    List<Shard> shards = new ArrayList<>();
    Instant time = null;
    String last = null;
    do {
      DescribeStreamResponse reply = describe(last);
      time = time == null ? dateOf(reply) : time;
      StreamDescription page = reply.streamDescription();
      for (var shard : page.shards()) {
        var range = shard.sequenceNumberRange();
        shards.add(
            new Shard(
                shard.shardId(),
                shard.parentShardId(),
                range != null && range.endingSequenceNumber() != null));
      }
      last = page.lastEvaluatedShardId();
    } while (last != null);
    return new ChangeStream.Listing(List.copyOf(shards), time);
  }

  private Instant dateOf(DescribeStreamResponse reply) {
    return ClockSkew.getServerTime(reply.sdkHttpResponse())
        .orElseThrow(
            () ->
                failure(
                    Failure.Kind.FAILED,
                    "the reply has no Date header. Check any proxy, and the endpoint",
                    null));
  }

  private DescribeStreamResponse describe(@Nullable String afterShard) {
    DescribeStreamRequest request =
        DescribeStreamRequest.builder().streamArn(arn).exclusiveStartShardId(afterShard).build();
    listings.awaitTurn();
    DescribeStreamResponse reply =
        call("DescribeStream", () -> retrying.getValue().describeStream(request));
    if (reply.streamDescription().streamStatus() == StreamStatus.ENABLING) {
      throw failure(Failure.Kind.UNAVAILABLE, "it is still being turned on", null);
    }
    return reply;
  }

  @Override
  public String iteratorAfter(String shard, @Nullable String sequence) {
    return iterator(
        shard,
        request ->
            request
                .shardIteratorType(
                    sequence == null
                        ? ShardIteratorType.TRIM_HORIZON
                        : ShardIteratorType.AFTER_SEQUENCE_NUMBER)
                .sequenceNumber(sequence));
  }

  @Override
  public String iteratorAtTime(String shard, Instant time) {
    return iterator(
        shard,
        request -> request.shardIteratorType(ShardIteratorType.AT_TIMESTAMP).timestamp(time));
  }

  @Override
  public String iteratorAtEnd(String shard) {
    return iterator(shard, request -> request.shardIteratorType(ShardIteratorType.LATEST));
  }

  private String iterator(String shard, Consumer<GetShardIteratorRequest.Builder> place) {
    GetShardIteratorRequest request =
        GetShardIteratorRequest.builder()
            .streamArn(arn)
            .shardId(shard)
            .applyMutation(place)
            .build();
    String iterator =
        call("GetShardIterator", () -> retrying.getValue().getShardIterator(request))
            .shardIterator();
    if (iterator == null) {
      // The API lets a reply leave it out, as it might for a time after a closed shard's end.
      throw failure(
          request.timestamp() == null ? Failure.Kind.UNAVAILABLE : Failure.Kind.REFUSED,
          "the reply has no iterator",
          null);
    }
    return iterator;
  }

  @Override
  public Optional<Page> read(String iterator) {
    return AwsErrors.unless(
        AwsErrors.hasCode("ExpiredIteratorException"),
        () -> call("GetRecords", () -> records(iterator)));
  }

  private Page records(String iterator) {
    return RecordsReply.parse(
        records.send("GetRecords", arn, Json.bytes(Map.of("ShardIterator", iterator))));
  }

  private <T> T call(String operation, Supplier<T> call) {
    try {
      return clients.sendRenewing("read the stream " + arn, operation, call);
    } catch (Failure failure) {
      throw switch (AwsErrors.code(failure)) {
        case "UnknownOperationException" ->
            failure(Failure.Kind.FAILED, "the endpoint does not serve DynamoDB Streams", failure);
        case "ResourceNotFoundException" ->
            failure(
                Failure.Kind.MISSING,
                "it or its shard does not exist in this account and Region",
                failure);
        default -> failure;
      };
    }
  }

  private Failure failure(Failure.Kind kind, String reason, @Nullable Failure cause) {
    return new Failure(kind, "Cannot read the stream " + arn + ": " + reason, cause);
  }
}
