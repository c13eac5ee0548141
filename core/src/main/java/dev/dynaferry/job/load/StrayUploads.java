package dev.dynaferry.job.load;

import dev.dynaferry.config.Names;
import dev.dynaferry.engine.run.RunPaths;
import dev.dynaferry.store.FileInfo;
import dev.dynaferry.store.FileStore;
import dev.dynaferry.store.StorageLayout;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Finds files under {@code inbox/} that nothing will load, since their folder is no target's. No
 * event rule matches them.
 *
 * @param targets the names of the stack's targets
 */
public record StrayUploads(FileStore bucket, List<String> targets) {
  /** Another stack that shares the bucket has this long to sweep its own inboxes. */
  public static final Duration GRACE = Duration.ofMinutes(10);

  private static final int PAGE_FILES = 1000;
  private static final int MOST_PAGES = 50;

  /** Sorts after any name. */
  private static final String LAST = Character.toString(Character.MAX_CODE_POINT);

  /** Those of the last day, in the order of their paths. A small inbox takes one listing. */
  public List<FileInfo> find(Instant now) {
    List<FileInfo> strays = new ArrayList<>();
    Map<String, Instant> sweeps = new HashMap<>();
    String after = "";
    for (int pages = 0; pages < MOST_PAGES && !targets.isEmpty(); pages++) {
      List<FileInfo> page = bucket.list(StorageLayout.INBOXES, after, PAGE_FILES);
      for (FileInfo file : page) {
        String folder = folderOf(file);
        if (!targets.contains(folder)
            && file.storedAt().isAfter(now.minus(MissedUploads.LOOK_BACK))
            && !isAnotherStacks(file, sweeps.computeIfAbsent(folder, this::lastSweepOf))) {
          strays.add(file);
        }
      }
      if (page.size() < PAGE_FILES) {
        break;
      }
      FileInfo last = page.get(PAGE_FILES - 1);
      after =
          targets.contains(folderOf(last))
              ? new StorageLayout(folderOf(last)).inbox() + LAST
              : last.path();
    }
    return strays;
  }

  /** The folder that stands where a target's name should; empty if there is none. */
  public static String folderOf(FileInfo file) {
    String[] parts = file.path().split("/", 3);
    return parts.length == 3 ? parts[1] : "";
  }

  /** A sweep has seen it, or sweeps that folder and waits for the rest of a subfolder. */
  private static boolean isAnotherStacks(FileInfo file, Instant lastSweep) {
    return !lastSweep.isBefore(file.storedAt())
        || (lastSweep.isAfter(Instant.MIN)
            && !Inbox.startsLoad(new StorageLayout(folderOf(file)).inbox(), file.path()));
  }

  /** When a target of this name last found a new upload. A Planner may only list others' state. */
  private Instant lastSweepOf(String folder) {
    return !Names.forTable(folder).equals(folder)
        ? Instant.MIN
        : bucket.list(MissedUploads.knownPath(new RunPaths(folder)), "", 1).stream()
            .map(FileInfo::storedAt)
            .findFirst()
            .orElse(Instant.MIN);
  }
}
