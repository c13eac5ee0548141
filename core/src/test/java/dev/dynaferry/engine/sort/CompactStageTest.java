package dev.dynaferry.engine.sort;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.engine.Engine;
import dev.dynaferry.engine.EngineServices;
import dev.dynaferry.engine.LocalQueue;
import dev.dynaferry.engine.RunObserver;
import dev.dynaferry.engine.RunView;
import dev.dynaferry.engine.StageList;
import dev.dynaferry.engine.StageResult;
import dev.dynaferry.engine.Tuning;
import dev.dynaferry.fake.BareRun;
import dev.dynaferry.fake.FakeHost;
import dev.dynaferry.fake.FakeStore;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.Value;
import dev.dynaferry.store.FileStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CompactStageTest {
  private static final int FAN_IN = 4;
  private static final int ENTRIES_PER_FILE = 5;
  private static final Tuning TUNING = new Tuning(3, Duration.ZERO, 1024, 256, FAN_IN, 1, false);

  private final FileStore store = new FakeStore();
  private final List<SortEntry> written = new ArrayList<>();

  private List<SortedSequence> left;
  private List<Long> ordersRead;

  @ParameterizedTest
  @CsvSource({"4, 0", "5, 2", "7, 4", "8, 6", "10, 8", "13, 12", "14, 14", "16, 16", "70, 70"})
  void itRewritesOnlyAsManyFilesAsItMustAndLosesNoEntry(int count, int rewritten) {
    List<SortedFile> files = IntStream.range(0, count).mapToObj(this::write).toList();

    compact(files);

    assertThat(left).hasSizeLessThanOrEqualTo(FAN_IN);
    assertThat(left).filteredOn(SortedSequence.each(files)::contains).hasSize(count - rewritten);
    assertThat(ordersRead).isEqualTo(written.stream().sorted().map(SortEntry::order).toList());
  }

  /** Each file shares some of its keys with others. */
  private SortedFile write(int number) {
    List<SortEntry> entries =
        IntStream.range(0, ENTRIES_PER_FILE)
            .mapToObj(
                i ->
                    SortEntry.of(
                        Item.of(Map.of("id", Value.Num.of(number + i))),
                        written.size() + i,
                        new byte[10]))
            .sorted()
            .toList();
    written.addAll(entries);
    try (SortedWriter writer = new SortedWriter(store, "input/" + number)) {
      entries.forEach(writer::add);
      return writer.finish().orElseThrow();
    }
  }

  private void compact(List<SortedFile> files) {
    FakeHost host = new FakeHost(1);
    LocalQueue tasks = new LocalQueue();
    Engine engine =
        new Engine(
            "orders",
            new EngineServices(store, tasks, host, TUNING, RunObserver.NONE),
            run -> {
              StageList stages = new StageList();
              StageResult<List<SortedSequence>> merged =
                  CompactStage.addRounds(stages, "compact", view -> files);
              stages.check("read", view -> read(merged.of(view), view));
              return stages;
            });
    engine.start(BareRun.request(host));
    tasks.drain(engine, host, 1);
  }

  private void read(List<SortedSequence> sequences, RunView view) {
    left = sequences;
    Merge merge = new Merge(view.store(), TUNING, sequences, HashRange.ALL, null);
    ordersRead =
        Stream.generate(merge::next).takeWhile(Objects::nonNull).map(SortEntry::order).toList();
  }
}
