package dev.dynaferry.engine.run;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;

/**
 * A task's state before a step, or after its last one.
 *
 * @param provisional work that the next step will go over, and count, again
 * @param tasks how many tasks its stage has
 * @param idleSeconds how long the steps of {@code attempt} have gone without progress
 */
public record Checkpoint(
    JsonNode state,
    boolean finished,
    Tally tally,
    Tally provisional,
    int tasks,
    int attempt,
    long idleSeconds) {
  public Checkpoint {
    provisional = requireNonNullElse(provisional, Tally.NONE); // Earlier releases' runs have none.
  }

  /** All that the task has done so far. */
  Tally soFar() {
    return tally.plus(provisional);
  }
}
