package dev.dynaferry.cli.health;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.base.Json;
import dev.dynaferry.base.Lists;
import dev.dynaferry.cli.backend.StoredRejects;
import dev.dynaferry.cli.console.QueueReport;
import dev.dynaferry.cli.console.Words;
import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.config.deploy.Deployment;
import java.util.ArrayList;
import java.util.List;

/** What {@code status} prints of a stack, a dataset or a target: its facts, and then findings. */
public record StatusReport(ObjectNode json, String text) {
  public static StatusReport ofStack(StackHealth health) {
    return of(Json.object().put("name", health.stack().name()), List.of(), health.findings());
  }

  public static StatusReport of(Deployment owner, StackHealth health) {
    if (StackHealth.hasQueue(owner)) {
      return ofQueue(owner, health);
    }
    ObjectNode json = Json.object().put("name", owner.name());
    DatasetConfig dataset = owner.dataset();
    List<List<String>> rows = new ArrayList<>();
    if (dataset == null) {
      rows.add(List.of("Target", owner.name()));
      rows.add(List.of("Queue", "none, since it drops or truncates"));
    } else {
      rows.add(List.of("Dataset", owner.name()));
      rows.add(List.of("Schedule", dataset.scheduleInterval() + " in " + dataset.timezone()));
      dataset
          .nextRunAfter(health.host().now())
          .ifPresent(
              next -> {
                json.put("next_run", next.toString());
                rows.add(List.of("Next run", next.toString()));
              });
    }
    return of(json, rows, Lists.join(health.ofRuns(owner), health.ofRejects(owner)));
  }

  private static StatusReport ofQueue(Deployment target, StackHealth health) {
    QueueChecks checks = new QueueChecks(health, target);
    QueueReport queue = checks.report();
    StoredRejects.Summary rejects = health.recentRejects(target);
    List<List<String>> rows = new ArrayList<>(queue.rows());
    rows.add(
        List.of(
            "Rejects",
            rejects.count()
                + (rejects.more() ? " or more" : "")
                + " in the last "
                + Words.count(StackHealth.RECENT.toHours(), "hour")));
    rejects.reasons().forEach(reason -> rows.add(List.of("", reason)));
    checks.advice(queue.health()).forEach(advice -> rows.add(List.of("Advice", advice)));
    return of(queue.json().set("recent_rejects", Json.tree(rejects)), rows, health.ofRuns(target));
  }

  /**
   * The {@code status} of a target with a queue is the queue's. Any other is its worst finding's.
   */
  private static StatusReport of(ObjectNode json, List<List<String>> rows, List<Finding> findings) {
    json.putIfAbsent("status", Json.tree(Finding.worst(findings)));
    return new StatusReport(
        json.set("findings", Json.tree(findings)),
        (Words.columns(rows) + "\n\n" + Finding.inColumns(findings)).strip());
  }
}
