package dev.dynaferry.sandbox.gateway;

import dev.dynaferry.sandbox.iam.Credentials;
import dev.dynaferry.sandbox.iam.Policy;
import dev.dynaferry.sandbox.server.LocalAws;
import java.time.Instant;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.client.builder.AwsClientBuilder;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.regions.Region;

/** Clients of the shared sandbox that sign as a role session, and never retry. */
final class Sessions {
  private Sessions() {}

  static <C> C client(AwsClientBuilder<?, C> builder, Policy policy) {
    String role = "arn:aws:iam::" + Gateway.ACCOUNT + ":role/tester";
    return client(
        builder,
        LocalAws.shared()
            .gateway()
            .roles()
            .startSession("tester", role, "test", policy, Instant.MAX));
  }

  static <C> C client(AwsClientBuilder<?, C> builder, Credentials credentials) {
    builder.endpointOverride(LocalAws.shared().endpoint());
    builder.region(Region.of(Gateway.REGION));
    builder.overrideConfiguration(
        settings -> settings.retryStrategy(AwsRetryStrategy.doNotRetry()));
    builder.credentialsProvider(
        StaticCredentialsProvider.create(
            AwsSessionCredentials.create(
                credentials.accessKeyId(),
                credentials.secretAccessKey(),
                credentials.sessionToken())));
    return builder.build();
  }
}
