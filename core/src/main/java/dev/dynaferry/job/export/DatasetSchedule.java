package dev.dynaferry.job.export;

import dev.dynaferry.base.Failure;
import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.engine.Engine;
import dev.dynaferry.engine.EngineServices;
import dev.dynaferry.engine.run.Admission;
import dev.dynaferry.engine.run.Invocation;
import dev.dynaferry.engine.run.Run;
import dev.dynaferry.engine.run.RunPaths;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.engine.run.RunRequest;
import dev.dynaferry.report.Action;
import dev.dynaferry.report.RunStatus;
import dev.dynaferry.sink.replica.FollowLease;
import dev.dynaferry.sink.replica.FollowState;
import dev.dynaferry.source.table.SourceTables;
import dev.dynaferry.table.Tables;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Starts a deployed dataset's runs. */
public record DatasetSchedule(
    DatasetConfig dataset,
    @Nullable TargetConfig target,
    EngineServices services,
    Engine engine,
    Tables tables) {
  private static final Duration ONCE_TRIED_FOR = Duration.ofDays(1);
  private static final Duration LONGEST_REST = Duration.ofHours(4);
  private static final Duration TRIED_EVERY = Duration.ofMinutes(30);

  /** Starts a run for each table. A second call for the same time joins those runs. */
  public List<Run> fire(Instant scheduled) {
    return start("schedule " + scheduled, scheduled, table -> true);
  }

  /**
   * Does the periodic work: the engine's sweep, and {@code @once} until it has succeeded. A
   * follower starts its own first scan.
   */
  public void sweep() {
    engine.sweep();
    if (!dataset.scheduleInterval().equals(DatasetConfig.ONCE) || dataset.follow()) {
      return;
    }
    Instant now = services.host().now();
    Instant first =
        services
            .store()
            .createOrRead(new RunPaths(dataset.name()).state("once.json"), now, Instant.class);
    Duration elapsed = Duration.between(first, now);
    if (elapsed.compareTo(ONCE_TRIED_FOR) < 0) {
      start("once " + first + " " + elapsed.dividedBy(TRIED_EVERY), now, this::needsAnotherTry);
    }
  }

  /**
   * Starts the scan that a follower needs, unless a run is under way. Scans that keep being needed,
   * or keep failing, leave the table a rest between them.
   */
  public List<Run> scanFor(FollowLease follower) {
    Instant now = services.host().now();
    RunReport last =
        engine.runs().latestIn(RunRequest.MAIN_LANE).map(engine.runs()::report).orElse(null);
    if (last != null) {
      Instant ended = last.finished();
      if (ended == null) {
        return List.of();
      }
      Duration rest =
          Collections.min(
              List.of(
                  LONGEST_REST,
                  Duration.between(last.created(), ended)
                      .truncatedTo(ChronoUnit.MINUTES)
                      .multipliedBy(4)));
      // That run may have handed over since the follower looked.
      if (now.isBefore(ended.plus(rest).plus(last.isStopped() ? TRIED_EVERY : Duration.ZERO))
          || !follower.find().map(FollowState::needsScan).orElse(true)) {
        return List.of();
      }
    }
    return start(
        "follow after " + (last == null ? "" : last.run() + "." + last.attempt()),
        now,
        table -> true);
  }

  private boolean needsAnotherTry(String table) {
    return engine
        .runs()
        .latestIn(dataset.table() == null ? table : RunRequest.MAIN_LANE)
        .map(run -> engine.runs().report(run).status() == RunStatus.FAILED)
        .orElse(true);
  }

  private List<Run> start(String trigger, Instant time, Predicate<String> wanted) {
    List<String> names;
    try {
      names = SourceTables.of(dataset, tables);
    } catch (Failure e) {
      if (e.kind().isRetryable()) {
        throw e;
      }
      RunRequest request =
          new RunRequest(
              RunRequest.MAIN_LANE,
              trigger,
              time,
              ExportSpec.KIND,
              Admission.SKIP_IF_BUSY,
              new Invocation(Action.EXPORT, dataset.transform().inWords(), Invocation.SCHEDULE),
              new ExportSpec(dataset, "", "", null, target, false, false));
      return List.of(engine.refuse(request, e));
    }
    String root = services.store().locate("");
    return names.stream()
        .filter(wanted)
        .map(table -> new ExportSpec(dataset, table, root, null, target, false, false))
        .map(spec -> engine.start(spec.scheduledRequest(trigger, time)))
        .toList();
  }
}
