package dev.dynaferry.table;

import org.jspecify.annotations.Nullable;

/**
 * How to reach a table. For each null component, the caller's own setting applies.
 *
 * @param endpoint not in a config; the command line sets it for the source of a copy or a diff
 * @param profile as {@code endpoint}
 */
public record Connection(
    @Nullable String region,
    @Nullable String roleArn,
    @Nullable String externalId,
    @Nullable String endpoint,
    @Nullable String profile) {
  /** The caller's own account and Region. */
  public static final Connection OWN = new Connection(null, null, null, null, null);

  /** The role's account, if there is a role. */
  public @Nullable String account() {
    return roleArn == null ? null : roleArn.split(":")[4];
  }
}
