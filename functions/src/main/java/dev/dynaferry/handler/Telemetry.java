package dev.dynaferry.handler;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Host;
import dev.dynaferry.base.Json;
import dev.dynaferry.engine.run.Counts;
import dev.dynaferry.sink.replica.FollowState;
import java.io.PrintStream;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes log lines and metrics as JSON on standard output, never with item contents. */
record Telemetry(String stack, String name, PrintStream out, Host host) {

  /** A line to fill in and pass to {@link #log}. */
  ObjectNode line(String level, String event) {
    return Json.object()
        .put("timestamp", host.now().toString())
        .put("level", level)
        .put("event", event)
        .put("name", name);
  }

  void log(ObjectNode line) {
    out.println(line);
  }

  void warn(String event, @Nullable String run, Throwable error) {
    log(line("WARN", event).put("run", run).put("error", Failure.forLog(error)));
  }

  /**
   * Logs a line with metrics in CloudWatch's embedded format: the counts, and a 1 for each metric
   * named in {@code occurrences}.
   */
  void measure(ObjectNode line, Counts counts, List<String> occurrences) {
    Map<String, Double> metrics = new LinkedHashMap<>();
    metrics.put("Read", (double) counts.read());
    metrics.put("Written", (double) counts.written());
    metrics.put("Deleted", (double) counts.deleted());
    metrics.put("Unchanged", (double) counts.unchanged());
    metrics.put("Rejected", (double) counts.rejected());
    metrics.put("Overwritten", (double) counts.overwritten());
    metrics.put("ReadUnits", counts.readUnits());
    metrics.put("WriteUnits", counts.writeUnits());
    occurrences.forEach(occurrence -> metrics.put(occurrence, 1.0));
    ObjectNode directive = directive(line);
    ArrayNode dimensions = directive.putArray("Dimensions");
    dimensions.addArray().add("Stack").add("Name");
    dimensions.addArray().add("Stack");
    ArrayNode definitions = directive.putArray("Metrics");
    // Each metric is billed by the month, so one that a function never has is never sent.
    metrics.forEach(
        (metric, value) -> {
          if (value > 0) {
            definitions.addObject().put("Name", metric).put("Unit", "Count");
            line.put(metric, value);
          }
        });
    if (definitions.isEmpty()) {
      line.remove("_aws");
    }
    log(line.put("Stack", stack).put("Name", name));
  }

  /**
   * A follower sends this every minute. It has no sum over the stack, which would be billed too.
   */
  void measureLag(Duration lag) {
    ObjectNode line = line("INFO", "lag measured");
    ObjectNode directive = directive(line);
    directive.putArray("Dimensions").addArray().add("Stack").add("Name");
    directive
        .putArray("Metrics")
        .addObject()
        .put("Name", FollowState.LAG_METRIC)
        .put("Unit", "Seconds");
    log(line.put(FollowState.LAG_METRIC, lag.toSeconds()).put("Stack", stack).put("Name", name));
  }

  private ObjectNode directive(ObjectNode line) {
    return line.putObject("_aws")
        .put("Timestamp", host.now().toEpochMilli())
        .putArray("CloudWatchMetrics")
        .addObject()
        .put("Namespace", "Dynaferry");
  }
}
