package dev.dynaferry.job.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Json;
import dev.dynaferry.engine.RunView;
import dev.dynaferry.engine.Stage;
import dev.dynaferry.engine.StageResult;
import dev.dynaferry.engine.Step;
import dev.dynaferry.engine.run.Counts;
import dev.dynaferry.engine.run.RunPaths;
import dev.dynaferry.item.Change;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.KeySchema;
import dev.dynaferry.item.Lock;
import dev.dynaferry.item.Operation;
import dev.dynaferry.item.PlanLine;
import dev.dynaferry.job.load.input.LeftoverKeys;
import dev.dynaferry.plan.stage.KeepRejectsStage;
import dev.dynaferry.plan.survey.TargetSurvey;
import dev.dynaferry.report.Report;
import dev.dynaferry.source.InputRecord;
import dev.dynaferry.source.Reject;
import dev.dynaferry.source.Source;
import dev.dynaferry.source.table.KeyReader;
import dev.dynaferry.source.table.TableScan;
import dev.dynaferry.store.FileInfo;
import dev.dynaferry.store.FileStore;
import dev.dynaferry.store.StorageLayout;
import dev.dynaferry.table.TableState;
import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The stored items of the keys that an earlier run has left, for a change that must not be made
 * twice. A key whose item may have that change already is rejected again instead.
 */
record LeftoverItems(
    LeftoverKeys keys, TableScan reads, StageResult<TargetSurvey> survey, Lock lock)
    implements Source<LeftoverItems.Cursor> {
  /**
   * The files of rejects and of overwritten lines, of which those before number {@code next} have
   * given {@code found} keys.
   */
  record Cursor(List<String> files, int next, long found) {}

  /**
   * @param line null for a move, and for a reject that never had one
   * @param movedTo the key to which a move may have taken its item
   */
  private record Leftover(
      Item key, @Nullable PlanLine line, boolean inDoubt, @Nullable Item movedTo) {}

  @Override
  public boolean scans() {
    return true;
  }

  @Override
  public List<Cursor> split(RunView run) {
    StorageLayout layout = new StorageLayout(keys.owner());
    List<String> files =
        Stream.of(layout.rejects() + keys.run() + "/", layout.overwritten(keys.run()))
            .flatMap(folder -> run.store().list(folder).stream())
            .map(FileInfo::path)
            .toList();
    if (files.isEmpty()) {
      throw gone();
    }
    return List.of(new Cursor(files, 0, 0));
  }

  @Override
  public Stage.Next<Cursor> read(Cursor cursor, Step step, Source.Reader receiver) {
    TableState table = survey.of(step.view()).table().orElseThrow();
    KeyReader reader = new KeyReader(reads, table, step);
    FileStore store = step.view().store();
    int next = cursor.next();
    long found = cursor.found();
    do {
      String path = cursor.files().get(next);
      ByteArrayOutputStream doubts = new ByteArrayOutputStream();
      try (BufferedReader lines =
          new BufferedReader(
              new InputStreamReader(
                  store.open(store.stat(path).orElseThrow(this::gone), 0), UTF_8))) {
        for (Iterator<String> each = lines.lines().iterator(); each.hasNext(); ) {
          Map<Item, Leftover> batch = new LinkedHashMap<>();
          for (; each.hasNext() && batch.size() < reader.batchSize(); found++) {
            Leftover leftover = parse(each.next(), table.definition().key(), store.locate(path));
            batch.put(leftover.key(), leftover);
          }
          for (Item stored : reader.read(List.copyOf(batch.keySet()))) {
            Leftover leftover = requireNonNull(batch.get(table.definition().key().keyOf(stored)));
            if (mayHaveItsChange(leftover, stored, reader)) {
              reject(leftover, step).writeLine(doubts);
              step.count(Counts.ofRead(1).plus(Counts.ofRejected(1)));
            } else {
              stored.lendParsed(
                  item -> receiver.add(new InputRecord.Parsed(Change.of(null, item), "")));
            }
          }
        }
      } catch (IOException | UncheckedIOException e) {
        throw new Failure(Failure.Kind.UNAVAILABLE, "Cannot read " + store.locate(path), e);
      }
      if (doubts.size() > 0) {
        String folder = KeepRejectsStage.folder(step.view().run());
        store.put(folder + "/in-doubt-" + RunPaths.padded(next) + ".jsonl", doubts.toByteArray());
        step.report(Report.REJECTS, store.locate(folder));
      }
    } while (++next < cursor.files().size() && !step.timeIsUp());
    boolean finished = next == cursor.files().size();
    if (finished && found < keys.count()) {
      throw gone();
    }
    return new Stage.Next<>(new Cursor(cursor.files(), next, found), finished);
  }

  /** Someone may have applied the line by hand since. */
  private boolean mayHaveItsChange(Leftover leftover, Item stored, KeyReader reader) {
    Item movedTo = leftover.movedTo();
    if (movedTo != null) {
      return !reader.read(List.of(movedTo)).isEmpty();
    }
    PlanLine line = leftover.line();
    return leftover.inDoubt() || (line != null && lock.levelled(line, stored).isShownBy(stored));
  }

  private static Reject reject(Leftover leftover, Step step) {
    return Reject.of(
            Change.of(Operation.UPDATE, leftover.key()),
            "an earlier run may have made its change, which must not be made twice",
            "item " + leftover.key(),
            step.view().host().now())
        .markedMayHaveApplied();
  }

  /** A reject of a line or of a key, or an overwritten line. */
  private static Leftover parse(String text, KeySchema schema, String location) {
    JsonNode json = Json.read(text.getBytes(UTF_8), JsonNode.class, location);
    JsonNode record = json.has(Reject.RECORD) ? json.get(Reject.RECORD) : json;
    Function<String, Item> item = field -> Item.parse(record.path(field).toString());
    Item key =
        schema.keyOf(item.apply(record.has(PlanLine.KEYS) ? PlanLine.KEYS : Change.ITEM_FIELD));
    if (!record.has(PlanLine.OLD_IMAGE) || !record.has(PlanLine.NEW_IMAGE)) {
      return new Leftover(key, null, json.has(Reject.MAY_HAVE_APPLIED), null);
    }
    Item after = item.apply(PlanLine.NEW_IMAGE);
    return schema.keyOf(after).equals(key)
        ? new Leftover(
            key,
            new PlanLine(key, item.apply(PlanLine.OLD_IMAGE), after, List.of()),
            json.has(Reject.MAY_HAVE_APPLIED),
            null)
        : new Leftover(
            key,
            null,
            false,
            json.has(Reject.MAY_HAVE_APPLIED) || !json.has(Reject.RECORD)
                ? schema.keyOf(after)
                : null);
  }

  private Failure gone() {
    return Failure.badSetup(
        "Cannot find all of the %s rejects and overwritten lines of run %s: some have been deleted",
        keys.count(), keys.run());
  }
}
