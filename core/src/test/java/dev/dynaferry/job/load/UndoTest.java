package dev.dynaferry.job.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dynaferry.config.Stop;
import dev.dynaferry.engine.run.RunReport;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Which runs can be undone, and how often. */
class UndoTest extends OnFakes {
  @Test
  void aSecondUndoIsStoppedUnlessItIsAccepted() {
    seed("{'id':'a','n':1}");
    RunReport run = exits(0, run(update("set: [n = 2]")));
    RunReport first = exits(0, undo(run));
    put("{'id':'a','n':2}");

    assertThat(exits(2, undo(run)).error()).contains("undone already, by run " + first.run());
    assertHolds("{'id':'a','n':2}");

    RunReport second = exits(0, undo(run, "--accept", Stop.UNDONE));
    assertHolds("{'id':'a','n':1}");
    exits(0, undo(second));
    assertHolds("{'id':'a','n':2}");
  }

  @Test
  void anUndoAfterAPartialOneTakesOnlyWhatThatLeft() {
    seed("{'id':'a','n':1}", "{'id':'b','n':1}");
    RunReport run = exits(0, run(update("set: [n = 2]")));
    put("{'id':'b','n':7}");
    assertThat(exits(3, undo(run)).counts().rejected()).isEqualTo(1);
    put("{'id':'a','n':2}");

    exits(0, undo(run, new UndoPlanner.Request(true, false, Map.of())));

    assertHolds("{'id':'a','n':2}", "{'id':'b','n':1}");
  }

  @Test
  void aDropIsUndoneFromItsBackup() {
    seed("{'id':'old'}");
    RunReport drop = exits(0, run(load("table_handling: DROP_AND_CREATE", "{'id':'new'}")));

    exits(0, undo(drop));

    assertHolds("{'id':'old'}");
  }

  @Test
  void aRunThatLeftNoPlanSaysWhy() {
    RunReport created = run(load("partition_key: 'id:S'", "{'id':'a'}"));
    RunReport unplanned = run(load("operation: PUT, undo: false", "{'id':'b'}"));
    RunReport idle = run(load("operation: PUT", "{'id':'a'}"));
    RunReport preview = run(load("operation: PUT", "{'id':'c'}").with(LoadIntent.DryRun.PLAIN));

    assertThatThrownBy(() -> undo(created)).hasMessageContaining("it created table");
    assertThatThrownBy(() -> undo(unplanned)).hasMessageContaining("--no-undo");
    assertThatThrownBy(() -> undo(idle)).hasMessageContaining("it changed no item");
    assertThatThrownBy(() -> undo(preview)).hasMessageContaining("it changed nothing");
  }
}
