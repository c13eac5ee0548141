package dev.dynaferry.sink.snapshot;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.base.Failure;
import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.config.Stop;
import dev.dynaferry.engine.Step;
import dev.dynaferry.format.Manifest;
import dev.dynaferry.format.Provenance;
import dev.dynaferry.item.InvalidRecord;
import dev.dynaferry.item.KeyAttribute;
import dev.dynaferry.source.Connector;
import dev.dynaferry.source.table.TableScan;
import dev.dynaferry.table.TableDefinition;
import dev.dynaferry.table.TableState;
import dev.dynaferry.transform.LeakRule;
import dev.dynaferry.transform.Transform;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * An export's table, and the snapshot that was the latest when its run began.
 *
 * @param definition the table's, as it is in the transformed items
 * @param previousSequence that snapshot's, or a greater one that the Iceberg tables may have used
 */
public record ExportSurvey(
    TableState table,
    TableDefinition definition,
    Provenance provenance,
    @Nullable String previousRun,
    long previousSequence) {
  /** Finds both, and before a first snapshot tries the settings on a sample. */
  public static ExportSurvey take(
      Connector input,
      TableScan source,
      DatasetConfig dataset,
      SnapshotFolder snapshots,
      Step step) {
    TableState state = requireNonNull(input.inspect().table());
    TableDefinition definition = Transform.of(dataset.transform()).applyTo(state.definition());
    Transform transform = new Transform(dataset.transform(), definition.key().names());
    LeakRule.checkSettings(transform, dataset.accept());
    for (KeyAttribute key : definition.key().attributes()) {
      if (dataset.pins().getOrDefault(key.name(), key.type()) != key.type()) {
        throw Failure.badInput(
            "Cannot pin the type of %s: it is part of the key, and always has type %s",
            InvalidRecord.quote(key.name()), key.type());
      }
    }
    // A single file has no manifest to record it in.
    Provenance provenance =
        Provenances.of(
            dataset,
            state,
            snapshots.file() == null
                ? Provenances.readTimeToLive(source.table(), transform, step.view().host())
                : null);
    Manifest previous = snapshots.latest().orElse(null);
    Stop.refuse(
        Provenances.stopsForIndex(dataset, state, () -> Optional.ofNullable(previous)),
        dataset.accept());
    long reserved = IcebergMark.read(snapshots).reservedSequence();
    if (previous != null) {
      return new ExportSurvey(
          state, definition, provenance, previous.run(), Math.max(previous.sequence(), reserved));
    }
    checkAttributes(source, dataset, transform, state, step);
    return new ExportSurvey(state, definition, provenance, null, reserved);
  }

  /**
   * Whether the items keep their keys, and one may come twice, as it does from an index if its
   * place there changes during the read.
   */
  public boolean mayRepeatKeys(DatasetConfig dataset) {
    List<String> key = definition.key().names();
    return dataset.scan().indexName() != null
        && dataset.scan().projectionExpression() == null
        && key.stream().noneMatch(new Transform(dataset.transform(), key)::alters);
  }

  /** The same, for items that are as they were at some time; null for those of a scan. */
  public ExportSurvey asOf(@Nullable Instant time) {
    return new ExportSurvey(table, definition, provenance.at(time), previousRun, previousSequence);
  }

  /** Catches a misspelt attribute, with which a snapshot would keep every duplicate. */
  private static void checkAttributes(
      TableScan source, DatasetConfig dataset, Transform transform, TableState state, Step step) {

    Map<String, String> settings = new LinkedHashMap<>();
    dataset.uniqueKeys().forEach(name -> settings.put(name, "unique_keys"));
    if (dataset.latestBy() != null) {
      settings.put(dataset.latestBy(), "latest_by");
    }
    settings.keySet().removeIf(transform::sets);
    if (settings.isEmpty()) {
      return;
    }
    Set<String> seen =
        source.sampleTypes(state, dataset.inferSchemaSampleSize(), step).keySet().stream()
            .map(transform::renamed)
            .filter(name -> !transform.alters(name) || transform.sets(name))
            .collect(Collectors.toCollection(TreeSet::new));
    settings.forEach(
        (name, setting) -> {
          if (!seen.isEmpty() && !seen.contains(name)) {
            throw Failure.badInput(
                "Cannot export table %s: %s names %s, which no sampled item has. They have "
                    + "%s. Correct the name or, if the attribute is rare, raise "
                    + "infer_schema_sample_size",
                source.table().name(),
                setting,
                InvalidRecord.quote(name),
                seen.stream().filter(other -> !transform.scrubs(other)).limit(30).toList());
          }
        });
  }
}
