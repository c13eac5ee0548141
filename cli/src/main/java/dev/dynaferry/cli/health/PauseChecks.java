package dev.dynaferry.cli.health;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.cli.console.Words;
import dev.dynaferry.config.deploy.Deployment;
import dev.dynaferry.engine.run.Attempt;
import dev.dynaferry.engine.run.RunPaths;
import dev.dynaferry.engine.run.RunRequest;
import dev.dynaferry.engine.run.Runs;
import dev.dynaferry.store.FileStore;
import java.util.List;

/** Finds out whether a target's uploads and scheduled loads wait for a paused run. */
final class PauseChecks {
  private PauseChecks() {}

  static List<Finding> findings(StackHealth health, Deployment target) {
    String name = target.name();
    FileStore bucket = health.stack().bucket();
    String lane = RunRequest.tableLane(target.place(), requireNonNull(target.target()).table());
    return new Runs(bucket, name, health.host())
        .pausedIn(lane).stream()
            .map(
                paused -> {
                  long waiting =
                      bucket.list(new RunPaths(name).waiting(lane)).stream()
                          .filter(
                              marker -> !Attempt.ofMarker(marker.path()).run().equals(paused.run()))
                          .count();
                  return Finding.warning(
                      name,
                      "uploads and scheduled loads wait (%s so far): %s%s"
                          .formatted(
                              Words.number(waiting),
                              paused.whyOthersWait(),
                              health.see("status " + paused.run())));
                })
            .toList();
  }
}
