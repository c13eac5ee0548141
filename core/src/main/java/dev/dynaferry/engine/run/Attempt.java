package dev.dynaferry.engine.run;

/** One try at a run: the first, or a resumption. Each has one outcome. */
public record Attempt(String run, int number) {
  /** The attempt that a waiting marker's path names. */
  public static Attempt ofMarker(String path) {
    int dot = path.lastIndexOf('.');
    return new Attempt(
        path.substring(path.lastIndexOf('/') + 1, dot), Integer.parseInt(path.substring(dot + 1)));
  }

  /** The one that resumes it. */
  public Attempt next() {
    return new Attempt(run, number + 1);
  }
}
