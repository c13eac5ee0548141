package dev.dynaferry.handler;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.base.Json;
import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.engine.run.Counts;
import dev.dynaferry.job.export.ScheduleWatch;
import dev.dynaferry.job.load.StrayUploads;
import dev.dynaferry.sink.replica.FollowLease;
import dev.dynaferry.store.FileInfo;
import dev.dynaferry.store.StorageLayout;
import java.time.Instant;
import java.util.List;

/** The part of a sweep that looks for what has failed to happen, and so has told nobody. */
record Lookout(FunctionParts parts) {
  /** The sweep of one Planner in each stack has {@code inboxes}, and looks out for all. */
  void sweep(JsonNode event) {
    DatasetConfig dataset = parts.deployment.dataset();
    if (dataset != null) {
      watch(dataset);
    }
    if (event.has("inboxes")) {
      parts.bucket.put(
          new StorageLayout(parts.deployment.name()).lastSweep(), Json.bytes(parts.host.now()));
      watchInboxes(event.get("inboxes").valueStream().map(JsonNode::asText).toList());
    }
  }

  private void watch(DatasetConfig dataset) {
    Telemetry telemetry = parts.telemetry;
    new ScheduleWatch(dataset, parts.bucket, parts.host)
        .sweep()
        .ifPresent(
            due ->
                telemetry.measure(
                    telemetry.line("ERROR", "run overdue").put("due", due.toString()),
                    Counts.NONE,
                    List.of("Overdue")));
    if (dataset.follow()) {
      // A follower that no longer runs sends no figure of its own.
      new FollowLease(parts.bucket, dataset.name(), parts.host)
          .find()
          .ifPresent(state -> telemetry.measureLag(state.lag(parts.host.now())));
    }
  }

  private void watchInboxes(List<String> targets) {
    Instant now = parts.host.now();
    List<FileInfo> strays =
        new StrayUploads(parts.bucket, targets)
            .find(now).stream()
                .filter(file -> file.storedAt().plus(StrayUploads.GRACE).isBefore(now))
                .toList();
    if (!strays.isEmpty()) {
      parts.telemetry.measure(
          parts
              .telemetry
              .line("WARN", "stray uploads")
              .put("files", strays.size())
              .put("first", strays.get(0).path()),
          Counts.NONE,
          List.of("StrayUploads"));
    }
  }
}
