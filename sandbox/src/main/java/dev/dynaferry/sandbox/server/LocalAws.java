package dev.dynaferry.sandbox.server;

import dev.dynaferry.aws.Aws;
import dev.dynaferry.base.Failure;
import dev.dynaferry.fake.RecoveryModel;
import dev.dynaferry.sandbox.gateway.Gateway;
import dev.dynaferry.table.ChangeStream;
import dev.dynaferry.table.Connection;
import dev.dynaferry.table.TableSettings;
import java.net.URI;
import java.nio.file.Path;
import java.util.Deque;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.client.builder.AwsClientBuilder;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.dynamodb.model.StreamSpecification;

/** DynamoDB, SQS, S3 and the smaller services that Dynaferry calls, on one loopback endpoint. */
public final class LocalAws implements AutoCloseable {
  private static final String DUMMY_KEY = "sandbox";
  private static @Nullable LocalAws shared;

  private final Deque<Runnable> stops = new ConcurrentLinkedDeque<>();
  private final Gateway gateway = new Gateway();
  private final Path bucketsFolder;

  private LocalAws(Path folder) {
    bucketsFolder = folder.toAbsolutePath().normalize().resolve("s3");
  }

  /** Starts the servers. Buckets are kept under {@code folder}, and all else in memory. */
  public static LocalAws start(Path folder) {
    LocalAws aws = new LocalAws(folder);
    aws.startServers();
    return aws;
  }

  /** Starts servers whose buckets are deleted when they close. */
  public static LocalAws startTemporary() {
    // Not in the system's temporary folder, which may lack the extended attributes of S3Proxy.
    Path folder = Checkout.buildFolder("local-aws").resolve(UUID.randomUUID().toString());
    LocalAws aws = start(folder);
    aws.stops.add(() -> Folders.delete(folder));
    return aws;
  }

  /** One instance for a whole test JVM. Do not close it, and give your resources unique names. */
  public static synchronized LocalAws shared() {
    if (shared == null) {
      shared = startTemporary();
      Runtime.getRuntime().addShutdownHook(new Thread(shared::close));
    }
    return shared;
  }

  private void startServers() {
    Aws.prepareHttp();
    CompletableFuture<URI> tables =
        inBackground(Dynalite::start, Dynalite::endpoint, Dynalite::close);
    CompletableFuture<URI> queues =
        inBackground(() -> new QueueServer(endpoint()), QueueServer::endpoint, QueueServer::close);
    CompletableFuture<URI> buckets =
        inBackground(
            () -> new BucketServer(bucketsFolder), BucketServer::endpoint, BucketServer::close);
    try {
      CompletableFuture.allOf(tables, queues, buckets).join();
    } catch (CompletionException e) {
      close();
      throw e.getCause() instanceof Failure failure ? failure : e;
    }
    gateway.open(tables.join(), queues.join(), buckets.join());
  }

  private <S> CompletableFuture<URI> inBackground(
      Supplier<S> start, Function<S, URI> endpoint, Consumer<S> stop) {
    return CompletableFuture.supplyAsync(
        () -> {
          S server = start.get();
          stops.add(() -> stop.accept(server));
          return endpoint.apply(server);
        },
        task -> new Thread(task, "sandbox-start").start());
  }

  /** Where every service listens. */
  public URI endpoint() {
    return gateway.endpoint();
  }

  /** The variables that point an AWS client or a child process here, with full access. */
  public Map<String, String> environment() {
    return environmentFor(endpoint());
  }

  public static Map<String, String> environmentFor(URI endpoint) {
    return new TreeMap<>(
        Map.of(
            "AWS_ENDPOINT_URL",
            endpoint.toString(),
            "AWS_REGION",
            Gateway.REGION,
            "AWS_DEFAULT_REGION",
            Gateway.REGION,
            "AWS_ACCESS_KEY_ID",
            DUMMY_KEY,
            "AWS_SECRET_ACCESS_KEY",
            DUMMY_KEY,
            "AWS_EC2_METADATA_DISABLED",
            "true"));
  }

  /** Builds an SDK client with full access, as in {@code aws.client(SqsClient.builder())}. */
  public <C> C client(AwsClientBuilder<?, C> builder) {
    return client(endpoint(), builder);
  }

  private static <C> C client(URI endpoint, AwsClientBuilder<?, C> builder) {
    builder.endpointOverride(endpoint);
    builder.region(Region.of(Gateway.REGION));
    builder.credentialsProvider(
        StaticCredentialsProvider.create(AwsBasicCredentials.create(DUMMY_KEY, DUMMY_KEY)));
    return builder.build();
  }

  /** Turns a table's stream on, as its owner would, and gives its ARN in the default Region. */
  public String turnStreamOn(String table, ChangeStream.View view) {
    return turnStreamOn(endpoint(), table, view);
  }

  /** The same, through any gateway. */
  public static String turnStreamOn(URI gateway, String table, ChangeStream.View view) {
    return switchStream(
        gateway, table, stream -> stream.streamEnabled(true).streamViewType(view.name()));
  }

  /** Turns a table's point-in-time recovery on, and gives what a test can age. */
  public RecoveryModel turnRecoveryOn(String table) {
    Aws.fromEnvironment(environment())
        .open(Connection.OWN, table)
        .finishSettings(new TableSettings(null, 35, Map.of(), null, null, null, null, null));
    return gateway().tables().recoveryOf(table);
  }

  public void turnStreamOff(String table) {
    switchStream(endpoint(), table, stream -> stream.streamEnabled(false));
  }

  private static String switchStream(
      URI gateway, String table, Consumer<StreamSpecification.Builder> wanted) {
    try (DynamoDbClient client = client(gateway, DynamoDbClient.builder())) {
      return client
          .updateTable(change -> change.tableName(table).streamSpecification(wanted))
          .tableDescription()
          .latestStreamArn();
    }
  }

  /** The layer in front of the servers: its call log, faults, roles and in-memory services. */
  public Gateway gateway() {
    return gateway;
  }

  /** The folder whose files are a bucket's objects. It outlives the servers. */
  public Path bucketFolder(String bucket) {
    return bucketsFolder.resolve(bucket);
  }

  @Override
  public void close() {
    gateway.close();
    for (Runnable stop = stops.poll(); stop != null; stop = stops.poll()) {
      stop.run();
    }
  }
}
