package dev.dynaferry.cli.backend.local;

import static java.util.Objects.requireNonNull;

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
import dev.dynaferry.cli.backend.stack.DeployedFollowers;
import dev.dynaferry.cli.console.CommandResult;
import dev.dynaferry.cli.console.Console;
import dev.dynaferry.cli.console.Progress;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.config.Workers;
import dev.dynaferry.engine.StageList;
import dev.dynaferry.engine.Tuning;
import dev.dynaferry.engine.run.Counts;
import dev.dynaferry.engine.run.Run;
import dev.dynaferry.engine.run.RunPaths;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.engine.run.RunRequest;
import dev.dynaferry.engine.run.RunStatus;
import dev.dynaferry.job.export.ExportJob;
import dev.dynaferry.job.export.ExportSpec;
import dev.dynaferry.job.load.FollowedCopy;
import dev.dynaferry.job.load.LoadJobs;
import dev.dynaferry.job.load.LoadSpec;
import dev.dynaferry.sink.queue.DirectQueue;
import dev.dynaferry.sink.queue.QueueWriter;
import dev.dynaferry.sink.replica.SendTarget;
import dev.dynaferry.sink.snapshot.Catalog;
import dev.dynaferry.store.FileStore;
import dev.dynaferry.store.StorageLayout;
import dev.dynaferry.table.Connection;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs in this process, on threads, with their state in the work folder. */
public record LocalBackend(WorkFolder folder, AwsContext context, Console console, String flags)
    implements RunBackend {
  /** What a target without a deployed queue did with an export's changes. */
  private static final String DELIVERED = "delivered.json";

  @Override
  public CommandResult load(LoadSpec wanted) {
    RunOrigin origin = RunOrigin.of(wanted, context);
    LoadSpec spec = wanted.at(origin.targetPlace());
    folder.removeAbandonedSpools();
    try (LocalLane lane = take(folder.loads(), spec.target().name(), spec.lane())) {
      StoredRun run = StoredRun.submit(folder.loads(), spec);
      origin.storeBeside(run);
      return runAndRepair(lane, run, false);
    }
  }

  @Override
  public String laneOf(TargetConfig target) {
    return RunRequest.tableLane(
        context.placeOf(target.connection(), target.table()).label(), target.table());
  }

  @Override
  public CommandResult export(ExportSpec spec) {
    RunOrigin origin = RunOrigin.of(spec, context);
    folder.removeAbandonedSpools();
    try (LocalLane lane = take(folder.exports(), spec.dataset().name(), spec.lane())) {
      StoredRun run = StoredRun.submit(folder.exports(), spec);
      origin.storeBeside(run);
      return runExport(lane, run);
    }
  }

  @Override
  public CommandResult resume(StoredRun stored) {
    Run run = stored.run();
    if (stored.isExport() && folder.isSpool(run.specAs(ExportSpec.class).root())) {
      throw Failure.badInput(
          "Cannot resume run " + run.id() + ": it was writing to standard output; start it again");
    }
    if (!status(stored).isOver()) {
      throw Failure.badInput("Cannot resume run " + run.id() + ": it is still running");
    }
    RunReport report = stored.report();
    Optional<StoredRun> handedOver = stored.handedOver(report, folder.loads());
    if (handedOver.isPresent() && report.status() == RunStatus.SUCCEEDED) {
      return resume(handedOver.get());
    }
    LocalBackend there = reaching(RunOrigin.of(stored), stored);
    if (stored.isExport()) {
      ExportSpec spec = run.specAs(ExportSpec.class);
      new DeployedFollowers(there.context.aws()).requireNone(spec.dataset(), spec.target());
    }
    try (LocalLane lane = take(stored.store(), run.owner(), run.lane())) {
      // The gap is still there, and a repair that was declined has overtaken the run.
      Optional<StoredRun> repair = there.submitRepair(stored, true);
      if (repair.isPresent()) {
        return there.runAndRepair(lane, repair.get(), false);
      }
      stored.runs().resume(run);
      return stored.isExport()
          ? there.runExport(lane, stored)
          : there.runAndRepair(lane, stored, true);
    }
  }

  @Override
  public CommandResult cancel(StoredRun run) {
    LocalLane.recoverIfIdle(folder, run);
    return outcome(run, run.cancel());
  }

  @Override
  public CommandResult status(StoredRun run) {
    RunReport report = run.report();
    if (!report.status().isOver()) {
      LocalLane.recoverIfIdle(folder, run);
      report = run.report();
    }
    CommandResult own = outcome(run, report);
    return run.handedOver(report, folder.loads())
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

  private CommandResult runLoad(LocalLane lane, StoredRun run) {
    LoadSpec spec = run.run().specAs(LoadSpec.class);
    return work(
        lane,
        run,
        LoadJobs.stages(context.aws(), context.aws(), new LocalMaskKey(folder, console)),
        spec.target().workers());
  }

  /**
   * Runs a load and, each time that it follows a stream into a gap, the copy that repairs that.
   *
   * @param resumed whether the load has stood still. Its table may have gone into production
   *     meanwhile, so the first repair asks.
   */
  private CommandResult runAndRepair(LocalLane lane, StoredRun first, boolean resumed) {
    CommandResult result = runLoad(lane, first);
    for (Optional<StoredRun> repair = submitRepair(first, resumed);
        repair.isPresent();
        repair = submitRepair(repair.get(), false)) {
      result = runLoad(lane, repair.get());
    }
    return result;
  }

  /** Puts the copy in line that makes up for the gap at which a run has stopped, if it has. */
  private Optional<StoredRun> submitRepair(StoredRun run, boolean asks) {
    if (!run.follows()) {
      return Optional.empty();
    }
    RunReport report = run.report();
    return FollowedCopy.repair(run.run().specAs(LoadSpec.class), report)
        .map(
            spec -> {
              console.tell(
                  report.error() + ". Comparing the tables, to write what differs and follow on");
              StoredRun repair =
                  StoredRun.submit(
                      folder.loads(), asks ? spec.withReview(LoadSpec.Review.QUESTION) : spec);
              RunOrigin.of(run).storeBeside(repair);
              return repair;
            });
  }

  private CommandResult runExport(LocalLane lane, StoredRun run) {
    try {
      return exportAndDeliver(lane, run);
    } catch (Failure e) {
      return unrecorded(run, e);
    }
  }

  private CommandResult exportAndDeliver(LocalLane lane, StoredRun run) {
    ExportSpec spec = run.run().specAs(ExportSpec.class);
    TargetConfig target = spec.target();
    LocalMaskKey maskKey = new LocalMaskKey(folder, console);
    Function<@Nullable SendTarget, CommandResult> export =
        recipient ->
            work(
                lane,
                run,
                ExportJob.stages(context.aws(), context.aws(), maskKey, Catalog.NONE, recipient),
                spec.dataset().workers());
    if (target == null) {
      return export.apply(null);
    }
    String place = RunOrigin.of(run).targetPlace();
    if (target.hasQueue()) {
      folder.prepareFor(target.name());
      DirectQueue queue =
          new DirectQueue(
              new QueueWriter(
                  target, 1, context.aws(), folder.loads(), SystemHost.INSTANCE, maskKey),
              run.store(),
              new RunPaths(spec.dataset().name()).state("last-sent.json"),
              SystemHost.INSTANCE);
      CommandResult exported = export.apply(new SendTarget(folder.loads(), queue, place, false));
      run.store()
          .put(
              run.beside(DELIVERED),
              Json.bytes(delivered(run).orElse(Counts.NONE).plus(queue.counts())));

      return delivery(run).map(exported::withTarget).orElse(exported);
    }
    // Taken first: a load that waited in a lane that nobody holds would count as abandoned.
    try (LocalLane loads =
        take(folder.loads(), target.name(), RunRequest.tableLane(place, target.table()))) {
      CommandResult exported =
          export.apply(new SendTarget(folder.loads(), loads.tasks(), place, false));
      return run.handedOver(run.report(), folder.loads())
          .map(
              load -> {
                RunOrigin.of(run).targetOnly().storeBeside(load);
                return exported.withTarget(runLoad(loads, load));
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
              String target = requireNonNull(run.run().specAs(ExportSpec.class).target()).name();
              CommandResult outcome = CommandResult.done("send", target, counts);
              return counts.rejected() == 0
                  ? outcome
                  : outcome.with(
                      "rejects", root().locate(new StorageLayout(target).rejects() + "queue"));
            });
  }

  private CommandResult work(
      LocalLane lane, StoredRun run, Function<Run, StageList> stages, Workers workers) {
    String advice = "Interrupted. To go on from here: dynaferry resume " + run.id() + flags;
    try (Progress progress = new Progress(console, new PlanQuestion(run, context, console)::put)) {
      Supplier<RunReport> work = () -> lane.work(run, stages, tuning(workers), progress);
      return outcome(
          run, PauseSignal.during(console, () -> OnInterrupt.advising(console, advice, work)));
    } catch (Failure e) {
      // Not even the run's failure could be stored, as when the disk is full.
      return unrecorded(run, e);
    } catch (LinkageError e) {
      return unrecorded(run, CommandResult.missingLibrary(e));
    }
  }

  private CommandResult outcome(StoredRun run, RunReport report) {
    return run.outcome(
        report,
        target -> {
          AwsContext.Flags way = RunOrigin.of(run).flags();
          Connection connection = target.connection();
          return ShellWords.flag("--table", target.table())
              + ShellWords.flag("--region", way.region())
              + ShellWords.flag("--profile", way.profile())
              + ShellWords.flag("--endpoint-url", way.endpoint())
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
