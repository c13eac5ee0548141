package dev.dynaferry.sandbox.deployed;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.aws.Aws;
import dev.dynaferry.cli.Cli;
import dev.dynaferry.cli.console.Shell;
import dev.dynaferry.format.Manifest;
import dev.dynaferry.item.PlainJson;
import dev.dynaferry.item.Value;
import dev.dynaferry.sandbox.iceberg.Trino;
import dev.dynaferry.sandbox.server.Checkout;
import dev.dynaferry.sandbox.server.LocalAws;
import dev.dynaferry.store.FileStore;
import dev.dynaferry.store.FolderStore;
import dev.dynaferry.table.ChangeStream;
import dev.dynaferry.table.Connection;
import dev.dynaferry.table.ScanOptions;
import dev.dynaferry.table.Table;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.output.TeeOutputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the very commands that the tutorial and the examples' READMEs give. */
class CommandLineExamplesTest {
  private static final Pattern LAUNCHER = Pattern.compile("(?:\\.\\./\\.\\./)?dynaferry (.*)");

  private static final Pattern ASSIGNMENT = Pattern.compile("(\\w+)=\\$\\((.*)\\)");
  private static final Pattern STREAM_SWITCH =
      Pattern.compile("aws dynamodb update-table .*--table-name (\\w+) .*StreamViewType=(\\w+)");
  private static final List<String> ANALYTICS_ANSWERS =
      List.of("[[2026-03-02, 19.90], [2026-03-03, 38.20]]", "[[PAID, 102.35]]");

  private record Typed(String command, String stdout) {}

  private final Map<String, String> environment = LocalAws.shared().environment();
  private final List<Table> tables = new ArrayList<>();
  private final List<Typed> typed = new ArrayList<>();

  private final ByteArrayOutputStream printed = new ByteArrayOutputStream();
  @TempDir Path folder;

  @AfterEach
  void dropTheTables() {
    tables.forEach(Table::drop);
  }

  @Test
  void thePriceListUpdatesTwoColumnsAndKeepsTheRest() throws Exception {
    assertThat(itemsAfter("price-list", "Catalogue"))
        .containsExactlyInAnyOrder(
            "{'name':'Espresso cup','price':6.9,'size':{'ml':80},'sku':'00417','stock':110}",
            "{'name':'Milk jug','price':13.5,'size':{'ml':600},'sku':'00533','stock':0}",
            "{'colours':['chrome','black'],'name':'Lever machine','price':1299,'sku':'01290','stock':3}",
            "{'name':'Tamper','price':22.9,'sku':'01311','stock':48}");
  }

  @Test
  void theChangesFileDeletesASampleOfAddressesAndUpdatesTheRest() throws Exception {
    assertThat(itemsAfter("addresses", "Addresses"))
        .hasSize(6)
        .allMatch(item -> item.contains("'status':'checked'"))
        .noneMatch(item -> item.contains("Dogwood") || item.contains("Juniper"))
        .contains(
            "{'_count':0,'address_id':'a-7f31','postcode':'01701','status':'checked','street':'12 Alder Road'}")
        .containsExactlyInAnyOrderElementsOf(items(open("AddressBook")));
  }

  @Test
  void thePricesAreShownAppliedAndUndoneAndTheNewStockStays() throws Exception {
    assertThat(itemsAfter("price-review", "Teas"))
        .containsExactlyInAnyOrder(
            "{'name':'Green tea','price':12.5,'sku':'A-1','stock':38}",
                "{'name':'Black tea','price':9.9,'sku':'A-2','stock':25}",
            "{'name':'Teapot','price':34,'sku':'B-1','stock':0}",
                "{'name':'Strainer','price':4.2,'sku':'B-2','stock':80}");
    assertThat(printed.toString(UTF_8)).contains(blocks("text").toList());
    assertThat(folder.resolve("changes.csv"))
        .content()
        .contains("changed,sku=B-1,price,34,3.5,N,N");
  }

  @Test
  void theAddressesGetTheirValuesFromJustBeforeTheReleaseAndLaterWritesStay() throws Exception {
    assertThat(itemsAfter("repair", "Customers"))
        .hasSize(121)
        .noneMatch(item -> item.contains("'@"))
        .contains(
            "{'email':'moved@example.org','id':'c003','visits':3}",
            "{'email':'c007@example.com','id':'c007','visits':99}",
            "{'id':'c500','visits':1}")
        .anyMatch(item -> item.contains("'mended@example.org','id':'c009'"));
    assertThat(printed.toString(UTF_8)).contains(blocks("text").toList());
    assertThat(outputsOf("history").get(0).lines())
        .hasSize(51)
        .filteredOn(line -> line.contains("email:"))
        .hasSize(50);
  }

  @Test
  void theBackfillIsShownAppliedCountedAndUndone() throws Exception {
    List<String> undone = itemsAfter("backfill", "Shop");

    assertThat(printed.toString(UTF_8))
        .contains(blocks("text").toList())
        .contains("This will change 4 items", "where names custNote, which no item");
    assertThat(outputsOf("count"))
        .containsExactly("4\n", "0\n", "3\t\"acme#PAID\"\n1\t\"acme#NEW\"\n1\t\"globex#NEW\"\n");
    assertThat(undone)
        .hasSize(7)
        .contains(
            "{'PK':'ORDER#1','custNote':'Leave at the door','entity':'ORDER','status':'PAID','tenant':'acme'}")
        .filteredOn(item -> item.contains("'GSI2PK'") || item.contains("'note'"))
        .containsExactly(
            "{'GSI2PK':'acme#PAID','PK':'ORDER#5','entity':'ORDER','note':'Ring twice','status':'PAID','tenant':'acme'}");
  }

  @Test
  void oneTenantIsCopiedMaskedAndASecondCopyWritesNothing() throws Exception {
    Table source = open("Accounts");

    List<String> staging = itemsAfter("masked-copy", "AccountsStaging").stream().sorted().toList();

    assertThat(staging)
        .map(item -> item.replaceAll("[0-9a-f]{24,}", "HEX"))
        .containsExactlyInAnyOrder(
            "{'GSI1PK':'EMAIL#HEX@example.com','PK':'USER#1','SK':'PROFILE','address':{'country':'US'},'email':'HEX@example.com','login':'HEX','phones':[{'kind':'home','number':'**********01'},{'kind':'work','number':'**********11'}],'tenant':'acme'}",
            "{'GSI1PK':'EMAIL#HEX@example.com','PK':'USER#2','SK':'PROFILE','address':{'country':'CA'},'email':'HEX@example.com','login':'HEX','tenant':'acme'}",
            "{'PK':'TEAM#1','SK':'MEMBER#HEX@example.com','role':'owner','tenant':'acme'}",
            "{'PK':'USER#1','SK':'ORDER#1','note':'Send the invoice to HEX@example.com.','tenant':'acme','total':19.9}");
    String first =
        staging.stream()
            .filter(item -> item.contains("phones"))
            .findFirst()
            .orElseThrow()
            .replaceAll(".*'email':'(.*?)'.*", "$1");
    assertThat(staging.toString())
        .contains("EMAIL#" + first, "MEMBER#" + first)
        .doesNotContain("to " + first);
    assertThat(outputsOf("head").get(0).replace('"', '\'').lines())
        .containsExactlyInAnyOrderElementsOf(staging);
    assertThat(outputsOf("copy").get(0)).contains("6 read, 4 written", "2 filtered");
    assertThat(outputsOf("copy").get(1)).contains("4 unchanged", " 0 write units");
    assertThat(items(source)).hasSize(6).noneMatch(item -> item.contains("@example.com"));
  }

  @Test
  void fourMigrationsReachBothEnvironmentsAndThreeAreUndoneInOne() throws Exception {
    Table staging = open("ShopStaging");
    List<String> production = itemsAfter("migrations", "Shop");

    assertThat(folder.resolve("summary.md")).content().contains(blocks("text").toList());
    assertThat(printed.toString(UTF_8)).contains("Table Shop has no pending migration");
    assertThat(items(staging))
        .hasSize(7)
        .anyMatch(item -> item.contains("'tier':'gold'"))
        .anyMatch(item -> item.contains("'tier':'basic'"))
        .contains(
            "{'GSI2PK':'acme#PAID','PK':'CUSTOMER#1','SK':'ORDER#2026-01-09#17','entity':'ORDER','orderId':'17','placed':'2026-01-09','status':'PAID','tenant':'acme','version':5}");
    assertThat(production)
        .hasSize(9)
        .noneMatch(item -> item.matches(".*(tier|GSI2PK|ORDER#2026).*"))
        .anyMatch(item -> item.contains("'SK':'express'"));
  }

  @Test
  void duckDbGivesTheRevenueByDayAndAnOrderAsItWas() throws Exception {
    itemsAfter("analytics", "Store");
    List<String> answers = new ArrayList<>();

    try (var duckDb = DriverManager.getConnection("jdbc:duckdb:");
        var statement = duckDb.createStatement()) {
      for (String sql : analyticsQueries(1)) {
        if (statement.execute(sql.replace("'lake/", "'" + folder + "/lake/"))) {
          List<List<String>> rows = new ArrayList<>();
          for (var found = statement.getResultSet(); found.next(); ) {
            rows.add(List.of(found.getString(1), found.getString(2)));
          }
          answers.add(rows.toString());
        }
      }
    }

    assertThat(answers).isEqualTo(ANALYTICS_ANSWERS);
    assertThat(printed.toString(UTF_8)).contains(blocks("text").toList()).contains("ORDER#0007");
  }

  @Test
  @Tag("outside")
  void trinoGivesTheRevenueByDayAndAnOrderAsItWas() throws Exception {
    itemsAfter("analytics", "Store");

    assertThat(
            Trino.ask(
                folder,
                Map.of("store_order", folder.resolve("lake/Store/iceberg/order")),
                analyticsQueries(0)))
        .isEqualTo(ANALYTICS_ANSWERS);
  }

  /**
   * The statements of one of the README's blocks of SQL, with the first export's time for last
   * Tuesday.
   */
  private List<String> analyticsQueries(int block) throws IOException {
    FileStore lake = new FolderStore(folder.resolve("lake/Store"));
    Manifest first =
        Manifest.find(lake, "runs/" + lake.folders("runs").get(0) + "/manifest.json").orElseThrow();
    String time = first.time().plusMillis(1).toString().replace('T', ' ').replace("Z", "");
    String sql =
        Files.readString(folder.resolve("README.md")).split("```sql\n")[block + 1].split("```")[0];
    return List.of(sql.replace("2026-03-03 23:59:59", time).split(";\n"));
  }

  /** Leaves out its first section, which starts a sandbox, and those that need a stack. */
  @Test
  void theTutorialPrintsWhatItShows() throws Exception {
    String page = Files.readString(Checkout.root().resolve("docs/tutorial.md"));
    Files.writeString(
        folder.resolve("README.md"),
        page.substring(page.indexOf("## Create a table"), page.indexOf("## Use the deployed")));
    Table products = open("Products");
    Table teas = open("TeaCatalogue");
    typeTheReadme();
    assertThat(printed.toString(UTF_8)).contains(blocks("text").toList());
    assertThat(items(products)).contains("{'name':'Teapot','price':34,'sku':'B-1','stock':5}");
    assertThat(items(teas)).hasSize(2).noneMatch(item -> item.contains("stock"));
  }

  /** What each use of a command has printed on stdout. */
  private List<String> outputsOf(String command) {
    return typed.stream()
        .filter(each -> each.command().equals(command))
        .map(Typed::stdout)
        .toList();
  }

  /** The lines of the README's blocks in one language, with continued ones joined. */
  private Stream<String> blocks(String language) throws IOException {
    return Pattern.compile("(?s)```" + language + "\n(.*?)```")
        .matcher(Files.readString(folder.resolve("README.md")))
        .results()
        .flatMap(block -> block.group(1).replace("\\\n", "").lines());
  }

  /**
   * Types a command, and agrees to its question. RUN stands for the last run that can be undone.
   */
  private int type(String command) {
    String run =
        Pattern.compile("dynaferry undo (\\S+)")
            .matcher(printed.toString(UTF_8))
            .results()
            .map(found -> found.group(1))
            .reduce("", (earlier, later) -> later);
    List<String> arguments =
        Pattern.compile("\"([^\"]*)\"|(\\S+)")
            .matcher(command.replace("RUN", run))
            .results()
            .map(word -> word.group(word.group(1) == null ? 2 : 1))
            .toList();
    ByteArrayOutputStream stdout = new ByteArrayOutputStream();
    int exitCode =
        Cli.run(
            arguments,
            Shell.unattended(environment, folder, new TeeOutputStream(stdout, printed), printed)
                .withInput(new ByteArrayInputStream("y\n".getBytes(UTF_8)), true));
    typed.add(new Typed(arguments.get(0), stdout.toString(UTF_8)));
    return exitCode;
  }

  /** A table that is dropped after the test. */
  private Table open(String name) {
    Table table = Aws.fromEnvironment(environment).open(Connection.OWN, name);
    tables.add(table);
    return table;
  }

  private List<String> itemsAfter(String example, String tableName) throws Exception {
    Table table = open(tableName);
    FileUtils.copyDirectory(
        Checkout.root().resolve("examples").resolve(example).toFile(), folder.toFile());
    typeTheReadme();
    return items(table);
  }

  private void typeTheReadme() throws IOException, InterruptedException {
    Map<String, String> variables = new HashMap<>();
    for (String typedLine : blocks("sh").filter(line -> !line.startsWith("cd ")).toList()) {
      String line = typedLine;
      for (Map.Entry<String, String> variable : variables.entrySet()) {
        line = line.replace("$" + variable.getKey(), variable.getValue());
      }
      Matcher launched = LAUNCHER.matcher(line);
      Matcher assigned = ASSIGNMENT.matcher(line);
      Matcher streamed = STREAM_SWITCH.matcher(line);
      if (assigned.matches()) {
        byte[] value = bash(assigned.group(2)).getInputStream().readAllBytes();
        variables.put(assigned.group(1), new String(value, UTF_8).strip());
      } else if (streamed.matches()) {
        // The build does not need the AWS CLI.
        LocalAws.shared()
            .turnStreamOn(streamed.group(1), ChangeStream.View.valueOf(streamed.group(2)));
      } else {
        assertThat(launched.matches() ? type(launched.group(1)) : bash(line).waitFor())
            .as("%s%n%s", line, printed.toString(UTF_8))
            .isEqualTo(line.contains(" diff ") || line.contains(" rewind ") ? 3 : 0);
      }
    }
  }

  private Process bash(String line) throws IOException {
    return new ProcessBuilder("bash", "-c", line).directory(folder.toFile()).start();
  }

  /** The table's items as plain JSON, in single quotes. */
  private static List<String> items(Table table) {
    return table.scan(ScanOptions.CONSISTENT, 0, 1, null, 1000).items().stream()
        .map(item -> PlainJson.text(new Value.MapOf(item.attributes())).replace('"', '\''))
        .toList();
  }
}
