package dev.dynaferry.engine.run;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Json;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The account of a run. That of a finished attempt is stored as its outcome.
 *
 * @param attempt 1, and one more for each resumption
 * @param stage the stage that is running, or that the run stopped in
 * @param error why it did not succeed; this may quote items
 * @param errorKind whose fault that was
 * @param mayHaveChanged whether it stopped after it began to change a table, a queue or a snapshot
 */
public record RunReport(
    String run,
    String name,
    String kind,
    RunStatus status,
    int attempt,
    Instant created,
    @Nullable Instant finished,
    @Nullable String stage,
    Tally tally,
    @Nullable String error,
    Failure.@Nullable Kind errorKind,
    boolean mayHaveChanged) {
  /** The detail that says how many keys a comparison found to differ. */
  public static final String DIFFERENCES = "differences";

  /**
   * The detail that says how many of a replica's items its source lacks, and no run will delete.
   */
  public static final String EXTRA = "extra";

  /** Set in a report whose counts may miss writes, since those are counted at checkpoints. */
  public static final String LOWER_BOUNDS = "counts_are_lower_bounds";

  public static final String MAY_HAVE_CHANGED = "may_have_changed";

  /** The detail that names an earlier run which left the table half changed. */
  public static final String UNFINISHED_RUN = "unfinished_run";

  /** Set in the report of a run that was cancelled, and may never be resumed. */
  public static final String ENDED_FOR_GOOD = "ended_for_good";

  /** The detail that names the folder of the lines that others have overwritten. */
  public static final String OVERWRITTEN_LINES = "overwritten_lines";

  /** The detail that lists what seems amiss, and has not stopped the run. */
  public static final String WARNINGS = "warnings";

  /** Whether it failed, or was cancelled or paused. */
  public boolean isStopped() {
    return status == RunStatus.FAILED
        || status == RunStatus.CANCELLED
        || status == RunStatus.PAUSED;
  }

  /** Whether it was turned down before it changed anything, so that only a new run makes sense. */
  public boolean isRefused() {
    return errorKind == Failure.Kind.BAD_INPUT && !mayHaveChanged;
  }

  public boolean isResumable() {
    return isStopped() && !isRefused() && detail(ENDED_FOR_GOOD).isEmpty();
  }

  RunReport afterChange() {
    return new RunReport(
        run, name, kind, status, attempt, created, finished, stage, tally, error, errorKind, true);
  }

  /** This account with more added to it. */
  public RunReport with(Tally more) {
    return new RunReport(
        run,
        name,
        kind,
        status,
        attempt,
        created,
        finished,
        stage,
        tally.plus(more),
        error,
        errorKind,
        mayHaveChanged);
  }

  public Counts counts() {
    return tally.counts();
  }

  /** A detail of this kind of run, such as {@code manifest}, {@code rejects} or {@code backup}. */
  public Optional<JsonNode> detail(String key) {
    return Optional.ofNullable(tally.details().get(key));
  }

  /**
   * 0 done; 1 failed; 2 bad input, with nothing changed; 3 done, with rejects, lines that were
   * overwritten or are in doubt, differences or extra items.
   */
  public int exitCode() {
    return switch (status) {
      case WAITING, RUNNING -> 0;
      case SUCCEEDED ->
          counts().rejected() + counts().overwritten() + counts().inDoubt() > 0
                  || Stream.of(DIFFERENCES, EXTRA)
                      .anyMatch(key -> detail(key).map(JsonNode::asLong).orElse(0L) > 0)
              ? 3
              : 0;
      case FAILED, CANCELLED, PAUSED, SKIPPED -> isRefused() ? 2 : 1;
    };
  }

  /** The identity, status and counts, which never hold item contents. */
  public ObjectNode summary() {
    ObjectNode json = Json.object();
    json.put("run", run).put("status", status.label()).put("name", name).put("kind", kind);
    json.put("created", created.toString());
    if (finished != null) {
      json.put("finished", finished.toString());
    }
    if (stage != null) {
      json.put("stage", stage);
    }
    json.setAll((ObjectNode) Json.tree(counts()));
    if (counts().added() + counts().changed() == counts().written()) {
      json.put("added", counts().added()).put("changed", counts().changed());
    }
    if (isStopped()) {
      json.put(MAY_HAVE_CHANGED, mayHaveChanged)
          .put(
              LOWER_BOUNDS,
              mayHaveChanged && (status != RunStatus.PAUSED || counts().inDoubt() > 0));
    }
    for (String key :
        List.of(
            "manifest", "rejects", "backup", "plan", OVERWRITTEN_LINES, UNFINISHED_RUN, EXTRA)) {
      detail(key).ifPresent(value -> json.set(key, value));
    }
    return json;
  }

  /** The whole report, as users get it. */
  public ObjectNode toJson() {
    ObjectNode json = summary();
    json.setAll(withCountedWarnings().details());
    return error == null ? json : json.put("error", error);
  }

  private Tally withCountedWarnings() {
    long items = counts().withoutLock();
    String warning =
        "%s no number in the lock_attribute, and got none, so nothing stops a stale put of the application's there"
            .formatted(items == 1 ? "1 changed item has" : items + " changed items have");
    return items == 0 ? tally : tally.with(WARNINGS, List.of(warning));
  }
}
