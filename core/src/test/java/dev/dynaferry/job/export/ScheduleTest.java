package dev.dynaferry.job.export;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.base.Failure;
import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.contract.JobRig;
import dev.dynaferry.engine.Engine;
import dev.dynaferry.engine.EngineServices;
import dev.dynaferry.engine.LocalQueue;
import dev.dynaferry.engine.RunObserver;
import dev.dynaferry.engine.run.RecentRuns;
import dev.dynaferry.engine.run.Run;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.fake.FakeHost;
import dev.dynaferry.fake.FakeTable;
import dev.dynaferry.fake.MaskKeys;
import dev.dynaferry.fake.Trigger;
import dev.dynaferry.item.Item;
import dev.dynaferry.job.JobServices;
import dev.dynaferry.job.JobsOnFakes;
import dev.dynaferry.job.all.Jobs;
import dev.dynaferry.job.load.LoadSpec;
import dev.dynaferry.report.Report;
import dev.dynaferry.report.RunStatus;
import dev.dynaferry.sink.queue.DirectQueue;
import dev.dynaferry.sink.queue.QueueWriter;
import dev.dynaferry.sink.replica.FollowLease;
import dev.dynaferry.sink.replica.FollowState;
import dev.dynaferry.sink.replica.Follower;
import dev.dynaferry.sink.replica.SendTarget;
import dev.dynaferry.store.FileStore;
import dev.dynaferry.table.ChangeStream;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A deployed dataset's runs, and the follower that takes turns with them. */
class ScheduleTest extends JobsOnFakes {
  private static final String KEY = "partition_key: 'id:N'";

  private final FileStore bucket = stores.open("s3://bucket");
  private final FakeTable source = calls.unwatched(name);
  private final TargetConfig replica =
      target("operation: fme_db_operation").withTable(name + "-replica");
  private final SendTarget route =
      new SendTarget(
          bucket,
          new DirectQueue(
              new QueueWriter(replica, 1, tables, bucket, host, MaskKeys.FIXED),
              bucket,
              "sending.json",
              host),
          LoadSpec.HERE,
          true);
  private final LocalQueue tasks = new LocalQueue();
  private final EngineServices services =
      new EngineServices(bucket, tasks, host, tuning, RunObserver.NONE);
  private final Engine engine =
      new Engine(
          "data",
          services,
          Jobs.stages(new JobServices(tables, stores, MaskKeys.FIXED).sendingTo(route)));
  private final FollowLease lease = new FollowLease(bucket, "data", host);
  private final DatasetConfig followed = followed(Map.of());

  private DatasetConfig followed(Map<String, ?> settings) {
    Map<String, Object> keys = new HashMap<>(settings);
    keys.putAll(Map.of("name", "data", "table", name, "send_to", "sink", "follow", true));
    return DatasetConfig.of(keys);
  }

  private DatasetSchedule schedule(DatasetConfig dataset) {
    return new DatasetSchedule(
        dataset, dataset.sendTo() == null ? null : replica, services, engine, tables);
  }

  private List<RunReport> finish(List<Run> runs) {
    tasks.drain(engine, host, 1);
    host.sleep(Duration.ofSeconds(1));
    return runs.stream().map(engine.runs()::report).toList();
  }

  private List<RunStatus> statusesAfterSweep(Duration wait) {
    host.sleep(wait);
    schedule(dataset("")).sweep();
    return finish(engine.runs().since(FakeHost.START)).stream().map(RunReport::status).toList();
  }

  private FollowState follow(DatasetConfig dataset) {
    host.sleep(Duration.ofMinutes(1));
    return followNow(dataset);
  }

  private FollowState followNow(DatasetConfig dataset) {
    return new Follower(dataset, replica, tables, route, lease, MaskKeys.FIXED)
        .follow(host.now().plusSeconds(180))
        .state();
  }

  private RunReport scanForFollower() {
    return succeeded(finish(schedule(followed).scanFor(lease)).get(0));
  }

  private void startFollowing() {
    create(KEY, items(4, i -> "{'id':" + i + "}"));
    source.turnStreamOn(ChangeStream.View.NEW_IMAGE);
    assertThat(follow(followed).needsScan()).isTrue();
    scanForFollower();
  }

  @Test
  void aRepeatedEventJoinsItsRunAndALaterOneIsSkippedWhileThatIsBusy() {
    create(KEY, items("{'id':1}"));
    DatasetSchedule schedule = schedule(dataset(""));
    Instant time = host.now();

    Run first = schedule.fire(time).get(0);
    assertThat(schedule.fire(time)).extracting(Run::id).containsExactly(first.id());
    host.sleep(Duration.ofMinutes(1));
    Run second = schedule.fire(host.now()).get(0);

    assertThat(finish(List.of(first, second)))
        .extracting(RunReport::status)
        .containsExactly(RunStatus.SUCCEEDED, RunStatus.SKIPPED);
  }

  @Test
  void eachMatchingTableGetsARunAndAGlobWithNoneLeavesAFailedOne() {
    DatasetSchedule schedule =
        schedule(DatasetConfig.of(Map.of("name", "data", "tables", List.of("shop-*"))));
    assertThat(finish(schedule.fire(host.now())))
        .singleElement()
        .satisfies(
            report ->
                assertThat(report.errorForLog().orElseThrow()).contains("shop-*", report.error()));

    for (String each : List.of("shop-a", "shop-b", "other")) {
      calls.unwatched(each).seed(target(KEY).definition(null), items("{'id':1}"));
    }
    finish(schedule.fire(host.now())).forEach(JobRig::succeeded);
    assertThat(bucket.folders("data")).containsExactly("shop-a", "shop-b");
  }

  @Test
  void onceIsTriedEveryHalfHourUntilItSucceeds() {
    assertThat(statusesAfterSweep(Duration.ZERO)).containsExactly(RunStatus.FAILED);
    create(KEY, items("{'id':1}"));

    assertThat(statusesAfterSweep(Duration.ofMinutes(10))).containsExactly(RunStatus.FAILED);
    assertThat(statusesAfterSweep(Duration.ofMinutes(30)))
        .containsExactly(RunStatus.FAILED, RunStatus.SUCCEEDED);
    assertThat(statusesAfterSweep(Duration.ofMinutes(30))).hasSize(2);
  }

  @Test
  void onceIsGivenUpAfterADay() {
    assertThat(statusesAfterSweep(Duration.ZERO)).hasSize(1);
    assertThat(statusesAfterSweep(Duration.ofHours(25))).hasSize(1);
  }

  @Test
  void aFollowerGoesOnFromItsFirstScanAndNeedsNoOther() {
    startFollowing();
    source.writeBatch(items("{'id':0,'v':1}", "{'id':9}"), items("{'id':1}"));

    FollowState state = follow(followed);

    assertThat(stored(replica.table())).contains(item("{'id':9}")).isEqualTo(stored());
    assertThat(state.lag(host.now())).isLessThan(Duration.ofMinutes(1));
    assertThat(schedule(followed).scanFor(lease)).isEmpty();
  }

  /** Empty pages halve what a call brings, so the follower then has to hurry at times. */
  @ParameterizedTest
  @CsvSource({"4, 0, 3, 35", "2, 2, 6, 90"})
  void aFollowerKeepsUpWith500ChangesASecondOnAShardThatATriggerReadsToo(
      int triggerCalls, int emptyPages, int minutes, int mostLagSeconds) {
    create(KEY, List.of());
    ChangeStream stream = source.stream(source.turnStreamOn(ChangeStream.View.NEW_IMAGE, 1));
    source.streamControls().emptyPages(0, emptyPages);
    scanForFollower();
    FakeHost clock = (FakeHost) host;
    Trigger trigger = new Trigger(clock, stream, triggerCalls);
    List<Item> keys = items(25, i -> "{'id':" + i + "}");
    AtomicBoolean writing = new AtomicBoolean(true);
    clock.every(
        Duration.ofMillis(50),
        () -> {
          if (writing.get()) {
            Item version = item("{'n':" + host.now().toEpochMilli() + "}");
            source.writeBatch(keys.stream().map(key -> key.with(version)).toList(), List.of());
          }
        });

    Instant start = host.now();
    for (int minute = 1; minute <= minutes; minute++) {
      host.sleep(Duration.between(host.now(), start.plus(Duration.ofMinutes(minute))));
      FollowState state = followNow(followed);
      assertThat(state.problem()).isNull();
      assertThat(state.lag(host.now())).isLessThan(Duration.ofSeconds(mostLagSeconds));
    }

    assertThat(trigger.throttles()).isZero();
    assertThat(trigger.worstLag()).isLessThan(Duration.ofSeconds(3));
    writing.set(false);
    follow(followed);
    assertThat(stored(replica.table())).hasSize(25).isEqualTo(stored());
  }

  @Test
  void aFollowerThatCannotSendKeepsItsPlace() {
    startFollowing();
    source.writeBatch(items("{'id':9}"), List.of());
    calls.fail(Failure.Kind.DENIED, call -> call.writesItemsOf(replica.table()));

    FollowState stuck = follow(followed);
    assertThat(stuck.problem()).contains("DENIED");
    assertThat(stuck.needsScan()).isFalse();

    calls.leaveAlone();
    assertThat(follow(followed).problem()).isNull();
    assertThat(stored(replica.table())).hasSize(5);
  }

  @Test
  void theScanAfterAGapAlsoDeletesWhatOnlyTheFollowerHadSent() {
    startFollowing();
    source.writeBatch(items("{'id':9}"), List.of());
    follow(followed);
    source.writeBatch(items("{'id':0,'v':1}"), items("{'id':9}"));
    source.streamControls().trim();

    assertThat(follow(followed).needsScan()).isTrue();
    assertThat(stored(replica.table())).contains(item("{'id':9}"));

    assertThat(scanForFollower().get(Report.GAP)).isPresent();
    assertThat(stored(replica.table())).hasSize(4).isEqualTo(stored());
    assertThat(follow(followed).needsScan()).isFalse();
  }

  @Test
  void aFollowerWithAnotherTransformWaitsForAScan() {
    startFollowing();
    source.writeBatch(items("{'id':9}"), List.of());

    FollowState state = follow(followed(Map.of("set", List.of("seen = true"))));

    assertThat(state.needsScan()).isTrue();
    assertThat(state.problem()).contains("settings have changed");
    assertThat(stored(replica.table())).hasSize(4);
  }

  @Test
  void aFollowersScanWaitsForOneThatIsUnderWayAndRestsAfterOneThatFailed() {
    create(KEY, List.of());
    DatasetSchedule schedule = schedule(followed);
    List<Run> first = schedule.scanFor(lease);
    assertThat(schedule.scanFor(lease)).isEmpty();
    assertThat(finish(first).get(0).error()).contains("it has no stream");

    host.sleep(Duration.ofMinutes(29));
    assertThat(schedule.scanFor(lease)).isEmpty();
    host.sleep(Duration.ofMinutes(2));
    assertThat(schedule.scanFor(lease)).hasSize(1);
  }

  private Optional<Instant> missedAfter(Duration wait, DatasetConfig dataset) {
    host.sleep(wait);
    ScheduleWatch watch = new ScheduleWatch(dataset, bucket, host);
    Optional<Instant> seenByACommand = watch.missedTime();
    assertThat(watch.sweep()).isEqualTo(seenByACommand);
    return seenByACommand;
  }

  private Duration untilNextRun(DatasetConfig dataset) {
    return Duration.between(host.now(), dataset.nextRunAfter(host.now()).orElseThrow());
  }

  @ParameterizedTest
  @CsvSource({"'@hourly', 15m, 15", "'@monthly', 2h, 120"})
  void aScheduleIsOverdueFromMaxLagAfterAMissedTimeUntilAnyRun(
      String line, String lag, int minutes) {
    create(KEY, items("{'id':1}"));
    DatasetConfig dataset = dataset("schedule_interval: '%s', max_lag: %s".formatted(line, lag));
    Duration limit = Duration.ofMinutes(minutes);
    assertThat(missedAfter(Duration.ZERO, dataset)).isEmpty();
    host.sleep(untilNextRun(dataset));
    finish(schedule(dataset).fire(host.now()));
    assertThat(missedAfter(limit, dataset)).isEmpty();

    host.sleep(untilNextRun(dataset));
    Instant missed = host.now();
    assertThat(missedAfter(limit.minusSeconds(1), dataset)).isEmpty();
    assertThat(missedAfter(Duration.ofSeconds(1), dataset)).contains(missed);
    assertThat(missedAfter(Duration.ofDays(70), dataset)).contains(missed);

    finish(schedule(dataset).fire(host.now()));
    assertThat(missedAfter(Duration.ZERO, dataset)).isEmpty();
  }

  @Test
  void aNewScheduleOwesNoRunsForThePast() {
    assertThat(missedAfter(Duration.ZERO, dataset("schedule_interval: '@yearly'"))).isEmpty();
    assertThat(missedAfter(Duration.ofDays(3), dataset("schedule_interval: '@hourly'"))).isEmpty();
    assertThat(missedAfter(Duration.ofDays(3), dataset(""))).isEmpty();
    assertThat(missedAfter(Duration.ofDays(7), dataset("schedule_interval: '@hourly'"))).isEmpty();
  }

  private List<String> lastResults(boolean byTable) {
    return RecentRuns.read(engine.runs(), host.now().minusSeconds(5), byTable).results().stream()
        .map(result -> result.name() + " " + result.status().label())
        .toList();
  }

  @Test
  void aFailureStaysTheLastResultBehindAnyNumberOfRunsThatHaveMendedNothing() {
    DatasetSchedule schedule = schedule(dataset(""));
    finish(schedule.fire(host.now()));
    create(KEY, items("{'id':1}"));
    for (int busyOrSkipped = 0; busyOrSkipped < 40; busyOrSkipped++) {
      host.sleep(Duration.ofMinutes(1));
      schedule.fire(host.now());
    }

    assertThat(lastResults(false)).containsExactly("data failed");
    finish(List.of());
    assertThat(lastResults(false)).containsExactly("data succeeded");
  }

  @Test
  void eachTableThatTheScheduleStillReadsHasALastResult() {
    Function<List<String>, List<String>> afterRunOf =
        names -> {
          finish(
              schedule(DatasetConfig.of(Map.of("name", "data", "tables", names))).fire(host.now()));
          return lastResults(true);
        };
    calls.unwatched("shop-a").seed(target(KEY).definition(null), items("{'id':1}"));

    assertThat(afterRunOf.apply(List.of("shop-a", "shop-b")))
        .containsExactlyInAnyOrder("data/shop-a succeeded", "data/shop-b failed");
    assertThat(afterRunOf.apply(List.of("none-*"))).containsExactly("data failed");

    assertThat(afterRunOf.apply(List.of("shop-a"))).containsExactly("data/shop-a succeeded");
  }
}
