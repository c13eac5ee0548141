package dev.dynaferry.aws.table;

import dev.dynaferry.aws.client.AwsErrors;
import dev.dynaferry.base.Failure;
import dev.dynaferry.item.Item;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Why DynamoDB has applied none of a transaction. What a single write gets as an error of its own,
 * such as a throttle, is here the reason for one action.
 *
 * @param reasons one for each action, in their order
 */
record Cancellation(List<Cancellation.Reason> reasons) {
  /** {@code item} is the one that has failed the action's condition, if that was asked for. */
  record Reason(String code, String message, @Nullable Item item) {
    boolean isFailedCondition() {
      return code.equals("ConditionalCheckFailed");
    }

    /** Its message tells whether an index is the cause, but never which. */
    Failure asThrottle(String start, Failure cause) {
      String words = start + "it is throttled (" + code + ")";
      return message.contains("global secondary index")
          ? Failure.throttled(words, "a global index", cause)
          : new Failure(Failure.Kind.THROTTLED, words, cause);
    }
  }

  /**
   * That of a transaction of which some conditions have failed, and nothing else. For any other, it
   * throws the failure that a single write would have met.
   *
   * @param what completes "Cannot ..."
   */
  static Cancellation byConditions(Failure failure, String what, int actions) {
    if (!AwsErrors.code(failure).equals("TransactionCanceledException")) {
      throw failure;
    }
    Cancellation found =
        new Cancellation(
            AwsErrors.body(failure).map(body -> ItemReply.parse(body).reasons).orElse(List.of()));
    Optional<Failure> other = found.otherCause("Cannot " + what + ": ", failure);
    if (other.isPresent()) {
      throw other.get();
    }
    if (found.reasons.size() != actions
        || found.reasons.stream().noneMatch(Reason::isFailedCondition)) {
      throw failure;
    }
    return found;
  }

  private Optional<Failure> otherCause(String start, Failure cause) {
    return first("ValidationError", "ItemCollectionSizeLimitExceeded")
        .map(
            reason ->
                new Failure(
                    Failure.Kind.REFUSED,
                    start + (reason.message().isEmpty() ? reason.code() : reason.message()),
                    cause))
        .or(
            () ->
                first("ProvisionedThroughputExceeded", "ThrottlingError")
                    .map(reason -> reason.asThrottle(start, cause)))
        .or(
            () ->
                first("TransactionConflict")
                    .map(
                        reason ->
                            new Failure(
                                Failure.Kind.CONFLICT,
                                start + "another write has the item (" + reason.code() + ")",
                                cause)));
  }

  private Optional<Reason> first(String... codes) {
    return reasons.stream().filter(reason -> List.of(codes).contains(reason.code())).findFirst();
  }
}
