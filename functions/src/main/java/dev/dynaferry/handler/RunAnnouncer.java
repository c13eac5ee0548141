package dev.dynaferry.handler;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.base.Failure;
import dev.dynaferry.engine.RunObserver;
import dev.dynaferry.engine.run.Counts;
import dev.dynaferry.engine.run.Run;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.engine.run.RunRequest;
import dev.dynaferry.job.load.Inbox;
import dev.dynaferry.report.Report;
import dev.dynaferry.report.RunStatus;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reports a deployed run to the log, metrics, the event bus and an upload's result file. */
record RunAnnouncer(
    String stack, Telemetry telemetry, FunctionServices services, @Nullable Inbox inbox)
    implements RunObserver {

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
  public void held(Run run, String reason) {
    telemetry.log(telemetry.line("WARN", "run held").put("run", run.id()).put("reason", reason));
  }

  @Override
  public void finished(Run run, RunReport report) {
    if (inbox != null) {
      tell(run, () -> inbox.leaveResult(run, report));
    }
    tell(
        run,
        () ->
            services.putEvent(
                "dynaferry", "Run Finished", report.summary().put("stack", stack).toString()));
    List<String> occurrences =
        switch (report.status()) {
          case SUCCEEDED ->
              report.get(Report.EXTRA).isPresent()
                  ? List.of("RunsSucceeded", "RunsWithExtraItems")
                  : List.of("RunsSucceeded");
          case FAILED -> List.of("RunsFailed");
          case SKIPPED -> List.of("RunsSkipped");
          default -> List.of();
        };
    ObjectNode line =
        telemetry
            .line(report.status() == RunStatus.FAILED ? "ERROR" : "INFO", "run finished")
            .setAll(report.summary());
    report.errorForLog().ifPresent(error -> line.put("error", error));
    boolean preview = run.lane().equals(RunRequest.PREVIEW_LANE);
    telemetry.measure(
        line, preview ? Counts.NONE : report.counts(), preview ? List.of() : occurrences);
  }

  /** The next run waits for an announcement, so only a fault that may pass is worth another try. */
  private void tell(Run run, Runnable announcement) {
    try {
      announcement.run();
    } catch (Failure e) {
      if (e.kind().isRetryable()) {
        throw e;
      }
      telemetry.warn("announcement failed", run.id(), e);
    }
  }
}
