package dev.dynaferry.sandbox.iam;

import java.time.Instant;

/**
 * Whoever signed a call.
 *
 * @param name {@code user}, or a function's short name; it stays the same under an assumed role
 * @param arn the user's or the role session's
 */
public record Principal(String name, String arn, Policy policy, Instant expires) {
  public String account() {
    return arn.split(":")[4];
  }

  public boolean isRoleSession() {
    return arn.contains(":assumed-role/");
  }
}
