package dev.dynaferry.sandbox.bench;

import java.util.Comparator;

/**
 * A command that is measured as a whole process.
 *
 * @param delayed whether the server adds {@link MeteredServer#DELAY} to each request
 */
record Job(Program program, Work work, boolean delayed) {
  static final Comparator<Job> ORDER =
      Comparator.comparing(Job::delayed).thenComparing(Job::work).thenComparing(Job::program);

  /** Dynaferry, and the scripts beside which it is measured. */
  enum Program {
    DYNAFERRY("Dynaferry"),
    NODE("Node"),
    BOTO3("boto3");

    final String label;

    Program(String label) {
      this.label = label;
    }
  }

  static Job ours(Work work) {
    return new Job(Program.DYNAFERRY, work, false);
  }

  String label() {
    return program.label + ": " + work.label(delayed);
  }
}
