package dev.dynaferry.engine.run;

import dev.dynaferry.base.Failure;

/**
 * A run that has begun to change a table. It is noted in the table's lane until a load of that
 * table succeeds, so that whoever comes next learns of a failure, even under another target's name.
 */
public record UnfinishedRun(String owner, String run) {
  /** Whether another run must wait for this one, if this one is paused. */
  public boolean holdsUp(Run other) {
    return other.admission() == Admission.WAIT_EVEN_FOR_PAUSED && !other.id().equals(run);
  }

  /** For a run that was paused. */
  public String whyOthersWait() {
    return "a pause has left the table half changed, and run %s of %s has yet to be resumed to its end, undone or cancelled"
        .formatted(run, owner);
  }

  /**
   * Why a command does not go on, and how to settle the run.
   *
   * @param flags what a command needs to find the run
   */
  public Failure refusal(String flags) {
    return Failure.badSetup(
        """
        Cannot go on: run %s of %s began to change this table, and did not finish. Settle it first:
          to finish it:                  dynaferry resume %3$s
          to undo it:                    dynaferry undo %3$s
          to leave the table as it is:   dynaferry cancel %3$s
        This command changed nothing."""
            .formatted(run, owner, run + flags));
  }
}
