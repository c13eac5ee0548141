package dev.dynaferry.migration;

import static dev.dynaferry.migration.history.MigrationState.APPLIED;
import static dev.dynaferry.migration.history.MigrationState.EDITED;
import static dev.dynaferry.migration.history.MigrationState.MISSING;
import static dev.dynaferry.migration.history.MigrationState.PARTIAL;
import static dev.dynaferry.migration.history.MigrationState.PENDING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dynaferry.base.Failure;
import dev.dynaferry.config.Pacing;
import dev.dynaferry.engine.Tuning;
import dev.dynaferry.engine.run.Run;
import dev.dynaferry.engine.run.Runs;
import dev.dynaferry.fake.LocalSteps;
import dev.dynaferry.fake.MaskKeys;
import dev.dynaferry.fake.Proxies;
import dev.dynaferry.item.PlainJson;
import dev.dynaferry.job.JobServices;
import dev.dynaferry.job.JobsOnFakes;
import dev.dynaferry.job.TableCalls;
import dev.dynaferry.job.load.LoadSpec;
import dev.dynaferry.job.load.UndoPlanner;
import dev.dynaferry.migration.file.Migration;
import dev.dynaferry.migration.file.MigrationFolder;
import dev.dynaferry.migration.history.History;
import dev.dynaferry.migration.history.HistoryTable;
import dev.dynaferry.migration.history.MigrationState;
import dev.dynaferry.store.FileInfo;
import dev.dynaferry.store.FileStore;
import dev.dynaferry.table.Connection;
import dev.dynaferry.table.Index;
import dev.dynaferry.table.Table;
import dev.dynaferry.table.Tables;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.apache.commons.io.function.Uncheck;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MigratorTest extends JobsOnFakes {
  private static final String HISTORY = HistoryTable.DEFAULT_NAME;
  private static final String CENTS = "update: {set: 'n = n * 100'}";
  private static final String MARK = "update: {where: done IS MISSING, set: 'done = TRUE'}";

  /** Ends the process, with no chance to store anything more. */
  private static final class Crash extends Error {
    private static final long serialVersionUID = 1L;
  }

  private LocalSteps steps;
  private FileStore workFolder;

  @BeforeEach
  void createTable() throws IOException {
    tuning = Tuning.inProcess(1, 1 << 28);
    workFolder = store;
    Files.createDirectory(folder.resolve("migrations"));
    create("partition_key: id:S", List.of());
  }

  private void write(int number, String... lines) {
    Uncheck.run(
        () ->
            Files.writeString(
                folder.resolve("migrations/000" + number + "-test.yaml"),
                "steps:\n  - " + String.join("\n  - ", lines)));
  }

  private List<Migration> files() {
    return MigrationFolder.read(folder.resolve("migrations"), stores);
  }

  private Migrator migrator() {
    steps =
        new LocalSteps(workFolder, new JobServices(tables, stores, MaskKeys.FIXED), host, tuning);
    return new Migrator(target("").forWholeItems(), HISTORY, tables, stores, steps, host);
  }

  private static Wishes accepting(String... reasons) {
    return new Wishes(false, null, Set.of(reasons), Pacing.UNCHANGED);
  }

  private Ending migrate(String... accepted) {
    return migrator().apply(files(), Long.MAX_VALUE, accepting(accepted));
  }

  private Ending baseline(List<Migration> files, long upTo) {
    return migrator().baseline(files, upTo, Wishes.AGREED);
  }

  private Ending canary(long lines) {
    return migrator()
        .apply(files(), Long.MAX_VALUE, new Wishes(false, lines, Set.of(), Pacing.UNCHANGED));
  }

  private static Ending exits(int code, Ending ending) {
    assertThat(ending.exitCode()).as(ending.message()).isEqualTo(code);
    return ending;
  }

  private void assertStates(MigrationState... states) {
    assertThat(migrator().status(files())).extracting(Standing::state).containsExactly(states);
  }

  /** Items with {@code n} of 1, in a table that has had no migration. */
  private void adopt(int count) {
    put(items(count, i -> "{'id':'k" + i + "','n':1}"));
    baseline(List.of(), 0);
  }

  private Map<String, Long> byN() {
    return stored().stream()
        .collect(
            Collectors.groupingBy(item -> PlainJson.display(item.get("n")), Collectors.counting()));
  }

  private void atWrite(int number, Runnable event) {
    AtomicInteger seen = new AtomicInteger();
    calls.before(call -> call.writesItemsOf(name) && seen.incrementAndGet() == number, event);
  }

  /** Nothing that the dying process does on its way out reaches the history. */
  private void crashAtWrite(int number, Runnable command) {
    atWrite(
        number,
        () -> {
          calls.before(
              any -> true,
              () -> {
                throw new Crash();
              });
          throw new Crash();
        });
    assertThatThrownBy(command::run).isInstanceOf(Crash.class);
    calls.leaveAlone();
  }

  private Run undoRun(String id, boolean force) {
    Run run = new Runs(workFolder, "sink", host).find(id).orElseThrow();
    return migrator()
        .undoRun(
            new UndoPlanner(workFolder, tables, stores, host)
                .plan(run, new UndoPlanner.Request(force, false, Map.of())));
  }

  @Test
  void appliesEachMigrationOnceAndInOrderBeginningWithAnEmptyTable() {
    file("migrations/seed.csv", "id,n", "a,1", "b,2");
    write(1, CENTS, "load: {file: seed.csv}");
    write(
        2,
        CENTS,
        "add_index: {name: by-n, partition_key: n:N}",
        "expect: {where: n > 100, count: 1}");
    write(3, "delete: {where: n = 200}");

    assertThat(exits(0, migrator().apply(files(), 2, Wishes.AGREED)).message())
        .startsWith("Applied 0001 through 0002");
    assertStates(APPLIED, APPLIED, PENDING);
    assertThat(table.describe().orElseThrow().definition().indexes())
        .extracting(Index::name)
        .containsExactly("by-n");
    exits(0, migrate());
    int written = calls.itemsWritten(HISTORY);
    assertThat(exits(0, migrate()).message()).endsWith("has no pending migration.");
    assertThat(calls.itemsWritten(HISTORY)).isEqualTo(written);
    assertThat(stored()).containsExactly(item("{'id':'a','n':100}"));
    assertThat(migrator().status(files()).get(1).entry().counts().written()).isEqualTo(2);
  }

  @Test
  void aTableWithItemsOrANewLifeNeedsABaseline() {
    write(1, CENTS);
    write(2, MARK);
    put(items("{'id':'a','n':100}"));
    assertThatThrownBy(this::migrate).hasMessageContaining("it has items, and no history");
    assertThat(tables.open(Connection.OWN, HISTORY).describe()).isEmpty();
    baseline(files(), 1);
    exits(0, migrate());
    assertThat(stored()).containsExactly(item("{'id':'a','n':100,'done':true}"));
    exits(0, migrator().undo(Wishes.AGREED));
    assertThatThrownBy(() -> migrator().undo(Wishes.AGREED))
        .hasMessageContaining("a baseline recorded it");

    table.drop();
    host.sleep(Duration.ofMinutes(1));
    create("partition_key: id:S", List.of());
    assertThatThrownBy(this::migrate)
        .hasMessageContaining("deleted and created again since migration 0001");
    assertStates(PENDING, PENDING);
    baseline(files(), 0);
    assertStates(PENDING, PENDING);
  }

  @Test
  void anEditedOrMissingOrOvertakenFileStopsIt() throws IOException {
    adopt(1);
    write(1, CENTS);
    write(2, MARK);
    write(4, MARK);
    exits(0, migrate());
    write(1, "update: {set: 'n = n * 10'}");
    Files.delete(folder.resolve("migrations/0002-test.yaml"));
    write(3, MARK);

    assertStates(EDITED, MISSING, PENDING, APPLIED);
    assertThatThrownBy(this::migrate)
        .hasMessageContainingAll(
            "0001-test.yaml, or a file that it names, has been edited",
            "0002-test.yaml has been applied, and is not in the folder",
            "0003-test.yaml is pending, but 0004-test.yaml");
    baseline(files(), 4);
    assertStates(APPLIED, APPLIED, APPLIED);
    assertThat(byN()).containsOnlyKeys("100");
  }

  @Test
  void aStepThatWasRefusedCanBeMendedAndOneThatHasWrittenCannot() {
    adopt(2);
    write(1, CENTS, "update: {set: 'm = n + id'}");
    exits(2, migrate());
    assertStates(PARTIAL);
    write(1, MARK, MARK);
    assertStates(EDITED);
    write(1, CENTS, "update: {set: 'm = n + 1'}");
    exits(0, migrate());
    assertThat(byN()).containsOnlyKeys("100");
  }

  @Test
  void aCrashedStepIsResumedAndAnotherMachineIsToldWhereItIs() {
    adopt(50);
    write(1, CENTS, MARK);
    crashAtWrite(30, this::migrate);
    assertStates(PARTIAL);

    workFolder = stores.open(folder.resolve("laptop").toString());
    assertThatThrownBy(this::migrate).hasMessageContaining(" is in " + store.locate(""));
    assertThat(steps.told).contains("Waiting for the migrate of tester to end");
    workFolder = store;
    migrate(Wishes.REJECTS);
    assertThat(byN()).isEqualTo(Map.of("100", 50L));
    assertStates(APPLIED);
  }

  @Test
  void aLostRunCanBeAbandonedAndIsNeverRepeated() {
    adopt(50);
    write(1, CENTS, MARK);
    crashAtWrite(30, this::migrate);
    workFolder = stores.open(folder.resolve("laptop").toString());

    exits(0, migrate(Wishes.LOST_RUN));
    assertThat(exits(3, migrator().undo(Wishes.AGREED)).message()).contains("step 1");
    write(1, "update: {set: 'n = 100 * n'}", MARK);
    assertStates(EDITED);
    write(1, CENTS, MARK);
    exits(0, migrate());
    assertThat(byN()).isEqualTo(Map.of("100", 29L, "1", 21L));
    assertThat(migrator().status(files()).get(0).entry().abandonedSteps()).containsExactly(1);
  }

  @Test
  void aCommandThatStalledBeforeItsRunCannotStartItOnceAnotherHasTakenOver() {
    adopt(5);
    write(1, CENTS);
    LocalSteps stalling =
        new LocalSteps(store, new JobServices(tables, stores, MaskKeys.FIXED), host, tuning) {
          @Override
          public void run(LoadSpec spec, String trigger) {
            exits(0, migrate());
            super.run(spec, trigger);
          }
        };
    assertThatThrownBy(
            () ->
                new Migrator(target("").forWholeItems(), HISTORY, tables, stores, stalling, host)
                    .apply(files(), 1, Wishes.AGREED))
        .hasMessageContaining("another migrate has taken over");
    assertThat(byN()).containsOnlyKeys("100");
    assertStates(APPLIED);
  }

  @Test
  void aStepThatIsNotRepeatableIsTriedAgainOnItsRejectsAlone() {
    adopt(3);
    put(items("{'id':'clash','n':1,'old':1,'new':2}"));
    write(1, "update: {set: 'n = n * 100', rename: {old: new}}", MARK);
    assertThat(exits(3, migrate()).message()).contains("tries those keys again");
    exits(3, migrate());
    assertStates(PARTIAL);
    assertThat(stored()).noneMatch(item -> item.get("done") != null);

    put(items("{'id':'clash','n':1,'old':1}"));
    exits(0, migrate());
    assertThat(byN()).isEqualTo(Map.of("100", 4L));
    exits(0, migrator().undo(Wishes.AGREED));
    assertThat(byN()).isEqualTo(Map.of("1", 4L));
  }

  @ParameterizedTest
  @CsvSource({"1, 0", "100, 3"})
  void anOverwrittenKeyIsOfferedAgainUnlessItHasTheChangeByThen(int n, int exitCode) {
    adopt(2);
    write(1, CENTS);
    AtomicBoolean due = new AtomicBoolean(true);
    calls.before(
        call -> call.is(name, "getBatch") && due.getAndSet(false),
        () -> put(items("{'id':'k0','n':1}")));
    exits(3, migrate());

    put(items("{'id':'k0','n':" + n + "}"));
    exits(exitCode, migrate());
    exits(0, migrate(Wishes.REJECTS));
    assertThat(byN()).isEqualTo(Map.of("100", 2L));
    assertStates(APPLIED);
  }

  @Test
  void rejectsThatHaveBeenDeletedAreNotTakenForNone() {
    adopt(1);
    put(items("{'id':'clash','n':1,'old':1,'new':2}"));
    write(1, "update: {set: 'n = n * 100', rename: {old: new}}");
    exits(3, migrate());
    store.delete(store.list("sink/rejects/").stream().map(FileInfo::path).toList());
    exits(2, migrate());
    assertStates(PARTIAL);
  }

  @Test
  void aFailedExpectHasTheRepeatableStepsBeforeItRunAgain() {
    adopt(2);
    write(1, CENTS, MARK, "expect: {where: done IS MISSING, count: 0}");
    atWrite(3, () -> calls.unwatched(name).writeBatch(items("{'id':'late','n':7}"), List.of()));
    assertThat(exits(3, migrate()).message())
        .contains("calls for 0 items, and 1 matches", "goes back to step 2");
    assertStates(PARTIAL);
    exits(0, migrate());
    assertThat(byN()).isEqualTo(Map.of("100", 2L, "7", 1L));
  }

  @Test
  void aFailedExpectRepeatsNoStepWhoseInputALaterOneHasChanged() {
    adopt(1);
    write(1, "update: {set: 'was = n'}", "update: {set: 'n = 0'}", "expect: {count: 5}");
    exits(3, migrate());
    exits(3, migrate());
    assertThat(stored()).containsExactly(item("{'id':'k0','n':0,'was':1}"));
  }

  @Test
  void undoTakesBackTheLastMigrationWhichCanThenBeEditedAndAppliedAgain() {
    adopt(3);
    write(1, MARK);
    write(2, CENTS, "update: {set: 'n = n + 1'}", "add_index: {name: by-n, partition_key: n:N}");
    exits(0, migrate());
    exits(0, migrator().undo(Wishes.AGREED));
    assertStates(APPLIED, PENDING);
    assertThat(byN()).containsOnlyKeys("1");

    write(2, "update: {set: 'n = n * 10'}");
    exits(0, migrate());
    assertThat(byN()).containsOnlyKeys("10");
    exits(0, migrator().undo(Wishes.AGREED));
    exits(0, migrator().undo(Wishes.AGREED));
    assertThat(exits(0, migrator().undo(Wishes.AGREED)).message())
        .endsWith("no migration to undo.");
    assertThat(stored())
        .containsExactlyInAnyOrderElementsOf(items(3, i -> "{'id':'k" + i + "','n':1}"));
  }

  @Test
  void aPlainUndoLeavesItsMigrationPartialBeforeItWritesAndAnUndoOfThatCounts() {
    adopt(3);
    write(1, CENTS);
    exits(0, migrate());
    String run = steps.shown.get(0).run();
    List<MigrationState> seen = new ArrayList<>();
    atWrite(
        1,
        () ->
            seen.add(
                History.read(new HistoryTable(calls.unwatched(HISTORY), name, host))
                    .entries()
                    .get(0)
                    .state()));

    Run undo = undoRun(run, false);
    assertThat(seen).containsExactly(PARTIAL);
    assertStates(PARTIAL);
    undoRun(undo.id(), false);
    assertStates(APPLIED);
    exits(0, migrate());
    assertThat(byN()).containsOnlyKeys("100");
  }

  @Test
  void aChangeThatIsOnlyPartlyUndoneIsNotMadeAgain() {
    adopt(3);
    write(1, CENTS);
    exits(0, migrate());
    String run = steps.shown.get(0).run();
    put(items("{'id':'k0','n':101}"));
    exits(3, migrator().undo(Wishes.AGREED));
    assertStates(PARTIAL);
    exits(3, migrator().undo(accepting(Wishes.REJECTS)));
    write(1, MARK, CENTS);
    assertStates(EDITED);
    write(1, CENTS);
    assertStates(PARTIAL);
    assertThatThrownBy(this::migrate).hasMessageContaining("it would be made twice");

    undoRun(run, true);
    exits(0, migrate());
    assertThat(byN()).containsOnlyKeys("100");
  }

  @Test
  void anUndoThatCrashedIsFinishedByTheNext() {
    adopt(5);
    write(1, MARK);
    exits(0, migrate());
    crashAtWrite(3, () -> migrator().undo(Wishes.AGREED));
    assertThatThrownBy(this::migrate).hasMessageContaining("has not finished");
    exits(0, migrator().undo(Wishes.AGREED));
    assertThat(stored()).noneMatch(item -> item.get("done") != null);
  }

  @Test
  void aCanaryPausesUntilAMigrateWithoutOneOrAnUndo() {
    adopt(30);
    write(1, CENTS, MARK);
    exits(0, canary(10));
    exits(0, canary(10));
    assertThat(byN()).isEqualTo(Map.of("100", 10L, "1", 20L));
    assertStates(PARTIAL);
    exits(0, migrator().undo(Wishes.AGREED));
    assertThat(byN()).containsOnlyKeys("1");

    exits(0, canary(5));
    exits(0, migrate());
    assertThat(byN()).containsOnlyKeys("100");
    assertStates(APPLIED);
  }

  @Test
  void aPreviewSummarisesEachPendingStepAndWritesNothing() {
    put(items(3, i -> "{'id':'k" + i + "','n':1}"));
    write(1, CENTS);
    baseline(files(), 1);
    write(
        2,
        MARK,
        "add_index: {name: by-n, partition_key: n:N}",
        "expect: {where: done IS MISSING, count: 0}");
    int written = calls.itemsWritten(HISTORY);
    List<String> summaries = new ArrayList<>();
    migrator().preview(files(), 2, Wishes.AGREED, preview -> summaries.add(preview.summary()));
    assertThat(summaries)
        .containsExactly(
            "done added to 3",
            "would add the global index by-n",
            "calls for 0 items, and 3 match now");
    assertThat(calls.itemsWritten(name) + calls.itemsWritten(HISTORY)).isEqualTo(written);
    assertThat(calls.served(call -> call.is(name, "addIndex"))).isEmpty();
  }

  @Test
  void theStatusOfAThousandMigrationsTakesOneQueryForEachPage() throws IOException {
    for (int number = 1; number <= 1000; number++) {
      Files.writeString(
          folder.resolve("migrations/" + number + ".yaml"),
          "description: " + "x".repeat(900) + "\nsteps: [" + MARK + "]");
    }
    List<Migration> all = files();
    baseline(all, 1000);
    int before = calls.served(call -> call.table().equals(HISTORY)).size();
    assertThat(migrator().status(all)).hasSize(1000).allMatch(each -> each.state() == APPLIED);
    assertThat(calls.served(call -> call.table().equals(HISTORY)).stream().skip(before))
        .extracting(TableCalls.Call::method)
        .containsExactly("query", "query");
  }

  @Test
  void aReplyThatIsLostDoesNotMakeItTakeItselfForAnother() {
    adopt(1);
    write(1, CENTS);
    AtomicInteger puts = new AtomicInteger();
    Runnable loseEveryOther =
        () -> {
          if (puts.incrementAndGet() % 2 == 1) {
            throw new Failure(Failure.Kind.UNAVAILABLE, "Cannot hear the reply");
          }
        };
    Tables losing =
        Proxies.aroundEach(
            tables, opened -> Proxies.after(Table.class, opened, "put"::equals, loseEveryOther));
    migrator();
    exits(
        0,
        new Migrator(target("").forWholeItems(), HISTORY, losing, stores, steps, host)
            .apply(files(), 1, Wishes.AGREED));
    assertThat(puts).hasValueGreaterThan(8);
  }

  @Test
  void anotherKindOfTableIsNotTakenForAHistory() {
    calls.unwatched(HISTORY).seed(target("partition_key: id:S").definition(null), List.of());
    write(1, MARK);
    assertThatThrownBy(this::migrate).hasMessageContaining("it is not a history of migrations");
  }

  @Test
  void aRunWhoseOnlyChangeIsInDoubtIsNotForgotten() {
    adopt(1);
    write(1, CENTS);
    atWrite(
        1,
        () -> {
          calls.unwatched(name).writeBatch(items("{'id':'k0','n':101}"), List.of());
          throw new Failure(Failure.Kind.UNAVAILABLE, "Cannot hear the reply");
        });
    exits(3, migrate());
    exits(3, migrator().undo(Wishes.AGREED));
    write(1, "update: {set: 'n = 100 * n'}");
    assertStates(EDITED);
  }

  @Test
  void aBaselineCanBeLoweredAndAsksBeforeItForgetsAnything() throws IOException {
    put(items("{'id':'a','n':1}"));
    write(1, MARK);
    write(2, CENTS);
    baseline(files(), 2);
    Wishes asking = new Wishes(true, null, Set.of(), Pacing.UNCHANGED);
    migrator().baseline(files(), 1, asking);
    assertThat(steps.told).anyMatch(line -> line.contains("0002 would be pending again"));
    assertStates(APPLIED, PENDING);

    write(3, MARK);
    exits(0, migrate());
    Files.delete(folder.resolve("migrations/0002-test.yaml"));
    migrator().baseline(files(), 3, asking);
    assertThat(steps.told).anyMatch(line -> line.contains("0002 would be forgotten"));
  }

  @Test
  void anUndoneStepIsNotRunAgainBeneathLaterOnes() {
    adopt(1);
    write(1, "update: {set: 'was = n'}");
    write(2, "update: {set: 'n = 0'}");
    exits(0, migrate());
    undoRun(steps.shown.get(0).run(), true);
    assertThatThrownBy(this::migrate)
        .hasMessageContaining("migration 0002 has changed the table since");

    exits(0, migrator().undo(Wishes.AGREED));
    exits(0, migrate());
    assertThat(stored()).containsExactly(item("{'id':'k0','n':0,'was':1}"));
  }

  @Test
  void acceptingRejectsPassesOneStep() {
    adopt(1);
    put(items("{'id':'clash','n':1,'a':1,'b':2,'c':3}"));
    write(1, "update: {rename: {a: b}}");
    write(2, "update: {rename: {a: c}}");
    exits(3, migrate());
    exits(3, migrate(Wishes.REJECTS));
    assertStates(APPLIED, PARTIAL);
  }

  @Test
  void aStepThatLooksUpItsOwnTableIsNotRepeated() {
    adopt(1);
    String cents =
        "set: \"n = lookup('own', id, 'n') * 100\", lookups: {own: {from: 'dynamodb:"
            + name
            + "', by: id}}";
    file("migrations/ids.csv", "id", "k0");
    write(1, "load: {file: ids.csv, operation: UPDATE, " + cents + "}");
    assertThatThrownBy(this::migrate).hasMessageContaining("in the table that it writes");

    write(1, "update: {" + cents + "}", "expect: {count: 5}");
    exits(3, migrate());
    exits(3, migrate());
    assertThat(byN()).containsOnlyKeys("100");
  }

  @Test
  void anItemThatHasComeBackUnderItsOldKeyIsNotMovedASecondTime() {
    adopt(1);
    write(1, "move: {set: \"id = id || '#' || to_string(n)\"}");
    AtomicBoolean moved = new AtomicBoolean();
    atWrite(1, () -> moved.set(true));
    calls.before(
        call -> call.is(name, "getBatch") && moved.getAndSet(false),
        () -> put(items("{'id':'k0','n':1}")));
    exits(3, migrate());
    put(items("{'id':'k0','n':2}"));
    exits(3, migrate());
    assertThat(stored())
        .containsExactlyInAnyOrderElementsOf(items("{'id':'k0','n':2}", "{'id':'k0#1','n':1}"));
  }

  @Test
  void aMoveOfLeftoverKeysKeepsAnAttributeThatIsAddedMeanwhile() {
    adopt(1);
    put(items("{'id':'new-k0'}", "{'id':'other','refund':1}"));
    write(1, "move: {where: n = 1, set: \"id = 'new-' || id\"}");
    exits(3, migrate());
    table.writeBatch(List.of(), items("{'id':'new-k0'}"));
    atWrite(
        1,
        () -> calls.unwatched(name).writeBatch(items("{'id':'k0','n':1,'refund':5}"), List.of()));
    exits(0, migrate());
    assertThat(stored()).hasSize(2).contains(item("{'id':'new-k0','n':1,'refund':5}"));
  }
}
