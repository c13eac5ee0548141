package dev.dynaferry.dataset;

import dev.dynaferry.base.Failure;
import dev.dynaferry.config.Format;
import dev.dynaferry.format.Schema;
import dev.dynaferry.run.Removal;
import dev.dynaferry.run.Run;
import dev.dynaferry.run.RunView;
import dev.dynaferry.run.Stage;
import dev.dynaferry.snapshot.Catalog;
import dev.dynaferry.snapshot.Conversion;
import dev.dynaferry.snapshot.Manifest;
import dev.dynaferry.snapshot.Output;
import dev.dynaferry.staging.Compaction;
import dev.dynaferry.staging.Pile;
import dev.dynaferry.staging.SortedFile;
import dev.dynaferry.store.FileStore;
import dev.dynaferry.store.Stores;
import dev.dynaferry.table.Table;
import dev.dynaferry.table.Tables;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The stages of an export, and what they share. */
public final class Export {
  final ExportSpec spec;
  final Table table;
  final Stores stores;
  final Catalog catalog;
  final Inspection inspection = new Inspection(this);
  final SourceScan scan = new SourceScan(this);
  final SchemaChoice schema = new SchemaChoice(this);
  final Compaction compaction;
  final Conversion conversion = new Conversion("convert", new Unmerged());
  final Merging merging = new Merging(this);
  private final Run run;
  private final FileStore root;
  private final @Nullable Recipient recipient;

  private Export(
      Run run, Tables tables, Stores stores, Catalog catalog, @Nullable Recipient recipient) {
    this.run = run;
    this.spec = run.specAs(ExportSpec.class);
    this.table = tables.open(spec.dataset().connection(), spec.table());
    this.stores = stores;
    this.root = stores.open(spec.root());
    this.catalog = catalog;
    this.recipient = recipient;
    this.compaction =
        Compaction.of(
            "compact", view -> spec.needsMerge() ? Pile.each(scan.files(view)) : List.of());
  }

  /** The stages of each run of a dataset. */
  public static Function<Run, List<Stage<?>>> stages(
      Tables tables, Stores stores, Catalog catalog, @Nullable Recipient recipient) {
    return run -> new Export(run, tables, stores, catalog, recipient).stages();
  }

  private List<Stage<?>> stages() {
    List<Stage<?>> stages = new ArrayList<>();
    stages.add(inspection);
    stages.add(new Sending("send-earlier", this, view -> view.result(inspection).previousRun()));
    stages.add(scan);
    stages.add(schema);
    stages.addAll(compaction.rounds());
    stages.add(conversion);
    stages.add(merging);
    stages.add(new Publishing(this));
    stages.add(new Sending("send", this, view -> run.id()));
    stages.add(new HandOver(this));
    stages.add(new Removal("prune", view -> root, new Retention(this)::obsolete));
    stages.add(Removal.ofStagedFiles());
    return stages;
  }

  Output output() {
    return spec.file() == null ? outputOf(run.id()) : new Output(root, run.name(), "", spec.file());
  }

  Output outputOf(String runId) {
    return Output.ofSnapshot(root, run.name(), runId);
  }

  String latestPath() {
    return run.name() + "/" + Manifest.LATEST;
  }

  Recipient recipient() {
    if (recipient == null) {
      throw Failure.failed(
          "Cannot send to " + spec.dataset().sendTo() + ": the dataset no longer has a send_to");
    }
    return recipient;
  }

  Identity identity(RunView view) {
    return Identity.of(spec, view.result(inspection).table().definition().key());
  }

  /** The previous snapshot's private files, if its rows have this run's identity. */
  Optional<Ledger> comparableLedger(RunView view) {
    return Optional.ofNullable(view.result(inspection).previousRun())
        .flatMap(previous -> Ledger.read(outputOf(previous)))
        .filter(ledger -> ledger.identity().equals(identity(view)));
  }

  /** An export with no unique keys and no changes. */
  private final class Unmerged implements Conversion.Job {
    @Override
    public Optional<List<SortedFile>> staged(RunView view) {
      return spec.needsMerge() ? Optional.empty() : Optional.of(scan.files(view));
    }

    @Override
    public Output output(RunView view) {
      return Export.this.output();
    }

    @Override
    public Format format() {
      return spec.dataset().format();
    }

    @Override
    public Schema schema(RunView view) {
      return view.result(schema);
    }
  }
}
