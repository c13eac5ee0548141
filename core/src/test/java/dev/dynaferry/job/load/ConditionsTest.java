package dev.dynaferry.job.load;

import static dev.dynaferry.job.JobsOnFakes.warnings;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dynaferry.config.Config;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.item.Item;
import dev.dynaferry.report.Report;
import dev.dynaferry.transform.Transform;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a condition picks, and the slips in it that stop an update or a delete. */
class ConditionsTest extends OnFakes {
  private static final LoadIntent DRY_RUN = new LoadIntent.DryRun(List.of(), false);

  private static String where(String condition) {
    return "where: \"" + condition + "\"";
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "status <> 'PAID'",
        "status != 'PAID'",
        "status NOT IN ('PAID', 'SENT')",
        "NOT status = 'PAID'"
      })
  void unequalPicksEveryOtherTypeAndCountsTheItemsThatLackTheAttribute(String condition) {
    seed(
        "{'id':'paid','status':'PAID'}",
        "{'id':'new','status':'NEW'}",
        "{'id':'null','status':null}",
        "{'id':'number','status':3}",
        "{'id':'none'}",
        "{'id':'neither'}");

    assertThat(warnings(exits(0, run(delete(where(condition))))))
        .contains("left out 2 items", "OR status IS MISSING");

    assertHolds("{'id':'paid','status':'PAID'}", "{'id':'none'}", "{'id':'neither'}");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "status <> 'PAID' AND kind = 'order'",
        "status <> 'PAID' AND total > 1",
        "status <> 'PAID' AND status IS NOT MISSING",
        "status <> 'PAID' OR status IS MISSING",
        "NOT status <> 'NEW'",
        "status = 'NEW'"
      })
  void anItemThatIsLeftOutForAnotherReasonIsNotCounted(String condition) {
    seed("{'id':'a','kind':'order','status':'NEW','total':2}", "{'id':'b','kind':'user'}");

    assertThat(warnings(exits(0, run(delete(where(condition)))))).isEmpty();
  }

  @Test
  void aLoadCountsTheRecordsThatLackTheAttribute() {
    seed();
    RunReport report = run(load(where("s <> 'x'"), "{'id':'a','s':'y'}", "{'id':'b'}"));

    assertThat(warnings(exits(0, report))).contains("left out 1 item ");
    assertHolds("{'id':'a','s':'y'}");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "id = 'a' AND n <> 1",
        "id IN ('a', 7, NULL) AND n <> 1",
        "(id = 'a' OR id = 7) AND NOT n = 1",
        "id IN ('a', 'b') AND id <> 7",
        "id = 7"
      })
  void aQueryPicksWhatAScanDoes(String condition) {
    String[] items = {"{'id':'a','n':'1'}", "{'id':'b','n':1}", "{'id':'7','n':2}"};
    String accept = ", accept: ['type:id', 'type:n']";
    seed(items);
    exits(0, run(delete(where(condition) + accept)));
    assertThat(calls).doesNotContain("scan");
    List<Item> queried = List.copyOf(table.items());

    seed(items);
    exits(0, run(delete(where("NOT NOT (" + condition + ")") + accept)));

    assertThat(calls).contains("scan");
    assertThat(table.items())
        .hasSizeLessThan(condition.equals("id = 7") ? 4 : 3)
        .isEqualTo(queried);
  }

  @Test
  void aQuotedNameIsRefusedBeforeAnythingIsRead() {
    assertThatThrownBy(() -> delete(where("'status' <> 'PAID'")))
        .hasMessageContaining("reads no attribute")
        .hasMessageContaining("For the attribute, write status");
  }

  @Test
  void twoHyphensStartAComment() {
    seed("{'id':'a','price':1,'tax':2}");

    exits(0, run(update("set: [price = 12 -- tax]")));

    assertHolds("{'id':'a','price':12,'tax':2}");
  }

  @Test
  void twoHyphensInAListedNameArePartOfIt() {
    seed("{'id':'a','b':1,'b--c':2}");

    exits(0, run(update("remove: [b--c]")));

    assertHolds("{'id':'a','b':1}");
  }

  @Test
  void aCommentCannotHideTheLinesThatYamlJoinsToIt() {
    String config = "targets:\n- table: Orders\n  where: %s\n    a = 1 %s\n    AND b = 2\n";

    for (String style : List.of("", ">")) {
      assertThatThrownBy(() -> Config.parse(config.formatted(style, "-- why"), "test"))
          .hasMessageContaining("YAML joins");
      assertThat(Config.parse(config.formatted(style, "/* -- */"), "test").targets()).hasSize(1);
    }
    TargetConfig kept = Config.parse(config.formatted("|", "-- why"), "test").targets().get(0);
    assertThat(Transform.of(kept.transform()).names()).containsExactly("a", "b");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
          total <> '5'; total
          '5' = total; total
          total NOT IN (4, '5'); total
          total BETWEEN '1' AND '9'; total
          total LIKE '5%'; total
          NOT begins_with(total, '5'); total
          contains(total, 5); total
          paid <> 'true'; paid
          placed < now() - 86400; placed
          size(placed) <> '10'; placed
          coalesce(total, 0) <> '5'; total
          address.zip <> 53111; address.zip
          note <> ''; note
          id = 7; id
          """)
  void aLiteralOfATypeThatTheAttributeNeverHasStopsADelete(String condition, String name) {
    String item =
        "{'id':'7','total':5,'paid':true,'placed':'2026-03-01','note':null,'address':{'zip':'53111'}}";
    seed(item);
    String flag = "--accept type:" + name;

    assertThat(exits(2, run(delete(where(condition)))).error()).contains(flag);
    assertThat(warnings(exits(0, run(delete(where(condition)).with(DRY_RUN))))).contains(flag);
    assertHolds(item);
    assertThat(
            warnings(exits(0, run(delete(where(condition) + ", accept: ['type:" + name + "']")))))
        .isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"total = '6'", "k = CASE total WHEN '5' THEN 1 ELSE 2 END"})
  void soDoesOneInTheSetOfAnUpdate(String assignment) {
    seed("{'id':'a','total':5}");

    assertThat(exits(2, run(update("set: [\"" + assignment + "\"]"))).error())
        .contains("text", "a number", "--accept type:total");
    assertHolds("{'id':'a','total':5}");
  }

  @Test
  void eachElementOfAListCounts() {
    seed("{'id':'a','codes':[1,true]}");

    assertThat(exits(2, run(update("set: [\"codes[*] = '0'\"]"))).error())
        .contains("type:codes[*]");
    exits(0, run(update("set: ['codes[*] = FALSE']")));
  }

  @Test
  void oneItemOfTheTypeIsEnoughAndNullFitsEveryAttribute() {
    seed(200, "'total':5,'paid':true,'gone':null");
    put("{'id':'odd','total':'5','paid':true,'gone':null}");

    RunReport report =
        run(
            update(
                where("total = '5' AND paid <> NULL")
                    + ", set: [gone = 1, paid = NULL, fresh = 2]"));

    assertThat(warnings(exits(0, report))).isEmpty();
    assertThat(having("'gone':1")).hasSize(1);
  }

  @Test
  void anAttributeThatIsAlwaysNullStopsNoCommandThatChangesNothing() {
    seed("{'id':'a','deleted':null}");

    assertThat(warnings(exits(0, run(delete(where("deleted < now()")))))).contains("NULL");
  }

  @Test
  void oneRefusalNamesEveryStopOfTheTransform() {
    seed("{'id':'a','total':5}");

    assertThat(exits(2, run(delete(where("total <> '5' OR totl = 1")))).error())
        .contains("--accept unknown:totl --accept type:total");
  }

  @Test
  void aLoadOnlyWarnsOfAType() {
    seed();

    assertThat(warnings(exits(0, run(load(where("n <> '1'"), "{'id':'a','n':1}")))))
        .contains("where compares n with text");
    assertHolds("{'id':'a','n':1}");
  }

  @Test
  void aDryRunGivesTheReasonOfEachKindOfReject() {
    seed("{'id':'a','sku':1}", "{'id':'b','sku':2}", "{'id':'c','sku':2}");
    LoadSpec load =
        load(
            "operation: UPDATE, match_columns: [sku], max_rejects: 1",
            "{'sku':1,'n':1}",
            "{'sku':2,'n':1}",
            "{'sku':3,'n':1}",
            "{'n':1}");

    RunReport report = exits(3, run(load.with(DRY_RUN)));

    assertThat(report.counts().rejected()).isEqualTo(3);
    assertThat(report.get(Report.REJECT_SAMPLES).orElseThrow())
        .hasSize(3)
        .anyMatch(reason -> reason.contains("line 2") && reason.contains("2 items have"))
        .anyMatch(reason -> reason.contains("line 3") && reason.contains("no item has"))
        .anyMatch(reason -> reason.contains("line 4"));
  }
}
