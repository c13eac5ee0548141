package dev.dynaferry.sandbox.cli.read;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.cli.Cli;
import dev.dynaferry.cli.console.Shell;
import dev.dynaferry.item.Item;
import dev.dynaferry.sandbox.cli.AtTheCommandLine;
import dev.dynaferry.sandbox.gateway.CallLog;
import dev.dynaferry.sandbox.gateway.Fault;
import dev.dynaferry.table.Connection;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code where}, {@code set} and {@code remove} in the commands that read a table or a file. */
class TransformCommandsTest extends AtTheCommandLine {
  private static final List<Item> USERS =
      items(
          "{'id':'u1','tenant':'acme','email':'u1@real.test','edition':1,'address':{'city':'X','street':'1'}}",
          "{'id':'u2','tenant':'acme','email':'u2@real.test','edition':2,'address':{'city':'Y','street':'2'}}",
          "{'id':'u3','tenant':'other','email':'u3@real.test','edition':3}");
  private static final String MASK = " --set `email = fake_email(email)`";

  private final String staging = newName();
  private final String copy = "copy " + table + " " + staging + " --json";

  @BeforeEach
  void fillTheSource() {
    fill(table, USERS);
  }

  @Test
  void aSecondMaskedCopyWritesNothing() {
    String masked =
        copy
            + MASK
            + " --where `tenant = 'acme'` --remove address.street --table-handling TRUNCATE_EXISTING --yes";
    fill(staging, items("{'id':'stale'}"));
    Result first = run(masked).exits(0);
    assertThat(first.count("filtered")).isOne();
    assertThat(itemsOf(staging)).hasSize(2).allMatch(item -> item.get("email") != null);
    assertThat(itemsOf(staging).toString()).contains("city").doesNotContain("real.test", "street");

    try (CallLog served = sandbox.gateway().record()) {
      assertThat(run(masked).exits(0).count("unchanged")).isEqualTo(2);
      assertThat(served.calls(call -> call.writesItemsOf(staging))).isEmpty();
    }
  }

  @Test
  void aRunDoesNotResumeUnderAnotherMaskKey() {
    environment.put("DYNAFERRY_MASK_KEY", "the first key, which is long enough");
    String id =
        runUnder(Fault.accessDenied(), call -> call.writesItemsOf(staging), copy + MASK)
            .exits(1)
            .text("run");
    environment.put("DYNAFERRY_MASK_KEY", "the second key, which is long enough");
    Result refused = run("resume " + id);
    assertThat(refused.exitCode()).isNotZero();
    assertThat(refused.out() + refused.err()).contains("another mask key");
    assertHolds(staging, List.of());

    environment.put("DYNAFERRY_MASK_KEY", "the first key, which is long enough");
    run("resume " + id).exits(0);
    assertThat(itemsOf(staging)).hasSize(3);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "count TABLE",
        "head TABLE",
        "export TABLE --to out",
        "copy TABLE TABLECopy",
        "update TABLE --set `seen = true` --yes",
        "delete TABLE --yes"
      })
  void aWhereOnOnePartitionMakesNoScan(String command) {
    try (CallLog served = sandbox.gateway().record()) {
      Result result =
          run(command.replace("TABLE", table) + " --json --where `id = 'u2' AND edition > 1`");
      assertThat(result.exits(0).count("read")).isOne();
      assertThat(served.calls(call -> call.is(table, "Scan"))).isEmpty();
      assertThat(served.calls(call -> call.is(table, "Query"))).isNotEmpty();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "--only-columns tenant,editoin,address.city| edition",
        "--remove address.stret| street",
        "--rename emial=mail| email",
        "--set `email = fake_email(emial)`| email",
        "--set `alias = fake_email(email)`| original"
      })
  void aWrongNameOrALeakStopsACopyAndAnExport(String flags, String hint) {
    assertThat(run(copy + " " + flags).exits(2).out()).contains(hint);
    assertThat(exists(staging)).isFalse();
    assertThat(run("export " + table + " --to out --json " + flags).exits(2).out()).contains(hint);
  }

  @Test
  void schemaPrintsPathsThatSetAndRemoveTake() {
    put("{'id':'u4','my-contacts':[{'a,b':'x','in':[{'v':'y'}]}]}");
    List<String> paths =
        run("schema " + table)
            .exits(0)
            .out()
            .lines()
            .filter(line -> line.matches(".*contacts.*\\*.* S .*"))
            .map(line -> line.split(" ")[0])
            .toList();
    assertThat(paths).hasSize(2);

    Result shown =
        run("head %s --set `%s = upper(%<s)` --remove `%s`"
                .formatted(table, paths.get(1), paths.get(0)))
            .exits(0);

    assertThat(shown.out()).contains("\"my-contacts\":[{\"in\":[{\"v\":\"Y\"}]}]");
    assertThat(shown.err()).doesNotContain("Warning");
  }

  @Test
  void onlyColumnsTakesPaths() {
    run(copy + " --only-columns edition,address.city").exits(0);
    assertHolds(
        staging,
        items(
            "{'id':'u1','edition':1,'address':{'city':'X'}}",
            "{'id':'u2','edition':2,'address':{'city':'Y'}}",
            "{'id':'u3','edition':3}"));
  }

  @Test
  void onlyColumnsKeepsTheVersionOfAFilesRecords() {
    run("load "
            + file(USERS)
            + " --partition-key id:S --only-columns tenant --version-attribute edition --table "
            + staging)
        .exits(0);
    assertHolds(
        staging,
        USERS.stream().map(user -> user.only(List.of("id", "tenant", "edition"))).toList());
  }

  @Test
  void aRejectIsNotSetAgainButIsNarrowed() {
    fill(staging, items("{'id':'a'}"));
    String load = " --operation UPDATE --set `n = n + 1` --yes --json --table " + staging;
    String rejects =
        run("load " + file(items("{'id':'a','n':1}", "{'id':'b','n':1,'x':1}")) + load)
            .exits(3)
            .text("rejects");
    aws.open(Connection.OWN, staging).writeBatch(items("{'id':'b'}"), List.of());
    run("load " + rejects + " --remove x" + load).exits(0);
    assertHolds(staging, items("{'id':'a','n':2}", "{'id':'b','n':2}"));
  }

  @Test
  void aDiffFindsAnItemThatHasLeftItsSourcePartition() {
    String source = newName();
    run("copy " + table + " " + source + " --partition-key tenant:S --sort-key id:S").exits(0);
    fill(
        staging, List.of(USERS.get(0), USERS.get(1), USERS.get(2).with(item("{'tenant':'acme'}"))));
    run("diff dynamodb:" + source + " --where `tenant = 'acme'` --plan p.jsonl --table " + staging)
        .exits(3);
    run("apply p.jsonl --yes --table " + staging).exits(0);
    assertHolds(staging, USERS);
  }

  @Test
  void aChangeOfADatasetsTransformReachesItsReplica() {
    replicate("", "");
    run("run d").exits(0);
    replicate("where: tenant = 'acme', only_columns: [edition]", "");
    run("run d").exits(0);
    assertHolds(staging, items("{'id':'u1','edition':1}", "{'id':'u2','edition':2}"));
  }

  @Test
  void aReplicaGetsNothingUnderOtherKeys() {
    replicate("", "");
    run("run d").exits(0);
    replicate("accept: ['leak:id']", "set: [id = hash(id)]");
    assertThat(run("run d").exits(2).err()).contains("other keys");
    assertHolds(staging, USERS);

    run("truncate --yes " + staging).exits(0);
    run("run d --full").exits(0);
    List<Item> masked = itemsOf(staging);
    assertThat(masked).hasSize(3);
    environment.put("DYNAFERRY_MASK_KEY", "another key, which is long enough");
    put("{'id':'u1','changed':true}");
    assertThat(run("run d").exits(2).err()).contains("another mask key");
    assertHolds(staging, masked);
  }

  private void replicate(String ofDataset, String ofTarget) {
    write(
        "dynaferry.yaml",
        """
        datasets: [{name: d, table: %s, send_to: t, %s}]
        targets: [{name: t, table: %s, operation: fme_db_operation, %s}]"""
            .formatted(table, ofDataset, staging, ofTarget));
  }

  @Test
  void aWrongNameInWhereIsAWarning() {
    Result counted = run("count " + table + " --where `tenat = 'acme'`").exits(0);
    assertThat(counted.out().strip()).isEqualTo("0");
    assertThat(counted.err()).contains("tenat", "tenant");
  }

  @Test
  void aFileIsFilteredAndGetsItsKeyFromASet() {
    String file = write("in.csv", "Shop,No,Price\nx,1,2.50\ny,2,0.10\nx,3,0.20\n");
    Result loaded =
        run("load "
                + file
                + " --partition-key id:S --rename Price=price --where `Shop = 'x'` --json --remove Shop,No"
                + " --set `id = Shop || '#' || to_string(No)` --set `price = price + 0.1` --table "
                + staging)
            .exits(0);
    assertThat(loaded.count("filtered")).isOne();
    assertHolds(staging, items("{'id':'x#1','price':2.6}", "{'id':'x#3','price':0.3}"));
  }

  @Test
  void twoItemsThatASetGivesOneKeyStopACopy() {
    assertThat(run(copy + " --set `id = tenant`").exits(2).out()).contains("u1", "u2");
  }

  @Test
  void aDiffComparesWhatEitherSidePasses() {
    fill(staging, List.of(USERS.get(0).with(item("{'tenant':'moved'}")), item("{'id':'u9'}")));
    run("diff dynamodb:"
            + table
            + " --table "
            + staging
            + " --where `tenant = 'acme'` --plan p.jsonl")
        .exits(3);
    run("apply p.jsonl --yes --table " + staging).exits(0);
    assertHolds(staging, List.of(USERS.get(0), USERS.get(1), item("{'id':'u9'}")));
  }

  @Test
  void countGroupsTheLargestFirst() {
    assertThat(run("count " + table).exits(0).out().strip()).isEqualTo("3");
    assertThat(run("count " + table + " --by tenant").exits(0).out().lines())
        .containsExactly("2\t\"acme\"", "1\t\"other\"");
    assertThat(run("count " + table + " --by address.city --json").exits(0).json().get("groups"))
        .hasSize(3);
  }

  @Test
  void countGroupsByAnElementOfAList() {
    fill(staging, items("{'id':'a','l':[1,2]}", "{'id':'b','l':[3,2]}"));
    assertThat(run("count " + staging + " --by l[1]").exits(0).out().strip()).isEqualTo("2\t2");
  }

  @Test
  void headStopsReadingWhenItHasEnough() {
    fill(staging, items(0, 3000, 1));
    Result first = run("head " + staging + " -n 2 --json").exits(0);
    assertThat(first.json().get("items")).hasSize(2);
    assertThat(first.json().path("read_units").asDouble()).isLessThan(2);
    assertThat(run("head " + table + " --where `id = 'u3'` --remove email").exits(0).out().strip())
        .isEqualTo("{\"edition\":3,\"id\":\"u3\",\"tenant\":\"other\"}");
  }

  @ParameterizedTest
  @ValueSource(strings = {"head TABLE", "count TABLE --by id", "export TABLE --to -", "runs"})
  void aClosedPipeEndsACommandQuietly(String command) {
    OutputStream closed =
        new OutputStream() {
          @Override
          public void write(int octet) throws IOException {
            throw new IOException("Broken pipe");
          }
        };
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    Shell shell = Shell.unattended(environment, folder, closed, err);
    assertThat(Cli.run(words(command.replace("TABLE", table)), shell)).as("%s", err).isZero();
    assertThat(err.toString(UTF_8)).doesNotContain("pipe", "Cannot");
  }
}
