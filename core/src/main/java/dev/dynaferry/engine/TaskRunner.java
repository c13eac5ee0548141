package dev.dynaferry.engine;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Json;
import dev.dynaferry.engine.run.Attempt;
import dev.dynaferry.engine.run.Checkpoint;
import dev.dynaferry.engine.run.Run;
import dev.dynaferry.engine.run.RunJournal;
import dev.dynaferry.engine.run.RunPaths;
import dev.dynaferry.engine.run.RunRequest;
import dev.dynaferry.engine.run.RunTraces;
import dev.dynaferry.engine.run.Tally;
import dev.dynaferry.engine.run.TaskMessage;
import dev.dynaferry.report.RunStatus;
import dev.dynaferry.store.FileStore;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** The handling of one message of a live attempt. */
final class TaskRunner {
  private final EngineServices services;
  private final FileStore store;
  private final RunPaths paths;
  private final RunJournal journal;

  private final LeaseManager leases;
  private final Run run;
  private final Attempt attempt;
  private final boolean repeat;
  private final boolean hasStoodStill;
  private final Instant deadline;
  private final StageList stages;
  private final StagePlanner planner;

  TaskRunner(
      EngineServices services,
      LeaseManager leases,
      Run run,
      StageList stages,
      Attempt attempt,
      boolean repeat,
      boolean hasStoodStill,
      Instant deadline) {
    this.services = services;
    this.store = services.store();
    this.leases = leases;
    this.journal = leases.runs().journal();
    this.paths = journal.paths();
    this.run = run;
    this.attempt = attempt;
    this.repeat = repeat;
    this.hasStoodStill = hasStoodStill;
    this.deadline = deadline;
    this.stages = stages;
    this.planner = new StagePlanner(services, journal, run, attempt, stages);
  }

  /** False if the message's stage {@linkplain Stage#isWaiting waits}, so that nothing was done. */
  boolean perform(TaskMessage message) {
    TaskMessage.StepId id = message.step();
    if (id != null
        && stages.named(id.stage()).isWaiting(planner.view())
        && !journal.exists(path(id.next()))) {
      return false;
    }
    String release = null;
    if (id == null && message.release() != null) {
      // First, so that a task which is held again leaves a marker that stays.
      store.delete(List.of(paths.held(attempt)));
      // If this message comes twice, the queue must not drop the steps that replace that marker.
      release = services.host().uniqueName();
    }
    try {
      if (!(id == null ? planner.launch(release) : advanceTask(id))) {
        leases.end(run, attempt, RunStatus.SUCCEEDED, Tally.NONE, null);
        stages.tidy(leases.runs());
      }
    } catch (Failure e) {
      if (!e.kind().isRetryable()) {
        stages.tidy(leases.runs()); // A stage that cannot be planned has ended the attempt.
      }
      throw e;
    }
    return true;
  }

  /** Takes a step, unless it has been taken, and leads on from it. False if the run is complete. */
  private boolean advanceTask(TaskMessage.StepId id) {
    // A finished task's steps may have been deleted since this message was sent.
    Checkpoint before =
        store
            .readJson(path(id), Checkpoint.class)
            .or(
                () ->
                    store.readJson(
                        paths.finished(run.id(), id.folder(), id.task()), Checkpoint.class))
            .orElseGet(() -> journal.checkpoint(run.id(), id.folder(), id.task(), id.number()));
    Optional<Checkpoint> after =
        before.finished()
            ? Optional.of(before)
            : store
                .readJson(path(id.next()), Checkpoint.class)
                .or(() -> takeStep(stages.named(id.stage()), id, before));
    if (after.isEmpty() || journal.isOver(attempt)) {
      // This step may have stored its checkpoint after the run's end was announced.
      journal.outcome(attempt).ifPresent(new RunTraces(store, run)::tidyAtEnd);
      stages.tidy(leases.runs());
      leases.advance(run.lane());
      return true;
    }
    if (!after.get().finished()) {
      if (!journal.exists(path(id.next().next())) || attempt.number() > 1) {
        services.tasks().send(List.of(TaskMessage.of(run.lane(), attempt, id.next())));
      }
      return true;
    }
    store.create(paths.finished(run.id(), id.folder(), id.task()), Json.bytes(after.get()));
    return journal.finishedCount(run.id(), id.folder()) < before.tasks()
        || planner.planAfter(id.plan());
  }

  /** The checkpoint that stands after the step; empty if the attempt must stop. */
  private <T> Optional<Checkpoint> takeStep(
      Stage<T> stage, TaskMessage.StepId id, Checkpoint before) {
    Step step =
        new Step(
            planner.view(),
            id,
            before,
            isRepeat(stage, id),
            hasStoodStill,
            deadline,
            this::beforeChange);
    boolean holdsUpNextRun = stage.writes() || stage.scans();
    List<String> marker =
        holdsUpNextRun ? List.of(leases.startWorking(run.lane(), deadline)) : List.of();
    try {
      if (holdsUpNextRun && leases.mustStop(attempt)) {
        return Optional.empty();
      }
      Checkpoint after = runStep(stage, step, before);
      step.pause().ifPresent(why -> leases.runs().end(run, attempt, RunStatus.PAUSED, why, null));
      return Optional.of(store.createOrRead(path(id.next()), after, Checkpoint.class));
    } catch (Failure e) {
      if (e.kind().isRetryable()) {
        throw e;
      }
      // A second worker on one step can trip over what the run did after the first one finished.
      Optional<Checkpoint> rival = store.readJson(path(id.next()), Checkpoint.class);
      if (rival.isEmpty()) {
        leases.runs().end(run, attempt, RunStatus.FAILED, step.tally(), e);
      }
      return rival;
    } finally {
      step.settle();
      store.delete(marker);
    }
  }

  /**
   * A step that writes leaves a mark, since the queue's count of receives starts again for a
   * message that was sent twice.
   */
  private boolean isRepeat(Stage<?> stage, TaskMessage.StepId id) {
    boolean marked =
        stage.writes()
            && !store.create(
                paths.begun(run.id(), id.folder(), id.task(), id.number()), new byte[0]);
    return marked || repeat;
  }

  /**
   * Notes the change, and then looks for an outcome. A report is read the other way round, so none
   * can say that nothing changed while a step goes on to change something.
   */
  private void beforeChange() {
    if (!journal.hasChanged(run.id())) {
      if (RunRequest.isTableLane(run.lane())) {
        leases.runs().noteUnfinished(run);
      }
      store.put(paths.changed(run.id()), new byte[0]);
      if (journal.isOver(attempt)) {
        throw Failure.failed("Cannot go on: the run has ended");
      }
    }
  }

  private <T> Checkpoint runStep(Stage<T> stage, Step step, Checkpoint before) {
    Instant start = services.host().now();
    T state = Json.fromTree(before.state(), stage, Stage.class);
    byte[] stateBefore = Json.bytes(state);
    Stage.Next<T> next = stage.step(state, step);
    step.settle(); // Before the checkpoint, which lets other tasks take this one's share.
    long idle = 0;
    if (!next.finished() && Arrays.equals(stateBefore, Json.bytes(next.state()))) {
      idle = before.attempt() == attempt.number() ? before.idleSeconds() : 0;
      idle += Math.max(1, Duration.between(start, services.host().now()).toSeconds());
      if (idle > stage.patience().toSeconds()) {
        throw Failure.failed(
            "Cannot finish the stage %s: it made no progress for %s minutes",
            step.stage(), idle / 60);
      }
    }
    return new Checkpoint(
        Json.tree(next.state()),
        next.finished(),
        before.tally().plus(step.tally()),
        step.provisional(),
        step.progress(),
        step.paces(),
        before.tasks(),
        attempt.number(),
        idle);
  }

  private String path(TaskMessage.StepId id) {
    return paths.checkpoint(run.id(), id.folder(), id.task(), id.number());
  }
}
