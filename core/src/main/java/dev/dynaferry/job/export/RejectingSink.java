package dev.dynaferry.job.export;

import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.engine.RunView;
import dev.dynaferry.engine.StageResult;
import dev.dynaferry.engine.Step;
import dev.dynaferry.engine.run.Counts;
import dev.dynaferry.item.InvalidRecord;
import dev.dynaferry.item.KeySchema;
import dev.dynaferry.plan.stage.RejectSpool;
import dev.dynaferry.sink.snapshot.RowSink;
import dev.dynaferry.source.InputRecord;
import dev.dynaferry.source.RecordTransform;
import dev.dynaferry.source.Reject;
import dev.dynaferry.source.RejectedKeys;
import dev.dynaferry.source.Sink;
import dev.dynaferry.transform.ItemErrors;
import dev.dynaferry.transform.LeakRule;
import java.util.List;

/** Sets aside the items of an export that cannot be transformed, and passes the others on. */
record RejectingSink(RowSink rows, StageResult<Tolerance> tolerances)
    implements Sink<RejectingSink.Staged> {
  /**
   * How many items a run may leave out.
   *
   * @param repairs whether a follower waits for the run, which then goes on as the follower does
   */
  record Tolerance(long maxRejects, boolean repairs) {
    long limit() {
      return repairs ? DatasetConfig.MOST_REJECTS : maxRejects;
    }

    LeakRule.Action onLeak() {
      return repairs ? LeakRule.Action.REJECT : LeakRule.Action.STOP;
    }

    /**
     * Refuses too many rejects, and a repair that would put an empty snapshot in a full one's
     * place.
     */
    void check(List<Staged> tasks) {
      ItemErrors errors =
          tasks.stream().map(Staged::errors).reduce(ItemErrors.NONE, ItemErrors::plus);
      boolean noneLeft = tasks.stream().allMatch(task -> task.rows().shapes().items() == 0);
      if (errors.count() > (noneLeft ? maxRejects : limit())) {
        String rule =
            repairs && !noneLeft
                ? "A repair goes on past " + limit()
                : "That is too many, since max_rejects is " + maxRejects;
        throw errors.refusal(
            tasks.stream().anyMatch(task -> hasSeenEnough(task.errors())),
            limit() == 0 ? "To leave such items out, set max_rejects" : rule);
      }
    }

    private boolean hasSeenEnough(ItemErrors ofTask) {
      return ofTask.count() - ItemErrors.READ_PAST >= limit();
    }
  }

  /** What a task has staged, and what it has rejected. */
  record Staged(
      RowSink.Staged rows, List<String> rejectFiles, List<String> keyFiles, ItemErrors errors) {}

  @Override
  public Staged empty() {
    return new Staged(rows.empty(), List.of(), List.of(), ItemErrors.NONE);
  }

  @Override
  public Receiver<Staged> open(Staged earlier, Step step) {
    RunView run = step.view();
    Tolerance tolerance = tolerances.of(run);
    RejectSpool rejects = new RejectSpool(run, earlier.rejectFiles());
    KeySchema key = rows.identities().of(run).key();
    RejectedKeys.Spool keys = new RejectedKeys.Spool(key);
    Receiver<RowSink.Staged> others = rows.open(earlier.rows(), step);
    return new Receiver<>() {
      private ItemErrors errors = earlier.errors();

      @Override
      public void add(InputRecord record) {
        if (record instanceof InputRecord.Invalid invalid) {
          reject(invalid);
          return;
        }
        try {
          others.add(record);
        } catch (InvalidRecord e) {
          reject(RecordTransform.unpublished(record, key, e.getMessage()));
        }
      }

      private void reject(InputRecord.Invalid invalid) {
        errors = errors.and("transform", () -> invalid.position() + ": " + invalid.reason());
        if (errors.count() <= tolerance.limit()) {
          rejects.add(Reject.of(invalid, run.host().now()));
          keys.add(invalid);
        }
      }

      @Override
      public boolean wantsMore() {
        return !tolerance.hasSeenEnough(errors);
      }

      @Override
      public Staged finish() {
        step.count(Counts.ofRead(rejects.count()).plus(Counts.ofRejected(rejects.count())));
        return new Staged(
            others.finish(), rejects.finish(), keys.finish(earlier.keyFiles(), run), errors);
      }

      @Override
      public void close() {
        others.close();
        rejects.close();
      }
    };
  }
}
