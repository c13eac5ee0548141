package dev.dynaferry.engine;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Json;
import dev.dynaferry.engine.run.Admission;
import dev.dynaferry.engine.run.Attempt;
import dev.dynaferry.engine.run.Invocation;
import dev.dynaferry.engine.run.Lease;
import dev.dynaferry.engine.run.Run;
import dev.dynaferry.engine.run.RunJournal;
import dev.dynaferry.engine.run.RunPaths;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.engine.run.RunRequest;
import dev.dynaferry.engine.run.RunTraces;
import dev.dynaferry.engine.run.Runs;
import dev.dynaferry.engine.run.Tally;
import dev.dynaferry.engine.run.TaskMessage;
import dev.dynaferry.engine.run.UnfinishedRun;
import dev.dynaferry.report.RunStatus;
import dev.dynaferry.store.FileInfo;
import dev.dynaferry.store.FileStore;
import dev.dynaferry.store.SharedFile;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Lets one run at a time have a lane.
 *
 * <p>A step that writes or scans first leaves a marker, and then checks that its attempt has no
 * outcome. The next run first sees the outcome, and then checks that there is no marker. So one
 * always sees the other, and no worker of an ended run can write once the next has begun. A request
 * to pause is met in the same way, so the run ends only when its writes are counted.
 *
 * <p>Several targets can share a table's lane. Each starts, ends and announces only its own runs,
 * and may not read the others' state: it learns by listings that their run has been announced, and
 * is not in line to go on.
 */
final class LeaseManager {
  private final EngineServices services;
  private final FileStore store;
  private final RunPaths paths;
  private final RunJournal journal;
  private final Runs runs;

  LeaseManager(EngineServices services, String owner) {
    this.services = services;
    this.store = services.store();
    this.runs = new Runs(store, owner, services.host());
    this.journal = runs.journal();
    this.paths = journal.paths();
  }

  Runs runs() {
    return runs;
  }

  /** Whether an attempt may go on. Renews its lease. */
  boolean isLive(String lane, Attempt attempt) {
    SharedFile<Lease> file = leaseFile(lane);
    SharedFile.Seen<Lease> seen = file.read();
    Lease lease = seen.value().orElse(null);
    if (lease == null || !lease.holder().equals(attempt) || mustStop(attempt)) {
      return false;
    }
    if (lease.expires().isBefore(now().plus(Lease.TERM).minusSeconds(600))) {
      return file.swap(seen, lease(lane, lease.number(), attempt)) || isLive(lane, attempt);
    }
    return true;
  }

  /** Whether an attempt has ended, or is to be paused. */
  boolean mustStop(Attempt attempt) {
    return journal.isOver(attempt) || journal.isToPause(attempt);
  }

  /** Makes it known that a worker may write or scan until a time, and gives the marker's path. */
  String startWorking(String lane, Instant until) {
    String marker =
        paths.working(lane) + (until.getEpochSecond() + 1) + "-" + services.host().uniqueName();
    store.put(marker, new byte[0]);
    return marker;
  }

  /** Ends an attempt, and gives the lane to whoever is next. */
  void end(Run run, Attempt attempt, RunStatus status, Tally unsaved, @Nullable Failure failure) {
    runs.end(run, attempt, status, unsaved, failure);
    advance(run.lane());
  }

  /** Clears a lane for a caller who knows that no worker is alive. */
  void recover(String lane) {
    store.delete(store.list(paths.working(lane)).stream().map(FileInfo::path).toList());
    waiting(lane).forEach(orphan -> endOrphan(lane, orphan));
    Lease lease = journal.lease(lane).orElse(null);
    if (lease != null) {
      LeaseManager holders = new LeaseManager(services, lease.ownerOr(paths.owner()));
      holders.endOrphan(lane, lease.holder());
      holders.announce(lease.holder());
      if (holders.waiting(lane).contains(lease.holder().next())) {
        holders.endOrphan(lane, lease.holder().next());
      }
    }
  }

  private void endOrphan(String lane, Attempt orphan) {
    if (!journal.isOver(orphan)) {
      Run run = runs.inLine(lane, orphan);
      runs.endIfWithdrawn(run, orphan);
      Failure died = Failure.failed("The process that ran it ended early; it can be resumed");
      runs.end(run, orphan, RunStatus.FAILED, Tally.NONE, died);
    }
  }

  /**
   * The owner's own lanes that have had a run, or have one waiting.
   *
   * @param folders those of its state that have files
   */
  Set<String> lanes(List<String> folders) {
    Set<String> lanes = new TreeSet<>();
    if (folders.contains(RunPaths.WAITING)) {
      lanes.addAll(store.folders(paths.state(RunPaths.WAITING)));
      lanes.removeIf(RunRequest::isTableLane);
    }
    String folder = paths.state(RunPaths.LEASES + "/");
    for (FileInfo lease :
        folders.contains(RunPaths.LEASES) ? store.list(folder) : List.<FileInfo>of()) {
      lanes.add(lease.path().substring(folder.length(), lease.path().length() - ".json".length()));
    }
    return lanes;
  }

  /** Ends an abandoned run, announces outcomes, and starts waiting runs. Safe to repeat. */
  void advance(String lane) {
    boolean settled;
    do {
      settled = tryToAdvance(lane);
    } while (!settled);
  }

  private boolean tryToAdvance(String lane) {
    SharedFile<Lease> file = leaseFile(lane);
    SharedFile.Seen<Lease> seen = file.read();
    Optional<Lease> lease = seen.value();
    Attempt live = lease.filter(held -> stands(lane, held)).map(Lease::holder).orElse(null);
    List<Attempt> inLine = waiting(lane);
    UnfinishedRun paused =
        live != null || inLine.isEmpty() ? null : journal.paused(lane).orElse(null);
    for (Attempt attempt : inLine) {
      Run run = runs.inLine(lane, attempt);
      runs.endIfWithdrawn(run, attempt);
      if (journal.isOver(attempt)) {
        announce(attempt);
      } else if (attempt.equals(live)) {
        services.tasks().send(List.of(TaskMessage.of(lane, attempt, null)));
      } else if (live != null) {
        if (run.admission() != Admission.SKIP_IF_BUSY || attempt.number() > 1) {
          continue;
        }
        if (!journal.lease(lane).map(Lease::holder).equals(Optional.of(live))) {
          return false;
        }
        Failure busy = Failure.failed("Run " + live.run() + " was still active");
        refuse(run, attempt, RunStatus.SKIPPED, busy);
      } else if ((paused != null && paused.holdsUp(run)) || hasWorkers(lane)) {
        continue;
      } else {
        Optional<Failure> obstacle = obstacle(run, attempt, lease);
        if (obstacle.isEmpty()) {
          file.swap(seen, lease(lane, lease.map(Lease::number).orElse(0L) + 1, attempt));
          return false; // Whoever won, the next pass reads the lease back and launches its holder.
        }
        if (!journal.lease(lane).equals(lease)) {
          return false; // The obstacle may be the work of a run that has started meanwhile.
        }
        refuse(run, attempt, RunStatus.FAILED, obstacle.get());
      }
      store.delete(List.of(paths.waiting(lane, attempt)));
    }
    return true;
  }

  /** Why an attempt may not start although its lane is free. */
  private Optional<Failure> obstacle(Run run, Attempt attempt, Optional<Lease> lease) {
    if (attempt.number() > 1 && runs.isOvertaken(run, lease)) {
      return Optional.of(Failure.failed("Cannot resume the run: a later run has started since"));
    }
    String undone = Optional.ofNullable(run.invocation()).map(Invocation::undoes).orElse(null);
    Optional<UnfinishedRun> inTheWay =
        run.admission() == Admission.STOP_IF_UNFINISHED
            ? journal.unfinished(run.lane())
            : undone == null
                ? Optional.empty()
                : journal.paused(run.lane()).filter(paused -> !paused.run().equals(undone));
    return inTheWay.filter(other -> !other.run().equals(run.id())).map(other -> other.refusal(""));
  }

  private Lease lease(String lane, long number, Attempt holder) {
    return new Lease(
        number,
        holder,
        now().plus(Lease.TERM),
        RunRequest.isTableLane(lane) ? paths.owner() : null);
  }

  /** Whether a lease's holder is still active. If not, its outcome is stored and announced. */
  private boolean stands(String lane, Lease lease) {
    String owner = lease.ownerOr(paths.owner());
    if (!owner.equals(paths.owner())) {
      RunPaths theirs = new RunPaths(owner);
      Attempt next = lease.holder().next();
      // An attempt that begins again puts the next in line before it is announced.
      return lease.expires().plus(Lease.GRACE).isAfter(now())
          && (!isListed(theirs.announced(lease.holder()))
              || (isListed(theirs.waiting(lane, next)) && !isListed(theirs.outcome(next))));
    }
    Attempt holder = lease.holder();
    if (!journal.isOver(holder)) {
      if (journal.isToPause(holder) && !hasWorkers(lane)) {
        runs.end(journal.run(holder.run()), holder, RunStatus.PAUSED, Tally.NONE, null);
      } else if (lease.expires().isAfter(now())) {
        return true;
      } else {
        Failure idle =
            Failure.failed("The run was abandoned: no step ran for %s hours", Lease.TERM.toHours());
        runs.end(journal.run(holder.run()), holder, RunStatus.FAILED, Tally.NONE, idle);
      }
    }
    announce(lease.holder());
    return false;
  }

  private boolean isListed(String path) {
    return store.list(path, "", 1).stream().anyMatch(file -> file.path().equals(path));
  }

  private void refuse(Run run, Attempt attempt, RunStatus status, Failure reason) {
    runs.end(run, attempt, status, Tally.NONE, reason);
    announce(attempt);
  }

  private void announce(Attempt attempt) {
    if (!journal.exists(paths.announced(attempt))) {
      Run run = journal.run(attempt.run());
      RunReport outcome = journal.outcome(attempt).orElseThrow();
      new RunTraces(store, run).tidyAtEnd(outcome);
      services.observer().finished(run, outcome);
      store.put(paths.announced(attempt), new byte[0]);
    }
  }

  private boolean hasWorkers(String lane) {
    String folder = paths.working(lane);
    List<String> expired = new ArrayList<>();
    for (FileInfo marker : store.list(folder)) {
      long until = Long.parseLong(marker.path().substring(folder.length()).split("-")[0]);
      if (until > now().getEpochSecond()) {
        return true;
      }
      expired.add(marker.path());
    }
    store.delete(expired);
    return false;
  }

  /** Oldest first, but resumptions before new runs, which would overtake them. */
  private List<Attempt> waiting(String lane) {
    return store.list(paths.waiting(lane)).stream()
        .map(marker -> Attempt.ofMarker(marker.path()))
        .sorted(Comparator.comparing(attempt -> attempt.number() == 1))
        .toList();
  }

  private SharedFile<Lease> leaseFile(String lane) {
    return new SharedFile<>(
        store,
        paths.lease(lane),
        bytes -> Json.read(bytes, Lease.class, "the lease of " + paths.owner()),
        Json::bytes);
  }

  private Instant now() {
    return services.host().now();
  }
}
