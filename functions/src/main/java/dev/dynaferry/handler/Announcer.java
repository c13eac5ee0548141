package dev.dynaferry.handler;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.base.Failure;
import dev.dynaferry.load.Inbox;
import dev.dynaferry.run.Counts;
import dev.dynaferry.run.Report;
import dev.dynaferry.run.Request;
import dev.dynaferry.run.Run;
import dev.dynaferry.run.RunObserver;
import dev.dynaferry.run.Status;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Makes a deployed run known: in the log, in metrics, on the event bus, and in an upload's result
 * file.
 */
final class Announcer implements RunObserver {
  private final String stack;
  private final Telemetry telemetry;
  private final Surroundings surroundings;
  private final @Nullable Inbox inbox;

  Announcer(String stack, Telemetry telemetry, Surroundings surroundings, @Nullable Inbox inbox) {
    this.stack = stack;
    this.telemetry = telemetry;
    this.surroundings = surroundings;
    this.inbox = inbox;
  }

  @Override
  public void stageStarted(Run run, String stage, int tasks) {
    telemetry.log(
        telemetry
            .line("INFO", "stage started")
            .put("run", run.id())
            .put("stage", stage)
            .put("tasks", tasks));
  }

  @Override
  public void finished(Run run, Report report) {
    if (inbox != null) {
      tell(run, () -> inbox.leaveResult(run, report));
    }
    tell(
        run,
        () ->
            surroundings.putEvent(
                "dynaferry", "Run Finished", report.summary().put("stack", stack).toString()));
    List<String> happenings =
        switch (report.status()) {
          case SUCCEEDED -> List.of("RunsSucceeded");
          case FAILED -> List.of("RunsFailed");
          case SKIPPED -> List.of("RunsSkipped");
          default -> List.of();
        };
    ObjectNode line =
        telemetry
            .line(report.status() == Status.FAILED ? "ERROR" : "INFO", "run finished")
            .setAll(report.summary());
    boolean preview = run.lane().equals(Request.PREVIEW_LANE);
    telemetry.measure(
        line, preview ? Counts.NONE : report.counts(), preview ? List.of() : happenings);
  }

  /** The next run waits for an announcement, so only a fault that may pass is worth another try. */
  private void tell(Run run, Runnable announcement) {
    try {
      announcement.run();
    } catch (Failure e) {
      if (e.kind().passes()) {
        throw e;
      }
      telemetry.warn("announcement failed", run.id(), e);
    }
  }
}
