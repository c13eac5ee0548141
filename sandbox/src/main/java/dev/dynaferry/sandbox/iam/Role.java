package dev.dynaferry.sandbox.iam;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A role that callers may assume.
 *
 * @param externalId what a caller must present, if anything
 * @param lifetime the longest that a session lasts, whatever the caller asks for
 */
public record Role(Policy policy, @Nullable String externalId, Duration lifetime) {
  public static Role of(Policy policy) {
    return new Role(policy, null, Duration.ofHours(12));
  }

  /** A role with these actions on every resource, as in {@code allowing("dynamodb:Scan")}. */
  public static Role allowing(String... actions) {
    return of(Policy.allowing(actions));
  }

  /** A role with just the actions that a dataset uses on its source. */
  public static Role reader() {
    return allowing(
        "dynamodb:DescribeTable",
        "dynamodb:DescribeTimeToLive",
        "dynamodb:Scan",
        "dynamodb:GetItem",
        "dynamodb:ListTables");
  }

  public Role withExternalId(@Nullable String id) {
    return new Role(policy, id, lifetime);
  }
}
