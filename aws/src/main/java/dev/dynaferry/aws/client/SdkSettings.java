package dev.dynaferry.aws.client;

import dev.dynaferry.base.Failure;
import java.io.IOException;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttribute;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;

/**
 * Tells a mistake in the SDK's settings, which are its variables and profiles, from a fault of the
 * network. The SDK has no exception of its own for one, but meets it before a request is sent.
 */
public final class SdkSettings implements ExecutionInterceptor {
  /** For each client of the SDK, which works out its endpoint during a call. */
  public static final ExecutionInterceptor CHECK = new SdkSettings();

  private static final ExecutionAttribute<Boolean> IS_ADDRESSED =
      new ExecutionAttribute<>("DynaferryIsAddressed");

  private SdkSettings() {}

  /** Does work that reads the settings and sends nothing, such as building a client. */
  public static <T> T reading(Supplier<T> work) {
    try {
      return work.get();
    } catch (RuntimeException e) {
      throw e instanceof Failure failure ? failure : refusal(e);
    }
  }

  @Override
  public void beforeTransmission(Context.BeforeTransmission call, ExecutionAttributes attributes) {
    attributes.putAttribute(IS_ADDRESSED, true);
  }

  @Override
  public Throwable modifyException(Context.FailedExecution call, ExecutionAttributes attributes) {
    Throwable error = call.exception();
    // Its subclasses are timeouts and interruptions, and the credentials have failures of their
    // own.
    boolean isOfSettings =
        attributes.getAttribute(IS_ADDRESSED) == null
            && error.getClass() == SdkClientException.class
            && causes(error)
                .noneMatch(cause -> cause instanceof Failure || cause instanceof IOException);
    // It must stay of its class. AwsErrors finds the failure behind it.
    return isOfSettings ? SdkClientException.create(error.getMessage(), refusal(error)) : error;
  }

  private static Failure refusal(Throwable error) {
    String reason =
        causes(error)
            .map(
                cause ->
                    cause instanceof NumberFormatException
                        ? "one is not a number: " + cause.getMessage()
                        : cause.getMessage())
            .filter(Objects::nonNull)
            .reduce((outer, inner) -> outer.contains(inner) ? outer : outer + " (" + inner + ")")
            .orElse(error.getClass().getSimpleName());
    return new Failure(
            Failure.Kind.BAD_INPUT,
            "Cannot use the AWS settings: %s. Check the AWS_ variables, the profile and the endpoint"
                .formatted(reason.replaceFirst("\\.$", "")),
            error)
        .loggedInFull();
  }

  private static Stream<Throwable> causes(Throwable error) {
    return Stream.iterate(error, Objects::nonNull, Throwable::getCause);
  }
}
