package dev.dynaferry.job.past;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.base.TimeSpan;
import dev.dynaferry.engine.Tuning;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.fake.StreamModel;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.PlainJson;
import dev.dynaferry.item.Value;
import dev.dynaferry.report.Report;
import dev.dynaferry.source.past.ChangeWindow;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random histories, held to {@link RewindModel}. */
class RewindPropertyTest extends PastOnFakes {
  private static final List<String> ATTRIBUTES = List.of("a", "b", "c");
  private static final String LOCK = "version";
  private static final int KEYS = 14;

  /** How much too early the stream may date a write. */
  private static final Duration BLUR = Duration.ofSeconds(20);

  private final Map<String, Map<String, Long>> items = new HashMap<>();
  private final List<RewindModel.Write> writes = new ArrayList<>();
  private Random random;
  private boolean locks;
  private boolean streams;

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("rewind.seeds", 30));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void equalsTheModelFromTheStream(int seed) {
    check(seed, true);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void equalsTheModelFromExports(int seed) {
    check(seed, false);
  }

  private void check(int seed, boolean fromStream) {
    random = new Random(seed * 7919L + 13);
    streams = fromStream;
    locks = random.nextBoolean();
    tuning = new Tuning(2, Duration.ofSeconds(10), 1 << 10, 2 << 10, 3, 4, true);
    TimeSpan span = makeHistory();
    Set<Item> beforeRewind = stored();
    boolean filters = random.nextBoolean();
    List<String> columns = random.nextInt(3) == 0 ? List.of("a", "b") : List.of();
    Predicate<RewindModel.Write> chosen =
        write ->
            span.contains(write.time())
                && !write.expired()
                && (!filters || !Objects.equals(RewindModel.valueIn(write.after(), "c"), 1L))
                && (columns.isEmpty()
                    || (!write.isOfWholeItem() && columns.stream().anyMatch(write::touches)));
    List<RewindModel.Write> shown =
        streams ? writes : RewindModel.asExported(writes, span.split(Duration.ofHours(24)));
    RewindModel model =
        new RewindModel(items, shown, chosen, columns.isEmpty() ? ATTRIBUTES : columns);

    RunReport report =
        succeeded(
            rewind(
                new ChangeWindow(span, null, BUCKET),
                "accept: ['unknown:new.c', 'unknown:a', 'unknown:b'], lock_attribute: "
                    + (locks ? LOCK : "none")
                    + (filters ? ", where: new.c IS MISSING OR new.c <> 1" : "")
                    + (columns.isEmpty() ? "" : ", only_columns: " + columns)));

    assertThat(withoutLock(stored()))
        .isEqualTo(
            withoutLock(
                model.items.entrySet().stream()
                    .map(each -> itemOf(each.getKey(), each.getValue()))
                    .collect(Collectors.toSet())));
    assertThat(report.get(Report.READ_FROM)).contains(streams ? "stream" : "exports");
    assertThat(report.get(Report.WINDOW_CHANGES).orElseThrow().chosen())
        .isEqualTo(shown.stream().filter(chosen).count());
    assertThat(report.counts().rejected()).isEqualTo(model.conflicts);
    assertThat(report.counts().written() + report.counts().deleted()).isEqualTo(model.changed);
    assertThat(exportedFiles()).isEmpty();
    if (locks) {
      stored().stream()
          .filter(item -> !beforeRewind.contains(item))
          .forEach(this::assertLockIsAboveAnyThatItHad);
    }
    if (model.changed > 0) {
      succeeded(undo(report));
    }
    assertThat(withoutLock(stored())).isEqualTo(withoutLock(beforeRewind));
  }

  /** Since its last creation, at which the application starts again from 1. */
  private void assertLockIsAboveAnyThatItHad(Item item) {
    String id = PlainJson.display(item.get("id"));
    long last =
        writes.stream()
            .filter(write -> write.id().equals(id) && write.after() != null)
            .reduce((earlier, later) -> later)
            .orElseThrow()
            .after()
            .get(LOCK);
    // An export does not show the number that an item had reached when it was removed.
    if (streams || items.containsKey(id)) {
      assertThat(Long.parseLong(PlainJson.display(item.get(LOCK)))).isGreaterThan(last);
    }
  }

  private TimeSpan makeHistory() {
    createWith();
    if (streams) {
      turnStreamOn();
      StreamModel stream = fake().streamControls();
      stream.blurTimes(BLUR);
      stream.emptyPages(0, 2);
      stream.shortPages(1 + random.nextInt(9));
      stream.delayChildren(Duration.ofSeconds(random.nextInt(900)));
    } else {
      turnRecoveryOn();
    }
    Duration pause = Duration.ofSeconds(random.nextInt(3) == 0 ? streams ? 600 : 7000 : 8);
    writeSome(KEYS * 2, Duration.ofSeconds(random.nextInt(2) == 0 ? 900 : 3));
    Instant from = edge();
    writeSome(10 + random.nextInt(50), pause);
    host.sleep(streams ? Duration.ZERO : Duration.ofMinutes(15));
    Instant to = edge();
    // After the window, an item is judged by its values, which one write is enough to show.
    IntStream.range(0, KEYS).filter(id -> random.nextInt(3) == 0).forEach(this::write);
    host.sleep(Duration.ofSeconds(random.nextInt(200)));
    return new TimeSpan(from, to);
  }

  /** A time across which no write is dated. */
  private Instant edge() {
    host.sleep(Duration.ofSeconds(1));
    Instant edge = host.now();
    host.sleep(BLUR);
    return edge;
  }

  private void writeSome(int count, Duration longestPause) {
    for (int i = 0; i < count; i++) {
      write(random.nextInt(KEYS));
      host.sleep(Duration.ofSeconds(random.nextLong(longestPause.toSeconds())));
      if (streams && random.nextInt(12) == 0) {
        if (random.nextBoolean()) {
          fake().streamControls().split();
        } else {
          fake().streamControls().rollOver();
        }
      }
    }
  }

  private void write(int number) {
    String id = "k" + number;
    Map<String, Long> before = items.get(id);
    boolean removes = before != null && random.nextInt(7) == 0;
    boolean expires = removes && random.nextInt(3) == 0;
    Map<String, Long> after = removes ? null : changed(before);
    if (Objects.equals(before, after)) {
      return;
    }
    writes.add(new RewindModel.Write(host.now(), id, before, after, expires));
    items.compute(id, (any, old) -> after);
    if (expires) {
      fake().expire(key(id));
    } else if (removes) {
      fake().writeBatch(List.of(), List.of(key(id)));
    } else {
      fake().writeBatch(List.of(itemOf(id, after)), List.of());
    }
  }

  private Map<String, Long> changed(Map<String, Long> before) {
    Map<String, Long> after = new HashMap<>(before == null ? Map.of() : before);
    for (String name : ATTRIBUTES) {
      if (random.nextInt(before == null ? 1 : 3) == 0) {
        after.compute(name, (any, old) -> random.nextInt(5) == 0 ? null : random.nextLong(3));
      }
    }
    if (locks) {
      after.merge(LOCK, 1L, Long::sum);
    }
    return after;
  }

  private static Item itemOf(String id, Map<String, Long> numbers) {
    Map<String, Value> values = new HashMap<>();
    numbers.forEach((name, number) -> values.put(name, Value.Num.of(number)));
    return key(id).with(Item.of(values));
  }

  private static Set<Item> withoutLock(Set<Item> all) {
    return all.stream().map(item -> item.without(List.of(LOCK))).collect(Collectors.toSet());
  }
}
