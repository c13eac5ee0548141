package dev.dynaferry.aws;

import dev.dynaferry.aws.client.AssumedRole;
import dev.dynaferry.aws.client.AwsErrors;
import dev.dynaferry.aws.client.ClientFactory;
import dev.dynaferry.aws.client.EndpointRules;
import dev.dynaferry.aws.client.JsonClient;
import dev.dynaferry.aws.client.JsonService;
import dev.dynaferry.aws.client.SdkSettings;
import dev.dynaferry.aws.http.HttpConnections;
import dev.dynaferry.aws.http.ProxySettings;
import dev.dynaferry.aws.queue.SqsQueue;
import dev.dynaferry.aws.store.S3Store;
import dev.dynaferry.aws.table.DynamoClients;
import dev.dynaferry.aws.table.DynamoTable;
import dev.dynaferry.base.Failure;
import dev.dynaferry.store.FileStore;
import dev.dynaferry.store.FolderStore;
import dev.dynaferry.store.Stores;
import dev.dynaferry.table.Connection;
import dev.dynaferry.table.Table;
import dev.dynaferry.table.TableNames;
import dev.dynaferry.table.Tables;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.awscore.client.builder.AwsClientBuilder;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.client.builder.SdkSyncClientBuilder;
import software.amazon.awssdk.core.client.config.ClientOverrideConfiguration;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.profiles.ProfileFileSystemSetting;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.endpoints.S3EndpointProvider;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sts.StsClient;
import software.amazon.awssdk.services.sts.model.GetCallerIdentityResponse;
import software.amazon.awssdk.utils.Lazy;

/**
 * Creates all AWS clients. Each is created at its first call, so a function starts only those it
 * uses. They live as long as the process, and need no closing.
 */
public final class Aws implements Stores, Tables, ClientFactory {
  private static final String S3_SCHEME = "s3://";
  private static final int MAX_ATTEMPTS = 5;
  private static final Duration ATTEMPT_TIMEOUT = Duration.ofMinutes(2);

  static {
    prepareHttp();
  }

  /** How to reach AWS. What is null comes from the SDK's own variables, profiles and roles. */
  public record Options(
      @Nullable String region,
      @Nullable String endpoint,
      @Nullable String profile,
      @Nullable AwsCredentials credentials,
      ProxySettings proxies) {

    /** These options, with each given value in place of its own. A profile replaces the keys. */
    Options with(
        @Nullable String newRegion, @Nullable String newEndpoint, @Nullable String newProfile) {
      return new Options(
          newRegion != null ? newRegion : region,
          newEndpoint != null ? newEndpoint : endpoint,
          newProfile != null ? newProfile : profile,
          newProfile != null ? null : credentials,
          proxies);
    }
  }

  private final Options options;
  private final CallerIdentity caller;
  private final HttpConnections http;
  private final Lazy<EndpointRules> endpoints;
  private final Lazy<S3Client> s3 = new Lazy<>(() -> SdkSettings.reading(this::newS3Client));
  private final Lazy<SqsClient> sqs = new Lazy<>(() -> build(SqsClient.builder()));
  private final Lazy<StsClient> sts = new Lazy<>(this::newStsClient);

  private final Map<Connection, DynamoClients> dynamo = new ConcurrentHashMap<>();
  private final Map<Connection, AssumedRole> roles = new ConcurrentHashMap<>();

  public Aws(Options options) {
    this.options = options;
    caller = new CallerIdentity(options);
    http = new HttpConnections(options.proxies());
    endpoints =
        new Lazy<>(
            () ->
                SdkSettings.reading(
                    () ->
                        new EndpointRules(
                            caller.region(),
                            new Lazy<>(ProfileFile::defaultProfileFile)::getValue,
                            options.profile())));
  }

  /** Takes the endpoint, Region, keys and proxies from these variables, ignoring blank ones. */
  public static Aws fromEnvironment(Map<String, String> environment) {
    Map<String, String> given = new HashMap<>(environment);
    given.values().removeIf(String::isBlank);
    String keyId = given.get("AWS_ACCESS_KEY_ID");
    String secret = given.get("AWS_SECRET_ACCESS_KEY");
    String token = given.get("AWS_SESSION_TOKEN");
    AwsCredentials credentials = null;
    if (keyId != null && secret != null) {
      credentials =
          token == null
              ? AwsBasicCredentials.create(keyId, secret)
              : AwsSessionCredentials.create(keyId, secret, token);
    }
    return new Aws(
        new Options(
            given.getOrDefault("AWS_REGION", given.get("AWS_DEFAULT_REGION")),
            given.get("AWS_ENDPOINT_URL"),
            null,
            credentials,
            ProxySettings.of(environment)));
  }

  /** Clients for another Region, endpoint or profile. What is null stays as it is here. */
  public Aws with(@Nullable String region, @Nullable String endpoint, @Nullable String profile) {
    Options merged = options.with(region, endpoint, profile);
    return merged.equals(options) ? this : new Aws(merged);
  }

  public Options options() {
    return options;
  }

  @Override
  public <B extends AwsClientBuilder<B, ?> & SdkSyncClientBuilder<B, ?>> B configure(B builder) {
    builder.region(caller.region());
    builder.credentialsProvider(caller);
    builder.httpClient(http.client());
    builder.overrideConfiguration(overrides().build());
    if (options.endpoint() != null) {
      builder.endpointOverride(endpoint(options.endpoint()));
    }
    return builder;
  }

  /** A client for a service's JSON, with the same settings as {@link #configure} gives. */
  public JsonClient client(JsonService service) {
    return client(service, options.endpoint(), null);
  }

  @Override
  public JsonClient client(
      JsonService service, @Nullable String endpoint, @Nullable AssumedRole role) {
    return new JsonClient(
        service,
        role != null ? role : caller,
        subject ->
            endpoints
                .getValue()
                .find(service, endpoint == null ? null : endpoint(endpoint), subject),
        http,
        ATTEMPT_TIMEOUT);
  }

  private StsClient newStsClient() {
    URI given = options.endpoint() == null ? null : endpoint(options.endpoint());
    return SdkSettings.reading(
        () ->
            configure(StsClient.builder())
                .endpointOverride(
                    given == null ? null : endpoints.getValue().forSts(given).orElse(null))
                .build());
  }

  S3Client newS3Client() {
    S3EndpointProvider standard = S3EndpointProvider.defaultProvider();
    return configure(S3Client.builder())
        .overrideConfiguration(overrides().apiCallAttemptTimeout(Duration.ofMinutes(5)).build())
        // Wherever a custom endpoint was set, it has no host name for each bucket.
        .endpointProvider(
            call ->
                standard.resolveEndpoint(
                    call.endpoint() == null ? call : call.toBuilder().forcePathStyle(true).build()))
        .crossRegionAccessEnabled(true)
        .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
        .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
        .serviceConfiguration(s3 -> s3.chunkedEncodingEnabled(false).expectContinueEnabled(false))
        .build();
  }

  private ClientOverrideConfiguration.Builder overrides() {
    return ClientOverrideConfiguration.builder()
        .addExecutionInterceptor(SdkSettings.CHECK)
        .defaultProfileName(options.profile())
        .apiCallAttemptTimeout(ATTEMPT_TIMEOUT)
        .retryStrategy(
            AwsRetryStrategy.standardRetryStrategy().toBuilder().maxAttempts(MAX_ATTEMPTS).build());
  }

  /** The JDK reads its HTTP settings once, so this must come before the process's first call. */
  public static void prepareHttp() {
    HttpConnections.setSystemProperties();
  }

  private static URI endpoint(String url) {
    String problem =
        "Cannot use the endpoint \"" + url + "\": give a URL like http://localhost:8000";
    try {
      URI uri = new URI(url.strip());
      if (uri.getAuthority() == null || !String.valueOf(uri.getScheme()).matches("(?i)https?")) {
        throw Failure.badSetup(problem);
      }
      if (uri.getHost() == null) {
        throw Failure.badSetup(
            problem + ". Its host may have no underscore, and its port only digits");
      }
      return uri;
    } catch (URISyntaxException e) {
      throw new Failure(Failure.Kind.BAD_INPUT, problem, e);
    }
  }

  @Override
  public FileStore open(String root) {
    if (root.regionMatches(true, 0, S3_SCHEME, 0, S3_SCHEME.length())) {
      String[] parts = root.substring(S3_SCHEME.length()).split("/", 2);
      return new S3Store(s3::getValue, parts[0], parts.length == 2 ? parts[1] : "");
    }
    if (Stores.isUrl(root)) {
      throw Failure.badSetup("Cannot use " + root + ": give a local path or s3://bucket/prefix");
    }
    try {
      return new FolderStore(Path.of(root));
    } catch (InvalidPathException e) {
      throw new Failure(Failure.Kind.BAD_INPUT, "Cannot use " + root + ": " + e.getReason(), e);
    }
  }

  @Override
  public Table open(Connection connection, String name) {
    return new DynamoTable(dynamo(connection), TableNames.check(name));
  }

  @Override
  public List<String> list(Connection connection) {
    return dynamo(connection)
        .callOnTables(
            "list tables",
            "ListTables",
            client -> client.listTablesPaginator().tableNames().stream().sorted().toList());
  }

  @Override
  public Map<String, Boolean> alarms(Connection connection, List<String> names) {
    return dynamo(connection).cloudWatch().alarms(names);
  }

  @Override
  public boolean isRedirected(JsonService service) {
    return options.endpoint() != null || endpoints.getValue().isRedirected(service);
  }

  public SqsQueue queue(String url) {
    return new SqsQueue(sqs::getValue, url);
  }

  /** The id of the caller's own account. */
  public String account() {
    return identity().account();
  }

  /** The ARN of the caller's user or role. */
  public String principal() {
    return identity().arn();
  }

  private GetCallerIdentityResponse identity() {
    return AwsErrors.call(
        "identify the caller", "sts:GetCallerIdentity", () -> sts.getValue().getCallerIdentity());
  }

  @Override
  public String region() {
    return caller.region().id();
  }

  @Override
  public @Nullable String givenEndpoint() {
    return options.endpoint();
  }

  @Override
  public @Nullable String dynamoEndpoint() {
    if (options.endpoint() != null) {
      return options.endpoint().strip();
    }
    try (DynamoDbClient client = build(DynamoDbClient.builder())) {
      return client.serviceClientConfiguration().endpointOverride().map(URI::toString).orElse(null);
    }
  }

  @Override
  public @Nullable String profile() {
    return options.profile() != null || options.credentials() != null
        ? options.profile()
        : ProfileFileSystemSetting.AWS_PROFILE.getNonDefaultStringValue().orElse(null);
  }

  private DynamoClients dynamo(Connection connection) {
    return dynamo.computeIfAbsent(connection, this::connect);
  }

  private DynamoClients connect(Connection connection) {
    Aws clients = with(connection.region(), connection.endpoint(), connection.profile());
    String roleArn = connection.roleArn();
    if (roleArn == null) {
      return new DynamoClients(clients, connection, null);
    }
    Connection anyRegion =
        new Connection(
            null,
            roleArn,
            connection.externalId(),
            clients.options.endpoint(),
            clients.options.profile());
    return new DynamoClients(
        clients,
        connection,
        roles.computeIfAbsent(
            anyRegion, role -> new AssumedRole(clients.sts::getValue, roleArn, role.externalId())));
  }
}
