package dev.dynaferry.sandbox.runtime;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.base.Failure;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** Unpacks a function's zip or jar, as Lambda does. */
public final class Asset {
  private Asset() {}

  /** Unpacks {@code archive} into {@code folder}, and returns the folder. */
  public static Path unpack(Path archive, Path folder) throws IOException {
    Path root = folder.toAbsolutePath().normalize();
    try (ZipFile zip = new ZipFile(archive.toFile())) {
      for (ZipEntry entry : zip.stream().filter(each -> !each.isDirectory()).toList()) {
        Path file = root.resolve(entry.getName()).normalize();
        if (!file.startsWith(root)) {
          throw Failure.failed("Cannot unpack " + archive + ": an entry leads outside its folder");
        }
        Files.createDirectories(requireNonNull(file.getParent()));
        try (InputStream content = zip.getInputStream(entry)) {
          Files.copy(content, file);
        }
      }
    }
    return root;
  }
}
