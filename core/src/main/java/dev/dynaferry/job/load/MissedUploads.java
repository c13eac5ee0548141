package dev.dynaferry.job.load;

import dev.dynaferry.base.Digests;
import dev.dynaferry.base.Json;
import dev.dynaferry.engine.Engine;
import dev.dynaferry.engine.run.Run;
import dev.dynaferry.engine.run.RunPaths;
import dev.dynaferry.source.file.InputFiles;
import dev.dynaferry.store.FileInfo;
import dev.dynaferry.store.FileStore;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One sweep's search for uploads that have no run. S3 sends no events for a bucket's first minutes,
 * and can lose one at any time.
 */
final class MissedUploads {
  static final Duration LOOK_BACK = Duration.ofHours(24);

  /** How long an event may take before it counts as lost. */
  private static final Duration EVENT_DELAY = Duration.ofMinutes(2);

  /** A listing and an event each give an upload's time in whole seconds, and may round it apart. */
  private static final Duration ROUNDING = Duration.ofSeconds(2);

  /** Keeps a sweep within the Planner's time. The next one goes on. */
  private static final int MOST_FILES = 500;

  /** Recent files that have a run, remembered so that later sweeps skip them. */
  private record Known(Set<String> digests) {}

  private final Inbox inbox;
  private final FileStore bucket;
  private final String knownPath;
  private final Engine engine;
  private final Instant now;
  private @Nullable List<Run> recentRuns;

  MissedUploads(Inbox inbox, FileStore bucket, RunPaths paths, Engine engine, Instant now) {
    this.inbox = inbox;
    this.bucket = bucket;
    this.knownPath = knownPath(paths);
    this.engine = engine;
    this.now = now;
  }

  static String knownPath(RunPaths paths) {
    return paths.state("swept.json");
  }

  /** Starts their runs, oldest first. */
  void start() {
    List<FileInfo> recent =
        bucket.list(inbox.folder()).stream()
            .filter(
                file ->
                    inbox.startsLoad(file.path()) && file.storedAt().isAfter(now.minus(LOOK_BACK)))
            .sorted(Comparator.comparing(FileInfo::storedAt))
            .toList();
    Set<String> before =
        bucket.readJson(knownPath, Known.class).map(Known::digests).orElse(Set.of());
    Set<String> known = new TreeSet<>();
    int asked = 0;
    for (FileInfo file : recent) {
      String digest =
          Digests.hex(file.path() + " " + file.version() + " " + file.storedAt()).substring(0, 24);
      if (before.contains(digest) || (asked++ < MOST_FILES && giveRun(file))) {
        known.add(digest);
      }
    }
    if (!known.equals(before)) {
      bucket.put(knownPath, Json.bytes(new Known(known)));
    }
  }

  /** Makes sure that a file has a run. False if that is left to its event, or to a later sweep. */
  private boolean giveRun(FileInfo listed) {
    FileInfo file = bucket.statVersion(listed.path()).orElse(null);
    if (file == null || !file.version().equals(listed.version())) {
      return false;
    }
    Instant time = listed.storedAt();
    Starter.Upload arrival =
        new Starter.Upload(
            file.path(), file.versionId(), null, time.isBefore(now.minus(EVENT_DELAY)));
    if (engine.runs().startedBy(inbox.request(InputFiles.NONE, arrival, time)).isPresent()
        || recentRuns().anyMatch(run -> loadsUnnamedVersion(run, file.path(), time))) {
      return true;
    }
    // Its event loads a file whatever came after it, so the event gets its chance.
    if (!arrival.missed()
        && (arrival.versionId() == null
            || recentRuns().anyMatch(run -> run.created().isAfter(time)))) {
      return false;
    }
    inbox.start(file, arrival, time, engine);
    return true;
  }

  /** Runs of format version 1, and those in a bucket without versions, are told by their time. */
  private static boolean loadsUnnamedVersion(Run run, String path, Instant stored) {
    return LoadSpec.in(run)
            .flatMap(LoadSpec::upload)
            .filter(upload -> upload.path().equals(path) && upload.versionId() == null)
            .isPresent()
        && run.created().isAfter(stored.minus(ROUNDING));
  }

  private Stream<Run> recentRuns() {
    if (recentRuns == null) {
      recentRuns = engine.runs().since(now.minus(LOOK_BACK).minus(ROUNDING));
    }
    return recentRuns.stream();
  }
}
