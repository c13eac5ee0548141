package dev.dynaferry.sandbox.simulation.cloud;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** One invocation of a function, or a person at a command line. */
public final class Worker {
  /** Unwinds a dead worker. Whatever its finally blocks try to call throws this again. */
  static final class Crash extends Error {
    private static final long serialVersionUID = 1L;

    private Crash() {
      super(null, null, false, false);
    }
  }

  /** What a task message is for. The stage is empty if it only starts an attempt. */
  public record Task(String owner, String run, int attempt, String stage) {
    public String runPath() {
      return "_state/" + owner + "/runs/" + run + "/run.json";
    }

    public String outcomePath() {
      return "_state/" + owner + "/runs/" + run + "/outcome-" + attempt + ".json";
    }
  }

  private final long number;
  private final Instant deadline;
  private final @Nullable Task task;
  private boolean crashed;
  private boolean credentialsExpired;

  Worker(long number, Instant deadline, @Nullable Task task) {
    this.number = number;
    this.deadline = deadline;
    this.task = task;
  }

  /** Has no deadline, and meets no faults. */
  static Worker person() {
    return new Worker(0, Instant.parse("2200-01-01T00:00:00Z"), null);
  }

  /** Counts invocations in the order in which they began. */
  public long number() {
    return number;
  }

  boolean isPerson() {
    return number == 0;
  }

  Instant deadline() {
    return deadline;
  }

  public @Nullable Task task() {
    return task;
  }

  boolean isAlive(Instant now) {
    return !crashed && now.isBefore(deadline);
  }

  public Crash crash() {
    crashed = true;
    return new Crash();
  }

  void expireCredentials() {
    credentialsExpired = true;
  }

  boolean hasExpiredCredentials() {
    return credentialsExpired;
  }
}
