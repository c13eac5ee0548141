package dev.dynaferry.cli.backend.stack;

import dev.dynaferry.base.Backoff;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.ShellWords;
import dev.dynaferry.base.SystemHost;
import dev.dynaferry.cli.backend.AwsContext;
import dev.dynaferry.cli.backend.OnInterrupt;
import dev.dynaferry.cli.backend.PlanQuestion;
import dev.dynaferry.cli.backend.RunBackend;
import dev.dynaferry.cli.backend.StoredRun;
import dev.dynaferry.cli.console.CommandResult;
import dev.dynaferry.cli.console.Console;
import dev.dynaferry.cli.console.Progress;
import dev.dynaferry.cli.cost.Forecast;
import dev.dynaferry.config.Pacing;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.job.JobSpec;
import dev.dynaferry.job.load.LoadSpec;
import dev.dynaferry.report.RunStatus;
import dev.dynaferry.sink.snapshot.Catalog;
import dev.dynaferry.sink.snapshot.SnapshotFolder;
import dev.dynaferry.store.FileStore;
import dev.dynaferry.store.StackClaim;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs in a stack's functions. This process only records them in the root, and follows them. */
public record StackBackend(StackClient stack, FileStore root, AwsContext context, Console console)
    implements RunBackend {
  private static final Backoff POLLING =
      new Backoff(Duration.ofMillis(100), 1.25, Duration.ofSeconds(3));

  @Override
  public CommandResult submit(JobSpec job, String trigger) {
    requireUsable(job.owner());
    Forecast.tell(job.workAhead(context.aws(), context.aws()), console);
    InputUploader uploader = new InputUploader(root, job.owner(), context.aws(), console);
    JobSpec uploaded = job.withFilesMoved(uploader::makeReadable);
    JobSpec remote =
        uploaded instanceof LoadSpec load
            ? uploader.withLookupTablesCopied(load, context.aws())
            : uploaded;
    JobSpec placed = job.ownTarget().map(target -> remote.at(placeOf(target))).orElse(remote);
    return follow(StoredRun.submit(root, placed, trigger, principal()));
  }

  /** It is only a label, so a network with no route to STS does not stop the run. */
  private @Nullable String principal() {
    try {
      return context.aws().principal();
    } catch (Failure e) {
      return null;
    }
  }

  @Override
  public String placeOf(TargetConfig target) {
    return stack.target(target.name()).place();
  }

  @Override
  public CommandResult resume(StoredRun run, Pacing pacing, boolean unfollowed) {
    RunReport report = run.report();
    if (report.waitsForAnswer() && pacing.equals(Pacing.UNCHANGED)) {
      return follow(run); // The command that was to ask has gone.
    }
    StoredRun stopped =
        report.status() == RunStatus.SUCCEEDED ? run.startedLoad(report, root).orElse(run) : run;
    requireUsable(stopped.run().owner());
    stopped.runs().resume(stopped.with(pacing).run());
    return follow(stopped);
  }

  @Override
  public CommandResult pause(StoredRun run) {
    requireUsable(run.run().owner());
    run.runs().pause(run.run());
    return follow(run);
  }

  @Override
  public CommandResult cancel(StoredRun run) {
    requireUsable(run.run().owner());
    RunReport report = run.cancel(context.aws());
    wake(run);
    return run.outcome(report, this::flagsFor);
  }

  @Override
  public CommandResult status(StoredRun run) {
    RunReport report = run.report();
    CommandResult own = run.outcome(report, this::flagsFor);
    return run.startedLoad(report, root).map(this::status).map(own::withTarget).orElse(own);
  }

  @Override
  public CommandResult await(StoredRun run) {
    return follow(run);
  }

  @Override
  public Catalog catalogOf(SnapshotFolder snapshots) {
    return stack.catalog();
  }

  @Override
  public void requireOwnFiles(String owner) {
    new StackClaim(root, stack.name(), owner).requireNoOther(stack::answersTo);
  }

  @Override
  public String whereabouts() {
    return "the stack " + stack.name() + " in " + context.aws().region();
  }

  @Override
  public RunBackend returningTo(StoredRun load) {
    return this;
  }

  @Override
  public List<FileStore> stores() {
    return List.of(root);
  }

  @Override
  public String flags() {
    return stack.flags(context);
  }

  private String flagsFor(TargetConfig target) {
    return ShellWords.flag("--target", target.name()) + flags();
  }

  /**
   * Refuses functions of another release, as reading their settings does, and a name that is
   * another stack's in this bucket.
   */
  private void requireUsable(String owner) {
    new StackClaim(root, stack.named(owner).stack(), owner).require();
  }

  private void wake(StoredRun run) {
    run.runs().wake(run.run(), context.aws().queue(stack.named(run.run().owner()).taskQueueUrl()));
  }

  private CommandResult follow(StoredRun run) {
    String advice =
        "The run goes on in the stack. To follow it: dynaferry status %s --wait%s"
            .formatted(run.id(), flags());
    try {
      wake(run);
      return OnInterrupt.advising(
          console,
          advice,
          () -> {
            run.startedLoad(watch(run), root).ifPresent(this::watch);
            return status(run);
          });
    } catch (Failure e) {
      return CommandResult.failedDuring(run.id(), e.getMessage() + "\n" + advice);
    }
  }

  /** A target cannot wake another, whose run would otherwise wait for its next sweep. */
  private boolean isNextAfterAnotherTarget(StoredRun run) {
    return run.runs()
        .latestIn(run.run().lane())
        .filter(
            last ->
                !last.owner().equals(run.run().owner())
                    && new StoredRun(root, last).report().status().isOver())
        .isPresent();
  }

  private RunReport watch(StoredRun run) {
    console.tell("Following run " + run.id() + " in the stack " + stack.name());
    try (Progress progress = new Progress(console, new PlanQuestion(run, context, console)::put)) {

      for (Runnable pause = POLLING.pauses(SystemHost.INSTANCE); ; pause.run()) {
        RunReport report = run.report();
        if (report.status().isOver()) {
          return report;
        }
        if (report.status() == RunStatus.WAITING && isNextAfterAnotherTarget(run)) {
          wake(run);
        }
        if (report.waitsForAnswer()) {
          progress.asked(run.run());
        }
        progress.catchUpWith(report);
      }
    }
  }
}
