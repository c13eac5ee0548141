package dev.dynaferry.job.export;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.base.Failure;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.engine.Engine;
import dev.dynaferry.engine.EngineServices;
import dev.dynaferry.engine.LocalQueue;
import dev.dynaferry.engine.RunObserver;
import dev.dynaferry.engine.run.Run;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.fake.MaskKeys;
import dev.dynaferry.job.JobServices;
import dev.dynaferry.job.JobsOnFakes;
import dev.dynaferry.job.all.Jobs;
import dev.dynaferry.job.load.LoadSpec;
import dev.dynaferry.report.ChangeCounts;
import dev.dynaferry.report.Report;
import dev.dynaferry.sink.queue.DirectQueue;
import dev.dynaferry.sink.queue.QueueWriter;
import dev.dynaferry.sink.replica.SendTarget;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Exports with a {@code send_to}. */
class SendingTest extends JobsOnFakes {
  private final String other = name + "-replica";
  private final TargetConfig replica = target("operation: fme_db_operation").withTable(other);

  @BeforeEach
  void createTheSource() {
    create("partition_key: 'id:N'", items(4, i -> "{'id':" + i + "}"));
  }

  private RunReport replicate(boolean confirmed) {
    return replicate("", confirmed);
  }

  private RunReport replicate(String settings, boolean confirmed) {
    QueueWriter writer = new QueueWriter(replica, 1, tables, store, host, MaskKeys.FIXED);
    return export(
        new ExportSpec(dataset(settings), name, store.locate(""), null, replica, false, confirmed),
        new SendTarget(
            store, new DirectQueue(writer, store, "sending.json", host), LoadSpec.HERE, false));
  }

  @Test
  void aRunThatWouldDeleteMostOfAReplicaStopsUntilItIsConfirmed() {
    String first = succeeded(replicate(false)).run();
    table.writeBatch(List.of(), items(3, i -> "{'id':" + i + "}"));

    assertThat(replicate(false).error()).contains("delete 3 of 4", "max_deletes");
    assertThat(stored(other)).hasSize(4);
    assertThat(latest().run()).isEqualTo(first);

    assertThat(succeeded(replicate(true)).get(Report.REPLICA_CHANGES))
        .contains(new ChangeCounts(0, 0, 3));
    assertThat(stored(other)).containsExactly(item("{'id':3}"));
  }

  @Test
  void aReplicaGetsAllPartsAndKeepsAnItemWhoseKindChanges() {
    put(items("{'id':1,'kind':'lead'}", "{'id':2,'kind':'user'}"));
    succeeded(replicate("split_by: kind", false));
    put(items("{'id':1,'kind':'user'}"));

    RunReport report = succeeded(replicate("split_by: kind", false));

    assertThat(report.get(Report.REPLICA_CHANGES)).contains(new ChangeCounts(0, 1, 0));
    assertThat(report.get(Report.PARTS)).contains(Map.of("_other", 2L, "user", 2L));
    assertThat(stored(other)).isEqualTo(stored());
  }

  @Test
  void itemsThatOnlyTheReplicaHasAreReportedAndLeft() {
    calls.unwatched(other).seed(table.describe().orElseThrow().definition(), items("{'id':99}"));

    RunReport report = replicate(false);

    assertThat(report.exitCode()).isEqualTo(3);
    assertThat(report.get(Report.EXTRA)).contains(1L);
    assertThat(report.get(Report.EXTRA_KEYS).orElseThrow())
        .singleElement()
        .asString()
        .contains("99");
    assertThat(stored(other)).hasSize(5);
  }

  @Test
  void theNextRunFirstSendsWhatAFailedOneLeft() {
    succeeded(replicate(false));
    put(items("{'id':9}"));
    calls.fail(Failure.Kind.DENIED, call -> call.writesItemsOf(other));
    assertThat(replicate(false).exitCode()).isEqualTo(1);
    calls.leaveAlone();

    assertThat(succeeded(replicate(false)).get(Report.SENT_FOR_EARLIER_RUN)).contains(1L);
    assertThat(stored(other)).isEqualTo(stored());
  }

  @Test
  void aTargetThatDropsGetsALoadOfTheWholeSnapshot() {
    TargetConfig dropped = target("table_handling: DROP_AND_CREATE").withTable(other);
    LocalQueue tasks = new LocalQueue();
    Engine loader =
        new Engine(
            "sink",
            new EngineServices(store, tasks, host, tuning, RunObserver.NONE),
            Jobs.stages(new JobServices(tables, stores, MaskKeys.FIXED)));

    RunReport export =
        export(
            new ExportSpec(dataset(""), name, store.locate(""), null, dropped, false, false),
            new SendTarget(store, tasks, LoadSpec.HERE, false));
    tasks.drain(loader, host, 1);

    Run load = loader.runs().find(succeeded(export).get(Report.LOAD).orElseThrow()).orElseThrow();
    succeeded(loader.runs().report(load));
    assertThat(stored(other)).hasSize(4).isEqualTo(stored());
  }

  @Test
  void aRunWhoseDatasetHasLostItsRouteFailsBeforeItScans() {
    RunReport report =
        export(
            new ExportSpec(dataset(""), name, store.locate(""), null, replica, false, false), null);

    assertThat(report.error()).contains("no longer has a send_to");
    assertThat(calls.served(call -> call.is(name, "scan"))).isEmpty();
  }
}
