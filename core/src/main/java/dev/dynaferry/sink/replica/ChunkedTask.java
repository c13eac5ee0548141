package dev.dynaferry.sink.replica;

import dev.dynaferry.engine.RunView;
import dev.dynaferry.engine.Stage;
import dev.dynaferry.engine.Step;
import dev.dynaferry.engine.Tuning;
import dev.dynaferry.engine.sort.RangeSlice;
import dev.dynaferry.engine.sort.RangeWalk;
import dev.dynaferry.engine.sort.SortEntry;
import dev.dynaferry.engine.sort.SortedSequence;
import dev.dynaferry.store.FileStore;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * A task that walks a hash range in chunks of about a file's size, and can stop after each.
 *
 * @param results what the earlier chunks gave
 */
record ChunkedTask<R>(RangeSlice left, List<R> results) {
  /** Takes consecutive keys, and makes files of them. */
  interface Chunk<R> extends AutoCloseable {
    /** Takes all of a key's entries from the inputs, and gives about how many bytes they had. */
    long add(SortEntry key, RangeWalk walk);

    R finish();

    @Override
    default void close() {}
  }

  static <R> List<ChunkedTask<R>> plan(List<List<SortedSequence>> inputs, Tuning tuning) {
    return RangeSlice.split(inputs, tuning).stream()
        .map(slice -> new ChunkedTask<R>(slice, List.of()))
        .toList();
  }

  /** Takes a step. The first input is in {@code store}, and the others are staged. */
  Stage.Next<ChunkedTask<R>> step(FileStore store, Step step, Supplier<Chunk<R>> chunks) {
    RunView view = step.view();
    RangeWalk walk = left.open(view.tuning(), input -> input == 0 ? store : view.store());
    List<R> all = new ArrayList<>(results);
    SortEntry key = walk.nextKey();
    while (key != null && (all.size() == results.size() || !step.timeIsUp())) {
      try (Chunk<R> chunk = chunks.get()) {
        long bytes = 0;
        // Two keys can have one hash, and a range ends only between hashes.
        for (long hash = key.hash();
            key != null && (bytes < view.tuning().fileBytes() || key.hash() == hash);
            key = walk.nextKey()) {
          hash = key.hash();
          bytes += chunk.add(key, walk);
          step.progress(1);
        }
        all.add(chunk.finish());
      }
    }
    RangeSlice rest = left.from(key == null ? left.range().to() : key.hash());
    return new Stage.Next<>(new ChunkedTask<>(rest, all), key == null);
  }
}
