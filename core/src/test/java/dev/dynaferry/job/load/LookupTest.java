package dev.dynaferry.job.load;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Lists;
import dev.dynaferry.config.ConfigRules;
import dev.dynaferry.config.Pacing;
import dev.dynaferry.config.ReadSettings;
import dev.dynaferry.contract.StoredText;
import dev.dynaferry.engine.run.RunPaths;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.expression.BadExpression;
import dev.dynaferry.expression.Expression;
import dev.dynaferry.expression.Scope;
import dev.dynaferry.fake.MaskKeys;
import dev.dynaferry.item.Item;
import dev.dynaferry.job.JobsOnFakes;
import dev.dynaferry.job.SourceTable;
import dev.dynaferry.job.load.input.FileInput;
import dev.dynaferry.job.load.input.FollowedCopy;
import dev.dynaferry.job.load.input.OwnItems;
import dev.dynaferry.job.load.input.TableInput;
import dev.dynaferry.report.Report;
import dev.dynaferry.report.RunStatus;
import dev.dynaferry.source.file.Inputs;
import dev.dynaferry.table.Connection;
import dev.dynaferry.table.Table;
import dev.dynaferry.table.TableSettings;
import dev.dynaferry.transform.Transform;
import dev.dynaferry.transform.Transformer;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Transforms that read a second input by key. */
class LookupTest extends JobsOnFakes {
  private static final String SET_TIER = "set: [\"tier = lookup('tiers', customer, 'tier')\"]";

  @BeforeEach
  void createOrders() {
    create(
        "partition_key: 'id:N'",
        items("{'id':1,'customer':'ada'}", "{'id':2,'customer':'bob','tier':'old'}", "{'id':3}"));
  }

  private LookupSource fromFile(String fileName, String... lines) {
    return new LookupSource(
        "tiers",
        new FileInput(Inputs.discover(List.of(file(fileName, lines)), stores)),
        "customer");
  }

  private LookupSource csv(String... lines) {
    return fromFile("tiers.csv", lines);
  }

  private LookupSource fromTable(List<Item> items) {
    Table other = tables.open(Connection.OWN, "Tiers");
    other.create(target("partition_key: 'n:N'").definition(null), TableSettings.NONE);
    host.sleep(Duration.ofMinutes(1));
    Lists.split(items, (items.size() + 24) / 25)
        .forEach(batch -> other.writeBatch(batch, List.of()));
    return new LookupSource(
        "tiers", new TableInput(new SourceTable(Connection.OWN, "Tiers"), null), "customer");
  }

  private LoadSpec updating(String settings, LookupSource... lookups) {
    return LoadSpec.of(target(settings), OwnItems.TO_UPDATE).withLookups(List.of(lookups));
  }

  /** The error of a run that has written nothing. */
  private String refusal(LoadSpec spec) {
    RunReport report = run(spec);
    assertThat(report.exitCode()).isEqualTo(2);
    assertThat(calls.itemsWritten(name)).isZero();
    return report.error();
  }

  @Test
  void anUpdateTakesTypedValuesAndLeavesItemsWithoutARow() {
    RunReport report =
        succeeded(
            run(
                updating(
                    "set: [\"tier = lookup('tiers', customer, 'tier'), off = lookup('tiers', customer, 'off'), zip = lookup('tiers', customer, 'zip')\"]",
                    csv(
                        "\uFEFFCustomer;Tier;off;zip;note",
                        "ada;gold;0,5;01234;x",
                        "eve;tin;1,25;99999;y"))));

    assertThat(stored())
        .containsExactlyInAnyOrderElementsOf(
            items(
                "{'id':1,'customer':'ada','tier':'gold','off':0.5,'zip':'01234'}",
                "{'id':2,'customer':'bob','tier':'old'}",
                "{'id':3}"));
    assertThat(report.counts().read()).isEqualTo(3);
    assertThat(report.get(Report.COLUMN_TYPES)).isEmpty();
  }

  @Test
  void textFindsItsOwnSpellingAndANumberFindsAny() {
    put(
        items(
            "{'id':1,'customer':42}",
            "{'id':2,'customer':'42'}",
            "{'id':3,'customer':7}",
            "{'id':4,'customer':'7'}",
            "{'id':5,'customer':'007'}",
            "{'id':6,'customer':1.5}",
            "{'id':7,'customer':4}",
            "{'id':8,'customer':null}"));

    succeeded(run(updating(SET_TIER, csv("customer,tier", "42,a", "007,b", "1.50,c", "420,d"))));

    assertThat(
            stored().stream()
                .filter(item -> item.get("tier") != null)
                .map(item -> item.without(List.of("customer"))))
        .containsExactlyInAnyOrderElementsOf(
            items(
                "{'id':1,'tier':'a'}",
                "{'id':2,'tier':'a'}",
                "{'id':3,'tier':'b'}",
                "{'id':5,'tier':'b'}",
                "{'id':6,'tier':'c'}"));
  }

  @Test
  void aKeyThatASpreadsheetHasRespeltStopsTheRunUnlessItIsAccepted() {
    put(items("{'id':1,'customer':'007'}", "{'id':2,'customer':'101'}", "{'id':3,'customer':'5'}"));
    LookupSource respelt = csv("customer,tier", "7,a", "101.0,b", "5,c");

    assertThat(refusal(updating(SET_TIER, respelt)))
        .contains("Cannot update 2 items", "--accept damage:customer");
    assertThat(refusal(updating(SET_TIER, fromFile("long.csv", "customer,tier", "1.23457E+11,a"))))
        .contains("long.csv line 2", "rounded");

    succeeded(run(updating(SET_TIER + ", accept: ['damage:customer']", respelt)));
    assertThat(stored())
        .filteredOn(item -> item.get("tier") != null)
        .containsExactly(item("{'id':3,'customer':'5','tier':'c'}"));
  }

  @Test
  void aNumberWithTwoSpellingsAndAKeyThatIsAListAreErrors() {
    put(items("{'id':1,'customer':7}", "{'id':2,'customer':[1]}"));

    assertThat(refusal(updating(SET_TIER, csv("customer,tier", "7,a", "007,b"))))
        .contains("Cannot update 2 items", "spells in several ways", "has type L");
  }

  @Test
  void manyRowsOfATableAreFoundWhateverWhereSaysOfTheItems() {
    put(items(900, i -> "{'id':%s,'n':1,'customer':'c%s'}".formatted(i, 2 * i)));
    LookupSource tiers =
        fromTable(items(1800, i -> "{'n':%s,'customer':'c%s','tier':%s}".formatted(i, i, i)));

    succeeded(run(updating(SET_TIER + ", where: n = 1", tiers)));

    assertThat(stored())
        .containsExactlyInAnyOrderElementsOf(
            items(
                900, i -> "{'id':%s,'n':1,'customer':'c%s','tier':%s}".formatted(i, 2 * i, 2 * i)));
  }

  @Test
  void aMoveTakesItsNewKeysFromALookup() {
    LoadSpec move =
        updating(
                "where: \"lookup('tiers', customer)\", set: [\"id = lookup('tiers', customer, 'to')\"]",
                csv("customer,to", "ada,11"))
            .with(OwnItems.TO_MOVE);

    succeeded(run(move));

    assertThat(stored()).hasSize(3).contains(item("{'id':11,'customer':'ada'}"));
  }

  @Test
  void aLoadRemovesWhatHasNoRow() {
    String input = file("in.csv", "id,customer,tier", "8,ada,x", "9,bob,x");

    succeeded(
        run(
            spec(SET_TIER + ", operation: PUT", input)
                .withLookups(
                    List.of(fromFile("tiers.jsonl", "{'customer':'ada','tier':{'level':1}}")))));

    assertThat(stored())
        .contains(
            item("{'id':8,'customer':'ada','tier':{'level':1}}"),
            item("{'id':9,'customer':'bob'}"));
  }

  @Test
  void aResumedRunAndAChangeThatIsPlannedAgainSeeTheRowsOfTheStart() {
    LoadSpec spec = updating(SET_TIER, csv("customer,tier", "ada,gold", "eve,tin"));
    calls.fail(Failure.Kind.DENIED, call -> call.writesItemsOf(name));
    RunReport stopped = run(spec);
    assertThat(stopped.status()).isEqualTo(RunStatus.FAILED);
    calls.leaveAlone();
    csv("customer,tier", "ada,changed", "eve,changed", "bob,changed");
    put(items("{'id':1,'customer':'eve'}"));

    succeeded(resume(stopped, Pacing.UNCHANGED));

    assertThat(stored())
        .contains(
            item("{'id':1,'customer':'eve','tier':'tin'}"),
            item("{'id':2,'customer':'bob','tier':'old'}"));
  }

  @Test
  void aFinishedDeleteKeepsNoRowsNorTheirUploadedFile() {
    String upload = new RunPaths("sink").uploads() + "x/gone.csv";
    store.put(upload, "customer\nada\nnobody-here\n".getBytes(UTF_8));
    var gone = new FileInput(Inputs.of(store.locate(""), store.stat(upload).orElseThrow(), stores));

    succeeded(
        run(
            LoadSpec.of(
                    target("undo: false, where: \"lookup('gone', customer)\""), OwnItems.TO_DELETE)
                .withLookups(List.of(new LookupSource("gone", gone, "customer")))));

    assertThat(stored()).hasSize(2).noneMatch(item -> item.toString().contains("ada"));
    assertThat(StoredText.within(folder.resolve("root")).toString()).doesNotContain("nobody-here");
    assertThat(store.list(new RunPaths("sink").staging("files/"))).isEmpty();
  }

  @Test
  void aFileIsReadWithTheLookupsOwnSettings() throws IOException {
    Path file =
        Files.write(
            folder.resolve("tiers.csv"),
            "ada;gr\u00fcn;1,500;7\nbob;n/a;2,250;8\n".getBytes(ISO_8859_1));
    ReadSettings read =
        ReadSettings.fromFlags(
            Map.of(
                "--header",
                List.of("customer,tier,off,zip"),
                "--encoding",
                List.of("windows-1252"),
                "--decimal-separator",
                List.of(","),
                "--missing",
                List.of("n/a"),
                "--column",
                List.of("zip:S")));

    succeeded(
        run(
            updating(
                "set: [\"tier = lookup('tiers', customer, 'tier'), off = lookup('tiers', customer, 'off'), zip = lookup('tiers', customer, 'zip')\"]",
                new LookupSource(
                    "tiers",
                    new FileInput(Inputs.discover(List.of(file.toString()), stores)),
                    "customer",
                    read))));

    assertThat(stored())
        .containsExactlyInAnyOrderElementsOf(
            items(
                "{'id':1,'customer':'ada','tier':'gr\u00fcn','off':1.5,'zip':'7'}",
                "{'id':2,'customer':'bob','tier':'old','off':2.25,'zip':'8'}",
                "{'id':3}"));
    assertThatThrownBy(
            () -> new LookupSource("tiers", fromTable(items("{'n':1}")).from(), "n", read))
        .hasMessageContaining("it is a table");
  }

  @ParameterizedTest
  @ValueSource(strings = {" ada", "ada ", "ada\u00a0"})
  void aKeyWithASpaceBesideItIsNotSilentlyMissed(String key) {
    LookupSource tiers = csv("customer,tier", key + ",gold");

    assertThat(refusal(updating(SET_TIER, tiers)))
        .contains("line 2", "space", "--accept damage:customer");
    succeeded(run(updating(SET_TIER + ", accept: ['damage:customer']", tiers)));
  }

  @Test
  void anUnknownLookupOrColumnStopsTheRun() {
    assertThat(refusal(updating(SET_TIER)))
        .contains("no such lookup", "--lookup 'tiers=FILE by COLUMN'");
    assertThat(
            refusal(
                updating(SET_TIER.replace("'tiers'", "'teirs'"), csv("customer,tier", "ada,gold"))))
        .contains("did you mean tiers?");
    assertThat(refusal(updating(SET_TIER, csv("customer,tiere", "ada,gold"))))
        .contains("has the column", "did you mean tiere?");
    assertThat(refusal(updating(SET_TIER, csv("client,tier", "ada,gold"))))
        .contains("Cannot use the lookup", "[customer]", "by customer --FLAG VALUE");
    assertThat(refusal(updating(SET_TIER, fromFile("tiers.jsonl", "{'costumer':'ada','tier':1}"))))
        .contains("did you mean costumer?");
  }

  @Test
  void aColumnMayBeEmptyOrAcceptedAndALookupThatFindsNothingIsWarnedOf() {
    assertThat(warnings(succeeded(run(updating(SET_TIER, csv("customer,tier", "ada,", ",gold"))))))
        .contains("1 row cannot be found")
        .doesNotContain("no row for any");
    assertThat(
            warnings(
                succeeded(
                    run(
                        updating(
                            SET_TIER + ", accept: ['unknown:tier']",
                            fromTable(items("{'n':1,'customer':'USER#ada'}")))))))
        .contains("has no row for any item");
    assertThat(warnings(succeeded(run(updating(SET_TIER, csv("customer,tier"))))))
        .contains("has no row for any item");
  }

  @Test
  void repeatedKeysAndUnreadableRowsAreListed() {
    LookupSource repeats = csv("customer,tier", "ada,a", "bob,b", "ada,c", "bob,d", "bob,e");
    assertThat(refusal(updating(SET_TIER, repeats)))
        .contains("2 keys are repeated", "tiers.csv line 2 and tiers.csv line 4", "bob");
    assertThat(refusal(updating(SET_TIER + ", scrub: [email]", repeats)))
        .contains("line 3")
        .doesNotContain("ada", "bob");
    assertThat(refusal(updating(SET_TIER, csv("customer,tier", "ada,a,b", "bob,b", "eve,c,d"))))
        .contains("2 rows cannot be read", "line 2", "line 4");
  }

  @Test
  void aMaskOfALookedUpValueHidesThatValueAndNotItsKey() {
    LookupSource mails = csv("customer,mail", "customer-1,ada@tea.example");
    LoadSpec copy =
        LoadSpec.of(
                target("operation: PUT, set: [\"mail = hash(lookup('tiers', customer, 'mail'))\"]"),
                fromTable(items("{'n':1,'id':9,'customer':'customer-1'}")).from())
            .withLookups(List.of(mails));

    succeeded(run(copy));
    assertThat(stored().toString()).contains("customer-1", "mail").doesNotContain("ada@");

    tables
        .open(Connection.OWN, "Tiers")
        .writeBatch(
            items("{'n':1,'id':9,'customer':'customer-1','note':'ada@tea.example'}"), List.of());
    assertThat(run(copy).error()).contains("still in note").doesNotContain("ada@");
  }

  @Test
  void aChangeIsRepeatableUnlessItAltersItsOwnKey() {
    Scope scope = new Scope(Instant.EPOCH, MaskKeys.FIXED);
    Predicate<String> repeatable =
        set ->
            new Transformer(Transform.of(target(set).transform()), scope)
                .transform()
                .isRepeatable();

    assertThat(repeatable).accepts(SET_TIER).rejects(SET_TIER.replace("tier =", "customer ="));
  }

  @Test
  void whatCannotHaveALookupRefusesOne() {
    assertThat(export(SET_TIER).error()).contains("--lookup");
    assertThatThrownBy(
            () ->
                ConfigRules.checkDeployable(
                    List.of(dataset(SET_TIER)), List.of(target(SET_TIER + ", operation: PUT"))))
        .hasMessageContainingAll(
            "dataset data: lookup() cannot be deployed",
            "target sink: lookup() cannot be deployed");
    LoadSpec follower =
        updating(SET_TIER, csv("customer,tier"))
            .with(
                new TableInput(
                    new SourceTable(Connection.OWN, "Other"), new FollowedCopy(null, null)));
    assertThat(refusal(follower)).contains("--follow");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"lookup(tiers, id)", "lookup('tiers', 'id')", "lookup('tiers', id, tier)"})
  void aSlipWithQuotesIsAMistakeInTheSyntax(String text) {
    assertThatThrownBy(() -> Expression.parse(text))
        .isInstanceOf(BadExpression.class)
        .hasMessageContaining("ingle quotes");
  }

  /** Each file's end is cut off, so whatever read that far would fail otherwise. */
  @ParameterizedTest
  @CsvSource({"1200000, 0, 'over 1,000,000 rows'", "400, 300000, over 50 MB"})
  void oneBeyondTheLimitIsRefusedBeforeItsEnd(int rows, int width, String excess)
      throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out = new BufferedOutputStream(new GZIPOutputStream(bytes))) {
      out.write("customer,tier\n".getBytes(UTF_8));
      byte[] row = ("k," + "x".repeat(width) + "\n").getBytes(UTF_8);
      for (int i = 0; i < rows; i++) {
        out.write(row);
      }
    }
    Path file =
        Files.write(
            folder.resolve("large.csv.gz"), Arrays.copyOf(bytes.toByteArray(), bytes.size() - 20));
    var large = new FileInput(Inputs.discover(List.of(file.toString()), stores));

    assertThat(refusal(updating(SET_TIER, new LookupSource("tiers", large, "customer"))))
        .contains(excess);
  }
}
