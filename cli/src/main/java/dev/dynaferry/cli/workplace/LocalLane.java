package dev.dynaferry.cli.workplace;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.SystemHost;
import dev.dynaferry.cli.console.Console;
import dev.dynaferry.queue.MessageQueue;
import dev.dynaferry.run.Engine;
import dev.dynaferry.run.Layout;
import dev.dynaferry.run.LocalQueue;
import dev.dynaferry.run.Report;
import dev.dynaferry.run.Run;
import dev.dynaferry.run.RunObserver;
import dev.dynaferry.run.Services;
import dev.dynaferry.run.Stage;
import dev.dynaferry.run.Status;
import dev.dynaferry.run.Tuning;
import dev.dynaferry.store.FileStore;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;

/** A lane that this process has to itself. Its lock proves that no earlier worker is alive. */
final class LocalLane implements AutoCloseable {
  private final FileStore store;
  private final String owner;
  private final String name;
  private final ProcessLock lock;
  private final LocalQueue tasks = new LocalQueue();

  private LocalLane(FileStore store, String owner, String name, ProcessLock lock) {
    this.store = store;
    this.owner = owner;
    this.name = name;
    this.lock = lock;
    try {
      engine(Tuning.inProcess(1, 0), RunObserver.NONE, run -> List.of()).recover(name);
    } catch (RuntimeException e) {
      lock.close();
      throw e;
    }
  }

  /** Waits for the lane, and ends what a dead process left in it. */
  static LocalLane take(
      WorkFolder folder, FileStore store, String owner, String name, Console console) {
    folder.prepareFor(owner);
    Runnable onWait = () -> console.tell("Waiting for another run of " + owner + " to end");
    return new LocalLane(
        store, owner, name, ProcessLock.take(folder.lockFile(store, owner, name), onWait));
  }

  /** Ends a run whose process is gone. */
  static void recoverIfIdle(WorkFolder folder, StoredRun stored) {
    Run run = stored.run();
    ProcessLock.tryToTake(folder.lockFile(stored.store(), run.owner(), run.lane()))
        .ifPresent(lock -> new LocalLane(stored.store(), run.owner(), run.lane(), lock).close());
  }

  MessageQueue tasks() {
    return tasks;
  }

  /** Works until a run that is in line has ended. */
  Report work(
      StoredRun run, Function<Run, List<Stage<?>>> stages, Tuning tuning, RunObserver observer) {
    run.runs().wake(run.run(), tasks);
    tasks.drain(engine(tuning, observer, stages), SystemHost.INSTANCE, tuning.concurrency());
    Report report = run.report();
    if (!report.status().isOver()) {
      throw Failure.failed("Cannot go on: the workers stopped before the run's end");
    }
    if (report.status() == Status.SUCCEEDED || report.errorKind() == Failure.Kind.BAD_INPUT) {
      // Nothing expires in a folder, and no run of this lane can resume any more.
      Layout layout = new Layout(owner);
      WorkFolder.remove(Path.of(store.locate(layout.stagedFiles(name))));
      WorkFolder.remove(Path.of(store.locate(layout.staging("tasks/" + run.id()))));
    }
    return report;
  }

  private Engine engine(Tuning tuning, RunObserver observer, Function<Run, List<Stage<?>>> stages) {
    return new Engine(
        owner, new Services(store, tasks, SystemHost.INSTANCE, tuning, observer), stages);
  }

  @Override
  public void close() {
    lock.close();
  }
}
