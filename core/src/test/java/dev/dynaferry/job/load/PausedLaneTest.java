package dev.dynaferry.job.load;

import static dev.dynaferry.contract.JobRig.item;
import static dev.dynaferry.job.JobsOnFakes.items;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.base.Failure;
import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.engine.Engine;
import dev.dynaferry.engine.EngineServices;
import dev.dynaferry.engine.LocalQueue;
import dev.dynaferry.engine.RunObserver;
import dev.dynaferry.engine.run.Attempt;
import dev.dynaferry.engine.run.Run;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.fake.FakeTable;
import dev.dynaferry.fake.MaskKeys;
import dev.dynaferry.job.JobServices;
import dev.dynaferry.job.all.Jobs;
import dev.dynaferry.job.export.ExportSpec;
import dev.dynaferry.report.Report;
import dev.dynaferry.report.RunStatus;
import dev.dynaferry.sink.replica.SendTarget;
import dev.dynaferry.store.FileInfo;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Uploads and scheduled loads behind a run that is paused. */
class PausedLaneTest extends OnFakes {

  private static final String COUNT = "set: [n = n + 1]";

  private final JobServices services = new JobServices(tables, stores, MaskKeys.FIXED);

  /** A deployed target of the table, with its own queue. */
  private final class Deployed {
    final LocalQueue tasks = new LocalQueue();
    final Inbox inbox;
    final Engine engine;

    Deployed(String settings) {
      inbox = new Inbox(target(settings), LoadSpec.HERE, bucket, stores);
      engine = engine(inbox.target().name(), tasks, services);
    }

    FileInfo store(String json) {
      clock.sleep(Duration.ofSeconds(10));
      String path = inbox.folder() + host.uniqueName() + ".jsonl";
      bucket.put(path, json.replace('\'', '"').getBytes(UTF_8));
      return bucket.statVersion(path).orElseThrow();
    }

    Run announce(FileInfo file, Instant time) {
      return inbox.receive(file, Long.toHexString(time.toEpochMilli()), time, engine).orElseThrow();
    }

    Run upload(String json) {
      Run run = announce(store(json), host.now());
      tasks.drain(engine, host, 1);
      return run;
    }

    void sweepAfter(Duration wait) {
      clock.sleep(wait);
      inbox.sweep(engine, host.now());
      tasks.drain(engine, host, 1);
    }

    RunStatus status(Run run) {
      return engine.runs().report(run).status();
    }
  }

  private Engine engine(String owner, LocalQueue tasks, JobServices reach) {
    return new Engine(
        owner,
        new EngineServices(bucket, tasks, host, tuning, RunObserver.NONE),
        Jobs.stages(reach));
  }

  private Run runOf(RunReport report) {
    return runs.find(report.run()).orElseThrow();
  }

  private RunReport canary(LoadSpec spec) {
    seed(20, "'n':0");
    return exits(0, run(spec.with(LoadIntent.Write.AGREED.withCanary(2))));
  }

  private void failWritesAfter(int count) {
    onWrites(
        (number, proceed) -> {
          if (number > count) {
            throw new Failure(Failure.Kind.DENIED, "access is denied");
          }
          return proceed.get();
        });
  }

  @ParameterizedTest
  @CsvSource({
    "canary, resume, Orders, 20", "canary, undo, twin, 0", "canary, cancel, Orders, 2",
    "signal, resume, twin, 20", "signal, undo, Orders, 0", "pause, cancel, twin, 2"
  })
  void uploadsWaitForWeeksAndThenLoadInTheirOrder(
      String cause, String end, String target, int counted) {
    RunReport paused = cause.equals("canary") ? canary(update(COUNT)) : pausedBy(cause);
    Deployed deployed = new Deployed("operation: PUT, name: " + target);
    Run first = deployed.upload("{'id':'up','v':1,'first':true}");
    deployed.store("{'id':'unannounced'}");
    deployed.sweepAfter(Duration.ofMinutes(5));
    Run last = deployed.upload("{'id':'up','v':2}");

    for (int day = 0; day < 20; day++) {
      deployed.sweepAfter(Duration.ofDays(1));
    }

    assertThat(table.items()).hasSize(20);
    assertThat(deployed.status(first)).isEqualTo(RunStatus.WAITING);
    assertThat(deployed.engine.runs().report(last).get(Report.HELD).orElseThrow())
        .contains(paused.run());
    switch (end) {
      case "resume" -> exits(0, resume(paused));
      case "undo" -> exits(0, undo(paused));
      default -> runs.cancel(runOf(paused));
    }
    deployed.sweepAfter(Duration.ofMinutes(5));

    assertThat(having("'n':1")).hasSize(counted);
    assertThat(table.items()).contains(item("{'id':'up','v':2}"), item("{'id':'unannounced'}"));
    assertThat(deployed.status(first)).isEqualTo(RunStatus.SUCCEEDED);
  }

  private RunReport pausedBy(String cause) {
    seed(20, "'n':0");
    afterWrite(
        2,
        () -> {
          if (cause.equals("signal")) {
            pausing = true;
          } else {
            runs.pause(runs.find(runs.ids().get(0)).orElseThrow());
            clock.sleep(Duration.ofSeconds(3));
          }
        });
    RunReport report = run(update(COUNT));
    assertThat(report.status()).isEqualTo(RunStatus.PAUSED);
    return report;
  }

  @Test
  void aPausedUploadIsResumedAheadOfAnOlderOneThatWaitsForIt() {
    seed(3, "'n':0");
    Deployed deployed = new Deployed("operation: UPSERT");
    FileInfo older = deployed.store("{'id':'older'}");
    Instant time = host.now();
    afterWrite(1, () -> pausing = true);
    Run paused = deployed.upload("{'id':'k0','n':1}\n{'id':'k1','n':1}\n{'id':'k2','n':1}");
    deployed.engine.pause(paused);
    pausing = false;
    Run waiting = deployed.announce(older, time);
    assertThat(deployed.status(waiting)).isEqualTo(RunStatus.WAITING);

    exits(0, resume(runs.report(paused)));

    assertThat(having("'n':1")).hasSize(3);
    assertThat(deployed.status(waiting)).isEqualTo(RunStatus.SUCCEEDED);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theyGoOnWaitingIfTheResumptionOrTheUndoFails(boolean resumes) {
    RunReport paused = canary(update(COUNT));
    Deployed deployed = new Deployed("operation: PUT");
    Run upload = deployed.upload("{'id':'up'}");

    failWritesAfter(1);
    RunReport failed = exits(1, resumes ? resume(paused) : undo(paused));
    deployed.sweepAfter(Duration.ofDays(1));

    assertThat(deployed.status(upload)).isEqualTo(RunStatus.WAITING);
    assertThat(runs.pausedIn(upload.lane()).orElseThrow().run()).isEqualTo(failed.run());
    exits(0, resume(failed));
    assertThat(deployed.status(upload)).isEqualTo(RunStatus.SUCCEEDED);
  }

  @Test
  void aRestoreGoesAhead() {
    RunReport paused = canary(load("table_handling: TRUNCATE_EXISTING", "{'id':'only'}"));
    new Deployed("operation: PUT").upload("{'id':'up'}");

    exits(0, run(RestorePlanner.plan(runOf(paused), bucket, false, tables, stores)));

    assertThat(having("'n':0")).hasSize(20);
    assertThat(table.items()).hasSize(21).contains(item("{'id':'up'}"));
  }

  @Test
  void nothingWaitsForARunThatFailedOrWasPausedBeforeItsFirstChange() {
    seed(20, "'n':0");
    Deployed deployed = new Deployed("operation: PUT");
    afterStoring = () -> pausing = calls.contains("scan");
    assertThat(run(update(COUNT)).status()).isEqualTo(RunStatus.PAUSED);
    afterStoring = () -> {};
    assertThat(deployed.status(deployed.upload("{'id':'a'}"))).isEqualTo(RunStatus.SUCCEEDED);

    failWritesAfter(1);
    exits(1, run(update("where: n = 0, " + COUNT)));
    assertThat(deployed.status(deployed.upload("{'id':'b'}"))).isEqualTo(RunStatus.SUCCEEDED);
  }

  @Test
  void anAttemptThatBeginsAgainNeitherWaitsForItselfNorIsOvertaken() {
    seed(3, "'n':0");
    Deployed deployed = new Deployed("operation: UPSERT");
    FileInfo older = deployed.store("{'id':'older'}");
    Instant time = host.now();
    List<Run> waiting = new ArrayList<>();
    afterWrite(
        1,
        () -> {
          runs.beginAgain(new Attempt(runs.ids().get(0), 1));
          waiting.add(deployed.announce(older, time));
          clock.sleep(Duration.ofSeconds(3));
        });

    Run again = deployed.upload("{'id':'k0','n':1}\n{'id':'k1','n':1}\n{'id':'k2','n':1}");

    assertThat(exits(0, runs.report(again)).attempt()).isEqualTo(2);
    assertThat(having("'n':1")).hasSize(3);
    assertThat(deployed.status(waiting.get(0))).isEqualTo(RunStatus.SUCCEEDED);
  }

  @Test
  void anotherTargetDoesNotOvertakeAnAttemptThatBeginsAgain() {
    seed(3, "'n':0");
    Deployed twin = new Deployed("operation: PUT, name: twin");
    Run truncate =
        runs.submit(
            load("table_handling: TRUNCATE_EXISTING, max_deletes: 100%", "{'id':'only'}")
                .commandRequest("trigger", host.now(), "tester"));
    List<Run> uploads = new ArrayList<>();
    Attempt first = new Attempt(truncate.id(), 1);
    afterStoring =
        () -> {
          if (calls.contains("scan")) {
            runs.beginAgain(first);
            clock.sleep(Duration.ofSeconds(3));
          }
          if (runs.journal().exists(runs.journal().paths().announced(first))) {
            afterStoring = () -> {};
            uploads.add(twin.upload("{'id':'up'}"));
          }
        };

    assertThat(exits(0, work(truncate)).attempt()).isEqualTo(2);

    assertThat(twin.status(uploads.get(0))).isEqualTo(RunStatus.WAITING);
    twin.sweepAfter(Duration.ofMinutes(5));
    assertHolds("{'id':'only'}", "{'id':'up'}");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anotherTargetDoesNotWaitForAResumptionThatHasEndedOrIsOrphaned(boolean cancelled) {
    seed(3, "'n':0");
    afterStoring = () -> pausing = calls.contains("scan");
    Run paused = runOf(run(update(COUNT)));
    afterStoring = () -> {};
    runs.resume(paused);
    Deployed twin = new Deployed("operation: PUT, name: twin");

    if (cancelled) {
      runs.cancel(paused);
    } else {
      twin.engine.recover(paused.lane());
    }

    assertThat(twin.status(twin.upload("{'id':'up'}"))).isEqualTo(RunStatus.SUCCEEDED);
  }

  @Test
  void scheduledLoadsWaitAndKeepTheirSnapshotsUntilTheyAreLoaded() {
    RunReport paused = canary(update(COUNT));
    Deployed deployed = new Deployed("table_handling: TRUNCATE_EXISTING, max_deletes: 100%");
    FakeTable source = fakes.table("Source").seed(DEFINITION, List.of());
    List<Run> loads = new ArrayList<>();
    for (int hour = 1; hour <= 3; hour++) {
      source.writeBatch(items("{'id':'a','hour':" + hour + "}"), List.of());
      loads.add(export(deployed));
      deployed.sweepAfter(Duration.ofHours(1));
    }
    assertThat(loads).extracting(deployed::status).containsOnly(RunStatus.WAITING);

    exits(0, resume(paused));

    assertThat(loads).extracting(deployed::status).containsOnly(RunStatus.SUCCEEDED);
    assertHolds("{'id':'a','hour':3}");
    export(deployed);
    assertThat(bucket.folders("Source/runs")).hasSize(1);
  }

  /** Fires the schedule of a dataset that keeps one snapshot, and gives the load that it starts. */
  private Run export(Deployed recipient) {
    LocalQueue tasks = new LocalQueue();
    Engine engine =
        engine(
            "Source",
            tasks,
            services.sendingTo(new SendTarget(bucket, recipient.tasks, LoadSpec.HERE, true)));
    DatasetConfig dataset = DatasetConfig.of(Map.of("table", "Source", "keep_snapshots", 1));
    Run export =
        engine.start(
            new ExportSpec(
                    dataset, "Source", "s3://bucket", null, recipient.inbox.target(), false, false)
                .scheduledRequest(host.uniqueName(), host.now()));
    tasks.drain(engine, host, 1);
    return runs.find(exits(0, engine.runs().report(export)).get(Report.LOAD).orElseThrow())
        .orElseThrow();
  }

  @Test
  void theUndoOfAnotherRunDoesNotOvertakeIt() {
    seed(20, "'n':0");
    RunReport older = exits(0, run(update("set: [m = 1]")));
    RunReport paused = exits(0, run(update(COUNT).with(LoadIntent.Write.AGREED.withCanary(2))));
    assertThat(exits(2, undo(older)).error()).contains(paused.run());
    exits(0, resume(paused));
    assertThat(having("'n':1")).hasSize(20);
  }
}
