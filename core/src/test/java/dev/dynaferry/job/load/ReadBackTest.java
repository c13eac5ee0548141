package dev.dynaferry.job.load;

import static dev.dynaferry.job.JobsOnFakes.items;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.base.Amount;
import dev.dynaferry.engine.run.Counts;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.report.Report;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReadBackTest extends OnFakes {
  private String overwrittenLines(RunReport report) {
    return report.get(Report.OVERWRITTEN_LINES).orElseThrow();
  }

  @Test
  void aChangeThatAStalePutHasWipedOutIsReportedAndCanBeSentAgain() {
    seed("{'id':'a'}", "{'id':'b'}", "{'id':'c'}", "{'id':'d'}");
    afterWrite(
        4,
        () -> {
          put("{'id':'a','by':'app'}", "{'id':'b','k':2}");
          table.writeBatch(List.of(), items("{'id':'c'}"));
        });

    RunReport report = exits(3, run(update("set: [k = 1]")));

    assertThat(report.counts().overwritten()).isOne();
    exits(0, run(apply("", overwrittenLines(report), false)));
    assertHolds("{'id':'a','by':'app','k':1}", "{'id':'b','k':2}", "{'id':'d','k':1}");
  }

  @Test
  void aRemovedItemThatIsBackIsRemovedAgainOnlyWhileItIsDue() {
    seed("{'id':'a','old':true}", "{'id':'b','old':true}");
    afterWrite(2, () -> put("{'id':'a','old':true,'by':'app'}", "{'id':'b','old':false}"));

    RunReport report = exits(3, run(delete("where: old")));

    assertThat(report.counts().overwritten()).isEqualTo(2);
    assertThat(exits(3, run(apply("", overwrittenLines(report), false))).counts().deleted())
        .isOne();
    assertHolds("{'id':'b','old':false}");
  }

  @Test
  void anOverwrittenChangeThatTheApplicationMakesLaterIsNotTheRunsToUndo() {
    seed("{'id':'a','n':0}");
    afterWrite(1, () -> put("{'id':'a','n':0}"));
    RunReport report = exits(3, run(update("set: [n = n + 1]")));
    put("{'id':'a','n':1}");

    assertThat(exits(3, undo(report)).counts().inDoubt()).isOne();

    assertHolds("{'id':'a','n':1}");
  }

  @Test
  void aDryRunCountsTheUnitsOfReadingBack() {
    seed(50, "'s':1");
    LoadSpec update = update("set: [k = 1]");

    Counts foreseen = run(update.with(LoadIntent.DryRun.PLAIN)).counts();

    assertThat(foreseen.readUnits()).isGreaterThan(50);
    assertThat(run(update).counts()).isEqualTo(foreseen);
  }

  @Test
  void aSmallReadBudgetHoldsTheWritesBackSoThatEachIsReadWithinAMinute() {
    seed(600, "'s':1");
    List<Instant> writes = new ArrayList<>();
    onWrites(
        (number, proceed) -> {
          writes.add(host.now());
          return proceed.get();
        });

    exits(0, run(update("set: [k = 1]").withMaxReadUnits(new Amount(Amount.Kind.NUMBER, 2))));

    assertThat(Duration.between(writes.get(0), writes.get(599)))
        .isGreaterThan(Duration.ofMinutes(4));
    assertThat(Duration.between(writes.get(599), host.now())).isLessThan(Duration.ofMinutes(1));
  }
}
