package dev.dynaferry.aws.client;

import static java.util.Objects.requireNonNullElse;

import dev.dynaferry.base.Failure;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.services.sts.StsClient;
import software.amazon.awssdk.services.sts.model.AssumeRoleRequest;
import software.amazon.awssdk.services.sts.model.Credentials;

/**
 * A role's credentials, renewed before they expire. Unlike the SDK's provider, it can be told that
 * a service found them expired early.
 */
public final class AssumedRole implements AwsCredentialsProvider {
  /** The longest session that STS allows when the caller is itself a role, as a function is. */
  private static final int SESSION_SECONDS = 3600;

  private static final int MAX_SESSION_NAME = 64;
  private static final Duration RENEWAL_MARGIN = Duration.ofMinutes(5);

  private record Session(AwsCredentials credentials, Instant renewal) {}

  private final Supplier<StsClient> sts;
  private final AssumeRoleRequest request;
  private @Nullable Session session;

  public AssumedRole(Supplier<StsClient> sts, String roleArn, @Nullable String externalId) {
    this.sts = sts;
    String caller =
        requireNonNullElse(
            System.getenv("AWS_LAMBDA_FUNCTION_NAME"), System.getProperty("user.name", ""));
    request =
        AssumeRoleRequest.builder()
            .roleArn(roleArn)
            .externalId(externalId)
            .roleSessionName(sessionName(caller))
            .durationSeconds(SESSION_SECONDS)
            .build();
  }

  /** The session's name, which the other account sees in CloudTrail. */
  static String sessionName(String caller) {
    String name = "dynaferry-" + caller.replaceAll("[^\\w+=,.@-]", "-");
    return name.substring(0, Math.min(name.length(), MAX_SESSION_NAME));
  }

  @Override
  public synchronized AwsCredentials resolveCredentials() {
    if (session == null || !Instant.now().isBefore(session.renewal())) {
      Credentials granted = assume();
      Instant now = Instant.now();
      Duration life = Duration.between(now, granted.expiration());
      session =
          new Session(
              AwsSessionCredentials.create(
                  granted.accessKeyId(), granted.secretAccessKey(), granted.sessionToken()),
              now.plus(Collections.max(List.of(life.minus(RENEWAL_MARGIN), life.dividedBy(2)))));
    }
    return session.credentials();
  }

  /** Makes the next call assume the role again. */
  public synchronized void forget() {
    session = null;
  }

  private Credentials assume() {
    String what = "assume the role " + request.roleArn();
    try {
      return AwsErrors.call(what, "sts:AssumeRole", () -> sts.get().assumeRole(request))
          .credentials();
    } catch (Failure failure) {
      String code = AwsErrors.code(failure);
      if (code.startsWith("AccessDenied")) {
        throw new Failure(
            Failure.Kind.DENIED,
            "Cannot "
                + what
                + ": access is denied. Check aws_role_arn and external_id, and that the role"
                + " trusts this caller with sts:AssumeRole; `dynaferry trust-policy` prints the"
                + " policy",
            failure);
      }
      if (code.startsWith("Validation")) {
        throw new Failure(
                Failure.Kind.BAD_INPUT,
                "Cannot " + what + ": aws_role_arn or external_id is not in a form that STS takes",
                failure)
            .loggedInFull();
      }
      throw failure;
    }
  }
}
