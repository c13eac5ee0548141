package dev.dynaferry.job.prune;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Lists;
import dev.dynaferry.config.Config;
import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.contract.StoredText;
import dev.dynaferry.engine.Engine;
import dev.dynaferry.engine.EngineServices;
import dev.dynaferry.engine.LocalQueue;
import dev.dynaferry.engine.RunObserver;
import dev.dynaferry.engine.run.Counts;
import dev.dynaferry.engine.run.Question;
import dev.dynaferry.engine.run.Run;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.engine.run.RunTraces;
import dev.dynaferry.engine.run.Runs;
import dev.dynaferry.fake.MaskKeys;
import dev.dynaferry.fake.Proxies;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.Value;
import dev.dynaferry.job.JobServices;
import dev.dynaferry.job.JobsOnFakes;
import dev.dynaferry.job.SameReach;
import dev.dynaferry.job.all.Jobs;
import dev.dynaferry.job.export.ExportSpec;
import dev.dynaferry.job.load.LoadIntent;
import dev.dynaferry.job.load.LoadSpec;
import dev.dynaferry.job.load.LookupSource;
import dev.dynaferry.job.load.UndoPlanner;
import dev.dynaferry.job.load.input.FileInput;
import dev.dynaferry.job.load.input.OwnItems;
import dev.dynaferry.report.ChangeCounts;
import dev.dynaferry.report.Report;
import dev.dynaferry.report.RunStatus;
import dev.dynaferry.sink.queue.DirectQueue;
import dev.dynaferry.sink.queue.QueueWriter;
import dev.dynaferry.sink.replica.SendTarget;
import dev.dynaferry.source.file.Inputs;
import dev.dynaferry.store.FileStore;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PruningTest extends JobsOnFakes {
  private static final String ADA = "ada@tea.example";
  private static final String IS_ADA = "where: \"id = '" + ADA + "'\"";
  private static final Duration MONTH = Duration.ofDays(30);

  private final Reach reach = new SameReach(tables, stores);

  /** A bucket dates its files by the test's clock. */
  @BeforeEach
  @Override
  protected void openStore() {
    store = stores.open("s3://work");
    create(
        "partition_key: 'id:S'",
        items("{'id':'" + ADA + "','n':1}", "{'id':'bob','n':2}", "{'id':'eve','n':3}"));
  }

  private PrunePlan survey(Duration age) {
    return PruneSurvey.plan(
        List.of(store), owner -> true, host.now().minus(age), reach, stores, host);
  }

  private PrunePlan prune(Duration age) {
    PrunePlan plan = survey(age);
    plan.carryOut(host);
    return plan;
  }

  private PrunePlan pruneAll() {
    return prune(Duration.ZERO);
  }

  private static List<String> reasons(PrunePlan plan) {
    return plan.remnants().stream().map(PrunePlan.Remnant::reason).distinct().toList();
  }

  private List<String> filesWithAda() {
    return StoredText.filesWith(ADA, store);
  }

  private LoadSpec update(String settings) {
    return LoadSpec.of(target(settings), OwnItems.TO_UPDATE);
  }

  private LoadSpec delete(String settings) {
    return LoadSpec.of(target(settings), OwnItems.TO_DELETE);
  }

  private Runs runs() {
    return new Runs(store, "sink", host);
  }

  private Run runOf(RunReport report) {
    return runs().find(report.run()).orElseThrow();
  }

  private LoadSpec undo(RunReport report) {
    return new UndoPlanner(store, tables, stores, host)
        .plan(runOf(report), UndoPlanner.Request.PLAIN);
  }

  private RunReport failAtFirstWrite(LoadSpec spec) {
    calls.fail(Failure.Kind.DENIED, call -> call.writesItemsOf(name));
    RunReport failed = run(spec);
    calls.leaveAlone();
    assertThat(failed.isResumable()).isTrue();
    return failed;
  }

  /** Runs a load that asks, and answers it. */
  private RunReport runAsking(LoadSpec spec, boolean agrees) {
    RunObserver person =
        new RunObserver() {
          @Override
          public void asked(Run run) {
            assertThat(filesWithAda()).anyMatch(path -> path.contains("/question-"));
            Question question = Question.open(store, run).orElseThrow();
            if (agrees) {
              question.agree();
            } else {
              question.decline(Failure.badInput("No"), host);
            }
          }
        };
    return work(submit(spec.with(LoadIntent.Write.AFTER_ASKING)), person);
  }

  private Run submit(LoadSpec spec) {
    return runs().submit(spec.commandRequest(host.uniqueName(), host.now(), "tester"));
  }

  private RunReport work(Run run, RunObserver observer) {
    LocalQueue queue = new LocalQueue();
    runs().wake(run, queue);
    queue.drain(
        new Engine(
            "sink",
            new EngineServices(store, queue, host, tuning, observer),
            Jobs.stages(new JobServices(tables, stores, MaskKeys.FIXED))),
        host,
        1);
    return runs().report(run);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aDeleteWithNoUndoKeepsNoItemAndNoLiteralOnceItHasEnded(boolean agrees) {
    RunReport report =
        runAsking(
            delete("undo: false, where: \"id = '%1$s' /* %1$s */ OR n > 7\"".formatted(ADA)),
            agrees);

    assertThat(report.counts().deleted()).isEqualTo(agrees ? 1 : 0);
    assertThat(filesWithAda()).isEmpty();
    assertThat(runOf(report).invocation().expressions())
        .singleElement()
        .asString()
        .isEqualToNormalizingWhitespace("where id = '?' OR n > '?'");
  }

  @Test
  void aDeleteWithNoUndoStillSparesAnItemThatStopsMatching() {
    calls.before(
        call -> call.writesItemsOf(name),
        () -> calls.unwatched(name).writeBatch(items("{'id':'bob','n':9}"), List.of()));

    assertThat(succeeded(run(delete("undo: false, where: 'n = 2'"))).counts().deleted()).isZero();
    assertThat(stored()).hasSize(3);
  }

  @Test
  void aDeleteWithNoUndoKeepsWhatItNeedsWhileItCanBeResumed() {
    RunReport failed = failAtFirstWrite(delete("undo: false, " + IS_ADA));

    runs().resume(runOf(failed));
    succeeded(work(runOf(failed), RunObserver.NONE));

    assertThat(stored()).hasSize(2);
    assertThat(filesWithAda()).isEmpty();
  }

  @Test
  void noKindOfFileKeepsAPersonOrALiteral() {
    String ada = "{'id':'" + ADA + "','n':5}";
    export("changes: true");
    export("set: [k = CASE n WHEN 1 THEN id + 1 END], max_rejects: 1");
    export("scrub: ['" + ADA + "']");
    export(
        "scan_kwargs: {FilterExpression: 'id <> :who', ExpressionAttributeValues: {':who': "
            + ADA
            + "}}");
    runAsking(update("set: [n = 4], remove: ['m.\"" + ADA + "\"'], " + IS_ADA), true);
    run(update("set: [n = 6]").with(new LoadIntent.DryRun(List.of(), true)));
    run(update("set: ['n = id + 1'], " + IS_ADA));
    run(delete("where: 'id = \"" + ADA + "\"', accept: ['unknown:\"" + ADA + "\"']"));
    load("operation: INSERT", file("in.jsonl", ada));
    run(
        spec("operation: INSERT", file("in.jsonl", ada))
            .with(new LoadIntent.DryRun(List.of(), false)));
    run(update("set: ['n = id + 1']").with(new LoadIntent.DryRun(List.of(), false)));
    load(
        "table_handling: TRUNCATE_EXISTING",
        file("in.jsonl", ada, "{'id':'" + ADA + "','n':6}", "{'id':'bob'}"));
    write("operation: INSERT", ada);
    store.put("sink/results/in.csv." + runs().ids().get(0) + ".json", ADA.getBytes(UTF_8));
    run(delete(IS_ADA));
    export("changes: true");
    export("changes: true");
    for (String kind :
        List.of(
            "/run.json",
            "/outcome-",
            "/question-",
            "sink/plans/",
            "/backups/",
            "sink/rejects/2",
            "data/rejects/",
            "/rejects/queue/",
            "/previewed-rejects/",
            "/tasks/",
            "_staging/sink/plans/",
            "/files/",
            ".parquet",
            "/changes/")) {
      assertThat(filesWithAda()).as(kind).anyMatch(path -> path.contains(kind));
    }
    List<Counts> counts =
        runs().since(Instant.EPOCH).stream().map(run -> runs().report(run).counts()).toList();

    assertThat(reasons(pruneAll())).containsExactly("it is the latest snapshot");

    assertThat(filesWithAda()).isEmpty();
    assertThat(snapshot()).containsExactly(item("{'id':'bob'}"));
    assertThat(runs().since(Instant.EPOCH))
        .allSatisfy(Jobs::specOf)
        .map(run -> runs().report(run).counts())
        .isEqualTo(counts);
    assertThat(survey(Duration.ZERO).doomed()).isEmpty();
  }

  @Test
  void onlyWhatIsOldEnoughGoes() {
    RunReport old = run(update("set: [n = 7]"));
    write("operation: INSERT", "{'id':'bob'}");
    host.sleep(MONTH.plusDays(1));
    RunReport recent = run(update("set: [n = 8]"));
    write("operation: INSERT", "{'id':'eve'}");

    assertThat(reasons(prune(MONTH))).containsExactly("it is newer");

    assertThat(rejects()).singleElement().asString().contains("eve");
    assertThatThrownBy(() -> undo(old)).hasMessageContaining("it was pruned at " + host.now());
    assertThat(runs().report(runOf(old)).get(Report.PLAN)).isEmpty();
    succeeded(run(undo(recent)));
    assertThat(stored()).allMatch(item -> item.get("n").equals(Value.Num.of(7)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"plans", "backups", "rejects", "results"})
  void theLatestSnapshotOfATableThatIsNamedLikeAFolderStays(String tableName) {
    calls
        .unwatched(tableName)
        .seed(table.describe().orElseThrow().definition(), items("{'id':'a'}"));
    DatasetConfig all =
        Config.parse("datasets: [{name: data, tables: ['*']}]", "test").datasets().get(0);
    ExportSpec spec = new ExportSpec(all, tableName, store.locate(""), null, null, false, false);
    succeeded(export(spec, null));
    String latest = succeeded(export(spec, null)).run();

    PrunePlan plan = pruneAll();

    assertThat(store.folders("data/" + tableName + "/runs")).containsExactly(latest);
    assertThat(reasons(plan)).containsExactly("it is the latest snapshot");
  }

  @Test
  void aNameLimitsIt() {
    export("");
    export("");
    RunReport change = run(update("set: [n = 7]"));

    PruneSurvey.plan(List.of(store), "data"::equals, host.now(), reach, stores, host)
        .carryOut(host);

    assertThat(store.folders("data/runs")).hasSize(1);
    succeeded(run(undo(change)));
  }

  @Test
  void changesAndAReplicaGoOnFromTheLatestSnapshot() {
    TargetConfig replica = target("operation: fme_db_operation").withTable(name + "-replica");
    QueueWriter writer = new QueueWriter(replica, 1, tables, store, host, MaskKeys.FIXED);
    Supplier<RunReport> replicate =
        () ->
            succeeded(
                export(
                    new ExportSpec(
                        dataset("changes: true"),
                        name,
                        "s3://elsewhere",
                        null,
                        replica,
                        false,
                        true),
                    new SendTarget(
                        store,
                        new DirectQueue(writer, store, "sending.json", host),
                        LoadSpec.HERE,
                        false)));
    String first = replicate.get().run();
    String latest = replicate.get().run();
    assertThat(stores.open("s3://elsewhere").folders("data/runs")).containsExactly(first, latest);

    pruneAll();
    assertThat(stores.open("s3://elsewhere").folders("data/runs")).containsExactly(latest);
    table.writeBatch(List.of(), items("{'id':'bob'}"));
    RunReport next = replicate.get();

    assertThat(next.get(Report.CHANGES)).contains(new ChangeCounts(0, 0, 1));
    assertThat(next.get(Report.REPLICA_CHANGES)).contains(new ChangeCounts(0, 0, 1));
    assertThat(stored(replica.table())).isEqualTo(stored());
    pruneAll();
    assertThat(stores.open("s3://elsewhere").folders("data/runs")).containsExactly(next.run());
  }

  @Test
  void aRunThatLeftItsTableHalfChangedIsSparedAtAnyAgeUntilItIsCancelled() {
    RunReport failed = failAtFirstWrite(update("set: [n = 7], " + IS_ADA));
    host.sleep(MONTH.multipliedBy(3));

    assertThat(reasons(prune(MONTH)))
        .singleElement()
        .asString()
        .contains(failed.run(), "unfinished");
    assertThat(filesWithAda()).isNotEmpty();

    runs().cancel(runOf(failed));
    run(update("set: [n = 8], where: 'n = 2'"));
    pruneAll();
    assertThat(filesWithAda()).isEmpty();
  }

  @Test
  void aRunThatCouldBeResumedIsSparedUntilItIsCancelledAndThenCannotBe() {
    calls.fail(Failure.Kind.DENIED, call -> call.is(name, "query"));
    Run failed = runOf(run(update("set: [n = 7], " + IS_ADA)));
    assertThat(runs().report(failed).mayHaveChanged()).isFalse();
    assertThat(survey(Duration.ZERO).doomed()).isEmpty();

    runs().cancel(failed);
    pruneAll();

    assertThat(filesWithAda()).isEmpty();
    assertThatThrownBy(() -> runs().resume(failed)).hasMessageContaining("it was pruned");
  }

  @Test
  void whatAnUnfinishedRunReadsIsSpared() {
    RunReport change = run(update("set: [n = 7]"));
    RunReport first = export("");
    export("");
    host.sleep(MONTH.plusDays(1));
    LoadSpec ofSnapshot = spec("operation: PUT", first.get(Report.MANIFEST).orElseThrow());
    Run undo = submit(undo(change));
    Run load = submit(ofSnapshot);

    assertThat(reasons(prune(MONTH)))
        .contains(
            "the unfinished run " + undo.id() + " needs it",
            "the unfinished run " + load.id() + " needs it");

    succeeded(run(update("set: [k = 1]")));
    assertThat(List.of(undo, load)).allSatisfy(waiting -> succeeded(runs().report(waiting)));
  }

  @Test
  void aSnapshotThatAnUnfinishedRunIsToLookUpIsSpared() {
    String manifest = export("").get(Report.MANIFEST).orElseThrow();
    export("");
    host.sleep(MONTH.plusDays(1));
    var old =
        new LookupSource("old", new FileInput(Inputs.discover(List.of(manifest), stores)), "id");
    Run waiting =
        submit(update("set: [\"was = lookup('old', id, 'n')\"]").withLookups(List.of(old)));

    assertThat(reasons(prune(MONTH))).contains("the unfinished run " + waiting.id() + " needs it");

    succeeded(run(update("set: [k = 1]")));
    assertThat(stored()).allMatch(item -> item.get("n").equals(item.get("was")));
  }

  @Test
  void anUndoThatWasPlannedJustBeforeAPruneChangesNothing() {
    RunReport change = run(update("set: [n = 7]"));
    LoadSpec undo = undo(change);

    new RunTraces(store, runOf(change)).prune(host.now(), List.of());

    assertThat(run(undo).error()).contains("pruned meanwhile");
    assertThat(stored()).allMatch(item -> item.get("n").equals(Value.Num.of(7)));
  }

  @Test
  void whatWasNotShownOrIsNeededByNowStays() {
    RunReport change = run(update("set: [n = 7]"));
    export("");
    PrunePlan shown = survey(Duration.ZERO);
    Instant before = host.now();
    export("");
    submit(undo(change));

    PrunePlan agreed =
        PruneSurvey.plan(List.of(store), owner -> true, before, reach, stores, host).within(shown);

    assertThat(shown.runs()).hasSize(2);
    assertThat(agreed.doomed()).isEmpty();
    assertThat(reasons(agreed)).contains("it changed while the question was open");
  }

  @Test
  void theBackupOfATableThatIsGoneOrOutOfSightStaysAndCanBeRestored() {
    Set<Item> before = stored();
    RunReport truncate =
        load("table_handling: TRUNCATE_EXISTING", file("in.jsonl", "{'id':'bob'}"));
    calls.fail(Failure.Kind.DENIED, call -> call.is(name, "describe"));
    assertThat(reasons(pruneAll())).singleElement().asString().contains("may be gone", "DENIED");
    calls.leaveAlone();
    table.drop();
    host.sleep(Duration.ofMinutes(5));

    assertThat(reasons(pruneAll())).containsExactly("table " + name + " is gone");

    assertThatThrownBy(() -> undo(truncate)).hasMessageContaining("`dynaferry restore`");
    succeeded(restore(truncate, false));
    assertThat(stored()).isEqualTo(before);
    pruneAll();
    assertThatThrownBy(() -> restore(truncate, false)).hasMessageContaining("it was pruned at");
    assertThat(filesWithAda()).isEmpty();
  }

  @Test
  void filesThatAreNotARunsAreNamedAndLeft() {
    run(update("set: [n = 7]"));
    export(
        new ExportSpec(
            dataset("format: jsonl"), name, store.locate(""), "one.jsonl", null, false, false),
        null);
    List<String> others =
        List.of(
            "inbox/sink/new.csv",
            "sink/rejects/mended.jsonl",
            "sink/backups/20200101T000000000Z-0a0a0a0a/manifest.json",
            "_staging/sink/notes.txt");
    others.forEach(path -> store.put(path, ADA.getBytes(UTF_8)));

    assertThat(pruneAll().remnants())
        .map(remnant -> remnant.pile().kind())
        .hasSize(5)
        .contains(Pile.Kind.EXPORTED_FILE);
    assertThat(filesWithAda())
        .containsExactlyInAnyOrderElementsOf(Lists.join(others, List.of("one.jsonl")));
  }

  @Test
  void inASharedBucketOnlyFilesWithOurOwnNamesGo() {
    String run = run(update("set: [n = 7]")).run();
    write("operation: INSERT", "{'id':'" + ADA + "'}");
    List<String> theirs =
        List.of(
            "_staging/etl/part-0.csv",
            "_staging/etl/uploads/a.csv",
            "_staging/etl/large/a.json",
            "_staging/etl/files/a.csv",
            "billing/rejects/send/x.csv",
            "billing/rejects/queue/2026-01-01/x.jsonl",
            "billing/rejects/" + run + "/copy.jsonl");
    List<String> ours =
        List.of(
            "_staging/sink/uploads/0123456789abcdef/00000000",
            "sink/rejects/send/" + run + ".jsonl");
    Lists.join(theirs, ours).forEach(path -> store.put(path, ADA.getBytes(UTF_8)));
    host.sleep(MONTH.multipliedBy(2));

    pruneAll();
    pruneAll();

    assertThat(filesWithAda()).containsExactlyInAnyOrderElementsOf(theirs);
  }

  @Test
  void aBucketKeepsWhatMessagesMayNeedForAsLongAsAStackDoes() {
    List<String> files =
        List.of(
            "_staging/sink/large/" + "0a".repeat(32) + ".json",
            "_staging/sink/bookmarks/059f36b4-87a3-44ab-83d2-661975830a7d.json");
    files.forEach(path -> store.put(path, ADA.getBytes(UTF_8)));

    host.sleep(MONTH.minusDays(1));
    assertThat(reasons(pruneAll())).containsExactly("a message that is on its way may need it");
    assertThat(filesWithAda()).hasSize(2);

    host.sleep(Duration.ofDays(2));
    pruneAll();
    assertThat(filesWithAda()).isEmpty();
  }

  private Run cancelledDeleteOfAda() {
    Run run = submit(delete(IS_ADA));
    runs().cancel(run);
    work(run, RunObserver.NONE);
    return run;
  }

  @Test
  void aRunThatIsResumedAfterTheSurveyIsLeftAlone() {
    Run run = cancelledDeleteOfAda();
    PrunePlan plan = survey(Duration.ZERO);
    runs().resume(run);

    assertThat(reasons(plan.carryOut(host))).containsExactly("its run was resumed meanwhile");

    succeeded(work(run, RunObserver.NONE));
    assertThat(stored()).hasSize(2);
  }

  /** A store that lets something else happen just before its nth change. */
  private FileStore beforeChange(int nth, Runnable event) {
    AtomicInteger changes = new AtomicInteger();
    return Proxies.around(
        FileStore.class,
        store,
        Set.of("put", "create", "replace", "delete")::contains,
        (method, arguments, proceed) -> {
          if (changes.incrementAndGet() == nth) {
            event.run();
          }
          return proceed.get();
        });
  }

  @ParameterizedTest
  @CsvSource({"true, 1", "true, 2", "true, 3", "false, 1", "false, 2", "false, 3"})
  void ofAPruneAndAResumeThatMeetOnlyOneGoesAhead(boolean pruneBegins, int atChange) {
    Run run = cancelledDeleteOfAda();
    AtomicBoolean resumed = new AtomicBoolean();
    AtomicBoolean pruned = new AtomicBoolean();
    Consumer<FileStore> resume =
        through -> {
          Throwable refusal = catchThrowable(() -> new Runs(through, "sink", host).resume(run));
          resumed.set(refusal == null);
          if (refusal != null) {
            assertThat(refusal).hasMessageContaining("pruned");
          }
        };
    Consumer<FileStore> prune =
        through ->
            pruned.set(
                !PruneSurvey.plan(List.of(through), owner -> true, host.now(), reach, stores, host)
                    .carryOut(host)
                    .runs()
                    .isEmpty());

    if (pruneBegins) {
      prune.accept(beforeChange(atChange, () -> resume.accept(store)));
    } else {
      resume.accept(beforeChange(atChange, () -> prune.accept(store)));
    }

    assertThat(pruned.get()).isNotEqualTo(resumed.get());
    assertThat(work(run, RunObserver.NONE).status())
        .isEqualTo(resumed.get() ? RunStatus.SUCCEEDED : RunStatus.CANCELLED);
    assertThat(filesWithAda().isEmpty()).isEqualTo(pruned.get());
  }

  @Test
  void aResumeThatDiedHalfWayHoldsUpAPruneOnlyForAWhile() {
    Run run = cancelledDeleteOfAda();
    FileStore dying =
        beforeChange(
            2,
            () -> {
              throw Failure.failed("Interrupted");
            });
    assertThatThrownBy(() -> new Runs(dying, "sink", host).resume(run)).hasMessage("Interrupted");
    assertThat(survey(Duration.ZERO).carryOut(host).runs()).isEmpty();

    host.sleep(Duration.ofMinutes(16));
    pruneAll();

    assertThat(filesWithAda()).isEmpty();
  }

  @Test
  void aRunThatHasLostItsLiteralsIsNeverWorkedOn() {
    Run run = cancelledDeleteOfAda();
    runs().resume(run);
    new RunTraces(store, run).prune(host.now(), List.of());

    RunReport report = work(run, RunObserver.NONE);

    assertThat(stored()).hasSize(3);
    assertThat(report.error()).contains("pruned");
    assertThatThrownBy(() -> runs().resume(runOf(report))).hasMessageContaining("pruned");
  }

  private String exportTo(String root) {
    return succeeded(
            export(new ExportSpec(dataset(""), name, root, null, null, false, false), null))
        .run();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void snapshotsInAFolderThatIsAwayAreNamedAndGoOnceItIsBack(boolean leavesMountPoint)
      throws IOException {
    Path out = folder.resolve("out");
    exportTo(out.toString());
    String latest = exportTo(out.toString());
    Path away = Files.move(out, folder.resolve("away"));
    if (leavesMountPoint) {
      Files.createDirectory(out);
    }

    assertThat(reasons(pruneAll()))
        .singleElement()
        .asString()
        .contains("out of reach", out.toString());

    Files.move(away, out, StandardCopyOption.REPLACE_EXISTING);
    pruneAll();
    assertThat(stores.open(out.toString()).folders("data/runs")).containsExactly(latest);
  }

  private static void copy(FileStore from, FileStore to) {
    from.list("")
        .forEach(file -> to.put(file.path(), from.read(file.path()).orElseThrow().bytes()));
  }

  @Test
  void copiesOfSnapshotsStayAlsoWhereAnExportHasWritten() {
    FileStore out = stores.open("s3://out");
    FileStore archive = stores.open("s3://archive");
    List<String> copied = List.of(exportTo("s3://out"), exportTo("s3://out"));
    copy(out, archive);
    String own = exportTo("s3://archive");

    pruneAll();
    pruneAll();

    assertThat(archive.folders("data/runs")).isEqualTo(Lists.join(copied, List.of(own)));
    assertThat(out.folders("data/runs")).containsExactly(copied.get(1));
  }

  @Test
  void aPrunedSnapshotThatIsPutBackStaysWhileARunReadsIt() {
    FileStore out = stores.open("s3://out");
    String first = exportTo("s3://out");
    String latest = exportTo("s3://out");
    copy(out, stores.open("s3://saved"));
    pruneAll();
    copy(stores.open("s3://saved"), out);
    Run load = submit(spec("operation: PUT", out.locate("data/runs/" + first)));

    assertThat(reasons(pruneAll())).contains("the unfinished run " + load.id() + " needs it");

    succeeded(work(load, RunObserver.NONE));
    pruneAll();
    assertThat(out.folders("data/runs")).containsExactly(latest);
  }

  @Test
  void aPruneThatIsInterruptedAnywhereIsCompletedByTheNext() {
    for (int allowed = 0; ; allowed++) {
      FileStore whole = stores.open("s3://work-" + allowed);
      store = whole;
      put(items("{'id':'" + ADA + "','n':1}"));
      export("where: \"id <> '" + ADA + "'\"");
      runAsking(delete(IS_ADA), true);
      store = failingAfter(allowed, whole);
      try {
        pruneAll();
        assertThat(allowed).isGreaterThan(5);
        return;
      } catch (Failure e) {
        store = whole;
        pruneAll();
        assertThat(filesWithAda()).as("after %s changes", allowed).isEmpty();
      }
    }
  }

  private static FileStore failingAfter(int changes, FileStore whole) {
    AtomicInteger left = new AtomicInteger(changes);
    return (FileStore)
        Proxy.newProxyInstance(
            FileStore.class.getClassLoader(),
            new Class<?>[] {FileStore.class},
            (proxy, method, arguments) -> {
              if (method.getName().matches("put|delete.*") && left.getAndDecrement() <= 0) {
                throw Failure.failed("Interrupted");
              }
              return method.invoke(whole, arguments);
            });
  }

  @Test
  void whatAKilledProcessLeftHalfWrittenGoesToo() throws IOException {
    store = stores.open(folder.resolve("work").toString());
    run(update("set: [n = 7]"));
    Path partial = folder.resolve("work/sink/rejects/queue/2026-01-01/.dynaferry-tmp-0-1");
    Files.createDirectories(partial.getParent());
    Files.writeString(partial, ADA);

    pruneAll();

    assertThat(folder.resolve("work/sink")).doesNotExist();
  }
}
