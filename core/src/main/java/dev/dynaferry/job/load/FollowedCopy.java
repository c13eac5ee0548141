package dev.dynaferry.job.load;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.base.Amount;
import dev.dynaferry.base.Failure;
import dev.dynaferry.config.TableHandling;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.engine.run.RunStatus;
import dev.dynaferry.source.stream.StreamGap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How a copy goes on with its source's stream.
 *
 * @param idleSeconds the silence after which it ends; null for none
 * @param repairs why an earlier copy had to stop following, if this one makes up for that
 */
public record FollowedCopy(@Nullable Long idleSeconds, @Nullable String repairs) {
  /** The detail of a report that says how many seconds the copy was behind when it last looked. */
  public static final String LAG = "lag_seconds";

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

  /**
   * The copy that makes up for the gap at which a run has stopped, if it has: it writes what
   * differs, deletes included, and follows on. No one is asked, so {@code max_deletes} binds it.
   */
  public static Optional<LoadSpec> repair(LoadSpec stopped, RunReport report) {
    FollowedCopy follow = stopped.follow();
    Optional<String> gap = report.detail(StreamGap.DETAIL).map(JsonNode::asText);
    if (follow == null || report.status() != RunStatus.FAILED || gap.isEmpty()) {
      return Optional.empty();
    }
    TargetConfig target =
        stopped.target().with(Map.of("table_handling", TableHandling.TRUNCATE_EXISTING));
    return Optional.of(
        LoadSpec.ofTable(target, requireNonNull(stopped.source()))
            .withMaxReadUnits(stopped.maxReadUnits())
            .withDeleteLimits(Amount.deleteLimits(target.maxDeletes()))
            .withFollow(new FollowedCopy(follow.idleSeconds(), gap.get()))
            .at(stopped.place()));
  }
}
