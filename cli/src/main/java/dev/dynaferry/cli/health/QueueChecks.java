package dev.dynaferry.cli.health;

import dev.dynaferry.cli.console.QueueReport;
import dev.dynaferry.config.deploy.Deployment;
import dev.dynaferry.sink.queue.QueueHealth;
import java.util.ArrayList;
import java.util.List;

/** Judges the record queue of a deployed target. */
public record QueueChecks(StackHealth health, Deployment target) {
  public QueueReport report() {
    return new QueueReport(target.name(), health.stack().queue(target).health(health.host().now()));
  }

  /** What its figures and its last error leave unsaid. */
  public List<String> advice(QueueHealth queue) {
    List<String> advice = new ArrayList<>();
    if (queue.state() == QueueHealth.State.AGEING && queue.currentError().isEmpty()) {
      advice.add(
          "The Writer has no current error, so it is behind its senders, or Lambda does not run it. See Written and Lambda's errors and throttles on the dashboard.");
    }
    if (queue.deadLetters() > 0) {
      advice.add(
          "Mend the cause of the dead letters, and then: "
              + health.command("redrive " + target.name()));
    }
    return advice;
  }

  Finding finding() {
    QueueReport report = report();
    QueueHealth queue = report.health();
    String advised = report.summary() + health.see("status " + target.name());
    if (queue.needsAttention()) {
      return Finding.problem(target.name(), advised);
    }
    return queue.currentError().isPresent() || queue.measuringError() != null
        ? Finding.warning(target.name(), advised)
        : Finding.ok(target.name(), report.summary());
  }
}
