package dev.dynaferry.job.load;

import static dev.dynaferry.contract.JobRig.item;
import static dev.dynaferry.job.JobsOnFakes.items;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.base.Failure;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.item.Item;
import dev.dynaferry.report.Report;
import dev.dynaferry.table.TableState;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MoveTest extends OnFakes {
  private static final String PREFIX = "set: [\"id = 'new-' || id\"]";
  private static final String ORDERS = "where: \"kind = 'order'\", " + PREFIX;

  private static LoadSpec dry(LoadSpec spec) {
    return spec.with(LoadIntent.DryRun.PLAIN);
  }

  private void remove(String id) {
    table.writeBatch(List.of(), items("{'id':'" + id + "'}"));
  }

  private String planFile(String... lines) {
    bucket.put("plan.jsonl", String.join("\n", lines).replace('\'', '"').getBytes(UTF_8));
    return bucket.locate("plan.jsonl");
  }

  private void assertRefused(LoadSpec spec, String... words) {
    List<Item> before = table.items();
    assertThat(exits(2, run(spec)).error()).contains(words);
    assertThat(table.items()).isEqualTo(before);
  }

  @Test
  void movesEachItemOnceThoughItsNewKeyMatchesTooAndUndoesThat() {
    seed(300, "'kind':'order','n':1");
    put("{'id':'other','n':1}");
    List<Item> before = table.items();

    RunReport moved =
        exits(0, run(move("where: \"kind = 'order'\", set: [\"id = 'new-' || id\", n = n + 1]")));

    assertThat(moved.counts().changed()).isEqualTo(300);
    assertThat(having("'n':2")).hasSize(300).allMatch(item -> item.toString().contains("\"new-k"));
    assertThat(table.items()).hasSize(301);
    RunReport undone = exits(0, undo(moved));
    assertThat(table.items()).isEqualTo(before);
    exits(0, undo(undone));
    assertThat(having("'n':2")).hasSize(300);
  }

  @Test
  void leavesAloneAnItemWhoseKeyWouldStay() {
    seed("{'id':'a','to':'x'}", "{'id':'b','to':'b'}", "{'id':'c'}");

    RunReport moved = exits(0, run(move("set: [id = to, was = id]")));

    assertThat(moved.counts().unchanged()).isEqualTo(2);
    assertHolds("{'id':'x','to':'x','was':'a'}", "{'id':'b','to':'b'}", "{'id':'c'}");
  }

  @Test
  void aDryRunShowsTheKeysTheRejectsAndTheUnitsOfTheRealRun() {
    seed(
        "{'id':'a','kind':'order','text':'" + "x".repeat(1500) + "'}",
        "{'id':'b','kind':'order'}",
        "{'id':'new-b'}");

    RunReport preview = run(dry(move(ORDERS)));
    RunReport moved = exits(3, run(move(ORDERS)));

    assertThat(preview.counts()).isEqualTo(moved.counts());
    assertThat(moved.counts().writeUnits()).isEqualTo(8);
    assertThat(preview.toJson().path("samples").toString().replace('"', '\''))
        .isEqualTo(
            "[{'kind':'moved','key':{'id':{'S':'a'}},'attributes':[{'path':'id','old':{'S':'a'},'new':{'S':'new-a'}}]}]");
    assertThat(rejects(moved)).singleElement().asString().contains("its new key is taken");
    assertThat(table.items()).containsAll(items("{'id':'b','kind':'order'}", "{'id':'new-b'}"));

    remove("new-b");
    exits(0, run(apply("", moved.get(Report.REJECTS).orElseThrow(), false)));
    assertThat(having("'id':'new-b','kind':'order'")).hasSize(1);
  }

  @Test
  void refusesKeysThatAreNotOneItemsAlone() {
    seed(
        "{'id':'a','to':'x'}", "{'id':'b','to':'x'}", "{'id':'c','to':'d'}", "{'id':'d','to':'e'}");

    assertRefused(
        move("set: [id = to]"),
        "2 of the new keys are not one item's alone",
        "{\"id\":\"x\"} would be the new key of 2 items",
        "{\"id\":\"d\"} would be one item's new key, and is the old key of another");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          set: [n = 2]                                    | `dynaferry update`
          set: [id = n]                                   | Cannot move the item
          remove: [id]                                    | Cannot move the item
          where: knid IS MISSING, set: [id = upper(id)]   | --accept unknown:knid
          where: n <> 'one', set: [id = upper(id)]        | --accept type:n
          """)
  void stopsAtAMistakeBeforeItsFirstWrite(String settings, String words) {
    seed("{'id':'a','kind':'order','n':1}");

    assertRefused(move(settings), words);
  }

  @Test
  void anUpdateOfTheKeyPointsToMove() {
    seed("{'id':'a'}");

    assertRefused(update(PREFIX), "`dynaferry move`");
  }

  @Test
  void stopsOnAGlobalTableAndIsRefusedOnAStronglyConsistentOne() {
    seed("{'id':'a'}");
    String plan = savePlan(move(PREFIX));

    replicas = TableState.Replicas.EVENTUAL;
    assertRefused(move(PREFIX), "--accept global-table");
    replicas = TableState.Replicas.STRONG;
    calls.clear();
    assertRefused(move(PREFIX + ", accept: [global-table]"), "strong consistency");
    assertThat(calls).doesNotContain("scan");
    assertRefused(apply("", plan, true), "strong consistency");
  }

  @Test
  void raisesTheLockEachWay() {
    seed("{'id':'a','version':5}");
    assertRefused(move(PREFIX), "--lock-attribute version");

    RunReport moved = exits(0, run(move(PREFIX + ", lock_attribute: version")));
    assertHolds("{'id':'new-a','version':6}");
    put("{'id':'new-a','version':7,'paid':true}");
    exits(0, undo(moved));

    assertHolds("{'id':'a','version':8,'paid':true}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {"'n':2", "'n':1,'refund':5", "'note':'seen only in an item that stays','n':1"})
  void takesAlongWhatIsWrittenAtTheLastMomentEachWay(String attributes) {
    seed("{'id':'a','kind':'order','n':1}", "{'id':'b','note':'x','refund':1}");
    beforeFirstWrite(() -> put("{'id':'a','kind':'order'," + attributes + "}"));

    RunReport moved = exits(0, run(move(ORDERS)));

    assertThat(table.items())
        .hasSize(2)
        .contains(item("{'id':'new-a','kind':'order'," + attributes + "}"));
    put("{'id':'new-a','kind':'order','n':1}");
    beforeFirstWrite(() -> put("{'id':'new-a','kind':'order'," + attributes + "}"));
    exits(0, undo(moved));
    assertThat(table.items())
        .hasSize(2)
        .contains(item("{'id':'a','kind':'order'," + attributes + "}"));
  }

  @Test
  void takesAlongAnAttributeThatNoItemHadAtTheScan() {
    seed(100, "'kind':'order'");
    afterWrite(1, () -> pausing = true);
    RunReport paused = run(move(ORDERS));
    having("'kind':'order'")
        .forEach(order -> table.writeBatch(List.of(order.with(item("{'refund':5}"))), List.of()));

    exits(0, resume(paused));

    assertThat(having("'refund':5"))
        .hasSize(100)
        .allMatch(item -> item.toString().contains("\"new-k"));
  }

  @Test
  void amongTooManyNamesItsGuardPrefersThoseOfTheItemsThatMove() {
    seed("{'id':'a','kind':'order'}", "{'id':'b','kind':'order','refund':1}");
    for (int i = 0; i < 200; i++) {
      put("{'id':'other" + i + "','name" + i + "':1}");
    }
    beforeFirstWrite(() -> put("{'id':'a','kind':'order','refund':2}"));

    exits(0, run(move(ORDERS)));

    assertThat(having("'id':'new-a','refund':2")).hasSize(1);
  }

  @Test
  void aCanaryIsNotMovedAgainWithTheRest() {
    seed(40, "'kind':'order'");

    RunReport paused = exits(0, run(move(ORDERS).with(LoadIntent.Write.AGREED.withCanary(3))));
    assertThat(paused.counts().changed()).isEqualTo(3);

    assertThat(exits(0, resume(paused)).counts().changed()).isEqualTo(40);
    assertThat(table.items()).hasSize(40).allMatch(item -> item.toString().contains("\"new-k"));
  }

  @Test
  void sparesAnItemThatIsGoneOrNoLongerMatches() {
    seed("{'id':'a','kind':'order'}", "{'id':'b','kind':'order'}");
    beforeFirstWrite(
        () -> {
          put("{'id':'a','kind':'draft'}");
          remove("b");
        });

    assertThat(exits(0, run(move(ORDERS))).counts().unchanged()).isEqualTo(2);
    assertHolds("{'id':'a','kind':'draft'}");
  }

  @Test
  void rejectsAnItemWhoseNewKeyIsTakenOrChangesMeanwhile() {
    seed("{'id':'a','to':'x'}", "{'id':'b','to':'y'}");
    beforeFirstWrite(() -> put("{'id':'x'}", "{'id':'b','to':'z'}"));

    RunReport moved = exits(3, run(move("set: [id = to]")));

    assertThat(String.join("", rejects(moved)))
        .contains("its new key is taken", "another key than was planned")
        .doesNotContain("may_have_applied");
    assertHolds("{'id':'a','to':'x'}", "{'id':'x'}", "{'id':'b','to':'z'}");
  }

  @Test
  void reportsAnItemThatIsPutBackUnderItsOldKey() {
    seed("{'id':'a','version':1}");
    afterWrite(1, () -> put("{'id':'a','version':2}"));

    RunReport moved = exits(3, run(move(PREFIX + ", lock_attribute: version")));

    assertThat(moved.counts().overwritten()).isEqualTo(1);
  }

  @Test
  void itsTokenSettlesALostReplyAndACrash() {
    seed("{'id':'a'}");
    afterWrite(
        1,
        () -> {
          throw new Failure(Failure.Kind.UNAVAILABLE, "no reply");
        });
    RunReport moved = exits(0, run(move(PREFIX)));
    assertThat(moved.counts().changed()).isEqualTo(1);

    afterWrite(
        1,
        () -> {
          throw new Crash();
        });
    RunReport undone = exits(0, resume(undo(moved)));

    assertThat(undone.counts().changed()).isEqualTo(1);
    assertHolds("{'id':'a'}");
  }

  @Test
  void isInDoubtAfterACrashOnceItsTokenHasExpired() {
    seed("{'id':'a'}");
    afterWrite(
        1,
        () -> {
          throw new Crash();
        });
    RunReport crashed = run(move(PREFIX));
    clock.sleep(Duration.ofMinutes(11));

    RunReport moved = exits(3, resume(crashed));

    assertThat(rejects(moved)).singleElement().asString().contains("may_have_applied");
    assertThat(exits(3, undo(moved)).counts().inDoubt()).isEqualTo(1);
    assertHolds("{'id':'new-a'}");
    exits(0, undo(moved, new UndoPlanner.Request(false, true, Map.of())));
    assertHolds("{'id':'a'}");
  }

  @Test
  void aThrottledTransactionSlowsTheRun() {
    seed(3, "'n':1");
    onWrites(
        (number, proceed) -> {
          if (number == 1) {
            throw new Failure(Failure.Kind.THROTTLED, "cancelled");
          }
          return proceed.get();
        });

    RunReport moved = exits(0, run(move(PREFIX)));

    assertThat(moved.counts().throttles()).isEqualTo(1);
    assertThat(moved.toJson().path("budget").toString()).contains("after throttling");
  }

  @Test
  void aSavedPlanAppliesOnceAndKeepsWhatWasWrittenSince() {
    seed("{'id':'a','kind':'order','n':1}", "{'id':'b','note':'x'}");
    String plan = savePlan(move(ORDERS));
    put("{'id':'a','kind':'order','n':2}");

    exits(0, run(apply("", plan, false)));
    RunReport again = exits(3, run(apply("", plan, false)));
    exits(0, run(apply("", plan, true)));

    assertThat(rejects(again).get(0).replace('"', '\''))
        .contains(
            "{'Keys':{'id':{'S':'a'}},'NewKeys':{'id':{'S':'new-a'}},'OldImage':",
            "'Guard':['kind'],'Absent':['note']",
            "'Repeatable':false",
            "has been moved already");
    assertHolds("{'id':'new-a','kind':'order','n':2}", "{'id':'b','note':'x'}");
  }

  @Test
  void linesThatShareAKeyNeverLoseAnItem() {
    seed("{'id':'a','n':1}", "{'id':'b','n':2}");
    String move =
        "{'Keys':{'id':'%1$s'},'NewKeys':{'id':'x'},'OldImage':{'id':'%1$s'},'NewImage':{'id':'x'}}";
    String plan =
        planFile(
            move.formatted("a"), move.formatted("b"), "{'Keys':{'id':'a'},'NewImage':{'id':'a'}}");

    RunReport applied = exits(3, run(apply("", plan, true)));

    assertThat(String.join("", rejects(applied))).contains("is taken", "an earlier line moves");
    assertThat(table.items())
        .extracting(item -> item.without(List.of("id")))
        .containsExactlyInAnyOrderElementsOf(items("{'n':1}", "{'n':2}"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          'NewKeys':{'id':'b'},'OldImage':{'id':'a'}                             | has both images
          'NewKeys':{'id':'a'},'OldImage':{'id':'a'},'NewImage':{'id':'a'}       | and other Keys
          'NewKeys':{'id':'b'},'OldImage':{'id':'a'},'NewImage':{'id':'c'}       | another key than its NewKeys
          'NewKeys':{'id':'b','n':1},'OldImage':{'id':'a'},'NewImage':{'id':'b'} | NewKeys hold more
          'OldImage':{'id':'a'},'NewImage':{'id':'b'}                            | another key than its Keys
          """)
  void refusesAPlanWithADamagedMove(String fields, String words) {
    seed("{'id':'a'}");

    assertRefused(apply("", planFile("{'Keys':{'id':'a'}," + fields + "}"), false), words);
  }
}
