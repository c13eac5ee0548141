package dev.dynaferry.job.past;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.TimeSpan;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.fake.FakeHost;
import dev.dynaferry.fake.Proxies;
import dev.dynaferry.fake.RecoveryModel;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.PlainJson;
import dev.dynaferry.job.load.LoadIntent;
import dev.dynaferry.job.load.LoadSpec;
import dev.dynaferry.job.load.input.RewindInput;
import dev.dynaferry.job.load.input.SavedPlanInput;
import dev.dynaferry.job.look.HistoryJob;
import dev.dynaferry.report.Action;
import dev.dynaferry.report.Report;
import dev.dynaferry.report.WindowCounts;
import dev.dynaferry.source.file.InputFiles;
import dev.dynaferry.source.file.Inputs;
import dev.dynaferry.source.past.ChangeWindow;
import dev.dynaferry.source.past.PastChange;
import dev.dynaferry.source.past.PastChanges;
import dev.dynaferry.source.stream.SpanReader;
import dev.dynaferry.table.ChangeStream;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RewindTest extends PastOnFakes {
  private static final String ZEROED = "where: new.total = 0 AND old.total <> 0";

  private Instant streamWith(String... json) {
    createWith(json);
    turnStreamOn();
    return host.now();
  }

  private void assertRefused(RunReport report, String... words) {
    assertThat(report.exitCode()).as(report.toJson().toString()).isEqualTo(2);
    assertThat(report.error()).contains(words);
    assertThat(calls.itemsWritten(name)).isZero();
    assertThat(exportedFiles()).isEmpty();
  }

  @Test
  void givesTheValueFromJustBeforeAndKeepsLaterWritesToOtherAttributes() {
    streamWith("{'id':'a','total':1}", "{'id':'b','total':2}");
    application("{'id':'a','total':5}");
    Instant from = host.now();
    application("{'id':'a','total':0}", "{'id':'b','total':3}");
    ChangeWindow window = since(from);
    application("{'id':'a','total':0,'status':'PAID'}");

    RunReport report = succeeded(rewind(window, ZEROED));

    assertThat(stored())
        .isEqualTo(
            Set.copyOf(items("{'id':'a','total':5,'status':'PAID'}", "{'id':'b','total':3}")));
    assertThat(report.get(Report.WINDOW_CHANGES)).contains(new WindowCounts(2, 1, 1, 0, 0));
    assertThat(report.get(Report.NOTE).orElseThrow()).contains("approximate");
  }

  @Test
  void aWriteBetweenIsAConflictThatOnlyForceTakesBack() {
    Instant from = streamWith("{'id':'a','total':5}");
    application("{'id':'a','total':0}", "{'id':'a','total':7}", "{'id':'a','total':0}");
    ChangeWindow window = since(from);

    RunReport report = succeeded(rewind(window, ZEROED));

    assertThat(report.exitCode()).isEqualTo(3);
    assertThat(rejects().get(0).path("reason").asText())
        .contains("total", "changed at " + from.plusSeconds(1), "not chosen");
    InputFiles rejected =
        Inputs.discover(List.of(report.get(Report.REJECTS).orElseThrow()), stores);
    TargetConfig target = target("table_handling: USE_EXISTING");
    assertThat(run(LoadSpec.of(target, new SavedPlanInput(rejected, false, false))).exitCode())
        .isEqualTo(3);
    assertThat(stored()).containsExactly(item("{'id':'a','total':0}"));

    succeeded(run(rewinding(window, ZEROED).with(new RewindInput(window, true))));
    assertThat(stored()).containsExactly(item("{'id':'a','total':5}"));
  }

  @Test
  void notEvenForceBringsBackAnItemThatSomeoneElseHasRemoved() {
    Instant from = streamWith("{'id':'a','total':5}", "{'id':'b','total':5}");
    application("{'id':'a','total':0}", "{'id':'b','total':0}");
    applicationRemoves("a");
    ChangeWindow window = since(from);

    RunReport report =
        succeeded(run(rewinding(window, ZEROED).with(new RewindInput(window, true))));

    assertThat(report.counts().rejected()).isEqualTo(1);
    assertThat(stored()).containsExactly(item("{'id':'b','total':5}"));
  }

  @Test
  void waitsForTheSecondChildOfAShardThatHasJustSplit() {
    Instant from = streamWith();
    fake().streamControls().delaySiblings(Duration.ofSeconds(45));
    fake().streamControls().split();
    put(items(24, number -> "{'id':'k" + number + "'}"));
    host.sleep(Duration.ofSeconds(1));

    assertThat(succeeded(rewind(since(from), "")).counts().deleted()).isEqualTo(24);
  }

  @Test
  void getsPastAQuietStretchBeforeTheWindowWhereNoTimeCanBeSought() {
    streamWith("{'id':'a','total':5}");
    fake().streamControls().emptyPages(100, 100);
    fake().streamControls().shortPages(1);
    application("{'id':'a','total':6}");
    host.sleep(Duration.ofHours(1));
    Instant from = host.now();
    application("{'id':'a','total':0}");
    ChangeStream stream =
        Proxies.around(
            ChangeStream.class,
            table.stream(table.describe().orElseThrow().stream().arn()),
            "iteratorAtTime"::equals,
            (method, arguments, proceed) -> {
              throw new Failure(Failure.Kind.REFUSED, "Cannot seek a time");
            });

    assertThat(
            imagesOf(
                new SpanReader(
                    stream, SpanReader.begin(stream, since(from).span()).orElseThrow(), host)))
        .contains(item("{'id':'a','total':0}"));
  }

  private static List<Item> imagesOf(SpanReader reader) {
    List<Item> images = new ArrayList<>();
    while (!reader.isDone()) {
      reader.next().forEach(event -> images.add(event.after()));
    }
    return images;
  }

  @Test
  void failsIfTheStreamIsTurnedOffMeanwhile() {
    Instant from = streamWith("{'id':'a','total':5}");
    application("{'id':'a','total':0}");
    AtomicInteger opened = new AtomicInteger();
    calls.before(
        call -> call.is(name, "stream") && opened.incrementAndGet() == 2,
        () -> fake().turnStreamOff());

    assertRefused(rewind(since(from), ""), "it has been turned off");
  }

  @Test
  void aSecondRewindThatSeesTheFirstChangesNothing() {
    Instant from = streamWith("{'id':'a','total':5}");
    application("{'id':'a','total':0}");
    succeeded(rewind(since(from), ZEROED));
    host.sleep(Duration.ofSeconds(2));

    RunReport again = succeeded(rewind(since(from), ZEROED));

    assertThat(again.exitCode()).isZero();
    assertThat(again.counts().unchanged()).isEqualTo(1);
    assertThat(stored()).containsExactly(item("{'id':'a','total':5}"));
  }

  @Test
  void countsWhatItLeavesOut() {
    Instant from = streamWith("{'id':'a','n':1}", "{'id':'b','n':1}", "{'id':'c','n':1}");
    application("{'id':'new','n':1}", "{'id':'a','n':2}");
    applicationRemoves("b");
    fake().expire(key("c"));
    host.sleep(Duration.ofSeconds(1));
    LoadSpec preview = rewinding(since(from), "only_columns: [n]").with(LoadIntent.DryRun.PLAIN);

    assertThat(run(preview).get(Report.WINDOW_CHANGES)).contains(new WindowCounts(4, 1, 0, 3, 0));
    assertThat(rewind(since(from), "").get(Report.WINDOW_CHANGES))
        .contains(new WindowCounts(4, 3, 0, 0, 1));
    assertThat(stored()).isEqualTo(Set.copyOf(items("{'id':'a','n':1}", "{'id':'b','n':1}")));
  }

  @Test
  void stopsForALockThatItWouldLower() {
    Instant from = streamWith("{'id':'a','total':5,'version':1}");
    application("{'id':'a','total':0,'version':2}");

    assertRefused(rewind(since(from), ""), "--lock-attribute version");
  }

  @Test
  void readsOnlyTheItemsThatItTakesBack() {
    Instant from = streamWith("{'id':'a','total':5}");
    application("{'id':'a','total':0}");
    put(items(500, number -> "{'id':'other" + number + "'}"));
    fake().refreshHints();
    host.sleep(Duration.ofSeconds(1));

    assertThat(succeeded(rewind(since(from), ZEROED)).counts().readUnits()).isLessThan(3);
  }

  @Test
  void readsLittleOfAStreamBeyondTheWindow() {
    streamWith("{'id':'a','total':5}");
    fake().streamControls().shortPages(5);
    AtomicInteger visits = new AtomicInteger();
    ((FakeHost) host)
        .every(
            Duration.ofSeconds(10),
            () ->
                fake()
                    .writeBatch(
                        items(
                            8,
                            id -> "{'id':'busy" + id + "','n':" + visits.incrementAndGet() + "}"),
                        List.of()));
    host.sleep(Duration.ofHours(9));
    Instant from = host.now();
    application("{'id':'a','total':0}");
    ChangeWindow window = since(from);
    host.sleep(Duration.ofHours(5));

    RunReport report = succeeded(rewind(window, ZEROED));

    assertThat(report.counts().written()).isEqualTo(1);
    // At two pages a second, an hour of either shard would take over two minutes.
    assertThat(Duration.between(report.created(), report.finished()))
        .isLessThan(Duration.ofMinutes(1));
  }

  @Test
  void getsPastManyEmptyPagesBeforeEachRecord() {
    Instant from = streamWith("{'id':'a','total':0}");
    fake().streamControls().emptyPages(100, 100);
    fake().streamControls().shortPages(1);
    for (int total = 1; total <= 5; total++) {
      application("{'id':'a','total':" + total + "}");
      host.sleep(Duration.ofMinutes(20));
    }

    assertThat(rewind(since(from), "").get(Report.WINDOW_CHANGES).orElseThrow().found())
        .isEqualTo(5);
  }

  @Test
  void endsAlthoughNoStepHasTimeForSeveralPagesOfAShard() {
    Instant from = streamWith("{'id':'a','total':5}");
    application("{'id':'a','total':0}");
    tuning = tuning.withStepTime(Duration.ZERO);
    calls.fail(Failure.Kind.FAILED, call -> calls.served(any -> true).size() > 500);

    assertThat(succeeded(rewind(since(from), "")).counts().written()).isEqualTo(1);
  }

  @Test
  void passesOverAnOldShardThatGoesMeanwhile() {
    streamWith("{'id':'a','total':5}");
    fake().streamControls().rollOver();
    host.sleep(Duration.ofHours(24).minusSeconds(3));
    Instant from = host.now();
    application("{'id':'a','total':0}");
    String arn = table.describe().orElseThrow().stream().arn();
    ChangeStream stream = table.stream(arn);
    SpanReader reader =
        new SpanReader(stream, SpanReader.begin(stream, since(from).span()).orElseThrow(), host);
    host.sleep(Duration.ofSeconds(5));

    assertThat(imagesOf(reader)).containsExactly(item("{'id':'a','total':0}"));
  }

  @Test
  void failsIfTheWindowIsTrimmedWhileTheRunStandsStill() {
    Instant from = streamWith("{'id':'a','total':5}");
    application("{'id':'a','total':0}");
    AtomicInteger opened = new AtomicInteger();
    calls.before(
        call -> call.is(name, "stream") && opened.incrementAndGet() == 2,
        () -> host.sleep(Duration.ofHours(25)));

    assertRefused(rewind(since(from), ""), "Cannot read the whole window", "Run the command again");
  }

  @Test
  void anItemWhoseOldValuesNoLongerFitIsRejectedAlone() {
    String large = "x".repeat(300_000);
    Instant from = streamWith("{'id':'a','old':'" + large + "'}", "{'id':'b','old':'small'}");
    application("{'id':'a','other':'" + large + "'}", "{'id':'b'}");

    RunReport report = succeeded(rewind(since(from), "only_columns: [old]"));

    assertThat(report.counts().rejected()).isEqualTo(1);
    assertThat(stored()).contains(item("{'id':'b','old':'small'}"));
  }

  @Test
  void anItemWhoseAttributesComeAndGoWithoutEndIsRejected() {
    Instant from = streamWith("{'id':'a'}");
    application("{'id':'b'}");
    for (int round = 0; round < 50; round++) {
      String prefix = "'r" + round + "n";
      application(
          IntStream.range(0, 1000)
              .mapToObj(number -> prefix + number + "':1")
              .collect(Collectors.joining(",", "{'id':'a',", "}")));
    }

    assertThat(succeeded(rewind(since(from), "")).counts().rejected()).isEqualTo(1);
    assertThat(rejects().get(0).path("reason").asText()).contains("--only-columns");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          where: total = 0               | Write old.total or new.total
          where: new.totl = 0            | did you mean new.total
          where: new.total = '0'         | --accept type:new.total
          where: new.total               | Cannot judge the change
          where: hash(new.total) = 'x'   | keyed mask
          only_columns: [totl]           | did you mean total
          only_columns: [address.city]   | whole attributes
          """)
  void refusesAChoiceThatCannotBeMeant(String settings, String advice) {
    Instant from = streamWith("{'id':'a','total':5}");
    application("{'id':'a','total':0}");

    assertRefused(rewind(since(from), settings), advice);
  }

  @Test
  void aNameNeedBeInOnlyOneImageAndTheKeyNeedsNeither() {
    Instant from = streamWith("{'id':'a'}", "{'id':'b'}");
    application("{'id':'a','discount':9}", "{'id':'b','discount':9}");

    succeeded(rewind(since(from), "where: old.discount IS MISSING AND id = 'a'"));

    assertThat(stored()).isEqualTo(Set.copyOf(items("{'id':'a'}", "{'id':'b','discount':9}")));
  }

  @Test
  void withNoStreamAndNoRecoveryItSaysHowToHaveThemNextTime() {
    createWith("{'id':'a'}");

    assertRefused(
        rewind(since(host.now().minusSeconds(3)), ""),
        "has no stream",
        "recovery is off",
        "StreamViewType=NEW_AND_OLD_IMAGES",
        "PointInTimeRecoveryEnabled=true",
        "$0.20",
        "dynaferry diff");
    assertThat(table.describe().orElseThrow().stream()).isNull();
  }

  @Test
  void refusesAStreamThatLacksAnImage() {
    createWith("{'id':'a'}");
    fake().turnStreamOn(ChangeStream.View.NEW_IMAGE);
    Instant from = host.now();
    application("{'id':'a','n':1}");

    assertRefused(rewind(since(from), ""), "view is NEW_IMAGE", "StreamEnabled=false");
  }

  @Test
  void refusesAWindowThatBeginsBeforeTheStream() {
    Instant began = streamWith("{'id':'a'}").minusSeconds(1);
    application("{'id':'a','n':1}");

    assertRefused(rewind(since(began.minusSeconds(1)), ""), "give a --from after " + began);
  }

  @Test
  void refusesAWindowWhoseStartMayHaveBeenTrimmed() {
    Instant from = streamWith("{'id':'a'}");
    application("{'id':'a','n':1}");
    host.sleep(Duration.ofHours(25));
    application("{'id':'a','n':2}");

    assertRefused(rewind(since(from), ""), "the stream reaches back only to");
  }

  @Test
  void takesExportsForAWindowThatTheStreamHasLost() {
    streamWith("{'id':'a'}");
    turnRecoveryOn();
    Instant from = host.now();
    application("{'id':'a','n':1}");
    host.sleep(Duration.ofHours(50));

    RunReport report = succeeded(rewind(since(from), ""));

    assertThat(stored()).containsExactly(key("a"));
    assertThat(warnings(report)).contains("reaches back only to", "net change", "3 parts");
  }

  @Test
  void refusesAWindowThatBeginsBeforeRecovery() {
    createWith("{'id':'a'}");
    Instant began = host.now();
    turnRecoveryOn();
    host.sleep(Duration.ofHours(1));

    assertRefused(
        rewind(since(began.minusSeconds(1)), ""), "recovery reaches back only to " + began);
  }

  @Test
  void refusesAWindowThatIsNotOverOrRunsBackwards() {
    Instant now = host.now();

    assertThatThrownBy(() -> ChangeWindow.of(now.minusSeconds(9), now.plusSeconds(60), now))
        .hasMessageContaining("in the future");
    assertThatThrownBy(() -> ChangeWindow.of(now.plusSeconds(60), now, now))
        .hasMessageContaining("in the future");
    assertThatThrownBy(() -> ChangeWindow.of(now.minusSeconds(5), now.minusSeconds(9), now))
        .hasMessageContaining("--from must be before --to");
  }

  @Test
  void widensAShortWindowOnlyIfTold() {
    createWith("{'id':'a','n':1}", "{'id':'b','n':1}");
    RecoveryModel recovery = turnRecoveryOn();
    Instant from = host.now();
    application("{'id':'a','n':2}");
    ChangeWindow window = since(from);
    application("{'id':'b','n':2}");
    host.sleep(Duration.ofHours(1));
    TimeSpan wider = new TimeSpan(from, from.plusSeconds(900));

    assertRefused(rewind(window, ""), "--widen", wider.toString());
    assertThat(recovery.exports()).isZero();

    assertThat(succeeded(rewind(window.widening(host.now()), "")).get(Report.WINDOW))
        .contains(wider);
    assertThat(stored()).isEqualTo(Set.copyOf(items("{'id':'a','n':1}", "{'id':'b','n':1}")));
  }

  @Test
  void aRecentWindowIsWidenedIntoThePast() {
    createWith("{'id':'a','n':1}");
    turnRecoveryOn();
    host.sleep(Duration.ofHours(1));
    Instant from = host.now();
    application("{'id':'a','n':2}");
    Instant end = host.now().plusSeconds(1);

    ChangeWindow window = since(from).widening(host.now());
    host.sleep(Duration.ofMinutes(8)); // Behind another load.

    assertThat(succeeded(rewind(window, "")).get(Report.WINDOW))
        .contains(new TimeSpan(end.minusSeconds(900), end));
  }

  @Test
  void exportsNeedABucket() {
    createWith("{'id':'a'}");
    turnRecoveryOn();
    Instant from = host.now();
    host.sleep(Duration.ofHours(1));

    assertRefused(rewind(since(from).exportingTo(null), ""), "--export-to s3://");
  }

  @Test
  void aRefusalWhileReadingLeavesNoExportBehind() {
    createWith("{'id':'a','n':1}");
    turnRecoveryOn();
    Instant from = host.now();
    application("{'id':'a','n':2}");
    host.sleep(Duration.ofHours(1));

    assertRefused(rewind(since(from), "where: new.n"), "Cannot judge");
  }

  @Test
  void historyKeepsAnItemsOrderAgainstItsTimes() {
    createWith("{'id':'a','n':0}", "{'id':'b','n':0}");
    turnStreamOn();
    Instant from = host.now();
    host.sleep(Duration.ofSeconds(30));
    fake().streamControls().blurTimes(Duration.ofSeconds(20));
    for (int n = 1; n <= 20; n++) {
      application("{'id':'a','n':" + n + "}", "{'id':'b','n':" + n + ",'other':" + n + "}");
      if (n % 7 == 0) {
        fake().streamControls().split();
      }
    }
    fake().expire(key("a"));
    host.sleep(Duration.ofSeconds(1));

    List<PastChange> ofA = history(from, "where: id = 'a'");
    assertThat(ofA.stream().map(change -> PlainJson.display(change.before().get("n"))))
        .containsExactlyElementsOf(IntStream.rangeClosed(0, 20).mapToObj(String::valueOf).toList());
    assertThat(ofA.stream().map(PastChange::time).toList())
        .isNotEqualTo(ofA.stream().map(PastChange::time).sorted().toList());
    assertThat(ofA.get(20).expired()).isTrue();
    assertThat(history(from, "only_columns: [other]"))
        .hasSize(20)
        .allMatch(change -> change.after().get("n") == null);
  }

  @Test
  void historyIsInTheOrderOfTime() {
    Instant from = streamWith();
    List<String> ids = IntStream.range(0, 40).mapToObj(number -> "k" + number * 7 % 40).toList();
    ids.forEach(id -> application("{'id':'" + id + "'}"));

    assertThat(history(from, "").stream().map(PastChange::key))
        .containsExactlyElementsOf(ids.stream().map(PastOnFakes::key).toList());
  }

  private List<PastChange> history(Instant from, String settings) {
    List<PastChange> changes = new ArrayList<>();
    PastChanges wanted = new PastChanges(table, stores, since(from), target(settings).transform());
    succeeded(run(Action.HISTORY, new HistoryJob(wanted, changes::add).stages()));
    return changes;
  }
}
