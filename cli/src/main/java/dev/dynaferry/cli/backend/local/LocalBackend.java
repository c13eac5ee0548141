package dev.dynaferry.cli.backend.local;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Json;
import dev.dynaferry.base.ShellWords;
import dev.dynaferry.base.SystemHost;
import dev.dynaferry.cli.backend.AwsContext;
import dev.dynaferry.cli.backend.OnInterrupt;
import dev.dynaferry.cli.backend.PauseSignal;
import dev.dynaferry.cli.backend.PlanQuestion;
import dev.dynaferry.cli.backend.RunBackend;
import dev.dynaferry.cli.backend.StoredRun;
import dev.dynaferry.cli.backend.stack.DeployedCatalogs;
import dev.dynaferry.cli.backend.stack.DeployedFollowers;
import dev.dynaferry.cli.console.CommandResult;
import dev.dynaferry.cli.console.Console;
import dev.dynaferry.cli.console.Progress;
import dev.dynaferry.cli.cost.Forecast;
import dev.dynaferry.config.Pacing;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.config.Workers;
import dev.dynaferry.engine.Tuning;
import dev.dynaferry.engine.run.Counts;
import dev.dynaferry.engine.run.Run;
import dev.dynaferry.engine.run.RunPaths;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.engine.run.RunRequest;
import dev.dynaferry.iceberg.ApacheIceberg;
import dev.dynaferry.job.JobServices;
import dev.dynaferry.job.JobSpec;
import dev.dynaferry.job.all.Jobs;
import dev.dynaferry.job.export.ExportSpec;
import dev.dynaferry.report.Action;
import dev.dynaferry.report.Report;
import dev.dynaferry.report.RunStatus;
import dev.dynaferry.sink.queue.DirectQueue;
import dev.dynaferry.sink.queue.QueueWriter;
import dev.dynaferry.sink.replica.SendTarget;
import dev.dynaferry.sink.snapshot.Catalog;
import dev.dynaferry.sink.snapshot.SnapshotFolder;
import dev.dynaferry.store.FileStore;
import dev.dynaferry.store.StorageLayout;
import dev.dynaferry.store.Stores;
import dev.dynaferry.table.Connection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** Runs in this process, on threads, with their state in the work folder. */
public record LocalBackend(WorkFolder folder, AwsContext context, Console console, String flags)
    implements RunBackend {
  /** What a target without a deployed queue did with an export's changes. */
  private static final String DELIVERED = "delivered.json";

  @Override
  public CommandResult submit(JobSpec wanted, String trigger) {
    requireAlarms(wanted);
    Catalog catalog = catalogFor(wanted); // One out of reach refuses the job before it has a run.
    Forecast.tell(wanted.workAhead(context.aws(), context.aws()), console);
    RunOrigin origin = RunOrigin.of(wanted, context);
    JobSpec job = wanted.at(origin.targetPlace());
    FileStore store = job.ownTarget().isPresent() ? folder.loads() : folder.exports();
    folder.removeAbandonedSpools();
    try (LocalLane lane = take(store, job.owner(), job.lane())) {
      return runWithSequels(lane, submit(store, job, trigger, origin), catalog, false);
    }
  }

  /** An alarm that is misspelt, or may not be read, would hold the run for ever. */
  private void requireAlarms(JobSpec job) {
    job.alarms().forEach(alarms -> alarms.raised(context.aws()));
  }

  private static StoredRun submit(FileStore store, JobSpec job, String trigger, RunOrigin origin) {
    StoredRun run = StoredRun.submit(store, job, trigger, null);
    origin.storeBeside(run);
    return run;
  }

  @Override
  public String placeOf(TargetConfig target) {
    return context.placeOf(target.connection(), target.table()).label();
  }

  @Override
  public CommandResult resume(StoredRun stored, Pacing pacing, boolean unfollowed) {
    Run run = stored.run();
    JobSpec job = stored.job();
    if (job instanceof ExportSpec export && folder.isSpool(export.root())) {
      throw Failure.badInput(
          "Cannot resume run " + run.id() + ": it was writing to standard output; start it again");
    }
    if (!status(stored).isOver()) {
      throw Failure.badInput("Cannot resume run " + run.id() + ": it is still running");
    }
    RunReport report = stored.report();
    Optional<StoredRun> startedLoad = stored.startedLoad(report, folder.loads());
    if (startedLoad.isPresent() && report.status() == RunStatus.SUCCEEDED) {
      return resume(startedLoad.get(), pacing, unfollowed);
    }
    LocalBackend there = reaching(RunOrigin.of(stored), stored);
    if (job instanceof ExportSpec spec && !unfollowed) {
      new DeployedFollowers(there.context.aws()).requireNone(spec.dataset(), spec.target());
    }
    StoredRun paced = stored.with(pacing);
    there.requireAlarms(paced.job());
    Catalog catalog = there.catalogFor(job);
    try (LocalLane lane = take(stored.store(), run.owner(), run.lane())) {
      // Resuming would meet the same gap, and a repair that was declined has overtaken the run.
      Optional<StoredRun> sequel = there.submitSequel(paced, true);
      if (sequel.isPresent()) {
        return there.runWithSequels(lane, sequel.get(), catalog, false);
      }
      paced.runs().resume(paced.run());
      return there.runWithSequels(lane, paced, catalog, true);
    }
  }

  @Override
  public CommandResult pause(StoredRun run) {
    LocalLane.recoverIfIdle(folder, run);
    run.runs().pause(run.run());
    return await(run);
  }

  @Override
  public CommandResult cancel(StoredRun run) {
    LocalLane.recoverIfIdle(folder, run);
    Stores ofTheRun = root -> reaching(RunOrigin.of(run), run).context.aws().open(root);
    return outcome(run, run.cancel(ofTheRun));
  }

  @Override
  public CommandResult status(StoredRun run) {
    RunReport report = run.report();
    if (!report.status().isOver()) {
      LocalLane.recoverIfIdle(folder, run);
      report = run.report();
    }
    CommandResult own = outcome(run, report);
    return run.startedLoad(report, folder.loads())
        .map(this::status)
        .or(() -> delivery(run))
        .map(own::withTarget)
        .orElse(own);
  }

  @Override
  public RunBackend returningTo(StoredRun load) {
    return reaching(RunOrigin.of(load).targetOnly(), load);
  }

  @Override
  public Catalog catalogOf(SnapshotFolder snapshots) {
    return new DeployedCatalogs(context.aws()).of(snapshots.store(), snapshots.name());
  }

  /**
   * Only an export that deletes snapshots or metadata could leave a catalog pointing at nothing.
   */
  private Catalog catalogFor(JobSpec job) {
    return job instanceof ExportSpec export
            && export.file() == null
            && (export.dataset().iceberg() || export.dataset().keepSnapshots() != null)
        ? new DeployedCatalogs(context.aws()).of(context.aws().open(export.root()), job.owner())
        : Catalog.NONE;
  }

  @Override
  public void prepareFor(TargetConfig target) {
    folder.prepareFor(target.name());
  }

  @Override
  public String whereabouts() {
    String location = root().locate("");
    Map<String, String> environment = console.shell().environment();
    String machine = environment.getOrDefault("HOSTNAME", environment.get("COMPUTERNAME"));
    return "the work folder "
        + location
        + (machine == null || Stores.isUrl(location) ? "" : " on " + machine);
  }

  @Override
  public FileStore root() {
    return folder.loads();
  }

  @Override
  public List<FileStore> stores() {
    return List.of(folder.loads(), folder.exports());
  }

  private LocalBackend reaching(RunOrigin origin, StoredRun run) {
    return new LocalBackend(folder, origin.regain(context, run.id()), console, flags);
  }

  private LocalLane take(FileStore store, String owner, String lane) {
    return LocalLane.take(folder, store, owner, lane, console);
  }

  /**
   * Runs a job, and each that takes over from it, as a repair does after a gap in a stream.
   *
   * @param resumed whether the run has stood still. Its table may have gone into production
   *     meanwhile, so the first sequel asks.
   */
  private CommandResult runWithSequels(
      LocalLane lane, StoredRun first, Catalog catalog, boolean resumed) {
    CommandResult result = runAndDeliver(lane, first, catalog);
    for (Optional<StoredRun> next = submitSequel(first, resumed);
        next.isPresent();
        next = submitSequel(next.get(), false)) {
      result = runAndDeliver(lane, next.get(), catalog);
    }
    return result;
  }

  private Optional<StoredRun> submitSequel(StoredRun run, boolean asks) {
    JobSpec job = run.job();
    if (!job.follows()) {
      return Optional.empty();
    }
    RunReport report = run.report();
    return job.sequel(report, asks)
        .map(
            sequel -> {
              console.tell(
                  report.error() + ". Comparing the tables, to write what differs and follow on");
              return submit(run.store(), sequel, StoredRun.newTrigger(), RunOrigin.of(run));
            });
  }

  /** Works on a run, and on whatever it sends to a target. */
  private CommandResult runAndDeliver(LocalLane lane, StoredRun run, Catalog catalog) {
    JobServices services =
        new JobServices(
            context.aws(),
            context.aws(),
            new LocalMaskKey(folder, console),
            catalog,
            null,
            new ApacheIceberg());
    TargetConfig target = run.job().recipient().orElse(null);
    try {
      if (target == null) {
        return work(lane, run, services);
      }
      return target.hasQueue()
          ? writeChanges(lane, run, target, services)
          : loadSnapshot(lane, run, target, services);
    } catch (Failure e) {
      // Not even the run's failure could be stored, as when the disk is full.
      return unrecorded(run, e);
    } catch (LinkageError e) {
      return unrecorded(run, CommandResult.missingLibrary(e));
    }
  }

  private CommandResult writeChanges(
      LocalLane lane, StoredRun run, TargetConfig target, JobServices services) {
    folder.prepareFor(target.name());
    DirectQueue queue =
        new DirectQueue(
            new QueueWriter(
                target, 1, context.aws(), folder.loads(), SystemHost.INSTANCE, services.keys()),
            run.store(),
            new RunPaths(run.run().owner()).state("last-sent.json"),
            SystemHost.INSTANCE);
    SendTarget route =
        new SendTarget(folder.loads(), queue, RunOrigin.of(run).targetPlace(), false);
    CommandResult exported = work(lane, run, services.sendingTo(route));
    run.store()
        .put(
            run.beside(DELIVERED),
            Json.bytes(delivered(run).orElse(Counts.NONE).plus(queue.counts())));
    return delivery(run).map(exported::withTarget).orElse(exported);
  }

  private CommandResult loadSnapshot(
      LocalLane lane, StoredRun run, TargetConfig target, JobServices services) {
    String place = RunOrigin.of(run).targetPlace();
    // Taken first: a load that waited in a lane that nobody holds would count as abandoned.
    try (LocalLane loads =
        take(folder.loads(), target.name(), RunRequest.tableLane(place, target.table()))) {
      CommandResult exported =
          work(
              lane,
              run,
              services.sendingTo(new SendTarget(folder.loads(), loads.tasks(), place, false)));
      return run.startedLoad(run.report(), folder.loads())
          .map(
              load -> {
                RunOrigin.of(run).targetOnly().storeBeside(load);
                return exported.withTarget(runAndDeliver(loads, load, Catalog.NONE));
              })
          .orElse(exported);
    }
  }

  private static Optional<Counts> delivered(StoredRun run) {
    return run.store().readJson(run.beside(DELIVERED), Counts.class);
  }

  private Optional<CommandResult> delivery(StoredRun run) {
    return delivered(run)
        .map(
            counts -> {
              String target = run.job().recipient().orElseThrow().name();
              CommandResult outcome = CommandResult.done(Action.SEND, target, counts);
              return counts.rejected() == 0
                  ? outcome
                  : outcome.with(
                      Report.REJECTS, root().locate(new StorageLayout(target).rejects() + "queue"));
            });
  }

  private CommandResult work(LocalLane lane, StoredRun run, JobServices services) {
    String advice = "Interrupted. To go on from here: dynaferry resume " + run.id() + flags;
    try (Progress progress = new Progress(console, new PlanQuestion(run, context, console)::put)) {
      progress.goOnFrom(run.report());
      Supplier<RunReport> work =
          () -> lane.work(run, Jobs.stages(services), tuning(run.job().workers()), progress);
      return outcome(
          run, PauseSignal.during(console, () -> OnInterrupt.advising(console, advice, work)));
    }
  }

  private CommandResult outcome(StoredRun run, RunReport report) {
    return run.outcome(
        report,
        target -> {
          Connection connection = target.connection();
          return ShellWords.flag("--table", target.table())
              + RunOrigin.of(run).flags().asTyped()
              + ShellWords.flag("--aws-region", connection.region())
              + ShellWords.flag("--role-arn", connection.roleArn())
              + ShellWords.flag("--external-id", connection.externalId())
              + flags;
        });
  }

  private static CommandResult unrecorded(StoredRun run, Failure failure) {
    return new CommandResult(
        CommandResult.failedDuring(run.id(), failure.getMessage()).json(), 1, run.id());
  }

  private Tuning tuning(Workers workers) {
    return Tuning.inProcess(workers.concurrency(), Runtime.getRuntime().maxMemory())
        .withStepTimeFrom(console.shell().environment());
  }
}
