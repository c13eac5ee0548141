package dev.dynaferry.cli.backend;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.base.ShellWords;
import dev.dynaferry.base.SystemHost;
import dev.dynaferry.cli.console.CommandResult;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.engine.run.Run;
import dev.dynaferry.engine.run.RunPaths;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.engine.run.RunRequest;
import dev.dynaferry.engine.run.Runs;
import dev.dynaferry.job.export.ExportSpec;
import dev.dynaferry.job.load.LoadSpec;
import dev.dynaferry.store.FileStore;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;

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

  /** Puts a new load in line. */
  public static StoredRun submit(FileStore store, LoadSpec spec) {
    RunRequest request = spec.commandRequest(newTrigger(), SystemHost.INSTANCE.now());
    return new StoredRun(store, runsOf(store, spec.target().name()).submit(request));
  }

  /** Puts a new export in line. */
  public static StoredRun submit(FileStore store, ExportSpec spec) {
    RunRequest request = spec.request(newTrigger(), SystemHost.INSTANCE.now(), false);
    return new StoredRun(store, runsOf(store, spec.dataset().name()).submit(request));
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

  /** A report of this run, with the word that its command has for it. */
  public CommandResult outcome(RunReport report) {
    return CommandResult.of(report)
        .with(
            "action",
            run.kind().equals(LoadSpec.KIND) ? action(run.specAs(LoadSpec.class)) : run.kind());
  }

  /**
   * The same, with the commands that deal with what it has left.
   *
   * @param flagsFor gives the flags with which a command reaches a target's table
   */
  public CommandResult outcome(RunReport report, Function<TargetConfig, String> flagsFor) {
    CommandResult outcome = outcome(report);
    if (isExport()) {
      return outcome;
    }
    LoadSpec load = run.specAs(LoadSpec.class);
    TargetConfig target = load.target();
    Optional<JsonNode> overwritten = report.detail(RunReport.OVERWRITTEN_LINES);
    if (overwritten.isPresent()) {
      outcome =
          outcome.with(
              CommandResult.SEND_AGAIN,
              "dynaferry apply "
                  + ShellWords.quoted(overwritten.get().asText())
                  + ShellWords.flag("--lock-attribute", target.lockAttribute())
                  + target.accept().stream()
                      .map(reason -> ShellWords.flag("--accept", reason))
                      .collect(Collectors.joining())
                  + ShellWords.flag("--max-write-units", target.maxWriteUnits())
                  + flagsFor.apply(target));
    }
    if (load.undoes() != null) {
      outcome = outcome.with(CommandResult.UNDOES, load.undoes());
    }
    return follows() ? outcome.with(CommandResult.FOLLOWS, true) : outcome;
  }

  /** Whether it is a copy that goes on with its source's stream. */
  public boolean follows() {
    return !isExport() && run.specAs(LoadSpec.class).follow() != null;
  }

  /**
   * Cancels the run. A copy that follows is ended for good: its table is about to be the
   * application's, and going on would make that equal to the old one again.
   */
  public RunReport cancel() {
    return runs().cancel(run, follows());
  }

  private static String action(LoadSpec load) {
    if (load.mode() != LoadSpec.Mode.WRITE) {
      return load.mode() == LoadSpec.Mode.DIFF ? "diff" : "dry run";
    }
    if (load.edit() != null) {
      return load.edit().name().toLowerCase(Locale.ROOT);
    }
    if (load.replay() != null) {
      return load.undoes() == null ? "apply" : "undo";
    }
    if (load.restore() != null) {
      return "restore";
    }
    return load.source() != null
        ? "copy"
        : load.files() != null || load.upload() != null ? "load" : "truncate";
  }

  public boolean isExport() {
    return run.kind().equals(ExportSpec.KIND);
  }

  /** This run if it is a load, or else the load that it has handed its snapshot over to. */
  public Optional<StoredRun> loadIn(FileStore targets) {
    return isExport() ? handedOver(report(), targets) : Optional.of(this);
  }

  /** The load that an export has handed its snapshot over to, if any. */
  public Optional<StoredRun> handedOver(RunReport report, FileStore targets) {
    return report
        .detail("load")
        .flatMap(
            id ->
                find(
                    targets,
                    requireNonNull(run.specAs(ExportSpec.class).target()).name(),
                    id.asText()));
  }

  /** The path of a file that is kept with the run's own. */
  public String beside(String name) {
    return new RunPaths(run.owner()).state("runs/" + run.id() + "/" + name);
  }

  private static Runs runsOf(FileStore store, String owner) {
    return new Runs(store, owner, SystemHost.INSTANCE);
  }
}
