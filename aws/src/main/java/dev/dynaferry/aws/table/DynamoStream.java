package dev.dynaferry.aws.table;

import dev.dynaferry.aws.client.AwsErrors;
import dev.dynaferry.aws.client.JsonClient;
import dev.dynaferry.aws.client.JsonService;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Json;
import dev.dynaferry.base.SystemHost;
import dev.dynaferry.table.ChangeStream;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.dynamodb.model.DescribeStreamRequest;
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
              return (endpoint == null ? builder : builder.endpointOverride(URI.create(endpoint)))
                  .build();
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
  public List<Shard> shards() {
    List<Shard> shards = new ArrayList<>();
    String last = null;
    do {
      StreamDescription page = describe(last);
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
    return List.copyOf(shards);
  }

  private StreamDescription describe(@Nullable String afterShard) {
    DescribeStreamRequest request =
        DescribeStreamRequest.builder().streamArn(arn).exclusiveStartShardId(afterShard).build();
    listings.awaitTurn();
    StreamDescription page =
        call("DescribeStream", () -> retrying.getValue().describeStream(request))
            .streamDescription();
    if (page.streamStatus() == StreamStatus.ENABLING) {
      throw failure(Failure.Kind.UNAVAILABLE, "it is still being turned on", null);
    }
    return page;
  }

  @Override
  public String iteratorAfter(String shard, @Nullable String sequence) {
    return iterator(
        shard,
        sequence == null ? ShardIteratorType.TRIM_HORIZON : ShardIteratorType.AFTER_SEQUENCE_NUMBER,
        sequence);
  }

  @Override
  public String iteratorAtEnd(String shard) {
    return iterator(shard, ShardIteratorType.LATEST, null);
  }

  private String iterator(String shard, ShardIteratorType type, @Nullable String sequence) {
    GetShardIteratorRequest request =
        GetShardIteratorRequest.builder()
            .streamArn(arn)
            .shardId(shard)
            .shardIteratorType(type)
            .sequenceNumber(sequence)
            .build();
    return call("GetShardIterator", () -> retrying.getValue().getShardIterator(request))
        .shardIterator();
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
