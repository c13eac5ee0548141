package dev.dynaferry.sandbox.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.base.Failure;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.sandbox.gateway.Fault;
import dev.dynaferry.sandbox.gateway.Faults;
import dev.dynaferry.sink.queue.QueueWriter;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The engine on tables whose encryption key is disabled. */
class TableStatesTest extends Rig {
  @ParameterizedTest
  @ValueSource(strings = {"PUT", "UPSERT"})
  void theWriterHoldsRecordsWhileTheTablesKeyIsDisabled(String operation) {
    create("partition_key: 'id:N'", List.of());
    String settings = "operation: " + operation;

    try (Faults.Injection unused =
        faults.always(
            Fault.disabledKey(),
            call -> call.resource().equals(name) && call.action().endsWith("Item"))) {
      QueueWriter.Handled held = write(settings, "[{'id':1},{'id':2}]");

      assertThat(held.unfinished()).hasSize(1);
      assertThat(Failure.forLog(held.failure())).contains("KMS key");
      assertThat(rejects()).isEmpty();
    }

    assertThat(write(settings, "[{'id':1},{'id':2}]").unfinished()).isEmpty();
    assertThat(stored()).hasSize(2);
  }

  @Test
  void aDisabledKeyIsNotBlamedOnALoadsRecordsOrAScansOptions() {
    create("partition_key: 'id:N'", List.of());
    faults.always(Fault.disabledKey(), call -> call.is(name, "Scan", "BatchWriteItem", "PutItem"));

    for (RunReport report :
        List.of(load("operation: PUT", file("in.jsonl", "{'id':1}")), export(""))) {
      assertThat(report.exitCode()).isEqualTo(1);
      assertThat(report.error()).contains("KMS key").doesNotContain("scan_kwargs");
    }
    assertThat(rejects()).isEmpty();
  }
}
