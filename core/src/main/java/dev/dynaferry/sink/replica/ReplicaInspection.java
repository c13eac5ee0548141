package dev.dynaferry.sink.replica;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.dynaferry.base.Failure;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.config.TransformSettings;
import dev.dynaferry.engine.Step;
import dev.dynaferry.engine.run.Counts;
import dev.dynaferry.engine.sort.HashRange;
import dev.dynaferry.engine.sort.Merge;
import dev.dynaferry.expression.Assignment;
import dev.dynaferry.item.InvalidRecord;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.KeySchema;
import dev.dynaferry.item.Type;
import dev.dynaferry.sink.snapshot.ExportSurvey;
import dev.dynaferry.sink.snapshot.IndexEntry;
import dev.dynaferry.sink.snapshot.SnapshotFolder;
import dev.dynaferry.table.ScanOptions;
import dev.dynaferry.table.Table;
import dev.dynaferry.transform.Transform;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Sets a replica's table beside the record of what it has been sent.
 *
 * @param maskKey the fingerprint of the key that this run masks with, if it does
 * @param full whether someone has asked for every item to be sent
 */
public record ReplicaInspection(
    Replica replica,
    ExportSurvey source,
    List<String> uniqueKeys,
    @Nullable String maskKey,
    boolean full) {
  /**
   * How many of the keys that a replica was sent are looked up, to see whether it has been emptied.
   */
  private static final int SAMPLE = 16;

  /** BAD_INPUT if the settings would leave it with items that no later run could change. */
  public ReplicaSurvey survey(Step step) {
    TargetConfig target = replica.target();
    Map.Entry<String, ReplicaFolder> newest = replica.newestFolder(step.view().store());
    ReplicaFolder folder = newest.getValue();
    SentRecord earlier = SentRecord.read(folder).or(this::ledger).orElse(null);
    Replica.Sighting seen = Replica.look(replica.table());
    boolean inSight = seen.denial() == null;
    ReplicaKey key = key(seen, earlier);
    List<String> keyRules = keyRules(target.transform(), key.schema());
    if (seen.denial() != null) {
      warnUnchecked(seen.denial(), step);
    }
    if (earlier == null) {
      return new ReplicaSurvey(
          inSight, seen.table(), key, keyRules, null, newest.getKey(), false, true, true);
    }

    boolean otherMask =
        earlier.maskKey() != null && maskKey != null && !maskKey.equals(earlier.maskKey());
    if (otherMask && !full) {
      throw Failure.badSetup(
          "Cannot send to %s under another mask key: its items are masked with %s, and this one is %s. Give the first again, or mask all anew with `run --full`",
          target.name(), earlier.maskKey(), maskKey);
    }
    boolean replaced =
        inSight
            && (seen.id() == null
                || (earlier.tableId() != null && !earlier.tableId().equals(seen.id())));
    ReplicaKey then = requireNonNullElse(earlier.key(), key);
    boolean otherKeys =
        !keyRules.equals(earlier.keyRules())
            || (otherMask && !keyRules.isEmpty())
            || (then.schema().equals(key.schema())
                ? !then.inputs().equals(key.inputs())
                : replaced);
    if (otherKeys && !full && !replaced) {
      throw Failure.badSetup(
          "Cannot send to %s: its set, scrub or rename now gives items other keys, so those under the old keys would stay. Empty the table %s, and then use `run --full`",
          target.name(), target.table());
    }
    boolean distrusted =
        full || (inSight && (seen.id() == null || !Objects.equals(seen.id(), earlier.tableId())));
    // A run that stopped while it was sending has told no one of the extra items that it found.
    boolean untold =
        earlier.extra() > 0 && SendChangesStage.isUnfinished(folder.store(), earlier.outbox());
    return new ReplicaSurvey(
        inSight,
        seen.table(),
        key,
        keyRules,
        earlier,
        newest.getKey(),
        !otherKeys,
        distrusted || !earlier.settings().equals(Replica.settings(target, replica.route().place())),
        distrusted || untold);
  }

  /** The parts of a Writer's transform that can give an item another key. */
  private static List<String> keyRules(TransformSettings writers, KeySchema key) {
    boolean hasText = key.attributes().stream().anyMatch(each -> each.type() == Type.S);
    return Stream.concat(
            writers.set().stream()
                .filter(
                    text ->
                        Assignment.parse(text).stream()
                            .anyMatch(each -> key.names().contains(each.target().root()))),
            writers.scrub().stream().filter(any -> hasText).sorted().map(entry -> "scrub " + entry))
        .toList();
  }

  /**
   * Corrects a survey by a look at the replica's items, once the earlier outbox has been sent. One
   * that has lost most of a sample of its keys needs every item again.
   */
  public ReplicaSurvey withItems(ReplicaSurvey survey, UnaryOperator<Item> keyOf, Step step) {
    if (survey.table() == null || !survey.table().status().isUsable()) {
      return survey.finding(false, false);
    }
    boolean emptied =
        !survey.sendsAll() && unlessDenied(() -> hasLostMost(survey, keyOf, step), step);
    return survey.finding(
        emptied, survey.mayHaveExtras() && unlessDenied(() -> hasItems(step), step));
  }

  /** The index is in the order of hashes, so its first keys are as good as any. */
  private boolean hasLostMost(ReplicaSurvey survey, UnaryOperator<Item> keyOf, Step step) {
    Merge index =
        new Merge(
            replica.stores().open(survey.earlierRoot()),
            step.view().tuning(),
            survey.index(),
            HashRange.ALL,
            null);
    List<Table.Lookup> found = Collections.synchronizedList(new ArrayList<>());
    List<Runnable> lookUps = new ArrayList<>();
    for (int i = 0; i < SAMPLE && index.peek() != null; i++) {
      Item key = keyOf.apply(IndexEntry.of(requireNonNull(index.next())).remembered());
      try {
        survey.key().schema().check(key);
        lookUps.add(() -> found.add(replica.table().get(key)));
      } catch (InvalidRecord e) {
        // The Writer has rejected that item, so it was never there.
      }
    }
    step.view().host().runAll(lookUps, SAMPLE);
    step.count(Counts.ofReadUnits(found.stream().mapToDouble(Table.Lookup::units).sum()));
    return 2 * found.stream().filter(lookUp -> lookUp.item() == null).count() > found.size();
  }

  private boolean hasItems(Step step) {
    Table.Page page = replica.table().scan(ScanOptions.CONSISTENT, 0, 1, null, 1);
    step.count(Counts.ofReadUnits(page.units()));
    return !page.items().isEmpty() || page.next() != null;
  }

  private boolean unlessDenied(BooleanSupplier look, Step step) {
    try {
      return look.getAsBoolean();
    } catch (Failure e) {
      if (e.kind() != Failure.Kind.DENIED) {
        throw e;
      }
      warnUnchecked(e.getMessage(), step);
      return false;
    }
  }

  private void warnUnchecked(String denial, Step step) {
    step.warn(
        List.of(
            "Table %s was not checked, so lost or extra items go unseen. That takes DescribeTable, GetItem and Scan on it. %s"
                .formatted(replica.table().name(), denial)));
  }

  private Optional<SentRecord> ledger() {
    SnapshotFolder snapshots =
        new SnapshotFolder(replica.folder().store(), replica.dataset(), null);
    return snapshots.store().folders(replica.dataset() + "/runs").stream()
        .sorted(Comparator.reverseOrder())
        .dropWhile(run -> !run.equals(source.previousRun()))
        .limit(SnapshotLedger.SNAPSHOTS_SEARCHED)
        .flatMap(
            run ->
                SnapshotLedger.read(snapshots, run, replica.target(), replica.route().place())
                    .stream())
        .findFirst();
  }

  private ReplicaKey key(Replica.Sighting seen, @Nullable SentRecord earlier) {
    TargetConfig target = replica.target();
    Transform writers = Transform.of(target.transform());
    ReplicaKey then = seen.denial() == null || earlier == null ? null : earlier.key();
    KeySchema known =
        seen.table() != null
            ? seen.table().definition().key()
            : target.key() == null && then != null && !then.guessed()
                ? then.schema()
                : target.key();
    boolean guessed = known == null && seen.denial() != null;
    return ReplicaKey.of(
        requireNonNullElse(known, writers.applyTo(source.definition()).key()),
        writers,
        source.definition().key(),
        guessed ? uniqueKeys : List.of(),
        guessed);
  }
}
