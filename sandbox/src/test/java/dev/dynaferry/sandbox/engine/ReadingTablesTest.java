package dev.dynaferry.sandbox.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.job.SourceTable;
import dev.dynaferry.job.load.LoadIntent;
import dev.dynaferry.job.load.LoadSpec;
import dev.dynaferry.job.load.input.TableInput;
import dev.dynaferry.sandbox.gateway.Fault;
import dev.dynaferry.table.Connection;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Jobs whose reads the server itself filters or refuses. */
class ReadingTablesTest extends Rig {
  @Test
  void emptyPagesDoNotEndAScanThatContinuesOverManySteps() {
    create("partition_key: 'p:S', sort_key: 'id:N'", items(50, i -> "{'p':'one','id':" + i + "}"));
    tuning = tuning.withStepTime(Duration.ZERO);

    RunReport report =
        succeeded(
            export(
                "scan_kwargs: {Limit: 1, FilterExpression: 'id = :last', ExpressionAttributeValues: {':last': 49}}"));

    assertThat(snapshot()).containsExactly(item("{'p':'one','id':49}"));
    assertThat(store.list("_staging/data/tasks/" + report.run() + "/scan/steps/"))
        .hasSizeGreaterThan(50);
  }

  @Test
  void aFilterThatTheServerRefusesIsNamed() {
    create("partition_key: 'id:N'", List.of(item("{'id':1,'mail':'a'}")));
    RunReport report = export("scan_kwargs: {FilterExpression: 'mail = = 1'}");
    assertThat(report.exitCode()).isEqualTo(2);
    assertThat(report.error()).contains("scan_kwargs");
    assertThat(store.stat("data/latest.json")).isEmpty();
  }

  @Test
  void aDiffThatMayNotReadAgainNamesThePermission() {
    create("partition_key: 'id:N'", List.of(item("{'id':1}")));
    LoadSpec copy =
        LoadSpec.of(
            target("").withTable(name + "-copy"),
            new TableInput(new SourceTable(Connection.OWN, name), null));
    succeeded(run(copy));
    put(List.of(item("{'id':2}")));
    faults.always(Fault.accessDenied(), call -> call.is(name, "BatchGetItem"));

    RunReport diff = succeeded(run(copy.with(LoadIntent.Diff.PLAIN)));
    assertThat(diff.toJson().get("warnings").toString())
        .contains("not read again", name + ":", "dynamodb:BatchGetItem");
  }
}
