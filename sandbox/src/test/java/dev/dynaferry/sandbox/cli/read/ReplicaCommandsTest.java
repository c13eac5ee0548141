package dev.dynaferry.sandbox.cli.read;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.base.Lists;
import dev.dynaferry.item.Item;
import dev.dynaferry.sandbox.cli.AtTheCommandLine;
import dev.dynaferry.sandbox.gateway.Fault;
import dev.dynaferry.table.Connection;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A replica that {@code run} keeps, whatever happens to it and to its snapshots between runs. */
class ReplicaCommandsTest extends AtTheCommandLine {
  private final String replica = newName();

  @BeforeEach
  void fillTheSource() {
    fill(table, items(0, 20, 1));
    configure("", "");
  }

  private void configure(String dataset, String target) {
    write(
        "dynaferry.yaml",
        "datasets: [{name: data, table: %s, send_to: copy%s}]\ntargets: [{name: copy, table: %s, operation: fme_db_operation%s}]"
            .formatted(table, dataset, replica, target));
  }

  private Result sync(String flags) {
    return run("run data --json " + flags);
  }

  private void delete(String name, int from, int to) {
    aws.open(Connection.OWN, name)
        .writeBatch(
            List.of(), items(from, to, 1).stream().map(item -> item.only(List.of("id"))).toList());
  }

  private void assertSends(long records, String flags, List<Item> expected) {
    assertThat(sync(flags).exits(0).count("sent")).isEqualTo(records);
    assertHolds(replica, expected);
  }

  @Test
  void aPlainExportInBetweenLosesNoDelete() {
    sync("--to snapshots").exits(0);
    delete(table, 0, 3);
    run("export " + table + " --name data --to snapshots").exits(0);

    assertSends(3, "--to snapshots", items(3, 20, 1));
  }

  @Test
  void anotherFolderForTheSnapshotsLosesNoDelete() {
    sync("--to first").exits(0);
    delete(table, 0, 3);
    put("{'id':'brief'}");
    assertThat(sync("--to second").exits(0).count("sent")).isEqualTo(4);
    aws.open(Connection.OWN, table).writeBatch(List.of(), items("{'id':'brief'}"));

    assertSends(1, "--to first", items(3, 20, 1));
  }

  @Test
  void otherUniqueKeysLoseNoDelete() {
    sync("").exits(0);
    delete(table, 0, 3);
    configure(", unique_keys: [id, edition]", "");

    assertSends(3, "", items(3, 20, 1));
  }

  @ParameterizedTest
  @ValueSource(ints = {20, 18})
  void aReplicaThatWasEmptiedIsFilledAgain(int lost) {
    sync("").exits(0);
    delete(replica, 0, lost);
    delete(table, 19, 20);

    assertSends(20, "", items(0, 19, 1));
    assertSends(0, "", items(0, 19, 1));
  }

  @Test
  void anEmptiedReplicaIsFilledAgainThoughOthersHaveWrittenToItSince() {
    sync("").exits(0);
    fill(replica, items(100, 250, 1));

    assertSends(20, "", Lists.join(items(0, 20, 1), items(100, 250, 1)));
  }

  @Test
  void extraItemsThatAFailedRunFoundAreReportedByTheNext() {
    fill(replica, items(19, 21, 2));
    runUnder(Fault.accessDenied(), call -> call.writesItemsOf(replica), "run data").exits(1);

    assertThat(sync("").exits(3).count("extra")).isOne();
  }

  @Test
  void aReplicaThatWasRecreatedIsFilledAgainAndItsStrangersReported() {
    sync("").exits(0);
    run("load "
            + file(items(5, 21, 2))
            + " --table "
            + replica
            + " --table-handling DROP_AND_CREATE --yes --work-dir setup")
        .exits(0);

    assertThat(sync("").exits(3).count("extra")).isOne();
    assertHolds(replica, Lists.join(items(0, 20, 1), items(20, 21, 2)));
  }

  @Test
  void aReplicaThatIsDeletedDuringTheRunFailsIt() {
    sync("").exits(0);
    put("{'id':'new'}");

    Result result =
        runBeside(
            () ->
                run("load "
                        + file(items(0, 1, 1))
                        + " --table "
                        + replica
                        + " --table-handling DROP_AND_CREATE --yes --work-dir setup")
                    .exits(0),
            call -> call.is(table, "Scan"),
            "run data --json");

    assertThat(result.exits(1).text("error")).contains("deleted during the run");
    assertSends(21, "", itemsOf(table));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", ", rename: {id: pk}, set: ['pk = upper(pk)']"})
  void aFreshWorkFolderReportsWhatTheSourceLacksAndLeavesIt(String target) {
    configure("", target);
    sync("").exits(0);
    delete(table, 0, 3);

    Result first = sync("--work-dir fresh").exits(3);

    assertThat(first.count("extra")).isEqualTo(3);
    assertThat(first.json().get("extra_keys").toString()).containsIgnoringCase("k2");
    assertThat(itemsOf(replica)).hasSize(20);
    sync("--work-dir fresh").exits(0);
    assertThat(sync("--work-dir fresh --full").exits(3).count("extra")).isEqualTo(3);
    assertThat(sync("--full").exits(0).count("deleted")).isEqualTo(3);
  }

  @Test
  void aReplicaThatMayNotBeScannedIsStillSentItsChanges() {
    sync("").exits(0);
    delete(table, 0, 1);

    Result blind =
        runUnder(
            Fault.accessDenied(), call -> call.is(replica, "Scan", "GetItem"), "run data --json");

    assertThat(blind.exits(0).json().get("warnings").toString())
        .contains(replica, "was not checked");
    assertHolds(replica, items(1, 20, 1));
  }

  @Test
  void twoItemsWithOneKeyInTheReplicaStopTheRun() {
    configure("", ", partition_key: 'edition:N'");

    assertThat(sync("").exits(2).text("error"))
        .contains("would have one key", "unique_keys: [edition]");
    assertThat(exists(replica)).isFalse();
  }
}
