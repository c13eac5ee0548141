package dev.dynaferry.sink.snapshot;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.base.Json;
import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.config.Format;
import dev.dynaferry.engine.Step;
import dev.dynaferry.format.Manifest;
import dev.dynaferry.format.PartNames;
import dev.dynaferry.format.schema.FieldIds;
import dev.dynaferry.format.schema.Schema;
import dev.dynaferry.format.schema.Shape;
import dev.dynaferry.format.schema.TypeWarnings;
import dev.dynaferry.transform.SplitBy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The one schema of all of a snapshot's files and how it differs from the one before, or else those
 * of each part.
 *
 * @param parts with the counts of the scan, and no files yet
 * @param takenNames those of all parts of earlier snapshots
 */
public record SchemaChoice(
    @Nullable Schema schema,
    @Nullable JsonNode drift,
    @Nullable List<Manifest.Part> parts,
    Map<String, String> takenNames,
    int lastFieldId) {

  /** Chooses from the shapes of every item, and the previous snapshot. */
  public static SchemaChoice of(
      DatasetConfig dataset,
      ExportSurvey found,
      List<RowSink.Staged> scanned,
      SnapshotFolder snapshots,
      Step step) {
    PartShapes shapes = PartShapes.none();
    scanned.forEach(task -> shapes.merge(task.shapes()));
    Manifest previous =
        Optional.ofNullable(found.previousRun()).flatMap(snapshots::manifestOf).orElse(null);
    Map<String, Schema> earlier = new HashMap<>();
    if (previous != null) {
      previous
          .tables()
          .forEach(table -> earlier.put(table.name(), Json.fromTree(table.schema(), Schema.class)));
    }
    boolean isSplit = snapshots.splitOf(dataset) != null;
    boolean isTyped = dataset.format() == Format.PARQUET;
    Map<String, String> values =
        isSplit
            ? PartNames.after(previous, shapes.byValue().keySet())
            : Map.of("", SplitBy.NO_VALUE);
    FieldIds ids =
        new FieldIds(
            Math.max(
                previous == null ? 0 : previous.lastFieldId(),
                IcebergMark.read(snapshots).lastFieldId()));
    TypeWarnings warnings = new TypeWarnings(dataset.pins());
    List<Manifest.Part> tables = new ArrayList<>();
    values.forEach(
        (name, value) -> {
          Shape shape = shapes.of(value);
          Schema before = earlier.get(name);
          Schema schema = Schema.of(found.definition().key(), shape, before, dataset.pins());
          warnings.add(shape, schema, before, isSplit ? " of part " + name : "");
          tables.add(
              new Manifest.Part(
                  name,
                  value,
                  shape.items(),
                  Json.tree(
                      isTyped && snapshots.file() == null ? ids.number(schema, before) : schema),
                  Json.tree(schema.driftFrom(before)),
                  List.of()));
        });
    if (isTyped) {
      step.warn(warnings.all());
    }
    if (values.keySet().equals(Set.of(PartNames.OTHER))) {
      step.warn(
          List.of(
              "split_by gives no item a value, so all are in the part _other. It sees the items as they are after rename, set and remove"));
    }
    Map<String, String> taken = PartNames.takenBy(previous);
    return isSplit
        ? new SchemaChoice(null, null, tables, taken, ids.last())
        : new SchemaChoice(
            Json.fromTree(tables.get(0).schema(), Schema.class),
            tables.get(0).drift(),
            null,
            taken,
            ids.last());
  }
}
