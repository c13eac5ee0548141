package dev.dynaferry.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.PausableHost;
import dev.dynaferry.engine.run.Attempt;
import dev.dynaferry.engine.run.Run;
import dev.dynaferry.engine.run.RunJournal;
import dev.dynaferry.engine.run.RunPaths;
import dev.dynaferry.engine.run.RunRequest;
import dev.dynaferry.engine.run.Runs;
import dev.dynaferry.engine.run.Tally;
import dev.dynaferry.engine.run.TaskMessage;
import dev.dynaferry.report.RunStatus;
import dev.dynaferry.store.FileInfo;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Works off the task queue of one dataset or target. It keeps nothing between messages: a step
 * creates its checkpoint, sends the follow-up, and only then lets its message be acknowledged.
 */
public final class Engine {
  /** A scan that raises the alarm itself would otherwise begin again, and be paid for, for ever. */
  private static final int MOST_SCANS = 3;

  private final EngineServices services;

  private final Function<Run, StageList> stagesOf;
  private final RunJournal journal;
  private final Runs runs;
  private final LeaseManager leases;

  public Engine(String owner, EngineServices services, Function<Run, StageList> stagesOf) {
    this.services = services;
    this.stagesOf = stagesOf;
    this.leases = new LeaseManager(services, owner);
    this.runs = leases.runs();
    this.journal = runs.journal();
  }

  public Runs runs() {
    return runs;
  }

  /** Submits a run, and starts or skips it if its turn can be decided now. */
  public Run start(RunRequest request) {
    Run run = runs.submit(request);
    leases.advance(run.lane());
    return run;
  }

  /** Records and announces a run that cannot even start, so that its trigger is accounted for. */
  public Run refuse(RunRequest request, Failure failure) {
    Run run = runs.refuse(request, failure);
    leases.advance(run.lane());
    return run;
  }

  /**
   * Tries the owner's held runs again. In its own lanes, starts waiting runs and ends abandoned
   * ones.
   */
  public void sweep() {
    // Most of these folders are empty on most days, and each listing is paid for every time.
    List<String> folders = services.store().folders(journal.paths().state(""));
    if (folders.contains(RunPaths.HELD)) {
      tryHeldRuns();
    }
    leases.lanes(folders).forEach(leases::advance);
  }

  /** Starts waiting runs, and ends abandoned ones, in a table's lane. */
  public void sweep(String tableLane) {
    leases.advance(tableLane);
  }

  /**
   * Ends a run whose workers have all stopped because their host is pausing, unless it has ended.
   */
  public void pause(Run run) {
    Attempt attempt = new Attempt(run.id(), runs.report(run).attempt());
    leases.end(run, attempt, RunStatus.PAUSED, Tally.NONE, null);
  }

  /** Ends the runs that a dead process left in a lane. No worker may be alive. */
  public void recover(String lane) {
    leases.recover(lane);
  }

  /**
   * Handles a message of the task queue. If this throws, the message must be delivered again.
   *
   * @param receives how often it has been delivered, counting this time
   * @param deadline when the worker will be stopped
   * @return false if an alarm holds the run, or its stage waits. The caller then tries again later,
   *     or {@linkplain #setAside sets the message aside}.
   */
  public boolean handle(String body, int receives, Instant deadline) {
    if (services.host().isPausing()) {
      return true;
    }
    TaskMessage message = TaskMessage.parse(body);
    Attempt attempt = message.attempt();
    if (attempt == null || !leases.isLive(message.lane(), attempt)) {
      leases.advance(message.lane());
      return true;
    }
    Run run = journal.run(attempt.run());
    try {
      Optional<String> obstacle = run.incompatibility();
      if (obstacle.isPresent()) {
        throw Failure.failed("Cannot go on with the run: " + obstacle.get());
      }
      StageList stages = stagesOf.apply(run);
      StopSignals signals = new StopSignals(journal, attempt, stages.alarms());
      Optional<String> hold = signals.hold();
      if (hold.isPresent()) {
        services.observer().held(run, hold.get());
        if (message.step() == null || !wouldGoStale(run, stages, attempt, message.step())) {
          return false;
        }
        if (runs.timesBegunAgain(attempt) + 1 >= MOST_SCANS) {
          throw Failure.failed(
              "Cannot finish backing up the table: its scan has been held %s times, now because %s. If the scan is the cause, resume the run with a lower --max-read-units",
              MOST_SCANS, hold.get());
        }
        runs.beginAgain(attempt);
        leases.advance(run.lane());
        return true;
      }
      return new TaskRunner(
              services.on(new PausableHost(services.host(), signals::isRaised)),
              leases,
              run,
              stages,
              attempt,
              receives > 1 || attempt.number() > 1,
              attempt.number() > 1 || signals.hasHeld(),
              deadline)
          .perform(message);
    } catch (RuntimeException e) {
      if (e instanceof Failure failure && !failure.kind().isRetryable()) {
        leases.end(run, attempt, RunStatus.FAILED, Tally.NONE, failure);
        return true;
      }
      noteForDeadLetter(attempt, e);
      throw e;
    }
  }

  /**
   * Whether a wait here makes what the run has found too old to act on, as that before a resumption
   * does.
   */
  private boolean wouldGoStale(
      Run run, StageList stages, Attempt attempt, TaskMessage.StepId step) {
    return stages.isStaleAt(
        step.stage(), new RunView(run, services, journal, journal.restartUpTo(attempt), stages));
  }

  /**
   * Lets go of a message of a held run, so that no worker waits. Each sweep then sends one message,
   * which renews the run's lease and, once it may go on, starts all of its tasks again.
   */
  public void setAside(String body) {
    Attempt attempt = requireNonNull(TaskMessage.parse(body).attempt());
    services.store().put(journal.paths().held(attempt), new byte[0]);
  }

  private void tryHeldRuns() {
    for (FileInfo marker : services.store().list(journal.paths().held())) {
      Attempt attempt = Attempt.ofMarker(marker.path());
      if (journal.isOver(attempt)) {
        services.store().delete(List.of(marker.path()));
      } else {
        String lane = journal.run(attempt.run()).lane();
        services
            .tasks()
            .send(List.of(TaskMessage.of(lane, attempt, null, services.host().uniqueName())));
      }
    }
  }

  /** The run that a task message is for, if it names one, for the log. */
  public static @Nullable String runOf(String body) {
    try {
      Attempt attempt = TaskMessage.parse(body).attempt();
      return attempt == null ? null : attempt.run();
    } catch (Failure e) {
      return null;
    }
  }

  /** Fails the run of a message that was delivered too often. */
  public void deadLetter(String body) {
    TaskMessage message = TaskMessage.parse(body);
    Attempt attempt = message.attempt();
    if (attempt != null) {
      String cause =
          services
              .store()
              .read(journal.paths().lastError(attempt))
              .map(error -> new String(error.bytes(), UTF_8))
              .orElse("its worker ran out of time or memory, or could not be started");
      fail(body, Failure.failed("A task failed on every try: " + cause));
    }
  }

  /** Fails the run of a message. */
  void fail(String body, Failure failure) {
    Attempt attempt = TaskMessage.parse(body).attempt();
    if (attempt != null) {
      leases.end(journal.run(attempt.run()), attempt, RunStatus.FAILED, Tally.NONE, failure);
    }
  }

  private void noteForDeadLetter(Attempt attempt, RuntimeException error) {
    String cause = error instanceof Failure failure ? failure.getMessage() : Failure.forLog(error);
    try {
      services.store().put(journal.paths().lastError(attempt), cause.getBytes(UTF_8));
    } catch (Failure e) {
      error.addSuppressed(e);
    }
  }
}
