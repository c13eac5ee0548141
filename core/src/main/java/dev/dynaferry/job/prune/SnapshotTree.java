package dev.dynaferry.job.prune;

import dev.dynaferry.base.Lists;
import dev.dynaferry.format.Manifest;
import dev.dynaferry.sink.snapshot.ChangeIndex;
import dev.dynaferry.sink.snapshot.IcebergMark;
import dev.dynaferry.sink.snapshot.OutputFolder;
import dev.dynaferry.sink.snapshot.SnapshotFolder;
import dev.dynaferry.store.FileStore;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * One dataset's snapshots under one root, which may be any folder or bucket that an export named.
 *
 * @param piles the snapshots, and what is kept beside them for replicas
 * @param spared why some of the snapshots must stay, by their runs
 */
record SnapshotTree(List<Pile> piles, Map<String, String> spared) {
  private static final String SNAPSHOTS = "runs/";
  private static final String PRIVATE = "_private/";

  /** Call it once the runs' reports have been read, so that no snapshot of theirs is newer. */
  static SnapshotTree read(FileStore store, String name) {
    Set<String> files = new HashSet<>();
    List<Pile> snapshots =
        Pile.in(store, name + "/" + SNAPSHOTS, Pile.Kind.SNAPSHOTS, file -> files.add(file.path()));
    List<Pile> keys = Pile.in(store, name + "/" + PRIVATE, Pile.Kind.REPLICA_KEYS);
    Map<String, String> spared = new HashMap<>();
    String newest = null;
    for (Pile snapshot : snapshots) {
      String run = snapshot.run();
      if (run != null && files.contains(snapshot.path() + Manifest.FILE)) {
        newest = run;
        if (isRecordOfReplica(OutputFolder.ofSnapshot(store, name, run), files)) {
          spared.put(
              run,
              "it is the record of what a replica was sent. The dataset's next run takes that over");
        }
      }
    }
    Optional<Manifest> current = Manifest.find(store, name + "/" + Manifest.LATEST);
    if (current.filter(Manifest::iceberg).isPresent()) {
      String committed = IcebergMark.read(new SnapshotFolder(store, name, null)).run();
      snapshots.stream()
          .flatMap(snapshot -> Stream.ofNullable(snapshot.run()))
          .filter(run -> run.compareTo(committed) >= 0 && run.compareTo(current.get().run()) < 0)
          .forEach(
              run ->
                  spared.put(
                      run,
                      "the Iceberg tables lack a later snapshot. The dataset's next run commits that"));
    }
    String latest = current.map(Manifest::run).orElse(newest);
    if (latest != null) {
      spared.put(latest, "it is the latest snapshot");
    }
    return new SnapshotTree(Lists.join(snapshots, keys), spared);
  }

  /** The tree that a snapshot is in. */
  static SnapshotFolder folderOf(Pile snapshot) {
    String area = snapshot.area();
    return new SnapshotFolder(
        snapshot.store(), area.substring(0, area.length() - ("/" + SNAPSHOTS).length()), null);
  }

  /** Whether a path within a folder is one that a tree of snapshots has. */
  static boolean hasPath(String inFolder) {
    return Stream.of(SNAPSHOTS, PRIVATE, Manifest.LATEST, IcebergMark.FOLDER + "/")
        .anyMatch(inFolder::startsWith);
  }

  /** Release 0.1.0 kept that record in a snapshot, and later ones keep it beside them. */
  private static boolean isRecordOfReplica(OutputFolder snapshot, Set<String> files) {
    return files.contains(snapshot.path(ChangeIndex.FILE))
        && ChangeIndex.read(snapshot).map(ChangeIndex::recipient).isPresent()
        && snapshot.store().list(snapshot.name() + "/" + PRIVATE + "replicas/", "", 1).isEmpty();
  }
}
