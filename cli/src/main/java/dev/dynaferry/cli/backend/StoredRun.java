package dev.dynaferry.cli.backend;

import dev.dynaferry.base.Amount;
import dev.dynaferry.base.ShellWords;
import dev.dynaferry.base.SystemHost;
import dev.dynaferry.cli.console.CommandResult;
import dev.dynaferry.config.Pacing;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.engine.run.Invocation;
import dev.dynaferry.engine.run.Run;
import dev.dynaferry.engine.run.RunPaths;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.engine.run.RunRequest;
import dev.dynaferry.engine.run.Runs;
import dev.dynaferry.job.JobSpec;
import dev.dynaferry.job.all.Jobs;
import dev.dynaferry.job.load.LoadSpec;
import dev.dynaferry.job.load.Starter;
import dev.dynaferry.job.load.input.UndoInput;
import dev.dynaferry.report.Report;
import dev.dynaferry.source.past.KeptExports;
import dev.dynaferry.store.FileStore;
import dev.dynaferry.store.Stores;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A run, and the store that holds its state. */
public record StoredRun(FileStore store, Run run) {
  /** The newest runs in some stores, of the owners that are wanted. */
  public static List<StoredRun> newest(
      List<FileStore> stores, Predicate<String> wanted, int limit) {
    record Listed(FileStore store, Runs runs, String id) {}
    List<Listed> all = new ArrayList<>();
    for (FileStore store : stores) {
      for (String owner : Runs.owners(store).stream().filter(wanted).toList()) {
        Runs runs = runsOf(store, owner);
        runs.ids().forEach(id -> all.add(new Listed(store, runs, id)));
      }
    }
    return all.stream()
        .sorted(Comparator.comparing(Listed::id).reversed())
        .limit(limit)
        .flatMap(
            listed ->
                listed
                    .runs()
                    .find(listed.id())
                    .map(run -> new StoredRun(listed.store(), run))
                    .stream())
        .toList();
  }

  public static Optional<StoredRun> find(List<FileStore> stores, String id) {
    return stores.stream()
        .flatMap(
            store -> Runs.owners(store).stream().flatMap(owner -> find(store, owner, id).stream()))
        .findFirst();
  }

  static Optional<StoredRun> find(FileStore store, String owner, String id) {
    return runsOf(store, owner).find(id).map(run -> new StoredRun(store, run));
  }

  /**
   * Puts a new run in line.
   *
   * @param principal who asks for it; null for the user of this computer
   */
  public static StoredRun submit(
      FileStore store, JobSpec job, String trigger, @Nullable String principal) {
    String caller = principal == null ? System.getProperty("user.name") : principal;
    RunRequest request = job.commandRequest(trigger, SystemHost.INSTANCE.now(), caller);
    return new StoredRun(store, runsOf(store, job.owner()).submit(request));
  }

  /** A trigger that joins no other run. */
  public static String newTrigger() {
    return "command " + SystemHost.INSTANCE.uniqueName();
  }

  public String id() {
    return run.id();
  }

  public Runs runs() {
    return runsOf(store, run.owner());
  }

  public RunReport report() {
    return runs().report(run);
  }

  public JobSpec job() {
    return Jobs.specOf(run);
  }

  /**
   * A report of this run, with the commands that deal with what it has left.
   *
   * @param flagsFor gives the flags with which a command reaches a target's table
   */
  public CommandResult outcome(RunReport report, Function<TargetConfig, String> flagsFor) {
    JobSpec job = job();
    Invocation invocation = run.invocation();
    CommandResult outcome =
        CommandResult.of(report)
            .with(Report.ACTION, invocation == null ? job.command() : invocation.command());
    Optional<String> overwritten = report.get(Report.OVERWRITTEN_LINES);
    if (overwritten.isPresent()) {
      TargetConfig target = job.ownTarget().orElseThrow();
      outcome =
          outcome.with(
              Report.SEND_AGAIN,
              job instanceof LoadSpec load
                      && load.starter() instanceof Starter.Migration
                      && load.input().undoneRun().isEmpty()
                  ? "run the same migrate again"
                  : applying(overwritten.get(), target) + flagsFor.apply(target));
    }
    if (job instanceof LoadSpec load && load.input() instanceof UndoInput undo) {
      outcome = outcome.with(Report.UNDOES, undo.run());
    }
    return job.follows() ? outcome.with(Report.FOLLOWS, true) : outcome;
  }

  private static String applying(String lines, TargetConfig target) {
    return "dynaferry apply "
        + ShellWords.quoted(lines)
        + ShellWords.flag("--lock-attribute", target.lockAttribute())
        + target.accept().stream()
            .map(reason -> ShellWords.flag("--accept", reason))
            .collect(Collectors.joining())
        + ShellWords.flag(
            "--max-write-units",
            target.maxWriteUnits().equals(Amount.AUTO) ? null : target.maxWriteUnits());
  }

  /** Adds who asked for this run, and for what, for someone who looks at it later. */
  public CommandResult withInvocation(CommandResult outcome) {
    JobSpec job = job();
    Invocation invocation = run.invocation();
    CommandResult told =
        invocation == null ? outcome : outcome.with(Report.CALLER, invocation.caller());
    if (invocation != null && !invocation.expressions().isEmpty()) {
      told = told.with(Report.EXPRESSIONS, invocation.expressions());
    }
    return job instanceof LoadSpec load && load.starter() instanceof Starter.Upload upload
        ? told.with(Report.UPLOAD, upload.path())
        : told;
  }

  /**
   * Cancels the run. A copy that follows is ended for good: its table is about to be the
   * application's, and going on would make that equal to the old one again.
   *
   * @param stores those in which DynamoDB may have exported for it
   */
  public RunReport cancel(Stores stores) {
    return new KeptExports(runs(), stores).cancel(run, job().follows());
  }

  /** The run as it is to be resumed. */
  public StoredRun with(Pacing pacing) {
    return pacing.equals(Pacing.UNCHANGED)
        ? this
        : new StoredRun(store, run.withSpec(job().with(pacing)));
  }

  /** This run if it is a load, or else the load that it has started for its snapshot. */
  public Optional<StoredRun> loadIn(FileStore targets) {
    return job().ownTarget().isPresent() ? Optional.of(this) : startedLoad(report(), targets);
  }

  /** The load that an export has started for its snapshot, if any. */
  public Optional<StoredRun> startedLoad(RunReport report, FileStore targets) {
    return report
        .get(Report.LOAD)
        .flatMap(id -> find(targets, job().recipient().orElseThrow().name(), id));
  }

  /** The path of a file that is kept with the run's own. */
  public String beside(String name) {
    return new RunPaths(run.owner()).state("runs/" + run.id() + "/" + name);
  }

  private static Runs runsOf(FileStore store, String owner) {
    return new Runs(store, owner, SystemHost.INSTANCE);
  }
}
