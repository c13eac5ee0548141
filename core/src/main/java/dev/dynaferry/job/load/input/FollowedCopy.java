package dev.dynaferry.job.load.input;

import dev.dynaferry.base.Failure;
import dev.dynaferry.config.TargetConfig;
import org.jspecify.annotations.Nullable;

/**
 * How a copy goes on with its source's stream.
 *
 * @param idleSeconds the silence after which it ends; null for none
 * @param repairs why an earlier copy had to stop following, if this one makes up for that
 */
public record FollowedCopy(@Nullable Long idleSeconds, @Nullable String repairs) {
  /**
   * BAD_INPUT unless a copy with these settings leaves its table equal to the source, and its
   * stream can keep it so.
   */
  public static void check(TargetConfig target) {
    if (target.operation() != null
        || target.operationPerRecord()
        || !target.matchColumns().isEmpty()
        || target.versionAttribute() != null) {
      throw Failure.badInput(
          "Cannot follow with an operation, match_columns or a version_attribute: the copy must leave %s equal to its source. Leave them out, and for a table that has items give --table-handling TRUNCATE_EXISTING",
          target.table());
    }
    if (target.lock().isSet()) {
      throw Failure.badInput(
          "Cannot follow with a lock_attribute: the copy must leave %s equal to its source, with the source's own numbers. Leave it out",
          target.table());
    }
    if (target.transform().readsClock()) {
      throw Failure.badInput(
          "Cannot follow with now(): no stream tells when its value changes. Use a fixed time");
    }
  }
}
