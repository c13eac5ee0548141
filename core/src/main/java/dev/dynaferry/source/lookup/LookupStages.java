package dev.dynaferry.source.lookup;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.base.Lists;
import dev.dynaferry.base.Suggestions;
import dev.dynaferry.config.Stop;
import dev.dynaferry.engine.CheckStage;
import dev.dynaferry.engine.DeleteFilesStage;
import dev.dynaferry.engine.RunView;
import dev.dynaferry.engine.StageList;
import dev.dynaferry.engine.StageResult;
import dev.dynaferry.engine.run.Tally;
import dev.dynaferry.engine.sort.CompactStage;
import dev.dynaferry.engine.sort.HashRange;
import dev.dynaferry.engine.sort.Merge;
import dev.dynaferry.engine.sort.SortEntry;
import dev.dynaferry.engine.sort.SortedSequence;
import dev.dynaferry.expression.Lookups;
import dev.dynaferry.item.InvalidRecord;
import dev.dynaferry.source.Connector;
import dev.dynaferry.source.ReadStage;
import dev.dynaferry.transform.ItemErrors;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * The stages that read a run's lookups and check them. All later stages, and a resumed run, get the
 * rows from the run's staged files, whatever has become of the inputs.
 *
 * @param quotesKeys false where a lookup's key may be a value that the run is to mask or erase
 */
public record LookupStages(StageList stages, boolean quotesKeys) {
  private record Kept(
      Lookup lookup, StageResult<LookupSink.Staged> read, StageResult<List<SortedSequence>> rows) {}

  /** Adds the stages for at least one lookup. */
  public StageResult<Lookups> read(List<Lookup> lookups, LookupCache cache) {
    List<Kept> all = new ArrayList<>();
    for (Lookup lookup : lookups) {
      all.add(stages.suffixed("-lookup-" + (all.size() + 1), () -> read(lookup, List.copyOf(all))));
    }
    return run -> cache.get(run.run().id(), () -> load(all, run));
  }

  private Kept read(Lookup lookup, List<Kept> earlier) {
    var context =
        stages.act("inspect", Connector.Facts.class, step -> lookup.inspect()).map(lookup::context);
    Connector input = lookup.input();
    if (input.needsTypes()) {
      // Choosing types takes a pass that no limit would end.
      var measured =
          stages
              .add(
                  "measure",
                  new ReadStage<>(input.openUntyped(context), new LookupSink(lookup, false)))
              .states();
      stages.check("limit", run -> lookup.check(LookupSink.Staged.sum(measured.of(run)).size()));
    }
    var reading =
        stages.add(
            "read", new ReadStage<>(input.open(stages, context), new LookupSink(lookup, true)));
    stages.add(
        "forget-cursors", DeleteFilesStage.ofCheckpoints(stages, reading, run -> reading.scans()));
    var read = reading.states().map(LookupSink.Staged::sum);
    stages.add(
        "validate",
        new CheckStage(
            run -> {
              LookupSink.Staged found = read.of(run);
              lookup.check(found.size());
              LookupSize withEarlier =
                  earlier.stream()
                      .map(kept -> kept.read().of(run).size())
                      .reduce(found.size(), LookupSize::plus);
              withEarlier
                  .excess()
                  .ifPresent(
                      excess -> {
                        throw lookup.refusal("With the others, it has " + excess);
                      });
              requireReadable(lookup, found.invalid());
              requireColumns(lookup, found, reading.columns(run));
              return Tally.NONE.warning(warnings(lookup, found, reading.review(run)));
            }));
    var rows = CompactStage.addRounds(stages, "compact", read.map(LookupSink.Staged::files));
    stages.check("check-keys", run -> requireDistinctKeys(lookup, merge(rows, run)));
    return new Kept(lookup, read, rows);
  }

  private static void requireReadable(Lookup lookup, ItemErrors invalid) {
    if (invalid.count() > 0) {
      String listed = invalid.listed();
      throw lookup.refusal(
          rows(invalid.count())
              + " cannot be read"
              + listed
              + (listed.contains("--") && !listed.contains("--accept")
                  ? "\n" + lookup.whereFlagsGo()
                  : ""));
    }
  }

  /** Only a header can show that an input without rows lacks a column. */
  private static void requireColumns(Lookup lookup, LookupSink.Staged found, List<String> header) {
    Set<String> known = new TreeSet<>(found.names());
    known.addAll(header);
    if (known.isEmpty() && found.size().rows() == 0) {
      return;
    }
    Stop.refuse(
        lookup.allColumns().stream()
            .filter(column -> !known.contains(column))
            .map(
                column ->
                    new Stop(
                        Stop.unknown(column),
                        "No row of the lookup %s has the column %s; %s"
                            .formatted(
                                InvalidRecord.quote(lookup.name()),
                                InvalidRecord.quote(column),
                                Suggestions.advice(column, known))))
            .toList(),
        lookup.accepted());
  }

  private static List<String> warnings(
      Lookup lookup, LookupSink.Staged found, List<String> ofSource) {
    String start = "In the lookup " + InvalidRecord.quote(lookup.name());
    return Lists.join(
        ofSource.stream()
            .map(
                warning ->
                    start
                        + ": "
                        + warning
                        + (warning.contains("--") ? ". " + lookup.whereFlagsGo() : ""))
            .toList(),
        found.keyless() == 0
            ? List.of()
            : List.of(
                "%s, %s cannot be found, for want of a value in %s"
                    .formatted(start, rows(found.keyless()), InvalidRecord.quote(lookup.by()))));
  }

  private void requireDistinctKeys(Lookup lookup, Merge entries) {
    ItemErrors repeats = ItemErrors.NONE;
    for (SortEntry next; (next = entries.next()) != null; ) {
      SortEntry first = next;
      SortEntry second = entries.nextOf(first);
      if (second != null) {
        repeats = repeats.and("read", () -> describeRepeat(first, second));
        entries.forEachOf(first, more -> {});
      }
    }
    if (repeats.count() > 0) {
      throw lookup.refusal(
          String.format(
              Locale.ROOT,
              "Each row needs its own %s, but %,d %s repeated%s",
              InvalidRecord.quote(lookup.by()),
              repeats.count(),
              repeats.count() == 1 ? "key is" : "keys are",
              repeats.listed()));
    }
  }

  /** A table's items all have its name as their position. */
  private String describeRepeat(SortEntry first, SortEntry second) {
    String one = LookupSink.positionOf(first);
    String other = LookupSink.positionOf(second);
    return (quotesKeys ? InvalidRecord.quote(LookupKeys.spelling(first.key())) : "a key")
        + " in "
        + (one.equals(other) ? one : one + " and " + other);
  }

  private static String rows(long count) {
    return count == 1 ? "1 row" : String.format(Locale.ROOT, "%,d rows", count);
  }

  private static Lookups load(List<Kept> all, RunView run) {
    Map<String, Lookups.Rows> byName = new HashMap<>();
    all.forEach(
        kept ->
            byName.put(
                kept.lookup().name(), new LookupRows(kept.lookup(), merge(kept.rows(), run))));
    return name -> requireNonNull(byName.get(name));
  }

  private static Merge merge(StageResult<List<SortedSequence>> rows, RunView run) {
    return new Merge(run.store(), run.tuning(), rows.of(run), HashRange.ALL, null);
  }
}
