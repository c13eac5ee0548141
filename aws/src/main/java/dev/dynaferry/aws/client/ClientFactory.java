package dev.dynaferry.aws.client;

import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.client.builder.AwsClientBuilder;
import software.amazon.awssdk.core.client.builder.SdkSyncClientBuilder;

/** Makes the clients of one caller, Region and endpoint. */
public interface ClientFactory {
  /** Sets a client's Region, endpoint, credentials, proxies, timeouts and retries. */
  <B extends AwsClientBuilder<B, ?> & SdkSyncClientBuilder<B, ?>> B configure(B builder);

  /** Builds a client with those settings. BAD_INPUT if the SDK's own are wrong. */
  default <C, B extends AwsClientBuilder<B, C> & SdkSyncClientBuilder<B, C>> C build(B builder) {
    return SdkSettings.reading(() -> configure(builder).build());
  }

  /** A client for a service's JSON, at an endpoint if one is given, and as a role if one is. */
  JsonClient client(JsonService service, @Nullable String endpoint, @Nullable AssumedRole role);

  /** The caller's own Region. */
  String region();

  /** The endpoint that was given for all services, if one was. */
  @Nullable String givenEndpoint();

  /**
   * DynamoDB's endpoint: the one that was given, or else one that the SDK finds in a variable or a
   * profile. Null for AWS's own.
   */
  @Nullable String dynamoEndpoint();

  /** The profile that the credentials come from, if one is named. Keys beat {@code AWS_PROFILE}. */
  @Nullable String profile();

  /** Whether a service has an endpoint in place of AWS's own. */
  boolean isRedirected(JsonService service);
}
