package dev.dynaferry.cli.backend.local;

import dev.dynaferry.base.Host;
import dev.dynaferry.base.SystemHost;
import dev.dynaferry.cli.backend.OnInterrupt;
import dev.dynaferry.cli.backend.StoredRun;
import dev.dynaferry.cli.console.CommandResult;
import dev.dynaferry.cli.console.Console;
import dev.dynaferry.cli.console.Progress;
import dev.dynaferry.engine.Engine;
import dev.dynaferry.engine.EngineServices;
import dev.dynaferry.engine.LocalQueue;
import dev.dynaferry.engine.StageList;
import dev.dynaferry.engine.Tuning;
import dev.dynaferry.engine.run.Admission;
import dev.dynaferry.engine.run.Invocation;
import dev.dynaferry.engine.run.Run;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.engine.run.RunRequest;
import dev.dynaferry.report.Action;
import dev.dynaferry.report.Report;
import dev.dynaferry.store.FileStore;
import dev.dynaferry.store.FolderStore;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.apache.commons.io.FileUtils;

/** Runs a job that leaves no run behind, with its state in a private temporary folder. */
public final class ThrowawayRun {
  private ThrowawayRun() {}

  /**
   * Runs the job.
   *
   * @param finish completes its result, while the folder is still there
   */
  public static CommandResult of(
      Action action,
      String name,
      StageList stages,
      int concurrency,
      Console console,
      BiFunction<CommandResult, FileStore, CommandResult> finish) {
    Host host = SystemHost.INSTANCE;
    Path folder = temporaryFolder();
    try (Progress progress = new Progress(console)) {
      LocalQueue tasks = new LocalQueue();
      Tuning tuning = Tuning.inProcess(concurrency, Runtime.getRuntime().maxMemory());
      Engine engine =
          new Engine(
              name,
              new EngineServices(new FolderStore(folder), tasks, host, tuning, progress),
              run -> stages);
      String trigger = StoredRun.newTrigger();
      Run run =
          engine.start(
              new RunRequest(
                  RunRequest.MAIN_LANE,
                  trigger,
                  host.now(),
                  action.label(),
                  Admission.WAIT,
                  new Invocation(action, List.of(), ""),
                  Map.of()));
      RunReport report =
          OnInterrupt.doing(
              () -> FileUtils.deleteQuietly(folder.toFile()),
              () -> {
                tasks.drain(engine, host, tuning.concurrency());
                return engine.runs().report(run);
              });
      CommandResult result =
          finish.apply(
              CommandResult.of(report).with(Report.ACTION, action).notResumable(),
              new FolderStore(folder));
      result.json().putNull(Report.RUN.key());
      return result;
    } finally {
      WorkFolder.removeLocal(folder);
    }
  }

  private static Path temporaryFolder() {
    try {
      return Files.createTempDirectory("dynaferry-");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
