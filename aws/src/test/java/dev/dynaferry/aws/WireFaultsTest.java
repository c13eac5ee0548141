package dev.dynaferry.aws;

import static dev.dynaferry.contract.Failures.assertFails;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import dev.dynaferry.aws.http.ProxySettings;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.SystemHost;
import dev.dynaferry.contract.TableContract;
import dev.dynaferry.item.Item;
import dev.dynaferry.store.FileInfo;
import dev.dynaferry.store.FileStore;
import dev.dynaferry.table.ChangeStream;
import dev.dynaferry.table.Connection;
import dev.dynaferry.table.Recovery;
import dev.dynaferry.table.ScanOptions;
import dev.dynaferry.table.Table;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.time.Instant;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Phaser;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;

/** The adapters against replies that the sandbox's servers never give. */
class WireFaultsTest {
  private record Seen(String range, String ifMatch, String body, int port) {}

  private final HttpServer server = Loopback.bind();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Queue<HttpHandler> script = new ConcurrentLinkedQueue<>();
  private final Queue<Seen> seen = new ConcurrentLinkedQueue<>();
  private final Aws aws =
      new Aws(
          new Aws.Options(
              "us-east-1",
              "http://127.0.0.1:" + server.getAddress().getPort(),
              null,
              AwsBasicCredentials.create("test", "test"),
              new ProxySettings("", "", "")));
  private final Table table = aws.open(Connection.OWN, "orders");
  private final FileStore store = aws.open("s3://bucket");

  @BeforeEach
  void serve() {
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            seen.add(
                new Seen(
                    exchange.getRequestHeaders().getFirst("Range"),
                    exchange.getRequestHeaders().getFirst("If-Match"),
                    new String(exchange.getRequestBody().readAllBytes(), UTF_8),
                    exchange.getRemoteAddress().getPort()));
            script.remove().handle(exchange);
          }
        });
    server.setExecutor(threads);
    server.start();
  }

  @AfterEach
  void stop() {
    server.stop(0);
    threads.shutdownNow();
  }

  private static void send(HttpExchange exchange, String body, int missingBytes)
      throws IOException {
    byte[] bytes = body.replace('\'', '"').getBytes(UTF_8);
    exchange.getResponseHeaders().set("ETag", "\"tag\"");
    exchange.sendResponseHeaders(200, (long) bytes.length + missingBytes);
    exchange.getResponseBody().write(bytes);
    exchange.getResponseBody().flush();
  }

  private void reply(String body) {
    script.add(exchange -> send(exchange, body, 0));
  }

  private void replyCutOff(String start, int missingBytes) {
    script.add(
        exchange -> {
          send(exchange, start, missingBytes);
          exchange.getResponseBody().close();
        });
  }

  @Test
  void saysThatAnEndpointsHostMayHaveNoUnderscore() {
    Aws misnamed = aws.with(null, "http://my_db.localhost:9", null);

    assertFails(Failure.Kind.BAD_INPUT, () -> misnamed.list(Connection.OWN))
        .hasMessageContaining("underscore");
    assertFails(Failure.Kind.BAD_INPUT, misnamed.open(Connection.OWN, "orders")::describe);
  }

  @ParameterizedTest
  @CsvSource({"aws.useFipsEndpoint, true, FIPS", "aws.useDualstackEndpoint, maybe, maybe"})
  void aMistakeInTheSdksSettingsIsBadInputAndNoFaultOfTheNetwork(
      String property, String value, String named) {
    System.setProperty(property, value);
    try {
      for (Runnable call :
          List.<Runnable>of(
              table::describe,
              () -> aws.list(Connection.OWN),
              () -> store.read("f"),
              aws::account)) {
        assertFails(Failure.Kind.BAD_INPUT, call::run)
            .hasMessageContainingAll("AWS settings", named)
            .hasMessageNotContaining("network");
      }
    } finally {
      System.clearProperty(property);
    }
    assertThat(seen).isEmpty();
  }

  @Test
  void anExportIsGivenTheKeyThatItsBucketEncryptsWith() {
    script.add(
        exchange -> {
          exchange.getResponseHeaders().set("x-amz-server-side-encryption", "aws:kms");
          exchange.getResponseHeaders().set("x-amz-server-side-encryption-aws-kms-key-id", "k-1");
          exchange.sendResponseHeaders(200, -1);
        });
    reply("<DeleteResult/>");
    reply("{'ExportDescription':{'ExportArn':'arn:table/orders/export/7'}}");
    String key = store.keyOfNewFile("probe").orElseThrow();

    String export =
        table
            .recovery()
            .start(new Recovery.Request("t", "arn", "s3://bucket/a", key, null, Instant.EPOCH));

    assertThat(export).isEqualTo("7");
    assertThat(List.copyOf(seen).get(2).body())
        .contains("\"S3SseAlgorithm\":\"KMS\"", "\"S3SseKmsKeyId\":\"k-1\"");
  }

  @Test
  void neverResendsAWriteWhoseConnectionDropped() {
    reply("{}");
    script.add(HttpExchange::close);
    table.writeBatch(TableContract.keys(1), List.of());
    assertFails(Failure.Kind.UNAVAILABLE, () -> table.writeBatch(TableContract.keys(2), List.of()));
    assertThat(seen).hasSize(2);
  }

  @ParameterizedTest
  @CsvSource({
    "400, TransactionConflictException, CONFLICT",
    "400, ReplicatedWriteConflictException, CONFLICT",
    "400, ExpiredTokenException, UNREACHED",
    "400, ThrottlingException, THROTTLED",
    "500, InternalServerError, UNAVAILABLE"
  })
  void onlyAServerErrorLeavesAWriteInDoubt(int status, String code, Failure.Kind kind) {
    refuse(status, code, "");

    assertFails(
        kind, () -> table.put(TableContract.KEY, TableContract.key(1), TableContract.ALWAYS));
    assertThat(kind.isRetryable()).isTrue();
    assertThat(kind.leavesDoubt()).isEqualTo(status == 500);
  }

  private void refuse(int status, String code, String moreFields) {
    script.add(
        exchange -> {
          byte[] body =
              ("{'__type':'com.amazonaws.dynamodb.v20120810#" + code + "'" + moreFields + "}")
                  .replace('\'', '"')
                  .getBytes(UTF_8);
          exchange.sendResponseHeaders(status, body.length);
          exchange.getResponseBody().write(body);
        });
  }

  private void move() {
    table.move(
        TableContract.KEY,
        "token",
        TableContract.key(1),
        TableContract.key(2),
        TableContract.ALWAYS);
  }

  @ParameterizedTest
  @CsvSource({
    "None, TransactionConflict, CONFLICT",
    "ThrottlingError, None, THROTTLED",
    "ConditionalCheckFailed, ProvisionedThroughputExceeded, THROTTLED",
    "TransactionConflict, ThrottlingError, THROTTLED",
    "ValidationError, ThrottlingError, REFUSED",
    "ItemCollectionSizeLimitExceeded, None, REFUSED",
    "None, SomethingNew, FAILED"
  })
  void aCancellationIsTheFailureThatASingleWriteWouldMeet(
      String ofPut, String ofDelete, Failure.Kind kind) {
    refuse(
        400,
        "TransactionCanceledException",
        ",'CancellationReasons':[{'Code':'%s','Message':null},{'Code':'%s'}]"
            .formatted(ofPut, ofDelete));

    assertFails(kind, this::move);
  }

  @ParameterizedTest
  @CsvSource({
    "ThrottlingError, capacity for one or more global secondary indexes., a global index",
    "ProvisionedThroughputExceeded, for one or more global secondary indexes of the table, a global index",
    "ThrottlingError, capacity of your table or index.,"
  })
  void aThrottledTransactionSaysIfAnIndexIsTheCause(String code, String message, String limit) {
    refuse(
        400,
        "TransactionCanceledException",
        ",'CancellationReasons':[{'Code':'%s','Message':'%s'},{'Code':'None'}]"
            .formatted(code, message));

    assertThatThrownBy(this::move)
        .isInstanceOfSatisfying(
            Failure.class, failure -> assertThat(failure.limit().orElse(null)).isEqualTo(limit));
  }

  @Test
  void aTransactionInProgressLeavesDoubtAndADeniedOneNamesItsActions() {
    refuse(400, "TransactionInProgressException", "");
    refuse(400, "AccessDeniedException", "");

    assertFails(Failure.Kind.UNAVAILABLE, this::move);
    assertFails(Failure.Kind.DENIED, this::move)
        .hasMessageContaining("Allow dynamodb:PutItem and dynamodb:DeleteItem on it");
  }

  @Test
  void aConnectionThatNeverOpensLeavesNoDoubt() {
    server.stop(0);

    assertFails(Failure.Kind.UNREACHED, () -> table.writeBatch(TableContract.keys(1), List.of()));
  }

  @Test
  void takesNoDamagedReplyForTheEndOfAScan() {
    replyCutOff("{'Items':[{'id':{'S':'secret'}}]", 40);
    replyCutOff("", 40);
    reply("<html>secret</html>");
    script.add(
        exchange -> {
          exchange.getResponseHeaders().set("x-amz-crc32", "1");
          send(exchange, "{'Items':[]}", 0);
        });
    for (int i = 0; i < 4; i++) {
      assertFails(Failure.Kind.UNAVAILABLE, () -> TableContract.contents(table))
          .hasMessageNotContaining("secret");
    }
    assertThat(seen).hasSize(4);
  }

  @Test
  void estimatesUnitsThatAServerDoesNotReport() {
    Item large = TableContract.row(0, "'v':'" + "x".repeat(5000) + "'");
    reply("{}");
    reply("{'Items':[" + large + "],'ScannedCount':8}");
    assertThat(table.writeBatch(List.of(large), List.of(TableContract.key(1))).units())
        .isEqualTo(6);
    assertThat(table.scan(ScanOptions.EVERYTHING, 0, 1, null, 8).units()).isEqualTo(5);
  }

  @Test
  void dropsNoTableThatStreamsToKinesis() {
    reply("{'KinesisDataStreamDestinations':[{'DestinationStatus':'ACTIVE'}]}");
    assertFails(Failure.Kind.BAD_INPUT, table::drop).hasMessageContaining("Kinesis");
    assertThat(seen).hasSize(1);

    reply("{'KinesisDataStreamDestinations':[{'DestinationStatus':'DISABLED'}]}");
    reply("{}");
    assertThat(table.drop()).isTrue();
  }

  @Test
  void keepsAConnectionForEachOf64Callers() {
    int callers = 64;
    Phaser allInFlight = new Phaser(callers);
    for (int i = 0; i < 2 * callers; i++) {
      script.add(
          exchange -> {
            allInFlight.arriveAndAwaitAdvance();
            send(exchange, "{}", 0);
          });
    }
    List<Runnable> calls = Collections.nCopies(callers, () -> table.get(TableContract.key(0)));
    SystemHost.INSTANCE.runAll(calls, callers);
    SystemHost.INSTANCE.runAll(calls, callers);
    assertThat(seen.stream().map(Seen::port).distinct()).hasSize(callers);
  }

  @Test
  void resumesAPinnedReadWhereItsConnectionDropped() {
    replyCutOff("0123", 6);
    replyCutOff("45", 4);
    reply("6789");
    assertThat(store.open(new FileInfo("f", 10, "tag"), 0)).hasContent("0123456789");
    assertThat(seen).extracting(Seen::range).containsExactly(null, "bytes=4-", "bytes=6-");
    assertThat(seen).extracting(Seen::ifMatch).containsOnly("\"tag\"");
  }

  @Test
  void readsASmallFileAgainIfItIsCutOff() {
    replyCutOff("01", 2);
    reply("0123");
    assertThat(store.read("f").orElseThrow().bytes()).asString(UTF_8).isEqualTo("0123");
  }

  @Test
  void deletesInThousandsAndHeedsEachKeysError() {
    String error = "<DeleteResult><Error><Key>%s</Key><Code>%s</Code></Error></DeleteResult>";
    reply(error.formatted("7", "InternalError"));
    reply("<DeleteResult/>");
    reply(error.formatted("1001", "AccessDenied"));
    assertFails(
            Failure.Kind.DENIED,
            () -> store.delete(IntStream.range(0, 1002).mapToObj(Integer::toString).toList()))
        .hasMessageContainingAll("s3://bucket/1001", "s3:DeleteObject");
    assertThat(seen)
        .extracting(request -> request.body().split("<Key>").length - 1)
        .containsExactly(1000, 1, 2);
  }

  @Test
  void listsPastAPageThatHoldsOnlyAFolderMarker() {
    String page =
        "<ListBucketResult>%s<Contents><Key>%s</Key><Size>0</Size><ETag>e</ETag></Contents></ListBucketResult>";
    reply(
        page.formatted(
            "<IsTruncated>true</IsTruncated><NextContinuationToken>t</NextContinuationToken>",
            "a/"));
    reply(
        page.formatted(
            "<IsTruncated>true</IsTruncated><NextContinuationToken>u</NextContinuationToken>",
            "a/f"));
    assertThat(store.list("a/", "", 1)).containsExactly(new FileInfo("a/f", 0, "e"));
    assertThat(seen).hasSize(2);
  }

  @Test
  void listsPastAPageThatDeleteMarkersLeftEmpty() {
    reply(
        "<ListBucketResult><IsTruncated>true</IsTruncated><NextContinuationToken>t</NextContinuationToken></ListBucketResult>");
    reply(
        "<ListBucketResult><Contents><Key>a/f</Key><Size>0</Size><ETag>e</ETag></Contents></ListBucketResult>");

    assertThat(store.list("a/")).containsExactly(new FileInfo("a/f", 0, "e"));
  }

  /** No sandbox server verifies a signature. */
  @Test
  void signsTheBytesThatACallOnItemsSends() throws GeneralSecurityException {
    Map<String, List<String>> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    script.add(
        exchange -> {
          headers.putAll(exchange.getRequestHeaders());
          send(exchange, "{}", 0);
        });

    table.writeBatch(List.of(TableContract.row(0, "'v':'Größe'")), List.of());

    String body = seen.remove().body();
    Matcher signed =
        Pattern.compile("Credential=test/(.+), SignedHeaders=(.+), Signature=(.+)")
            .matcher(headers.get("Authorization").get(0));
    assertThat(signed.find()).isTrue();
    StringBuilder canonical = new StringBuilder("POST\n/\n\n");
    for (String header : signed.group(2).split(";", -1)) {
      canonical.append(header + ":" + headers.get(header).get(0) + "\n");
    }
    canonical.append("\n" + signed.group(2) + "\n" + sha256(body));
    byte[] key = "AWS4test".getBytes(UTF_8);
    for (String part : signed.group(1).split("/", -1)) {
      key = hmac(key, part);
    }
    String text =
        String.join(
            "\n",
            "AWS4-HMAC-SHA256",
            headers.get("X-Amz-Date").get(0),
            signed.group(1),
            sha256(canonical.toString()));
    assertThat(signed.group(3)).isEqualTo(HexFormat.of().formatHex(hmac(key, text)));
    assertThat(body).contains("Größe");
    assertThat(headers)
        .containsEntry("X-Amz-Target", List.of("DynamoDB_20120810.BatchWriteItem"))
        .containsEntry("Content-Type", List.of("application/x-amz-json-1.0"))
        .doesNotContainKeys("Accept-Encoding", "Content-Encoding", "Transfer-Encoding");
  }

  private static String sha256(String text) throws GeneralSecurityException {
    return HexFormat.of()
        .formatHex(MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8)));
  }

  private static byte[] hmac(byte[] key, String text) throws GeneralSecurityException {
    Mac mac = Mac.getInstance("HmacSHA256");
    mac.init(new SecretKeySpec(key, "HmacSHA256"));
    return mac.doFinal(text.getBytes(UTF_8));
  }

  @Test
  void takesAReplyWithNoIteratorForARefusalOfItsTime() {
    ChangeStream stream =
        table.stream("arn:aws:dynamodb:us-east-1:000000000000:table/orders/stream/1");
    reply("{}");
    reply("{}");

    assertFails(Failure.Kind.REFUSED, () -> stream.iteratorAtTime("shard", Instant.EPOCH));
    assertFails(Failure.Kind.UNAVAILABLE, () -> stream.iteratorAtEnd("shard"));
  }
}
