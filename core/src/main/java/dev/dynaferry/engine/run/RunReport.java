package dev.dynaferry.engine.run;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Json;
import dev.dynaferry.report.Report;
import dev.dynaferry.report.ReportField;
import dev.dynaferry.report.RunStatus;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The account of a run. That of a finished attempt is stored as its outcome.
 *
 * @param attempt 1, and one more for each resumption
 * @param stage the stage that is running, or that the run stopped in
 * @param error why it did not succeed; this may quote items
 * @param loggableError the same, without what could quote an item; null before release 0.3.0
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
    @Nullable String loggableError,
    Failure.@Nullable Kind errorKind,
    boolean mayHaveChanged) {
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
    return isStopped()
        && !isRefused()
        && get(Report.ENDED_FOR_GOOD).isEmpty()
        && get(Report.PRUNED).isEmpty();
  }

  /** This account with other details, and without the text of its error. */
  RunReport reducedTo(Tally kept) {
    return copy(
        stage, kept, error == null ? null : "The text of its error was pruned.", mayHaveChanged);
  }

  /** Whether it cannot go on until someone answers its {@link Question}. */
  public boolean waitsForAnswer() {
    return !status.isOver() && Question.STAGE.equals(stage);
  }

  RunReport afterChange() {
    return copy(stage, tally, error, true);
  }

  RunReport in(String otherStage) {
    return copy(otherStage, tally, error, mayHaveChanged);
  }

  /** This account with more added to it. */
  public RunReport with(Tally more) {
    return copy(stage, tally.plus(more), error, mayHaveChanged);
  }

  private RunReport copy(
      @Nullable String inStage, Tally details, @Nullable String why, boolean changed) {
    return new RunReport(
        run,
        name,
        kind,
        status,
        attempt,
        created,
        finished,
        inStage,
        details,
        why,
        loggableError,
        errorKind,
        changed);
  }

  public Counts counts() {
    return tally.counts();
  }

  public <T> Optional<T> get(ReportField<T> field) {
    return tally.get(field);
  }

  /**
   * 0 done, or paused by its canary; 1 failed; 2 bad input, with nothing changed; 3 done, with
   * rejects, lines that were overwritten or are in doubt, differences or extra items.
   */
  public int exitCode() {
    return switch (status) {
      case WAITING, RUNNING -> 0;
      case SUCCEEDED ->
          counts().rejected() + counts().overwritten() + counts().inDoubt() > 0
                  || get(Report.DIFFERENCES).orElse(0L) + get(Report.EXTRA).orElse(0L) > 0
              ? 3
              : 0;
      case PAUSED -> get(Report.CANARY).isPresent() ? 0 : 1;
      case FAILED, CANCELLED, SKIPPED -> isRefused() ? 2 : 1;
    };
  }

  /** The fields for logs and events, which never hold item contents. */
  public ObjectNode summary() {
    return toJson().retain(Report.keysFor(ReportField.Use.EVENTS));
  }

  /** Why it did not succeed, as {@link Failure#forLog} gives that. */
  public Optional<String> errorForLog() {
    return Optional.ofNullable(errorKind)
        .map(why -> loggableError == null ? why.name() : why + ": " + loggableError);
  }

  /** The whole report, as users get it. */
  public ObjectNode toJson() {
    ObjectNode json = Json.object();
    Report.RUN.set(json, run);
    Report.STATUS.set(json, status);
    Report.NAME.set(json, name);
    Report.KIND.set(json, kind);
    Report.CREATED.set(json, created);
    Optional.ofNullable(finished).ifPresent(time -> Report.FINISHED.set(json, time));
    Optional.ofNullable(stage).ifPresent(current -> Report.STAGE.set(json, current));
    if (waitsForAnswer()) {
      Report.WAITS_FOR_ANSWER.set(json, true);
    }
    Counts counts = counts();
    json.setAll((ObjectNode) Json.tree(counts));
    if (counts.added() + counts.changed() == counts.written()) {
      Report.ADDED.set(json, counts.added());
      Report.CHANGED.set(json, counts.changed());
    }
    if (isStopped()) {
      boolean exact = status == RunStatus.PAUSED && counts.inDoubt() == 0;
      Report.MAY_HAVE_CHANGED.set(json, mayHaveChanged);
      Report.COUNTS_ARE_LOWER_BOUNDS.set(json, mayHaveChanged && !exact);
    }
    json.setAll(withCountedWarnings().details());
    return error == null ? json : Report.ERROR.set(json, error);
  }

  private Tally withCountedWarnings() {
    long items = counts().withoutLock();
    String warning =
        "%s no number in the lock_attribute, and got none, so nothing stops a stale put of the application's there"
            .formatted(items == 1 ? "1 changed item has" : items + " changed items have");
    return items == 0 ? tally : tally.warning(List.of(warning));
  }
}
