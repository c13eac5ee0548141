package dev.dynaferry.aws.client;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.aws.http.NotSent;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Json;
import dev.dynaferry.table.ThrottlingReason;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.exception.AwsErrorDetails;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.SdkBytes;
import software.amazon.awssdk.core.exception.SdkException;

/** Turns the SDK's exceptions into failures. It goes by error code, as wording varies by Region. */
public final class AwsErrors {
  private static final Set<String> THROTTLING =
      Set.of(
          "ProvisionedThroughputExceededException",
          "ThrottlingException",
          "RequestLimitExceeded",
          "Throttling",
          "RequestThrottled",
          "KmsThrottled",
          "SlowDown");
  private static final Set<String> EXPIRED =
      Set.of("ExpiredToken", "ExpiredTokenException", "TokenRefreshRequired");
  private static final Set<String> UNKNOWN_CALLER =
      Set.of(
          "UnrecognizedClientException",
          "InvalidClientTokenId",
          "InvalidAccessKeyId",
          "InvalidToken",
          "InvalidSignatureException",
          "SignatureDoesNotMatch");
  private static final Set<String> INVALID =
      Set.of(
          "ValidationException",
          "SerializationException",
          "ItemCollectionSizeLimitExceededException");
  private static final Set<String> CONFLICTS =
      Set.of("TransactionConflictException", "ReplicatedWriteConflictException");
  private static final Set<String> PASSING =
      Set.of(
          "ContinuousBackupsUnavailableException",
          "ResourceInUseException",
          "TransactionInProgressException",
          "ConcurrentModificationException",
          "ConditionalRequestConflict",
          "OperationAborted",
          "NoSuchUpload",
          "RequestTimeout",
          "BadDigest",
          "InternalError",
          "InternalFailure",
          "InternalException",
          "ServiceUnavailable");
  private static final Map<String, String> ABSENT =
      Map.of(
          "ResourceNotFoundException", "it does not exist in this account and Region",
          "TableNotFoundException", "it does not exist in this account and Region",
          "EntityNotFoundException", "it does not exist in this account and Region",
          "TrimmedDataAccessException", "the records have been trimmed",
          "NoSuchBucket", "the bucket does not exist",
          "NoSuchKey", "there is no such file",
          "NoSuchVersion", "there is no such version",
          "QueueDoesNotExist", "the queue does not exist",
          "AWS.SimpleQueueService.NonExistentQueue", "the queue does not exist");

  private AwsErrors() {}

  /**
   * Makes a call, and throws only failures.
   *
   * @param what completes "Cannot ...", and names the resource: "scan table Orders"
   * @param action the IAM action that the call needs: "dynamodb:Scan"
   */
  public static <T> T call(String what, String action, Supplier<T> call) {
    try {
      return call.get();
    } catch (SdkException | UncheckedIOException e) {
      throw translate(what, action, e);
    }
  }

  /** A call's result, or nothing if it ends in a failure that the caller expects. */
  public static <T> Optional<T> unless(Predicate<Failure> expected, Supplier<T> call) {
    try {
      return Optional.of(call.get());
    } catch (Failure failure) {
      if (expected.test(failure)) {
        return Optional.empty();
      }
      throw failure;
    }
  }

  /** Picks out the failures that have one of these error codes behind them. */
  public static Predicate<Failure> hasCode(String... codes) {
    return failure -> List.of(codes).contains(code(failure));
  }

  /** The service's error code behind an exception or a failure, or "" if there is none. */
  public static String code(Throwable error) {
    AwsServiceException reply = reply(error);
    return reply == null || reply.awsErrorDetails() == null
        ? ""
        : requireNonNullElse(reply.awsErrorDetails().errorCode(), "");
  }

  /** The HTTP status behind an exception or a failure, or 0 if there was no reply. */
  public static int status(Throwable error) {
    AwsServiceException reply = reply(error);
    return reply == null ? 0 : reply.statusCode();
  }

  /** The body of the reply behind a failure, if there was one. */
  public static Optional<byte[]> body(Throwable error) {
    return Optional.ofNullable(reply(error))
        .map(AwsServiceException::awsErrorDetails)
        .map(AwsErrorDetails::rawResponse)
        .map(SdkBytes::asByteArrayUnsafe);
  }

  public static boolean isExpiredToken(Throwable error) {
    return EXPIRED.contains(code(error));
  }

  /** The failure for one entry of a batch that the service answered with HTTP 200. */
  public static Failure ofEntry(
      String what, String action, @Nullable String code, boolean callersFault) {
    return of(what, action, requireNonNullElse(code, ""), callersFault ? 400 : 500, "", null);
  }

  /** The failure for an exception of the SDK. The parameters are those of {@link #call}. */
  public static Failure translate(String what, String action, RuntimeException error) {
    Throwable deepest = error;
    boolean sent = true;
    for (Throwable cause = error; cause != null; cause = cause.getCause()) {
      if (cause instanceof Failure failure) {
        // From a credentials provider, before the request left.
        return failure.kind().leavesDoubt()
            ? new Failure(Failure.Kind.UNREACHED, failure.getMessage(), failure)
            : failure;
      }
      sent &= !NotSent.isShownBy(cause);
      deepest = cause;
    }
    if (error instanceof AwsServiceException reply) {
      if (reply.isClockSkewException() && !isExpiredToken(reply)) {
        return failure(Failure.Kind.UNREACHED, what, "this machine's clock is wrong", error);
      }
      String text = reply.awsErrorDetails() == null ? null : reply.awsErrorDetails().errorMessage();
      return of(what, action, code(error), reply.statusCode(), requireNonNullElse(text, ""), error);
    }
    // A parser's message can quote the reply, so only network errors' messages are shown.
    String name = deepest.getClass().getName();
    String detail =
        name.startsWith("java.net.") || name.startsWith("javax.net.") || name.startsWith("sun.")
            ? deepest.getClass().getSimpleName() + ": " + deepest.getMessage()
            : deepest.getClass().getSimpleName();
    return failure(
        sent ? Failure.Kind.UNAVAILABLE : Failure.Kind.UNREACHED,
        what,
        "no whole reply came ("
            + detail
            + "). Check the network, any proxy, the Region and the endpoint",
        error);
  }

  private static Failure of(
      String what, String action, String code, int status, String text, @Nullable Throwable cause) {
    String label = code.isEmpty() ? "HTTP " + status : code;
    if (THROTTLING.contains(code) || status == 429) {
      String message = "Cannot " + what + ": it is throttled (" + label + ")";
      List<ThrottlingReason> reasons = cause == null ? List.of() : throttlingReasons(cause);
      return reasons.isEmpty()
          ? new Failure(Failure.Kind.THROTTLED, message, cause)
          : Failure.throttled(message, ThrottlingReason.inWords(reasons), cause);
    }
    if (code.equals("LimitExceededException")) {
      return failure(Failure.Kind.THROTTLED, what, "an account limit is reached: " + text, cause);
    }
    if (CONFLICTS.contains(code)) {
      return failure(
          Failure.Kind.CONFLICT, what, "another write has the item (" + code + ")", cause);
    }
    if (EXPIRED.contains(code)) {
      return failure(Failure.Kind.UNREACHED, what, "the credentials have expired", cause);
    }
    if (UNKNOWN_CALLER.contains(code)) {
      String reason = "AWS does not accept the credentials (" + code + "). Check or renew them";
      return failure(Failure.Kind.DENIED, what, reason, cause);
    }
    if (code.contains("AccessDenied") || status == 403) {
      String reason = "access is denied. Allow " + action + " on it";
      return failure(
          Failure.Kind.DENIED, what, text.isEmpty() ? reason : reason + " (" + text + ")", cause);
    }
    // Only its wording tells a table whose key is disabled from a request that is invalid.
    if (code.equals("ValidationException") && text.startsWith("KMS ")) {
      return failure(
          Failure.Kind.DENIED,
          what,
          "its KMS key cannot be used. Enable the key (" + text + ")",
          cause);
    }
    if (INVALID.contains(code) || status == 413) {
      return failure(Failure.Kind.REFUSED, what, text.isEmpty() ? label : text, cause)
          .loggedAs("Cannot " + what + ": " + label);
    }
    if (PASSING.contains(code) || status >= 500 || status == 408) {
      return failure(Failure.Kind.UNAVAILABLE, what, "a passing fault (" + label + ")", cause);
    }
    String absent = ABSENT.get(code);
    if (absent != null) {
      return failure(Failure.Kind.MISSING, what, absent, cause);
    }
    return failure(Failure.Kind.FAILED, what, "the service answered " + label, cause);
  }

  /**
   * DynamoDB spells the field in two ways. Other services have none, and may not answer in JSON.
   */
  private static List<ThrottlingReason> throttlingReasons(Throwable error) {
    JsonNode reply;
    try {
      reply = Json.read(body(error).orElse(new byte[0]), JsonNode.class, "the reply");
    } catch (Failure e) {
      return List.of();
    }
    return Stream.of("ThrottlingReasons", "throttlingReasons")
        .flatMap(field -> reply.path(field).valueStream())
        .map(
            each ->
                new ThrottlingReason(each.path("reason").asText(), each.path("resource").asText()))
        .toList();
  }

  private static Failure failure(
      Failure.Kind kind, String what, String reason, @Nullable Throwable cause) {
    return new Failure(kind, "Cannot " + what + ": " + reason, cause);
  }

  private static @Nullable AwsServiceException reply(Throwable error) {
    for (Throwable cause = error; cause != null; cause = cause.getCause()) {
      if (cause instanceof AwsServiceException reply) {
        return reply;
      }
    }
    return null;
  }
}
