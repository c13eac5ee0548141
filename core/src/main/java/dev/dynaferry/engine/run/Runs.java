package dev.dynaferry.engine.run;

import static java.util.Objects.requireNonNullElse;

import dev.dynaferry.base.Digests;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Host;
import dev.dynaferry.base.Json;
import dev.dynaferry.queue.MessageQueue;
import dev.dynaferry.report.Report;
import dev.dynaferry.report.RunStatus;
import dev.dynaferry.report.StageProgress;
import dev.dynaferry.store.FileStore;
import dev.dynaferry.store.StorageLayout;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Asks for, follows, pauses, cancels and resumes the runs of one dataset or target. It only records
 * these wishes; an {@link Engine} acts on them when it is woken, or at its next sweep.
 */
public final class Runs {
  private static final DateTimeFormatter ID_TIME =
      DateTimeFormatter.ofPattern("yyyyMMdd'T'HHmmssSSS'Z'", Locale.ROOT).withZone(ZoneOffset.UTC);
  private static final Pattern ID = Pattern.compile("\\d{8}T\\d{9}Z-[0-9a-f]{8}");

  /** What a marker holds that the run has left itself. A user's is empty. */
  private static final byte[] UNASKED = Json.bytes("unasked");

  private final FileStore store;
  private final RunPaths paths;
  private final Host host;
  private final RunJournal journal;

  public Runs(FileStore store, String owner, Host host) {
    this.store = store;
    this.paths = new RunPaths(owner);
    this.host = host;
    this.journal = new RunJournal(store, paths, host);
  }

  public RunJournal journal() {
    return journal;
  }

  /** The datasets and targets that have runs in a store. */
  public static List<String> owners(FileStore store) {
    return store.folders(StorageLayout.STATE);
  }

  /** Puts a run in line, unless its trigger already has one, and gives that run. */
  public Run submit(RunRequest request) {
    return enter(request, null);
  }

  /** Records a run that has failed before it could start, and puts it in line to be announced. */
  public Run refuse(RunRequest request, Failure failure) {
    return enter(request, failure);
  }

  /**
   * What a first attempt's marker holds. The marker is stored before the run is, so a caller who
   * dies between the two leaves no run that a sweep would miss.
   */
  private record Arrival(Run run, @Nullable String refusal, @Nullable String loggableRefusal) {}

  /**
   * Gives a request's trigger its run's id, for a caller who must note that before the run can
   * start.
   */
  public String reserve(RunRequest request) {
    String digest = digest(request.lane(), request.trigger());
    String newId = ID_TIME.format(request.time()) + "-" + digest.substring(0, 8);
    return store.createOrRead(paths.trigger(digest), newId, String.class);
  }

  public boolean isReserved(RunRequest request) {
    return journal.exists(paths.trigger(digest(request.lane(), request.trigger())));
  }

  private Run enter(RunRequest request, @Nullable Failure refusal) {
    String id = reserve(request);
    Optional<Run> known = journal.findRun(id);
    if (known.isPresent()) {
      return known.get();
    }
    Run run =
        new Run(
            Run.FORMAT_VERSION,
            id,
            paths.owner(),
            request.lane(),
            request.kind(),
            request.time(),
            request.admission(),
            request.invocation(),
            Json.tree(request.spec()),
            false);
    Arrival arrival =
        refusal == null
            ? new Arrival(run, null, null)
            : new Arrival(run, refusal.getMessage(), refusal.loggable());
    store.put(paths.waiting(run.lane(), new Attempt(id, 1)), Json.bytes(arrival));
    return admit(arrival);
  }

  /** The run that a request's trigger already has. */
  public Optional<Run> startedBy(RunRequest request) {
    return store
        .readJson(paths.trigger(digest(request.lane(), request.trigger())), String.class)
        .flatMap(journal::findRun);
  }

  /** Whether a trigger has a run whose first attempt is waiting or running. */
  public boolean hasYetToEnd(String lane, String trigger) {
    return store
        .readJson(paths.trigger(digest(lane, trigger)), String.class)
        .filter(id -> journal.findRun(id).isPresent() && !journal.isOver(new Attempt(id, 1)))
        .isPresent();
  }

  private String digest(String lane, String trigger) {
    return Digests.hex(paths.owner() + "\n" + lane + "\n" + trigger);
  }

  /** The run of an attempt that is in line, which is stored now if its caller died too early. */
  public Run inLine(String lane, Attempt attempt) {
    return journal
        .findRun(attempt.run())
        .or(() -> store.readJson(paths.waiting(lane, attempt), Arrival.class).map(this::admit))
        .orElseGet(() -> journal.run(attempt.run()));
  }

  /** A refused run gets its outcome first: its spec is incomplete, and must never be run. */
  private Run admit(Arrival arrival) {
    Run run = arrival.run();
    if (arrival.refusal() != null) {
      Failure refusal = Failure.badInput(arrival.refusal());
      refusal = refusal.loggedAs(requireNonNullElse(arrival.loggableRefusal(), refusal.loggable()));
      end(run, new Attempt(run.id(), 1), RunStatus.FAILED, Tally.NONE, refusal);
    }
    return store.createOrRead(paths.run(run.id()), run, Run.class);
  }

  /** Asks the workers behind a task queue to act on what was recorded for a run. */
  public void wake(Run run, MessageQueue tasks) {
    tasks.send(List.of(TaskMessage.wake(run.lane(), host.uniqueName())));
  }

  public static boolean isId(String text) {
    return ID.matcher(text).matches();
  }

  public Optional<Run> find(String id) {
    return isId(id) ? journal.findRun(id) : Optional.empty();
  }

  /** The ids of all runs, newest first. */
  public List<String> ids() {
    return store.folders(paths.state("runs")).stream().sorted(Comparator.reverseOrder()).toList();
  }

  /** The runs that were triggered at a time or later, oldest first. */
  public List<Run> since(Instant time) {
    String folder = paths.runs();
    return store.list(folder, folder + ID_TIME.format(time), Integer.MAX_VALUE).stream()
        .map(file -> file.path().substring(folder.length()).split("/")[0])
        .distinct()
        .flatMap(id -> find(id).stream())
        .toList();
  }

  /** The run that holds a lane, or held it last. In a table's lane it may be another owner's. */
  public Optional<Run> latestIn(String lane) {
    return journal
        .lease(lane)
        .flatMap(
            lease ->
                new Runs(store, lease.ownerOr(paths.owner()), host).find(lease.holder().run()));
  }

  /** The run that has begun to change a lane's table, and has neither finished nor been settled. */
  public Optional<UnfinishedRun> unfinishedIn(String lane) {
    return journal.unfinished(lane);
  }

  /** The unfinished run for which a lane's uploads wait, since it was paused. */
  public Optional<UnfinishedRun> pausedIn(String lane) {
    return journal.paused(lane);
  }

  /**
   * Notes that a run begins to change its table. Whatever waits for a paused run now waits for it.
   */
  public void noteUnfinished(Run run) {
    if (journal.paused(run.lane()).isPresent()) {
      store.put(RunPaths.paused(run.lane(), run.id()), new byte[0]);
    }
    store.put(
        RunPaths.unfinishedRun(run.lane()), Json.bytes(new UnfinishedRun(run.owner(), run.id())));
  }

  /** The outcome of a run's latest attempt, or its account so far. */
  public RunReport report(Run run) {
    int ended = store.list(paths.outcomes(run.id())).size();
    Attempt next = new Attempt(run.id(), ended + 1);
    // A marker is removed only after the lease is taken, so it must be looked at first.
    boolean waiting = ended == 0 || journal.exists(paths.waiting(run.lane(), next));
    boolean running = holds(run, next);
    if (journal.isOver(next)) {
      return report(run); // It has just ended, and another attempt may be in line.
    }
    if (running || waiting) {
      return account(run, next, running ? RunStatus.RUNNING : RunStatus.WAITING, Tally.NONE, null);
    }
    return journal.outcome(new Attempt(run.id(), ended)).orElseThrow();
  }

  /**
   * Ends a run that is waiting or running, or settles one that could be resumed or has left its
   * table half changed. Steps under way go on to their checkpoints.
   */
  public RunReport cancel(Run run) {
    return cancel(run, false);
  }

  /** As {@link #cancel(Run)}. A run that is ended {@code forGood} can never be resumed. */
  public RunReport cancel(Run run, boolean forGood) {
    RunReport report = report(run);
    boolean ended = report.status().isOver();
    boolean open =
        report.status() == RunStatus.PAUSED
            || (forGood && report.isResumable())
            || mayGoOn(run, report);
    if (ended && !open && !isRun(journal.unfinished(run.lane()), run)) {
      throw Failure.badInput(
          "Cannot cancel run " + run.id() + ": it has already ended as " + report.status().label());
    }
    if (RunRequest.isTableLane(run.lane())) {
      store.put(RunPaths.cancelled(run.lane(), run.id()), new byte[0]);
    }
    Attempt attempt = new Attempt(run.id(), report.attempt() + (ended ? 1 : 0));
    RunReport outcome = account(run, attempt, RunStatus.CANCELLED, closing(forGood), null);
    if (ended) {
      // Only an attempt that is in line is announced. With its outcome, it is not taken for a
      // resumption.
      store.put(paths.waiting(run.lane(), attempt), Json.bytes(outcome));
    }
    return end(attempt, outcome);
  }

  /**
   * Asks a run's workers to stop, as soon as their calls in flight are answered. The last of them
   * ends the run as paused.
   */
  public void pause(Run run) {
    RunReport report = report(run);
    if (report.status().isOver()) {
      throw Failure.badInput(
          "Cannot pause run " + run.id() + ": it has already ended as " + report.status().label());
    }
    Attempt attempt = new Attempt(run.id(), report.attempt());
    store.put(paths.pause(attempt), new byte[0]);
    if (report.status() == RunStatus.WAITING) {
      end(run, attempt, RunStatus.PAUSED, Tally.NONE, null);
    }
  }

  /**
   * Pauses an attempt, and has the next one put in line as it ends. That is one write, so no crash
   * leaves a successor that would resume a later pause.
   */
  public void beginAgain(Attempt attempt) {
    store.create(paths.pause(attempt), UNASKED);
  }

  /** How many of the attempts just before this one were {@linkplain #beginAgain begun again}. */
  public int timesBegunAgain(Attempt attempt) {
    Attempt before = new Attempt(attempt.run(), attempt.number() - 1);
    return attempt.number() > 1 && isUnasked(paths.pause(before)) ? 1 + timesBegunAgain(before) : 0;
  }

  /**
   * Ends an attempt that is in line, but is not to start: it was put there by {@link #cancel}, or
   * nobody has asked for it and someone has paused or cancelled the one before it.
   */
  public void endIfWithdrawn(Run run, Attempt attempt) {
    if (attempt.number() == 1) {
      return;
    }
    String marker = paths.waiting(run.lane(), attempt);
    byte[] content = store.read(marker).map(FileStore.Content::bytes).orElse(new byte[0]);
    if (Arrays.equals(content, UNASKED)) {
      endAsItsPredecessor(run, attempt);
    } else if (content.length > 0) {
      end(attempt, Json.read(content, RunReport.class, store.locate(marker)));
    }
  }

  private void endAsItsPredecessor(Run run, Attempt attempt) {
    Attempt before = new Attempt(run.id(), attempt.number() - 1);
    journal
        .outcome(before)
        .filter(
            outcome ->
                outcome.status() == RunStatus.CANCELLED
                    || (outcome.status() == RunStatus.PAUSED && !isUnasked(paths.pause(before))))
        .ifPresent(
            outcome ->
                end(
                    run,
                    attempt,
                    outcome.status(),
                    closing(outcome.get(Report.ENDED_FOR_GOOD).orElse(false)),
                    null));
  }

  private boolean isUnasked(String marker) {
    return store.read(marker).filter(file -> Arrays.equals(file.bytes(), UNASKED)).isPresent();
  }

  private static Tally closing(boolean forGood) {
    return forGood ? Tally.NONE.with(Report.ENDED_FOR_GOOD, true) : Tally.NONE;
  }

  private static boolean isRun(Optional<UnfinishedRun> unfinished, Run run) {
    return unfinished.filter(found -> found.run().equals(run.id())).isPresent();
  }

  /**
   * Whether a run is under way, or has stopped and awaits a decision: it could be resumed, or has
   * left its table half changed. Cancelling it is such a decision.
   */
  public boolean isUnfinished(Run run, RunReport report) {
    return !report.status().isOver()
        || mayGoOn(run, report)
        || (report.isStopped() && isRun(journal.unfinished(run.lane()), run));
  }

  /** Whether {@link #resume} would take it now. */
  public boolean canResume(Run run, RunReport report) {
    return obstacleToResuming(run, report) == null;
  }

  private boolean mayGoOn(Run run, RunReport report) {
    return report.status() != RunStatus.CANCELLED && canResume(run, report);
  }

  private @Nullable String obstacleToResuming(Run run, RunReport report) {
    if (!report.isStopped()) {
      return "its status is " + report.status().label();
    }
    if (run.incompatibility().isPresent()) {
      return run.incompatibility().get();
    }
    if (report.isRefused()) {
      return "it stopped on bad input; mend that, and start a new run";
    }
    if (!report.isResumable()) {
      return (report.get(Report.PRUNED).isPresent() ? "it was pruned" : "it was ended for good")
          + "; start a new run";
    }
    if (host.now().isAfter(run.created().plus(Duration.ofDays(StorageLayout.STAGING_DAYS)))) {
      return "its staged files have expired; start a new run";
    }
    return isOvertaken(run, journal.lease(run.lane()))
        ? "a later run has started since; start a new run"
        : null;
  }

  /**
   * Puts a failed, cancelled or paused run in line again, to go on from its checkpoints.
   *
   * @param run it replaces the stored one if it {@linkplain Run#withSpec differs}
   */
  public void resume(Run run) {
    RunReport report = report(run);
    String obstacle = obstacleToResuming(run, report);
    if (obstacle == null && !new RunClaim(this, run).takeToResume(report.attempt())) {
      obstacle = "it is being pruned; start a new run";
    }
    if (obstacle != null) {
      throw Failure.badInput("Cannot resume run " + run.id() + ": " + obstacle);
    }
    if (RunRequest.isTableLane(run.lane())) {
      store.delete(List.of(RunPaths.cancelled(run.lane(), run.id())));
    }
    if (!run.equals(journal.run(run.id()))) {
      store.put(paths.run(run.id()), Json.bytes(run));
    }
    store.put(paths.waiting(run.lane(), new Attempt(run.id(), report.attempt() + 1)), new byte[0]);
  }

  /**
   * Whether another run has had the lane since this one read or wrote anything. One that failed and
   * changed nothing does not keep an unfinished run from finishing.
   */
  public boolean isOvertaken(Run run, Optional<Lease> lease) {
    return lease.isPresent()
        && !lease.get().holder().run().equals(run.id())
        && journal.hasStarted(run.id())
        && !isRun(journal.lastToChange(run.lane()), run);
  }

  /** Gives an attempt this outcome, unless it has one, and returns the one that it has. */
  public RunReport end(
      Run run, Attempt attempt, RunStatus status, Tally unsaved, @Nullable Failure failure) {
    if (status == RunStatus.PAUSED && !journal.isOver(attempt)) {
      keepTurn(run, attempt);
    }
    return end(attempt, account(run, attempt, status, unsaved, failure));
  }

  /**
   * Keeps others from overtaking an attempt that is being paused. This comes before its outcome,
   * which frees the lane.
   */
  private void keepTurn(Run run, Attempt attempt) {
    if (isUnasked(paths.pause(attempt))) {
      store.create(paths.waiting(run.lane(), attempt.next()), UNASKED);
    } else if (isRun(journal.lastToChange(run.lane()), run)) {
      store.put(RunPaths.paused(run.lane(), run.id()), new byte[0]);
    }
  }

  /** Fails an attempt in a stage that could not be planned, as a check that fails cannot. */
  public void failInPlanning(Run run, Attempt attempt, String stage, Failure failure) {
    end(attempt, account(run, attempt, RunStatus.FAILED, Tally.NONE, failure).in(stage));
  }

  private RunReport end(Attempt attempt, RunReport outcome) {
    store.createOrRead(paths.outcome(attempt), outcome, RunReport.class);
    return journal.outcome(attempt).orElseThrow();
  }

  private boolean holds(Run run, Attempt attempt) {
    return journal.lease(run.lane()).filter(lease -> lease.holder().equals(attempt)).isPresent();
  }

  private RunReport account(
      Run run, Attempt attempt, RunStatus status, Tally unsaved, @Nullable Failure failure) {
    Optional<StagePlan> plan = journal.latestPlan(run.id());
    Tally tally = plan.map(latest -> soFar(run, latest, status, unsaved)).orElse(unsaved);
    if (status == RunStatus.RUNNING) {
      String obstacle = journal.alarmReading(attempt).map(AlarmReading::obstacle).orElse(null);
      tally = obstacle == null ? tally : tally.with(Report.HELD, obstacle);
    }
    if (status == RunStatus.WAITING) {
      String obstacle = awaitedBy(run).map(UnfinishedRun::whyOthersWait).orElse(null);
      tally = obstacle == null ? tally : tally.with(Report.HELD, obstacle);
    }
    if (status == RunStatus.PAUSED && journal.hasUncountedStep(run.id())) {
      tally = tally.with(Report.COUNTS_ARE_LOWER_BOUNDS, true);
    }
    return new RunReport(
        run.id(),
        run.name(),
        run.kind(),
        status,
        attempt.number(),
        run.created(),
        status.isOver() ? host.now() : null,
        status == RunStatus.SUCCEEDED ? null : plan.map(StagePlan::stage).orElse(null),
        tally,
        failure == null ? null : failure.getMessage(),
        failure == null ? null : failure.loggable(),
        failure == null ? null : failure.kind(),
        false);
  }

  private Optional<UnfinishedRun> awaitedBy(Run run) {
    return journal.paused(run.lane()).filter(paused -> paused.holdsUp(run));
  }

  private Tally soFar(Run run, StagePlan plan, RunStatus status, Tally unsaved) {
    List<Checkpoint> latest = journal.latest(run.id(), plan);
    StageProgress progress =
        latest.stream().map(Checkpoint::progress).reduce(StageProgress.NONE, StageProgress::plus);
    Tally tally = RunJournal.tally(plan, latest, unsaved);
    return progress.expected() > 0 && (status == RunStatus.RUNNING || status == RunStatus.PAUSED)
        ? tally.with(Report.PROGRESS, progress)
        : tally;
  }
}
