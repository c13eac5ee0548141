package dev.dynaferry.aws.client;

import java.net.URI;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.endpoint.AwsClientEndpointProvider;
import software.amazon.awssdk.awscore.endpoint.DualstackEnabledProvider;
import software.amazon.awssdk.awscore.endpoint.FipsEnabledProvider;
import software.amazon.awssdk.awscore.endpoints.AccountIdEndpointMode;
import software.amazon.awssdk.awscore.endpoints.AccountIdEndpointModeResolver;
import software.amazon.awssdk.awscore.endpoints.AwsEndpointAttribute;
import software.amazon.awssdk.awscore.endpoints.authscheme.SigV4AuthScheme;
import software.amazon.awssdk.endpoints.Endpoint;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.profiles.ProfileFileSystemSetting;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.dynamodb.endpoints.DynamoDbEndpointProvider;
import software.amazon.awssdk.services.dynamodb.streams.endpoints.DynamoDbStreamsEndpointProvider;
import software.amazon.awssdk.utils.CompletableFutureUtils;

/**
 * Asks the SDK's rules where a service is, with the settings that one of its clients would give
 * them: endpoint URLs, FIPS, dual stack and account-based endpoints, from variables and profiles.
 */
public final class EndpointRules {
  /** Where to send a call, and the Region to sign it for. */
  public record Address(URI url, String signingRegion) {}

  /**
   * What can give a call an endpoint of one account's own.
   *
   * @param account the caller's, if its credentials name it
   * @param resource the name or ARN of the table or stream, if the call has one
   */
  public record Subject(@Nullable String account, @Nullable String resource) {
    public static final Subject NONE = new Subject(null, null);
  }

  private static final Pattern DYNAMODB_HOST =
      Pattern.compile(
          "(?i)(.*\\.)?(dynamodb|ddb)(-fips)?\\.(.*\\.)?(amazonaws\\.com(\\.cn)?|api\\.aws)");

  private final Supplier<ProfileFile> profiles;
  private final String profile;
  private final Region region;
  private final boolean fips;
  private final boolean dualStack;

  public EndpointRules(Region named, Supplier<ProfileFile> profiles, @Nullable String profile) {
    this.profiles = profiles;
    this.profile =
        profile != null ? profile : ProfileFileSystemSetting.AWS_PROFILE.getStringValueOrThrow();
    // The SDK's clients take a Region such as us-east-1-fips as a request for FIPS.
    region = Region.of(named.id().replaceFirst("fips-|-fips", ""));
    fips =
        !region.equals(named)
            || FipsEnabledProvider.builder()
                .profileFile(profiles)
                .profileName(this.profile)
                .build()
                .isFipsEnabled()
                .orElse(false);
    dualStack =
        DualstackEnabledProvider.builder()
            .profileFile(profiles)
            .profileName(this.profile)
            .build()
            .isDualstackEnabled()
            .orElse(false);
  }

  /** Whether the SDK's settings give a service an endpoint in place of AWS's own. */
  public boolean isRedirected(JsonService service) {
    return SdkSettings.reading(() -> settings(service, null).resolveFromOverrides().isPresent());
  }

  /**
   * Where STS is for a caller who has given an endpoint for its tables; empty to leave that to the
   * SDK. A local server may well serve both, so it gets the call unless STS has an endpoint of its
   * own. No host of AWS's serves both.
   */
  public Optional<URI> forSts(URI given) {
    Optional<URI> sts = settings("sts", "Sts", null).resolveFromOverrides();
    boolean hasItsOwn =
        !sts.equals(settings("unknown", "Unknown", null).resolveFromOverrides())
            || System.getenv("AWS_ENDPOINT_URL_STS") != null;
    if (sts.isPresent() && hasItsOwn) {
      return sts;
    }
    return DYNAMODB_HOST.matcher(given.getHost()).matches() ? Optional.empty() : Optional.of(given);
  }

  private AwsClientEndpointProvider.Builder settings(JsonService service, @Nullable URI given) {
    return settings(service.settingName, service.propertyName, given);
  }

  private AwsClientEndpointProvider.Builder settings(
      String settingName, String propertyName, @Nullable URI given) {
    return AwsClientEndpointProvider.builder()
        .clientEndpointOverride(given)
        .serviceEndpointOverrideEnvironmentVariable(
            "AWS_ENDPOINT_URL_" + settingName.toUpperCase(Locale.ROOT))
        .serviceEndpointOverrideSystemProperty("aws.endpointUrl" + propertyName)
        .serviceProfileProperty(settingName)
        .profileFile(profiles)
        .profileName(profile);
  }

  /**
   * Finds a service's address. An endpoint that is {@code given} beats those in the SDK's settings.
   */
  public Address find(JsonService service, @Nullable URI given, Subject subject) {
    return SdkSettings.reading(() -> ask(service, given, subject));
  }

  private Address ask(JsonService service, @Nullable URI given, Subject subject) {
    AwsClientEndpointProvider.Builder settings = settings(service, given);
    String custom = settings.resolveFromOverrides().map(URI::toString).orElse(null);
    return switch (service) {
      case DYNAMODB ->
          address(
              DynamoDbEndpointProvider.defaultProvider()
                  .resolveEndpoint(
                      ask ->
                          ask.region(region)
                              .useFips(fips)
                              .useDualStack(dualStack)
                              .endpoint(custom)
                              .accountId(subject.account())
                              .resourceArn(subject.resource())
                              .accountIdEndpointMode(accountMode())));
      case DYNAMODB_STREAMS ->
          address(
              DynamoDbStreamsEndpointProvider.defaultProvider()
                  .resolveEndpoint(
                      ask ->
                          ask.region(region)
                              .useFips(fips)
                              .useDualStack(dualStack)
                              .endpoint(custom)
                              .accountId(subject.account())
                              .streamArn(subject.resource())
                              .accountIdEndpointMode(accountMode())));
      // Their own rules come with their clients, so these use the SDK's list of all endpoints.
      case GLUE, CLOUDWATCH, EVENTBRIDGE, SECRETS_MANAGER ->
          new Address(
              settings
                  .serviceEndpointPrefix(service.signingName)
                  .defaultProtocol("https")
                  .region(region)
                  .fipsEnabled(fips)
                  .dualstackEnabled(dualStack)
                  .build()
                  .clientEndpoint(),
              region.id());
    };
  }

  private String accountMode() {
    return AccountIdEndpointModeResolver.create()
        .profileFile(profiles)
        .profileName(profile)
        .defaultMode(AccountIdEndpointMode.PREFERRED)
        .resolve()
        .value();
  }

  private Address address(CompletableFuture<Endpoint> ruling) {
    Endpoint endpoint = CompletableFutureUtils.joinLikeSync(ruling);
    return new Address(
        endpoint.url(),
        Stream.ofNullable(endpoint.attribute(AwsEndpointAttribute.AUTH_SCHEMES))
            .flatMap(List::stream)
            .flatMap(
                scheme ->
                    Stream.ofNullable(
                        scheme instanceof SigV4AuthScheme v4 ? v4.signingRegion() : null))
            .findFirst()
            .orElse(region.id()));
  }
}
