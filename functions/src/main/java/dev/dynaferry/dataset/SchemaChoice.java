package dev.dynaferry.dataset;

import dev.dynaferry.base.Json;
import dev.dynaferry.format.Schema;
import dev.dynaferry.format.Shape;
import dev.dynaferry.run.RunView;
import dev.dynaferry.run.Stage;
import dev.dynaferry.run.Step;
import dev.dynaferry.snapshot.Manifest;
import dev.dynaferry.snapshot.Output;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Settles the one schema of all of a run's files, from every item and the previous snapshot. */
final class SchemaChoice extends Stage<Schema> {
  private final Export export;

  SchemaChoice(Export export) {
    super("schema", Schema.class);
    this.export = export;
  }

  /** The previous snapshot's schema, if there is one. */
  @Nullable Schema previous(RunView view) {
    String run = view.result(export.inspection).previousRun();
    if (run == null) {
      return null;
    }
    Manifest latest = Publishing.latest(export).orElse(null);
    if (latest == null || !latest.run().equals(run)) {
      Output snapshot = export.outputOf(run);
      latest = Manifest.find(snapshot.store(), snapshot.path(Manifest.FILE)).orElse(null);
    }
    return latest == null || latest.schema() == null
        ? null
        : Json.fromTree(latest.schema(), Schema.class);
  }

  @Override
  protected List<Schema> plan(RunView view) {
    Shape all = new Shape();
    view.results(export.scan).forEach(task -> all.merge(task.shape()));
    return List.of(
        Schema.of(view.result(export.inspection).table().definition().key(), all, previous(view)));
  }

  @Override
  protected Next<Schema> step(Schema schema, Step step) {
    return finished(schema);
  }
}
