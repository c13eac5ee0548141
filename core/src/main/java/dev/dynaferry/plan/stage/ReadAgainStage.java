package dev.dynaferry.plan.stage;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Lists;
import dev.dynaferry.engine.RunView;
import dev.dynaferry.engine.Stage;
import dev.dynaferry.engine.StageResult;
import dev.dynaferry.engine.Step;
import dev.dynaferry.engine.run.Counts;
import dev.dynaferry.engine.sort.RangeSlice;
import dev.dynaferry.engine.sort.RangeWalk;
import dev.dynaferry.engine.sort.SortEntry;
import dev.dynaferry.engine.sort.SortedFile;
import dev.dynaferry.engine.sort.SortedSequence;
import dev.dynaferry.engine.sort.Sorter;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.KeySchema;
import dev.dynaferry.plan.KeyRules;
import dev.dynaferry.plan.PlannedKey;
import dev.dynaferry.plan.StagedWrite;
import dev.dynaferry.sink.table.Write;
import dev.dynaferry.source.table.KeyReader;
import dev.dynaferry.source.table.TableScan;
import dev.dynaferry.table.TableState;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Reads both sides of each key in which the scans of two tables differ, since either may have been
 * written between them. It counts the keys that are equal, and stages the others for a plan.
 *
 * @param source empty to skip the stage
 * @param table the other table, as an earlier stage saw it
 */
public record ReadAgainStage(
    StageResult<Optional<SourceLookUp>> source,
    TableScan reads,
    StageResult<TableState> table,
    StageResult<List<SortedSequence>> records,
    StageResult<List<SortedSequence>> stored,
    StageResult<KeyRules> rules)
    implements Stage<ReadAgainStage.Task> {
  private static final int KEYS_PER_TASK = 1000;

  /** A worker that would get less than this many units a second is not worth having. */
  private static final double SMALLEST_SHARE = 10;

  /** The most of what the scans found that waits in memory for its batch. */
  private static final int HELD_BYTES = 1 << 20;

  /**
   * What became of the differing keys. Those that were not read keep what the scans found.
   *
   * @param invalid how many have an item in the source that makes no record
   * @param unread how many were left because of the {@code refusal} of a read
   */
  public record Outcome(long read, long invalid, long unread, @Nullable String refusal) {
    static final Outcome NONE = new Outcome(0, 0, 0, null);

    Outcome plus(Outcome other) {
      return new Outcome(
          read + other.read,
          invalid + other.invalid,
          unread + other.unread,
          refusal != null ? refusal : other.refusal);
    }
  }

  /**
   * A task's state.
   *
   * @param appeared how many records the source has now that its scan did not find
   * @param vanished how many records the scan found that the source no longer has
   */
  record Task(
      RangeSlice slice,
      List<SortedFile> records,
      List<SortedFile> stored,
      Outcome outcome,
      long appeared,
      long vanished) {}

  /** A key's staged entries, of which one may be absent. */
  private record Pair(Item key, @Nullable SortEntry record, @Nullable SortEntry item) {}

  /** Some neighbouring keys: those that differ, the counts of the rest, and where they end. */
  private record Batch(List<Pair> differing, Counts settled, SortEntry end) {}

  /** What both tables hold now for a batch. */
  private record Fresh(SourceLookUp.Found source, Map<Item, Item> items) {}

  public StageResult<List<SortedFile>> newRecords() {
    return gather(Task::records);
  }

  public StageResult<List<SortedFile>> newItems() {
    return gather(Task::stored);
  }

  public Outcome outcome(RunView view) {
    return view.results(this).stream().map(Task::outcome).reduce(Outcome.NONE, Outcome::plus);
  }

  @Override
  public boolean scans() {
    return true;
  }

  @Override
  public List<Task> plan(RunView view) {
    SourceLookUp from = source.of(view).orElse(null);
    if (from == null) {
      return List.of();
    }
    List<SortedSequence> both = Lists.join(records.of(view), stored.of(view));
    long toKeepBusy =
        Math.min(view.tuning().concurrency(), SortedSequence.entries(both) / KEYS_PER_TASK);
    long wanted = Math.max(toKeepBusy, view.tuning().tasksFor(SortedSequence.rawBytes(both)));
    double budget =
        Math.min(
            reads.unitsPerSecond(table.of(view)),
            from.source().scan().unitsPerSecond(from.state()));
    int tasks = (int) Math.max(1, Math.min((double) wanted, budget / SMALLEST_SHARE));
    return RangeSlice.split(List.of(records.of(view), stored.of(view)), tasks).stream()
        .map(slice -> new Task(slice, List.of(), List.of(), Outcome.NONE, 0, 0))
        .toList();
  }

  @Override
  public Next<Task> step(Task task, Step step) {
    return new Pass(task, step).run();
  }

  /** Counts the source's records as they were last seen, so that the report's counts add up. */
  @Override
  public Counts recount(Counts sum, RunView view) {
    long read = sum.read();
    for (Task task : view.results(this)) {
      read += task.appeared() - task.vanished();
    }
    return Counts.ofRead(read).plus(sum.apartFromRead());
  }

  /** One step's walk along its slice, a batch of differing keys at a time. */
  private final class Pass {
    private final Task task;
    private final Step step;
    private final SourceLookUp from;
    private final KeyRules keyRules;
    private final KeySchema tableKey;
    private final RangeWalk scans;
    private final KeyReader sourceReader;
    private final KeyReader tableReader;
    private final Sorter newRecords;
    private final Sorter newItems;
    private Outcome outcome;
    private long appeared;
    private long vanished;

    Pass(Task task, Step step) {
      RunView view = step.view();
      TableState state = table.of(view);
      this.task = task;
      this.step = step;
      this.from = source.of(view).orElseThrow();
      this.keyRules = rules.of(view);
      this.tableKey = state.definition().key();
      this.scans = task.slice().open(view);
      this.sourceReader = new KeyReader(from.source().scan(), from.state(), step);
      this.tableReader = new KeyReader(reads, state, step);
      this.newRecords = new Sorter(view, task.records(), 4);
      this.newItems = new Sorter(view, task.stored(), 4);
      this.outcome = task.outcome();
      this.appeared = task.appeared();
      this.vanished = task.vanished();
    }

    Next<Task> run() {
      SortEntry done = null;
      while (!scans.isFinished() && (done == null || !step.timeIsUp())) {
        Batch batch = nextBatch();
        Fresh fresh;
        try {
          fresh = read(batch.differing().stream().map(Pair::key).toList());
        } catch (Failure e) {
          if (done == null || !e.kind().isRetryable()) {
            throw e;
          }
          // What has been read gets its checkpoint, and the next step tries again.
          return unfinished(after(done));
        }
        batch.differing().forEach(scanned -> stage(latest(scanned, fresh)));
        step.count(batch.settled());
        done = batch.end();
      }
      return new Next<>(after(done), scans.isFinished());
    }

    private Task after(@Nullable SortEntry done) {
      return new Task(
          task.slice().resumedAfter(done),
          newRecords.finish(),
          newItems.finish(),
          outcome,
          appeared,
          vanished);
    }

    /** No key has two records, since each leads back to one key of the source. */
    private Batch nextBatch() {
      int most = Math.min(sourceReader.batchSize(), tableReader.batchSize());
      List<Pair> differing = new ArrayList<>();
      Counts settled = Counts.NONE;
      long held = 0;
      SortEntry key;
      do {
        key = requireNonNull(scans.nextKey()).endOfKey();
        SortEntry record = scans.input(0).nextOf(key);
        SortEntry item = scans.input(1).nextOf(key);
        Deque<Write> writes =
            new ArrayDeque<>(record == null ? List.of() : List.of(StagedWrite.decode(record)));
        List<Write> rejected = new ArrayList<>();
        PlannedKey planned =
            keyRules.plan(
                key,
                writes::poll,
                item == null ? null : item.item(),
                (write, reason) -> rejected.add(write));
        if (planned.line() == null && rejected.isEmpty()) {
          settled =
              settled
                  .plus(planned.settled())
                  .plus(Counts.ofUnchanged(planned.record() == null ? 0 : 1));
        } else {
          differing.add(new Pair(key.keyItem(), record, item));
          held +=
              (record == null ? 0 : record.value().length)
                  + (item == null ? 0 : item.value().length);
        }
        step.progress(1);
      } while (!scans.isFinished()
          && differing.size() < most
          && held < HELD_BYTES
          && !step.timeIsUp());
      return new Batch(differing, settled, key);
    }

    /** Null once a read has been refused. The source goes first, to give its replica more time. */
    private @Nullable Fresh read(List<Item> keys) {
      if (outcome.refusal() != null) {
        return null;
      }
      try {
        return new Fresh(
            from.read(keys, sourceReader, step.view().host()),
            tableReader.read(keys).stream()
                .collect(
                    Collectors.toMap(item -> item.whileParsed(tableKey::keyOf), item -> item)));
      } catch (Failure e) {
        if (e.kind() != Failure.Kind.DENIED && e.kind() != Failure.Kind.FAILED) {
          throw e;
        }
        outcome = outcome.plus(new Outcome(0, 0, 0, e.getMessage()));
        return null;
      }
    }

    /**
     * A key's entries as they were just read, or as they were scanned if that read is of no use.
     */
    private Pair latest(Pair scanned, @Nullable Fresh fresh) {
      Item key = scanned.key();
      if (fresh == null) {
        outcome = outcome.plus(new Outcome(0, 0, 1, null));
        return scanned;
      }
      // Taking an invalid item for none would make a plan that removes its counterpart.
      if (from.sourceKey(key).filter(fresh.source().invalid()::contains).isPresent()) {
        outcome = outcome.plus(new Outcome(0, 1, 0, null));
        return scanned;
      }
      outcome = outcome.plus(new Outcome(1, 0, 0, null));
      Write record = fresh.source().records().get(key);
      Item item = fresh.items().get(key);
      appeared += record != null && scanned.record() == null ? 1 : 0;
      vanished += record == null && scanned.record() != null ? 1 : 0;
      return new Pair(
          key,
          record == null ? null : StagedWrite.encode(record, 0),
          item == null ? null : SortEntry.of(key, 0, item.json()));
    }

    private void stage(Pair pair) {
      Optional.ofNullable(pair.record()).ifPresent(newRecords::add);
      Optional.ofNullable(pair.item()).ifPresent(newItems::add);
    }
  }
}
