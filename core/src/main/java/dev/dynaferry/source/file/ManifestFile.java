package dev.dynaferry.source.file;

import dev.dynaferry.base.Failure;
import dev.dynaferry.item.InvalidRecord;
import dev.dynaferry.source.InputLimits;
import dev.dynaferry.store.FileInfo;
import dev.dynaferry.store.FileStore;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Reads the manifest of a snapshot or an export, and finds the files that it lists. */
final class ManifestFile {
  private final InputFolder home;
  private final String name;
  private final Set<String> listedFolders = new HashSet<>();
  private final Map<String, FileInfo> files = new HashMap<>();
  private final Set<String> taken = new HashSet<>();

  ManifestFile(InputFolder home, String name) {
    this.home = home;
    this.name = name;
  }

  /** Its bytes, if it is there. */
  Optional<byte[]> read() {
    FileStore store = home.store();
    Optional<FileInfo> file = store.stat(name);
    if (file.isPresent() && file.get().size() > InputLimits.MAX_MANIFEST_BYTES) {
      throw failure(
          "a manifest may have %s MB at most. If it holds records, rename it"
              .formatted(InputLimits.MAX_MANIFEST_BYTES >> 20));
    }
    return file.flatMap(found -> store.read(name)).map(FileStore.Content::bytes);
  }

  /** A file that it lists, which may be asked for once. Each folder is listed only once. */
  FileInfo find(InputFolder folder, String path) {
    if (path.contains("\\")
        || Stream.of(path.split("/", -1)).anyMatch(Set.of("", ".", "..")::contains)) {
      throw outside(path);
    }
    String base = folder.root() + "/";
    String prefix = path.substring(0, path.lastIndexOf('/') + 1);
    if (listedFolders.add(base + prefix)) {
      folder.store().list(prefix).forEach(file -> files.put(base + file.path(), file));
    }
    FileInfo file = files.get(base + path);
    if (file == null) {
      throw failure("it lists " + base + path + ", which is missing. Copy all of its files");
    }
    if (!taken.add(base + path)) {
      throw failure("it lists " + path + " twice");
    }
    return file;
  }

  Failure outside(String path) {
    return failure("the path " + InvalidRecord.quote(path) + " leads outside its own folders");
  }

  Failure failure(String reason) {
    return Failure.badInput(
        "Cannot read %s: %s", new Failure.Loggable(home.store().locate(name)), reason);
  }
}
