package dev.dynaferry.sink.snapshot;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.base.Json;
import dev.dynaferry.format.Manifest;
import dev.dynaferry.format.schema.Schema;
import dev.dynaferry.format.schema.Shape;
import java.util.List;
import java.util.Optional;

/** The one schema of all of a snapshot's files, and how it differs from the one before. */
public record SchemaChoice(Schema schema, JsonNode drift) {
  /** Chooses from the shapes of every item, and the previous snapshot. */
  public static SchemaChoice of(
      ExportSurvey found, List<RowSink.Staged> scanned, SnapshotFolder snapshots) {
    Shape all = new Shape();
    scanned.forEach(task -> all.merge(task.shape()));
    Schema before =
        Optional.ofNullable(found.previousRun())
            .flatMap(snapshots::manifestOf)
            .map(Manifest::schema)
            .map(stored -> Json.fromTree(stored, Schema.class))
            .orElse(null);
    Schema schema = Schema.of(found.definition().key(), all, before);
    return new SchemaChoice(schema, Json.tree(schema.driftFrom(before)));
  }
}
