package dev.dynaferry.input;

import dev.dynaferry.store.FileInfo;
import dev.dynaferry.store.Stores;
import java.util.List;

/** Finds the files that a load's sources stand for. */
public final class Inputs {
  private Inputs() {}

  /** Plans local paths or {@code s3://} URLs, in the order given. */
  public static InputPlan discover(List<String> sources, Stores stores) {
    throw new UnsupportedOperationException();
  }

  /** Plans one pinned file. */
  public static InputPlan of(String root, FileInfo file, Stores stores) {
    throw new UnsupportedOperationException();
  }
}
