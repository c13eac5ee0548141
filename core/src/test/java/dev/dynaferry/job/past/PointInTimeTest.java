package dev.dynaferry.job.past;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Json;
import dev.dynaferry.config.Stop;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.engine.run.Runs;
import dev.dynaferry.fake.FakeHost;
import dev.dynaferry.fake.Proxies;
import dev.dynaferry.fake.RecoveryModel;
import dev.dynaferry.item.Item;
import dev.dynaferry.job.SameReach;
import dev.dynaferry.job.export.ExportSpec;
import dev.dynaferry.job.prune.PruneSurvey;
import dev.dynaferry.report.Report;
import dev.dynaferry.source.past.KeptExports;
import dev.dynaferry.source.past.PointInTime;
import dev.dynaferry.store.FileInfo;
import dev.dynaferry.store.FileStore;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PointInTimeTest extends PastOnFakes {
  private RecoveryModel recovery;

  @BeforeEach
  void createTable() {
    create("partition_key: 'id:S'", items(60, id -> "{'id':'k" + id + "','n':0}"));
    recovery = turnRecoveryOn();
  }

  private ExportSpec asOf(Instant time, String settings) {
    return new ExportSpec(dataset(settings), name, store.locate(""), null, null, false, false)
        .asOf(PointInTime.of(time, BUCKET, host.now()));
  }

  @ParameterizedTest
  @ValueSource(strings = {"parquet", "dynamodb-json"})
  void equalsTheTableAtThatTimeUnderAWriterThatGoesOn(String format) {
    Random random = new Random(5);
    ((FakeHost) host)
        .every(
            Duration.ofMillis(1700),
            () -> {
              Item item =
                  item("{'id':'k%s','n':%s}".formatted(random.nextInt(90), random.nextInt()));
              if (random.nextInt(4) == 0) {
                fake().writeBatch(List.of(), List.of(item.only(List.of("id"))));
              } else {
                fake().writeBatch(List.of(item), List.of());
              }
            });
    host.sleep(Duration.ofSeconds(100));
    Instant time = host.now();
    Set<Item> then = Set.copyOf(fake().items());
    host.sleep(Duration.ofSeconds(30));

    RunReport report = succeeded(export(asOf(time, "format: " + format), null));

    assertThat(snapshot()).containsExactlyInAnyOrderElementsOf(then);
    assertThat(Set.copyOf(fake().items())).isNotEqualTo(then);
    assertThat(latest().provenance().asOf()).isEqualTo(time);
    assertThat(report.counts().read()).isEqualTo(then.size());
    assertThat(calls.served(call -> call.is(name, "scan", "query"))).isEmpty();
    assertThat(exportedFiles()).isEmpty();
  }

  @Test
  void allThatComesAfterTheSourceIsTheSame() {
    succeeded(export(asOf(host.now(), "where: id = 'k7', rename: {n: count}"), null));

    assertThat(snapshot()).containsExactly(item("{'id':'k7','count':0}"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "remove: [n]",
        "set: ['n = hash(id)']",
        "scrub: [email]",
        "scan_kwargs: {ProjectionExpression: id}"
      })
  void refusesWhatOnlyAScanCanHonour(String settings) {
    assertThatThrownBy(() -> asOf(host.now(), settings)).hasMessageContaining("Cannot use --at");
  }

  @Test
  void refusesATimeOutOfReach() {
    RunReport report = export(asOf(host.now().minusSeconds(2), ""), null);

    assertThat(report.exitCode()).isEqualTo(2);
    assertThat(report.error()).contains("reaches back only to");
    assertThatThrownBy(() -> asOf(host.now().plusSeconds(5), "")).hasMessageContaining("future");
    assertThat(recovery.exports()).isZero();
  }

  @Test
  void anOlderSnapshotDoesNotQuietlyBecomeTheLatest() {
    Instant earlier = host.now();
    host.sleep(Duration.ofSeconds(10));
    succeeded(export(asOf(host.now(), ""), null));

    assertThat(asOf(earlier, "").stops(tables, stores))
        .extracting(Stop::reason)
        .containsExactly(Stop.OLDER_SNAPSHOT);
    assertThat(asOf(earlier.plusSeconds(11), "").stops(tables, stores)).isEmpty();
  }

  /** The start's reply is lost, and the run stands still for longer than its token lasts. */
  @ParameterizedTest
  @ValueSource(ints = {0, 9})
  void aRetryStartsNoSecondExport(int hours) {
    AtomicBoolean lost = new AtomicBoolean();
    FileStore real = store;
    store =
        Proxies.around(
            FileStore.class,
            real,
            "create"::equals,
            (method, arguments, proceed) -> {
              if (recovery.exports() == 1 && !lost.getAndSet(true)) {
                host.sleep(Duration.ofHours(hours));
                throw new Failure(Failure.Kind.UNAVAILABLE, "Cannot store the checkpoint");
              }
              return proceed.get();
            });

    succeeded(export(asOf(host.now(), ""), null));

    assertThat(lost).isTrue();
    assertThat(recovery.exports()).isEqualTo(1);
  }

  @Test
  void aFailedExportSaysWhatItsCallerNeeds() {
    fake()
        .turnRecoveryOn(
            root -> {
              throw Failure.failed("S3AccessDenied: Access Denied");
            });

    RunReport report = export(asOf(host.now(), ""), null);

    assertThat(report.exitCode()).isEqualTo(2);
    assertThat(report.error()).contains("S3AccessDenied", "s3:PutObjectAcl", BUCKET);
  }

  private RunReport stopWithItsExportUnread() {
    calls.fail(Failure.Kind.DENIED, call -> exportedFiles().size() > 1);
    RunReport stopped = export(asOf(host.now(), ""), null);
    calls.leaveAlone();
    assertThat(stopped.isResumable()).isTrue();
    assertThat(exportedFiles()).isNotEmpty();
    return stopped;
  }

  @Test
  void theExportOfARunThatStoppedGoesOnceALaterRunHasOvertakenIt() {
    stopWithItsExportUnread();

    succeeded(export(""));

    assertThat(exportedFiles()).isEmpty();
  }

  @Test
  void pruneDeletesTheExportOfARunThatStopped() {
    calls.fail(Failure.Kind.DENIED, call -> exportedFiles().size() > 1);
    RunReport stopped = export(asOf(host.now(), ""), null);
    Runs runs = new Runs(store, "data", host);
    runs.cancel(runs.find(stopped.run()).orElseThrow());
    stores.open(BUCKET).put("_staging/data/native/other", new byte[0]);
    calls.leaveAlone();

    PruneSurvey.plan(
            List.of(store), any -> true, host.now(), new SameReach(tables, stores), stores, host)
        .carryOut(host);

    assertThat(exportedFiles())
        .extracting(FileInfo::path)
        .containsExactly("_staging/data/native/other");
  }

  @Test
  void cancellingARunThatHasYetToReadItsExportEndsItForGoodAndDeletesThat() {
    RunReport stopped = stopWithItsExportUnread();
    Runs runs = new Runs(store, "data", host);
    KeptExports kept = new KeptExports(runs, stores);
    kept.deleteAbandoned();
    assertThat(exportedFiles()).isNotEmpty();

    RunReport cancelled = kept.cancel(runs.find(stopped.run()).orElseThrow(), false);

    assertThat(cancelled.isResumable()).isFalse();
    assertThat(exportedFiles()).isEmpty();
  }

  @Test
  void aRunThatHasReadItsExportCanBeResumedAfterItIsCancelled() {
    FileStore real = store;
    stores.open(BUCKET).put("other", new byte[0]);
    store =
        Proxies.around(
            FileStore.class,
            real,
            "create"::equals,
            (method, arguments, proceed) -> {
              if (arguments[0].toString().matches(".*-schema\\b.*|.*/schema/.*")) {
                throw Failure.failed("Cannot write: the test says so");
              }
              return proceed.get();
            });
    RunReport stopped = export(asOf(host.now(), ""), null);
    Runs runs = new Runs(real, "data", host);

    RunReport cancelled =
        new KeptExports(runs, stores).cancel(runs.find(stopped.run()).orElseThrow(), false);

    assertThat(cancelled.get(Report.NATIVE_EXPORT)).isPresent();
    assertThat(cancelled.isResumable()).isTrue();
    assertThat(exportedFiles()).extracting(FileInfo::path).containsExactly("other");
  }

  @Test
  void whatDynamoDbWritesAfterACancelGoesWithTheNextRun() {
    calls.fail(Failure.Kind.DENIED, call -> recovery.exports() == 1);
    RunReport stopped = export(asOf(host.now(), ""), null);
    calls.leaveAlone();
    Runs runs = new Runs(store, "data", host);
    new KeptExports(runs, stores).cancel(runs.find(stopped.run()).orElseThrow(), false);
    stores.open(stopped.get(Report.NATIVE_EXPORT).orElseThrow()).put("0/late", new byte[0]);
    host.sleep(Duration.ofDays(2));

    succeeded(export(""));

    assertThat(exportedFiles()).isEmpty();
    assertThat(store.list("_state/data/native-exports/")).isEmpty();
  }

  @Test
  void theNoteOfARunThatIsGoneGoesTooAndLeadsToNoOtherFolder() {
    stores.open(BUCKET).put("other", new byte[0]);
    store.put("_state/data/native-exports/20200101T000000000Z-00000000", Json.bytes(BUCKET));

    succeeded(export(""));

    assertThat(exportedFiles()).extracting(FileInfo::path).containsExactly("other");
    assertThat(store.list("_state/data/native-exports/")).isEmpty();
  }
}
