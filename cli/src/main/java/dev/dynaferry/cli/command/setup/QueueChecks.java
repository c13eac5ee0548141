package dev.dynaferry.cli.command.setup;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.ShellWords;
import dev.dynaferry.cli.backend.stack.DeployedQueue;
import dev.dynaferry.cli.backend.stack.StackClient;
import dev.dynaferry.cli.console.QueueReport;
import dev.dynaferry.sink.queue.QueueHealth;
import java.util.List;
import java.util.function.Predicate;

/** Gives a finding on each record queue of a stack. */
public final class QueueChecks {
  private QueueChecks() {}

  public static List<Finding> findings(StackClient stack, Predicate<String> wantedTarget) {
    return stack.queues().stream()
        .filter(queue -> wantedTarget.test(queue.target()))
        .map(queue -> finding(queue, stack))
        .toList();
  }

  private static Finding finding(DeployedQueue queue, StackClient stack) {
    String target = queue.target();
    QueueHealth health;
    try {
      health = queue.health();
    } catch (Failure e) {
      return Finding.warning(target, e.getMessage());
    }
    String summary = new QueueReport(target, health).summary();
    String advice =
        ". See: dynaferry status " + target + " --stack " + ShellWords.quoted(stack.name());
    if (health.needsAttention()) {
      return Finding.problem(target, summary + advice);
    }
    return health.currentError().isPresent() || health.measuringError() != null
        ? Finding.warning(target, summary + advice)
        : Finding.ok(target, summary);
  }
}
