package dev.dynaferry.plan.stage;

import dev.dynaferry.base.Failure;
import dev.dynaferry.engine.RunView;
import dev.dynaferry.engine.Stage;
import dev.dynaferry.engine.StageResult;
import dev.dynaferry.engine.Step;
import dev.dynaferry.engine.run.Run;
import dev.dynaferry.engine.run.RunPaths;
import dev.dynaferry.engine.run.RunRequest;
import dev.dynaferry.report.Report;
import dev.dynaferry.store.FileInfo;
import dev.dynaferry.store.FileStore;
import dev.dynaferry.store.StorageLayout;
import dev.dynaferry.store.Upload;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;

/** Copies staged rejects to the target's folder of rejects, where they are kept. */
public record KeepRejectsStage(String kind, StageResult<List<String>> staged)
    implements Stage<KeepRejectsStage.Task> {
  /** Staged files, of which those before number {@code next} are copied. */
  record Task(List<String> files, int next) {}

  /**
   * The folder of one run's rejects. Those of a preview were never to be applied, and are kept
   * apart.
   */
  public static String folder(Run run) {
    StorageLayout layout = new StorageLayout(run.owner());
    return (run.lane().equals(RunRequest.PREVIEW_LANE)
            ? layout.previewedRejects()
            : layout.rejects())
        + run.id();
  }

  @Override
  public List<Task> plan(RunView view) {
    List<String> files = staged.of(view);
    return files.isEmpty() ? List.of() : List.of(new Task(files, 0));
  }

  @Override
  public Next<Task> step(Task task, Step step) {
    FileStore store = step.view().store();
    int next = task.next();
    do {
      String path = folder(step.view().run()) + "/" + kind + "-" + RunPaths.padded(next) + ".jsonl";
      copy(store, List.of(task.files().get(next)), store, path);
    } while (++next < task.files().size() && !step.timeIsUp());
    step.report(Report.REJECTS, store.locate(folder(step.view().run())));
    return new Next<>(new Task(task.files(), next), next == task.files().size());
  }

  /** Stores some staged files of rejects as one. */
  public static void copy(
      FileStore staging, List<String> staged, FileStore destination, String path) {
    try (Upload out = destination.upload(path)) {
      for (String from : staged) {
        String gone = "Cannot keep the rejects: " + staging.locate(from) + " is gone";
        FileInfo file = staging.stat(from).orElseThrow(() -> Failure.failed(gone));
        try (InputStream in = staging.open(file, 0)) {
          in.transferTo(out);
        } catch (IOException e) {
          throw new Failure(Failure.Kind.UNAVAILABLE, "Cannot read " + staging.locate(from), e);
        }
      }
      out.put();
    }
  }
}
