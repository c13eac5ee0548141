package dev.dynaferry.source.stream;

import dev.dynaferry.base.Host;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;

/** The shards that wait for their next read, the one that is due first in front. */
final class DueShards {
  private final Host host;
  private final Queue<ShardReader> waiting =
      new PriorityQueue<>(
          Comparator.comparing(ShardReader::due).thenComparing(reader -> reader.shard));

  DueShards(Host host) {
    this.host = host;
  }

  void add(ShardReader reader) {
    waiting.add(reader);
  }

  int size() {
    return waiting.size();
  }

  boolean isEmpty() {
    return waiting.isEmpty();
  }

  /** Waits until a shard may be read, and takes it and some others that may. */
  List<ShardReader> await() {
    List<ShardReader> due = new ArrayList<>();
    if (!waiting.isEmpty()) {
      Instant first = waiting.element().due();
      // The limit keeps a clock that is set back from making the wait long.
      host.sleep(Collections.min(List.of(Duration.between(host.now(), first), ShardPace.LONGEST)));
      Instant now = ShardPosition.later(first, host.now());
      while (due.size() < StreamReader.SHARDS_AT_ONCE
          && !waiting.isEmpty()
          && !waiting.element().due().isAfter(now)) {
        due.add(waiting.remove());
      }
    }
    return due;
  }
}
