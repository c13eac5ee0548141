package dev.dynaferry.write;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Host;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.KeySchema;
import dev.dynaferry.run.Counts;
import dev.dynaferry.run.Pacer;
import dev.dynaferry.table.Table;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Applies records in waves. A wave has at most one record for each key, so its calls can go at once
 * and a key's order holds. A wave's rejects are stored before the next wave starts.
 */
public final class Applier {
  private static final int UNITS_PER_LANE = 25;
  private static final int BATCH_ENVELOPE_BYTES = 64 * 1024;

  private final Calls calls;
  private final Semantics semantics;
  private final Host host;
  private final int batchSize;
  private final double batchUnits;
  private final int lanes;

  /**
   * What came of some bundles.
   *
   * @param counts for each bundle, in order; empty for one that must be retried
   * @param partial for each bundle that must be retried, its finished records by position
   * @param units the capacity consumed
   * @param failure why not all were finished
   */
  public record Result(
      List<Optional<Counts>> counts,
      List<Map<String, Counts>> partial,
      Counts units,
      @Nullable Failure failure) {}

  public Applier(
      Table table,
      KeySchema key,
      Semantics semantics,
      int batchSize,
      Pacer pacer,
      Host host,
      int maxCalls) {
    this.calls = new Calls(table, key, semantics, pacer, host);
    this.semantics = semantics;
    this.host = host;
    this.batchSize = batchSize;
    this.batchUnits = pacer.rate();
    this.lanes = (int) Math.max(1, Math.min(maxCalls, pacer.rate() / UNITS_PER_LANE));
  }

  public Result apply(List<Bundle> bundles) {
    List<List<Slot>> slots =
        bundles.stream()
            .map(bundle -> bundle.writes().stream().map(write -> new Slot(write, bundle)).toList())
            .toList();
    Faults faults = new Faults();
    for (List<Slot> wave : waves(slots)) {
      List<Runnable> jobs = new ArrayList<>();
      for (List<Slot> batch : batches(wave)) {
        jobs.add(() -> faults.guard(batch, calls::writeBatch));
      }
      wave.stream()
          .filter(slot -> slot.outcome == null && !semantics.batches(slot.write))
          .forEach(
              slot -> jobs.add(() -> faults.guard(List.of(slot), one -> calls.writeSingle(slot))));
      host.runAll(jobs, lanes);
      storeRejects(wave, faults);
    }
    return new Result(
        slots.stream().map(Applier::total).toList(),
        slots.stream().map(Applier::partial).toList(),
        calls.takeUnits(),
        faults.first.get());
  }

  private Collection<List<Slot>> waves(List<List<Slot>> bundles) {
    Map<Item, Slot> latest = new HashMap<>();
    Map<Integer, Set<Slot>> waves = new TreeMap<>();
    for (List<Slot> bundle : bundles) {
      for (Slot slot : bundle) {
        if (slot.bundle.rejects().has(slot.write.position())) {
          slot.outcome = Counts.ofRejected(1);
          continue;
        }
        Slot previous = latest.put(slot.write.key(), slot);
        if (previous != null
            && semantics.batches(previous.write)
            && semantics.batches(slot.write)) {
          slot.replaced = previous;
          slot.wave = previous.wave;
          requireNonNull(waves.get(slot.wave)).remove(previous);
        } else if (previous != null) {
          slot.wave = previous.wave + 1;
        }
        waves.computeIfAbsent(slot.wave, wave -> new LinkedHashSet<>()).add(slot);
      }
    }
    return waves.values().stream().map(List::copyOf).toList();
  }

  /** Fills batches with small bundles, but never splits one that fits in a batch of its own. */
  @SuppressWarnings("ReferenceEquality") // Two messages may be equal, and still be two.
  private List<List<Slot>> batches(List<Slot> wave) {
    List<Slot> batchable = wave.stream().filter(slot -> semantics.batches(slot.write)).toList();
    List<List<Slot>> batches = new ArrayList<>();
    List<Slot> batch = new ArrayList<>();
    long units = 0;
    long bytes = 0;
    for (int i = 0; i < batchable.size(); i++) {
      Slot slot = batchable.get(i);
      int room = batchSize - batch.size();
      boolean opensBundle = i > 0 && batchable.get(i - 1).bundle != slot.bundle;
      boolean bundleOverflows =
          opensBundle
              && i + room < batchable.size()
              && batchable.get(i + room).bundle == slot.bundle;
      units += slot.write.units();
      bytes += slot.write.item().json().length;
      if (!batch.isEmpty()
          && (room == 0
              || bundleOverflows
              || units > batchUnits
              || bytes > Table.MAX_BATCH_BYTES - BATCH_ENVELOPE_BYTES)) {
        batches.add(batch);
        batch = new ArrayList<>();
        units = slot.write.units();
        bytes = slot.write.item().json().length;
      }
      batch.add(slot);
    }
    if (!batch.isEmpty()) {
      batches.add(batch);
    }
    return batches;
  }

  private static void storeRejects(List<Slot> wave, Faults faults) {
    Map<RejectLog, List<Slot>> byLog = new LinkedHashMap<>();
    for (Slot last : wave) {
      for (Slot slot = last; slot != null; slot = slot.replaced) {
        if (slot.reject != null) {
          byLog.computeIfAbsent(slot.bundle.rejects(), log -> new ArrayList<>()).add(slot);
        }
      }
    }
    byLog.forEach(
        (log, rejected) -> {
          try {
            log.add(
                rejected.get(0).wave + 1,
                rejected.stream().map(slot -> requireNonNull(slot.reject)).toList());
            rejected.forEach(slot -> slot.outcome = Counts.ofRejected(1));
          } catch (Failure e) {
            faults.note(rejected, e);
          }
        });
  }

  private static Optional<Counts> total(List<Slot> bundle) {
    Counts total = Counts.NONE;
    for (Slot slot : bundle) {
      if (slot.outcome == null) {
        return Optional.empty();
      }
      total = total.plus(slot.outcome);
    }
    return Optional.of(total);
  }

  private static Map<String, Counts> partial(List<Slot> bundle) {
    Map<String, Counts> finished = new HashMap<>();
    if (bundle.stream().anyMatch(slot -> slot.outcome == null)) {
      for (Slot slot : bundle) {
        if (slot.outcome != null) {
          finished.put(slot.write.position(), slot.outcome);
        }
      }
    }
    return finished;
  }

  /** The groups that have failed. Others go on, so that one stuck item holds only its own group. */
  private static final class Faults {
    final AtomicReference<@Nullable Failure> first = new AtomicReference<>();
    private final Set<String> groups = ConcurrentHashMap.newKeySet();

    void guard(List<Slot> slots, Consumer<List<Slot>> job) {
      List<Slot> allowed = new ArrayList<>();
      for (Slot slot : slots) {
        if (groups.isEmpty()
            || slot.chain().stream().noneMatch(each -> groups.contains(each.bundle.group()))) {
          allowed.add(slot);
        } else {
          hold(slot);
        }
      }
      try {
        if (!allowed.isEmpty()) {
          job.accept(allowed);
        }
      } catch (Failure e) {
        note(allowed, e);
      }
    }

    void note(List<Slot> slots, Failure failure) {
      first.compareAndSet(null, failure);
      slots.stream().filter(slot -> slot.outcome == null).forEach(this::hold);
    }

    private void hold(Slot slot) {
      slot.chain().forEach(each -> groups.add(each.bundle.group()));
    }
  }
}
