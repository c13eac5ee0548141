package dev.dynaferry.job.describe;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.tuple;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Json;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.expression.Scope;
import dev.dynaferry.fake.MaskKeys;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.ItemLimits;
import dev.dynaferry.item.Type;
import dev.dynaferry.item.Value;
import dev.dynaferry.job.JobsOnFakes;
import dev.dynaferry.job.TableCalls;
import dev.dynaferry.job.describe.Description.Finding;
import dev.dynaferry.job.describe.Description.Kind;
import dev.dynaferry.job.describe.Description.Sized;
import dev.dynaferry.job.describe.Description.Subject;
import dev.dynaferry.job.look.Grouping;
import dev.dynaferry.report.Action;
import dev.dynaferry.source.table.TableScan;
import dev.dynaferry.table.TableSettings;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DescribingTest extends JobsOnFakes {
  private static final String KEY = "partition_key: 'PK:S', sort_key: 'SK:S'";

  private final List<Description> described = new ArrayList<>();
  private final List<RunReport> reports = new ArrayList<>();

  private Description describe(boolean all, @Nullable String by, String settings) {
    Grouping grouping = by == null ? null : Grouping.parse(List.of(by)).get(0);
    DescribeJob job =
        new DescribeJob(
            TableScan.of(table, dataset(settings)),
            all,
            grouping,
            new Scope(host.now(), MaskKeys.FIXED),
            described::add);
    reports.add(succeeded(run(Action.DESCRIBE, job.stages())));
    return described.get(described.size() - 1);
  }

  private Description describe() {
    return describe(false, null, "");
  }

  private RunReport report() {
    return reports.get(reports.size() - 1);
  }

  /** Customer 0 has a tenth of the items, and every fourth item is a profile or a note. */
  private static List<Item> shop(int count) {
    return items(
        count,
        i ->
            "{'PK':'CUSTOMER#%s','SK':'%s#%s','total':%s}"
                .formatted(
                    i % 10 == 0 ? 0 : i % 500,
                    i % 4 == 1 ? "NOTE" : "ORDER",
                    i,
                    i == 6002 ? "'" + "9".repeat(900) + "'" : i));
  }

  private static long bytesOf(List<Item> items) {
    return items.stream().mapToLong(ItemLimits::size).sum();
  }

  @Test
  void allReadsEachItemOnceAndCountsExactlyOverStepsThatFail() {
    List<Item> items = shop(8000);
    create(KEY, items);
    tuning = tuning.withStepTime(Duration.ofMillis(1));
    int[] scans = {0};
    TableCalls.Fault fault =
        calls.fail(7, Failure.Kind.UNAVAILABLE, call -> call.is(name, "scan") && ++scans[0] > 24);

    Description all = describe(true, null, "batch_size: 200, max_read_units: 100");

    assertThat(fault.hits()).isEqualTo(7);
    assertThat(all.sampled()).isFalse();
    assertThat(report().counts().read()).isEqualTo(8000);
    assertThat(report().counts().readUnits()).isLessThan(bytesOf(items) / 8192.0 + 0.5 * scans[0]);
    assertThat(all.bytes()).isEqualTo(bytesOf(items));
    assertThat(all.kinds())
        .extracting(Kind::name, Kind::items)
        .containsExactly(tuple("ORDER", 6000L), tuple("NOTE", 2000L));
    assertThat(all.partitions()).isEqualTo(451);
    List<Item> largest =
        items.stream().filter(item -> new Value.Text("CUSTOMER#0").equals(item.get("PK"))).toList();
    assertThat(all.largestPartitions())
        .hasSize(5)
        .first()
        .isEqualTo(new Sized(item("{'PK':'CUSTOMER#0'}"), 800, bytesOf(largest), false));
    assertThat(all.largestItems().get(0).key())
        .isEqualTo(item("{'PK':'CUSTOMER#2','SK':'ORDER#6002'}"));
    assertThat(all.findings())
        .containsExactly(new Finding(Subject.MIXED_TYPES, "total", 1, "ORDER", Type.N));
  }

  @Test
  void aSampleSaysThatItIsOneAndWhereItCutAPartitionShort() {
    create(KEY, items(6000, i -> "{'PK':'A','SK':'" + i + "'}"));
    calls.unwatched(name).refreshHints();

    Description sample = describe();

    assertThat(sample.sampled()).isTrue();
    assertThat(List.of(sample.items(), report().counts().read(), sample.tableItems()))
        .containsExactly(5000L, 5000L, 6000L);
    assertThat(sample.largestPartitions())
        .extracting(Sized::items, Sized::atLeast)
        .containsExactly(tuple(5000L, true));
  }

  @Test
  void aSampleOfLargeItemsIsSmaller() {
    create(
        KEY, items(100, i -> "{'PK':'" + i + "','SK':'a','text':'" + "x".repeat(300_000) + "'}"));

    assertThat(describe(false, null, "max_read_units: unlimited").bytes())
        .isBetween(Sample.MOST_BYTES - (1 << 20), Sample.MOST_BYTES + (1 << 20));
  }

  @Test
  void aSampleKeepsToASmallBudgetAndEndsSoon() {
    create(KEY, items(900, i -> "{'PK':'" + i + "','SK':'a','text':'" + "x".repeat(4000) + "'}"));
    Instant start = host.now();

    assertThat(describe(false, null, "max_read_units: 5").sampled()).isTrue();

    Duration time = Duration.between(start, host.now());
    assertThat(time).isLessThan(Duration.ofSeconds(15));
    assertThat(report().counts().readUnits()).isLessThanOrEqualTo(5.0 * (time.toSeconds() + 1));
  }

  @Test
  void aSmallTableIsReadWholeAndAnEmptyOneHasNoKinds() {
    create(KEY, List.of());
    assertThat(describe())
        .extracting(Description::sampled, Description::kinds)
        .containsExactly(false, List.of());

    put(shop(300));
    assertThat(describe())
        .extracting(Description::sampled, Description::tableItems)
        .containsExactly(false, 300L);
  }

  /** In each template, % stands for the item's number, and the three take turns. */
  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      value = {
        "U#% P,'entity':'user'; U#% O#%,'entity':'order'; U#% O#x%,'entity':'order'; entity",
        "U#% P,'__typename':'U','type':'a'; U#% O#%,'__typename':'O','type':'b'; U#% O#x%,'__typename':'O'; __typename",
        "U#% PROFILE; U#% LINE_ITEM#%; U#% ORDER#%#1; split_part(SK, '#', 1)",
        "U#% PROFILE,'type':'t%'; U#% SETTINGS,'type':'t%'; U#% PROFILE,'type':'t%'; SK",
        "user:% 2026-01-01T10:00:%; order:% 1%; order:% 2%; split_part(PK, ':', 1)",
        "U#% META; O#% META; O#% LINE#%; split_part(PK, '#', 1) || '_' || split_part(SK, '#', 1)",
        "c-% %; c-% %; c-% %;",
        "a%@b.org x%#1; a%@b.org y%#1; a%@b.org z%#1;"
      })
  void guessesWhatTellsKindsApart(
      String first, String second, String third, @Nullable String expected) {
    List<String> templates = List.of(first, second, third);
    create(
        KEY,
        items(
            180,
            i ->
                templates
                    .get(i % 3)
                    .replace("%", "" + i)
                    .replaceFirst("(\\S+) ([^,]+)(.*)", "{'PK':'$1','SK':'$2'$3}")));

    assertThat(describe().kindsBy())
        .isEqualTo(expected == null ? null : new Description.KindsBy(expected, true, true, null));
  }

  @Test
  void byTakesANameAPathOrAnExpressionAndWarnsOfSlips() {
    create(
        KEY,
        items(
            "{'PK':'a','SK':'1','x-y':1,'m':{'k':'p'},'status':'new'}",
            "{'PK':'a','SK':'2','x-y':2}"));

    assertThat(describe(false, "x-y", "").kindsBy())
        .isEqualTo(new Description.KindsBy("\"x-y\"", false, false, null));
    assertThat(describe(false, "m.k", "").kinds())
        .extracting(Kind::name)
        .containsExactly("p", null);
    describe(false, "stauts", "");
    assertThat(warnings(report())).contains("gives no item a value; did you mean status?");
    describe(false, "floor(status)", "");
    assertThat(warnings(report())).contains("floor needs a number");
  }

  @Test
  void findsLocksAddressesAndExpiriesThatNeverTakeEffect() {
    long now = host.now().getEpochSecond();
    List<String> extras =
        List.of(
            "'ttl':" + (now + 60),
            "'ttl':" + (now - 60),
            "'ttl':null",
            "'ttl':" + now * 1000,
            "'ttl':'" + now + "'",
            "'ttl':0",
            "'lock_version':3",
            "'version':1.5",
            "'to':[{'line':'Mail ada@example.org'}]",
            "'package':'left-pad@1.3.0'",
            "'seen':{'ada@example.org':true}");
    create(
        target(KEY).definition(null),
        TableSettings.ofTimeToLive("ttl"),
        items(extras.size(), i -> "{'PK':'" + i + "','SK':'1'," + extras.get(i) + "}"));

    assertThat(describe().findings())
        .containsExactly(
            new Finding(Subject.MIXED_TYPES, "ttl", 1, null, Type.N),
            new Finding(Subject.TTL_NOT_A_NUMBER, "ttl", 1),
            new Finding(Subject.TTL_IN_MILLISECONDS, "ttl", 1),
            new Finding(Subject.TTL_TOO_OLD, "ttl", 1),
            new Finding(Subject.LOCK, "lock_version", 1),
            new Finding(Subject.EMAIL, "seen", 1),
            new Finding(Subject.EMAIL, "to", 1));
  }

  @Test
  void goesOnWithoutTheSettingsThatItMayNotReadAndClaimsNothingOfThem() {
    create(KEY, items("{'PK':'a','SK':'1','expires_at':1900000000}"));
    assertThat(describe().findings())
        .containsExactly(new Finding(Subject.TTL_OFF, "expires_at", 1));

    calls.fail(Failure.Kind.DENIED, call -> call.is(name, "settings", "timeToLive"));
    Description denied = describe();

    assertThat(denied.findings()).isEmpty();
    assertThat(denied.setup().inWords().byName()).containsOnlyKeys("key", "capacity");
    assertThat(warnings(report())).contains("Some settings are left out", "price assumes");
  }

  @Test
  void kindsMayUseOneNameDifferently() {
    create(
        KEY,
        items(
            "{'PK':'a','SK':'A#1','data':1}",
            "{'PK':'a','SK':'A#2','data':null}",
            "{'PK':'a','SK':'B#1','data':'x'}"));

    Description found = describe();

    assertThat(found.findings()).isEmpty();
    assertThat(found.kinds().get(0).attributes().get(2).types())
        .containsExactly(entry(Type.N, 1L), entry(Type.NULL, 1L));
  }

  @Test
  void profilesStopGrowingWhateverTheItemsAndLoseNoValue() {
    create(KEY, List.of());
    Description.Setup setup = describe().setup();
    Lens lens = Lens.of(setup, "kind", new Scope(host.now(), MaskKeys.FIXED));
    Profile profile = new Profile();
    Profile merged = new Profile();
    for (int i = 0; i < 12_000; i++) {
      String word =
          Integer.toString(i, 26)
              .chars()
              .mapToObj(digit -> Character.toString('A' + Character.digit(digit, 26)))
              .collect(Collectors.joining());
      profile.add(
          item(
              "{'PK':'%1$s#1','SK':'%1$s','kind':'k%2$s','a%1$s':1,'%1$s@b.org':1,'%3$s%1$s':1}"
                  .formatted(word, i % 150 + i / 4000 * 1000, "n".repeat(300))),
          lens);
      if ((i + 1) % 6000 == 0) {
        merged.addAll(profile, lens);
        profile = new Profile();
      }
    }
    Description found = merged.describe(setup, false, "kind", false);

    assertThat(found.items()).isEqualTo(12_000);
    assertThat(found.kinds()).hasSize(Profile.MOST_KINDS + 1);
    assertThat(Json.bytes(found)).hasSizeLessThan(100 * Profile.MOST_ATTRIBUTES);
    assertThat(
            found.kinds().stream()
                .mapToLong(
                    kind ->
                        kind.otherValues()
                            + kind.attributes().stream()
                                .mapToLong(Description.Attribute::items)
                                .sum())
                .sum())
        .isEqualTo(6 * 12_000);
  }

  @Test
  void whatHasNoRoomIsStillCountedAndWarnedOf() {
    create(KEY, items(3000, i -> "{'PK':'%1$s','SK':'1','k':'k%1$s','a%1$s':1}".formatted(i)));

    Description found = describe(false, "k", "");

    assertThat(found.items()).isEqualTo(3000);
    assertThat(found.kinds()).last().matches(kind -> kind.rest() && kind.otherValues() > 0);
    assertThat(warnings(report())).contains("more than 100 kinds", "too many attribute names");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "ORDER#2026-01-02#17, ORDER#2026-03-04#18; {ORDER#<date>#<number>=2}",
        "PROFILE, USER#ada@b.org, USER#bo@c.de; {USER#<email>=2, PROFILE=1}",
        "ORG#acme#USER#1, ORG#zeta#USER#x; {ORG#<text>#USER#<text>=2}",
        "user_a-1, user_b-2, LINE_ITEM; {user_<text>=2, LINE_ITEM=1}",
        "abcdefab-0000-4000-8000-000000000001, 1bcdefab-0000-4000-8000-000000000001; {<uuid>=2}",
        "2026-01-02T10:00:00Z, 2026-01-02 10:00; {<time>=2}",
        "a#1, b#1, c#1, d#1, e#1, f#1, g#1, h#1, i#2; {<text>#<number>=9}"
      })
  void keyPatternsAreTheSameInAnyOrder(String keys, String expected) {
    List<String> texts = new ArrayList<>(List.of(keys.split(", ")));
    Random random = new Random(1);
    for (int round = 0; round < 10; round++) {
      Collections.shuffle(texts, random);
      List<KeyPatterns> halves = List.of(new KeyPatterns(), new KeyPatterns());
      texts.forEach(text -> halves.get(random.nextInt(2)).add(text));
      halves.get(0).addAll(halves.get(1));
      assertThat(halves.get(0).counts()).hasToString(expected);
    }
  }
}
