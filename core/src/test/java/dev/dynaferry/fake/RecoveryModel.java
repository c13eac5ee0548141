package dev.dynaferry.fake;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.TimeSpan;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.KeySchema;
import dev.dynaferry.table.Recovery;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One table's point-in-time recovery in memory, behind both the fake table and the sandbox's
 * gateway. An export's files appear when it is first found to be over.
 */
public final class RecoveryModel {
  private static final Duration PERIOD = Duration.ofDays(35);
  private static final Duration TOKEN_LIFE = Duration.ofHours(8);

  /**
   * How long things take.
   *
   * @param lag how long ago the latest time is that can be exported
   */
  public record Delays(Duration lag, Duration export) {
    public static final Delays OF_DYNAMODB =
        new Delays(Duration.ofMinutes(5), Duration.ofMinutes(7));
  }

  /** Stores an export's files. A {@code Failure} fails the export. */
  public interface Destination {
    void put(String folder, String path, byte[] bytes);
  }

  private record Write(Instant time, Item key, @Nullable Item before, @Nullable Item after) {}

  private static final class Export {
    final Recovery.Request request;
    final Instant started;
    final Destination destination;
    Map<String, byte[]> unwritten = Map.of();
    @Nullable String failure;

    Export(Recovery.Request request, Instant started, Destination destination) {
      this.request = request;
      this.started = started;
      this.destination = destination;
    }
  }

  private final InstantSource clock;
  private final KeySchema key;
  private final Delays delays;
  private final List<Write> writes = new ArrayList<>();
  private final Map<String, Export> exports = new LinkedHashMap<>();
  private final Instant since;
  private Duration aged = Duration.ZERO;

  public RecoveryModel(InstantSource clock, KeySchema key, Delays delays) {
    this.clock = clock;
    this.key = key;
    this.delays = delays;
    this.since = clock.instant();
  }

  /** Records a write to one item, if it has changed the item. */
  public synchronized void record(@Nullable Item before, @Nullable Item after) {
    if (!Objects.equals(before, after)) {
      Item written = key.keyOf(after == null ? requireNonNull(before) : after);
      writes.add(new Write(clock.instant(), written, before, after));
    }
  }

  /** Makes all that it has recorded this much older, as if that time had passed. */
  public synchronized void age(Duration time) {
    aged = aged.plus(time);
    writes.replaceAll(
        write -> new Write(write.time.minus(time), write.key, write.before, write.after));
  }

  public synchronized Recovery.Reach reach() {
    Instant now = clock.instant();
    Instant earliest = Collections.max(List.of(since.minus(aged), now.minus(PERIOD)));
    return new Recovery.Reach(
        earliest, Collections.max(List.of(earliest, now.minus(delays.lag()))));
  }

  /** How many exports it has started. */
  public synchronized int exports() {
    return exports.size();
  }

  /**
   * Starts an export, and gives its id. Times out of reach are BAD_INPUT, a window of the wrong
   * length is REFUSED, and a token that another request has had is FAILED.
   *
   * @param items those that the table has now
   */
  public synchronized String start(
      Recovery.Request request, List<Item> items, Destination destination) {
    Instant now = clock.instant();
    for (Map.Entry<String, Export> earlier : exports.entrySet()) {
      Export export = earlier.getValue();
      if (export.request.token().equals(request.token())
          && now.isBefore(export.started.plus(TOKEN_LIFE))) {
        if (!export.request.equals(request)) {
          throw Failure.failed("Cannot export: another request has had this token");
        }
        return earlier.getKey();
      }
    }
    check(request);
    String id = String.format(Locale.ROOT, "%014d-%08x", now.toEpochMilli(), exports.size());
    Export export = new Export(request, now, destination);
    exports.put(id, export);
    write(export, ExportFiles.started(id));
    export.unwritten =
        ExportFiles.of(
            id,
            request,
            now,
            request.since() == null ? itemsAt(request.at(), items) : netChanges(request));
    return id;
  }

  private void check(Recovery.Request request) {
    Instant from = requireNonNullElse(request.since(), request.at());
    Duration length = Duration.between(from, request.at());
    if (request.since() != null
        && (length.compareTo(Recovery.SHORTEST_INCREMENT) < 0
            || length.compareTo(Recovery.LONGEST_INCREMENT) > 0)) {
      throw new Failure(
          Failure.Kind.REFUSED, "Cannot export: a window is from 15 minutes to 24 hours long");
    }
    if (from.isBefore(reach().earliest()) || request.at().isAfter(reach().latest())) {
      throw Failure.badInput("Cannot export: the time is outside the recovery window");
    }
  }

  private List<String> itemsAt(Instant time, List<Item> now) {
    Map<Item, Item> items = new LinkedHashMap<>();
    now.forEach(item -> items.put(key.keyOf(item), item));
    for (int i = writes.size() - 1; i >= 0 && !writes.get(i).time.isBefore(time); i--) {
      Write undone = writes.get(i);
      items.compute(undone.key, (any, later) -> undone.before);
    }
    return items.values().stream().map(item -> "{\"Item\":" + item + "}").toList();
  }

  /** An item that came and went has no line. One that is as it was again has both images. */
  private List<String> netChanges(Recovery.Request request) {
    TimeSpan window = new TimeSpan(requireNonNull(request.since()), request.at());
    Map<Item, Write> net = new LinkedHashMap<>();
    writes.stream()
        .filter(write -> window.contains(write.time))
        .forEach(
            write ->
                net.merge(
                    write.key,
                    write,
                    (first, last) -> new Write(last.time, last.key, first.before, last.after)));
    return net.values().stream()
        .filter(write -> write.before != null || write.after != null)
        .map(
            write ->
                "{\"Metadata\":{\"WriteTimestampMicros\":{\"N\":\"%s\"}},\"Keys\":%s%s%s}"
                    .formatted(
                        ChronoUnit.MICROS.between(Instant.EPOCH, write.time),
                        write.key,
                        write.before == null ? "" : ",\"OldImage\":" + write.before,
                        write.after == null ? "" : ",\"NewImage\":" + write.after))
        .toList();
  }

  /** Empty if there is no such export. */
  public synchronized Optional<Recovery.Progress> progress(String id) {
    return Optional.ofNullable(exports.get(id))
        .map(
            export -> {
              if (clock.instant().isBefore(export.started.plus(delays.export()))) {
                return new Recovery.Progress(false, null);
              }
              write(export, export.unwritten);
              export.unwritten = Map.of();
              return new Recovery.Progress(true, export.failure);
            });
  }

  private static void write(Export export, Map<String, byte[]> files) {
    try {
      if (export.failure == null) {
        files.forEach(
            (path, bytes) -> export.destination.put(export.request.folder(), path, bytes));
      }
    } catch (Failure e) {
      export.failure = e.getMessage();
    }
  }
}
