package dev.dynaferry.cli.backend.local;

import dev.dynaferry.base.Backoff;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.SystemHost;
import dev.dynaferry.cli.backend.PauseSignal;
import dev.dynaferry.cli.backend.StoredRun;
import dev.dynaferry.cli.console.Console;
import dev.dynaferry.engine.Engine;
import dev.dynaferry.engine.EngineServices;
import dev.dynaferry.engine.LocalQueue;
import dev.dynaferry.engine.RunObserver;
import dev.dynaferry.engine.StageList;
import dev.dynaferry.engine.Tuning;
import dev.dynaferry.engine.run.Run;
import dev.dynaferry.engine.run.RunPaths;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.engine.run.RunRequest;
import dev.dynaferry.queue.MessageQueue;
import dev.dynaferry.store.FileStore;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;

/** A lane that this process has to itself. Its lock proves that no earlier worker is alive. */
final class LocalLane implements AutoCloseable {
  private static final Backoff POLLING =
      new Backoff(Duration.ofMillis(200), 1.25, Duration.ofSeconds(2));

  private final WorkFolder folder;
  private final FileStore store;
  private final String owner;
  private final String name;
  private final LaneLock lock;
  private final LocalQueue tasks = new LocalQueue();

  private LocalLane(WorkFolder folder, FileStore store, String owner, String name, LaneLock lock) {
    this.folder = folder;
    this.store = store;
    this.owner = owner;
    this.name = name;
    this.lock = lock;
    try {
      engine(Tuning.inProcess(1, 0), RunObserver.NONE, run -> new StageList()).recover(name);
    } catch (RuntimeException e) {
      lock.close();
      throw e;
    }
  }

  /** Waits for the lane, and ends what a dead process left in it. */
  static LocalLane take(
      WorkFolder folder, FileStore store, String owner, String name, Console console) {
    if (PauseSignal.isRaised()) {
      throw Failure.failed("Stopped before the run of %s began", name(owner, name));
    }
    folder.prepareFor(owner);
    for (int tries = 1; ; tries++) {
      Optional<LocalLane> lane = tryToTake(folder, store, owner, name);
      if (lane.isPresent()) {
        return lane.get();
      }
      if (tries == 2) { // A command that only looks at runs has it for less than one poll.
        console.tell("Waiting for another run of " + name(owner, name) + " to end");
      }
      SystemHost.INSTANCE.sleep(POLLING.after(tries));
    }
  }

  private static String name(String owner, String lane) {
    return RunRequest.isTableLane(lane) ? "table " + lane.substring(lane.indexOf('/') + 1) : owner;
  }

  private static Optional<LocalLane> tryToTake(
      WorkFolder folder, FileStore store, String owner, String name) {
    String path =
        WorkFolder.LOCKS + "/" + (RunRequest.isTableLane(name) ? name : owner + "/" + name);
    return folder
        .tryToLock(store, path)
        .map(lock -> new LocalLane(folder, store, owner, name, lock));
  }

  /** Ends a run whose process is gone. */
  static void recoverIfIdle(WorkFolder folder, StoredRun stored) {
    tryToTake(folder, stored.store(), stored.run().owner(), stored.run().lane())
        .ifPresent(LocalLane::close);
  }

  MessageQueue tasks() {
    return tasks;
  }

  /** Works until a run that is in line has ended, or is paused. */
  RunReport work(
      StoredRun run, Function<Run, StageList> stages, Tuning tuning, RunObserver observer) {
    run.runs().wake(run.run(), tasks);
    Engine engine = engine(tuning, observer, stages);
    tasks.drain(engine, SystemHost.INSTANCE, tuning.concurrency());
    if (PauseSignal.isRaised()) {
      engine.pause(run.run());
    }
    RunReport report = run.report();
    if (!report.status().isOver()) {
      throw Failure.failed("Cannot go on: the workers stopped before the run's end");
    }
    if (!report.isResumable()) {
      // Nothing expires in a work folder. A success ends the earlier runs' chance to resume too.
      RunPaths paths = new RunPaths(owner);
      folder.remove(store, paths.stagedFiles(name) + (report.isRefused() ? run.id() + "/" : ""));
      folder.remove(store, paths.staging("tasks/" + run.id() + "/"));
    }
    return report;
  }

  private Engine engine(Tuning tuning, RunObserver observer, Function<Run, StageList> stages) {
    return new Engine(
        owner,
        new EngineServices(store, tasks, PauseSignal.heededBy(lock.host()), tuning, observer),
        stages);
  }

  @Override
  public void close() {
    lock.close();
  }
}
