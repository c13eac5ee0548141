package dev.dynaferry.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Host;
import dev.dynaferry.store.FileInfo;
import dev.dynaferry.store.FileStore;
import dev.dynaferry.store.Stores;
import java.io.File;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The files of a table, laid out as readers without a catalog expect. A version is a numbered file
 * that is only ever created, so of two writers one wins. All other files are named after the run
 * whose commit has them.
 *
 * @param table the table's path in the store
 */
record MetadataFolder(FileStore store, String table) {
  /** Readers may still be planning a query from one of these. */
  static final int VERSIONS_KEPT = 10;

  private static final Pattern VERSION = Pattern.compile("v(\\d{1,9})\\.metadata\\.json");
  private static final Pattern OF_RUN = Pattern.compile("(.+)-\\p{XDigit}{16}\\.avro");
  private static final String HINT = "version-hint.text";

  static String versionName(int version) {
    return "v" + version + ".metadata.json";
  }

  static String nameOfNew(String run, Host host) {
    return run + "-" + host.uniqueName() + ".avro";
  }

  /** The last part of a path or a location. */
  static String nameIn(String location) {
    return location.substring(location.lastIndexOf('/') + 1);
  }

  /** A path of the store as Iceberg has it: with a scheme, and with nothing escaped. */
  String uriOf(String path) {
    String location = store.locate(path);
    if (Stores.isUrl(location)) {
      return location;
    }
    String slashed = location.replace(File.separatorChar, '/');
    return (slashed.startsWith("/") ? "file://" : "file:///") + slashed;
  }

  String locate(String name) {
    return uriOf(path(name));
  }

  /** 0 if there is none. */
  int newestVersion() {
    return newestOf(store.list(path("v")));
  }

  byte[] read(String name) {
    return store
        .read(path(name))
        .orElseThrow(
            () ->
                Failure.failed(
                    "Cannot read %s: it is gone. %s", store.locate(path(name)), howToRebuild()))
        .bytes();
  }

  String howToRebuild() {
    return "Delete the dataset's folder \"iceberg\", and the next run makes its tables again from the kept snapshots";
  }

  /** As {@link FileStore#create}. */
  boolean create(String name, byte[] content) {
    return store.create(path(name), content);
  }

  void hint(int version) {
    byte[] text = Integer.toString(version).getBytes(UTF_8);
    if (store.read(path(HINT)).filter(stored -> Arrays.equals(stored.bytes(), text)).isEmpty()) {
      store.put(path(HINT), text);
    }
  }

  /** Deletes old versions, and the files of some runs. */
  void delete(Set<String> runs) {
    List<FileInfo> files = store.list(path(runs.isEmpty() ? "v" : ""));
    int oldestKept = newestOf(files) - VERSIONS_KEPT + 1;
    store.delete(
        files.stream()
            .map(FileInfo::path)
            .filter(
                path -> {
                  Matcher ofRun = OF_RUN.matcher(nameIn(path));
                  int version = versionOf(path);
                  return ofRun.matches()
                      ? runs.contains(ofRun.group(1))
                      : version > 0 && version < oldestKept;
                })
            .toList());
  }

  private static int newestOf(List<FileInfo> files) {
    return files.stream().mapToInt(file -> versionOf(file.path())).max().orElse(0);
  }

  private static int versionOf(String path) {
    Matcher version = VERSION.matcher(nameIn(path));
    return version.matches() ? Integer.parseInt(version.group(1)) : 0;
  }

  private String path(String name) {
    return table + "/metadata/" + name;
  }
}
