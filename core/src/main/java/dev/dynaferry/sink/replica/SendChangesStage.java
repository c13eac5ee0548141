package dev.dynaferry.sink.replica;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.dynaferry.base.Json;
import dev.dynaferry.engine.RunView;
import dev.dynaferry.engine.Stage;
import dev.dynaferry.engine.StageResult;
import dev.dynaferry.engine.Step;
import dev.dynaferry.engine.sort.HashRange;
import dev.dynaferry.engine.sort.Merge;
import dev.dynaferry.engine.sort.SortEntry;
import dev.dynaferry.engine.sort.SortedSequence;
import dev.dynaferry.item.Change;
import dev.dynaferry.item.Operation;
import dev.dynaferry.queue.Message;
import dev.dynaferry.report.ReportField;
import dev.dynaferry.sink.queue.BacklogPacer;
import dev.dynaferry.sink.queue.RecordPacker;
import dev.dynaferry.store.FileStore;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Puts an outbox on the target's queue. Its progress is kept beside it, so a later run can finish
 * what a failed one began without sending anything twice.
 *
 * @param reportAs the report's name for the outbox's size
 * @param store holds the outbox
 */
public record SendChangesStage(
    ReportField<Long> reportAs,
    Replica replica,
    StageResult<FileStore> store,
    StageResult<Optional<SentRecord.Outbox>> outboxes)
    implements Stage<SendChangesStage.Progress> {
  private static final String PROGRESS = "sent.json";
  private static final int MESSAGES_AT_ONCE = 10;

  /**
   * How far an outbox has been sent: {@code messages} of the window of sequence number {@code
   * sequence} that starts {@code after} a place.
   */
  record Progress(
      String run, @JsonProperty("pile") int sequence, @Nullable SortEntry after, int messages) {}

  @Override
  public boolean writes() {
    return true;
  }

  /** A Writer may be held up by its table for this long before the run gives up on it. */
  @Override
  public Duration patience() {
    return Duration.ofHours(2);
  }

  @Override
  public List<Progress> plan(RunView view) {
    return outboxes
        .of(view)
        .filter(outbox -> isUnfinished(store.of(view), outbox))
        .map(outbox -> stored(store.of(view), outbox))
        .stream()
        .toList();
  }

  static boolean isUnfinished(FileStore store, SentRecord.Outbox outbox) {
    return stored(store, outbox).sequence() < outbox.sequences().size();
  }

  @Override
  public Next<Progress> step(Progress checkpointed, Step step) {
    SendTarget route = replica.route();
    FileStore files = store.of(step.view());
    SentRecord.Outbox outbox = outboxes.of(step.view()).orElseThrow();
    UnaryOperator<Progress> save =
        progress -> {
          files.put(outbox.folder() + PROGRESS, Json.bytes(progress));
          return progress;
        };
    step.beforeChange();
    RecordPacker packer =
        new RecordPacker(route.store(), replica.target().name(), outbox.groupBy());
    BacklogPacer backlog = new BacklogPacer(route.queue(), step.view().host());
    Progress progress = stored(files, outbox);
    if (progress.sequence() < outbox.sequences().size()) {
      int sequence = progress.sequence();
      List<SortedSequence> unsent = List.of(outbox.sequences().get(sequence));
      Merge entries =
          new Merge(files, step.view().tuning(), unsent, HashRange.ALL, progress.after());
      do {
        progress = sendWindow(progress, entries, packer, backlog, save, step);
      } while (progress.sequence() == sequence && !step.timeIsUp());
    }
    boolean done = progress.sequence() == outbox.sequences().size();
    if (done) {
      step.report(reportAs, SortedSequence.entries(outbox.sequences()));
    }
    return new Next<>(progress, done);
  }

  /** Sends the rest of a window, unless the step's time runs out first. */
  private Progress sendWindow(
      Progress from,
      Merge outbox,
      RecordPacker packer,
      BacklogPacer backlog,
      UnaryOperator<Progress> save,
      Step step) {
    Operation operation = from.sequence() == 0 ? Operation.DELETE : Operation.PUT;
    RecordPacker.Window window =
        RecordPacker.take(outbox, entry -> Change.of(operation, entry.item()));
    List<Message> messages =
        packer.pack(
            window.records(),
            Json.text(new Progress(from.run(), from.sequence(), from.after(), 0)));
    Progress progress = from;
    while (progress.messages() < messages.size()) {
      if (!backlog.awaitRoom(step::timeIsUp)) {
        return progress;
      }
      int end = Math.min(messages.size(), progress.messages() + MESSAGES_AT_ONCE);
      backlog.send(messages.subList(progress.messages(), end));
      progress = save.apply(new Progress(from.run(), from.sequence(), from.after(), end));
      if (end < messages.size() && step.timeIsUp()) {
        return progress;
      }
    }
    step.progress(window.records().size());
    return save.apply(
        outbox.peek() == null
            ? new Progress(from.run(), from.sequence() + 1, null, 0)
            : new Progress(from.run(), from.sequence(), window.end(), 0));
  }

  private static Progress stored(FileStore store, SentRecord.Outbox outbox) {
    return store
        .readJson(outbox.folder() + PROGRESS, Progress.class)
        .orElse(new Progress(outbox.run(), 0, null, 0));
  }
}
