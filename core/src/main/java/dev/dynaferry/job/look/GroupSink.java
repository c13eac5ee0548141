package dev.dynaferry.job.look;

import dev.dynaferry.engine.Step;
import dev.dynaferry.engine.run.Counts;
import dev.dynaferry.engine.sort.SortEntry;
import dev.dynaferry.engine.sort.SortedFile;
import dev.dynaferry.engine.sort.Sorter;
import dev.dynaferry.expression.AttributePath;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.Value;
import dev.dynaferry.source.InputRecord;
import dev.dynaferry.source.Sink;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Counts items by their group, and stages each group with its count as its order. When the groups
 * fill their share of memory they are staged early, so one group can have several entries.
 *
 * @param by the names or paths whose values make a group
 */
record GroupSink(List<String> by) implements Sink<GroupSink.Staged> {
  /** What the JVM spends on a counted group beside its bytes. */
  private static final int GROUP_OVERHEAD = 160;

  record Staged(List<SortedFile> files) {}

  @Override
  public Staged empty() {
    return new Staged(List.of());
  }

  @Override
  public Receiver<Staged> open(Staged earlier, Step step) {
    Map<String, List<AttributePath>> paths =
        by.stream().collect(Collectors.toMap(name -> name, AttributePath::meantBy));
    Sorter sorter = new Sorter(step.view(), earlier.files(), 2);
    Map<Item, Long> counts = new HashMap<>();
    return new Receiver<>() {
      private long bytes;

      @Override
      public void add(InputRecord record) {
        SortedMap<String, Value> values = new TreeMap<>();
        paths.forEach(
            (name, meant) ->
                meant.stream()
                    .flatMap(path -> Stream.ofNullable(path.in(record.item().attributes())))
                    .findFirst()
                    .ifPresent(value -> values.put(name, value)));
        Item group = Item.wrap(values).compact();
        if (counts.merge(group, 1L, Long::sum) == 1) {
          bytes += GROUP_OVERHEAD + group.json().length;
        }
        if (bytes > step.view().tuning().fileBufferBytes()) {
          stage();
        }
      }

      private void stage() {
        counts.forEach(
            (group, count) -> {
              sorter.add(SortEntry.of(group, count, new byte[0]));
              step.count(Counts.ofRead(count));
            });
        counts.clear();
        bytes = 0;
      }

      @Override
      public Staged finish() {
        stage();
        return new Staged(sorter.finish());
      }
    };
  }
}
