package dev.dynaferry.sandbox.server;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Work on whole folders. */
public final class Folders {
  private Folders() {}

  /** Deletes a folder and all that is in it, if it is there. */
  public static void delete(Path folder) {
    try {
      for (Path path :
          Files.exists(folder) ? walk(folder, Comparator.reverseOrder()) : List.<Path>of()) {
        Files.deleteIfExists(path);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The files at or under a path, in order of name. */
  public static List<Path> files(Path path) {
    return walk(path, Comparator.naturalOrder()).stream().filter(Files::isRegularFile).toList();
  }

  private static List<Path> walk(Path folder, Comparator<Path> order) {
    try (Stream<Path> paths = Files.walk(folder)) {
      return paths.sorted(order).toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
