package dev.dynaferry.sandbox.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.report.RunStatus;
import dev.dynaferry.sandbox.gateway.Call;
import dev.dynaferry.sandbox.gateway.Fault;
import dev.dynaferry.sandbox.gateway.Faults;
import dev.dynaferry.table.TableSettings;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The engine where AWS takes time to settle, and the sandbox's servers take none. */
class LaggingAwsTest extends Rig {
  private static final String DROP = "table_handling: DROP_AND_CREATE";
  private static final TableSettings SETTINGS =
      new TableSettings("expires", 7, Map.of("team", "shop"), null, null, null, null, null);

  private String replacement() {
    create(target("partition_key: 'id:N'").definition(null), SETTINGS, List.of(item("{'id':1}")));
    return file("in.jsonl", "{'id':2}");
  }

  private void assertReplaced(RunReport report) {
    assertThat(succeeded(report).counts().written()).isEqualTo(1);
    assertThat(stored()).containsExactly(item("{'id':2}"));
    assertThat(table.settings()).isEqualTo(SETTINGS);
    assertThat(log.calls(call -> call.is(name, "DeleteTable"))).hasSize(1);
  }

  /** Calls of an action on the new table, for ten seconds from the first. */
  private Predicate<Call> early(String action) {
    AtomicReference<Instant> first = new AtomicReference<>();
    return call -> {
      if (!call.is(name, action) || log.calls(made -> made.is(name, "CreateTable")).isEmpty()) {
        return false;
      }
      first.compareAndSet(null, host.now());
      return host.now().isBefore(first.get().plusSeconds(10));
    };
  }

  @ParameterizedTest
  @CsvSource({
    "UpdateContinuousBackups, ContinuousBackupsUnavailableException",
    "DescribeContinuousBackups, TableNotFoundException",
    "UpdateTimeToLive, ResourceInUseException",
    "BatchWriteItem, ResourceNotFoundException"
  })
  void waitsForANewTableThatIsActiveButNotReady(String action, String code) {
    String input = replacement();
    Faults.Injection fault = faults.always(new Fault.Refused(400, code), early(action));

    assertReplaced(load(DROP, input));
    assertThat(fault.hits()).isPositive();
  }

  @Test
  void takesARepeatedTimeToLiveForDone() {
    String input = replacement();
    Faults.Injection fault =
        faults.times(1, Fault.lostReply(), call -> call.is(name, "UpdateTimeToLive"));

    assertReplaced(load(DROP, input));
    assertThat(fault.hits()).isEqualTo(1);
  }

  @ParameterizedTest
  @CsvSource({"UpdateTimeToLive, ValidationException", "BatchWriteItem, ResourceNotFoundException"})
  void givesUpOnANewTableThatNeverGetsReady(String action, String code) {
    String input = replacement();
    faults.always(new Fault.Refused(400, code), call -> call.is(name, action));

    RunReport report = load(DROP, input);

    assertThat(report.status()).isEqualTo(RunStatus.FAILED);
    assertThat(report.error()).contains(name);
  }
}
