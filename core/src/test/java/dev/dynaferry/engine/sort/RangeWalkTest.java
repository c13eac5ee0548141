package dev.dynaferry.engine.sort;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.base.Json;
import dev.dynaferry.engine.Tuning;
import dev.dynaferry.fake.FakeStore;
import dev.dynaferry.store.FileStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RangeWalkTest {
  private static final Tuning TUNING = new Tuning(1, Duration.ZERO, 1024, 1024, 2, 1, false);
  private static final long HALF = HashRange.ALL.to() / 2;

  /** Each key, with how many entries each input has of it. Keys b and c have one hash. */
  private static final List<String> ALL_KEYS = List.of("a 1 0", "b 0 1", "c 2 1", "d 1 0", "e 0 1");

  private final List<FileStore> stores = List.of(new FakeStore(), new FakeStore());
  private final List<List<SortedSequence>> inputs =
      List.of(
          List.of(
              write(0, "one", entry(0, "a", 0), entry(7, "c", 0)),
              write(0, "two", entry(7, "c", 1), entry(HALF, "d", 0))),
          List.of(
              write(
                  1,
                  "one",
                  entry(7, "b", 0),
                  entry(7, "c", 0),
                  entry(HashRange.ALL.to() - 1, "e", 0))));
  private final RangeSlice whole = RangeSlice.of(HashRange.ALL, inputs);

  private static SortEntry entry(long hash, String key, long order) {
    return new SortEntry(hash, key.getBytes(UTF_8), order, new byte[0]);
  }

  private SortedSequence write(int input, String path, SortEntry... entries) {
    try (SortedWriter writer = new SortedWriter(stores.get(input), path)) {
      List.of(entries).forEach(writer::add);
      return new SortedSequence(List.of(writer.finish().orElseThrow()));
    }
  }

  /** Walks a slice as a task does, which reads it from a checkpoint. */
  private List<String> keysOf(RangeSlice slice) {
    RangeWalk walk = Json.fromTree(Json.tree(slice), RangeSlice.class).open(TUNING, stores::get);
    List<String> keys = new ArrayList<>();
    while (!walk.isFinished()) {
      SortEntry key = requireNonNull(walk.nextKey());
      keys.add(
          "%s %s %s"
              .formatted(
                  new String(key.key(), UTF_8),
                  take(key, walk.input(0)),
                  take(key, walk.input(1))));
    }
    return keys;
  }

  private static int take(SortEntry key, Merge input) {
    List<SortEntry> entries = new ArrayList<>();
    input.forEachOf(key, entries::add);
    return entries.size();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 7})
  void theSlicesTogetherGiveEachKeyOnceWithItsEntriesFromEveryInput(int tasks) {
    List<RangeSlice> slices = RangeSlice.split(inputs, tasks);

    assertThat(slices).hasSize(tasks);
    assertThat(slices.stream().flatMap(slice -> keysOf(slice).stream())).isEqualTo(ALL_KEYS);
  }

  @Test
  void resumesBetweenTwoKeysThatHaveOneHash() {
    assertThat(keysOf(whole.resumedAfter(entry(7, "b", 0).endOfKey())))
        .isEqualTo(ALL_KEYS.subList(2, 5));
    assertThat(keysOf(whole.resumedAfter(null))).isEqualTo(ALL_KEYS);
  }

  @Test
  void whatIsLeftFromAHashNamesOnlyTheFilesThatItNeeds() {
    RangeSlice left = whole.from(HALF);

    assertThat(keysOf(left)).containsExactly("d 1 0", "e 0 1");
    assertThat(left.inputs().get(0)).containsExactly(inputs.get(0).get(1));
    assertThat(whole.from(HashRange.ALL.to()).inputs()).containsExactly(List.of(), List.of());
  }
}
