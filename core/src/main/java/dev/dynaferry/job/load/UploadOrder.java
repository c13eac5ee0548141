package dev.dynaferry.job.load;

import dev.dynaferry.base.Failure;
import dev.dynaferry.engine.RunView;
import dev.dynaferry.engine.run.Run;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.engine.run.Runs;
import dev.dynaferry.report.RunStatus;
import dev.dynaferry.store.FileInfo;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Keeps an upload that is heard of late from undoing a newer one. It is asked when the load has its
 * turn, since no other can write between then and the load's end.
 */
record UploadOrder(LoadSpec load) {
  /** S3 dates an upload in parts by its start, so a later version can bear an earlier time. */
  private static final Duration LONGEST_UPLOAD = Duration.ofHours(1);

  void check(RunView view) {
    if (!(load.starter() instanceof Starter.Upload arrival)) {
      return;
    }
    String path = arrival.path();
    String current = view.store().statVersion(path).map(FileInfo::versionId).orElse(null);
    boolean replaced = arrival.versionId() != null && !arrival.versionId().equals(current);
    if (!replaced && !arrival.missed()) {
      return;
    }
    Instant time = view.run().created();
    Runs runs = new Runs(view.store(), view.run().owner(), view.host());
    for (Run run : runs.since(time.minus(LONGEST_UPLOAD))) {
      Starter.Upload other = LoadSpec.in(run).flatMap(LoadSpec::upload).orElse(null);
      if (other == null) {
        continue;
      }
      boolean later = run.created().isAfter(time);
      if (replaced
          && path.equals(other.path())
          && isNewer(other, arrival, current, later)
          && hasLoaded(runs.report(run))) {
        throw Failure.badSetup(
            "Cannot load " + path + ": run " + run.id() + " has loaded a newer version of it");
      }
      if (arrival.missed() && later && hasLoaded(runs.report(run))) {
        throw Failure.badSetup(
            "Cannot load %s: its upload was never announced, and the newer %s has been "
                + "loaded since. If it should be loaded over that, upload it again",
            path, other.path());
      }
    }
  }

  private static boolean isNewer(
      Starter.Upload other, Starter.Upload own, @Nullable String current, boolean later) {
    if (other.sequencer() != null && own.sequencer() != null) {
      return new BigInteger(other.sequencer(), 16).compareTo(new BigInteger(own.sequencer(), 16))
          > 0;
    }
    return later || (current != null && current.equals(other.versionId()));
  }

  private static boolean hasLoaded(RunReport report) {
    return report.status() == RunStatus.SUCCEEDED || report.mayHaveChanged();
  }
}
