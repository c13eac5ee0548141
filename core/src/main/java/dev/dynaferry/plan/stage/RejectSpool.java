package dev.dynaferry.plan.stage;

import dev.dynaferry.engine.RunView;
import dev.dynaferry.source.Reject;
import dev.dynaferry.store.Upload;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Stages one step's rejects. Only a checkpointed step's are kept, so none is stored twice. */
final class RejectSpool implements AutoCloseable {
  private final RunView view;
  private final List<String> files;
  private @Nullable Upload upload;
  private long count;

  RejectSpool(RunView view, List<String> earlier) {
    this.view = view;
    this.files = new ArrayList<>(earlier);
  }

  void add(Reject reject) {
    if (upload == null) {
      String path = view.newStagedPath();
      files.add(path);
      upload = view.store().upload(path);
    }
    reject.writeLine(upload);
    count++;
  }

  /** How many this step has added. */
  long count() {
    return count;
  }

  /** Stores this step's file, and gives all of the task's. */
  List<String> finish() {
    if (upload != null) {
      upload.put();
    }
    return files;
  }

  @Override
  public void close() {
    if (upload != null) {
      upload.close();
    }
  }
}
