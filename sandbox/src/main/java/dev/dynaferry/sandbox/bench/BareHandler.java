package dev.dynaferry.sandbox.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.amazonaws.services.lambda.runtime.Context;
import com.amazonaws.services.lambda.runtime.RequestStreamHandler;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.dynamodb.model.WriteRequest;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.ObjectIdentifier;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.SendMessageBatchRequestEntry;

/**
 * Makes the calls that its event names, each with the least that it can carry, and nothing else. It
 * is copied into the Lambda asset as one class file, so it may use only the SDK.
 */
public final class BareHandler implements RequestStreamHandler {
  /** The name of its table, queue and file. */
  static final String NAME = "Bare";

  private final String bucket = System.getenv("BUCKET");
  private @Nullable DynamoDbClient dynamo;
  private @Nullable S3Client s3;
  private @Nullable SqsClient sqs;

  @Override
  public void handleRequest(InputStream event, OutputStream reply, Context context)
      throws IOException {
    for (String action : new String(event.readAllBytes(), UTF_8).split(" ")) {
      switch (action) {
        case "DescribeTable" -> dynamo().describeTable(call -> call.tableName(NAME));
        case "Scan" -> dynamo().scan(call -> call.tableName(NAME).limit(1));
        case "BatchWriteItem" ->
            dynamo().batchWriteItem(call -> call.requestItems(Map.of(NAME, List.of(put()))));
        case "GetObject" -> s3().getObjectAsBytes(call -> call.bucket(bucket).key(NAME));
        case "HeadObject" -> s3().headObject(call -> call.bucket(bucket).key(NAME));
        case "PutObject" ->
            s3().putObject(call -> call.bucket(bucket).key(NAME), RequestBody.fromString("x"));
        case "ListObjectsV2" -> s3().listObjectsV2(call -> call.bucket(bucket).prefix(NAME));
        case "DeleteObjects" ->
            s3().deleteObjects(
                    call ->
                        call.bucket(bucket)
                            .delete(
                                batch ->
                                    batch.objects(
                                        ObjectIdentifier.builder().key("absent").build())));
        case "SendMessageBatch" ->
            sqs()
                .sendMessageBatch(
                    call ->
                        call.queueUrl(System.getenv("QUEUE"))
                            .entries(
                                SendMessageBatchRequestEntry.builder()
                                    .id("0")
                                    .messageBody("x")
                                    .build()));
        default ->
            throw new IllegalArgumentException("The bare handler cannot make the call " + action);
      }
    }
    reply.write("{}".getBytes(UTF_8));
  }

  private static WriteRequest put() {
    AttributeValue key = AttributeValue.fromS("x");
    return WriteRequest.builder().putRequest(put -> put.item(Map.of("pk", key, "sk", key))).build();
  }

  private DynamoDbClient dynamo() {
    if (dynamo == null) {
      dynamo = DynamoDbClient.create();
    }
    return dynamo;
  }

  private S3Client s3() {
    if (s3 == null) {
      s3 = S3Client.builder().forcePathStyle(true).build();
    }
    return s3;
  }

  private SqsClient sqs() {
    if (sqs == null) {
      sqs = SqsClient.create();
    }
    return sqs;
  }
}
