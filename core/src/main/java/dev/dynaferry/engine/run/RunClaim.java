package dev.dynaferry.engine.run;

import dev.dynaferry.base.Json;
import dev.dynaferry.store.SharedFile;
import java.time.Duration;
import java.time.Instant;

/**
 * Who has a stopped run: a resumption, which needs its files, or a prune, which deletes them. Each
 * takes it by compare-and-swap before its first change, so they never both go ahead.
 */
public final class RunClaim {
  /** A resumption that has not put its attempt in line by then has died. */
  private static final Duration TO_GET_IN_LINE = Duration.ofMinutes(15);

  /** The attempt is the one that is to be resumed, or the last one of a run that is pruned. */
  record Claim(boolean byPrune, int attempt, Instant time) {}

  private final SharedFile<Claim> file;
  private final Runs runs;
  private final Run run;

  public RunClaim(Runs runs, Run run) {
    this.runs = runs;
    this.run = run;
    this.file =
        new SharedFile<>(
            runs.journal().store(),
            runs.journal().paths().claim(run.id()),
            bytes -> Json.read(bytes, Claim.class, "the claim on run " + run.id()),
            Json::bytes);
  }

  /** Whether the run may go on after this attempt: false once a prune has it. */
  boolean takeToResume(int attempt) {
    while (true) {
      SharedFile.Seen<Claim> seen = file.read();
      if (seen.value().filter(Claim::byPrune).isPresent()) {
        return false;
      }
      if (file.swap(seen, new Claim(false, attempt, now()))) {
        return true;
      }
    }
  }

  /** Whether the run may be pruned: false if it has gone on after this attempt, or is about to. */
  public boolean takeToPrune(int attempt) {
    while (true) {
      SharedFile.Seen<Claim> seen = file.read();
      RunReport report = runs.report(run);
      if (report.attempt() != attempt
          || seen.value().filter(claim -> isResuming(claim, attempt)).isPresent()) {
        return false;
      }
      if (!report.isStopped() || file.swap(seen, new Claim(true, attempt, now()))) {
        return true;
      }
    }
  }

  private boolean isResuming(Claim claim, int attempt) {
    return !claim.byPrune()
        && claim.attempt() == attempt
        && claim.time().plus(TO_GET_IN_LINE).isAfter(now());
  }

  private Instant now() {
    return runs.journal().host().now();
  }
}
