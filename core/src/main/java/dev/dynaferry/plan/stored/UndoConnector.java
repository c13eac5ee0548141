package dev.dynaferry.plan.stored;

import dev.dynaferry.base.Lists;
import dev.dynaferry.engine.RunView;
import dev.dynaferry.engine.Stage;
import dev.dynaferry.engine.Step;
import dev.dynaferry.item.Change;
import dev.dynaferry.item.PlanLine;
import dev.dynaferry.source.Connector;
import dev.dynaferry.source.InputRecord;
import dev.dynaferry.source.Source;
import dev.dynaferry.store.FileInfo;
import dev.dynaferry.store.FileStore;
import dev.dynaferry.store.StorageLayout;
import java.util.List;

/**
 * The stored plan of an earlier run, read backwards. All lines of one key are in one file, so only
 * the order within a file matters.
 *
 * @param owner the target of that run, and of the run that reads it
 * @param endsInDoubt whether the last file of each task is in doubt as a whole, as it is for a run
 *     that stopped and kept no {@link SendProgress}
 */
public record UndoConnector(String owner, String run, boolean endsInDoubt)
    implements Connector.Direct<UndoConnector.Share> {
  private static final int FILES_LISTED = 100;

  /** The folders that a task has left, and the last file that it has read in the first. */
  public record Share(List<String> folders, String last) {}

  @Override
  public List<Share> split(RunView view) {
    return Lists.split(view.store().folders(folder()), view.tuning().concurrency()).stream()
        .map(some -> new Share(some, ""))
        .toList();
  }

  @Override
  public Stage.Next<Share> read(Share share, Step step, Source.Reader receiver) {
    FileStore store = step.view().store();
    List<String> left = share.folders();
    String last = share.last();
    while (!left.isEmpty()) {
      String taskFolder = folder() + left.get(0) + "/";
      SendProgress progress = SendProgress.read(store, SendProgress.path(owner, run, left.get(0)));
      List<FileInfo> files = store.list(taskFolder, last, FILES_LISTED);
      for (FileInfo file : files) {
        last = file.path();
        String location = store.locate(last);
        List<PlanLine> lines =
            store
                .read(last)
                .map(content -> progress.linesOf(content.bytes(), location))
                .orElse(List.of());
        if (endsInDoubt && store.list(taskFolder, last, 1).isEmpty()) {
          lines = lines.stream().map(line -> line.withDoubt(true)).toList();
        }
        for (int i = lines.size() - 1; i >= 0; i--) {
          receiver.add(
              new InputRecord.Parsed(
                  Change.ofLine(lines.get(i).reversed()), last + " line " + (i + 1)));
        }
        step.progress(lines.size());
        if (step.timeIsUp() || !receiver.wantsMore()) {
          return new Stage.Next<>(new Share(left, last), false);
        }
      }
      if (files.size() < FILES_LISTED) {
        left = left.subList(1, left.size());
        last = "";
      }
    }
    return new Stage.Next<>(new Share(left, last), true);
  }

  private String folder() {
    return new StorageLayout(owner).plan(run);
  }
}
