package dev.dynaferry.job.load;

import static dev.dynaferry.job.JobsOnFakes.items;
import static dev.dynaferry.job.JobsOnFakes.warnings;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.job.load.input.SavedPlanInput;
import dev.dynaferry.report.Report;
import dev.dynaferry.table.TableState;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PlanStopsTest extends OnFakes {
  @Test
  void aPlanStopsAtAnotherTable() {
    seed("{'id':'a'}");
    fakes.table("Staging").seed(DEFINITION, items("{'id':'a'}"));
    LoadSpec apply = apply("", savePlan(update("set: [k = 1]")), false);
    TargetConfig staging = apply.target().withTable("Staging").with(Map.of("name", TABLE));

    assertThat(exits(2, run(apply.with(staging))).error())
        .contains("table/Orders", "--accept other-table");
    exits(0, run(apply.with(staging.with(Map.of("accept", List.of("other-table"))))));

    assertThat(fakes.table("Staging").items()).isEqualTo(items("{'id':'a','k':1}"));
  }

  @Test
  void aPlanWithNoOriginAppliesToAnyTable() {
    seed("{'id':'a'}");
    LoadSpec lines = load("", "{'Keys':{'id':{'S':'a'}},'OldImage':{'id':{'S':'a'}}}");

    exits(
        0,
        run(
            lines.with(
                new SavedPlanInput(lines.input().inputFiles().orElseThrow(), false, false))));

    assertHolds();
  }

  @Test
  void anUndoAndItsRejectsStopAtARecreatedTable() {
    seed("{'id':'a'}");
    String plan = savePlan(update("set: [k = 2]"));
    beforeFirstWrite(() -> put("{'id':'a','k':1}"));
    RunReport conflict = exits(3, run(apply("", plan, false)));
    RunReport removal = run(delete("where: 'TRUE'"));
    seed("{'id':'b'}");

    assertThat(exits(2, undo(removal)).error()).contains("created again", "--accept other-table");
    exits(2, run(apply("", conflict.get(Report.REJECTS).orElseThrow(), true)));
    assertHolds("{'id':'b'}");
  }

  @ParameterizedTest
  @ValueSource(strings = {"TRUNCATE_EXISTING", "DROP_AND_CREATE"})
  void aSecondUndoRevivesNothingUnlessItIsMeant(String handling) {
    seed("{'id':'a'}");
    RunReport replacement = exits(0, run(load("table_handling: " + handling, "{'id':'b'}")));
    exits(0, undo(replacement));
    table.writeBatch(List.of(), items("{'id':'a'}"));

    assertThat(exits(2, undo(replacement)).error()).contains("--accept undone");
    assertHolds();
    exits(0, undo(replacement, "--accept", "undone"));
    assertHolds("{'id':'a'}");
  }

  @Test
  void aRunCanBeUndoneAgainOnceItsUndoIsUndone() {
    seed("{'id':'a'}");
    RunReport removal = run(delete("where: 'TRUE'"));
    exits(0, undo(exits(0, undo(removal))));

    exits(0, undo(removal));

    assertHolds("{'id':'a'}");
  }

  @Test
  void aForcedSecondUndoTouchesOnlyWhatTheFirstHasLeft() {
    seed("{'id':'a','k':0}", "{'id':'b','k':0}");
    RunReport change = run(update("set: [k = 1]"));
    put("{'id':'a','k':2}");
    exits(3, undo(change));
    put("{'id':'b','k':3}");

    exits(0, undo(change, new UndoPlanner.Request(true, false, Map.of())));

    assertHolds("{'id':'a','k':0}", "{'id':'b','k':3}");
  }

  @Test
  void aGlobalTableStopsChangesOfStoredItemsAndAnUndoInheritsWhatWasAccepted() {
    seed("{'id':'a'}");
    replicas = TableState.Replicas.EVENTUAL;

    exits(0, run(load("operation: INSERT", "{'id':'b'}")));
    assertThat(exits(2, run(delete("where: id = 'b'"))).error()).contains("--accept global-table");
    assertThat(warnings(exits(0, run(delete("where: id = 'b'").with(new Starter.Schedule())))))
        .contains("eventual consistency");
    exits(0, undo(exits(0, run(update("accept: [global-table], set: [k = 1]")))));

    assertHolds("{'id':'a'}");
  }
}
