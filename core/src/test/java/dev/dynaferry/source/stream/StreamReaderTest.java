package dev.dynaferry.source.stream;

import static dev.dynaferry.contract.TableContract.item;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Json;
import dev.dynaferry.base.Lists;
import dev.dynaferry.fake.FakeHost;
import dev.dynaferry.fake.FakeTable;
import dev.dynaferry.fake.StreamControls;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.KeyAttribute;
import dev.dynaferry.item.KeySchema;
import dev.dynaferry.item.Type;
import dev.dynaferry.item.Value;
import dev.dynaferry.table.ChangeStream;
import dev.dynaferry.table.TableDefinition;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StreamReaderTest {
  private static final TableDefinition DEFINITION =
      new TableDefinition(new KeySchema(new KeyAttribute("id", Type.N), null), List.of(), null);

  private final FakeHost host = new FakeHost(1);
  private final FakeTable table = new FakeTable(host, "Orders").seed(DEFINITION, List.of());
  private final String arn = table.turnStreamOn(ChangeStream.View.NEW_IMAGE);
  private final ChangeStream stream = table.stream(arn);
  private final StreamControls controls = table.streamControls();
  private final List<Item> written = new ArrayList<>();
  private StreamPosition position = present();

  private StreamPosition present() {
    return StreamReader.findPresent(stream, arn, host, () -> false);
  }

  /** Writes items over ten keys, each with a higher number than the last. */
  private void write(int count) {
    for (int i = 0; i < count; i++) {
      Item item = item("{'id':%d,'n':%d}".formatted(written.size() % 10, written.size()));
      table.writeBatch(List.of(item), List.of());
      written.add(item);
    }
  }

  private StreamReader reader() {
    return new StreamReader(stream, position, host);
  }

  /** Reads to the end, and keeps the position in the form in which it is stored. */
  private List<Item> drain(StreamReader reader) {
    List<Item> items = new ArrayList<>();
    do {
      reader.next(() -> false).forEach(event -> items.add(event.after()));
    } while (!reader.isDone());
    keep(reader.position());
    return items;
  }

  private void keep(StreamPosition reached) {
    position = Json.read(Json.bytes(reached), StreamPosition.class, "a position");
  }

  private static Map<Value, List<Item>> byKey(List<Item> items) {
    return items.stream().collect(Collectors.groupingBy(item -> item.get("id")));
  }

  /** The stream, with every read of one shard failing. */
  private ChangeStream failing(String shard, Failure.Kind kind) {
    return new ChangeStream() {
      @Override
      public List<Shard> shards() {
        return stream.shards();
      }

      @Override
      public String iteratorAfter(String id, String sequence) {
        return stream.iteratorAfter(id, sequence);
      }

      @Override
      public String iteratorAtEnd(String id) {
        return stream.iteratorAtEnd(id);
      }

      @Override
      public Optional<Page> read(String iterator) {
        if (iterator.startsWith(shard)) {
          throw new Failure(kind, "Cannot read the shard");
        }
        return stream.read(iterator);
      }
    };
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void thePresentLiesBetweenEarlierAndLaterWrites(boolean iteratorsExpire) {
    write(20);
    controls.split();
    write(20);
    position = present();
    write(20);
    if (iteratorsExpire) {
      controls.expireIterators();
    }

    assertThat(byKey(drain(reader()))).isEqualTo(byKey(written.subList(40, 60)));
    assertThat(drain(reader())).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5})
  void eachWriteIsReadOnceAndInItsKeysOrderHoweverShardsChangeAndReadersStop(long seed) {
    Random random = new Random(seed);
    controls.shortPages(3);
    controls.emptyPages(0, 2);
    List<Runnable> upsets =
        List.of(controls::split, controls::rollOver, controls::expireIterators, () -> {});
    List<Item> read = new ArrayList<>();
    for (int round = 0; round < 30; round++) {
      write(random.nextInt(30));
      upsets.get(random.nextInt(upsets.size())).run();
      host.sleep(Duration.ofMinutes(1));
      StreamReader hurried = reader();
      hurried.next(() -> random.nextInt(3) == 0).forEach(event -> read.add(event.after()));
      keep(hurried.position());
    }
    assertThat(read).hasSizeBetween(1, written.size() - 1);
    read.addAll(drain(reader()));

    assertThat(byKey(read)).isEqualTo(byKey(written));
  }

  @Test
  void aReaderIsNotCaughtUpUntilAClosedShardsChildrenAreListed() {
    controls.delayChildren(Duration.ofHours(1));
    write(10);
    controls.rollOver();
    write(10);
    host.sleep(Duration.ofMinutes(5));

    StreamReader early = reader();
    assertThat(drain(early)).containsExactlyInAnyOrderElementsOf(written.subList(0, 10));
    assertThat(early.isCaughtUp()).isFalse();
    assertThat(position.lag(host.now())).isEqualTo(Duration.ofMinutes(5));

    controls.listChildren();
    StreamReader late = reader();
    assertThat(drain(late)).containsExactlyInAnyOrderElementsOf(written.subList(10, 20));
    assertThat(late.isCaughtUp()).isTrue();
    assertThat(position.lag(host.now())).isZero();
  }

  @Test
  void readersInTurnGetPastMoreEmptyPagesThanOneWouldRead() {
    controls.emptyPages(30, 30);
    write(1);

    assertThat(drain(reader())).isEmpty();
    assertThat(IntStream.range(0, 10).boxed().flatMap(turn -> drain(reader()).stream()))
        .containsExactlyElementsOf(written);
  }

  @Test
  void afterABreakOneReaderGetsPastManyEmptyPages() {
    controls.emptyPages(200, 200);
    write(1);
    host.sleep(Duration.ofMinutes(20));

    assertThat(drain(reader())).isEqualTo(written);
  }

  @Test
  void aBacklogComesInPartsThatFitInMemory() {
    write(9000);
    StreamReader reader = reader();

    List<ChangeStream.Event> first = reader.next(() -> false);
    assertThat(first).hasSizeBetween(4000, 6000);
    assertThat(reader.isDone()).isFalse();
    assertThat(drain(reader)).hasSize(9000 - first.size());
  }

  @Test
  void aPassingFaultLeavesOneShardToTheNextReader() {
    write(20);
    StreamReader troubled =
        new StreamReader(
            failing(stream.shards().get(0).id(), Failure.Kind.THROTTLED), position, host);

    List<Item> read = drain(troubled);
    assertThat(read).hasSizeBetween(1, 19);
    assertThat(troubled.setback().map(Failure::kind)).contains(Failure.Kind.THROTTLED);
    assertThat(troubled.isCaughtUp()).isFalse();
    assertThat(byKey(Lists.join(read, drain(reader())))).isEqualTo(byKey(written));
  }

  @Test
  void aDenialIsNeitherASetbackNorAGap() {
    StreamReader denied =
        new StreamReader(failing(stream.shards().get(0).id(), Failure.Kind.DENIED), position, host);

    assertThatThrownBy(() -> drain(denied))
        .isInstanceOfSatisfying(
            Failure.class, failure -> assertThat(failure.kind()).isEqualTo(Failure.Kind.DENIED));
  }

  @Test
  void trimmedRecordsAreAGap() {
    write(10);
    controls.trim();

    assertThatThrownBy(() -> drain(reader()))
        .isInstanceOf(StreamGap.class)
        .hasMessageContaining("no longer has the next records");
  }

  @Test
  void aStreamThatIsGoneIsAGap() {
    table.turnStreamOff();
    controls.age(Duration.ofHours(25));

    assertThatThrownBy(() -> drain(reader()))
        .isInstanceOf(StreamGap.class)
        .hasMessage("the stream is gone");
  }

  @Test
  void aPositionIsTrustedForTwentyThreeHours() {
    write(1);
    host.sleep(Duration.ofHours(23));
    assertThat(position.hasExpired(host.now())).isFalse();
    host.sleep(Duration.ofSeconds(1));

    assertThatThrownBy(() -> drain(reader()))
        .isInstanceOf(StreamGap.class)
        .hasMessageContaining("24 hours");
  }

  @Test
  void theFollowedPositionOfAQuietTableNeitherExpiresNorGrows() {
    List<Integer> shardsByDay = new ArrayList<>();
    for (int day = 0; day < 6; day++) {
      for (int hour = 0; hour < 24; hour++) {
        host.sleep(Duration.ofHours(1));
        assertThat(drain(reader())).isEmpty();
      }
      shardsByDay.add(position.shards().size());
    }
    write(10);

    assertThat(drain(reader())).containsExactlyInAnyOrderElementsOf(written);
    // Two shards roll over every four hours, and each is remembered for two days.
    assertThat(shardsByDay).allMatch(shards -> shards <= 30);
  }

  @Test
  void aShardThatGoesWhileThePresentIsSoughtCallsForAnotherTry() {
    ChangeStream changing =
        (ChangeStream)
            Proxy.newProxyInstance(
                ChangeStream.class.getClassLoader(),
                new Class<?>[] {ChangeStream.class},
                (proxy, method, arguments) -> {
                  if (method.getName().equals("iteratorAfter")) {
                    throw new Failure(Failure.Kind.MISSING, "Cannot find the shard");
                  }
                  return method.invoke(stream, arguments);
                });

    assertThatThrownBy(() -> StreamReader.findPresent(changing, arn, host, () -> false))
        .isInstanceOfSatisfying(
            Failure.class, failure -> assertThat(failure.kind().isRetryable()).isTrue());
  }
}
