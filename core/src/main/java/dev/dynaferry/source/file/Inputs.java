package dev.dynaferry.source.file;

import dev.dynaferry.base.Failure;
import dev.dynaferry.format.Manifest;
import dev.dynaferry.source.file.common.InputFile;
import dev.dynaferry.store.FileInfo;
import dev.dynaferry.store.FileStore;
import dev.dynaferry.store.Stores;
import dev.dynaferry.table.TableDefinition;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds the files that a load's sources stand for. */
public final class Inputs {
  private static final Pattern SNAPSHOT_PART =
      Pattern.compile(".*/(runs|backups)/[^/]+/(data(/[^/]+)?|changes)/part-\\d+\\.[^/]+");
  private static final Pattern UNFINISHED_EXPORT =
      Pattern.compile(".*/" + NativeExport.EXPORTS_FOLDER + "/(data/[^/]+|[^/]+/_started)");

  private static final List<String> MANIFESTS =
      List.of(Manifest.LATEST, Manifest.FILE, PipelineBackup.MANIFEST);

  private static final Pattern NUMBER = Pattern.compile("\\d+");

  private static final int PADDED_DIGITS = 64;

  private final List<InputFile> files = new ArrayList<>();
  private final List<String> skipped = new ArrayList<>();
  private final Map<String, NativeExport> exports = new LinkedHashMap<>();
  private int exportsIndex;
  private int snapshots;
  private @Nullable TableDefinition definition;

  private @Nullable String definedIn;

  private Inputs() {}

  /** Plans local paths or {@code s3://} URLs, in the order given. */
  public static InputFiles discover(List<String> sources, Stores stores) {
    Inputs inputs = new Inputs();
    for (String source : sources) {
      inputs.add(source, InputFolder.at(source, stores));
    }
    return inputs.plan();
  }

  /** Plans one pinned file. */
  public static InputFiles of(String root, FileInfo file, Stores stores) {
    Inputs inputs = new Inputs();
    inputs.addData(root, file, InputFolder.baseName(file.path()), stores.open(root));
    return inputs.plan();
  }

  private void add(String source, InputFolder place) {
    InputFolder parent = place.parent();
    String name = place.name();
    Optional<FileInfo> file =
        parent == null || source.endsWith("/") ? Optional.empty() : parent.store().stat(name);
    if (parent != null && file.isPresent()) {
      addFile(parent, file.get());
      return;
    }
    if (addSnapshot(place, Manifest.LATEST)
        || addSnapshot(place, Manifest.FILE)
        || (parent != null && addPartOfManifest(parent, name))) {
      return;
    }
    InputFolder folder = place;
    List<FileInfo> listed = place.store().list("");
    if (listed.isEmpty() && parent != null && place.isInS3() && !source.endsWith("/")) {
      folder = parent;
      listed = parent.store().list(name);
    }
    if (listed.isEmpty()) {
      throw Failure.badSetup(
          "Cannot read " + source + ": there is no such file, and no folder with files in it");
    }
    addFolder(folder, listed);
  }

  private void addFile(InputFolder folder, FileInfo file) {
    String name = file.path();
    if (isExportManifest(name)) {
      addExport(folder);
    } else if (!MANIFESTS.contains(name) || !addSnapshot(folder, name)) {
      addData(folder.root(), file, name, folder.store());
    }
  }

  /** Adds a file that no manifest lists. It may hold records, a table's definition, or both. */
  private void addData(String root, FileInfo info, String name, FileStore store) {
    InputFile file = FileFormats.identify(root, info, name, store);
    Optional<TableDefinition> dumped = DumpedDefinitions.read(file, store);
    if (dumped.isPresent()) {
      if (definedIn != null) {
        throw Failure.badSetup(
            "Cannot load the dumps of several tables together, such as %s and %s. Name the folder or file of one",
            definedIn, name);
      }
      definedIn = name;
      definition = dumped.get();
    }
    files.add(dumped.isPresent() ? file.asTableData() : file);
  }

  private boolean addSnapshot(InputFolder folder, String manifestName) {
    if (manifestName.equals(PipelineBackup.MANIFEST)) {
      Optional<List<InputFile>> backup = PipelineBackup.files(folder);
      backup.ifPresent(files::addAll);
      snapshots += backup.isPresent() ? 1 : 0;
      return backup.isPresent();
    }
    Optional<SnapshotInput> snapshot = SnapshotInput.read(folder, manifestName);
    snapshot.ifPresent(found -> add(found, found.data()));
    return snapshot.isPresent();
  }

  private void add(SnapshotInput snapshot, List<InputFile> listed) {
    files.addAll(listed);
    snapshots++;
    if (definition == null) {
      definition = snapshot.manifest().table();
    }
  }

  /**
   * Follows the manifest that stands beside a folder of data or changes, or above one of a part.
   */
  private boolean addPartOfManifest(InputFolder parent, String name) {
    try {
      InputFolder run = parent.name().equals("data") ? parent.parent() : null;
      Optional<SnapshotInput> split =
          run == null
              ? Optional.empty()
              : SnapshotInput.read(run, Manifest.FILE).filter(found -> found.hasPart(name));
      if (split.isPresent()) {
        add(split.get(), split.get().part(name));
        return true;
      }
      if (!name.equals("data") && !name.equals("changes")) {
        return false;
      }
      Optional<SnapshotInput> snapshot = SnapshotInput.read(parent, Manifest.FILE);
      if (snapshot.isPresent()) {
        add(snapshot.get(), name.equals("data") ? snapshot.get().data() : snapshot.get().changes());
        return true;
      }
      if (name.equals("data") && parent.store().stat(NativeExport.FILES).isPresent()) {
        addExport(parent);
        return true;
      }
      return false;
    } catch (Failure e) {
      // Somebody who may read only this folder cannot be asked to read the one above it.
      if (e.kind() == Failure.Kind.DENIED) {
        return false;
      }
      throw e;
    }
  }

  private void addExport(InputFolder folder) {
    if (exports.isEmpty()) {
      exportsIndex = files.size();
    }
    exports.computeIfAbsent(folder.root(), root -> NativeExport.read(folder));
  }

  private void addFolder(InputFolder folder, List<FileInfo> listed) {
    List<FileInfo> candidates = new ArrayList<>();
    for (FileInfo file : listed) {
      if (FileFormats.holdsNoRecords(file.path())) {
        skipped.add(file.path());
      } else {
        candidates.add(file);
      }
    }
    List<String> covered = addManifests(folder, candidates);
    FileStore store = folder.store();
    for (FileInfo file : listed) {
      String location = store.locate(file.path()).replace('\\', '/');
      if (covered.stream().noneMatch(file.path()::startsWith)
          && (SNAPSHOT_PART.matcher(location).matches()
              || (covered.isEmpty() && UNFINISHED_EXPORT.matcher(location).matches()))) {
        throw Failure.badSetup(
            "Cannot read %s: %s belongs to a snapshot or export whose manifest is not there,"
                + " so it may be unfinished. To load files anyway, name them",
            folder.root(), file.path());
      }
    }
    int start = files.size();
    for (FileInfo file : candidates) {
      if (covered.isEmpty()) {
        addData(folder.root(), file, file.path(), store);
      } else if (covered.stream().noneMatch(file.path()::startsWith)) {
        throw Failure.badSetup(
            "Cannot read %s: it holds both a snapshot or export and other files, such as %s."
                + " Name what you want to load",
            folder.root(), file.path());
      }
    }
    List<InputFile> added = files.subList(start, files.size());
    // The names of rejects are in the order of their times already, and the digits of their ids are
    // no numbers.
    if (added.stream().noneMatch(file -> file.kind() == InputFile.Kind.REJECTS)) {
      added.sort(Comparator.comparing(file -> withPaddedNumbers(file.name())));
    }
  }

  /** A name under which {@code batch9} sorts before {@code batch10}. */
  private static String withPaddedNumbers(String name) {
    return NUMBER
        .matcher(name)
        .replaceAll(
            number ->
                "0".repeat(Math.max(0, PADDED_DIGITS - number.group().length())) + number.group());
  }

  /** Follows the manifests within a folder, and gives the prefixes that they account for. */
  private List<String> addManifests(InputFolder folder, List<FileInfo> candidates) {
    List<String> paths = candidates.stream().map(FileInfo::path).toList();
    List<String> covered = new ArrayList<>();
    for (String path : paths) {
      if (isExportManifest(InputFolder.baseName(path))) {
        addExport(folder.holding(path));
        covered.add(prefix(path));
        covered.add(prefix(path).replaceFirst("[^/]+/$", "data/"));
      }
    }
    if (!covered.isEmpty()) {
      return covered;
    }
    for (String name : MANIFESTS) {
      for (String path : paths) {
        if (InputFolder.baseName(path).equals(name) && addSnapshot(folder.holding(path), name)) {
          covered.add(prefix(path));
          if (covered.size() > 1) {
            throw Failure.badSetup(
                "Cannot read %s: it holds several snapshots, such as %s and %s. Name the "
                    + "folder of one",
                folder.root(), covered.get(0), covered.get(1));
          }
        }
      }
      if (!covered.isEmpty()) {
        break;
      }
    }
    return covered;
  }

  private static boolean isExportManifest(String name) {
    return name.equals(NativeExport.SUMMARY) || name.equals(NativeExport.FILES);
  }

  private static String prefix(String path) {
    return path.substring(0, path.lastIndexOf('/') + 1);
  }

  private InputFiles plan() {
    if (!exports.isEmpty()) {
      files.addAll(exportsIndex, NativeExport.chain(List.copyOf(exports.values()), skipped));
    }
    // One export, full or incremental, has a key once at most.
    boolean oneTable =
        snapshots + exports.size() == 1 && files.stream().allMatch(InputFile::tableData);
    return new InputFiles(distinctlyNamed(), List.copyOf(skipped), definition, oneTable);
  }

  /** A position must name one record, so files that share a name go by their whole location. */
  private List<InputFile> distinctlyNamed() {
    Map<String, Long> uses =
        files.stream().collect(Collectors.groupingBy(InputFile::name, Collectors.counting()));
    Map<String, Integer> repeats = new HashMap<>();
    List<InputFile> named = new ArrayList<>();
    for (InputFile file : files) {
      String name =
          uses.getOrDefault(file.name(), 0L) > 1
              ? file.root() + "/" + file.file().path()
              : file.name();
      int occurrence = repeats.merge(name, 1, Integer::sum);
      named.add(file.named(occurrence == 1 ? name : name + " (" + occurrence + ")"));
    }
    return named;
  }
}
