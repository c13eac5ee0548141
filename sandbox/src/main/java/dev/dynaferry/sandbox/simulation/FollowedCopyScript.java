package dev.dynaferry.sandbox.simulation;

import dev.dynaferry.config.TableHandling;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.engine.run.Run;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.engine.run.Runs;
import dev.dynaferry.job.SourceTable;
import dev.dynaferry.job.load.LoadSpec;
import dev.dynaferry.job.load.input.FollowedCopy;
import dev.dynaferry.job.load.input.TableInput;
import dev.dynaferry.report.RunStatus;
import dev.dynaferry.sandbox.simulation.cloud.Cloud;
import dev.dynaferry.sandbox.simulation.cloud.Fault;
import dev.dynaferry.sandbox.simulation.cloud.SimulatedStack;
import dev.dynaferry.sandbox.simulation.cloud.Worker;
import dev.dynaferry.sandbox.simulation.scene.LiveSource;
import dev.dynaferry.sandbox.simulation.scene.Scene;
import dev.dynaferry.table.Connection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Copies a source that keeps changing, and follows it until it is idle. It resumes and repairs as
 * the command does.
 */
final class FollowedCopyScript {
  private static final int MOST_RUNS = 20;

  private final Scene scene;
  private final Cloud cloud;
  private final LiveSource source;
  private final LoadSpec copy;
  private final Runs runs;

  FollowedCopyScript(Scene scene) {
    this.scene = scene;
    this.cloud = scene.cloud;
    this.source = new LiveSource(scene);
    Map<String, Object> settings = new HashMap<>(source.filter());
    if (source.replicaKey().isEmpty() && scene.random.nextBoolean()) {
      scene.seed(Scene.TABLE);
      settings.put("table_handling", TableHandling.TRUNCATE_EXISTING);
    }
    settings.putAll(source.replicaKey());
    TargetConfig target = scene.deployTarget(settings, 120);
    this.copy =
        LoadSpec.of(
            target,
            new TableInput(
                new SourceTable(Connection.OWN, Scene.SOURCE),
                new FollowedCopy(scene.small ? 2L : 8L, null)));
    this.runs = new Runs(cloud.bucket, Scene.TARGET, cloud.scheduler);
  }

  /** The writes go on with the run's calls, and end before it can have seen the stream idle. */
  void run() {
    AtomicInteger rounds = new AtomicInteger(scene.small ? 2 : 2 + scene.random.nextInt(12));
    cloud.network.meddle(
        () -> {
          Worker.Task task = cloud.scheduler.worker().task();
          if (task != null
              && task.stage().equals("follow")
              && rounds.get() > 0
              && scene.random.nextInt(3) == 0) {
            source.churn();
            if (cloud.faults.strikes(Fault.STREAM_GAP, 2)) {
              source.replaceStream();
            }
            if (rounds.decrementAndGet() == 0) {
              source.stop();
            }
          }
        });
    Run run = start(copy);
    for (int tries = 1; ; tries++) {
      scene.operator.settle();
      RunReport report = runs.report(run);
      if (report.status() == RunStatus.SUCCEEDED && rounds.get() == 0) {
        break;
      }
      cloud.verdict.require(tries < MOST_RUNS, () -> "no copy follows to the end");
      if (tries == MOST_RUNS / 2) {
        cloud.faults.stop();
      }
      run = goOn(run, report);
    }
    source.requireEqualReplica();
  }

  private Run goOn(Run run, RunReport report) {
    LoadSpec spec = LoadSpec.of(run);
    Optional<LoadSpec> repair = spec.sequel(report, false);
    if (repair.isPresent() || !report.isResumable()) {
      return start(repair.orElseGet(() -> report.isRefused() ? spec : again()));
    }
    runs.resume(run);
    return wake(run);
  }

  /** For a copy that ended while the source still had writes to come. */
  private LoadSpec again() {
    return copy.with(copy.target().with(Map.of("table_handling", TableHandling.TRUNCATE_EXISTING)));
  }

  private Run start(LoadSpec spec) {
    return wake(
        runs.submit(
            spec.commandRequest("try " + runs.ids().size(), cloud.scheduler.now(), "tester")));
  }

  private Run wake(Run run) {
    runs.wake(run, scene.stack.intact.queue(SimulatedStack.tasks(Scene.TARGET)));
    return run;
  }
}
